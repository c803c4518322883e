"""The track table: shows the answer, keeps the selection, and lets tracks be dragged out."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTableView, QWidget

from qbd_desktop.features.search.narrowing import distinctions
from qbd_desktop.features.search.ordering import MATCH, Sort
from qbd_desktop.features.search.results import Moments
from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.search.controller import Answer
from qbd_desktop.ui.tracks.columns import ColumnManager
from qbd_desktop.ui.tracks.model import BAR_ROLE, COLUMNS, MATCHED, STARS, STRIP, TrackModel
from qbd_desktop.ui.tracks.stars import StarsDelegate
from qbd_desktop.ui.tracks.strip import StripDelegate
from qbd_desktop.ui.widgets.tables import Index, fast_table, select_rows, selected_positions
from qbd_desktop.ui.widgets.track_views import TrackTableView
from qbd_desktop.ui.workspace import Ids

_MOST_FIRST = (MATCH, STARS, "Plays", "Skips", "Last played", "Added")
_NO_MUSIC = "No music yet. Drop a folder here, or choose File ▸ Add Folder."


class TrackTable(TrackTableView):
    def __init__(self, context: Context) -> None:
        super().__init__(context.workspace, "Tracks")
        self._search = search = context.search
        self.tracks = TrackModel(search.latest)
        fast_table(self.tracks, self)
        self.setItemDelegateForColumn(COLUMNS.index(MATCH), _MatchBar(self, self.tracks))
        self.strips = StripDelegate(self, self.tracks)
        self.setItemDelegateForColumn(COLUMNS.index(STRIP), self.strips)
        self.stars = StarsDelegate(self, self.tracks)
        self.setItemDelegateForColumn(COLUMNS.index(STARS), self.stars)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.typing_goes_to: QWidget | None = None
        self._arranging = self._shows_selection = False
        self._follows_best = True  # until the person picks a track
        self.columns = ColumnManager(self, self.tracks, context.workspace, search)
        header = self.horizontalHeader()
        header.setSortIndicatorShown(True)
        header.sectionClicked.connect(self.sort_by)
        self.selectionModel().selectionChanged.connect(self._announce_selection)
        self.tracks.untimed_shown.connect(self._find_moments, Qt.ConnectionType.QueuedConnection)
        search.answered.connect(self._show)
        search.cells_changed.connect(self.tracks.renew_cells)
        context.select = self.select
        self.columns.fit()

    def selected_ids(self) -> Ids:
        return self.tracks.ids[selected_positions(self)]

    def sort_by(self, column: int) -> None:
        title, now = self.tracks.titles[column], self.tracks.answer.sort
        title = MATCH if title in (STRIP, MATCHED) else title
        self._search.sort_by(
            Sort(title, not now.descending if title == now.column else title in _MOST_FIRST)
        )

    def select(self, track_ids: Ids) -> None:
        self._follows_best = False
        self._shows_selection = not self._search.is_current  # as after Back
        self._highlight(track_ids, scroll=True)
        self._workspace.set_selection(track_ids)

    def _show(self, answer: Answer) -> None:
        before, scrolled = self.tracks.answer, self.verticalScrollBar().value()
        asked_anew = answer.question is not before.question or answer.sort != before.sort
        self._arranging = True
        changed = self.tracks.show(answer)
        self._arranging = False
        self.empty_text = "Nothing matches." if len(answer.catalog) else _NO_MUSIC
        self.columns.fit()
        titles, order = self.tracks.titles, Qt.SortOrder(int(answer.sort.descending))
        sorted_by = titles.index(answer.sort.column) if answer.sort.column in titles else -1
        self.horizontalHeader().setSortIndicator(sorted_by, order)
        self.viewport().update()
        if changed or asked_anew:
            self._reselect(asked_anew)
            self.updateGeometries()
            self.verticalScrollBar().setValue(0 if asked_anew else scrolled)
            has_moved = answer.question.place.key != before.question.place.key
            is_chosen = not self._follows_best and answer.strengths is None
            if asked_anew and (self._shows_selection or (has_moved and is_chosen)):
                self.scrollTo(self.currentIndex(), QTableView.ScrollHint.PositionAtCenter)
            self._shows_selection = False
        strengths = None if answer.strengths is None else answer.strengths[answer.rows]
        are_closest = bool(answer.results and answer.results.are_closest)
        self._workspace.set_shown(self.tracks.ids, strengths, are_closest)

    def _find_moments(self) -> None:
        """Where each word is heard lies in the store, so only the rows in view ask for it."""
        library, answer, rows = self._workspace.library, self.tracks.answer, self.tracks.untimed()
        if not (rows and (results := answer.results)):
            return

        def find(_: object) -> tuple[Moments, dict[int, str]]:
            moments = results.moments(library, rows)
            return moments, distinctions(results, moments)

        self._workspace.tasks.run(find, partial(self.tracks.take_moments, answer))

    def _reselect(self, asked_anew: bool) -> None:
        selected, shown = self._workspace.selected_ids, self.tracks.ids
        kept = selected[np.isin(selected, shown)]
        # Another tab may be studying the selection, so a hidden table leaves it alone.
        if self.isVisible() and (not len(kept) or (self._follows_best and asked_anew)):
            kept, self._follows_best = shown[:1], True
        self._highlight(kept, scroll=False)
        if self.isVisible():
            self._workspace.set_selection(kept)

    def _highlight(self, track_ids: Ids, scroll: bool) -> None:
        self._arranging = True
        self.setAutoScroll(scroll)
        rows = np.flatnonzero(np.isin(self.tracks.ids, track_ids))
        select_rows(self, rows, COLUMNS.index("Title"))
        self.setAutoScroll(True)
        self._arranging = False

    def _announce_selection(self) -> None:
        if not self._arranging:
            self._follows_best = False
            self._workspace.set_selection(self.selected_ids())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.columns.fit()

    def keyboardSearch(self, search: str) -> None:
        """Qt would read every row to find a title. Typing goes to the search box instead."""
        if search.strip() and search.isprintable() and self.typing_goes_to:
            self._workspace.retype(search)
            self.typing_goes_to.setFocus()


class _MatchBar(QStyledItemDelegate):
    """The score as a figure, after a bar that is grey if no match is good."""

    def __init__(self, table: QTableView, tracks: TrackModel) -> None:
        super().__init__(table)
        self._tracks = tracks

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        results, cell = self._tracks.answer.results, option.rect
        colour = theme.colour("edge" if results and results.are_closest else "accent")
        width = cell.width() - option.fontMetrics.horizontalAdvance("100%") - theme.SPACE_M
        whole = QRect(cell.left() + theme.SPACE_S, cell.center().y() - 1, width, 4)
        painter.fillRect(whole, theme.tint(colour, strong=True))
        whole.setWidth(round(width * index.data(BAR_ROLE)))
        painter.fillRect(whole, colour)
