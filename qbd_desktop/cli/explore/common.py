"""What the exploring commands share."""

import argparse
import os
from pathlib import Path
from typing import Any

import numpy as np

from qbd_desktop.cli.common import Options, between
from qbd_desktop.errors import QbdError
from qbd_desktop.features.teach.examples import recordings_at
from qbd_desktop.library.catalog.albums import Level, Subject, groups_of, subject_of, subjects_named
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.names import displayable
from qbd_desktop.library.track import Track


def add_limit(parser: argparse.ArgumentParser, usual: int) -> None:
    summary = f"at most N ({usual}); 0 is all"
    parser.add_argument("--limit", type=between(0, 10**9), default=usual, metavar="N", help=summary)


def add_subject(parser: argparse.ArgumentParser) -> None:
    summary = "a track or an album's folder; with --album or --artist, also a name"
    parser.add_argument("subject", metavar="FILE", help=summary)
    levels = parser.add_mutually_exclusive_group()
    for level in ("album", "artist"):
        levels.add_argument(
            f"--{level}", dest="level", action="store_const", const=level, help=f"the whole {level}"
        )


def track_record(track: Track) -> dict[str, Any]:
    return {"path": track.path, "start": track.start, "title": track.title}


def track_line(track: Track) -> str:
    return f"{' – '.join(filter(None, (track.artist, track.title)))}  {displayable(track.path)}"


def heard_rows_in(catalog: Catalog, files: list[Path]) -> Rows:
    rows = np.concatenate([catalog.rows_at(path) for path in files])
    recordings_at(catalog, rows)
    return rows


def subjects(options: Options, catalog: Catalog) -> list[Subject]:
    """Several for a file with a CUE sheet, or a folder of albums."""
    text = options.subject
    level: Level = options.level or ("album" if os.path.isdir(text) else "track")
    if os.path.isdir(text):
        rows = catalog.rows_under(Path(text))
    elif options.level and not os.path.exists(text):
        if not (named := subjects_named(catalog, level, displayable(text))):
            raise QbdError(
                f"The library has no {level} called “{text}”, and there is no such file."
            )
        return named
    else:
        rows = catalog.rows_at(Path(text))
    numbers, firsts = np.unique(groups_of(catalog, level).numbers[rows], return_index=True)
    firsts = firsts[numbers >= 0] if numbers.max() >= 0 else firsts
    return [subject_of(catalog, level, int(row)) for row in rows[firsts]]


def about(catalog: Catalog, subject: Subject) -> dict[str, Any]:
    path = catalog.tracks[subject.rows[0]].path
    names = {"kind": subject.level, "name": subject.name, "by": subject.by or None}
    return {"path": path, **names, "tracks": len(subject.rows)}
