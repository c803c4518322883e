"""The tracks, albums or artists that a path or a name stands for."""

import os
from pathlib import Path

import numpy as np

from qbd_desktop.errors import QbdError
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.catalog.groups import Level, Subject, groups_of, subject_of, subjects_named
from qbd_desktop.library.names import displayable


def subjects_of(catalog: Catalog, text: str, asked: Level | None) -> list[Subject]:
    """Several for a file with a CUE sheet, or a folder of albums."""
    level = asked or ("album" if os.path.isdir(text) else "track")
    if os.path.isdir(text):
        rows = catalog.rows_under(Path(text))
    elif asked and not os.path.exists(text):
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
