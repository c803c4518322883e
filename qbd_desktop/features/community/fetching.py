"""Asks for whatever has not been asked for, and saves each batch as it comes."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing

from qbd_desktop.features.community import musicbrainz, wikipedia
from qbd_desktop.features.community.client import Client
from qbd_desktop.features.community.namesakes import Clues, settle_again
from qbd_desktop.features.community.pending import TrackIds, pending
from qbd_desktop.features.community.settings import settings_of
from qbd_desktop.library.catalog.community import AlbumCredit, ArtistCredit
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import artist_name_key, artists_in
from qbd_desktop.library.store import community
from qbd_desktop.library.store.community import Artist, Identity
from qbd_desktop.library.store.database import Store
from qbd_desktop.runtime.progress import Progress

Found = dict[ArtistCredit, list[Artist]]


def fetch_pending(library: Library, track_ids: TrackIds) -> Iterator[Progress]:
    """Albums come first: their credits give IDs, which are cheaper to ask for than names."""
    store, catalog = library.store, library.catalog()
    with closing(Client(settings_of(store).mirror)) as client:
        albums, artists, _ = pending(store, catalog, track_ids)
        yield from _counted("Looking up albums", len(albums), _albums(client, store, albums))
        settle_again(store, catalog)
        steps = _artists(client, store, Clues(store, catalog), artists)
        yield from _counted("Looking up artists", len(artists), steps)
        ids = pending(store, catalog, track_ids).articles
        yield from _counted("Reading Wikipedia", len(ids), _articles(client, store, ids))


def fetch_artist(library: Library, artist_id: str) -> list[Artist]:
    with closing(Client(settings_of(library.store).mirror)) as client:
        return next(musicbrainz.artists_by_id(client, [artist_id]))[artist_id]


def _counted(label: str, total: int, steps: Iterable[int]) -> Iterator[Progress]:
    done, began = 0, time.monotonic()
    if total:
        yield Progress(label, 0, total)
        for step in filter(None, steps):
            done += step
            yield Progress(label, done, total, (time.monotonic() - began) * (total / done - 1))


def _albums(client: Client, store: Store, albums: Sequence[AlbumCredit]) -> Iterator[int]:
    for answers in musicbrainz.albums(client, albums):
        with store.writing() as db:
            community.save_albums(db, answers)
        yield len(answers)


def _articles(client: Client, store: Store, artist_ids: Sequence[str]) -> Iterator[int]:
    for articles in wikipedia.articles(client, artist_ids):
        with store.writing() as db:
            community.save_articles(db, articles)
        yield len(articles)


def _artists(
    client: Client, store: Store, clues: Clues, credits: Sequence[ArtistCredit]
) -> Iterator[int]:
    for found in _candidates(client, store, clues, credits):
        settled = {credit.key: clues.settle(credit, artists) for credit, artists in found.items()}
        with store.writing() as db:
            community.save_candidates(db, {each.key: artists for each, artists in found.items()})
            community.save_settled(db, settled)
        yield len(found)


def _candidates(
    client: Client, store: Store, clues: Clues, credits: Sequence[ArtistCredit]
) -> Iterator[Found]:
    """Each way of asking takes those that the ways before it did not find."""
    with store.reading() as db:
        picks = community.picks(db)
    left = dict.fromkeys(credits)

    def finished(found: Found) -> Found:
        found = {credit: artists for credit, artists in found.items() if artists}
        for credit in found:
            del left[credit]
        return found

    # Whoever picked one may pick again, so then the namesakes are wanted too.
    picked = {credit: [pick] for credit in left if (pick := picks.get(credit.key))}
    chosen = {c: a for found in _by_ids(client, picked) for c, a in found.items()}
    likely = {c: ids for c in left if c not in picked and (ids := clues.likely_ids(c))}
    yield from map(finished, _by_ids(client, likely))
    for other_names in (False, True):
        for found in _by_names(client, {credit: credit.name for credit in left}, other_names):
            for credit in found.keys() & chosen.keys():
                found[credit] = list({a.id: a for a in found[credit] + chosen[credit]}.values())
            yield finished(found)
    with store.reading() as db:
        known = community.identities(db)
        leaders = {credit: name for credit in left if (name := _leader(credit.name, known))}
        held = {
            credit: list(community.artists_by_id(db, _still_possible(identity)).values())
            for credit, name in leaders.items()
            if (identity := known.get(artist_name_key(name)))
        }
    yield finished(held)
    yield from map(finished, _by_names(client, {c: n for c, n in leaders.items() if c not in held}))
    yield {credit: [] for credit in left}


def _leader(credit: str, known: Mapping[str, object]) -> str:
    """Of "Count Basie & His Orchestra". One word, as in "Tom & Jerry", is too little to go by."""
    first, *others = artists_in(credit)
    is_name = " " in first or credit.startswith(f"{first};") or artist_name_key(first) in known
    return first if others and is_name else ""


def _still_possible(identity: Identity) -> list[str]:
    is_sure = identity.artist_id and identity.settled_by != "sound"
    return [identity.artist_id or ""] if is_sure else identity.candidates


def _by_ids(client: Client, ids: Mapping[ArtistCredit, list[str]]) -> Iterator[Found]:
    waiting, answers = dict(ids), dict[str, list[Artist]]()
    for batch in musicbrainz.artists_by_id(client, (each for own in ids.values() for each in own)):
        answers |= batch
        ready = [credit for credit, own in waiting.items() if answers.keys() >= {*own}]
        yield {c: [artist for each in waiting.pop(c) for artist in answers[each]] for c in ready}


def _by_names(
    client: Client, names: Mapping[ArtistCredit, str], other_names: bool = False
) -> Iterator[Found]:
    bearers = defaultdict(list)
    for credit, name in names.items():
        bearers[name].append(credit)
    for batch in musicbrainz.artists_by_name(client, bearers, other_names):
        yield {credit: artists for name, artists in batch.items() for credit in bearers[name]}
