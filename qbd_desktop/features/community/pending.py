"""What a look-up has yet to ask about."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.catalog.community import (
    AlbumCredit,
    ArtistCredit,
    album_credits,
    artist_credits,
)
from qbd_desktop.library.store.community import IDENTITIES
from qbd_desktop.library.store.database import Store

T = TypeVar("T")
TrackIds = NDArray[np.int64] | list[int] | None  # None stands for the whole library


class Pending(NamedTuple):
    albums: list[AlbumCredit]
    artists: list[ArtistCredit]
    articles: list[str]  # artists' IDs


def pending(store: Store, catalog: Catalog, track_ids: TrackIds = None) -> Pending:
    albums = credits_of(catalog, track_ids, *album_credits(store, catalog))
    artists = credits_of(catalog, track_ids, *artist_credits(store, catalog))
    query = f"""SELECT key, id FROM ({IDENTITIES})
        JOIN community_artists ON id = artist_id WHERE article IS NULL"""
    with store.reading() as db:
        asked_albums = {key for (key,) in db.execute("SELECT key FROM album_lookups")}
        asked_artists = {key for (key,) in db.execute("SELECT key FROM artist_lookups")}
        unread = dict(db.execute(query))
    return Pending(
        [album for album in albums if album.key not in asked_albums],
        [artist for artist in artists if artist.key not in asked_artists],
        sorted({unread[artist.key] for artist in artists if artist.key in unread}),
    )


def credits_of(
    catalog: Catalog, track_ids: TrackIds, of_row: NDArray[np.int32], credits: Sequence[T]
) -> list[T]:
    places = np.unique(of_row if track_ids is None else of_row[catalog.rows_of(track_ids)])
    return [credits[place] for place in places[places >= 0].tolist()]
