"""The catalog's artists and albums as a look-up knows them, and what the public says of each."""

import json
import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.library.catalog.albums import album_index
from qbd_desktop.library.catalog.catalog import TAGS, Catalog, Mask
from qbd_desktop.library.catalog.fields import distinct_values
from qbd_desktop.library.names import VARIOUS, artist_name_key, name_key, without_guests
from qbd_desktop.library.store.community import GUESSES, IDENTITIES, Tags, has_fetched
from qbd_desktop.library.store.database import Store, changes_to
from qbd_desktop.runtime.memo import memo
from qbd_desktop.tags.fields import TRACK_FIELDS

MUSICBRAINZ_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_PLACEHOLDERS = "[unknown]", "[anonymous]", "[traditional]", "[no artist]", "[dialogue]"


class Said(NamedTuple):
    """What the public says of artists, or of albums."""

    of_row: NDArray[np.int32]  # for each row of the catalog a place in the lists, or -1
    tags: list[Tags]
    texts: list[str]  # Wikipedia's introduction, or ""


class ArtistCredit(NamedTuple):
    key: str  # the ID, or else the folded name
    name: str
    id: str  # as the files give it, or ""


class AlbumCredit(NamedTuple):
    key: str  # an ID, or else the folded artist and title
    title: str
    artist: str
    group_id: str
    release_id: str


@memo(TAGS, until=changes_to("community"))
def said_of_artists(store: Store, catalog: Catalog) -> Said:
    query = f"""SELECT key, id, tags, introduction FROM ({IDENTITIES})
        JOIN community_artists ON id = artist_id WHERE tags != '{{}}' OR introduction != ''"""
    with store.reading() as db:
        found = db.execute(query).fetchall()
    if not found:
        return _nothing_said(catalog)
    of_row, credits = artist_credits(store, catalog)
    return _said(of_row, [each.key for each in credits], {row[0]: row[1:] for row in found})


@memo(TAGS, until=changes_to("community"))
def said_of_albums(store: Store, catalog: Catalog) -> Said:
    # Not those that were found by name, and are by another than the artist who was picked.
    query = """SELECT albums.key, tags FROM album_lookups albums LEFT JOIN artist_picks picks
        ON picks.key = substr(albums.key, 1, instr(albums.key, char(9)) - 1)
        WHERE tags != '{}' AND (picks.key IS NULL OR instr(artist_ids, picks.artist_id))"""
    with store.reading() as db:
        found = db.execute(query).fetchall()
    if not found:
        return _nothing_said(catalog)
    of_row, credits = album_credits(store, catalog)
    answers = {key: (key, tags, "") for key, tags in found}
    return _said(of_row, [each.key for each in credits], answers)


@memo(TAGS, until=changes_to("community"))
def by_guessed_artists(store: Store, catalog: Catalog) -> Mask:
    """The rows whose artist no ID, album or pick vouches for."""
    with store.reading() as db:
        query = f"SELECT key FROM ({IDENTITIES}) WHERE settled_by IN {GUESSES}"
        if not (keys := {key for (key,) in db.execute(query)}):
            return catalog.mask_of()
    of_row, credits = artist_credits(store, catalog)
    return np.array([*(each.key in keys for each in credits), False])[of_row]


@memo(TAGS)
def artist_credits(store: Store, catalog: Catalog) -> tuple[NDArray[np.int32], list[ArtistCredit]]:
    """Each row's own main artist, also on a compilation: a place in the list, or -1."""
    of_row, text = _credit_arrays(store, catalog, "artist")
    return of_row, [ArtistCredit(*each) for each in json.loads(text.tobytes())]


@memo(TAGS)
def album_credits(store: Store, catalog: Catalog) -> tuple[NDArray[np.int32], list[AlbumCredit]]:
    """The same for albums. A folder's name is part of a path, so only a tag makes an album."""
    of_row, text = _credit_arrays(store, catalog, "album")
    return of_row, [AlbumCredit(*each) for each in json.loads(text.tobytes())]


def main_artist(credit: str) -> str:
    """Without guests. "" for "Various Artists", "Unknown Artist" and "[traditional]"."""
    name = " ".join(without_guests(credit).split())
    key = artist_name_key(name)
    is_nobody = not key or key.replace(".", "") in VARIOUS or key in _PLACEHOLDERS
    return "" if is_nobody else name


def _ask_for_credits(store: Store, catalog: Catalog) -> None:
    with store.reading() as db:
        is_used = has_fetched(db)
    if is_used:
        _credit_arrays(store, catalog, "artist")
        _credit_arrays(store, catalog, "album")


@memo(TAGS, on_disk=_ask_for_credits)
def _credit_arrays(
    store: Store, catalog: Catalog, level: str
) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    numbers, credits = (_artists if level == "artist" else _albums)(store, catalog)
    distinct = {each.key: each for each in reversed(credits) if each}
    keys = sorted(distinct)
    place_of = {key: place for place, key in enumerate(keys)}
    places = np.array([place_of[each.key] if each else -1 for each in credits], np.int32)
    text = json.dumps([distinct[key] for key in keys])
    return places[numbers], np.frombuffer(text.encode(), np.uint8)


_Credits = tuple[NDArray[np.intp], list[ArtistCredit | AlbumCredit | None]]


def _artists(store: Store, catalog: Catalog) -> _Credits:
    name_of_row, spellings = catalog.tracks.distinct("artist", "album_artist")
    names = [main_artist(artist or album_artist) for artist, album_artist in spellings]
    id_of_row, ids = distinct_values(store, catalog, TRACK_FIELDS["artistid"], _first_id)
    pairs, numbers = np.unique(name_of_row * len(ids) + id_of_row, return_inverse=True)
    named = [(names[pair // len(ids)], ids[pair % len(ids)]) for pair in pairs.tolist()]
    return numbers, [
        ArtistCredit(given or artist_name_key(name), name, given) if name else None
        for name, given in named
    ]


def _albums(store: Store, catalog: Catalog) -> _Credits:
    index = album_index(catalog)

    def ids_in(field: str) -> list[str]:
        of_row, ids = distinct_values(store, catalog, TRACK_FIELDS[field], _first_id)
        of_album = np.zeros(len(index.albums), np.intp)
        np.maximum.at(of_album, index.numbers, of_row)
        return [ids[place] for place in of_album.tolist()]

    credits: list[ArtistCredit | AlbumCredit | None] = []
    albums = zip(index.albums, ids_in("releasegroupid"), ids_in("release"), strict=True)
    for album, group_id, release_id in albums:
        artist = main_artist(album.artist)
        key = group_id or release_id or f"{artist_name_key(artist)}\t{name_key(album.title)}"
        # A title alone, as on a compilation, does not tell which album is meant.
        is_known = album.is_tagged and (artist or group_id or release_id)
        credit = AlbumCredit(key, album.title, artist, group_id, release_id)
        credits.append(credit if is_known else None)
    return index.numbers, credits


def _first_id(text: str) -> str:
    found = MUSICBRAINZ_ID.search(text.lower())
    return found[0] if found else ""


def _nothing_said(catalog: Catalog) -> Said:
    return Said(np.full(len(catalog), -1, np.int32), [], [])


def _said(
    of_row: NDArray[np.int32], keys: list[str], answers: Mapping[str, tuple[str, str, str]]
) -> Said:
    """An answer is an ID, tags and a text. Keys that have the same share a place."""
    place_of: dict[tuple[str, str, str], int] = {}
    places = [place_of.setdefault(answers[k], len(place_of)) if k in answers else -1 for k in keys]
    tags = json.loads(f"[{','.join(tags for _, tags, _ in place_of)}]")
    return Said(np.array([*places, -1], np.int32)[of_row], tags, [text for *_, text in place_of])
