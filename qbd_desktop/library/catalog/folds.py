"""Which tracks a test of learning must keep together: those of one artist, or one album."""

import numpy as np

from qbd_desktop.library.catalog.albums import albums_by_tag, or_alone
from qbd_desktop.library.catalog.catalog import TAGS, Catalog, Rows
from qbd_desktop.library.catalog.groups import groups_of
from qbd_desktop.library.catalog.track_columns import numbered
from qbd_desktop.runtime.memo import memo


@memo(TAGS, on_disk=True)
def learning_artists(catalog: Catalog) -> Rows:
    """What a test keeps apart: the artist, or else the album, or else the track."""
    artists, albums = groups_of(catalog, "artist"), albums_by_tag(catalog)
    by_album = np.where(albums >= 0, albums + len(artists), -1)
    known = np.where(artists.numbers >= 0, artists.numbers, by_album)
    # In order of appearance, so that a new artist leaves the others in their folds.
    known[known >= 0] = numbered(known[known >= 0].tolist())[0]
    return or_alone(known)


@memo(TAGS, on_disk=True)
def learning_albums(catalog: Catalog) -> Rows:
    """One artist's tracks on one album, or all of that artist's that name no album."""
    albums = albums_by_tag(catalog) + 1
    pairs = learning_artists(catalog) * (albums.max(initial=0) + 1) + albums
    return np.unique(pairs, return_inverse=True)[1]
