"""Saves what a person teaches, off the UI thread, and tells the views."""

import threading
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject

from qbd_desktop.features.search.thumbs import give_thumbs, heard_recordings
from qbd_desktop.features.teach.examples import answers_for, put_answers, remove_examples
from qbd_desktop.features.teach.updating import update_learnt_words
from qbd_desktop.features.texts.updating import follow_edits_in_child
from qbd_desktop.formatting import count
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.store.recordings import protect_attached
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.undo import Work


def quoted(words: Sequence[str]) -> str:
    return ", ".join(f"“{word}”" for word in words)


class TeachingController(QObject):
    def __init__(self, context: Context) -> None:
        super().__init__(context.window)
        self._workspace, self._undo = context.workspace, context.undo

    def answer_for_selection(self, fits: bool, word: str) -> None:
        self.answer([word], fits, self._workspace.catalog, self._workspace.selected_rows())

    def answer(self, words: Sequence[str], fits: bool | None, catalog: Catalog, rows: Rows) -> None:
        """Give these tracks a thumb up or down for each word, or with None take theirs back."""
        space, library = self._workspace, self._workspace.library
        heard = rows[catalog.heard[rows]]
        if not len(heard):
            space.said.emit("QBD has not listened to that yet, so it cannot learn from it.")
            return
        save = partial(give_thumbs, library, words, fits, heard_recordings(catalog, rows))
        tracks = catalog.tracks[heard[0]].title if len(heard) == 1 else count(len(heard), "track")
        thumb = {True: "a thumb up", False: "a thumb down", None: "taking back a thumb"}[fits]
        news = f"{thumb.removeprefix('a ').capitalize()} for {quoted(words)}: {tracks}"
        self._write(f"{thumb} for {quoted(words)}", words, save, news)

    def forget(self, word: str) -> None:
        library = self._workspace.library
        self._write(
            f"forgetting the thumbs for “{word}”", [word], partial(remove_examples, library, word)
        )

    def learn_from_texts(self) -> None:
        """After a note or an import. If the window closes first, the next scan does it."""
        space = self._workspace

        def learn(cancel: threading.Event) -> None:
            follow_edits_in_child(space.library, cancel)
            update_learnt_words(space.library, cancel)

        space.tasks.run(
            learn,
            lambda _: space.words_changed.emit(),
            key="learn from texts",
            pool="bulk",
        )
        self._protect()

    def _protect(self) -> None:
        store, tasks = self._workspace.library.store, self._workspace.tasks
        tasks.run(lambda cancel: protect_attached(store, cancel=cancel), key="protect", pool="bulk")

    def _write(self, name: str, words: Sequence[str], change: Work, news: str = "") -> None:
        def announce() -> None:
            self._workspace.words_changed.emit()
            self._protect()

        library = self._workspace.library
        read, put = partial(answers_for, library, words), partial(put_answers, library)
        self._undo.edit(name, change, read, put, announce, news)
