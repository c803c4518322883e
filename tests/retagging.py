"""Gives a library's tracks other tags, without touching their files."""

import os

import numpy as np

from qbd_desktop.features.scan.entries import FileEntries, entry_for
from qbd_desktop.features.scan.listing import save_file
from qbd_desktop.features.scan.walk import stamp_of
from qbd_desktop.library.catalog.row_figures import row_traits
from qbd_desktop.library.library import Library
from qbd_desktop.library.track import fields_of
from qbd_desktop.meaning.traits import COLUMN
from qbd_desktop.models.registry import Models
from tests.benchmarks.synthetic import build


def retag(library, changes):
    """`changes` has, by row, the fields to replace. Returns the new catalog."""
    catalog = library.catalog()
    with library.store.writing() as db:
        for row, changed in changes.items():
            track = catalog.tracks[row]
            merged = fields_of(db, track.id) | changed
            fields = {name: values for name, values in merged.items() if values}
            entry = entry_for(track.title, fields, 0, None, track.duration)
            file = FileEntries(os.fsencode(track.path), [entry], {})
            save_file(db, file, stamp_of(os.stat(track.path), 0), same_audio=True)
    return library.catalog()


def blended(collection, folder):
    """A library blended from the collection's figures. Its genres follow the sound."""
    # 240 tracks. The number is also the seed, and this one gives artists of both kinds.
    library = Library(build(collection / "library", folder, 241), Models())
    classical = row_traits(library.catalog())[:, COLUMN["classical"]]
    genres = np.where(classical > np.median(classical), "Classical", "Rock").tolist()
    retag(library, {row: {"genre": [genre], "mood": []} for row, genre in enumerate(genres)})
    return library
