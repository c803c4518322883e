"""`qbd basis`."""

from pathlib import Path

import numpy as np

from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import Options, between, emit, open_library
from qbd_desktop.cli.explore.common import heard_rows_in, track_line, track_record
from qbd_desktop.errors import QbdError
from qbd_desktop.features.explore import basis as bases
from qbd_desktop.features.words.chances import track_words


def register(commands: Commands) -> None:
    parser = commands.add("basis", _basis)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="tracks to describe")
    parser.add_argument("--size", type=between(1, 100), metavar="R", help="how many words")


def _basis(options: Options) -> None:
    library = open_library(options)
    words = track_words(library, catalog := library.catalog())
    if not (basis := bases.basis_of(words, options.size or bases.BASIS_SIZE)):
        raise QbdError("A basis needs at least two different tracks that QBD has heard.")
    if options.files:
        for row in heard_rows_in(catalog, options.files):
            track, fits = catalog.tracks[row], words.chances(np.array([row])).backed()[0]
            found = {words.words[column].name: round(float(fits[column]), 3) for column in basis}
            line = ", ".join(f"{word} {fit:.2f}" for word, fit in found.items())
            emit(options, {**track_record(track), "basis": found}, track_line(track), f"  {line}")
        return
    groundings, tested = bases.groundings_of(words).tolist(), bases.measured_groundings(words)
    for column in basis:
        word, grounding = words.words[column].name, groundings[column]
        measured = bool(tested[column])
        record = {"word": word, "grounding": round(grounding, 3), "measured": measured}
        emit(options, record, f"{grounding:4.0%} {'measured' if measured else 'assumed '}  {word}")
