"""The main window: puts the parts together, and remembers how it was left."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QByteArray, QEvent, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
)
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QMainWindow,
    QSplitter,
    QStackedWidget,
    QToolButton,
    QWidget,
)

from qbd_desktop.disk import AUDIO_SUFFIXES
from qbd_desktop.library.library import Library
from qbd_desktop.models.registry import Models
from qbd_desktop.ui import backup, menus, theme
from qbd_desktop.ui.community.install import install as install_community
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.covers.install import CoversController
from qbd_desktop.ui.desktop import choose_folder
from qbd_desktop.ui.explore.install import install as install_explore
from qbd_desktop.ui.history import NavigationHistory
from qbd_desktop.ui.lazy import create_qt_classes, lazy_import
from qbd_desktop.ui.lyrics.install import install as install_lyrics
from qbd_desktop.ui.places import COVERS, TRACKS
from qbd_desktop.ui.player.install import install as install_player
from qbd_desktop.ui.playlists.install import install as install_playlists
from qbd_desktop.ui.scan.folders import add_folder
from qbd_desktop.ui.scan.status import StatusBar
from qbd_desktop.ui.search.box import SearchBox
from qbd_desktop.ui.search.chips import Chips
from qbd_desktop.ui.search.saved import SavedSearches
from qbd_desktop.ui.shell import PlaceViews
from qbd_desktop.ui.sidebar.library import LibrarySection
from qbd_desktop.ui.structure.install import install as install_structure
from qbd_desktop.ui.tag.install import install as install_tag
from qbd_desktop.ui.teach.install import install as install_teach
from qbd_desktop.ui.tracks import export
from qbd_desktop.ui.tracks.actions import TrackActions
from qbd_desktop.ui.tracks.details import TrackPanel
from qbd_desktop.ui.tracks.table import TrackTable
from qbd_desktop.ui.upkeep.install import install as install_upkeep
from qbd_desktop.ui.welcome import WelcomePage
from qbd_desktop.ui.widgets.banner import Banner
from qbd_desktop.ui.widgets.focus import focus_next, focus_pane
from qbd_desktop.ui.widgets.layouts import NO_MARGINS, Part, hbox, holder, vbox
from qbd_desktop.ui.widgets.plain_text import heading
from qbd_desktop.ui.workspace import Workspace

if TYPE_CHECKING:
    from qbd_desktop.features.history import importing
else:
    importing = lazy_import("qbd_desktop.features.history.importing")

_FEATURES = (  # in the order of their tabs and pages
    menus.install,
    install_player,
    install_explore,
    install_playlists,
    install_structure,
    install_lyrics,
    install_community,
    install_teach,
    install_tag,
    install_upkeep,
    export.install,
    backup.install,
)
_IDLE_MILLISECONDS = 3000  # after start-up, by when a first search has been answered
_USUAL_SIZE = QSize(1280, 800)
_ROOM_FOR_A_FRAME = QSize(16, 48)


class Window(QMainWindow):
    def __init__(self, library: Library, settings: QSettings, folders: Sequence[Path] = ()) -> None:
        super().__init__()
        self.setWindowTitle("QBD")
        self.setAcceptDrops(True)
        self.context = context = Context(self, space := Workspace(library, settings))
        self.workspace, self.shell, self.player = space, context.shell, context.player
        self.search, self.scanner = context.search, context.scanner
        self._has_catalog = False
        self.banner, self.chips = Banner(), Chips(context)
        self.search_box = SearchBox(context, self.chips)
        self.table, self.details = TrackTable(context), TrackPanel(context)
        self.welcome = WelcomePage(
            lambda: add_folder(self, self.scanner), lambda: context.import_files([])
        )
        self.status, self.history = StatusBar(context), NavigationHistory(context)
        context.refresher.refreshed.connect(self._note_catalog)
        self._lay_out()
        self._install_features()
        self.search.answered.connect(self.chips.show_answer)
        self.search.answered.connect(self._resume)
        self.shell.moved.connect(self._name_page)
        space.view_changed.connect(self._name_page)
        context.refresher.settled.connect(self._start_background_work)
        self.scanner.stage_ended.connect(self.covers.rescan)
        self.search_box.submitted.connect(self._go_to_results)
        self.scanner.folders_changed.connect(self._choose_page)
        self.scanner.stopped.connect(self._offer_remedies)
        self.player.item_changed.connect(
            lambda item: self.scanner.recheck(item.path) if item else None
        )
        space.warned.connect(self.banner.say)
        self._restore()
        self.scanner.add(list(folders))

    @property
    def is_loaded(self) -> bool:
        return self._has_catalog and self.scanner.folders is not None and self.search.is_current

    def _lay_out(self) -> None:
        asking = hbox((self.search_box, 1), self.shell.search_tools)
        for action in (self.history.forward, self.history.back):
            asking.insertWidget(0, button := QToolButton(autoRaise=True))
            button.setDefaultAction(action)
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._page_title = heading("", theme.LARGE)
        self._page_title.setWordWrap(False)
        self._page_title.setMinimumHeight(self.chips.minimumHeight())
        self._page_title.hide()
        understood = hbox(self._page_title, (self.chips, 1))
        margins = (theme.SPACE_L, theme.SPACE_M, theme.SPACE_L, theme.SPACE_S)
        top = holder(vbox(asking, understood, margins=margins, spacing=theme.SPACE_M))
        self._panes = (
            self.shell.sidebar,
            top,
            self.shell.centre,
            self.shell.side,
            self.context.player_bar,
        )
        self._splitter = QSplitter(childrenCollapsible=False)
        self._splitter.addWidget(self.shell.centre)
        self._splitter.addWidget(self.shell.side)
        self._splitter.setStretchFactor(0, 1)
        self._splitter.setSizes([780, 310])
        self._outer = QSplitter(childrenCollapsible=False)
        self._outer.addWidget(self.shell.sidebar)
        self._outer.addWidget(_column(top, (self._splitter, 1)))
        self._outer.setStretchFactor(1, 1)
        self._outer.setSizes([185, 1090])
        self._work = _column((self._outer, 1), self.context.player_bar)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._work)
        self._pages.addWidget(self.welcome)
        self.setCentralWidget(_column(self.banner, self.shell.notices, (self._pages, 1)))
        self.setStatusBar(self.status)
        self.table.typing_goes_to = self.search_box

    def _install_features(self) -> None:
        context, shell, space = self.context, self.shell, self.workspace
        self.library_section = LibrarySection(context)
        shell.add_tab(TRACKS, lambda: PlaceViews(self.table, space))
        self.covers = CoversController(context)
        shell.add_side_tab("Track", lambda: self.details)
        self.saved = SavedSearches(context)
        TrackActions(context, self.table)
        for install in _FEATURES:
            install(context)
        shell.search_tools.addWidget(self.saved)
        shell.add_action("Find", self._go_to_search, QKeySequence.StandardKey.Find)
        shell.add_action("Next Pane", lambda: focus_pane(self._panes, 1), "F6")
        shell.add_action("Previous Pane", lambda: focus_pane(self._panes, -1), "Shift+F6")
        self._sidebar_shown = shell.add_action("Show Sidebar", self._turn_sidebar, "Ctrl+B")
        self._sidebar_shown.setCheckable(True)
        context.undo.share_keys_with(self.search_box)
        menus.fill_menus(context)

    def _restore(self) -> None:
        settings = self.workspace.settings
        room = self.screen().availableGeometry().size()
        self.resize(_USUAL_SIZE.boundedTo(room - _ROOM_FOR_A_FRAME))
        if isinstance(geometry := settings.value("window/geometry"), QByteArray):
            self.restoreGeometry(geometry)
        if isinstance(split := settings.value("window/split"), QByteArray):
            self._splitter.restoreState(split)
        if isinstance(outer := settings.value("window/sidebar_split"), QByteArray):
            self._outer.restoreState(outer)
        self._sidebar_shown.setChecked(bool(settings.value("window/sidebar", True, bool)))
        self._turn_sidebar()
        self.search_box.setFocus()

    def _name_page(self) -> None:
        """A page's title stands where the examples of searches would."""
        space, is_page = self.workspace, self.shell.shows_page
        self._page_title.setText(self.shell.front())
        self._page_title.setVisible(is_page)
        self.chips.setVisible(not is_page or (space.is_narrowed and self.shell.follows_search))

    def _turn_sidebar(self) -> None:
        self.shell.sidebar.setVisible(self._sidebar_shown.isChecked())

    def _resume(self) -> None:
        """After the first list, so that a search or a map that was left open delays nothing."""
        if self._has_catalog:
            self.search.answered.disconnect(self._resume)
            self.history.resume()

    def _start_background_work(self) -> None:
        self.library_section.start_counting()
        self.scanner.begin()
        QTimer.singleShot(_IDLE_MILLISECONDS, self, self._load_superqt)

    def _load_superqt(self) -> None:
        """Most views need it, and the first would stall the window while it loads."""
        run = self.workspace.tasks.run
        create_qt_classes(self, lambda: run(lambda _: import_module("superqt"), pool="following"))

    def _note_catalog(self) -> None:
        self._has_catalog = True

    def _choose_page(self) -> None:
        self._show_page(self._work if self.scanner.folders else self.welcome)

    def _show_page(self, page: QWidget) -> None:
        if page is not self._pages.currentWidget():
            self._pages.setCurrentWidget(page)
            self.status.setVisible(page is self._work)
            (self.search_box if page is self._work else self.welcome.button).setFocus()

    def _go_to_search(self) -> None:
        self.search_box.setFocus()
        self.search_box.selectAll()

    def _go_to_results(self) -> None:
        self.shell.show_tab(COVERS if self.shell.front() == COVERS else TRACKS).setFocus()

    def _offer_remedies(self, message: str) -> None:
        def offer(has_models: bool) -> None:
            remedies = {"Try Again": self.scanner.listen}
            if not has_models:
                remedies["Use a Models Folder…"] = self._choose_models
            self.banner.say(message, dict(remedies))

        self.workspace.tasks.run(lambda _: self.workspace.library.models.ready(), offer)

    def _choose_models(self) -> None:
        if folder := choose_folder(self, "Choose the Folder with the Models"):
            self.workspace.settings.setValue("models", str(folder))
            self.workspace.library.models = Models(folder)
        self.scanner.listen()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.source() is None and any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        urls = event.mimeData().urls()
        paths = [Path(url.toLocalFile()) for url in urls if url.isLocalFile()]
        if len(paths) == 1 and paths[0].suffix[1:].lower() in AUDIO_SUFFIXES:
            self._show_page(self._work)
            self.context.open_file(paths[0])
        else:
            if lists := [path for path in paths if importing.is_for_importing(path)]:
                self.context.import_files(lists)
            self.scanner.add([path for path in paths if path not in lists])
        # Never the proposed action: after a move, the file manager would delete the folder.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def event(self, event: QEvent) -> bool:
        # Space presses the button that has the focus, and only elsewhere plays or pauses.
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and cast(QKeyEvent, event).key() == Qt.Key.Key_Space
            and isinstance(self.focusWidget(), QAbstractButton | QComboBox)
        ):
            event.accept()
            return True
        return super().event(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        return focus_next(self, 1 if forward else -1) or super().focusNextPrevChild(forward)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.BackButton:
            self.history.back.trigger()
        elif event.button() == Qt.MouseButton.ForwardButton:
            self.history.forward.trigger()
        else:
            super().mousePressEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        settings = self.workspace.settings
        settings.setValue("window/geometry", self.saveGeometry())
        if self.shell.side.isVisible():
            settings.setValue("window/split", self._splitter.saveState())
        if self.shell.sidebar.isVisible():
            settings.setValue("window/sidebar_split", self._outer.saveState())
        settings.setValue("window/sidebar", self._sidebar_shown.isChecked())
        self.history.save()
        settings.sync()
        self.hide()
        self.player.close()
        self.workspace.tasks.close(wait=False)
        super().closeEvent(event)


def _column(*parts: Part) -> QWidget:
    return holder(vbox(*parts, margins=NO_MARGINS, spacing=0))
