"""The analyser that finds a track's shape roughly, from its excerpts and its two ends."""

import numpy as np

from qbd_desktop.dsp import Array, decibels
from qbd_desktop.hearing.analysers import MUSICNN, Result
from qbd_desktop.hearing.excerpts import Clip, Excerpts, Passage
from qbd_desktop.hearing.networks import musicnn_outputs
from qbd_desktop.hearing.shape import DEEPEST, STEPS, Shape
from qbd_desktop.hearing.spectra import RATE
from qbd_desktop.models.registry import Models

_FRAME = RATE // 10
_VOICES = [
    MUSICNN.detectors.index(f"mtt:{name}")
    for name in ("vocal", "vocals", "singing", "voice", "male", "female", "man", "woman")
]


def shape(sound: Excerpts, models: Models) -> Result:
    ends = (0.0, 5.0), (max(0.0, sound.duration - 20), sound.duration)
    clips = [*sound.clips, *(sound.decode(Passage(*span, ())) for span in ends)]
    times, powers = map(np.concatenate, zip(*map(_powers, clips), strict=True))
    order = np.argsort(times)
    moments = np.arange(STEPS * 50) * sound.duration / (STEPS * 50)
    steps = decibels(np.interp(moments, times[order], powers[order]).reshape(STEPS, -1).mean(1))
    times, levels = times[order], decibels(powers[order]) - np.median(steps)
    start, end = times[levels > -40][[0, -1]]
    strong = times[levels > -6][[0, -1]]
    fade_chance = float(np.clip((end - strong[1]) / 8, 0, 1))
    voiced = sound.starts[sound.shared(musicnn_outputs, sound, models)[0][:, _VOICES].sum(1) > 0.5]
    found = Shape(
        tuple((steps.max() - steps).clip(0, DEEPEST).round().astype(int).tolist()),
        start,
        voiced[0] if len(voiced) > 1 else np.nan,
        strong[1] if fade_chance > 0.5 else np.nan,
        end,
        fade_chance,
        1.0,
        float(np.clip(1 - (strong[0] - start) / 2, 0, 1)),
    )
    return Result(data=found)


def _powers(clip: Clip) -> tuple[Array, Array]:
    frames = np.pad(clip.samples, (0, -len(clip.samples) % _FRAME)).reshape(-1, _FRAME)
    return (clip.start + np.arange(len(frames)) / 10).astype(np.float32), frames.var(axis=1)
