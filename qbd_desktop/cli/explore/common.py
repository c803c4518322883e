"""What the exploring commands share."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

from qbd_desktop.cli.common import between
from qbd_desktop.features.teach.examples import recordings_at
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.groups import Subject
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


def about(catalog: Catalog, subject: Subject) -> dict[str, Any]:
    path = catalog.tracks[subject.rows[0]].path
    names = {"kind": subject.level, "name": subject.name, "by": subject.by or None}
    return {"path": path, **names, "tracks": len(subject.rows)}
