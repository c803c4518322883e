"""Keeping every playlist and saved search in some folders as M3U8.

Each file ends in a seal: a checksum of this library's identity, the file's name and its text. Only
a file whose seal holds is replaced or removed, so one that a person edits or renames is theirs.
"""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import numpy as np

from qbd_desktop.disk import saving
from qbd_desktop.errors import QbdError
from qbd_desktop.features.playlists.editing import list_playlists
from qbd_desktop.features.playlists.m3u import playlist_text
from qbd_desktop.features.search.saved import SavedSearch, saved_searches
from qbd_desktop.file_names import file_stem
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.fields import HISTORY_FIELDS
from qbd_desktop.library.catalog.history import history_stamp
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import displayable
from qbd_desktop.library.store.database import changes_to
from qbd_desktop.library.store.folders import covers, list_folders
from qbd_desktop.library.store.mirrors import Mirror, list_mirrors
from qbd_desktop.library.store.playlists import folded, take_name
from qbd_desktop.runtime.locks import file_lock

Lists = list[tuple[str, Rows | None]]  # no rows: its file stays as it is

_SUFFIX = ".m3u8"
_SEAL = b"#QBD-MIRROR:"
_STATE_FILE = "mirror.state"
_LOCK_SECONDS = 60


class _State(NamedTuple):
    """What the mirrors were made from."""

    library: str = ""
    folders: str = ""
    history: str = ""
    by_history: Sequence[str] = ()  # the saved searches that a play or a star can change


def pending_change(library: Library) -> str:
    """Empty if the mirrors are current, and otherwise a text that is new after each change."""
    if not (mirrors := list_mirrors(library.store)):
        return ""
    now, kept = _state(library, mirrors), _kept_state(library)
    if not kept.by_history:
        now = now._replace(history=kept.history)
    return "" if now == kept._replace(by_history=()) else str(now)


def refresh_mirrors(library: Library) -> list[str]:
    """Returns what went wrong. A mirror that is out of reach waits until it is back."""
    problems: list[str] = []
    try:
        with file_lock(library.folder / "mirror.lock", _LOCK_SECONDS):
            mirrors, kept = list_mirrors(library.store), _kept_state(library)
            state, by_history = _state(library, mirrors), list[str]()
            is_same = (state.library, state.folders) == (kept.library, kept.folders)
            only = kept.by_history if is_same and state.history != kept.history else ()
            if reachable := [mirror for mirror in mirrors if mirror.is_reachable]:
                catalog = library.catalog()
                lists = _lists(library, catalog, only, by_history, problems)
                for mirror in reachable:
                    problems += _write(library, catalog, mirror, lists)
            # A drive that came meanwhile has yet to be written to.
            if reachable == [mirror for mirror in mirrors if mirror.is_reachable]:
                state = state._replace(folders=_folder_states(mirrors), by_history=by_history)
                (library.folder / _STATE_FILE).write_text(json.dumps(state))
    except (OSError, QbdError) as error:
        problems.append(f"The playlists could not be mirrored. {error}")
    return problems


def _kept_state(library: Library) -> _State:
    with suppress(OSError, ValueError):
        return _State(*json.loads((library.folder / _STATE_FILE).read_bytes()))
    return _State()


def _state(library: Library, mirrors: list[Mirror]) -> _State:
    """With the day, for searches such as "added this week"."""
    changes = f"{changes_to('anything')(library)} {date.today()}"
    return _State(changes, _folder_states(mirrors), str(history_stamp(library.store)))


def _folder_states(mirrors: list[Mirror]) -> str:
    found = (os.stat(mirror.folder) if mirror.is_reachable else None for mirror in mirrors)
    return str([status and (status.st_mtime_ns, status.st_ctime_ns) for status in found])


def _lists(
    library: Library,
    catalog: Catalog,
    only: Sequence[str],
    by_history: list[str],
    problems: list[str],
) -> Lists:
    """With `only`, just those searches are answered. It adds to the last two arguments."""
    lists: Lists = [
        (each.name, None if only else catalog.rows_of(each.track_ids))
        for each in list_playlists(library)
    ]
    for search in saved_searches(library.store):
        rows = None
        try:
            if not only or search.name in only:
                rows, fields = _good_matches(library, catalog, search)
                if not fields.isdisjoint(HISTORY_FIELDS):
                    by_history.append(search.name)
        except QbdError as error:
            problems.append(f"The saved search “{search.name}” was not mirrored. {error}")
        lists.append((search.name, rows))
    is_kept = ~_is_deleted(library, catalog)
    return [(name, None if rows is None else rows[is_kept[rows]]) for name, rows in lists]


def _is_deleted(library: Library, catalog: Catalog) -> np.ndarray:
    """Gone from a library's folder that has other music. An unplugged drive takes that folder
    with it, or leaves an empty mount point or a dead link."""
    is_deleted = np.zeros(len(catalog), bool)
    if not len(away := np.flatnonzero(catalog.offline)):
        return is_deleted
    online = {*catalog.tracks.values("folder", np.flatnonzero(~catalog.offline))}
    folders = list_folders(library.store)
    folders = [f for f in folders if any(Path(each).is_relative_to(f.path) for each in online)]

    @cache
    def is_on_its_drive(folder: Path) -> bool:
        if not covers(folders, folder):
            return False
        with suppress(OSError):
            return bool(os.listdir(folder))
        return not os.path.lexists(folder) and is_on_its_drive(folder.parent)

    is_deleted[away] = [
        is_on_its_drive(Path(track.folder)) and not os.path.lexists(track.path)
        for track in catalog.tracks.take(away)
    ]
    return is_deleted


def _good_matches(library: Library, catalog: Catalog, saved: SavedSearch) -> tuple[Rows, set[str]]:
    """With the fields that it filters or sorts by."""
    # Most commands only ask whether a change is pending, and the search is slow to load.
    from qbd_desktop.features.explore.like_search import search_like
    from qbd_desktop.features.explore.saved_views import in_saved_order, within_ranges
    from qbd_desktop.features.search.ordering import FIELDS

    allowed = within_ranges(library, catalog, saved)
    results = search_like(library, catalog, saved.query, saved.like, allowed)
    fields = {each.field for each in results.query.filters}
    if saved.sort in FIELDS:
        fields.add(FIELDS[saved.sort].name)
    return in_saved_order(library, results, saved).good_rows, fields


def _write(library: Library, catalog: Catalog, mirror: Mirror, lists: Lists) -> Iterator[str]:
    """Yields what went wrong."""
    folder, sealed = mirror.folder, partial(_sealed, changes_to("identity")(library))
    try:
        names = [name for name in os.listdir(folder) if name.lower().endswith(_SUFFIX)]
    except OSError as error:
        yield f"Cannot read the mirror {folder}: {error.strerror}."
        return

    def own_content(name: str) -> bytes | None:
        with suppress(OSError):
            if (path := folder / name).is_file() and not path.is_symlink():
                content = path.read_bytes()
                return content if content == sealed(name, content.rpartition(_SEAL)[0]) else None
        return None

    own = {name for name in names if own_content(name)}
    taken = {folded(name) for name in names if name not in own}
    wanted = {take_name(file_stem(displayable(name)), taken, _SUFFIX): rows for name, rows in lists}
    # First, since a disk may take a name with other capitals for the same file.
    for name in own:
        try:
            if displayable(name) not in wanted:
                (folder / name).unlink()
        except OSError as error:
            yield f"Cannot remove {folder / name}: {error.strerror}."
    within = _relative_within(folder)
    for name, rows in wanted.items():
        if rows is None:
            continue
        text = playlist_text(catalog.tracks.take(rows), folder, within)
        content, held = sealed(name, text.encode(errors="replace")), own_content(name)
        try:
            if content != held and (held or not os.path.lexists(folder / name)):
                with saving(folder / name) as draft, draft.open("wb") as file:
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())  # or pulling the drive out could break the seal
        except QbdError as error:
            yield str(error)


def _sealed(identity: int, name: str, text: bytes) -> bytes:
    checksum = sha256(f"{identity} {displayable(name)}\n".encode() + text).hexdigest()
    return text + _SEAL + f"{checksum[:32]}\n".encode()


def _relative_within(folder: Path) -> str:
    """The highest folder that travels with the mirror, and that ".." leads to. It is not the
    system's root, which other drives lie under."""
    for top in (folder, *folder.parents):
        if os.path.ismount(top) or os.path.islink(top) or top.parent == Path("/"):
            break
    return os.path.join(displayable(str(top)), "")
