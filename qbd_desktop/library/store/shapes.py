"""Each recording's shape as it was found, and the markers that a person has moved."""

import json
import sqlite3

from qbd_desktop.hearing.analysers import SHAPE
from qbd_desktop.hearing.shape import Edits, Shape


def save_shape(db: sqlite3.Connection, recording_id: int, shape: Shape) -> None:
    """A rough one does not replace an exact one."""
    if shape.is_exact or not exact_shape(db, recording_id):
        insert = "REPLACE INTO shapes (recording_id, exact_version, shape) VALUES (?, ?, ?)"
        db.execute(
            insert, (recording_id, SHAPE.version if shape.is_exact else None, shape.packed())
        )


def exact_shape(db: sqlite3.Connection, recording_id: int) -> Shape | None:
    query = "SELECT shape FROM shapes WHERE recording_id = ? AND exact_version = ?"
    found = db.execute(query, (recording_id, SHAPE.version)).fetchone()
    return Shape.unpacked(found[0]) if found else None


def save_edits(db: sqlite3.Connection, recording_id: int, edits: Edits) -> None:
    db.execute("DELETE FROM edited_markers WHERE recording_id = ?", (recording_id,))
    if edits:
        insert = "INSERT INTO edited_markers (recording_id, markers) VALUES (?, ?)"
        db.execute(insert, (recording_id, json.dumps(edits)))


def edits_of(db: sqlite3.Connection, recording_id: int) -> Edits:
    query = "SELECT markers FROM edited_markers WHERE recording_id = ?"
    found = db.execute(query, (recording_id,)).fetchone()
    return json.loads(found[0]) if found else {}
