"""Reading beets' database, which is never changed."""

import os
import re
import sqlite3
import sys
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import quote

from qbd_desktop.errors import QbdError
from qbd_desktop.features.history.other_library import OtherLibrary, OtherTrack
from qbd_desktop.features.teach.track_lists import path_in
from qbd_desktop.textfiles import read_text

LOCK_WAIT_SECONDS = 3.0
_DIRECTORY = re.compile(r"""^directory:[ \t]*["']?(.+?)["']?[ \t]*(?: #.*)?$""", re.MULTILINE)
_TABLES = """SELECT count(*) FROM sqlite_master
    WHERE type = 'table' AND name IN ('items', 'item_attributes')"""
_ATTRIBUTES = """SELECT entity_id, key, CAST(value AS TEXT) FROM item_attributes
    WHERE key IN ('rating', 'play_count', 'skip_count', 'last_played')"""
_ITEMS = """SELECT id, ifnull(CAST(path AS BLOB), x''), ifnull(artist, ''), ifnull(album, ''),
    ifnull(title, ''), length, added FROM items ORDER BY id"""


def read_beets(path: Path) -> OtherLibrary:
    try:
        with closing(_connect(path)) as db:
            db.text_factory = lambda text: text.decode(errors="replace")
            db.execute("BEGIN")
            if db.execute(_TABLES).fetchone()[0] < 2:
                raise QbdError("it is a database, but not beets'")
            return _read(db, _music_folder(path))
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise QbdError("another program has it locked. Let beets finish first") from error
        raise QbdError(f"it cannot be read as beets' database ({error})") from error


def _connect(path: Path) -> sqlite3.Connection:
    path = path.resolve()
    with path.open("rb") as file:
        uses_log = file.read(19)[18:] == b"\2"
    # To read it in WAL mode, SQLite would make files beside it. With no log, nobody has it open.
    is_at_rest = uses_log and not os.path.exists(f"{path}-wal")
    place = quote(os.fsencode(path.as_posix()), safe="/:")
    address = (
        f"file://{'/' if path.drive[1:] == ':' else ''}{place}?mode=ro&immutable={is_at_rest:d}"
    )
    return sqlite3.connect(address, LOCK_WAIT_SECONDS, uri=True)


def _music_folder(database: Path) -> str:
    """Where relative paths start. If it is wrong, they are still matched by their endings."""
    folder = "~/Music"
    with suppress(QbdError):
        if found := _DIRECTORY.search(read_text(database.with_name("config.yaml"))):
            folder = found[1]
    return (database.parent / os.path.expanduser(folder)).as_posix()


def _read(db: sqlite3.Connection, folder: str) -> OtherLibrary:
    library, attributes = OtherLibrary("beets"), dict[str, dict[int, str]]()
    for item, key, value in db.execute(_ATTRIBUTES):
        attributes.setdefault(key, {})[item] = value
    stars = _stars(library, attributes.get("rating", {}))
    plays, skips, played = (
        attributes.get(k, {}) for k in ("play_count", "skip_count", "last_played")
    )
    for item, stored, artist, album, title, length, added in db.execute(_ITEMS):
        path = path_in(stored.decode(errors="surrogateescape")) or ""
        is_relative = path and not path.startswith("/") and path[1:3] != ":/"
        track = OtherTrack(
            item,
            f"{folder}/{path}" if is_relative else path,
            sys.intern(str(artist)),
            sys.intern(str(album)),
            str(title),
            library.number("length", length),
            stars=stars.get(item),
            plays=library.count("play_count", plays.get(item)),
            skips=library.count("skip_count", skips.get(item)),
            last_played=library.time("last_played", played.get(item)),
            added=library.time("added", added),
        )
        library.add_track(str(item), track)
    return library


def _stars(library: OtherLibrary, texts: dict[int, str]) -> dict[int, int | None]:
    """mpdstats writes fractions of 1. People write stars, or marks out of 10 or 100."""
    ratings = {
        item: value for item, text in texts.items() if (value := library.number("rating", text))
    }
    top = max((rating for rating in ratings.values() if rating <= 100), default=0)
    best = next(scale for scale in (5, 10, 100) if top <= scale)

    def is_fraction(item: int) -> bool:
        return ratings[item] < 1 or (top == 1 and "." in texts[item])

    return {
        item: library.stars("rating", rating, 1 if is_fraction(item) else best)
        for item, rating in ratings.items()
    }
