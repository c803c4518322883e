"""Writing tracks as an M3U8 playlist."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path

from qbd_desktop.disk import write_text
from qbd_desktop.library.names import displayable
from qbd_desktop.library.track import Track

# Control characters, line breaks, and bytes that are not UTF-8. Odd spaces are fine.
_UNWRITABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
# VLC reads every line as an address, where these have a meaning. It and Navidrome take a "file:"
# address for a full path. A relative one stays plain, since few others undo its escapes.
_ADDRESS_SYNTAX = re.compile(r"[#?]|%[0-9a-fA-F]{2}")


def playlist_text(
    tracks: Iterable[Track], relative_to: Path | None = None, within: str = ""
) -> str:
    """Only the paths that start with `within` are made relative."""
    lines = ["#EXTM3U"]
    for track in tracks:
        name = " ".join(" - ".join(filter(None, (track.artist, track.title))).split())
        lines.append(f"#EXTINF:{round(track.duration or -1)},{name}")
        # The format has no spans. VLC and its kin read these; others play the whole image.
        if track.start:
            lines.append(f"#EXTVLCOPT:start-time={track.start:.3f}")
        if track.end is not None:
            lines.append(f"#EXTVLCOPT:stop-time={track.end:.3f}")
        folder = relative_to if displayable(track.path).startswith(within) else None
        lines.append(_location(track.path, folder))
    return "\n".join(lines) + "\n"


def write_playlist(path: Path, tracks: Iterable[Track], relative: bool = False) -> None:
    folder = Path(os.path.abspath(path)).parent if relative else None
    write_text(path, playlist_text(tracks, folder))


def plain_name(name: str) -> str:
    """For a new file, so that every player finds it from a playlist."""
    return _ADDRESS_SYNTAX.sub(lambda found: f"_{found[0][1:]}", name.replace("#", "♯"))


def _location(path: str, folder: Path | None) -> str:
    if _UNWRITABLE.search(path):
        return Path(path).as_uri()
    if folder is None or os.path.splitdrive(path)[0].lower() != folder.drive.lower():
        return Path(path).as_uri() if _ADDRESS_SYNTAX.search(path) else path
    parent, name = os.path.split(path)
    relative = f"{_way_to(parent, folder)}/{name}".removeprefix("./")
    # As a comment, padding or a scheme.
    is_misread = relative[0] == "#" or relative[0].isspace() or ":" in relative.partition("/")[0]
    return f"./{relative}" if is_misread else relative


@lru_cache(maxsize=1024)
def _way_to(target: str, folder: Path) -> str:
    # The folder as the target spells it, with accents composed or not.
    pairs = zip_longest(folder.parts, Path(target).parts[: len(folder.parts)], fillvalue="")
    start = Path(*(its if displayable(its) == displayable(own) else own for own, its in pairs))
    return Path(os.path.relpath(target, start)).as_posix()
