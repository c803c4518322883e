"""An album or a selection as a track-by-track matrix."""

from dataclasses import dataclass

from qbd_desktop.errors import QbdError
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.groups import subject_of
from qbd_desktop.library.track import Track
from qbd_desktop.structure.similarity import Matrix

MOST_TRACKS = 1000


@dataclass(frozen=True)
class TrackMatrix:
    tracks: list[Track]
    matrix: Matrix  # one unit of each side is one track
    unheard: int


def compare_tracks(catalog: Catalog, rows: Rows) -> TrackMatrix:
    """By the measure that More Like This uses."""
    if len(rows) > MOST_TRACKS:
        raise QbdError(f"At most {MOST_TRACKS:,} tracks can be compared. Select fewer.")
    heard = rows[catalog.heard[rows]]
    if len(heard) < 2:
        raise QbdError("Comparing needs at least two tracks that QBD has listened to.")
    directions, side = catalog.sounds.directions[heard], (0, len(heard))
    matrix = Matrix(directions @ directions.T, side, side)
    return TrackMatrix([catalog.tracks[row] for row in heard], matrix, len(rows) - len(heard))


def compare_album(catalog: Catalog, track: Track) -> TrackMatrix:
    (row,) = catalog.rows_of([track.id]).tolist()
    return compare_tracks(catalog, subject_of(catalog, "album", row).rows)
