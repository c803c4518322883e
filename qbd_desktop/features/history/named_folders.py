"""The few folders that hold the files which another program's library names."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from qbd_desktop.features.teach.track_lists import path_in
from qbd_desktop.features.teach.xml_reader import MOST_DEPTH
from qbd_desktop.library.store.folders import Folder

_DRIVES = ("/Volumes", "/mnt", "/media", "/run", "/run/media", "/Users", "/home")
_ARTIST_AND_ALBUM = 2
_FEW = 8
Parts = tuple[str, ...]


def named_folders(locations: Iterable[str], known: list[Folder]) -> tuple[list[str], list[str]]:
    """Those that could be added to the library, and those that are not on this computer."""
    a_file_in = {path.rpartition("/")[0]: path for path in map(path_in, locations) if path}
    files = [
        PurePosixPath(path)
        for path in a_file_in.values()
        if (path.startswith("/") or path[1:3] == ":/")
        and path.count("/") < MOST_DEPTH
        and not any(Path(path).is_relative_to(folder.path) for folder in known)
    ]
    here, away = [], []
    # Those with the most music come first.
    for top, inside in sorted(_tops([f.parts for f in files], 0), key=lambda found: -len(found[1])):
        # A path from another kind of system would be taken as relative.
        is_here = Path(top).is_absolute() and os.path.isdir(top)
        if is_here and any(os.path.isfile(PurePosixPath(*parts)) for parts in inside):
            here.append(str(Path(top)))
        else:
            away.append(top)
    return here, away


def _tops(files: list[Parts], depth: int) -> Iterator[tuple[str, list[Parts]]]:
    """The files share `depth` names. A folder of a few deep ones holds collections, not artists."""
    if not files:
        return
    while all(len(parts) > depth + 1 and parts[depth] == files[0][depth] for parts in files):
        depth += 1
    top, below = PurePosixPath(*files[0][:depth]), defaultdict(list)
    for parts in files:
        if len(parts) > depth + 1:
            below[parts[depth]].append(parts)
    has_files = sum(map(len, below.values())) < len(files)
    is_deep = max(map(len, files)) > depth + _ARTIST_AND_ALBUM + 1
    is_too_wide = not depth or str(top) in ("/", "//", *_DRIVES) or Path.home().is_relative_to(top)
    if is_too_wide or (is_deep and len(below) <= _FEW and not has_files):
        for _, inside in sorted(below.items()):
            yield from _tops(inside, depth + 1)
    else:
        yield f"{top}/" if depth == 1 else str(top), files  # "G:" alone is a relative path
