"""The sections of any file: as a person left them, or else as found. The store keeps both by
recording, so that they follow it wherever it is moved."""

import json
from contextlib import closing, suppress
from dataclasses import astuple, dataclass, replace
from pathlib import Path

from qbd_desktop.errors import QbdError
from qbd_desktop.features.structure.reader import Cancel, Reader
from qbd_desktop.features.structure.source import Source
from qbd_desktop.features.structure.words import voice_of
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.figures import recording_for
from qbd_desktop.structure.boundaries import TimeSeries
from qbd_desktop.structure.features import Features
from qbd_desktop.structure.form import USUAL_DETAIL, Form, Section, Sections
from qbd_desktop.structure.roles import with_roles
from qbd_desktop.structure.sections import VERSION, Analysis, analyse, summary

_OF_RECORDING = "recording_id = (SELECT id FROM recordings WHERE fingerprint = ?)"


def chosen_detail(store: Store, fingerprint: str) -> int:
    with store.reading() as db:
        query = f"SELECT detail FROM chosen_details WHERE {_OF_RECORDING}"
        row = db.execute(query, (fingerprint,)).fetchone()
    return row[0] if row else USUAL_DETAIL


def choose_detail(store: Store, fingerprint: str, detail: int) -> None:
    with store.writing() as db:
        row = recording_for(db, fingerprint), detail
        db.execute("REPLACE INTO chosen_details (recording_id, detail) VALUES (?, ?)", row)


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
            insert = "INSERT INTO edited_sections (recording_id, detail, form) VALUES (?, ?, ?)"
            db.execute(insert, (*key, _to_json(form)))


def found_form(store: Store, fingerprint: str, detail: int) -> Form | None:
    with store.reading() as db:
        query = f"SELECT form FROM found_sections WHERE {_OF_RECORDING} AND detail=? AND version=?"
        row = db.execute(query, (fingerprint, detail, VERSION)).fetchone()
    return _from_json(row[0], detail, edited=False) if row else None


def keep_found(store: Store, fingerprint: str, form: Form) -> None:
    with store.writing() as db:
        row = recording_for(db, fingerprint), form.detail, VERSION, _to_json(form)
        insert = "REPLACE INTO found_sections (recording_id, detail, version, form)"
        db.execute(f"{insert} VALUES (?, ?, ?, ?)", row)


def _to_json(form: Form) -> str:
    summary = form.sections.index(form.summary) if form.summary else None
    sections = [astuple(section) for section in form.sections]
    more = {"note": form.note, "listened": form.listened}
    return json.dumps({"sections": sections, "summary": summary, **more})


def _from_json(text: str, detail: int, edited: bool) -> Form:
    kept = json.loads(text)
    sections = tuple(Section(*values) for values in kept["sections"])
    summary = None if kept["summary"] is None else sections[kept["summary"]]
    return Form(sections, summary, kept["note"], detail, edited, kept.get("listened", False))


@dataclass(frozen=True)
class TrackStructure:
    """A track that has been read. `form` has a person's edits; `analysis.form` has none."""

    source: Source
    fingerprint: str
    features: Features
    analysis: Analysis
    form: Form

    def with_roles(self, voice: TimeSeries | None) -> "TrackStructure":
        """Sections that a person has edited stay as they were left."""
        found = with_roles(self.analysis.form, self.features, voice)
        form = self.form if self.form.edited else found
        return replace(self, analysis=replace(self.analysis, form=found), form=form)

    def edited(self, sections: Sections) -> Form:
        found = self.analysis.form
        if sections == found.sections:
            return found
        return Form(sections, summary(sections, self.analysis.typicality), "", found.detail, True)


def find_structure(
    library: Library,
    source: Source,
    fingerprint: str,
    features: Features,
    detail: int | None = None,
) -> TrackStructure:
    """No `detail` means the one last chosen for this recording."""
    detail = detail or chosen_detail(library.store, fingerprint)
    analysis = analyse(features, detail)
    form = edited_form(library.store, fingerprint, detail) or analysis.form
    return TrackStructure(source, fingerprint, features, analysis, form)


def sections_of(
    library: Library,
    path: Path | str,
    start: float = 0.0,
    end: float | None = None,
    cancel: Cancel = None,
) -> Form:
    """Times are seconds from `start`. About a second's work the first time, in a child process."""
    with closing(Reader()) as reader:
        return form_of(library, reader, Source(str(path), start, end), None, cancel)


def form_of(
    library: Library,
    reader: Reader,
    source: Source,
    detail: int | None,
    cancel: Cancel,
    roles: bool = False,
) -> Form:
    """`roles` take as long again to find, so they are there for certain only if asked for."""
    store, fingerprint = library.store, reader.identify(library.store, source, cancel)
    detail = detail or chosen_detail(store, fingerprint)
    form = edited_form(store, fingerprint, detail) or found_form(store, fingerprint, detail)
    if form is None or (roles and not (form.edited or form.listened)):
        features = reader.read(source, cancel)
        form = analyse(features, detail).form
        if roles:
            voice = voice_of(reader, library, source, features.duration, cancel)
            form = with_roles(form, features, voice)
        with suppress(QbdError):  # a full disk should not withhold the answer
            keep_found(store, fingerprint, form)
    return form
