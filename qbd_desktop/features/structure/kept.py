"""Sections in the store, by fingerprint, so that they follow a recording wherever it is moved."""

import json
from dataclasses import astuple

from qbd_desktop.library.figures import recording_for
from qbd_desktop.library.store import Store
from qbd_desktop.structure.form import USUAL_DETAIL, Form, Section
from qbd_desktop.structure.sections import VERSION

_OF_RECORDING = "recording_id = (SELECT id FROM recordings WHERE fingerprint = ?)"


def chosen_detail(store: Store, fingerprint: str) -> int:
    with store.reading() as db:
        query = f"SELECT detail FROM chosen_details WHERE {_OF_RECORDING}"
        row = db.execute(query, (fingerprint,)).fetchone()
    return row[0] if row else USUAL_DETAIL


def choose_detail(store: Store, fingerprint: str, detail: int) -> None:
    with store.writing() as db:
        row = recording_for(db, fingerprint), detail
        db.execute("INSERT OR REPLACE INTO chosen_details VALUES (?, ?)", row)


def edited_form(store: Store, fingerprint: str, detail: int) -> Form | None:
    with store.reading() as db:
        query = f"SELECT form FROM edited_sections WHERE {_OF_RECORDING} AND detail = ?"
        row = db.execute(query, (fingerprint, detail)).fetchone()
    return _from_json(row[0], detail, edited=True) if row else None


def keep_edits(store: Store, fingerprint: str, form: Form) -> None:
    """Keep an edited form. One that is not edited drops the edits at its level of detail."""
    with store.writing() as db:
        key = recording_for(db, fingerprint), form.detail
        db.execute("DELETE FROM edited_sections WHERE recording_id = ? AND detail = ?", key)
        if form.edited:
            db.execute("INSERT INTO edited_sections VALUES (?, ?, ?)", (*key, _to_json(form)))


def found_form(store: Store, fingerprint: str, detail: int) -> Form | None:
    with store.reading() as db:
        query = f"SELECT form FROM found_sections WHERE {_OF_RECORDING} AND detail=? AND version=?"
        row = db.execute(query, (fingerprint, detail, VERSION)).fetchone()
    return _from_json(row[0], detail, edited=False) if row else None


def keep_found(store: Store, fingerprint: str, form: Form) -> None:
    with store.writing() as db:
        row = recording_for(db, fingerprint), form.detail, VERSION, _to_json(form)
        db.execute("INSERT OR REPLACE INTO found_sections VALUES (?, ?, ?, ?)", row)


def _to_json(form: Form) -> str:
    summary = form.sections.index(form.summary) if form.summary else None
    sections = [astuple(section) for section in form.sections]
    return json.dumps({"sections": sections, "summary": summary, "note": form.note})


def _from_json(text: str, detail: int, edited: bool) -> Form:
    kept = json.loads(text)
    sections = tuple(Section(*values) for values in kept["sections"])
    summary = None if kept["summary"] is None else sections[kept["summary"]]
    return Form(sections, summary, kept["note"], detail, edited)
