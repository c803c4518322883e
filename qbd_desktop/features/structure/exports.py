"""Sections and markers as Audacity labels, CSV or JSON."""

import json
from pathlib import Path
from typing import Any

from qbd_desktop.disk import write_text
from qbd_desktop.errors import QbdError
from qbd_desktop.features.structure.markers import Markers
from qbd_desktop.structure.form import Form, Section
from qbd_desktop.textfiles import save_csv

FORMATS = {".txt": "Audacity labels", ".csv": "CSV", ".json": "JSON"}


def record(form: Form, markers: Markers | None) -> dict[str, Any]:
    return {
        "sections": [_fields(section) for section in form.sections],
        "summary": form.summary and _fields(form.summary),
        "markers": markers and markers.times,
        "doubtful_markers": markers.doubtful if markers else [],
        "detail": form.detail,
        "edited": form.edited,
        "note": form.note or None,
    }


def export_sections(path: Path, form: Form, markers: Markers | None) -> None:
    """The ending of the name chooses the format."""
    suffix = path.suffix.lower()
    if suffix not in FORMATS:
        raise QbdError(f"{path.name} must end in .txt (Audacity labels), .csv or .json.")
    if not form.sections:
        raise QbdError(form.note)
    if suffix == ".csv":
        rows = (
            (each.start, each.end, each.label, "yes" if each == form.summary else "", each.role)
            for each in form.sections
        )
        save_csv(path, ("start", "end", "label", "summary", "role"), rows)
    elif suffix == ".json":
        write_text(path, json.dumps(record(form, markers), indent=2, ensure_ascii=False) + "\n")
    else:
        _write_labels(path, [(each.start, each.end, each.label) for each in form.sections])


def export_markers(path: Path, markers: Markers) -> None:
    """As Audacity labels of no length."""
    if path.suffix.lower() != ".txt":
        raise QbdError(f"{path.name} must end in .txt. Markers are saved as Audacity labels.")
    labels = ((at, at, markers.label(name)) for name, at in markers.placed.items())
    _write_labels(path, sorted(labels))


def _write_labels(path: Path, labels: list[tuple[float, float, str]]) -> None:
    write_text(path, "".join(f"{start:.6f}\t{end:.6f}\t{text}\n" for start, end, text in labels))


def _fields(section: Section) -> dict[str, Any]:
    return {
        "start": section.start,
        "end": section.end,
        "label": section.label,
        "role": section.role or None,
    }
