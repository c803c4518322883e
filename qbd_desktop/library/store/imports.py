"""Writes imported captions and playlist names, and which tracks they are about."""

import os
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from qbd_desktop.library.store.batches import insert_many
from qbd_desktop.library.track import Track


class Run(NamedTuple):
    """One importing of a file."""

    id: int
    import_id: int
    name: str  # of the import: the file's path, or the program that the library is from
    path: str
    library: str | None
    tracks: int
    changed: bool = True

    @property
    def source(self) -> str:
        """Of its rows in `history`."""
        return f"{self.name}/{self.id}"


def runs(db: sqlite3.Connection) -> list[Run]:
    """Oldest first."""
    query = """SELECT r.id, import_id, i.path, r.path, library, tracks, changed
               FROM import_runs r JOIN imports i ON i.id = import_id ORDER BY r.id"""
    return [
        Run(run_id, import_id, os.fsdecode(name), os.fsdecode(path), *rest)
        for run_id, import_id, name, path, *rest in db.execute(query)
    ]


def begin_run(
    db: sqlite3.Connection, name: str, kind: str, path: str, tracks: int, library: str | None = None
) -> Run:
    insert = """INSERT INTO imports (kind, path) VALUES (?, ?)
                ON CONFLICT (path) DO UPDATE SET kind = kind RETURNING id"""
    (import_id,) = db.execute(insert, (kind, os.fsencode(name))).fetchone()
    insert = "INSERT INTO import_runs (import_id, path, library, tracks) VALUES (?, ?, ?, ?)"
    run_id = db.execute(insert, (import_id, os.fsencode(path), library, tracks)).lastrowid or 0
    return Run(run_id, import_id, name, path, library, tracks)


def mark_unchanged(db: sqlite3.Connection, run: Run) -> None:
    db.execute("UPDATE import_runs SET changed = 0 WHERE id = ?", (run.id,))


def save_texts(
    db: sqlite3.Connection, run: Run, texts: Mapping[str, Iterable[Track]], is_all: bool = False
) -> None:
    """In place of the same texts from earlier runs, or with `is_all` of all theirs."""
    query = "SELECT text, id FROM imported_texts WHERE import_id = ? AND replaced_by IS NULL"
    earlier = dict(db.execute(query, (run.import_id,)))
    replaced = [old for text, old in earlier.items() if is_all and text not in texts]
    for text, tracks in texts.items():
        places = {(track.file_id, track.start, track.recording_id) for track in tracks}
        if old := earlier.get(text):
            query = "SELECT file_id, start, recording_id FROM subjects WHERE text_id = ?"
            if set(db.execute(query, (old,))) == places:
                continue
            replaced.append(old)
        if places:
            insert = "INSERT INTO imported_texts (import_id, text, run_id) VALUES (?, ?, ?)"
            text_id = db.execute(insert, (run.import_id, text, run.id)).lastrowid
            insert_many(
                db,
                "INSERT INTO subjects (text_id, file_id, start, recording_id) VALUES (?, ?, ?, ?)",
                ((text_id, *place) for place in places),
            )
    update = "UPDATE imported_texts SET replaced_by = ? WHERE id = ?"
    db.executemany(update, ((run.id, old) for old in replaced))


def delete_run(db: sqlite3.Connection, run: Run) -> None:
    """Its texts go, and those that it replaced return."""
    db.execute("DELETE FROM import_runs WHERE id = ?", (run.id,))


def delete_import(db: sqlite3.Connection, name: str) -> None:
    db.execute("DELETE FROM imports WHERE path = ?", (os.fsencode(name),))


def spread_over_spans(db: sqlite3.Connection, recording_id: int) -> None:
    """Texts about a whole file come to be about each track that is marked in it."""
    db.execute(
        """REPLACE INTO subjects (text_id, file_id, start) SELECT text_id, file_id, t.start
           FROM subjects s JOIN tracks t USING (file_id)
           WHERE s.recording_id = ? AND (t.start > 0 OR t."end" NOT NULL)""",
        (recording_id,),
    )


def hand_over(db: sqlite3.Connection, old: Track, heir: Track) -> list[Sequence[float]]:
    """Texts about one track come to be about another too."""
    insert = """INSERT OR IGNORE INTO subjects (text_id, file_id, start, recording_id)
        SELECT text_id, ?1, ?2, ?3 FROM subjects
        WHERE iif(recording_id IS NULL, file_id = ?5, recording_id = ?4 AND ?4 != ?3)
        RETURNING text_id, file_id, start"""
    values = heir.file_id, heir.start, heir.recording_id, old.recording_id, old.file_id
    return db.execute(insert, values).fetchall()


def take_back(db: sqlite3.Connection, added: Iterable[Sequence[float]]) -> None:
    db.executemany("DELETE FROM subjects WHERE (text_id, file_id, start) = (?, ?, ?)", added)
