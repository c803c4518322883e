"""What look-ups have fetched, whom each name stands for, and the settings of look-ups."""

import json
import sqlite3
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

Tags = dict[str, int]  # each tag's votes, at least 1
SettledBy = Literal["id", "name", "album", "sound", "you"]
GUESSES = ("name", "sound")  # no ID, album or pick vouches for these

# Each key that was asked about, with the ID that it stands for. A pick comes first.
IDENTITIES = """SELECT key, candidates,
        iif(picks.key IS NULL, found.artist_id, picks.artist_id) AS artist_id,
        iif(picks.key IS NULL, settled_by, 'you') AS settled_by
    FROM artist_lookups found LEFT JOIN artist_picks picks USING (key)"""


class Artist(NamedTuple):
    id: str
    name: str
    about: str  # what tells it from its namesakes
    tags: Tags
    article: str | None = None  # its title in Wikipedia; None until that was asked for
    introduction: str = ""


class Identity(NamedTuple):
    candidates: list[str]
    artist_id: str | None
    settled_by: SettledBy | None


class AlbumAnswer(NamedTuple):
    artist_ids: list[str]
    tags: Tags


def save_artists(db: sqlite3.Connection, artists: Iterable[Artist]) -> None:
    db.executemany(
        "INSERT OR IGNORE INTO community_artists (id, name, about, tags) VALUES (?, ?, ?, ?)",
        [(each.id, each.name, each.about, json.dumps(each.tags)) for each in artists],
    )


def save_candidates(db: sqlite3.Connection, found: Mapping[str, list[Artist]]) -> None:
    save_artists(db, [artist for artists in found.values() for artist in artists])
    db.executemany(
        "REPLACE INTO artist_lookups (key, candidates) VALUES (?, ?)",
        [(key, json.dumps([a.id for a in artists])) for key, artists in found.items()],
    )


def save_settled(db: sqlite3.Connection, settled: Mapping[str, Identity]) -> None:
    db.executemany(
        "UPDATE artist_lookups SET artist_id = ?, settled_by = ? WHERE key = ?",
        [(each.artist_id, each.settled_by, key) for key, each in settled.items()],
    )


def save_albums(db: sqlite3.Connection, found: Mapping[str, AlbumAnswer]) -> None:
    db.executemany(
        "REPLACE INTO album_lookups (key, artist_ids, tags) VALUES (?, ?, ?)",
        [(key, *map(json.dumps, answer)) for key, answer in found.items()],
    )


def save_articles(db: sqlite3.Connection, found: Mapping[str, tuple[str, str]]) -> None:
    """For each artist's ID, a title and an introduction."""
    db.executemany(
        "UPDATE community_artists SET article = ?, introduction = ? WHERE id = ?",
        [(*article, artist_id) for artist_id, article in found.items()],
    )


def save_pick(db: sqlite3.Connection, key: str, artist_id: str | None) -> None:
    db.execute("REPLACE INTO artist_picks (key, artist_id) VALUES (?, ?)", (key, artist_id))


def save_settings(db: sqlite3.Connection, settings: Mapping[str, Any]) -> None:
    db.executemany("REPLACE INTO lookup_settings (name, value) VALUES (?, ?)", settings.items())


def forget_fetched(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM community_artists")
    db.execute("DELETE FROM artist_lookups")
    db.execute("DELETE FROM album_lookups")


def has_fetched(db: sqlite3.Connection) -> bool:
    query = "SELECT 1 FROM artist_lookups UNION ALL SELECT 1 FROM album_lookups LIMIT 1"
    return bool(db.execute(query).fetchone())


def identities(db: sqlite3.Connection, keys: list[str] | None = None) -> dict[str, Identity]:
    query = f"{IDENTITIES} WHERE key IN (SELECT value FROM json_each(?))"
    found = db.execute(IDENTITIES) if keys is None else db.execute(query, (json.dumps(keys),))
    return {key: Identity(json.loads(ids), *rest) for key, ids, *rest in found}


def picks(db: sqlite3.Connection) -> dict[str, str | None]:
    return dict(db.execute("SELECT key, artist_id FROM artist_picks"))


def artists_by_id(db: sqlite3.Connection, ids: Iterable[str]) -> dict[str, Artist]:
    query = """SELECT id, name, about, tags, article, introduction FROM community_artists
        WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id"""
    found = db.execute(query, (json.dumps(list(ids)),))
    return {row[0]: Artist(*row)._replace(tags=json.loads(row[3])) for row in found}


def album_answers(db: sqlite3.Connection) -> dict[str, AlbumAnswer]:
    found = db.execute("SELECT key, artist_ids, tags FROM album_lookups")
    return {key: AlbumAnswer(json.loads(ids), json.loads(tags)) for key, ids, tags in found}
