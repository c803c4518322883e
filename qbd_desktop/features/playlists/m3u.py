"""Writing tracks as an M3U8 playlist."""

import os
from collections.abc import Iterable
from pathlib import Path

from qbd_desktop.library.track import Track
from qbd_desktop.textfiles import write_text


def playlist_text(tracks: Iterable[Track], relative_to: Path | None = None) -> str:
    lines = ["#EXTM3U"]
    for track in tracks:
        name = " ".join(" - ".join(filter(None, (track.artist, track.title))).split())
        lines.append(f"#EXTINF:{round(track.duration or -1)},{name}")
        # The format has no spans. VLC and its kin read these; others play the whole image.
        if track.start:
            lines.append(f"#EXTVLCOPT:start-time={track.start:.3f}")
        if track.end is not None:
            lines.append(f"#EXTVLCOPT:stop-time={track.end:.3f}")
        lines.append(_location(track.path, relative_to))
    return "\n".join(lines) + "\n"


def write_playlist(path: Path, tracks: Iterable[Track], relative: bool = False) -> None:
    write_text(path, playlist_text(tracks, path.absolute().parent if relative else None))


def _location(path: str, folder: Path | None) -> str:
    if not path.isprintable():  # a line break, or bytes that are not UTF-8
        return Path(path).as_uri()
    if folder is None or os.path.splitdrive(path)[0].lower() != folder.drive.lower():
        return path
    relative = Path(os.path.relpath(path, folder)).as_posix()
    return f"./{relative}" if relative.startswith(("#", " ")) else relative
