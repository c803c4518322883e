"""The Structure tab."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QByteArray, Qt, QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QHideEvent, QShowEvent
from PySide6.QtWidgets import (
    QFileDialog,
    QMenu,
    QSplitter,
    QStackedWidget,
    QTabBar,
    QWidget,
)
from superqt.utils import qdebounced

from qbd_desktop.features.search.passages import sound_words
from qbd_desktop.features.structure.albums import TrackMatrix, compare_album, compare_tracks
from qbd_desktop.features.structure.source import Source
from qbd_desktop.formatting import clock, count
from qbd_desktop.ui import theme
from qbd_desktop.ui.desktop import home
from qbd_desktop.ui.structure.exporting import ExportMenu
from qbd_desktop.ui.structure.panes import MatrixPane, TimelinePane, tool_row, worded_button
from qbd_desktop.ui.structure.session import IDLE_MILLISECONDS, StructureModel
from qbd_desktop.ui.structure.track_matrix import TrackMatrixView
from qbd_desktop.ui.widgets.layouts import NO_MARGINS, vbox
from qbd_desktop.ui.widgets.plain_text import ElidedLabel, MutedLabel

_SPLIT_KEY = "structure/split"
_INVITATION = "Select a track, or drop any music file here, to see how it is built."
_TIMELINE_HINT = (
    "Click to seek  ·  drag to loop  ·  double-click a section to loop it  ·  "
    "← → step between sections  ·  scroll to zoom  ·  right-click to edit"
)
_TRACKS_HINT = "Click a cell to hear both tracks  ·  double-click, or C, to compare their moments"


class StructureView(QWidget):
    def __init__(self, session: StructureModel) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.session, self._workspace = session, session.workspace
        self.timeline_pane, self.matrix_pane = TimelinePane(session), MatrixPane(session)
        self.timeline, self.matrix = self.timeline_pane.timeline, self.matrix_pane.matrix
        self.track_matrix = TrackMatrixView(session)
        self.title, self.readout = ElidedLabel(), ElidedLabel(is_muted=True)
        self.message = MutedLabel(wrap=True)
        self._tracks_title = self._searched = ""
        self._lay_out()
        self._ticker = QTimer(self, interval=16, timerType=Qt.TimerType.PreciseTimer)
        self._ticker.timeout.connect(self._tick)
        self._rest_soon = qdebounced(session.rest, IDLE_MILLISECONDS, parent=self)
        self._connect()
        self._show_track()

    def open(self, source: Source, other: Source | None = None) -> None:
        self.session.open(source)
        self.session.compare_with(None if source.same_audio(other) else other)
        self._show_track()
        self.timeline.setFocus()

    def point_out(self, time: float | None, treble: bool = False) -> None:
        """Close in on a moment of the open track, or give the treble room."""
        if treble:
            scale = self.timeline_pane.scale
            scale.setCurrentIndex(scale.findData("linear"))
        if time is not None:
            self.timeline.close_in_on(time)
            if not self.session.player.playing:
                self.session.seek(time)

    def compare_selection(self) -> None:
        """Two tracks are compared moment by moment, and more as wholes."""
        catalog, rows = self._workspace.catalog, self._workspace.selected_rows()
        if len(rows) < 2:
            self._workspace.said.emit("Select two or more tracks to compare.")
        elif len(rows) == 2:
            self.open(*(Source.of_track(catalog.tracks[each]) for each in rows))
        else:
            self._compare_tracks("Selection", lambda: compare_tracks(catalog, rows))

    def compare_album(self) -> None:
        catalog = self._workspace.catalog
        if track := self._workspace.current_track():
            self._compare_tracks(track.album or "Folder", lambda: compare_album(catalog, track))

    def _lay_out(self) -> None:
        self.title.setFont(theme.font(bold=True))
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._splitter = QSplitter(childrenCollapsible=False)
        self._splitter.addWidget(self.timeline_pane)
        self._splitter.addWidget(self.matrix_pane)
        self._splitter.setCollapsible(1, True)
        self._splitter.setSizes([6500, 3500])
        if isinstance(split := self._workspace.settings.value(_SPLIT_KEY), QByteArray):
            self._splitter.restoreState(split)
        self._pages = QStackedWidget()
        for page in (self.message, self._splitter, self.track_matrix):
            self._pages.addWidget(page)
        views: dict[str, QWidget] = {
            "Whole View": self._splitter,
            "Timeline": self.timeline,
            "Similarity Matrix": self.matrix,
            "Track Matrix": self.track_matrix,
        }
        self.export_menu = ExportMenu(
            self.session, views, self.timeline_pane.commands.save_excerpt, self
        )
        self._back = worded_button("Back", "mdi6.arrow-left", self._show_track)
        self._summary = worded_button(
            "Play Summary",
            "mdi6.star-outline",
            self.session.play_summary,
            "Play the section that stands for the track best (P)",
        )
        self._export = worded_button("Export", "mdi6.export-variant", self.export_menu)
        heading = tool_row(
            self._back,
            (self.title, 1),
            self._summary,
            worded_button("Compare", "mdi6.compare-horizontal", self._compare_menu()),
            worded_button(
                "Open File…", "mdi6.file-music-outline", lambda: self._choose_file(self.open)
            ),
            self._export,
        )
        parts = heading, (self._pages, 1), tool_row((self.readout, 1))
        self.setLayout(vbox(*parts, margins=NO_MARGINS, spacing=0))

    def _compare_menu(self) -> QMenu:
        menu, session, space = QMenu(self), self.session, self._workspace
        with_file = menu.addAction("With a &File…", lambda: self._choose_file(session.compare_with))
        with_playing = menu.addAction("With the &Playing Track", self._compare_with_playing)
        menu.addSeparator()
        selection = menu.addAction("&Selected Tracks", self.compare_selection)
        album = menu.addAction("Tracks of the &Album", self.compare_album)

        def enable() -> None:
            with_file.setEnabled(session.structure is not None)
            another_plays = session.player.item is not None and session.position is None
            with_playing.setEnabled(session.structure is not None and another_plays)
            selection.setEnabled(len(space.selected_ids) > 1)
            album.setEnabled(len(space.selected_ids) > 0)

        menu.aboutToShow.connect(enable)
        return menu

    def _connect(self) -> None:
        session, player = self.session, self.session.player
        for source in (self.timeline_pane.gestures, self.matrix, self.track_matrix):
            source.pointed.connect(self._show_readout)
        self.track_matrix.pair_opened.connect(self.open)
        session.opened.connect(self._show_opened)
        session.other_changed.connect(self._end_waiting)
        session.form_changed.connect(self._show_heading)
        session.words_changed.connect(self._show_heading)
        session.markers_changed.connect(self._show_heading)
        for signal in (player.moved, player.item_changed, player.playing_changed):
            signal.connect(self._follow_player)
        player.pressed_while_empty.connect(self._play_shown)
        self._workspace.selection_changed.connect(self._follow_workspace)
        self._workspace.question_changed.connect(self._follow_workspace)
        self._splitter.splitterMoved.connect(
            lambda: self._workspace.settings.setValue(_SPLIT_KEY, self._splitter.saveState())
        )

    def _compare_tracks(self, name: str, compare: Callable[[], TrackMatrix]) -> None:
        def show(found: TrackMatrix) -> None:
            unheard = f" ({found.unheard:,} not heard yet)" if found.unheard else ""
            self._tracks_title = f"{name}  ·  {count(len(found.tracks), 'track')}{unheard}"
            self.track_matrix.show_tracks(found)
            self._pages.setCurrentWidget(self.track_matrix)
            self.track_matrix.setFocus()
            self._show_heading()

        self._workspace.tasks.run(lambda _: compare(), show, key="track matrix")

    def _compare_with_playing(self) -> None:
        if item := self.session.player.item:
            source = Source(
                str(item.path), item.start, item.end, item.title, item.artist, item.track_id
            )
            self.session.compare_with(source)

    def _choose_file(self, use: Callable[[Source], None]) -> None:
        if path := QFileDialog.getOpenFileName(self, "Choose a Music File", home())[0]:
            use(Source.of_file(Path(path)))

    def _end_waiting(self) -> None:
        if self.session.other:
            self._workspace.said.emit("")

    def _show_opened(self) -> None:
        # A selection can be compared even though its first file is offline.
        if not (self.session.problem and self._pages.currentWidget() is self.track_matrix):
            self._show_track()

    def _show_track(self) -> None:
        session = self.session
        self.message.setText(session.problem or _INVITATION)
        has_picture = session.source and not session.problem
        self._pages.setCurrentWidget(self._splitter if has_picture else self.message)
        self._show_heading()

    def _show_heading(self) -> None:
        session, page = self.session, self._pages.currentWidget()
        parts = [session.source.name] if session.source else []
        if session.structure:
            parts.append(clock(session.duration))
        if sections := session.form.sections:
            edited = ", edited" if session.form.edited else ""
            parts.append(count(len(sections), "section") + edited)
        of_tracks = page is self.track_matrix
        self.title.show_text(self._tracks_title if of_tracks else "  ·  ".join(parts))
        self._back.setVisible(of_tracks)
        self._summary.setEnabled(bool(sections) and not of_tracks)
        self._export.setEnabled(page is not self.message)
        spoken = [f"{each.title} at {clock(each.start)}" for each in sections]
        markers = self.timeline.markers
        spoken += [f"{markers.label(name)} at {clock(at)}" for name, at in markers.placed.items()]
        self.timeline.setAccessibleDescription(", ".join(spoken) or session.form.note)
        self._show_readout("")

    def _show_readout(self, text: str) -> None:
        session = self.session
        note = session.words_note if session.words else ""
        if session.found:
            times = ", ".join(clock(each.start) for each in session.found)
            note = f"“{session.query}” is at {times}  ·  Enter plays the next"
        elif session.seeks_role:
            note = f"No section is clearly “{session.query}”. Right-click one to name it yourself."
        hints = {self._splitter: note or _TIMELINE_HINT, self.track_matrix: _TRACKS_HINT}
        self.readout.show_text(text or hints.get(self._pages.currentWidget(), ""))

    def _follow_workspace(self) -> None:
        if not self.isVisible():
            return
        self.session.follow_selection()
        if (text := self._workspace.question.text) != self._searched:
            self._searched = text
            library, catalog = self._workspace.library, self._workspace.catalog
            self._workspace.tasks.run(
                lambda _: sound_words(library, catalog, text),
                self.timeline_pane.query.setText,
                failed=lambda _: None,  # the search itself says what is wrong
                key="structure words",
            )

    def _play_shown(self) -> None:
        if self.isVisible() and self.session.source:
            self._workspace.tasks.cancel("play")  # the track list would play its own selection
            self.session.play(0.0)

    def _follow_player(self) -> None:
        if self.session.player.playing and self.isVisible():
            self._ticker.start()
        else:
            self._ticker.stop()
        self._tick()

    def _tick(self) -> None:
        self.timeline.follow_playhead()
        self.matrix.show_playheads()

    def showEvent(self, event: QShowEvent) -> None:
        self._rest_soon.cancel()
        self._follow_workspace()
        self._follow_player()
        self.timeline.show_span(self.timeline.span)
        # In the tab bar, the arrow keys must go on to the other tabs.
        if not event.spontaneous() and not isinstance(self.window().focusWidget(), QTabBar):
            self.timeline.setFocus()

    def hideEvent(self, _event: QHideEvent) -> None:
        self._ticker.stop()
        self._rest_soon()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        """Two files are compared, as is one that is dropped on the matrix."""
        urls = [url for url in event.mimeData().urls() if url.isLocalFile()]
        sources = [Source.of_file(url.toLocalFile()) for url in urls[:2]]
        place = self.matrix.mapFrom(self, event.position().toPoint())
        if len(sources) == 1 and self.matrix.isVisible() and self.matrix.rect().contains(place):
            self.session.compare_with(sources[0])
        elif sources:
            self.open(*sources)
        # Never the proposed action: after a move, the file manager would delete the file.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
