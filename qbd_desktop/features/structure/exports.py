"""Sections as Audacity labels, CSV or JSON."""

import json
from pathlib import Path
from typing import Any

from qbd_desktop.disk import write_text
from qbd_desktop.errors import QbdError
from qbd_desktop.structure.form import Form, Section
from qbd_desktop.textfiles import save_csv

FORMATS = {".txt": "Audacity labels", ".csv": "CSV", ".json": "JSON"}


def record(form: Form) -> dict[str, Any]:
    return {
        "sections": [_fields(section) for section in form.sections],
        "summary": form.summary and _fields(form.summary),
        "detail": form.detail,
        "edited": form.edited,
        "note": form.note or None,
    }


def export_sections(path: Path, form: Form) -> None:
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
        write_text(path, json.dumps(record(form), indent=2, ensure_ascii=False) + "\n")
    else:
        lines = (f"{each.start:.6f}\t{each.end:.6f}\t{each.label}\n" for each in form.sections)
        write_text(path, "".join(lines))


def _fields(section: Section) -> dict[str, Any]:
    return {
        "start": section.start,
        "end": section.end,
        "label": section.label,
        "role": section.role or None,
    }
