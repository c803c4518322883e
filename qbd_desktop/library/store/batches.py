"""Inserting very many rows."""

import sqlite3
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any

_ROWS = 500


def insert_many(db: sqlite3.Connection, insert: str, records: Iterable[Sequence[Any]]) -> None:
    """`executemany` for a table with triggers, where each statement first copies several pages."""
    start, _, marks = insert.rpartition("VALUES")
    records = iter(records)
    while batch := list(islice(records, _ROWS)):
        values = ",".join([marks] * len(batch))
        db.execute(f"{start}VALUES{values}", [*chain.from_iterable(batch)])
