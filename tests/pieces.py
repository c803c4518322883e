"""Pieces of a known form, built from passages of real music."""

from itertools import combinations, pairwise

import numpy as np
import soxr

from qbd_desktop.audio.decoding import Decoder
from qbd_desktop.structure.form import index_at
from qbd_desktop.structure.overview import overview_framing, survey
from tests.music import FRETS, WESNOTH, require_music

RATE = 22050
PASSAGES = {
    "A": (WESNOTH / "battle.ogg", 40, 18),
    "B": (FRETS / "sectoid" / "Feelings" / "song.ogg", 200, 22),
    "C": (WESNOTH / "love_theme.ogg", 30, 20),
}


def build_piece(form, passages=PASSAGES, vary=None):
    """Samples and boundaries. With a random generator, no repeat is exact: each has its own
    speed, level, length and noise."""
    require_music()
    sounds = {}
    for name in set(form):
        path, start, seconds = passages[name]
        with Decoder(path) as decoder:
            samples = decoder.mono(RATE, start, start + seconds)
        sounds[name] = samples * (0.1 / samples.std())
    parts = [sounds[name] for name in form]
    if vary:
        for index, part in enumerate(parts):
            part = soxr.resample(part, RATE, RATE * vary.uniform(0.985, 1.015))
            part = part[: int(len(part) * vary.uniform(0.8, 1))] * vary.uniform(0.6, 1.3)
            parts[index] = (part + vary.normal(0, 0.003, len(part))).astype(np.float32)
    return np.concatenate(parts), np.cumsum([0, *map(len, parts)]) / RATE


def features_of(samples, rate=RATE):
    framing = overview_framing(rate, len(samples) / rate)
    (features,) = survey([samples.astype(np.float32)], framing, pictures=False)
    return features


def has_right_letters(sections, form, boundaries):
    """Whether the middles of two parts share a letter exactly when they are the same passage."""
    found = [sections[index_at(sections, (a + b) / 2)].label for a, b in pairwise(boundaries)]
    pairs = combinations(range(len(form)), 2)
    return all((found[i] == found[j]) == (form[i] == form[j]) for i, j in pairs)
