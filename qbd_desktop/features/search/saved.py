"""Saved searches. They keep the question and not the answer, so they stay current."""

import json
from typing import Any, NamedTuple

from qbd_desktop.errors import QbdError
from qbd_desktop.library.store.database import Store


class SavedSearch(NamedTuple):
    name: str
    query: str
    like: tuple[int, ...] = ()  # recording ids
    ranges: tuple[tuple[str, str, int, int], ...] = ()  # an axis's two words, least and most
    sort: str = ""  # a column's heading; none for the usual order
    descending: bool = False


def saved_searches(store: Store) -> list[SavedSearch]:
    with store.reading() as db:
        found = db.execute("SELECT * FROM saved_searches ORDER BY name COLLATE NOCASE")
        return [
            SavedSearch(name, query, _tuples(like), _tuples(ranges), sort, bool(descending))
            for name, query, like, ranges, sort, descending in found
        ]


def _tuples(stored: str) -> tuple[Any, ...]:
    return tuple(tuple(each) if isinstance(each, list) else each for each in json.loads(stored))


def saved_search(store: Store, name: str) -> SavedSearch:
    for search in saved_searches(store):
        if search.name == name:
            return search
    raise QbdError(f"There is no saved search called “{name}”.")


def save_search(store: Store, search: SavedSearch) -> None:
    if not search.name.strip():
        raise QbdError("A saved search needs a name.")
    name, query, like, ranges, *order = search
    values = name, query, json.dumps(like), json.dumps(ranges), *order
    with store.writing() as db:
        db.execute(
            """REPLACE INTO saved_searches (name, query, liked_recordings, ranges, sort, descending)
               VALUES (?, ?, ?, ?, ?, ?)""",
            values,
        )


def put_searches(store: Store, searches: dict[str, SavedSearch | None]) -> None:
    """By name. None deletes one."""
    with store.writing() as db:
        db.executemany("DELETE FROM saved_searches WHERE name = ?", zip(searches))
        for search in filter(None, searches.values()):
            save_search(store, search)


def rename_search(store: Store, search: SavedSearch, name: str) -> None:
    if name in (each.name for each in saved_searches(store)):
        raise QbdError(f"There is a saved search called “{name}” already.")
    save_search(store, search._replace(name=name))
    delete_search(store, search.name)


def delete_search(store: Store, name: str) -> None:
    with store.writing() as db:
        db.execute("DELETE FROM saved_searches WHERE name = ?", (saved_search(store, name).name,))
