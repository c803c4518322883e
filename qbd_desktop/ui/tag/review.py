"""The preview's table, with the means to sort, filter, accept and reject."""

from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QHeaderView, QLineEdit, QMenu, QWidget

from qbd_desktop.features.tag.preview import (
    Arrangement,
    Flags,
    Lines,
    Preview,
    album_lines,
    arranged,
)
from qbd_desktop.features.tag.rejections import Answers, remember
from qbd_desktop.features.tag.summary import album_bounds, tallies
from qbd_desktop.features.tag.tag_settings import FIELDS
from qbd_desktop.features.teach.examples import put_answers
from qbd_desktop.formatting import count
from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.tag.model import COLUMNS, NO_LINES, PreviewModel
from qbd_desktop.ui.tag.summary import VERB_TIPS, VERBS, SummaryTree
from qbd_desktop.ui.undo import Change, Finish
from qbd_desktop.ui.widgets.buttons import add_button, add_command
from qbd_desktop.ui.widgets.dialogs import popup_menu
from qbd_desktop.ui.widgets.layouts import NO_MARGINS, hbox, vbox
from qbd_desktop.ui.widgets.plain_text import MutedLabel, confirm, menu_text
from qbd_desktop.ui.widgets.tables import fast_table, selected_positions

_WIDTHS_IN_LETTERS = {"ticked": 4, "artist": 18, "field": 15, "old": 11, "confidence": 8}
_ORDERS = "By album and track", "Albums only", "Least sure first"
_MOST_REJECTED_UNASKED = 20


class ProposalTable(QWidget):
    changed = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._workspace = context, context.workspace
        self.model = PreviewModel()
        self.model.edited.connect(self.changed)
        self.model.refused.connect(context.workspace.warned)
        self.filter = QLineEdit(placeholderText="Filter", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter")
        self.order = QComboBox()
        self.order.setAccessibleName("Order")
        self.order.setPlaceholderText("By a column")
        self.order.addItems(_ORDERS)
        self.order.setCurrentIndex(0)
        self.order.activated.connect(self._put_in_order)
        self.summary = SummaryTree()
        self.summary.judged.connect(self._judge_topic)
        self.changed.connect(self._tally)
        self.nothing = MutedLabel(
            "No proposal matches. Clear the search or the filter, or choose Everything."
        )
        self.nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.rejected = QCheckBox("Rejected")
        self.rejected.setToolTip("List what you rejected, to take it back")
        for signal in (self.filter.textChanged, self.summary.chosen, self.rejected.toggled):
            signal.connect(lambda: self.arrange())
        tools = hbox(
            (self.filter, 1),
            self.order,
            self.rejected,
            margins=(0, theme.SPACE_M, theme.SPACE_M, theme.SPACE_M),
            spacing=theme.SPACE_M,
        )
        self.menus = {verb: QMenu(title, self) for verb, title in VERBS.items()}
        for verb, menu in self.menus.items():
            menu.aboutToShow.connect(partial(self._fill_menu, verb))
            add_button(tools, VERBS[verb], menu, hint=VERB_TIPS[verb])
        self._make_table()
        self.model.edited.connect(self.table.viewport().update)
        self.setLayout(
            vbox(tools, (self.table, 1), (self.nothing, 1), margins=NO_MARGINS, spacing=0)
        )
        self._listed: Flags = np.zeros(0, bool)  # for each line, whether the search lets it show
        context.workspace.shown_changed.connect(self._follow_search)
        self.show_preview(None)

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
        table.clicked.connect(self._click)
        table.doubleClicked.connect(self._double_click)
        add_command(table, "Reject Selected Rows", self._reject, "Del", "Backspace")

    def _reject(self) -> None:
        self.judge("reject", self.selected_lines())

    def show_preview(self, preview: Preview | None) -> None:
        """A new preview starts unfiltered."""
        self.model.show(None, NO_LINES)
        self.summary.clear()
        self.filter.clear()
        self.rejected.setChecked(False)
        self.model.show(preview, NO_LINES)
        self.nothing.hide()
        self.table.show()
        self.table.setColumnHidden(COLUMNS.index("old"), not (preview and preview.old.any()))
        self.table.setColumnHidden(COLUMNS.index("repeated"), not (preview and preview.old_tags))
        self.arrange()

    def arrange(self, keep_place: bool = False) -> None:
        tasks, preview = self._workspace.tasks, self.model.preview
        header = self.table.horizontalHeader()
        if preview is None:
            tasks.cancel(self)
            self.changed.emit()
            return
        section = header.sortIndicatorSection()
        listed = self._listed = self._among_listed(preview)
        wanted = Arrangement(
            self.filter.text(),
            *self.summary.topic,
            self.rejected.isChecked(),
            COLUMNS[section] if 0 <= section < len(COLUMNS) else None,
            header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder,
        )

        def work(_: object) -> tuple[Lines, Lines | None]:
            lines = arranged(self._workspace.library, preview, wanted)
            lines = lines[listed[lines]]
            return lines, None if wanted.sort_by else album_bounds(preview, lines)

        def show(found: tuple[Lines, Lines | None]) -> None:
            row, scrolled = self.table.currentIndex().row(), self.table.verticalScrollBar().value()
            self.model.show(preview, *found)
            self.table.setColumnHidden(COLUMNS.index("album"), not wanted.sort_by)
            self.table.setVisible(len(found[0]) > 0)
            self.nothing.setVisible(not len(found[0]))
            if keep_place and row >= 0:
                self.table.selectRow(min(row, self.model.rowCount() - 1))
            self.table.verticalScrollBar().setValue(scrolled if keep_place else 0)
            self.changed.emit()

        if wanted.sort_by:
            is_least_sure = wanted.sort_by == "confidence" and not wanted.descending
            self.order.setCurrentIndex(2 if is_least_sure else -1)
        else:
            self.order.setCurrentIndex(int(self.model.is_folded))
        tasks.run(work, show, key=self)

    def _among_listed(self, preview: Preview) -> Flags:
        space = self._workspace
        if not space.is_narrowed:
            return np.ones(len(preview), bool)
        return np.isin(preview.catalog.ids[preview.rows], space.matched_ids)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow_search()

    def _follow_search(self) -> None:
        preview = self.model.preview if self.isVisible() else None
        if preview and not np.array_equal(self._among_listed(preview), self._listed):
            self.arrange()

    def selected_lines(self) -> Lines:
        return self.model.lines_in(selected_positions(self.table))

    def _put_in_order(self, choice: int) -> None:
        self.model.fold_all(choice == 1)
        section = COLUMNS.index("confidence") if choice == 2 else -1
        self.table.horizontalHeader().setSortIndicator(section, Qt.SortOrder.AscendingOrder)

    def _click(self, at: QModelIndex) -> None:
        if self.model.is_heading(row := at.row()) and COLUMNS[at.column()] == "title":
            scrolled = self.table.verticalScrollBar().value()
            self.model.fold(row)
            self.table.selectRow(row)
            self.table.verticalScrollBar().setValue(scrolled)

    def _double_click(self, at: QModelIndex) -> None:
        if not self.model.is_heading(at.row()) and COLUMNS[at.column()] != "new":
            self._play()

    def _tally(self) -> None:
        if (preview := self.model.preview) is None:
            self._workspace.tasks.cancel(self.summary)
        else:
            show, listed = self.summary.show_tallies, self._among_listed(preview)
            self._workspace.tasks.run(lambda _: tallies(preview, listed), show, key=self.summary)

    def _judge_topic(self, verb: str) -> None:
        """Accepting a word by name takes its rejections back. Accepting a field does not."""
        if (preview := self.model.preview) is not None:
            field, word = self.summary.topic
            lines = np.arange(len(preview))
            lines = lines[preview.fields == FIELDS.index(field)] if field else lines
            self.judge(verb, lines, word, wide=not (word and verb == "accept"))

    def judge(self, verb: str, lines: Lines, word: str | None = None, wide: bool = False) -> None:
        """`wide`: the lines were not picked one by one, so earlier rejections among them stand."""
        if (preview := self.model.preview) is None:
            return
        slots = preview.slots_of(lines, word) & self._among_listed(preview)[:, None]
        if wide and not self.rejected.isChecked():
            slots &= ~preview.rejected
        if verb == "untick":
            preview.ticked[slots.any(axis=1)] = False
        elif verb == "accept" or self._is_meant(int(slots.sum())):
            news = preview.judge(slots, accept=verb == "accept")
            if news.any():
                self._remember(preview, news, rejects=verb == "reject")
        self.table.viewport().update()
        self.changed.emit()

    def _remember(self, preview: Preview, slots: Flags, rejects: bool) -> None:
        space, undo = self._workspace, self._context.undo
        replaced: Answers = {}

        def write(rejected: bool) -> None:
            nonlocal replaced
            before, replaced = replaced, remember(space.library, preview, slots, rejected)
            put_answers(space.library, before)

        def turn(rejected: bool, finish: Finish) -> None:
            preview.judge(slots, accept=not rejected)
            self.arrange(keep_place=True)
            undo.step(partial(write, rejected), space.words_changed.emit)(finish)

        turn(rejects, lambda _: None)
        name = f"{'rejecting' if rejects else 'accepting'} {count(int(slots.sum()), 'proposal')}"
        undo.record(Change(name, partial(turn, not rejects), partial(turn, rejects)))

    def _is_meant(self, number: int) -> bool:
        question = (
            f"Reject {count(number, 'proposal')} as wrong? QBD will learn from each.\n\n"
            "If they are not wrong, use Skip for Now."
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
        menu.addAction(
            "All Rows Shown", lambda: judge(self.model.lines, self.summary.topic[1], True)
        )
        first = [int(line) for line in lines[:1]]
        for word in (
            w for line in first for out in (False, True) for w in preview.proposed(line, out)
        ):
            menu.addSeparator()
            name, everywhere = menu_text(word), np.arange(len(preview))
            if verb != "untick":  # a row is written or skipped as a whole
                menu.addAction(f"“{name}” in Selected Rows", partial(judge, lines, word))
            menu.addAction(f"“{name}” Everywhere", partial(judge, everywhere, word, True))

    def _show_context_menu(self, position: QPoint) -> None:
        menu = popup_menu(self)
        at = self.table.currentIndex().siblingAtColumn(COLUMNS.index("new"))
        menu.addAction("Play", self._play).setEnabled(at.isValid())
        menu.addAction("Edit New Value", lambda: self.table.edit(at)).setEnabled(
            at.isValid() and not self.model.is_heading(at.row())
        )
        menu.addSeparator()
        for each in self.menus.values():
            menu.addMenu(each)
        menu.popup(self.table.viewport().mapToGlobal(position))

    def _play(self) -> None:
        if self.model.preview is not None and len(lines := self.selected_lines()):
            self._context.play(self.model.preview.track(lines[0]).id)
