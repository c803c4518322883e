"""Saved searches. They keep the question and not the answer, so they stay current."""

import json
from typing import NamedTuple

from qbd_desktop.errors import QbdError
from qbd_desktop.library.store import Store


class SavedSearch(NamedTuple):
    name: str
    query: str
    like: tuple[int, ...] = ()  # recording ids


def saved_searches(store: Store) -> list[SavedSearch]:
    with store.reading() as db:
        found = db.execute("SELECT * FROM saved_searches ORDER BY name COLLATE NOCASE")
        return [SavedSearch(name, query, tuple(json.loads(like))) for name, query, like in found]


def saved_search(store: Store, name: str) -> SavedSearch:
    for search in saved_searches(store):
        if search.name == name:
            return search
    raise QbdError(f"There is no saved search called “{name}”.")


def save_search(store: Store, search: SavedSearch) -> None:
    if not search.name.strip():
        raise QbdError("A saved search needs a name.")
    values = search.name, search.query, json.dumps(search.like)
    with store.writing() as db:
        db.execute("REPLACE INTO saved_searches VALUES (?, ?, ?)", values)


def delete_search(store: Store, name: str) -> None:
    with store.writing() as db:
        db.execute("DELETE FROM saved_searches WHERE name = ?", (saved_search(store, name).name,))
