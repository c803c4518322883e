"""Reading the journal: which batches were written, and what each did."""

import os
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from qbd_desktop.library.store import Store
from qbd_desktop.tags.edits import Edit
from qbd_desktop.tags.fields import PROVENANCE


class Batch(NamedTuple):
    id: int
    made: datetime
    files: int
    undone: int


class Written(NamedTuple):
    id: int
    batch_id: int
    file_id: int
    path: str
    undone: bool
    fingerprint: str | None
    stored_edit: str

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


def writes(
    store: Store, batch_id: int | None = None, file_ids: Iterable[int] | None = None
) -> list[Written]:
    """Newest first, which is the order to undo them in."""
    conditions = ["1"]
    if batch_id is not None:
        conditions.append(f"batch_id = {batch_id:d}")
    if file_ids is not None:
        conditions.append(f"file_id IN ({','.join(f'{number:d}' for number in file_ids)})")
    query = f"""SELECT w.id, batch_id, file_id, path, undone, w.fingerprint, edit
                FROM tag_writes w JOIN files ON files.id = file_id
                WHERE {" AND ".join(conditions)} ORDER BY w.id DESC"""
    with store.reading() as db:
        return [
            Written(number, batch, file_id, os.fsdecode(path), bool(undone), fingerprint, edit)
            for number, batch, file_id, path, undone, fingerprint, edit in db.execute(query)
        ]


def last_batch(written: list[Written]) -> list[Written]:
    return [write for write in written if write.batch_id == written[0].batch_id]


def last_of_each(written: list[Written]) -> list[Written]:
    """Each file's latest write, whichever batch it was in."""
    latest = {write.file_id: write.id for write in reversed(written)}
    return [write for write in written if latest[write.file_id] == write.id]
