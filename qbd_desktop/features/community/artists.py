"""What is known of each of the library's artists, in the words that window and command show."""

from collections import defaultdict
from typing import NamedTuple
from urllib.parse import quote

import numpy as np

from qbd_desktop.errors import QbdError
from qbd_desktop.features.community.pending import TrackIds, credits_of
from qbd_desktop.features.community.spelling import match_key
from qbd_desktop.formatting import count
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.catalog.community import ArtistCredit, artist_credits, main_artist
from qbd_desktop.library.store.community import (
    GUESSES,
    IDENTITIES,
    Artist,
    Identity,
    artists_by_id,
    identities,
)
from qbd_desktop.library.store.database import Store

TAGS_SOURCE, TEXT_SOURCE = "MusicBrainz, CC BY-NC-SA 3.0", "Wikipedia, CC BY-SA 4.0"
_UNSURE = "settled_by IS NULL AND candidates != '[]'"
_IN_DOUBT = f"settled_by IN {(*GUESSES, 'you')} OR {_UNSURE}"
_TAGS_IN_A_LINE = 6
_HOW = {
    "id": "Known by the ID in your files.",
    "album": "Known by your albums.",
    "name": "A guess: the only artist of this name that was found.",
    "sound": "A guess: of several with this name, the one whose tags fit the sound.",
    "you": "Picked by you.",
}


class Profile(NamedTuple):
    credit: ArtistCredit
    identity: Identity | None  # None until it has been asked about
    artist: Artist | None
    candidates: list[Artist]  # the most tagged first

    @property
    def is_unsure(self) -> bool:
        return bool(self.identity and self.candidates and not self.identity.settled_by)

    @property
    def verdict(self) -> str:
        if not self.identity:
            return "Not looked up yet."
        if self.is_unsure and not self.candidates[1:]:
            return "Unsure: nothing shows that the only artist of this name is meant."
        if self.is_unsure:
            return f"Unsure which of {len(self.candidates)} artists with this name is meant."
        if not self.identity.settled_by:
            return "MusicBrainz has no artist of this name."
        return _HOW[self.identity.settled_by] if self.artist else "You picked none."


def profiles(store: Store, catalog: Catalog, track_ids: TrackIds = None) -> list[Profile]:
    """Of these tracks' artists, by name."""
    credits = credits_of(catalog, track_ids, *artist_credits(store, catalog))
    with store.reading() as db:
        known = identities(db, [credit.key for credit in credits])
        ids = {i for each in known.values() for i in (*each.candidates, each.artist_id) if i}
        artists = artists_by_id(db, ids)

    def profile(credit: ArtistCredit) -> Profile:
        if not (identity := known.get(credit.key)):
            return Profile(credit, None, None, [])
        own = {*identity.candidates, identity.artist_id or ""} & artists.keys()
        listed = sorted((artists[i] for i in own), key=lambda a: (-sum(a.tags.values()), a.id))
        return Profile(credit, identity, artists.get(identity.artist_id or ""), listed)

    return sorted(map(profile, credits), key=lambda each: match_key(each.credit.name))


def profiles_named(found: list[Profile], name: str) -> list[Profile]:
    key = match_key(main_artist(name))
    if not (named := [each for each in found if match_key(each.credit.name) == key]):
        raise QbdError(f"The library has no artist named “{name}”.")
    return named


def tracks_by(store: Store, catalog: Catalog, profile: Profile) -> list[int]:
    of_row, credits = artist_credits(store, catalog)
    places = [place for place, each in enumerate(credits) if each.key == profile.credit.key]
    return catalog.ids[np.isin(of_row, places)].tolist()


def in_doubt(store: Store, catalog: Catalog) -> list[tuple[Profile, list[int]]]:
    """With their tracks' ids: the unsure, then the guessed, and then those that were picked."""
    keys = _keys(store, _IN_DOUBT)
    of_row, credits = artist_credits(store, catalog)
    rows = np.flatnonzero(np.array([*(each.key in keys for each in credits), False])[of_row])
    tracks = defaultdict(list)
    for place, track_id in zip(of_row[rows].tolist(), catalog.ids[rows].tolist(), strict=True):
        tracks[credits[place]].append(track_id)
    found = profiles(store, catalog, catalog.ids[rows])
    found.sort(key=lambda each: (each.identity and each.identity.settled_by) or "")
    return [(profile, tracks[profile.credit]) for profile in found]


def count_unsure(store: Store, catalog: Catalog) -> int:
    return _count(store, catalog, _UNSURE)


def count_in_doubt(store: Store, catalog: Catalog) -> int:
    return _count(store, catalog, _IN_DOUBT)


def _count(store: Store, catalog: Catalog, which: str) -> int:
    keys = _keys(store, which)
    return sum(each.key in keys for each in artist_credits(store, catalog)[1]) if keys else 0


def _keys(store: Store, which: str) -> set[str]:
    with store.reading() as db:
        return {key for (key,) in db.execute(f"SELECT key FROM ({IDENTITIES}) WHERE {which}")}


def summary(found: list[Profile]) -> str:
    known, unsure = sum(bool(each.artist) for each in found), sum(e.is_unsure for e in found)
    text = f"Found {known:,} of {count(len(found), 'artist')}."
    return f"{text} Unsure of {unsure:,}." if unsure else text


def best_tags(artist: Artist) -> str:
    return ", ".join(list(artist.tags)[:_TAGS_IN_A_LINE]) or "no tags"


def musicbrainz_page(artist: Artist | None) -> str:
    return f"https://musicbrainz.org/artist/{artist.id}" if artist else "https://musicbrainz.org"


def wikipedia_page(artist: Artist) -> str | None:
    title = quote((artist.article or "").replace(" ", "_"), safe="")
    return f"https://en.wikipedia.org/wiki/{title}" if title else None
