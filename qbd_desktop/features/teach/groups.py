"""Which tracks share an artist or an album."""

import numpy as np

from qbd_desktop.library.catalog import Catalog, Rows

_NAMELESS = ("", "unknown", "unknown artist", "unknown album", "various", "various artists")


def artists_of(catalog: Catalog) -> Rows:
    """A number for each row. Tracks without an artist are grouped by album, or stand alone."""
    return _numbered(
        [track.artist or track.album_artist or track.album for track in catalog.tracks], True
    )


def albums_of(catalog: Catalog) -> Rows:
    """One artist's tracks on one album, or all of that artist's that name no album."""
    albums = _numbered([track.album for track in catalog.tracks], False)
    pairs = catalog.from_tags(artists_of) * (albums.max(initial=0) + 1) + albums
    return np.unique(pairs, return_inverse=True)[1]


def _numbered(names: list[str], blanks_apart: bool) -> Rows:
    folded = dict.fromkeys(_NAMELESS, 0)
    known = {name: folded.setdefault(name.casefold(), len(folded)) for name in dict.fromkeys(names)}
    numbers = np.fromiter(map(known.__getitem__, names), np.intp, len(names))
    if blanks_apart:
        blank = np.flatnonzero(numbers == 0)
        numbers[blank] = len(folded) + np.arange(len(blank))
    return numbers
