"""The lasting record of writes, kept true through crashes.

Each change to a file goes: intend, make the copy, note the edit, replace, finish.
"""

import contextlib
import json
import os
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from qbd_desktop.errors import QbdError
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.history import drop_typed_stars, follow_typed_stars
from qbd_desktop.library.store.results import keeping_results
from qbd_desktop.library.store.tag_journal import (
    SAME_FILE,
    Intent,
    forget_intent,
    has_intents,
    note_edit,
    record_write,
)
from qbd_desktop.library.store.tracks import queue_again
from qbd_desktop.runtime.locks import file_lock
from qbd_desktop.tags.edits import Edit
from qbd_desktop.tags.replacing import mend_swap

_LOCK_NAME = "tagging.lock"
_LOCK_WAIT_SECONDS = 3  # enough for another process's recovery, but not for its batch


class Busy(QbdError):
    pass


class Batch(NamedTuple):
    id: int
    made: datetime
    files: int
    undone: int


class Seen(NamedTuple):
    """What the file system says of a file. Zero is unknown."""

    size: int
    modified_ns: int
    device: int
    inode: int

    def has_inode_of(self, other: "Seen") -> bool:
        return bool(self.inode) and self[2:] == other[2:]


def seen_at(path: str) -> Seen | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return Seen(status.st_size, status.st_mtime_ns, status.st_dev, status.st_ino)


class Written(NamedTuple):
    id: int
    batch_id: int
    file_id: int  # the row that scans take for the file, which may be a twin's
    path: str  # this and `seen` are of the file as QBD last left it
    seen: Seen
    undone: bool
    fingerprint: str | None
    stored_edit: str

    @property
    def place(self) -> tuple[str, Seen]:
        """The same for all the writes to one file."""
        return self.path, self.seen

    @property
    def edit(self) -> Edit:
        return Edit.from_json(self.stored_edit)


def batches(store: Store) -> list[Batch]:
    """Newest first."""
    query = """SELECT b.id, made, count(*), sum(undone) FROM tag_batches b
               JOIN tag_writes ON batch_id = b.id GROUP BY b.id ORDER BY b.id DESC"""
    with store.reading() as db:
        return [
            Batch(number, datetime.fromtimestamp(made), files, undone)
            for number, made, files, undone in db.execute(query)
        ]


def writes(store: Store, batch_id: int | None = None) -> list[Written]:
    """Newest first, which is the order to undo them in."""
    return _select(store, "1" if batch_id is None else f"batch_id = {batch_id:d}")


def open_writes(store: Store, like: Written) -> list[Written]:
    """Those not undone that have the audio or the path of a write."""
    condition = "(fingerprint = ? OR path = ?) AND NOT undone"
    return _select(store, condition, like.fingerprint, os.fsencode(like.path))


def same_file(store: Store, write_id: int) -> list[Written]:
    """The open writes to the file that one write changed."""
    return _select(store, f"{SAME_FILE} AND NOT undone", write_id)


def written_twins(store: Store, file_id: int, like: Seen | None = None) -> list[list[Written]]:
    """The writes to each file that a listed file may be, or be a copy of.

    With `like`, a twin must have its time or inode, so that a thousand copies are quick to write.
    """
    condition = """file_id = ?1 OR path = (SELECT path FROM files WHERE id = ?1)
                   OR fingerprint = (SELECT fingerprint FROM files WHERE id = ?1)
                   AND (instr(seen, ?2) OR instr(seen, ?3))"""
    traces = (str(like.modified_ns), f"{like.inode}]") if like else ("", "")
    by_file: dict[object, list[Written]] = {}
    for write in _select(store, condition, file_id, *traces):
        by_file.setdefault(write.place, []).append(write)
    return list(by_file.values())


def _select(store: Store, condition: str, *values: object) -> list[Written]:
    query = f"""SELECT id, batch_id, file_id, path, seen, undone, fingerprint, edit
                FROM tag_writes WHERE {condition} ORDER BY id DESC"""
    with store.reading() as db:
        return [
            Written(n, batch, file, os.fsdecode(path), Seen(*json.loads(seen)), bool(undone), *rest)
            for n, batch, file, path, seen, undone, *rest in db.execute(query, values)
        ]


def last_batch(written: list[Written]) -> list[Written]:
    return [write for write in written if write.batch_id == written[0].batch_id]


def last_of_each(written: list[Written]) -> list[Written]:
    """Each file's latest write, whichever batch it was in."""
    latest = {write.place: write.id for write in reversed(written)}
    return [write for write in written if latest[write.place] == write.id]


@contextlib.contextmanager
def sole_writer(store: Store, wait: float = _LOCK_WAIT_SECONDS) -> Iterator[None]:
    """Keeps other processes from writing tags, and settles what a crash left open."""
    try:
        held = file_lock(store.path.with_name(_LOCK_NAME)).acquire(wait)
    except TimeoutError as error:
        raise Busy("Another QBD is writing tags. Try again when it has finished.") from error
    with held:
        settle(store)
        yield


def recover(store: Store) -> None:
    """For every start. One query, unless a write was cut short."""
    if has_intents(store):
        with contextlib.suppress(Busy), sole_writer(store, wait=0):
            pass


def finish(store: Store, intent: Intent, path: Path, edit: str | None, known_audio: bool) -> None:
    """The file is as intended. Without `known_audio`, the next scan checks what it holds."""
    from qbd_desktop.features.scan.listing import relist

    seen = json.dumps(seen_at(str(path)) or [0] * 4, separators=(",", ":"))
    with store.writing() as db:
        record_write(db, intent, path, seen, edit)
        if intent.undoes:
            drop_typed_stars(db, intent.file_id, intent.undoes)
        elif intent.batch_id and edit and "rating" in (after := json.loads(edit)["after"]):
            stars = int(float("".join(after["rating"][:1]) or 0))
            follow_typed_stars(db, intent.file_id, intent.batch_id, stars)
        with keeping_results(db, intent.file_id) if known_audio else contextlib.nullcontext():
            relist(store, [path])
        if not known_audio:
            queue_again(db, intent.file_id)
        forget_intent(db, intent)


def settle(store: Store) -> None:
    """Finish or drop each open intent, by what is on disk. Only for the sole writer."""
    with store.reading() as db:
        query = """SELECT temporary, file_id, batch_id, undoes, follows, edit, path
                   FROM tag_intents JOIN files ON id = file_id"""
        rows = db.execute(query).fetchall()
    for temporary, *ids, edit, path in rows:
        intent = Intent(Path(os.fsdecode(temporary)), *ids)
        with contextlib.suppress(OSError):  # it stays open, for when the drive can be used
            _settle(store, intent, Path(os.fsdecode(path)), edit)


def _settle(store: Store, intent: Intent, path: Path, edit: str | None) -> None:
    # The folder may have moved since, with the copy in it.
    places = {intent.temporary, path.resolve().with_name(intent.temporary.name)}
    for place in places:
        mend_swap(path, place)
    copies = [place for place in places if place.exists()]
    if copies and edit:
        note_edit(store, intent, None)  # or the lack of a copy would later look like success
    for copy in copies:
        copy.unlink()
    if not copies and not os.access(path, os.R_OK):
        return
    if edit and not copies and _took_place(path, edit):
        finish(store, intent, path, edit, known_audio=False)
    else:
        with store.writing() as db:
            forget_intent(db, intent)


def _took_place(path: Path, stored_edit: str) -> bool:
    from qbd_desktop.tags.reading import read_tags

    fields = read_tags(path).fields
    return any(
        fields.get(name, []) != old for name, old in Edit.from_json(stored_edit).before.items()
    )
