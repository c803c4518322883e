"""The analyser that transcribes a track. It runs in a child process."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from qbd_desktop.audio.decoding import Decoder
from qbd_desktop.dsp import Array, decibels
from qbd_desktop.features.lyrics.subjects import meaning_of
from qbd_desktop.hearing.analysers import MUSICNN, Result, TrackToRead
from qbd_desktop.hearing.excerpts import SILENT_UNDER, gain_for
from qbd_desktop.hearing.hallucinations import is_loop, is_stock, variety, without_loops
from qbd_desktop.hearing.networks import hear_patches
from qbd_desktop.hearing.spectra import PATCH_FRAMES, RATE, mel_frames
from qbd_desktop.hearing.whisper import WINDOW_SECONDS, Heard, Whisper, whisper_in
from qbd_desktop.models.registry import Models
from qbd_desktop.tags.languages import language_named

_VOICES = [
    MUSICNN.detectors.index(f"mtt:{name}")
    for name in ("vocal", "vocals", "singing", "voice", "male", "female", "man", "woman")
]
_STEP = 3  # seconds for each figure of the voice
_VOICE_IN_A_TRACK, _VOICE_IN_A_PASSAGE, _VOICE_IN_A_LINE = 0.07, 0.06, 0.025
_LEAST_SCORE, _SURE_SCORE = -1.1, -0.85
_OWN_LANGUAGE, _SURE_LANGUAGE, _ANY_LANGUAGE = 0.85, 0.65, 0.4
_SURE_WORDS = 6
_PAUSE, _SHORTEST_PART = re.compile(r"[.,!?] (?=\S)"), 28
_LEAST_PROGRESS, _PAST_A_FAILURE, _PAST_NO_WORDS = 5.0, 12.0, 25.0  # seconds


class _Window(NamedTuple):
    start: float
    end: float  # where the next may start
    guess: str  # the language that it sounds like
    chance: float
    language: str  # the one that it was read in, if it was
    score: float
    lines: list[tuple[str, float]]

    @property
    def is_sure(self) -> bool:
        """Over instruments Whisper hesitates between languages, and says little or repeats it."""
        words = variety(" ".join(text for text, _ in self.lines))
        return self.chance >= _SURE_LANGUAGE and self.score >= _SURE_SCORE and words >= _SURE_WORDS


def transcribe(reading: TrackToRead, models: Models) -> Iterator[Result]:
    """A checkpoint's data is the windows so far. The last has the language and the lines."""
    windows = [_Window(*each) for each in reading.resume_from or ()]
    with threadpool_limits(1), Decoder(reading.path) as decoder:
        song = _Song(decoder, reading, models)
        for _ in song.find_voice():
            yield song.checkpoint(windows)
        while (start := song.next_start(windows[-1].end if windows else 0.0)) is not None:
            windows.append(song.window(start, windows))
            yield song.checkpoint(windows)
        if not any(window.is_sure for window in windows):
            windows = []
        language = _language_of(windows)
        for place, window in enumerate(windows):
            if window.language not in ("", language) and window.chance < _OWN_LANGUAGE:
                again = song.window(window.start, windows)
                lines = [line for line in again.lines if line[1] < window.end - 1]
                windows[place] = again._replace(end=window.end, lines=lines)
                yield song.checkpoint(windows)
    lines = [line for window in windows for line in window.lines]
    data = {"language": language_named(language) if lines else "", "lines": lines}
    texts = [text for text, _ in lines]
    yield Result(data=data, vector=meaning_of(texts, models)) if lines else Result(data=data)


def _language_of(windows: list[_Window], guess: str = "", chance: float = 0.0) -> str:
    """Sure guesses count for far more, since an instrument's is usually a faint "English"."""
    votes: Any = Counter({guess: chance**4})
    for window in windows:
        votes[window.guess] += window.chance**4
    return str(max(votes, key=votes.get))


class _Song:
    def __init__(self, decoder: Decoder, reading: TrackToRead, models: Models) -> None:
        self._decoder, self._start, self._models = decoder, reading.start, models
        self._duration = min(decoder.duration, reading.end or np.inf) - reading.start
        self._voice = np.zeros(int(np.ceil(self._duration / _STEP)), np.float32)

    def checkpoint(self, windows: list[_Window]) -> Result:
        done = windows[-1].end / self._duration if windows else 0.0
        return Result(data=list(windows), done=min(done, 0.99))

    def _samples(self, start: float) -> Array:
        """A window's, at the level that the networks expect. Nothing if it is silent."""
        end = min(start + WINDOW_SECONDS, self._duration)
        samples = self._decoder.mono(RATE, self._start + start, self._start + end)
        if len(samples) < RATE or (level := float(decibels(samples.var()))) < SILENT_UNDER:
            return samples[:0]
        return samples * np.float32(gain_for(level))

    def find_voice(self) -> Iterator[None]:
        """It takes a tenth of the time that Whisper would take to find nothing."""
        ear = self._models.path("ear")
        for start in range(0, int(self._duration), WINDOW_SECONDS):
            if len(samples := self._samples(start)):
                steps = range(0, len(samples) - RATE // 2, _STEP * RATE)
                parts = (np.resize(samples[at : at + _STEP * RATE], _STEP * RATE) for at in steps)
                detectors = hear_patches(ear, (mel_frames(p)[:PATCH_FRAMES] for p in parts))[0]
                self._voice[start // _STEP :][: len(steps)] = detectors[:, _VOICES].max(axis=1)
            yield
        if np.sort(self._voice)[-3:].mean() < _VOICE_IN_A_TRACK:
            self._voice[:] = 0

    def next_start(self, position: float) -> float | None:
        voiced = np.flatnonzero(self._voice >= _VOICE_IN_A_PASSAGE) * _STEP
        ahead = voiced[voiced + _STEP > position + 1]
        if not len(ahead) or position > self._duration - 2:
            return None
        return max(position, float(ahead[0]) - _STEP / 2)

    def window(self, start: float, earlier: list[_Window]) -> _Window:
        whisper: Whisper = whisper_in(self._models.folder)
        encoded = whisper.encode(self._samples(start))
        guess, chance = whisper.language(encoded)
        if chance < _ANY_LANGUAGE:
            return _Window(start, start + _PAST_NO_WORDS, guess, 0.0, "", 0.0, [])
        language = guess if chance >= _OWN_LANGUAGE else _language_of(earlier, guess, chance)
        heard = whisper.read(encoded, language)
        if is_loop(" ".join(phrase.text for phrase in heard.phrases)):
            heard = whisper.read(encoded, language, avoid_loops=True)
        lines = self._lines(heard, start) if heard.score >= _LEAST_SCORE else []
        # What one window misses, another that starts elsewhere often hears.
        step = max(heard.resume_at, _LEAST_PROGRESS) if lines else _PAST_A_FAILURE
        if not lines and chance < _SURE_LANGUAGE:
            step = _PAST_NO_WORDS
        return _Window(start, start + step, guess, chance, language, heard.score, lines)

    def _lines(self, heard: Heard, start: float) -> list[tuple[str, float]]:
        lines: list[tuple[str, float]] = []
        for text, first, last in heard.phrases:
            steps = int(start + first) // _STEP, int(start + (last or WINDOW_SECONDS)) // _STEP
            voice = self._voice[max(steps[0] - 1, 0) : steps[1] + 1].max(initial=0)
            text = without_loops(text.replace("\ufffd", ""))
            is_again = [said for said, _ in lines[-2:]] == [text, text]
            is_inside = start + first < self._duration - 0.5
            if is_inside and voice >= _VOICE_IN_A_LINE and not (is_stock(text) or is_again):
                lines += _broken_up(text, start + first, start + (last or WINDOW_SECONDS))
        return lines


def _broken_up(text: str, start: float, end: float) -> list[tuple[str, float]]:
    """Whisper may run a verse together. Its parts get times by their share of the letters."""
    lines, first = [], 0
    for cut in [*(found.end() for found in _PAUSE.finditer(text)), len(text)]:
        if cut == len(text) or min(cut - first, len(text) - cut) >= _SHORTEST_PART:
            time = start + (end - start) * first / len(text)
            lines.append((text[first:cut].strip(), round(time, 2)))
            first = cut
    return lines
