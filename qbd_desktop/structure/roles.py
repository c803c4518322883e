"""What each section is for, where the evidence is clear. Boundaries and letters are not touched."""

from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from qbd_desktop.structure.boundaries import TimeSeries
from qbd_desktop.structure.features import Features, timbres
from qbd_desktop.structure.form import Form, Section, Sections
from qbd_desktop.structure.sections import best_diagonal
from qbd_desktop.structure.spectrogram import Floats

# The voice is in standard deviations of ordinary music. Between these two, nothing is claimed.
_SUNG, _UNSUNG = 0.5, -0.25
_HARDLY_SUNG = 0.15
_SONG_SHARE = 0.3  # of a track must be sung for it to be a song
_SONG_SECONDS = (45.0, 900.0)
# The same words on the same tune match moment by moment; other words on that tune match less.
_SAME_WORDS = 0.5
_CHORUS_QUIETER_DB = 3.0  # at most, than the fullest sung section
_LONGEST_CHORUS = 50.0
_WORTH_OF_A_DB = 0.03
_CLEAR_LEAD = 0.03
_LONGEST_EDGE, _LARGEST_EDGE = 45.0, 0.25  # an intro or outro, in seconds and as a share
_EDGE_QUIETER_DB = 6.0


@dataclass(frozen=True)
class _Evidence:
    place: int
    section: Section
    voice: float  # NaN if nothing listened for it
    level: float  # the mean of its bands in dB, which tells how full the sound is
    repeat: float  # how exactly another section of its letter retraces it


_Parts = list[_Evidence]


def with_roles(form: Form, features: Features, voice: TimeSeries | None) -> Form:
    """Without a `voice`, only a quiet beginning and end can be named."""
    sections, roles = form.sections, dict[int, str]()
    if len(sections) >= 3:
        parts = _weigh(sections, features, voice)
        sung = [part for part in parts if part.voice >= _SUNG]
        is_song = _seconds(sung) >= _SONG_SHARE * features.duration
        if is_song:
            roles = {part.place: "instrumental" for part in parts if part.voice <= _UNSUNG}
        if is_song and _SONG_SECONDS[0] <= features.duration <= _SONG_SECONDS[1]:
            roles |= _song_roles(sung)
        for part, role in ((parts[0], "intro"), (parts[-1], "outro")):
            if _is_edge(part, parts, is_song):
                roles[part.place] = role
    named = tuple(replace(each, role=roles.get(place, "")) for place, each in enumerate(sections))
    summary = form.summary and named[sections.index(form.summary)]
    return replace(form, sections=named, summary=summary, listened=voice is not None)


def _weigh(sections: Sections, features: Features, voice: TimeSeries | None) -> _Parts:
    rows = [features.rows(section.start, section.end) for section in sections]
    tones: Floats = timbres(features.levels)
    can_be_song = voice is not None and features.duration <= _SONG_SECONDS[1]
    parts = []
    for place, section in enumerate(sections):
        twins = (
            other
            for other, twin in zip(rows, sections, strict=True)
            if can_be_song and twin.group == section.group and twin is not section
        )
        repeat = max((best_diagonal(tones[rows[place]] @ tones[b].T) for b in twins), default=0.0)
        inside = np.linspace(section.start, section.end, 22)[1:-1]
        sung = np.interp(inside, voice.times, voice.values).mean() if voice else np.nan
        level = float(features.levels[rows[place]].mean())
        parts.append(_Evidence(place, section, float(sung), level, repeat))
    return parts


def _song_roles(sung: _Parts) -> dict[int, str]:
    groups: dict[int, _Parts] = {}
    for part in sung:
        groups.setdefault(part.section.group, []).append(part)
    returning = [parts for parts in groups.values() if len(_entries(parts)) >= 2]
    if not (chorus := _chorus(returning, sung)):
        return {}
    roles, entries = {part.place: "chorus" for part in chorus}, _entries(chorus)
    # Of the parts that return with other words, a later one leads up to the chorus.
    for parts in returning:
        has_other_words = all(part.repeat < _SAME_WORDS for part in parts)
        if has_other_words and parts[0].place < entries[1] and parts[-1].place < entries[-1]:
            roles |= {part.place: "verse" for part in parts}
            break
    for first, *others in groups.values():
        is_new = not others and not first.repeat
        if is_new and first.place > entries[1] and first.place + 1 in entries:
            roles[first.place] = "bridge"
    return roles


def _chorus(returning: list[_Parts], sung: _Parts) -> _Parts:
    """The sung part that returns most exactly and at full strength, if one clearly does."""
    fullest = max(part.level for part in sung)
    rivals = []
    for parts in returning:
        same = [part for part in parts if part.repeat >= 0.9 * _SAME_WORDS]
        if len(_entries(same)) < 2 or _seconds(same) > 0.7 * _seconds(sung):
            continue
        repeat = max(part.repeat for part in same)
        quieter = fullest - max(part.level for part in same)
        is_short = _seconds(same) / len(same) <= _LONGEST_CHORUS
        if repeat >= _SAME_WORDS and quieter <= _CHORUS_QUIETER_DB and is_short:
            rivals.append((repeat - _WORTH_OF_A_DB * quieter, same))
    rivals.sort(key=lambda rival: -rival[0])
    is_clear = len(rivals) == 1 or (rivals and rivals[0][0] - rivals[1][0] >= _CLEAR_LEAD)
    return rivals[0][1] if is_clear else []


def _is_edge(part: _Evidence, parts: _Parts, is_song: bool) -> bool:
    """Short, and without the song's voice; or, where nobody sings, quiet and never heard again."""
    if part.section.duration > min(_LONGEST_EDGE, _LARGEST_EDGE * _seconds(parts)):
        return False
    inner = parts[1:-1]
    is_quiet = part.level <= np.median([each.level for each in inner]) - _EDGE_QUIETER_DB
    is_own = all(each.section.group != part.section.group for each in inner)
    if is_song:
        return bool(part.voice <= _UNSUNG or (part.voice < _HARDLY_SUNG and is_quiet and is_own))
    return bool(is_quiet and is_own)


def _entries(parts: _Parts) -> list[int]:
    """The places at which these begin, counting neighbours as one."""
    runs = groupby(enumerate(parts), lambda pair: pair[1].place - pair[0])
    return [next(run)[1].place for _, run in runs]


def _seconds(parts: _Parts) -> float:
    return sum(part.section.duration for part in parts)
