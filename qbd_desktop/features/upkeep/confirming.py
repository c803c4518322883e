"""Comparing two tracks' audio, and what else a file holds. Only a child process imports this."""

import os
from functools import lru_cache

import numpy as np
from av.stream import Disposition

from qbd_desktop.audio.decoding import Decoder, blocks
from qbd_desktop.audio.opening import find_reading, open_file
from qbd_desktop.audio.strict import is_lossless
from qbd_desktop.containers.formats import find_layout
from qbd_desktop.dsp import Array
from qbd_desktop.features.scan.entries import read_files
from qbd_desktop.hearing.checks.comparison import RATE, Bands, compare, occurs_in
from qbd_desktop.hearing.checks.likeness import MOST_SHIFT, OTHER, Likeness, is_coarse
from qbd_desktop.hearing.checks.meters import bits_of
from qbd_desktop.hearing.checks.null_test import Excerpts, NullTest
from qbd_desktop.library.track import Track

_SAMPLE_SECONDS = 10
_SAMPLE_FROM = 60  # shorter tracks are as quickly decoded whole
_EXCERPTS, _EXCERPT_SECONDS = 6, 2.0
_NARROW_OPUS = 4500  # bytes a second
_DEAD = 1e-4  # of the other channel's power


def likeness_of(shorter: Track, longer: Track) -> Likeness:
    """Where one has lost a channel, only the other channel is compared."""
    dead = _dead_channel(shorter), _dead_channel(longer)
    if set(dead) == {0, 1}:
        return OTHER
    channel = next((1 - each for each in dead if each is not None), None)
    if not _may_match(shorter, longer, channel):
        return OTHER
    found = compare(_whole(shorter, channel), _whole(longer, channel))
    if found.verdict in ("other", "mix"):
        return found
    start = max(0.0, -found.offset)
    end = min(shorter.duration or 0, (longer.duration or 0) - found.offset)
    if found.at is not None and found.at - start > _EXCERPT_SECONDS:
        end = min(end, found.at)
    elif found.verdict == "shorter":
        return found
    with Decoder(shorter.path) as own, Decoder(longer.path) as other:
        mix = np.eye(2, dtype=np.float32)
        if channel is not None:
            mix = mix[:, [channel, channel]]
        elif own.channels == other.channels and (
            _is_narrowed(shorter, own) or _is_narrowed(longer, other)
        ):
            mix[:] = 0.5
        test = NullTest(
            _excerpts(own, shorter.start + start, end - start, mix),
            _excerpts(other, longer.start + start + found.offset, end - start, mix),
        )
        is_other_layout = max(own.channels, 2) != max(other.channels, 2)
    if is_other_layout or test.is_another_mix:
        return found._replace(verdict="mix", at=None)
    if dead[0] is None and dead[1] is not None:
        return found._replace(second_loss="dead channel")
    if dead[1] is None and dead[0] is not None:
        return found._replace(first_loss="dead channel")
    return Likeness(found.verdict, found.offset, found.at, *test.losses())


def holds_more(path: str) -> bool:
    """Whether it has video, other sound, or other tracks, even by a sheet that no scan has seen."""
    ((listed,),) = read_files([(os.fsencode(path), 1)])
    with open_file(path) as file, file.explaining_errors():
        *_, container = find_reading(file, find_layout(file))
        with container:
            streams = *container.streams.audio, *container.streams.video
            played = sum(not stream.disposition & Disposition.attached_pic for stream in streams)
    return played > 1 or len(listed.entries) > 1 or listed.awaits_sheet


def _may_match(shorter: Track, longer: Track, channel: int | None) -> bool:
    """Most false candidates are turned away by a few seconds of each."""
    if (length := shorter.duration or 0) <= _SAMPLE_FROM:
        return True
    start, end = length / 3, length / 3 + _SAMPLE_SECONDS
    latest = end + (longer.duration or 0) - length + MOST_SHIFT
    passage = _bands(longer, start - MOST_SHIFT, latest, channel)
    return occurs_in(_bands(shorter, start, end, channel), passage)


@lru_cache(maxsize=6)
def _whole(track: Track, channel: int | None) -> Bands:
    return _bands(track, 0, track.duration or 0, channel)


def _bands(track: Track, start: float, end: float, channel: int | None) -> Bands:
    span = track.start + start, track.start + min(end, track.duration or 0)
    decoded = blocks(track.path, RATE, 1 if channel is None else 2, *span)
    return Bands(block[:, channel or 0] for block in decoded)


@lru_cache(maxsize=64)
def _dead_channel(track: Track) -> int | None:
    """The one of two that is silent from start to end. A stereo file is ruled out at once."""
    powers = np.zeros(2)
    for block in blocks(track.path, None, 2, track.start, track.end):
        powers += np.square(block).sum(axis=0)
        if powers.min() > max(powers.max() * _DEAD, 1):
            return None
    return int(powers.argmin()) if powers.min() < powers.max() * _DEAD else None


def _is_narrowed(track: Track, decoder: Decoder) -> bool:
    """At its lowest bit rates, Opus itself moves stereo towards mono."""
    return decoder.codec == "opus" and os.path.getsize(track.path) / decoder.duration < _NARROW_OPUS


def _excerpts(decoder: Decoder, start: float, seconds: float, mix: Array) -> Excerpts:
    count = int(np.clip(seconds / _EXCERPT_SECONDS, 1, _EXCERPTS))
    length = min(seconds, _EXCERPT_SECONDS)
    starts = start + (np.arange(count) + 0.5) * seconds / count - length / 2
    sounds = [decoder.samples(decoder.rate, 2, at, at + length) for at in starts.tolist()]
    bits = max(bits_of(sound[:, mix[:, 0].argmax()]) for sound in sounds)
    margin = round(decoder.rate * max(0, 1 - length) / 2)  # silence makes up a second
    sounds = [np.pad(sound @ mix, ((margin, margin), (0, 0))) for sound in sounds]
    return Excerpts(
        sounds, decoder.rate, is_lossless(decoder.codec), is_coarse(decoder.codec, bits), bits
    )
