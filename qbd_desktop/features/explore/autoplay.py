"""What to play when the queue runs out: music like what has just been played."""

from collections.abc import Sequence

import numpy as np

from qbd_desktop.dsp import unit
from qbd_desktop.features.explore.never_in_mixes import never_in_mixes
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.catalog.copies import copies_of, without_duplicates
from qbd_desktop.library.catalog.folds import learning_artists
from qbd_desktop.library.library import Library

# The last track counts most, and those before it keep the music from drifting far.
_FADING = 0.6 ** np.arange(5)
_SAME_ARTIST_COST = 0.1  # of a cosine
_SHORTEST = 20.0  # seconds; a jingle or a sound effect only follows others of its kind


def similar_track(library: Library, catalog: Catalog, played_ids: Sequence[int]) -> int | None:
    """The id of the nearest track of which no copy has been played. The latest comes last."""
    played = catalog.rows_of(played_ids)
    recent = played[catalog.heard[played]][::-1][: len(_FADING)]
    if not len(recent):
        return None
    directions, artists = catalog.sounds.directions, learning_artists(catalog)
    aim = _FADING[: len(recent)] @ directions[recent]
    scores = directions @ unit(aim).astype(np.float32)
    scores -= _SAME_ARTIST_COST * np.isin(artists, artists[recent[:2]])
    wanted = catalog.heard & ~catalog.offline & ~never_in_mixes(library, catalog)
    wanted &= ~copies_of(library.store, catalog).of(played)
    wanted &= catalog.durations >= min(_SHORTEST, catalog.durations[recent[0]] / 2)
    rows, _ = without_duplicates(library.store, catalog, np.flatnonzero(wanted))
    return int(catalog.ids[rows[scores[rows].argmax()]]) if len(rows) else None
