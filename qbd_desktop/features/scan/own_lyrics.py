"""The lyrics that come with a file: in its tags, or in an .lrc file beside it."""

import os
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from qbd_desktop.errors import QbdError
from qbd_desktop.features.scan.walk import lyrics_key, lyrics_keys, suffix_of
from qbd_desktop.tags.lyrics import MOST_LYRICS_BYTES, Line, Lyrics, best_lines, parse_lrc
from qbd_desktop.textfiles import read_text


def read_lyrics(
    path: Path, in_tags: Iterable[str], has_lrc: bool
) -> tuple[Lyrics | None, dict[bytes, str]]:
    """With why anything could not be read, by path. The .lrc file wins, unless only the tags
    have times."""
    found, unreadable = [], {}
    if has_lrc and (lrc := _lrc_beside(path)):
        try:
            found.append(Lyrics(parse_lrc(read_text(lrc, MOST_LYRICS_BYTES)), "lrc"))
        except QbdError as error:
            unreadable[bytes(lrc)] = str(error)
    try:
        found.append(Lyrics(best_lines(in_tags), "tags"))
    except QbdError as error:
        unreadable[bytes(path)] = str(error)
    with_words = (each for each in found if each.lines)
    return max(with_words, key=lambda each: each.is_timed, default=None), unreadable


def lyrics_for(lyrics: Lyrics | None, start: float = 0, end: float | None = None) -> Lyrics | None:
    """One track's part of a file's lyrics. Only times can tell it."""
    if lyrics and (start or end):
        inside = (
            Line(text, at - start)
            for text, at in lyrics.lines
            if at is not None and start <= at < (end or float("inf"))
        )
        lyrics = lyrics._replace(lines=list(inside))
    return lyrics if lyrics and lyrics.text.strip() else None


def _lrc_beside(path: Path) -> Path | None:
    try:
        if (usual := path.with_suffix(".lrc")).is_file():
            return usual
        names = _lrc_names(path.parent, path.parent.stat().st_mtime_ns)
    except OSError:
        return None
    return next((path.parent / names[key] for key in lyrics_keys(path.name) if key in names), None)


@lru_cache(maxsize=4)
def _lrc_names(folder: Path, modified: int) -> dict[str, str]:
    """The time keeps the cache fresh."""
    names = (name for name in os.listdir(folder) if suffix_of(name) == "lrc")
    return {lyrics_key(name): name for name in names if (folder / name).is_file()}
