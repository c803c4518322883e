"""Runs look-ups for the window: on request and, if the person chose so, after each scan."""

import threading
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject

from qbd_desktop.features.community.settings import change_settings
from qbd_desktop.runtime.progress import Progress, unwatched
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.lazy import lazy_import
from qbd_desktop.ui.widgets.banner import Banner
from qbd_desktop.ui.widgets.plain_text import confirm
from qbd_desktop.ui.widgets.progress_bar import Activity

if TYPE_CHECKING:
    from qbd_desktop.features.community import artists, lookup
    from qbd_desktop.ui.community import consent, namesakes
else:
    artists = lazy_import("qbd_desktop.features.community.artists")
    lookup = lazy_import("qbd_desktop.features.community.lookup")
    consent = lazy_import("qbd_desktop.ui.community.consent")
    namesakes = lazy_import("qbd_desktop.ui.community.namesakes")

NAMESAKES = "Namesakes"
_OFFER = (
    "Searches by genre get better with what the public says of your artists and albums. "
    "QBD can look that up, and sends nothing unless you agree."
)
_FORGET = (
    "Forget all tags and introductions that were looked up, and what was learnt from them?\n\n"
    "New music will no longer be looked up. Your own tags, and your picks among namesakes, stay."
)


class LookupController(QObject):
    def __init__(self, context: Context) -> None:
        super().__init__(context.window)
        self._context, self._workspace = context, context.workspace
        self._library, self._tasks = context.workspace.library, context.workspace.tasks
        self._running: threading.Event | None = None
        self._has_failed = self._is_scanning = False
        self._picked: list[int] = []  # tracks whose artist's introduction is still to come
        self.status, self.offer = Activity("Pause", "the look-up", self.toggle_pause), Banner()
        context.window.statusBar().addPermanentWidget(self.status)
        context.shell.notices.addWidget(self.offer)
        context.scanner.stage_ended.connect(self._note_scan)
        context.scanner.progressed.connect(self._follow_scan)
        context.refresher.settled.connect(self._count_unsure)

    def ask(self) -> None:
        def read(_: threading.Event) -> str:
            return lookup.what_is_new(self._library.store, self._library.catalog())

        def show(news: str) -> None:
            dialog = consent.ConsentDialog(self._context.window, news)
            dialog.accepted.connect(self._agree)
            dialog.open()

        self.offer.hide()
        self._tasks.run(read, show, key="ask to look up")

    def toggle_pause(self) -> None:
        if self._running:
            self._stop()
            self._save(state="paused")
            self.status.show_progress(None, is_paused=True)
            self._announce()
        else:
            self._start()

    def forget(self) -> None:
        def forgotten(_: None) -> None:
            self._announce()
            self._workspace.said.emit("Forgot all that was looked up.")

        if confirm(self._context.window, _FORGET, "Forget"):
            self._stop()
            self._tasks.cancel("introductions")
            self._tasks.cancel("after scan")
            self.status.hide()
            self._save(keeps_up=False, state="")  # after any that waits, which would undo it
            self._tasks.run(partial(lookup.forget, self._library), forgotten, pool="bulk")

    def ask_who(self, profile: "artists.Profile") -> None:
        dialog = namesakes.PickDialog(self._context.window, profile)
        dialog.picked.connect(partial(self._pick, profile))
        dialog.open()

    def _pick(self, profile: "artists.Profile", choice: str | None) -> None:
        def pick(cancel: threading.Event) -> list[int]:
            lookup.pick_artist(self._library, profile, choice, cancel)
            return artists.tracks_by(self._library.store, self._library.catalog(), profile)

        def learn(track_ids: list[int]) -> None:
            self._announce()
            self._picked += track_ids if choice else []
            work = partial(lookup.look_up, self._library, list(self._picked), unwatched)
            self._tasks.run(work, introduced, key="introductions", pool="bulk")

        def introduced(_: None) -> None:
            self._picked = []
            self._announce()

        self._tasks.run(pick, learn, pool="bulk")

    def _agree(self) -> None:
        self._stop()
        self._start()

    def _start(self, is_asked: bool = True) -> None:
        """What follows a scan by itself ends in silence."""
        self._running = token = threading.Event()
        library, post = self._library, self._tasks.post

        def work(cancel: threading.Event) -> str:
            lookup.look_up(library, None, partial(post, note), cancel)
            return artists.summary(artists.profiles(library.store, library.catalog()))

        def note(progress: Progress) -> None:
            if self._running is token:
                self.status.show_progress(progress)

        def finish(summary: str) -> None:
            self._running, self._has_failed = None, False
            self._save(state="")
            self.status.hide()
            self._announce()
            if is_asked:
                self._workspace.said.emit(summary)

        def fail(message: str) -> None:
            self._running, self._has_failed = None, True
            self.status.show_progress(None, is_paused=True)
            self._announce()
            self._workspace.warned.emit(message)

        def begin(_: None) -> None:
            if self._running is token:
                self._tasks.run(work, finish, failed=fail, key="look up", pool="bulk")

        note(Progress("Looking up"))
        save = partial(change_settings, library.store, state="running")
        self._tasks.run(lambda _: save(), begin, failed=fail, pool="writes")

    def _stop(self) -> None:
        self._running = None
        self._tasks.cancel("look up")

    def _save(self, **settings: Any) -> None:
        self._tasks.run(lambda _: change_settings(self._library.store, **settings), pool="writes")

    def _note_scan(self) -> None:
        self._is_scanning = True

    def _follow_scan(self) -> None:
        if self._is_scanning and not self._context.scanner.is_busy and not self._running:
            self._is_scanning = False
            work = partial(lookup.after_scan, self._library)
            self._tasks.run(work, self._take_step, key="after scan", pool="bulk")

    def _take_step(self, step: "lookup.NextStep") -> None:
        if self._running:
            return
        if step == "offer":
            self.offer.say(_OFFER, {"Look Up Artists and Albums…": self.ask})
            self._save(was_offered=True)
        elif step == "look up" and not self._has_failed:
            self._start(is_asked=False)
        elif step == "show pause":
            self.status.show_progress(None, is_paused=True)
        elif step == "show changes":
            self._announce()

    def _announce(self) -> None:
        self._workspace.words_changed.emit()
        self._count_unsure()

    def _count_unsure(self) -> None:
        store, shell = self._library.store, self._context.shell

        def count(_: threading.Event) -> tuple[int, int]:
            catalog = self._library.catalog()
            return artists.count_unsure(store, catalog), artists.count_in_doubt(store, catalog)

        def show(found: tuple[int, int]) -> None:
            shell.set_count(NAMESAKES, found[0])
            shell.set_listed(NAMESAKES, found[1] > 0)

        self._tasks.run(count, show, key="count namesakes", pool="bulk")
