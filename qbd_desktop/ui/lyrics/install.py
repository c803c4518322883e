"""Puts the Lyrics panel and the transcription commands in the window."""

import threading
from typing import cast

from PySide6.QtCore import QObject

from qbd_desktop.features.lyrics.requests import Transcription, transcription_of
from qbd_desktop.formatting import count, total_time
from qbd_desktop.hearing.analysers import TRANSCRIPT
from qbd_desktop.ui.frame import Frame
from qbd_desktop.ui.lyrics.panel import LyricsPanel
from qbd_desktop.ui.player.deck import Deck
from qbd_desktop.ui.scan.scanner import Scanner
from qbd_desktop.ui.widgets.plain_text import confirm
from qbd_desktop.ui.workspace import Ids, Workspace

TITLE = "Lyrics"
_MOST_UNASKED = 20
_TIMES_AS_FAST = 20  # as the music plays, on one core


def install(frame: Frame, workspace: Workspace, deck: Deck) -> None:
    transcriber = _Transcriber(frame, workspace)
    frame.add_side_tab(TITLE, lambda: LyricsPanel(workspace, deck, transcriber.ask))
    add = frame.add_action
    add("Track", "Show Ly&rics", lambda: frame.show_tab(TITLE), icon="mdi6.text")
    add("Track", "Transcribe Lyrics", lambda: transcriber.ask(workspace.selected_ids))
    add("Library", "Transcribe Lyrics of This &List…", lambda: transcriber.ask(workspace.shown_ids))
    add("Library", "Transcribe &All Lyrics…", lambda: transcriber.ask(workspace.catalog.ids))
    add("Library", "Stop Transcribing", transcriber.stop)
    workspace.lyrics_wanted.connect(lambda: transcriber.ask(None))


class _Transcriber(QObject):
    def __init__(self, frame: Frame, workspace: Workspace) -> None:
        super().__init__(frame)
        self._frame, self._space = frame, workspace
        self._scanner = cast(Scanner, workspace.findChild(Scanner))

    def ask(self, track_ids: Ids | None) -> None:
        """None stands for the tracks of the open place."""
        library, catalog, place = self._space.library, self._space.catalog, self._space.place

        def plan(_: threading.Event) -> Transcription:
            if track_ids is None and place.rows:
                return transcription_of(library, catalog, place.rows(catalog))
            chosen = catalog.ids if track_ids is None else track_ids
            return transcription_of(library, catalog, catalog.rows_of(chosen))

        self._space.tasks.run(plan, self._start, key="transcribe")

    def _start(self, plan: Transcription) -> None:
        if not len(plan.track_ids):
            self._space.said.emit("There is nothing to transcribe: those have been done.")
            return
        tracks = count(len(plan.track_ids), "track")
        question = (
            f"Transcribe the lyrics of {tracks}?\n\n"
            f"It takes about {total_time(max(plan.seconds / _TIMES_AS_FAST, 60))} of one core, in "
            f"the background, and changes no file. {plan.download}"
        )
        is_small = len(plan.track_ids) <= _MOST_UNASKED and not plan.download
        if is_small or confirm(self._frame.window, question.strip(), "Transcribe"):
            self._scanner.request(TRANSCRIPT, plan.track_ids)
            when = " when you resume listening" * self._scanner.paused
            # Writes run in order, so the panel hears of it only once it is in the store.
            news = f"{tracks} will be transcribed{when}."
            self._space.tasks.run(lambda _: news, self._space.said.emit, pool="writes")

    def stop(self) -> None:
        def withdraw(_: threading.Event) -> None:
            from qbd_desktop.features.scan.queue import withdraw

            withdraw(self._space.library.store, TRANSCRIPT)

        def stopped(_: None) -> None:
            self._scanner.set_paused(self._scanner.paused)  # ends what is under way
            self._space.said.emit("Transcribing has stopped. What was finished is kept.")

        self._space.tasks.run(withdraw, stopped, pool="writes")
