"""Writing and undoing many files, one at a time, each wholly or not at all."""

import json
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from qbd_desktop.errors import Cancelled, QbdError
from qbd_desktop.features.tag import journal
from qbd_desktop.features.tag.edits import FileOutcome, FileWrite, changes_in
from qbd_desktop.features.tag.journal import (
    Seen,
    Written,
    same_file,
    seen_at,
    writes,
    written_twins,
)
from qbd_desktop.features.tag.locating import Locator
from qbd_desktop.library.store import tag_journal
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.files import file_row, mark_stale
from qbd_desktop.library.store.tag_journal import Intent
from qbd_desktop.runtime.children import Child
from qbd_desktop.runtime.pools import check
from qbd_desktop.tags.cue import FROM_SHEET
from qbd_desktop.tags.edits import Prepared
from qbd_desktop.tags.fields import PROVENANCE, Fields
from qbd_desktop.tags.replacing import CHANGED_ELSEWHERE, Stamp, explain, replace, temporary_beside

Step = Literal["examine", "write", "undo", "strip"]  # the functions of `file_steps`
_SECONDS_A_FILE = 1800
_OTHER = "Another file has taken its place. If it has moved, scan and try again."
_AWAY = (
    "It is missing, or outside the library. Connect its drive, or say where its folder has "
    "moved, and scan."
)


class Writer:
    """Make one with `tag_writer`. Its methods yield as each file is done, and stop on a cancel."""

    def __init__(
        self, store: Store, child: Child, cancel: threading.Event | None, release: Callable
    ) -> None:
        self._store, self._child, self._cancel, self._release = store, child, cancel, release
        self._locator = Locator(store, self._examine, cancel)
        self.batch_id: int | None = None  # of the latest `write`

    def write(
        self, files: Iterable[FileWrite], convert_id3v22: bool = False
    ) -> Iterator[FileOutcome]:
        self.batch_id = batch_id = tag_journal.begin_batch(self._store)
        for file in files:
            with self._store.reading() as db:
                query = f"""SELECT path, fingerprint, max(?2 IS NULL OR recording_id = ?2),
                            json_extract(fields, '$.{FROM_SHEET}')
                            FROM files LEFT JOIN tracks ON file_id = files.id
                            LEFT JOIN track_fields ON track_id = tracks.id WHERE files.id = ?1"""
                ids = file.file_id, file.recording_id
                path, audio, holds_recording, named = db.execute(query, ids).fetchone()
            if path != os.fsencode(file.path) or not holds_recording:
                yield FileOutcome(file.path, [], CHANGED_ELSEWHERE)
                continue
            absent: Fields = {name: [] for name in json.loads(named or "[]") if name in file.new}
            if stuck := [name for name in absent if not file.new[name]]:
                yield FileOutcome(
                    file.path, [], f"Its {stuck[0]} is in a CUE sheet. Clear it there."
                )
                continue
            found = self._open_files(file.file_id, seen_at(file.path))
            earlier = (own[0].id for own in found if self._locator.find(own, False) == file.path)
            arguments = audio, file.new, file.old | absent, file.chosen, file.stamp, convert_id3v22
            yield self._change(file.path, "write", arguments, batch_id, follows=next(earlier, None))

    def writes_to(self, file_ids: Iterable[int]) -> list[Written]:
        """The open writes to some listed files, and not to their twins. Newest first."""
        wanted, found = set(file_ids), []
        files = {own[0].place: own for number in wanted for own in self._open_files(number)}
        for own in files.values():
            path = self._locator.find(own)
            with self._store.reading() as db:
                query = """SELECT id FROM files WHERE path = ?
                           UNION SELECT id FROM files WHERE id = ? AND (? OR presence != 'here')"""
                values = os.fsencode(path or own[0].path), own[0].file_id, path is None
                if wanted & {number for (number,) in db.execute(query, values)}:
                    found += own
        return sorted(found, reverse=True)

    def undo(self, written: list[Written]) -> Iterator[FileOutcome]:
        """`written` is newest first."""
        for write in written:
            own = same_file(self._store, write.id)
            if write.id not in [other.id for other in own]:
                continue
            fields = write.edit.after.keys() - {PROVENANCE}
            later = [w.batch_id for w in own if w.id > write.id and fields & w.edit.after.keys()]
            if later:
                why = f"Batch {later[0]} changed it again. Undo that first."
                yield FileOutcome(own[0].path, [], why)
            elif path := self._locator.find(own):
                yield self._change(path, "undo", (write.edit,), undoes=write.id)
            else:
                is_taken = os.path.exists(own[0].path) and self._is_listed(own[0].path)
                yield FileOutcome(own[0].path, [], _OTHER if is_taken else _AWAY)

    def remove_everything(self) -> Iterator[FileOutcome]:
        """Undo every batch, then clear copies of written files, and what other libraries wrote."""
        yield from self.undo([write for write in writes(self._store) if not write.undone])
        with self._store.reading() as db:
            query = f"""SELECT DISTINCT file_id, path FROM tracks t JOIN files ON files.id = file_id
                        JOIN track_fields ON track_id = t.id
                        WHERE json_type(fields, '$.{PROVENANCE}') IS NOT NULL
                        AND file_id NOT IN (SELECT file_id FROM tag_writes WHERE NOT undone)"""
            marked = db.execute(query).fetchall()
        for file_id, path in marked:
            if not self.writes_to([file_id]):
                twins = written_twins(self._store, file_id)
                histories = [[write.edit for write in twin] for twin in twins]
                arguments = histories, not self._open_files(file_id)
                yield self._change(os.fsdecode(path), "strip", arguments)

    def _open_files(self, file_id: int, like: Seen | None = None) -> list[list[Written]]:
        twins = written_twins(self._store, file_id, like)
        return [own for twin in twins if (own := [write for write in twin if not write.undone])]

    def _is_listed(self, path: str) -> bool:
        with self._store.reading() as db:
            query = "SELECT 1 FROM files WHERE path = ? AND presence = 'here'"
            return bool(db.execute(query, (os.fsencode(path),)).fetchone())

    def _examine(self, path: str) -> tuple[str, Fields] | None:
        try:
            return self._call("examine", Path(path))
        except QbdError:
            return None

    def _call(self, step: Step, *arguments: Any) -> Any:
        return self._child.call(
            _in_child, step, *arguments, cancel=self._cancel, timeout=_SECONDS_A_FILE
        )

    def _change(
        self,
        name: str,
        step: Step,
        arguments: tuple[Any, ...],
        batch_id: int | None = None,
        undoes: int | None = None,
        follows: int | None = None,
    ) -> FileOutcome:
        check(self._cancel)
        if not os.path.exists(path := Path(name)):
            return FileOutcome(name, [], explain(FileNotFoundError()))
        with self._store.writing() as db:
            file_id = file_row(db, bytes(path))
            query = "SELECT size, modified FROM files WHERE id = ?"
            listed = Stamp(*db.execute(query, (file_id,)).fetchone())
            intent = Intent(temporary_beside(path), file_id, batch_id, undoes, follows)
            tag_journal.intend(self._store, intent)
        try:
            outcome = self._carry_out(intent, path, listed, step, arguments)
        finally:
            journal.settle(self._store)
        if outcome.skipped == CHANGED_ELSEWHERE:
            # Its times need not show the change, so the next scan is told to read it.
            with self._store.writing() as db:
                mark_stale(db, bytes(path))
        return outcome

    def _carry_out(
        self,
        intent: Intent,
        path: Path,
        listed: Stamp,
        step: Step,
        arguments: tuple[Any, ...],
    ) -> FileOutcome:
        # Only trouble with the file skips it. Trouble with the journal ends the batch.
        try:
            copy: Prepared = self._call(step, path, intent.temporary, *arguments)
        except QbdError as error:
            return FileOutcome(str(path), [], str(error))
        edit = copy.edit.to_json() if copy.edit else None
        if copy.edit and copy.edit.before != copy.edit.after:
            tag_journal.note_edit(self._store, intent, edit)
            self._release(path)
            try:
                replace(path, intent.temporary, copy.stamp)
            except (QbdError, OSError) as error:
                why = explain(error) if isinstance(error, OSError) else str(error)
                return FileOutcome(str(path), [], why)
        journal.finish(self._store, intent, path, edit, known_audio=copy.stamp == listed)
        if not copy.edit:
            return FileOutcome(str(path), [], None, copy.spared)
        uncovered = {} if intent.undoes else copy.edit.uncovered
        return FileOutcome(str(path), changes_in(copy.edit), None, copy.spared, uncovered)


@contextmanager
def tag_writer(
    store: Store,
    cancel: threading.Event | None = None,
    release: Callable[[Path], object] = lambda path: None,
) -> Iterator[Writer]:
    """A cancel ends the block quietly. `release` has a player close a file that is to change."""
    with journal.sole_writer(store), Child(background=False) as child:
        try:
            yield Writer(store, child, cancel, release)
        except Cancelled:
            return


def _in_child(step: Step, *arguments: Any) -> Any:
    """Only the child pays for loading FFmpeg."""
    from qbd_desktop.features.tag import file_steps

    return getattr(file_steps, step)(*arguments)
