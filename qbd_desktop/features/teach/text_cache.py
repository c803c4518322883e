"""The texts in tags and the terms in prose, kept so that an update reads only what is new."""

import hashlib
import json
import sqlite3
from functools import cache

from qbd_desktop import __version__
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.meaning.learning.terms import Kind, TextTerm, terms_in
from qbd_desktop.tags.fields import by_people

_SOURCE_OF_FIELD = {
    **{name: name for name in ("genre", "mood", "style", "grouping", "comment")},
    "description": "comment",
    **dict.fromkeys(("qbd_instruments", "qbd_words"), "tag"),
}
_LONGEST_COMMENT = 20_000
_CHANGED = "SELECT track_id FROM track_changes WHERE revision > ?"
# By source and text: the rows that it is about.
Texts = dict[tuple[str, str], list[int]]


def read_cache(db: sqlite3.Connection, name: str) -> bytes | None:
    query = "SELECT content FROM learning_cache WHERE name = ?"
    return next((content for (content,) in db.execute(query, (f"{name} {__version__}",))), None)


def write_cache(db: sqlite3.Connection, name: str, content: bytes) -> None:
    db.execute("DELETE FROM learning_cache WHERE name GLOB ?", (f"{name} *",))
    insert = "INSERT INTO learning_cache (name, content) VALUES (?, ?)"
    db.execute(insert, (f"{name} {__version__}", content))


class TagTexts:
    """The texts in the tags of a catalog's tracks."""

    def __init__(self, db: sqlite3.Connection, catalog: Catalog) -> None:
        self._catalog = catalog
        self._ids: dict[tuple[str, str], list[int]] = {}
        fields = db.execute("SELECT track_id, fields FROM track_fields")
        if stored := read_cache(db, "tags"):
            revision, texts = json.loads(stored)
            changed = {track_id for (track_id,) in db.execute(_CHANGED, (revision,))}
            for source, text, ids in texts:
                if left := [track_id for track_id in ids if track_id not in changed]:
                    self._ids[source, text] = left
            query = f"SELECT track_id, fields FROM track_fields WHERE track_id IN ({_CHANGED})"
            fields = db.execute(query, (revision,))
        for track_id, record in fields:
            for name, values in by_people(json.loads(record)).items():
                for value in values if name in _SOURCE_OF_FIELD else ():
                    key = _SOURCE_OF_FIELD[name], value[:_LONGEST_COMMENT]
                    self._ids.setdefault(key, []).append(track_id)

    def by_row(self) -> Texts:
        """In an order that does not depend on when each was read."""
        row_of = dict(zip(self._catalog.ids.tolist(), range(len(self._catalog)), strict=True))
        texts = (
            (sorted(row_of[track_id] for track_id in ids if track_id in row_of), key)
            for key, ids in self._ids.items()
        )
        return {key: rows for rows, key in sorted(texts) if rows}

    def save(self, db: sqlite3.Connection) -> None:
        texts = [(*key, ids) for key, ids in self._ids.items()]
        write_cache(db, "tags", json.dumps([self._catalog.revision, texts]).encode())


class ProseTerms:
    """Finding the terms of a review takes milliseconds, and a library may have thousands."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._stored: dict[bytes, str] = dict(db.execute("SELECT digest, terms FROM text_terms"))
        self._used: dict[bytes, str] = {}
        self._term = cache(lambda coded: TextTerm(coded[1:], Kind(int(coded[0]))))

    def __call__(self, text: str, labels: bool) -> list[TextTerm]:
        digest = hashlib.sha256(ascii([__version__, labels, text]).encode()).digest()[:16]
        if digest not in self._stored:
            terms = terms_in(text, labels)
            self._used[digest] = json.dumps([f"{kind:d}{term}" for term, kind in terms])
            return terms
        self._used[digest] = self._stored[digest]
        return list(map(self._term, json.loads(self._stored[digest])))

    def save(self, db: sqlite3.Connection) -> None:
        """Keeps those that were asked for, and no others."""
        gone, new = self._stored.keys() - self._used, self._used.keys() - self._stored
        db.executemany("DELETE FROM text_terms WHERE digest = ?", ((each,) for each in gone))
        insert = "REPLACE INTO text_terms (digest, terms) VALUES (?, ?)"
        db.executemany(insert, ((d, self._used[d]) for d in new))
