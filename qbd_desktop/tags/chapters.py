"""The tracks that a file marks in itself: by chapters, or by FLAC's CUESHEET block."""

import math
import re
from collections.abc import Iterable
from itertools import pairwise
from typing import Any, NamedTuple

from mutagen import id3

from qbd_desktop.tags.cue import CueTrack

_COMMENT = re.compile(r"chapter(\d{1,5})(name|artist)?", re.IGNORECASE | re.ASCII)
_CLOCK = re.compile(r"(?:(\d{1,4}):)?(\d{1,4}):(\d\d?(?:[.,]\d+)?)", re.ASCII)
_SHORTEST = 1  # second. Some programs mark a link or the file's end with a chapter


class _Chapter(NamedTuple):
    start: float
    title: str
    artist: str


def id3_tracks(tags: id3.ID3, duration: float) -> tuple[CueTrack, ...]:
    chapters = []
    for frame in tags.getall("CHAP"):
        title, artist = ("; ".join(frame.sub_frames.get(name, ())) for name in ("TIT2", "TPE1"))
        chapters.append(_Chapter(frame.start_time / 1000, title, artist))
    return _as_tracks(chapters, duration)


def comment_tracks(pairs: Iterable[tuple[str, str]], duration: float) -> tuple[CueTrack, ...]:
    """From Vorbis comments such as CHAPTER001=00:03:20.000 and CHAPTER001NAME=Title."""
    parts = {
        (int(found[1]), (found[2] or "").lower()): text
        for name, text in pairs
        if (found := _COMMENT.fullmatch(name))
    }
    chapters = []
    for (number, part), text in parts.items():
        if not part and (clock := _CLOCK.fullmatch(text.strip())):
            hours, minutes, seconds = (float(each.replace(",", ".")) for each in clock.groups("0"))
            title, artist = (parts.get((number, name), "") for name in ("name", "artist"))
            chapters.append(_Chapter(hours * 3600 + minutes * 60 + seconds, title, artist))
    return _as_tracks(chapters, duration)


def ffmpeg_tracks(container: Any) -> tuple[CueTrack, ...]:
    chapters = []
    for chapter in container.chapters():
        names = {name.lower(): text for name, text in chapter["metadata"].items()}
        start = float(chapter["start"] * (chapter["time_base"] or 0))
        chapters.append(_Chapter(start, names.get("title", ""), names.get("artist", "")))
    return _as_tracks(chapters, (container.duration or 0) / 1e6)


def _as_tracks(chapters: list[_Chapter], duration: float) -> tuple[CueTrack, ...]:
    """Each lasts until the next, so that no audio lies between them."""
    end = duration or math.inf
    inside = sorted(chapter for chapter in chapters if 0 <= chapter.start < end)
    spans = pairwise([*(chapter.start for chapter in inside), end])
    kept = [c for c, (start, stop) in zip(inside, spans, strict=True) if stop - start >= _SHORTEST]
    tracks = []
    for number, chapter in enumerate(kept, 1):
        title = chapter.title.strip("\0 ") or f"Chapter {number}"
        fields = {"title": [title], "tracknumber": [str(number)]}
        if artist := chapter.artist.strip("\0 "):
            fields["artist"] = [artist]
        stop = kept[number].start if number < len(kept) else None
        tracks.append(CueTrack("", chapter.start, stop, fields))
    return tuple(tracks)


def block_tracks(marks: Iterable[Any], rate: int) -> tuple[CueTrack, ...]:
    """From mutagen's tracks of a FLAC CUESHEET block, whose last one marks the end."""
    starts: dict[float, int] = {}
    for mark in marks:
        offsets = {index.index_number: index.index_offset for index in mark.indexes}
        if offsets and rate and not mark.type:
            offset = mark.start_offset + offsets.get(1, offsets[min(offsets)])
            starts.setdefault(offset / rate, mark.track_number)
    return tuple(
        CueTrack("", start, end, {"tracknumber": [str(starts[start])]})
        for start, end in pairwise([*sorted(starts), None])
        if start is not None
    )
