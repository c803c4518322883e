"""Puts playlists and journeys in the sidebar and the menus."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from qbd_desktop.features.playlists.ordering import mixes_after, mixing_note
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.store.playlists import Playlist
from qbd_desktop.meaning.query.journeys import MOST_STOPS, journey_in
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.lazy import lazy_import
from qbd_desktop.ui.places import Place
from qbd_desktop.ui.playlists import exporting
from qbd_desktop.ui.playlists.manager import KEY, PlaylistManager
from qbd_desktop.ui.playlists.mirroring import MirrorUpdater
from qbd_desktop.ui.shell import TRACKS
from qbd_desktop.ui.widgets.buttons import push_button
from qbd_desktop.ui.widgets.plain_text import menu_text
from qbd_desktop.ui.workspace import NO_IDS, Ids

if TYPE_CHECKING:
    from qbd_desktop.ui.playlists import journey, mirrors, view
else:
    journey = lazy_import("qbd_desktop.ui.playlists.journey")
    mirrors = lazy_import("qbd_desktop.ui.playlists.mirrors")
    view = lazy_import("qbd_desktop.ui.playlists.view")

_JOURNEY, _JOURNEY_ICON = "journey", "mdi6.chart-bell-curve-cumulative"


def install(context: Context) -> None:
    PlaylistPlaces(context)
    MirrorUpdater(context)


class PlaylistPlaces(QObject):
    def __init__(self, context: Context) -> None:
        super().__init__(context.window)
        self._context, self._workspace, self._player = context, context.workspace, context.player
        self.manager = manager = PlaylistManager(context)
        self._journey_view: journey.JourneyView | None = None
        self._journey_ids = NO_IDS
        self._places: dict[str, tuple[Place, Ids]] = {}
        self._section = context.shell.sidebar.add_section(
            "Playlists", self._fill_menu, self._take_drop, manager.new
        )
        self.offer = push_button("", self._accept_offer, _JOURNEY_ICON)
        self.offer.setDefault(True)
        self.offer.hide()
        context.shell.search_tools.insertWidget(0, self.offer)
        self._add_actions()
        manager.changed.connect(self._list)
        manager.made.connect(lambda playlist_id: self._open(f"{KEY}{playlist_id}"))
        context.workspace.question_changed.connect(self._follow_question)
        if isinstance(application := QGuiApplication.instance(), QGuiApplication):
            application.applicationStateChanged.connect(manager.reload_soon)  # `qbd playlist`
        self._list()

    def _add_actions(self) -> None:
        context, shell = self._context, self._context.shell
        shell.add_action("New Playlist…", self.manager.new, "Ctrl+Shift+N")
        shell.add_action("Plan a Journey", lambda: self._open(_JOURNEY), "Ctrl+J")
        shell.add_action("Deliver Listed Tracks…", partial(exporting.deliver_listed, context))
        shell.add_track_action("Deliver…", partial(exporting.deliver_selected, context))
        shell.add_track_action("Show What Mixes Well After It", self._list_mixes)
        self.adding = QMenu("Add to Playlist", context.window)
        self.adding.aboutToShow.connect(self._fill_adding)
        shell.add_menu(self.adding, needs_tracks=True)
        about = "Keep playlists in a folder, for a server, a phone or a car"
        shell.add_preferences("Mirrors", about, lambda: mirrors.MirrorPreferences(context))

    def _list(self) -> None:
        loaded, before = self.manager.loaded, self._places
        wanted = [(_JOURNEY, "Journey", self._journey_ids)]
        wanted += [
            (f"{KEY}{n}", each.name, loaded.track_ids[n]) for n, each in loaded.playlists.items()
        ]
        self._places = {}
        for key, title, track_ids in wanted:
            if key in before and before[key][0].title == title and before[key][1] is track_ids:
                self._places[key] = before[key]
            else:
                self._places[key] = self._place(key, title, track_ids), track_ids
        self._section.set_places([place for place, _ in self._places.values()])
        self._follow_question()

    def _place(self, key: str, title: str, track_ids: Ids) -> Place:
        def rows(catalog: Catalog) -> Rows:
            return catalog.rows_of(track_ids)

        if key == _JOURNEY:
            return Place(
                key, title, _JOURNEY_ICON, None, rows, True, self.journey_view, is_searchable=False
            )
        briefs = self.manager.loaded.playlists[int(key.removeprefix(KEY))].briefs
        icon = "mdi6.playlist-music"
        return Place(key, title, icon, len(track_ids), rows, True, self._view, briefs=briefs)

    def _view(self) -> QWidget:
        return view.PlaylistView(self._context, self.manager)

    def journey_view(self) -> "journey.JourneyView":
        if self._journey_view is None:
            self._journey_view = journey.JourneyView(self._context, self.manager)
            self._journey_view.planned.connect(self._take_journey)
        return self._journey_view

    def _take_journey(self, track_ids: Ids) -> None:
        self._journey_ids = track_ids
        self._list()

    def _open(self, key: str) -> None:
        self._context.shell.show_tab(TRACKS)
        self._workspace.go_to(self._places[key][0])

    def _follow_question(self) -> None:
        space = self._workspace
        if not space.place.is_searchable and space.question.text.strip():
            space.search_for(space.question.text)
            return
        if request := journey_in(space.question.text):
            steady = f"Plan {request.minutes:.0f} Minutes"
            self.offer.setText("Plan This Journey" if len(request.stops) > 1 else steady)
        self.offer.setVisible(request is not None)
        if space.place.key.startswith(KEY):
            self.manager.recall_edits()

    def _accept_offer(self) -> None:
        if request := journey_in(self._workspace.question.text):
            self._open(_JOURNEY)
            self.journey_view().take_request(request)

    def _add_stops(self, track_ids: Ids) -> None:
        if len(track_ids) > MOST_STOPS:
            self._workspace.said.emit(f"A journey can have up to {MOST_STOPS} stops.")
        else:
            self._open(_JOURNEY)
            self.journey_view().add_stops(track_ids.tolist())

    def _playlist_at(self, place: Place | None) -> Playlist | None:
        if place and place.key.startswith(KEY):
            return self.manager.loaded.playlists[int(place.key.removeprefix(KEY))]
        return None

    def _take_drop(self, place: Place | None, track_ids: Ids) -> None:
        if playlist := self._playlist_at(place):
            self.manager.add(playlist.id, track_ids)
        elif place:
            self._add_stops(track_ids)
        else:  # later, since a dialog would hold up the drag
            self._workspace.tasks.post(self.manager.new, track_ids)

    def _fill_menu(self, menu: QMenu, place: Place | None) -> None:
        if playlist := self._playlist_at(place):
            track_ids = self.manager.loaded.track_ids[playlist.id]
            named = self._context, playlist.name, track_ids
            for action in (
                menu.addAction("&Play", lambda: self._player.play_tracks(track_ids)),
                menu.addAction("&Export…", lambda: exporting.export_playlist(*named)),
                menu.addAction("De&liver…", lambda: exporting.ask_to_deliver(*named, place)),
            ):
                action.setEnabled(len(track_ids) > 0)
            menu.addAction("&Rename…", lambda: self.manager.rename(playlist))
            menu.addAction("&Delete", lambda: self.manager.delete(playlist))
            menu.addSeparator()
        menu.addAction("&New Playlist…", lambda: self.manager.new())

    def _fill_adding(self) -> None:
        menu, manager, track_ids = self.adding, self.manager, self._workspace.selected_ids
        menu.clear()
        menu.addAction("&New Playlist…", lambda: manager.new(track_ids, opens=False))
        menu.addAction("&Journey, as a Stop", partial(self._add_stops, track_ids))
        menu.addSeparator()
        for playlist in manager.loaded.playlists.values():
            menu.addAction(menu_text(playlist.name), partial(manager.add, playlist.id, track_ids))

    def _list_mixes(self) -> None:
        space = self._workspace
        catalog, store = space.catalog, space.library.store
        if not len(chosen := space.selected_rows()):
            return
        row = int(chosen[0])

        def find() -> tuple[Rows, str]:
            rows = mixes_after(space.library, catalog, row)
            return rows, mixing_note(store, catalog, row, rows)

        def show(found: tuple[Rows, str]) -> None:
            if len(found[0]):
                self._context.shell.show_tab(TRACKS)
                space.show_only(f"mixes after “{catalog.tracks[row].title}”", catalog.ids[found[0]])
            space.said.emit(found[1])

        space.tasks.run(lambda _: find(), show, key="mixes")
