"""Writing and undoing many files, one at a time, each wholly or not at all."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from qbd_desktop.errors import Cancelled, QbdError
from qbd_desktop.features.scan.listing import list_files
from qbd_desktop.features.tag import copies, journal
from qbd_desktop.features.tag.history import Change, Written, changes_in, writes
from qbd_desktop.features.tag.journal import Intent
from qbd_desktop.features.tag.tag_settings import FIELD_TITLES
from qbd_desktop.library.children import Child
from qbd_desktop.library.pools import check
from qbd_desktop.library.store import Store
from qbd_desktop.tags.edits import Prepared
from qbd_desktop.tags.fields import PROVENANCE, Fields
from qbd_desktop.tags.replacing import Stamp, explain, replace, temporary_beside

_SECONDS_A_FILE = 1800
_OTHER = "It now holds other audio. If the file has moved, scan and try again."


class FileWrite(NamedTuple):
    file_id: int
    path: str
    stamp: Stamp  # as the preview knew the file
    old: Fields
    new: Fields
    chosen: list[str]  # marks of the values that QBD picked, and no person typed


class Outcome(NamedTuple):
    path: str
    changes: list[Change]
    skipped: str | None = None  # why the file was left alone
    spared: tuple[str, ...] = ()  # fields in which an undo kept someone's later edit

    @property
    def remark(self) -> str | None:
        """What a person should be told about this file."""
        if self.skipped:
            return f"Skipped. {self.skipped}"
        names = ", ".join(FIELD_TITLES[name] for name in self.spared)
        return f"Later edits were kept: {names}." if names else None


class Writer:
    """Make one with `tag_writer`. Its methods yield as each file is done, and stop on a cancel."""

    def __init__(
        self, store: Store, child: Child, cancel: threading.Event | None, release: Callable
    ) -> None:
        self._store, self._child, self._cancel, self._release = store, child, cancel, release

    def write(self, files: Iterable[FileWrite], convert_id3v22: bool = False) -> Iterator[Outcome]:
        batch_id = journal.begin_batch(self._store)
        for file in files:
            arguments = file.new, file.old, file.chosen, file.stamp, convert_id3v22
            yield self._change(file.file_id, copies.written, arguments, batch_id=batch_id)

    def undo(self, written: list[Written]) -> Iterator[Outcome]:
        """`written` is newest first."""
        if not all(os.path.exists(write.path) for write in written):
            list_files(self._store, cancel=self._cancel)  # they may only have moved
            paths = {write.id: write.path for write in writes(self._store)}
            written = [write._replace(path=paths[write.id]) for write in written]
        for write in written:
            if later := self._overwritten_by(write):
                yield Outcome(write.path, [], f"Batch {later} changed it again. Undo that first.")
                continue
            missing = not os.path.exists(write.path)
            outcome = Outcome(write.path, [], explain(FileNotFoundError()) if missing else _OTHER)
            for file_id, is_sure in self._holders(write):
                tried = self._change(file_id, copies.undone, (write.edit, is_sure), undoes=write.id)
                if tried.skipped != copies.NOT_THE_FILE:
                    outcome = tried
                    break
            yield outcome

    def remove_everything(self) -> Iterator[Outcome]:
        """Undo every batch, then take out the values that another library's QBD wrote."""
        yield from self.undo([write for write in writes(self._store) if not write.undone])
        with self._store.reading() as db:
            query = f"""SELECT DISTINCT file_id FROM tracks JOIN track_fields ON track_id = id
                        WHERE json_type(fields, '$.{PROVENANCE}') IS NOT NULL AND file_id NOT IN
                            (SELECT file_id FROM tag_writes WHERE NOT undone)"""
            marked = db.execute(query).fetchall()
        for (file_id,) in marked:
            yield self._change(file_id, copies.stripped, ())

    def _overwritten_by(self, write: Written) -> int | None:
        fields = write.edit.after.keys() - {PROVENANCE}
        for other in writes(self._store, file_ids=[write.file_id]):
            if other.id > write.id and not other.undone and fields & other.edit.after.keys():
                return other.batch_id
        return None

    def _holders(self, write: Written) -> Iterator[tuple[int, bool]]:
        """Files that may be the one that was written, each with whether that is certain."""
        audio = self._audio_of(write.path)
        if audio and write.fingerprint in (None, audio):
            yield write.file_id, True
            return
        with self._store.reading() as db:
            same = "SELECT id, path FROM files WHERE fingerprint = ? AND presence = 'here'"
            twins = db.execute(same, (write.fingerprint,)).fetchall()
            written = "SELECT 1 FROM tag_writes WHERE fingerprint = ?"
            is_another = db.execute(written, (audio,)).fetchone()
        for file_id, path in twins:
            if self._audio_of(os.fsdecode(path)) == write.fingerprint:
                yield file_id, False
        # Its audio may have been edited in place, as a change of gain does.
        if os.path.exists(write.path) and not is_another:
            yield write.file_id, False

    def _audio_of(self, path: str) -> str | None:
        try:
            return self._child.call(
                copies.audio_of, Path(path), cancel=self._cancel, timeout=_SECONDS_A_FILE
            )
        except QbdError:
            return None

    def _change(
        self,
        file_id: int,
        make_copy: Callable[..., Prepared],
        arguments: tuple[Any, ...],
        batch_id: int | None = None,
        undoes: int | None = None,
    ) -> Outcome:
        check(self._cancel)
        with self._store.reading() as db:
            query = "SELECT path, size, modified FROM files WHERE id = ?"
            raw_path, *listed = db.execute(query, (file_id,)).fetchone()
        path = Path(os.fsdecode(raw_path))
        if not os.path.exists(path):
            return Outcome(str(path), [], explain(FileNotFoundError()))
        intent = Intent(temporary_beside(path), file_id, batch_id, undoes)
        journal.intend(self._store, intent)
        try:
            return self._carry_out(intent, path, Stamp(*listed), make_copy, arguments)
        finally:
            journal.settle(self._store)

    def _carry_out(
        self,
        intent: Intent,
        path: Path,
        listed: Stamp,
        make_copy: Callable[..., Prepared],
        arguments: tuple[Any, ...],
    ) -> Outcome:
        # Only trouble with the file skips it. Trouble with the journal ends the batch.
        try:
            copy = self._child.call(
                make_copy,
                *(path, intent.temporary, *arguments),
                cancel=self._cancel,
                timeout=_SECONDS_A_FILE,
            )
        except QbdError as error:
            return Outcome(str(path), [], str(error))
        edit = copy.edit.to_json() if copy.edit else None
        if edit:
            journal.note_edit(self._store, intent, edit)
            self._release(path)
            try:
                replace(path, intent.temporary, copy.stamp)
            except (QbdError, OSError) as error:
                why = explain(error) if isinstance(error, OSError) else str(error)
                return Outcome(str(path), [], why)
        journal.finish(self._store, intent, path, edit, known_audio=copy.stamp == listed)
        return Outcome(str(path), changes_in(copy.edit) if copy.edit else [], None, copy.spared)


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
