"""Which columns the track table shows, in what order and how wide."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QTableView

from qbd_desktop.features.search.ordering import FIELDS, MATCH
from qbd_desktop.library.catalog.fields import TEXT_KINDS
from qbd_desktop.ui.search.controller import CAMELOT, USUAL, SearchController
from qbd_desktop.ui.theme import SPACE_XL
from qbd_desktop.ui.tracks.model import COLUMNS, MATCHED, STARS, STRIP, TrackModel
from qbd_desktop.ui.tracks.stars import STARS_WIDTH
from qbd_desktop.ui.widgets.plain_text import menu_text
from qbd_desktop.ui.workspace import Workspace

# Columns of text share the room that is left; the others are as wide as their heading or a sample.
_SHARES = {heading: 150.0 for heading, field in FIELDS.items() if field.kind in TEXT_KINDS}
_SHARES |= {
    "Title": 230.0,
    "Artist": 170.0,
    "Album": 190.0,
    "Folder": 230.0,
    "Format": 70.0,
    "Genre": 110.0,
    MATCHED: 280.0,
}
_SHARES[STRIP] = 110.0
_SAMPLES = {MATCH: "Match 0", "Added": "0000-00-00", "Date": "0000-00-00", "Key": "C#m?"}
_SAMPLES |= {"Start": "Gradual?", "Intro": "~00:00", "Last played": "0000-00-00 0"}
# To a search's last column, unless the search is by them.
_GIVING_WAY = ("Album", "Year", "BPM", "Key", "Stars")
_LEADING = (MATCH, "Disc", "Track")
_SUBMENUS = {
    "Credits": ("Album artist", "Composer", "Conductor", "Performer", "Label", "Publisher", "ISRC"),
    "Release": ("Track", "Disc", "Date", "Original date", "Work", "Movement"),
    "Character": ("Genre", "Style", "Mood", "Instruments", "Words", "Language", "Comment"),
    "Sound": ("Start", "Intro", "Ending", "LUFS", "True peak (dB)"),
    "Listening": ("Plays", "Skips", "Last played"),
    "File": ("Folder", "Format", "Bit rate (kb/s)", "Sample rate (Hz)", "Added"),
}
_NARROWEST, _ROOM_FOR_REASONS = 80, 950


class ColumnManager(QObject):
    def __init__(
        self, table: QTableView, model: TrackModel, workspace: Workspace, search: SearchController
    ) -> None:
        super().__init__(table)
        self._table, self._model, self._search = table, model, search
        self._settings, self._header = workspace.settings, table.horizontalHeader()
        self._is_fitting = False
        self._shares = {
            title: float(str(self._settings.value(f"tracks/width/{title}", share)))
            for title, share in _SHARES.items()
        }
        self._order = str(self._settings.value("tracks/order", "")).splitlines() or list(_LEADING)
        self.menu = QMenu("Columns", table)
        self.turns: dict[str, QAction] = {}
        self._fill_menu()
        self.menu.aboutToShow.connect(self._tick_shown)
        self.sort_menu = QMenu("Sort By", table)
        self.sort_menu.aboutToShow.connect(self._fill_sort_menu)
        self._header.setSectionsMovable(True)
        self._header.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self._header.customContextMenuRequested.connect(
            lambda point: self.menu.popup(self._header.mapToGlobal(point))
        )
        self._header.sectionResized.connect(self._keep_width)
        self._header.sectionMoved.connect(self._keep_order)

    def fit(self) -> None:
        table, answer, titles = self._table, self._model.answer, self._model.titles
        self._is_fitting = True
        for place, title in enumerate(filter(titles.__contains__, self._order)):
            self._header.moveSection(self._header.visualIndex(titles.index(title)), place)
        ranked = answer.strengths is not None
        shown = {title: title in (answer.cells or self._search.headings) for title in FIELDS}
        shown[MATCH] = shown[STRIP] = ranked
        terms = answer.results.query.terms if answer.results else []
        shown[MATCHED] = ranked and not all(term.examples or term.negated for term in terms)
        room, shared = table.viewport().width(), {}
        if shown[MATCHED] and room < _ROOM_FOR_REASONS and self._search.headings == set(USUAL):
            asked = {each.field for each in answer.results.query.filters} if answer.results else ()
            shown |= {title: False for title in _GIVING_WAY if FIELDS[title].name not in asked}
        for column, title in enumerate(titles):
            table.setColumnHidden(column, not shown.get(title, True))
            if table.isColumnHidden(column):
                continue
            if title in self._shares:
                shared[column] = self._shares[title]
            else:
                sample = _SAMPLES.get(title, f"{title} 0")
                width = table.fontMetrics().horizontalAdvance(sample) + SPACE_XL
                table.setColumnWidth(column, STARS_WIDTH if title == STARS else width)
                room -= table.columnWidth(column)
        # The narrowest first, so that the others make up for any that cannot shrink.
        for column in sorted(shared, key=shared.__getitem__):
            width = max(int(room * shared[column] / sum(shared.values())), _NARROWEST)
            table.setColumnWidth(column, width)
            room -= width
            del shared[column]
        self._is_fitting = False

    def _fill_menu(self) -> None:
        def offer(menu: QMenu, titles: Iterable[str]) -> None:
            for title in titles:
                self.turns[title] = menu.addAction(title, partial(self._turn, title))
                self.turns[title].setCheckable(True)

        offer(self.menu, (title for title in USUAL if title != "Title"))
        self.menu.addSeparator()
        for name, titles in _SUBMENUS.items():
            offer(self.menu.addMenu(name), titles)
        others = FIELDS.keys() - {*self.turns, "Title", CAMELOT}
        offer(self.menu.addMenu("Other Tags"), sorted(others))
        self.menu.addSeparator()
        self.menu.addAction("Usual Columns", self._reset)

    def _tick_shown(self) -> None:
        for title, action in self.turns.items():
            action.setChecked(title in self._search.headings)

    def _fill_sort_menu(self) -> None:
        self.sort_menu.clear()
        for column, title in enumerate(self._model.titles):
            if title not in (STRIP, MATCHED) and not self._table.isColumnHidden(column):
                sort = partial(self._header.sectionClicked.emit, column)
                self.sort_menu.addAction(menu_text(title), sort)

    def _turn(self, title: str) -> None:
        self._search.show_fields(set(self._search.headings) ^ {title})

    def _reset(self) -> None:
        self._order, self._shares = list(dict.fromkeys((*_LEADING, *COLUMNS))), dict(_SHARES)
        self._settings.remove("tracks/order")
        self._settings.remove("tracks/width")
        self._search.show_fields(set(USUAL))

    def _keep_order(self) -> None:
        if not self._is_fitting:
            columns = map(self._header.logicalIndex, range(self._header.count()))
            self._order = [self._model.titles[column] for column in columns]
            self._settings.setValue("tracks/order", "\n".join(self._order))

    def _keep_width(self) -> None:
        if not self._is_fitting and self._header.underMouse():
            for title in self._shares:
                if width := self._table.columnWidth(COLUMNS.index(title)):
                    self._shares[title] = width
                    self._settings.setValue(f"tracks/width/{title}", width)
