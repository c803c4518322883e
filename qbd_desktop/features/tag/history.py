"""Reading the journal: which batches were written, and what each did."""

import json
import os
from datetime import datetime
from typing import NamedTuple

from qbd_desktop.library.store import Store
from qbd_desktop.tags.edits import Edit
from qbd_desktop.tags.fields import PROVENANCE

SAME_FILE = "(path, seen) = (SELECT path, seen FROM tag_writes WHERE id = ?)"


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


class Change(NamedTuple):
    field: str
    old: list[str]
    new: list[str]


def changes_in(edit: Edit) -> list[Change]:
    return [Change(f, edit.before[f], new) for f, new in edit.after.items() if f != PROVENANCE]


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


def written_twins(store: Store, file_id: int) -> list[list[Written]]:
    """The writes to each file that a listed file may be, or be a copy of."""
    condition = """file_id = ?1 OR path = (SELECT path FROM files WHERE id = ?1)
                   OR fingerprint = (SELECT fingerprint FROM files WHERE id = ?1)"""
    by_file: dict[object, list[Written]] = {}
    for write in _select(store, condition, file_id):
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
