"""Who is who: by the IDs in the files, then by albums, then by whose tags fit the sound."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from qbd_desktop.features.community.spelling import match_key
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.catalog.community import ArtistCredit, album_credits, artist_credits
from qbd_desktop.library.catalog.sampling import sample_of
from qbd_desktop.library.store import community
from qbd_desktop.library.store.community import GUESSES, Artist, Identity, SettledBy, Tags
from qbd_desktop.library.store.database import Store
from qbd_desktop.meaning.chances import Word, evidence_for
from qbd_desktop.meaning.learning.public_tags import genre_ending
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.traits import Floats, scores, traits_of, unit_spread

_MARGIN = 0.5  # in standard deviations of ordinary music
_MOST_TRACKS = 100


class Clues:
    """What the library holds that tells its artists from their namesakes."""

    def __init__(self, store: Store, catalog: Catalog) -> None:
        self._catalog = catalog
        self._of_row, artists = artist_credits(store, catalog)
        self._places = {artist.key: place for place, artist in enumerate(artists)}
        self._ids_of_name: dict[str, set[str]] = defaultdict(set)
        names = [match_key(artist.name) for artist in artists]
        for name, artist in zip(names, artists, strict=True):
            self._ids_of_name[name] |= {artist.id} - {""}
        with store.reading() as db:
            answers = community.album_answers(db)
        album_of_row, albums = album_credits(store, catalog)
        self._credited: dict[str, Counter[str]] = defaultdict(Counter)
        for own, place in set(zip(self._of_row.tolist(), album_of_row.tolist(), strict=True)):
            answer = min(own, place) >= 0 and answers.get(albums[place].key)
            if answer and match_key(albums[place].artist) == names[own]:
                self._credited[artists[own].key].update(answer.artist_ids)

    def likely_ids(self, credit: ArtistCredit) -> list[str]:
        """Those that the files or the albums point to, which spare a search by name."""
        if credit.id:
            return [credit.id]
        return sorted({*self._credited[credit.key], *self._ids_of_name[match_key(credit.name)]})

    def settle(self, credit: ArtistCredit, candidates: Sequence[Artist]) -> Identity:
        """Each kind of clue narrows the candidates down, until one is left."""
        ids = [artist.id for artist in candidates]
        clues: list[tuple[SettledBy, Mapping[str, int]]] = [
            ("id", {credit.id: 1}),
            ("album", self._credited[credit.key]),
            ("id", dict.fromkeys(self._ids_of_name[match_key(credit.name)], 1)),
        ]
        for kind, votes in clues:
            if most := max((votes.get(artist.id, 0) for artist in candidates), default=0):
                candidates = [artist for artist in candidates if votes.get(artist.id) == most]
                if len(candidates) == 1:
                    return Identity(ids, candidates[0].id, kind)
        fitting = self._by_sound(credit, candidates) if candidates else None
        if not fitting:
            return Identity(ids, None, None)
        return Identity(ids, fitting, "sound" if candidates[1:] else "name")

    def _by_sound(self, credit: ArtistCredit, candidates: Sequence[Artist]) -> str | None:
        """By the ear alone, since what was learnt may rest on an earlier answer."""
        rows = np.flatnonzero((self._of_row == self._places[credit.key]) & self._catalog.heard)
        if not len(rows):
            return None
        traits = traits_of(self._catalog.sounds.take(sample_of(rows, _MOST_TRACKS)))
        fits = [_fit(artist.tags, traits) for artist in candidates]
        best, *others = sorted(fits, reverse=True)
        # Even the only one may be a stranger, since MusicBrainz lacks many a local band.
        least = max(*others, 0) + _MARGIN if others else 0
        return candidates[fits.index(best)].id if best > least else None


def settle_again(store: Store, catalog: Catalog) -> bool:
    """Since they were asked about, more albums may have come, and more tracks been heard.
    It sends nothing, and says whether anything changed."""
    settled, clues = {}, Clues(store, catalog)
    with store.reading() as db:
        known = community.identities(db)
        for credit in artist_credits(store, catalog)[1]:
            if (before := known.get(credit.key)) and before.settled_by in (None, *GUESSES):
                candidates = list(community.artists_by_id(db, before.candidates).values())
                if (now := clues.settle(credit, candidates))[1:] != before[1:]:
                    settled[credit.key] = now
    if settled:
        with store.writing() as db:
            community.save_settled(db, settled)
    return bool(settled)


def _fit(tags: Tags, traits: Floats) -> float:
    """The tracks' mean standard score for the tags together. An artist with no tag that can be
    heard may be the one all the same, so it is a little harder to beat than ordinary music."""
    profiles = [
        votes * Word(tag, entry.kind, entry, evidence_for(entry)).profile
        for tag, votes in tags.items()
        if (entry := lexicon().find(tag) or genre_ending(tag))
    ]
    if not (profile := np.sum(profiles, axis=0)).any():
        return _MARGIN
    return float(scores(traits, unit_spread(profile)[None]).mean())
