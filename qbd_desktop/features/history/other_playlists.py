"""Brings another program's playlists in, or up to date, and leaves alone what was edited here."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from qbd_desktop.features.history.matching import Match
from qbd_desktop.features.history.other_library import OtherLibrary
from qbd_desktop.features.history.report import PlaylistOutcome
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.names import name_key
from qbd_desktop.library.store import imports, playlists
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.playlists import Playlist, PlaylistEntry, Sourced
from qbd_desktop.library.track import Track


class Origin(NamedTuple):
    library: str
    id: str
    folders: str
    name: str
    rank: int  # among its namesakes there

    @classmethod
    def of(cls, playlist: Sourced) -> "Origin":
        """Its source is the program's name, a slash, and this as JSON."""
        return cls(*json.loads(playlist.source.partition("/")[2]))


# From the surest down. An ID finds a playlist after a renaming, but not every program keeps IDs.
_WAYS_TO_KNOW: tuple[Callable[[Origin], object], ...] = (
    lambda origin: origin.id and (origin.id, origin.name),
    lambda origin: origin._replace(id=""),
    lambda origin: origin.id and (origin.id, origin.library),
)


def bring_playlists(
    store: Store,
    catalog: Catalog,
    other: OtherLibrary,
    matches: Mapping[str, Match],
    run: imports.Run,
) -> list[PlaylistOutcome]:
    """In the caller's transaction."""
    here = {playlist.id: playlist for playlist in playlists.all_playlists(store)}
    by_name = {name_key(playlist.name): playlist for playlist in here.values()}
    origins, namesakes = _origins(other), Counter(name_key(each.name) for each in other.playlists)
    earlier = _paired(origins, playlists.with_sources(store, f"{other.program}/"))
    claimed = {found.id for found in earlier.values()}
    keep, outcomes, words = playlists.keeper_for(store, run.id), [], dict[str, set[int]]()
    for theirs, origin in zip(other.playlists, origins, strict=True):
        found = [matches[key].rows for key in theirs.keys if key in matches]
        rows = [row for each in found for row in each]
        name = theirs.name.strip() or "Playlist"
        if theirs.folders and namesakes[name_key(theirs.name)] > 1:
            name = f"{theirs.folders[-1]} – {name}"
        old, ids = earlier.get(origin), catalog.ids[rows].tolist()
        own = here.get(old.id) if old else by_name.get(name_key(name))
        is_renamed = old and Origin.of(old).name != theirs.name
        is_same = own and own.track_ids.tolist() == ids and (old or own.id not in claimed)
        if not rows and (theirs.keys or not old):
            outcome = "with no track found" if theirs.keys else "empty"
        elif old and old.is_edited:
            outcome = "kept as edited here" if own else "deleted here"
        elif own and is_same and not is_renamed:
            name, outcome = own.name, "unchanged"
        else:
            name = own.name if own and old and not is_renamed else name
            entries = tuple(map(PlaylistEntry.of, catalog.tracks.take(rows)))
            source = f"{other.program}/{json.dumps(origin)}"
            name = keep(Playlist(name, entries, source, old.id if old else 0))
            outcome = "updated" if old else "new"
        if theirs.name and (rows or not theirs.keys):
            words.setdefault(theirs.name, set()).update(rows)
        outcomes.append(PlaylistOutcome(name, len(found), len(theirs.keys), outcome))

    def tracks(rows: set[int]) -> Iterator[Track]:
        yield from catalog.tracks.take(sorted(rows))

    with store.writing() as db:
        imports.save_texts(db, run, {name: tracks(rows) for name, rows in words.items()})
    return outcomes


def _origins(other: OtherLibrary) -> list[Origin]:
    seen, origins = Counter[tuple[str, str]](), []
    for playlist in other.playlists:
        seen[place := ("/".join(playlist.folders), playlist.name)] += 1
        origins.append(Origin(other.id, playlist.id, *place, seen[place]))
    return origins


def _paired(origins: list[Origin], earlier: list[Sourced]) -> dict[Origin, Sourced]:
    """What each became before."""
    unpaired, pairs = {Origin.of(each): each for each in earlier}, {}
    for key in _WAYS_TO_KNOW:
        known = {key(origin): origin for origin in unpaired}
        for origin in origins:
            if origin not in pairs and key(origin) and (old := known.pop(key(origin), None)):
                pairs[origin] = unpaired.pop(old)
    return pairs
