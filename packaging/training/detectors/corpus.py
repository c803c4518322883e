"""All the stems, made once and kept in a work folder."""

import json
from collections.abc import Callable, Iterator
from dataclasses import astuple
from functools import cache
from pathlib import Path

import numpy as np

from detectors import effects, modelled, recordings, rendering, singing
from detectors.composing import Song
from detectors.stems import LENGTH, Label, Random, Samples, Stem, level

SONGS = 100
STEM_LEVEL = 1500  # RMS in 16 bits, with room for the peaks of drums
_RUNS_OF_SPEECH = 1100
_SINGERS = 500


def corpus(work: Path, general_user: Path, seed: int) -> tuple[list[Label], list[np.ndarray]]:
    songs = [Song.make(np.random.default_rng([seed, number]), number) for number in range(SONGS)]

    @cache
    def runs() -> list[tuple[Samples, bool]]:
        return list(recordings.talk(np.random.default_rng(seed), _RUNS_OF_SPEECH))

    sources: dict[str, Callable[[Random], Iterator[Stem]]] = {
        "rendered": lambda random: rendering.rendered(songs, general_user, random),
        "modelled": lambda random: modelled.modelled(songs, random),
        "music": recordings.music,
        "speech": lambda random: recordings.speech(runs(), random),
        "crowds": lambda random: recordings.crowds(runs(), random),
        "effects": recordings.sound_effects,
        "sung": lambda random: singing.sung(runs()[:_SINGERS], songs, random),
    }
    labels: list[Label] = []
    stems: list[np.ndarray] = []
    for name, source in sources.items():
        index, audio = work / f"{name}.json", work / f"{name}.pcm"
        if not index.exists():
            print("making stems:", name, flush=True)
            random = np.random.default_rng([seed, *name.encode()])
            index.write_text(json.dumps(_write(source(random), audio, random)))
        labels += [Label(*row) for row in json.loads(index.read_text())]
        stems += list(np.fromfile(audio, np.int16).reshape(-1, LENGTH))
    return labels, stems


def _write(stems: Iterator[Stem], path: Path, random: Random) -> list[tuple[object, ...]]:
    labels = []
    with path.open("wb") as file:
        for label, dry in stems:
            samples = dry if label.group == "record" else effects.recorded(dry, random)
            samples = samples * (STEM_LEVEL / level(samples))
            file.write(samples.clip(-32_767, 32_767).astype(np.int16).tobytes())
            labels.append(astuple(label))
    return labels
