"""Listening to a track: decode its excerpts, and give them to the ear."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
from threadpoolctl import ThreadpoolController

from qbd_desktop.audio.decoding import Decoder
from qbd_desktop.errors import QbdError
from qbd_desktop.hearing.analysers import FIRST_LISTEN, Analyser, Result, default_analysers
from qbd_desktop.hearing.excerpts import (
    EXCERPTS,
    Clip,
    Excerpts,
    Passage,
    audible,
    excerpts_to_cover,
    loudness_of,
    passage_around,
    plan_first_listen,
    plan_passages,
    spread_excerpts,
    without_gaps,
)
from qbd_desktop.hearing.figures import Figures
from qbd_desktop.hearing.spectra import PATCH_SECONDS, RATE, Array
from qbd_desktop.models.registry import Models, ModelsMissing
from qbd_desktop.runtime.heap import reuse_freed_memory

LONGEST_TRACK_HOURS = 24
SHORTEST_TRACK_SECONDS = 0.1
_SLACK = 0.05  # seconds by which a scan may miss a place: less than a frame of the levels


def listen(
    path: Path | str, models: Models, start: float = 0.0, end: float | None = None
) -> Figures:
    """The figures of a file, or of the track from `start` to `end` seconds of it."""
    with open_track(path, start, end, _SLACK) as track:
        with_columns = [each for each in default_analysers() if each.detectors or each.measures]
        return _figures(track.excerpts(), with_columns, models)


def analyse(
    path: Path, start: float, end: float | None, analysers: list[Analyser], models: Models
) -> Iterator[tuple[float, Result | str]]:
    """From one decoding: the duration with each analyser's result, or why it has none."""
    is_first = analysers[0] in FIRST_LISTEN
    with open_track(path, start, end, np.inf if is_first else _SLACK) as track:
        sound = track.excerpts(plan_first_listen if is_first else plan_passages)
        for analyser in analysers:
            try:
                outcome = analyser.load()(sound, models)
            except ModelsMissing:
                raise
            except QbdError as error:
                outcome = str(error)
            except Exception as error:  # one analyser's fault must not cost the others' results
                outcome = f"Listening failed unexpectedly ({type(error).__name__}: {error})."
            yield sound.duration, outcome


def listen_throughout(
    path: Path | str, models: Models, start: float = 0.0, end: float | None = None, most: int = 200
) -> tuple[Array, Array, Array]:
    """Starts, detectors and embeddings of excerpts that cover a track, at the level of `listen`.

    Each lasts PATCH_SECONDS, and starts are seconds from the start of the track. A track too long
    for `most` excerpts gets that many, evenly spread.
    """
    with open_track(path, start, end) as track:
        loudness = loudness_of(track.audible_clips(plan_passages(track.duration)))
        starts = spread_excerpts(track.duration, min(most, excerpts_to_cover(track.duration)))
        detecting = [analyser for analyser in default_analysers() if analyser.detectors]
        clips = (track.clip(passage_around(start)) for start in starts)
        sounds = (Excerpts([clip], track.duration, track.clip, loudness) for clip in clips)
        heard = [_figures(sound, detecting, models) for sound in sounds]
    detectors = np.stack([each.detectors for each in heard])
    return np.array(starts, np.float32), detectors, np.stack([each.embedding for each in heard])


def _figures(sound: Excerpts, analysers: list[Analyser], models: Models) -> Figures:
    fed = (analyser for analyser in analysers if analyser.needs == "excerpts")
    return Figures.of(sound.duration, {each.name: each.load()(sound, models) for each in fed})


class _Track:
    """A span of an open file, with times counted from the span's start."""

    def __init__(self, decoder: Decoder, start: float, end: float | None) -> None:
        self._decoder, self._start = decoder, start
        self._channels = 1  # how many are decoded; the first is heard
        self.duration = min(decoder.duration, np.inf if end is None else end) - start
        if start > 0 and start >= decoder.duration:
            raise QbdError("The track starts after the end of its file. Check the CUE sheet.")
        if self.duration < SHORTEST_TRACK_SECONDS:
            raise QbdError(f"The sound is too short to describe: under {SHORTEST_TRACK_SECONDS} s.")
        if self.duration > LONGEST_TRACK_HOURS * 3600:
            raise QbdError(
                f"The track is longer than the limit of {LONGEST_TRACK_HOURS} hours. "
                "Split it, or give it a CUE sheet."
            )

    def clip(self, passage: Passage) -> Clip:
        end = self._start + min(passage.end, self.duration)
        samples = self._decoder.samples(RATE, self._channels, self._start + passage.start, end)[
            :, 0
        ]
        # Damage can leave a passage with nothing in it.
        return Clip(
            passage.start, samples if len(samples) else np.zeros(1, np.float32), passage.excerpts
        )

    def excerpts(self, plan: Callable[[float], list[Passage]] = plan_passages) -> Excerpts:
        sound = Excerpts(self.audible_clips(plan(self.duration)), self.duration, self.clip)
        if self._channels == 1:
            sound.stereo_gain = self._decoder.stereo_gain
        return sound

    def audible_clips(self, plan: list[Passage]) -> list[Clip]:
        clips = without_gaps([self.clip(passage) for passage in plan])
        planned = sum(len(passage.excerpts) for passage in plan)
        found = sum(len(clip.excerpts) for clip in clips)
        if found < planned / 2 and planned < excerpts_to_cover(self.duration):
            clips = without_gaps([self.clip(each) for each in self._search_for_sound()])
        if not clips and self._channels < min(2, self._decoder.channels):
            self._channels = 2  # sides that are each other's inverse cancel in a mix
            return self.audible_clips(plan)
        if not clips:
            raise QbdError("The track is silent, so there is nothing to describe.")
        return clips

    def _search_for_sound(self) -> list[Passage]:
        """Excerpts of a track that is mostly silence, found by decoding all of it."""
        power = np.zeros(excerpts_to_cover(self.duration) + 1)
        seconds = 0.0
        end = self._start + self.duration
        for block in self._decoder.blocks(RATE, self._channels, self._start, end):
            for piece in np.array_split(block[:, 0], len(block) // (RATE // 4) + 1):
                slot = min(int((seconds + len(piece) / RATE / 2) / PATCH_SECONDS), len(power) - 1)
                power[slot] += piece.var() * len(piece)
                seconds += len(piece) / RATE
        slots = np.flatnonzero(audible(power))
        chosen = slots[np.linspace(0, len(slots) - 1, min(EXCERPTS, len(slots))).astype(int)]
        latest = self.duration - PATCH_SECONDS
        return [passage_around(min(slot * PATCH_SECONDS, latest)) for slot in chosen]


@contextmanager
def open_track(
    path: Path | str, start: float, end: float | None, slack: float = 0.0
) -> Iterator[_Track]:
    reuse_freed_memory()
    # Scans get their speed from several processes; threads inside each would only compete.
    with _thread_pools().limit(limits=1), Decoder(path) as decoder:
        if start == 0 and end is None:
            decoder.seek_roughly(slack)
        yield _Track(decoder, start, end)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
