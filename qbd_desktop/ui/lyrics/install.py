"""Puts the Lyrics panel and the transcription commands in the window."""

import threading
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from qbd_desktop.features.lyrics.requests import Transcription, transcription_of
from qbd_desktop.features.scan.queue import withdraw
from qbd_desktop.formatting import count, total_time
from qbd_desktop.hearing.analysers import TRANSCRIPT
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.lazy import lazy_import
from qbd_desktop.ui.widgets.plain_text import confirm
from qbd_desktop.ui.workspace import Ids

if TYPE_CHECKING:
    from qbd_desktop.ui.lyrics import panel
else:
    panel = lazy_import("qbd_desktop.ui.lyrics.panel")

TITLE = "Lyrics"


def install(context: Context) -> None:
    shell, workspace = context.shell, context.workspace
    transcriber = _Transcriber(context)
    shell.add_side_tab(TITLE, lambda: panel.LyricsPanel(context, transcriber.ask))
    add, add_for_tracks = shell.add_action, shell.add_track_action
    add_for_tracks("Show Lyrics", lambda: shell.show_tab(TITLE))
    add_for_tracks(
        "Transcribe Lyrics of Selection", lambda: transcriber.ask(workspace.selected_ids)
    )
    add("Transcribe Lyrics of This List…", lambda: transcriber.ask(workspace.shown_ids))
    add("Transcribe Lyrics of All Tracks…", lambda: transcriber.ask(workspace.catalog.ids))
    add("Stop Transcribing", transcriber.stop)
    context.transcribe_place = lambda: transcriber.ask(None)


class _Transcriber(QObject):
    def __init__(self, context: Context) -> None:
        super().__init__(context.window)
        self._context, self._workspace = context, context.workspace
        self._scanner = context.scanner

    def ask(self, track_ids: Ids | None) -> None:
        """None stands for the tracks of the open place."""
        library, catalog = self._workspace.library, self._workspace.catalog
        place = self._workspace.place

        def plan(_: threading.Event) -> Transcription:
            if track_ids is None and place.rows:
                return transcription_of(library, catalog, place.rows(catalog))
            chosen = catalog.ids if track_ids is None else track_ids
            return transcription_of(library, catalog, catalog.rows_of(chosen))

        self._workspace.tasks.run(plan, self._start, key="transcribe")

    def _start(self, plan: Transcription) -> None:
        if not len(plan.track_ids):
            self._workspace.said.emit("There is nothing to transcribe: those have been done.")
            return
        tracks = count(len(plan.track_ids), "track")
        question = (
            f"Transcribe the lyrics of {tracks}?\n\n"
            f"It takes about {total_time(plan.work_seconds)} of one core, in "
            f"the background, and changes no file. {plan.download}"
        )
        if plan.is_small or confirm(self._context.window, question.strip(), "Transcribe"):
            self._scanner.request(TRANSCRIPT, plan.track_ids)
            when = " when you resume listening" if self._scanner.paused else ""
            # Writes run in order, so the panel hears of it only once it is in the store.
            news = f"{tracks} will be transcribed{when}."
            self._workspace.tasks.run(lambda _: news, self._workspace.said.emit, pool="writes")

    def stop(self) -> None:
        store = self._workspace.library.store

        def stopped(_: None) -> None:
            self._scanner.set_paused(self._scanner.paused)  # ends what is under way
            self._workspace.said.emit("Transcribing has stopped. What was finished is kept.")

        self._workspace.tasks.run(lambda _: withdraw(store, TRANSCRIPT), stopped, pool="writes")
