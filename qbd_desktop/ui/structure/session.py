"""The track that the Structure tab is looking at. A plain model: the panes attach to it."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from qbd_desktop.features.structure import forms
from qbd_desktop.features.structure.forms import TrackStructure, find_structure
from qbd_desktop.features.structure.markers import Markers, keep_markers, markers_of
from qbd_desktop.features.structure.query_lane import with_query
from qbd_desktop.features.structure.reader import Reader
from qbd_desktop.features.structure.source import Source
from qbd_desktop.features.structure.words import WordRows, hear
from qbd_desktop.library.store.lyrics import lyrics_of
from qbd_desktop.runtime.children import SharedChild
from qbd_desktop.structure.form import Form, Sections, is_role, sections_named
from qbd_desktop.structure.overview import Overview
from qbd_desktop.structure.spectrogram import SCALES, Picture, Scale, View
from qbd_desktop.tags.lyrics import Line, Lyrics
from qbd_desktop.ui.player.controller import Loop, MediaItem, PlayerController
from qbd_desktop.ui.undo import Change, Finish, Step, UndoHistory
from qbd_desktop.ui.workspace import Workspace

T = TypeVar("T")

IDLE_MILLISECONDS = 60_000  # after which child processes give back their memory
_WHOLE_WIDTH = 1200


def item_of(source: Source, offset: float = 0.0, until: float | None = None) -> MediaItem:
    span = source.start, source.end
    return MediaItem(
        source.path, source.title, source.artist, *span, offset, source.track_id, until
    )


class StructureModel(QObject):
    opened = Signal()  # another source, or a problem with this one
    drawn = Signal()  # the overview has grown
    analysed = Signal()
    form_changed = Signal()
    markers_changed = Signal()
    words_changed = Signal()
    other_changed = Signal()
    stretch_chosen = Signal(float, float)  # as an example to search by

    def __init__(
        self, workspace: Workspace, player: PlayerController, undo: UndoHistory, parent: QObject
    ) -> None:
        super().__init__(parent)
        self.workspace, self.player, self._undo = workspace, player, undo
        self._reader, self._listener = Reader(), SharedChild()
        self._cancels: dict[str, threading.Event] = {}
        self._followed: Source | None = None
        self.source: Source | None = None
        self.query = ""
        self._clear()
        workspace.catalog_changed.connect(self._read_lyrics)

    def _clear(self) -> None:
        for cancel in self._cancels.values():
            cancel.set()
        self.problem = self.words_note = ""
        self.overview: Overview | None = None
        self.wholes: dict[Scale, Picture] = {}
        self.structure: TrackStructure | None = None
        self.other: TrackStructure | None = None  # the track that it is compared with
        self.markers: Markers | None = None
        self.words: WordRows | None = None
        self.lyrics: list[Line] = []  # only if they have times
        self.is_transcribed = False
        self._heard: WordRows | None = None
        self._has_listened = False  # or has failed to

    @property
    def duration(self) -> float:
        return self.overview.duration if self.overview else 0.0

    @property
    def form(self) -> Form:
        return self.structure.form if self.structure else Form()

    @property
    def found(self) -> Sections:
        """The sections that the query names."""
        return sections_named(self.form.sections, self.query)

    @property
    def seeks_role(self) -> bool:
        return is_role(self.query)

    def run(
        self,
        name: str,
        work: Callable[[threading.Event], T],
        done: Callable[[T], object],
        failed: Callable[[str], object] | None = None,
    ) -> None:
        """Work for this track. Later work of the same name, or another track, cancels it."""
        key = "structure", name
        self._cancels[name] = self.workspace.tasks.run(work, done, failed=failed, key=key)

    def rest(self) -> None:
        for child in (self._reader, self._listener):
            self.workspace.tasks.run(lambda _, child=child: child.close())  # type: ignore[misc]

    # Reading

    def follow_selection(self) -> None:
        """A dropped file stays in view until another track is selected."""
        track = self.workspace.current_track()
        if track and not (source := Source.of_track(track)).same_audio(self._followed):
            self._followed = source
            self.open(source)
        elif self.source is None:
            self.run("prepare", self._reader.prepare, lambda _: None)

    def open(self, source: Source) -> None:
        if source.same_audio(self.source) and not self.problem:
            return
        self._cancels.pop("prepare", None)  # cancelling it would end the child that it is starting
        self._clear()
        self.source = source
        self.opened.emit()

        def read(cancel: threading.Event) -> TrackStructure:
            def drawn(overview: Overview) -> None:
                views = (View(0, overview.duration, each, width=_WHOLE_WIDTH) for each in SCALES)
                wholes = {view.scale: overview.picture(view) for view in views}
                self.workspace.tasks.post(self._take_drawing, cancel, overview, wholes)

            return self._read(source, cancel, drawn)

        self.run("read", read, self._take_structure, self._take_problem)
        self._read_lyrics()

    def compare_with(self, source: Source | None) -> None:
        if source is None:
            self.workspace.tasks.cancel(("structure", "other"))
            self._take_other(None)
            return
        self.workspace.said.emit(f"Reading “{source.title}” to compare…")
        self.run(
            "other",
            lambda cancel: self._read(source, cancel, None),
            self._take_other,
            lambda reason: self.workspace.warned.emit(f"Cannot compare “{source.title}”. {reason}"),
        )

    def look_closer(self, view: View, done: Callable[[Picture], object]) -> None:
        if (source := self.source) and (overview := self.overview):
            self.run(
                "picture",
                lambda cancel: self._reader.picture(source, overview, view, cancel),
                done,
                self.workspace.said.emit,
            )

    def _read(
        self, source: Source, cancel: threading.Event, drawn: Callable[[Overview], None] | None
    ) -> TrackStructure:
        features = self._reader.read(source, cancel, drawn)
        fingerprint = self._reader.identify(self.workspace.library.store, source, cancel)
        return find_structure(self.workspace.library, source, fingerprint, features)

    def _take_drawing(
        self, cancel: threading.Event, overview: Overview, wholes: dict[Scale, Picture]
    ) -> None:
        if cancel.is_set():
            return
        is_first = self.overview is None
        self.overview, self.wholes = overview, wholes
        self.drawn.emit()
        if is_first:  # not sooner, or it would hold up the first picture
            self._listen()

    def _take_structure(self, found: TrackStructure) -> None:
        self.structure = found
        self.analysed.emit()
        self.form_changed.emit()
        self._find_roles()
        if self.markers is None:
            track = self._listener, self.workspace.library, found.source, found.fingerprint
            self.run("markers", lambda cancel: markers_of(*track, cancel), self._take_markers)

    def _find_roles(self) -> None:
        def take(named: TrackStructure) -> None:
            if (now := self.structure) and now.analysis is before.analysis:
                form = now.form if now.form.edited else named.analysis.form
                self.structure = replace(named, form=form)
                self.form_changed.emit()

        if self.structure and self._has_listened:
            before, voice = self.structure, self._heard.voice if self._heard else None
            self.run("roles", lambda _: before.with_roles(voice), take)

    def _take_other(self, other: TrackStructure | None) -> None:
        self.other = other
        self.other_changed.emit()

    def _take_problem(self, problem: str) -> None:
        self._clear()
        self.problem = problem
        self.opened.emit()

    # Words

    def ask(self, query: str) -> None:
        self.query, library = query.strip(), self.workspace.library
        self.form_changed.emit()
        if heard := self._heard:
            is_of_sound = self.query and not self.found and not self.seeks_role
            self.run(
                "query",
                lambda _: with_query(library, heard, query) if is_of_sound else (heard, []),
                lambda answer: self._take_words(answer[0], " ".join(answer[1])),
                lambda reason: self._take_words(heard, reason),
            )

    def _listen(self) -> None:
        def take(heard: WordRows | None, note: str = "") -> None:
            self._heard, self._has_listened = heard, True
            self._take_words(heard, note)
            self._find_roles()
            if self.query:
                self.ask(self.query)

        library, duration = self.workspace.library, self.duration
        if source := self.source:
            self.run(
                "words",
                lambda cancel: hear(self._listener, library, source, duration, cancel),
                take,
                lambda reason: take(None, reason),
            )

    def _read_lyrics(self) -> None:
        def read(_: threading.Event) -> Lyrics | None:
            with self.workspace.library.store.reading() as db:
                return lyrics_of(db, track_id or 0)

        def take(found: Lyrics | None) -> None:
            if (lines := found.lines if found and found.is_timed else []) != self.lyrics:
                self.lyrics = lines
                self.is_transcribed = bool(found and found.source == "transcribed")
                self.words_changed.emit()

        if track_id := self.source.track_id if self.source else None:
            self.run("lyrics", read, take)

    def _take_words(self, words: WordRows | None, note: str) -> None:
        self.words, self.words_note = words, note
        self.words_changed.emit()

    # Sections

    def set_detail(self, detail: int) -> None:
        if not (old := self.structure):
            return
        library, tasks = self.workspace.library, self.workspace.tasks
        tasks.run(
            lambda _: forms.choose_detail(library.store, old.fingerprint, detail), pool="writes"
        )
        self.run(
            "detail",
            lambda _: find_structure(library, old.source, old.fingerprint, old.features, detail),
            self._take_structure,
        )

    def edit(self, sections: Sections) -> None:
        if (structure := self.structure) and sections != self.form.sections:
            keep = partial(self._keep_form, structure.fingerprint)
            self._record(
                "sections", partial(keep, self.form), partial(keep, structure.edited(sections))
            )

    def reset_sections(self) -> None:
        if self.structure:
            self.edit(self.structure.analysis.form.sections)

    def _keep_form(self, fingerprint: str, form: Form, finish: Finish) -> None:
        """By the time of an undo, another track or level of detail may be open."""
        store, now = self.workspace.library.store, self.structure
        self._undo.step(partial(forms.keep_edits, store, fingerprint, form))(finish)
        if now and (now.fingerprint, now.form.detail) == (fingerprint, form.detail):
            self.structure = replace(now, form=form if form.edited else now.analysis.form)
            self.form_changed.emit()

    def _record(self, what: str, undo: Step, do: Step) -> None:
        title = self.source.title if self.source else ""
        do(lambda _: None)
        self._undo.record(Change(f"editing the {what} of “{title}”", undo, do))

    # Markers

    def edit_markers(self, change: Callable[[Markers], Markers]) -> None:
        if self.markers and (markers := change(self.markers)).edits != self.markers.edits:
            keep = self._keep_markers
            self._record("markers", partial(keep, self.markers), partial(keep, markers))

    def _keep_markers(self, markers: Markers, finish: Finish) -> None:
        self._undo.step(partial(keep_markers, self.workspace.library.store, markers))(finish)
        if self.markers and self.markers.fingerprint == markers.fingerprint:
            self._take_markers(markers)

    def _take_markers(self, markers: Markers) -> None:
        self.markers = markers
        self.markers_changed.emit()

    # Playing

    def position_in(self, source: Source | None) -> float | None:
        """Where the playhead is, if the player holds this track."""
        return (
            self.player.position
            if source and item_of(source).same_track(self.player.item)
            else None
        )

    @property
    def position(self) -> float | None:
        return self.position_in(self.source)

    @property
    def loop(self) -> Loop | None:
        return None if self.position is None else self.player.loop

    def seek(self, time: float) -> None:
        """Music that was playing goes on from there; otherwise only the playhead moves."""
        if self.position is not None:
            self.player.seek(time)
        elif self.source:
            start = self.player.play if self.player.playing else self.player.load
            start(item_of(self.source, time))

    def play(self, time: float, loop: Loop | None = None) -> None:
        if self.source:
            self.player.play(item_of(self.source, time), loop=loop)

    def play_found(self) -> None:
        """The next of the sections that the query names."""
        if found := self.found:
            position = self.position
            later = (each for each in found if position is None or each.start > position + 0.01)
            self.play(next(later, found[0]).start)

    def play_summary(self) -> None:
        if self.source and (summary := self.form.summary):
            self.player.audition([item_of(self.source, summary.start, summary.end)])
