"""The preview's table, with the means to sort, filter, accept and reject."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QHeaderView,
    QLineEdit,
    QMenu,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from qbd_desktop.features.tag.preview import Arrangement, Lines, Preview, album_lines, arranged
from qbd_desktop.features.tag.rejections import remember
from qbd_desktop.features.tag.tag_settings import FIELD_TITLES
from qbd_desktop.library.wording import count
from qbd_desktop.ui.plain import confirm, menu_text
from qbd_desktop.ui.tables import fast_table, selected_positions
from qbd_desktop.ui.tag.model import COLUMNS, PreviewModel
from qbd_desktop.ui.workspace import Workspace

_WIDTHS_IN_LETTERS = {"ticked": 8, "field": 14, "old": 16, "new": 36, "confidence": 14}
_MOST_REJECTED_UNASKED = 20
_VERBS = {"accept": "Accept", "untick": "Leave Out", "reject": "Reject"}
_VERB_TIPS = {
    "accept": "Write these, and take back any rejection",
    "untick": "Do not write these this time",
    "reject": "These are wrong: never propose them again, and learn from it",
}


class Review(QWidget):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.model = PreviewModel()
        self.model.edited.connect(self.changed)
        self.model.refused.connect(workspace.warned)
        self.filter = QLineEdit(placeholderText="Filter by word or name", clearButtonEnabled=True)
        self.field = QComboBox()
        self.field.setAccessibleName("Field")
        self.field.addItem("All fields")
        for name, title in FIELD_TITLES.items():
            self.field.addItem(title, name)
        self.rejected = QCheckBox("Rejected")
        self.rejected.setToolTip("List what you rejected, to take it back")
        for signal in (self.filter.textChanged, self.field.activated, self.rejected.toggled):
            signal.connect(lambda: self.arrange())
        tools = QHBoxLayout()
        tools.setContentsMargins(0, 6, 8, 6)
        tools.setSpacing(8)
        tools.addWidget(self.filter, 1)
        tools.addWidget(self.field)
        tools.addWidget(self.rejected)
        self.menus = {verb: QMenu(title, self) for verb, title in _VERBS.items()}
        for verb, menu in self.menus.items():
            menu.aboutToShow.connect(partial(self._fill_menu, verb))
            button = QPushButton(_VERBS[verb])
            button.setToolTip(_VERB_TIPS[verb])
            button.setMenu(menu)
            tools.addWidget(button)
        self._make_table()
        column = QVBoxLayout(self)
        column.setSpacing(0)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(tools)
        column.addWidget(self.table)

    def _make_table(self) -> None:
        self.table = table = fast_table(self.model)
        table.setAccessibleName("Proposed tags")
        header, letter = table.horizontalHeader(), table.fontMetrics().averageCharWidth()
        for number, name in enumerate(COLUMNS):
            if name in _WIDTHS_IN_LETTERS:
                header.resizeSection(number, _WIDTHS_IN_LETTERS[name] * letter)
            else:
                header.setSectionResizeMode(number, QHeaderView.ResizeMode.Stretch)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(lambda: self.arrange())
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        table.customContextMenuRequested.connect(self._show_context_menu)
        table.doubleClicked.connect(
            lambda at: None if COLUMNS[at.column()] == "new" else self._play()
        )
        reject = QAction(table, shortcutContext=Qt.ShortcutContext.WidgetShortcut)
        reject.setShortcuts([QKeySequence("Del"), QKeySequence("Backspace")])
        reject.triggered.connect(lambda: self.judge("reject", self.selected_lines()))
        table.addAction(reject)

    def show_preview(self, preview: Preview | None) -> None:
        self.model.show(preview, np.zeros(0, np.intp))
        self.table.setColumnHidden(COLUMNS.index("repeated"), not (preview and preview.old_tags))
        self.arrange()

    def arrange(self, keep_place: bool = False) -> None:
        tasks, preview, header = (
            self._workspace.tasks,
            self.model.preview,
            self.table.horizontalHeader(),
        )
        if preview is None:
            tasks.cancel(self)
            self.changed.emit()
            return
        section = header.sortIndicatorSection()
        wanted = Arrangement(
            self.filter.text(),
            self.field.currentData(),
            self.rejected.isChecked(),
            COLUMNS[section] if 0 <= section < len(COLUMNS) else None,
            header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder,
        )

        def show(lines: Lines) -> None:
            row, scrolled = self.table.currentIndex().row(), self.table.verticalScrollBar().value()
            self.model.show(preview, lines)
            if keep_place and row >= 0:
                self.table.selectRow(min(row, len(lines) - 1))
            self.table.verticalScrollBar().setValue(scrolled if keep_place else 0)
            self.changed.emit()

        tasks.run(lambda _: arranged(self._workspace.library, preview, wanted), show, key=self)

    def selected_lines(self) -> Lines:
        return self.model.lines[selected_positions(self.table)]

    def judge(self, verb: str, lines: Lines, word: str | None = None, wide: bool = False) -> None:
        """`wide`: the lines were not picked one by one, so earlier rejections among them stand."""
        if (preview := self.model.preview) is None:
            return
        slots = preview.slots_of(lines, word)
        if wide and not self.rejected.isChecked():
            slots &= ~preview.rejected
        if verb == "untick":
            preview.ticked[slots.any(axis=1)] = False
        elif verb == "accept" or self._is_meant(int(slots.sum())):
            news = preview.judge(slots, accept=verb == "accept")
            if news.any():
                space = self._workspace
                space.tasks.run(
                    lambda _: remember(space.library, preview, news, rejected=verb == "reject"),
                    lambda _: space.words_changed.emit(),
                    pool="writes",
                )
                self.arrange(keep_place=True)
        self.table.viewport().update()
        self.changed.emit()

    def _is_meant(self, number: int) -> bool:
        question = (
            f"Reject {count(number, 'proposal')} as wrong? QBD will learn from each.\n\n"
            "To skip them only this time, use Leave Out."
        )
        return number <= _MOST_REJECTED_UNASKED or confirm(self, question, "Reject")

    def _fill_menu(self, verb: str) -> None:
        menu, preview, lines = self.menus[verb], self.model.preview, self.selected_lines()
        menu.clear()
        if preview is None:
            return
        judge = partial(self.judge, verb)
        rows = menu.addAction("Selected Rows", lambda: judge(lines))
        albums = menu.addAction(
            "Their Whole Albums", lambda: judge(album_lines(preview, lines), wide=True)
        )
        for action in (rows, albums):
            action.setEnabled(len(lines) > 0)
        menu.addAction("All Rows Shown", lambda: judge(self.model.lines, wide=True))
        first = [int(line) for line in lines[:1]]
        for word in (
            w for line in first for out in (False, True) for w in preview.proposed(line, out)
        ):
            menu.addSeparator()
            name, everywhere = menu_text(word), np.arange(len(preview))
            if verb != "untick":  # a row is written or left out as a whole
                menu.addAction(f"“{name}” in Selected Rows", partial(judge, lines, word))
            menu.addAction(f"“{name}” Everywhere", partial(judge, everywhere, word, True))

    def _show_context_menu(self, position: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        at = self.table.currentIndex().siblingAtColumn(COLUMNS.index("new"))
        menu.addAction("Play", self._play).setEnabled(at.isValid())
        menu.addAction("Edit New Value", lambda: self.table.edit(at)).setEnabled(at.isValid())
        menu.addSeparator()
        for each in self.menus.values():
            menu.addMenu(each)
        menu.popup(self.table.viewport().mapToGlobal(position))

    def _play(self) -> None:
        if self.model.preview is not None and len(lines := self.selected_lines()):
            self._workspace.play_wanted.emit(self.model.preview.track(lines[0]).id)
