"""Editing playlists. A position counts from 0, through the tracks that a playlist shows."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from qbd_desktop.errors import QbdError
from qbd_desktop.features.playlists.ordering import smoothest_order
from qbd_desktop.features.teach.track_finder import NoMatch, TrackFinder
from qbd_desktop.features.teach.track_lists import MOST_BYTES, parse_playlist
from qbd_desktop.formatting import count
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import displayable
from qbd_desktop.library.store.playlists import (
    Playlist,
    PlaylistEntry,
    all_playlists,
    find_playlist,
    get_playlist,
    keep_playlist,
    keep_recovered_order,
)
from qbd_desktop.textfiles import read_text

Entries = list[PlaylistEntry]
_MOST_BRIEFS = 5  # delivering searches for each


def list_playlists(library: Library) -> list[Playlist]:
    return [_in_order(library, playlist) for playlist in all_playlists(library.store)]


def open_playlist(library: Library, which: str | int) -> Playlist:
    return _in_order(library, get_playlist(library.store, which))


def new_playlist(
    library: Library, name: str, track_ids: ArrayLike = (), brief: str = ""
) -> Playlist:
    playlist = Playlist(name, tuple(_entries_for(library, track_ids)))
    return keep_playlist(library.store, _with_brief(playlist, brief), f"making “{name}”")


def add_tracks(
    library: Library,
    which: str | int,
    track_ids: ArrayLike,
    before: int | None = None,
    brief: str = "",
) -> Playlist:
    """At the end, unless `before` a position. Adding to a new name makes that playlist.
    `brief` is the search that found them."""
    if isinstance(which, str) and not find_playlist(library.store, which):
        return new_playlist(library, which, track_ids, brief)
    new, playlist = _entries_for(library, track_ids), open_playlist(library, which)

    def add(shown: Entries) -> Entries:
        place = len(shown) if before is None else before
        return shown[:place] + new + shown[place:]

    return _edit(
        library, _with_brief(playlist, brief), f"adding {count(len(new), 'track')} to", add
    )


def remove_tracks(library: Library, playlist: Playlist, positions: Sequence[int]) -> Playlist:
    chosen = _checked(playlist, positions)

    def remove(shown: Entries) -> Entries:
        return [entry for position, entry in enumerate(shown) if position not in chosen]

    return _edit(library, playlist, f"removing {count(len(chosen), 'track')} from", remove)


def move_tracks(
    library: Library, playlist: Playlist, positions: Sequence[int], first: int
) -> Playlist:
    """They end up together, in their own order, from the position `first`."""
    chosen = _checked(playlist, positions)

    def move(shown: Entries) -> Entries:
        rest = [entry for position, entry in enumerate(shown) if position not in chosen]
        return rest[:first] + [shown[position] for position in sorted(chosen)] + rest[first:]

    return _edit(library, playlist, f"moving {count(len(chosen), 'track')} in", move)


def smooth_playlist(library: Library, playlist: Playlist, mix: bool = False) -> Playlist:
    catalog = library.catalog()
    if len(rows := catalog.rows_of(playlist.track_ids)) != len(playlist.track_ids):
        raise _changed(playlist)
    order = smoothest_order(library.store, catalog, rows, mix).tolist()
    return _edit(library, playlist, "reordering", lambda shown: [shown[place] for place in order])


def rename_playlist(library: Library, which: str | int, name: str) -> Playlist:
    playlist = open_playlist(library, which)
    with library.store.writing():
        renamed = replace(get_playlist(library.store, playlist.id), name=name)
        return keep_playlist(library.store, renamed, f"renaming “{playlist.name}”")


def remarks_on(playlist: Playlist) -> list[str]:
    remarks = []
    if gone := sum(not entry.track_id for entry in playlist.entries):
        remarks.append(f"Not shown, because no longer in the library: {count(gone, 'track')}.")
    if playlist.is_unordered:
        remarks.append(f"In the order of its file names, until {playlist.source} can be read.")
    return remarks


def _edit(
    library: Library, playlist: Playlist, action: str, change: Callable[[Entries], Entries]
) -> Playlist:
    """Entries that have left the library keep their places, for when they come back."""
    entries = change([entry for entry in playlist.entries if entry.track_id])
    for position, entry in enumerate(playlist.entries):
        if not entry.track_id:
            entries.insert(position, entry)
    if tuple(entries) == playlist.entries:
        return playlist
    with library.store.writing():
        if get_playlist(library.store, playlist.id).version != playlist.version:
            raise _changed(playlist)
        edited = replace(playlist, entries=tuple(entries))
        return keep_playlist(library.store, edited, f"{action} “{playlist.name}”")


def _with_brief(playlist: Playlist, brief: str) -> Playlist:
    briefs = dict.fromkeys(filter(None, (" ".join(displayable(brief).split()), *playlist.briefs)))
    return replace(playlist, briefs=(*briefs,)[:_MOST_BRIEFS])


def _changed(playlist: Playlist) -> QbdError:
    return QbdError(
        f"“{playlist.name}” has just been changed elsewhere. Look at it, and try again."
    )


def _checked(playlist: Playlist, positions: Sequence[int]) -> set[int]:
    size = len(playlist.track_ids)
    for position in positions:
        if not 0 <= position < size:
            has = count(size, "track")
            raise QbdError(f"“{playlist.name}” has {has}, so there is no number {position + 1}.")
    return set(positions)


def _entries_for(library: Library, track_ids: ArrayLike) -> Entries:
    catalog = library.catalog()
    return list(map(PlaylistEntry.of, catalog.tracks.take(catalog.rows_of(track_ids))))


def _in_order(library: Library, playlist: Playlist) -> Playlist:
    """An import of format 5 takes its order and its repeats from its file, if that can be read."""
    if not (playlist.is_unordered and playlist.source):
        return playlist
    try:
        mentions = parse_playlist(read_text(source := Path(playlist.source), MOST_BYTES))
    except QbdError:
        return playlist
    catalog, rows = library.catalog(), list[int]()
    finder = TrackFinder(catalog, source.parent)
    for mention in mentions:
        with suppress(NoMatch):
            rows += finder.rows_for(mention)
    entry_of = {entry.track_id: entry for entry in playlist.entries}
    named = catalog.ids[np.array(rows, np.intp)].tolist()
    entries = [entry_of[track_id] for track_id in named if track_id in entry_of]
    placed = set(entries)
    entries += [entry for entry in playlist.entries if entry not in placed]
    recovered = replace(playlist, entries=tuple(entries), is_unordered=False)
    keep_recovered_order(library.store, recovered)
    return recovered
