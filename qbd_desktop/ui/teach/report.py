"""The evaluation report: each model's figures on the library's own words."""

import threading
from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QDialogButtonBox,
    QPlainTextEdit,
)

from qbd_desktop.features.explore.identification import identify_artists
from qbd_desktop.features.teach.evaluating import evaluate
from qbd_desktop.features.teach.findings import HEADINGS, PLAIN_COLUMNS, ModelFinding, Plan
from qbd_desktop.runtime.children import in_child
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.widgets.dialogs import Dialog
from qbd_desktop.ui.widgets.layouts import vbox
from qbd_desktop.ui.widgets.plain_text import Label, details_box
from qbd_desktop.ui.widgets.progress_bar import ProgressBar
from qbd_desktop.ui.widgets.tables import RowModel

_HINTS = (
    "",
    "What the model hears of a track",
    "How well it finds the tracks that carry a word",
    "Of the tracks that carry a word, the share that were given it",
    "Of the tracks that were given a word, the share that carry it",
    "Mean average precision of a search for each word",
    "0.5 is chance, and 1 is a perfect ranking",
)


class ReportDialog(Dialog):
    def __init__(self, context: Context) -> None:
        super().__init__(context.window, "Evaluate Learnt Words")
        workspace = context.workspace
        self._workspace = workspace
        figures = range(PLAIN_COLUMNS, len(HEADINGS))
        self.findings = RowModel(dict(zip(HEADINGS, _HINTS, strict=True)), figures)
        widths = {0: "QBD's search", 2: "like guessing", **dict.fromkeys(figures, "Precision")}
        table = self.findings.table("Results", widths)
        self.details = details_box(table, figures)
        self.method, self.progress = Label(wrap=True), ProgressBar(with_text=True)
        self.artists = QPlainTextEdit(readOnly=True)
        self.artists.setAccessibleName("Artist identification")
        self.artists.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.decode = QCheckBox(
            "Also test &mixtures and cepstral features (decodes the files; takes minutes)"
        )
        buttons = self.button_box()
        buttons.addButton("&Copy", QDialogButtonBox.ButtonRole.ActionRole).clicked.connect(
            self._copy
        )
        parts = self.method, (table, 2), self.details, self.progress, self.decode, (self.artists, 1)
        self.setLayout(vbox(*parts, buttons))
        self.resize(800, 620)
        self.decode.toggled.connect(self._start)
        self.finished.connect(self._stop)
        self._start()
        self._identifying = workspace.tasks.run(
            lambda cancel: in_child(identify_artists, workspace.library, cancel=cancel).lines(),
            lambda lines: self.artists.setPlainText("\n".join(lines)),
            pool="bulk",
        )

    def _start(self) -> None:
        space, plan = self._workspace, Plan(decode=self.decode.isChecked())
        self.findings.show([], ModelFinding.cells)
        self.method.setText("Testing each model on artists that it has not seen…")
        self.progress.show()

        def work(cancel: threading.Event) -> None:
            def post(show: Callable[..., None], *news: object) -> None:
                space.tasks.post(lambda: None if cancel.is_set() else show(*news))

            for finding in evaluate(
                space.library, plan, partial(post, self.progress.set_progress), cancel
            ):
                post(self._add, finding)

        self._testing = space.tasks.run(
            work,
            lambda _: self.progress.hide(),
            failed=self._refuse,
            key=("evaluate", id(self)),
            pool="bulk",
        )

    def _add(self, finding: ModelFinding) -> None:
        self.method.setText(finding.method())
        self.findings.show([*self.findings.items, finding], ModelFinding.cells)

    def _refuse(self, message: str) -> None:
        self.progress.hide()
        self.method.setText(message)

    def _stop(self) -> None:
        self._testing.set()
        self._identifying.set()

    def _copy(self) -> None:
        rows = (HEADINGS, *map(ModelFinding.cells, self.findings.items))
        parts = self.method.text(), *map("\t".join, rows), "", self.artists.toPlainText()
        QApplication.clipboard().setText("\n".join(parts))
