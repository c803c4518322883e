"""The Similar panel: a review of the selected track, its album or its artist, and their like."""

import threading
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, get_args

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QButtonGroup,
    QPushButton,
)

from qbd_desktop.features.explore.never_in_mixes import never_in_mixes
from qbd_desktop.features.explore.reviews import review, structure_sentences
from qbd_desktop.features.words.chances import track_words
from qbd_desktop.features.words.describing import ShownWord, describe
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.catalog.groups import Level, Subject, subject_of
from qbd_desktop.library.library import Library
from qbd_desktop.runtime.pools import check
from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.lazy import lazy_import
from qbd_desktop.ui.widgets.cloud import WordCloud
from qbd_desktop.ui.widgets.layouts import ScrollingColumn, hbox, vbox
from qbd_desktop.ui.widgets.plain_text import Label, MutedLabel, heading, narrow, tip
from qbd_desktop.ui.widgets.style import draw_rounded, focus_pen
from qbd_desktop.ui.widgets.view_updater import ViewUpdater

if TYPE_CHECKING:
    from qbd_desktop.features.explore import similar
else:
    similar = lazy_import("qbd_desktop.features.explore.similar")

LEVELS: tuple[Level, ...] = get_args(Level)
_MOST_WORDS, _MOST_NEIGHBOURS = 12, 8
_LONGEST_NAME = 200
_LINGER = 0.3  # seconds that a selection must last before its file is read


class Findings(NamedTuple):
    catalog: Catalog
    subject: Subject
    sentences: list[str]
    cloud: list[ShownWord]
    neighbours: "list[similar.Neighbour]"


class SimilarPanel(ScrollingColumn):
    def __init__(self, context: Context) -> None:
        super().__init__("Similar")
        workspace = context.workspace
        self._context, self._workspace = context, workspace
        self._sentences, self._structure, self._studied = list[str](), list[str](), b""
        self.levels, choices = QButtonGroup(self), hbox(spacing=theme.SPACE_S)
        for number, level in enumerate(LEVELS):
            button = QPushButton(level.capitalize())
            button.setCheckable(True)
            self.levels.addButton(button, number)
            choices.addWidget(button)
        self.levels.button(0).setChecked(True)
        self.title = narrow(heading("", theme.LARGE))
        self.review, self.note = narrow(Label(wrap=True)), narrow(MutedLabel(wrap=True))
        self.review.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.cloud, self.similar_title = WordCloud(), heading("")
        self.entries = [_Entry() for _ in range(_MOST_NEIGHBOURS)]
        for entry in self.entries:
            entry.clicked.connect(partial(self._open, entry))
        texts = self.title, self.review, self.cloud, self.similar_title, self.note
        self.column.addLayout(vbox(choices, *texts, vbox(*self.entries, spacing=0), None))
        self._show_note("")
        self._updater = ViewUpdater(self, workspace, self._request)
        self.levels.idClicked.connect(self._updater.now)
        self.cloud.word_clicked.connect(workspace.search_for)
        workspace.selection_changed.connect(self._updater.now)
        workspace.notation_changed.connect(self._updater.now)

    def _request(self) -> None:
        space, level = self._workspace, LEVELS[self.levels.checkedId()]
        rows = space.catalog.rows_of(space.selected_ids[:1])
        if len(rows):
            work = partial(
                _gather, space.library, space.catalog, level, int(rows[0]), space.uses_camelot
            )
            space.tasks.run(work, self._show, failed=self._show_note, key="explore")
        else:
            space.tasks.cancel("explore")
            self._show_note("Select a track to read about it, its album or its artist.")

    def _show_note(self, text: str) -> None:
        self._workspace.tasks.cancel("review structure")
        self._studied = b""
        for widget in (self.title, self.review, self.cloud, self.similar_title, *self.entries):
            widget.hide()
        self.note.setText(text)
        self.note.show()

    def _show(self, found: Findings) -> None:
        catalog, subject = found.catalog, found.subject
        self.title.setText(str(subject)[:_LONGEST_NAME])
        self.similar_title.setText(f"Similar {subject.level}s")
        for widget in (self.title, self.review, self.similar_title):
            widget.show()
        self.cloud.show_words(found.cloud)
        self.cloud.setVisible(bool(found.cloud))
        self.note.setText(f"No other {subject.level} in the library is like it.")
        self.note.setVisible(not found.neighbours)
        for number, entry in enumerate(self.entries):
            entry.setVisible(number < len(found.neighbours))
        for entry, neighbour in zip(self.entries, found.neighbours, strict=False):
            entry.show_neighbour(catalog, neighbour)
        self._sentences, studied = found.sentences, catalog.ids[subject.rows].tobytes()
        if studied != self._studied:
            self._studied, self._structure = studied, []
            work = partial(_structure, self._workspace.library, catalog, subject)
            self._workspace.tasks.run(work, self._write, failed=self._omit, key="review structure")
        self._write(self._structure)

    def _write(self, structure: list[str]) -> None:
        self._structure = structure
        self.review.setText(" ".join(self._sentences + structure))

    def _omit(self, reason: str) -> None:
        self._write([f"(The structure is left out: {reason})"])

    def hideEvent(self, event: QHideEvent) -> None:
        # The sections may be edited before it is shown again.
        self._studied = b""
        self._updater.now()

    def _open(self, entry: "_Entry") -> None:
        space = self._workspace
        if LEVELS[self.levels.checkedId()] == "track":
            self._context.play(int(entry.track_ids[0]))
        else:
            space.show_only(entry.name, entry.track_ids)
            self._context.select(entry.track_ids[:1])


class _Entry(QAbstractButton):
    """A neighbour's name, over the reason why it is one."""

    def __init__(self) -> None:
        super().__init__()
        self.name = self.reason = ""
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def show_neighbour(self, catalog: Catalog, neighbour: "similar.Neighbour") -> None:
        self.name, self.reason = " ".join(str(neighbour.subject).split()), neighbour.reason
        self.track_ids = catalog.ids[neighbour.subject.rows]
        action = "hear it" if neighbour.subject.level == "track" else "list its tracks"
        self.setAccessibleName(self.name)
        self.setAccessibleDescription(self.reason)
        self.setToolTip(tip(f"{self.name}\n{self.reason}\nClick to {action}."))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(100, 2 * self.fontMetrics().height() + theme.SPACE_M)

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics, inset = self.fontMetrics(), theme.SPACE_S
        line = QRect(inset, inset, self.width() - 2 * inset, metrics.height())
        with QPainter(self) as painter:
            fill = theme.tint(theme.accent()) if self.underMouse() else None
            draw_rounded(painter, self.rect(), fill, focus_pen(self.hasFocus()))
            for text, colour in ((self.name, theme.accent()), (self.reason, theme.muted())):
                painter.setPen(colour)
                painter.drawText(
                    line, metrics.elidedText(text, Qt.TextElideMode.ElideRight, line.width())
                )
                line.translate(0, metrics.height())


def _gather(
    library: Library,
    catalog: Catalog,
    level: Level,
    row: int,
    camelot: bool,
    cancel: threading.Event,
) -> Findings:
    subject, words = subject_of(catalog, level, row), track_words(library, catalog)
    sentences = review(words, subject, camelot)
    # A track's own cloud is on the Track page.
    cloud = [] if level == "track" else describe(library, catalog, subject.rows)[:_MOST_WORDS]
    check(cancel)
    neighbours = similar.similar(words, subject, _MOST_NEIGHBOURS, never_in_mixes(library, catalog))
    return Findings(catalog, subject, sentences, cloud, neighbours)


def _structure(
    library: Library, catalog: Catalog, subject: Subject, cancel: threading.Event
) -> list[str]:
    cancel.wait(_LINGER)
    check(cancel)
    return structure_sentences(library, catalog, subject, cancel)
