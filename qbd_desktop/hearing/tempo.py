"""The tempo analyser. Tempo-CNN chooses the multiple, and the onsets give the exact value."""

from functools import cache

import numpy as np

from qbd_desktop import dsp
from qbd_desktop.dsp import Array
from qbd_desktop.hearing.analysers import ANALYSERS, Result
from qbd_desktop.hearing.excerpts import Excerpts
from qbd_desktop.hearing.instruments import is_talk
from qbd_desktop.hearing.networks import hear_patches
from qbd_desktop.hearing.rhythm import BEATS, Curve, Rhythm, rhythm_of
from qbd_desktop.hearing.spectra import RATE
from qbd_desktop.models.registry import Models
from qbd_desktop.probability import logistic, logit

# Tempo-CNN's frames are 1,024 samples at 11,025 Hz, every 512. These are the nearest quick ones.
_FFT_SIZE, _HOP = 1536, 743
_WINDOW_SAMPLES = 256 * _HOP  # what it was trained on
_FEWEST_SAMPLES = 3.5 * RATE  # more than a single excerpt
_MOST_WINDOWS = 4  # each costs 4 ms
_CLASSES = np.arange(30, 286)  # beats a minute
_SHARES = (0.75, 0.25)  # of its two networks
_STEP = 0.002
_TEMPOS = np.exp(np.arange(np.log(40), np.log(240), _STEP))
_SAME = round(0.03 / _STEP)  # steps within which two tempos count as one
_FEWEST_ONSETS = 4
_LEAST_EVIDENCE = 0.2  # noise, talk and clicks at random stay under it
# From the networks' log odds to those of being right, fitted on recordings that listeners tapped.
_SLOPE, _SHIFT = 0.83, 0.15


def tempo(sound: Excerpts, models: Models) -> Result:
    none = Result(dict.fromkeys(ANALYSERS["tempo"].measures, np.nan))
    rhythm = sound.shared(rhythm_of, sound.bands)
    windows = _windows(sound.samples)
    if not windows or is_talk(sound, models) or len(rhythm.onsets) < _FEWEST_ONSETS:
        return none
    (chances,) = hear_patches(models.path("tempo"), map(tempo_bands, windows))
    on_beats = rhythm.likeness_at(_TEMPOS)
    belief = (_SHARES @ chances.mean(axis=0) @ _class_spread() + 1e-6) * _support(rhythm, on_beats)
    belief /= belief.sum()
    best, share = _likeliest(belief, on_beats)
    # The networks never learnt that there may be no beat at all.
    clarity = on_beats[best] / max(0.1, 0.7 / np.sqrt(rhythm.seconds))
    if clarity * share < _LEAST_EVIDENCE:
        return none
    calibrated = logistic(_SHIFT + _SLOPE * logit(min(share, 0.99)))
    belief[max(0, best - 2 * _SAME) : best + 2 * _SAME] = 0
    other, other_share = _likeliest(belief, on_beats)
    clear = min(1, clarity)
    return Result(
        {
            "bpm": _exact(rhythm, best),
            "bpm_chance": clear * calibrated,
            "other_bpm": _exact(rhythm, other),
            "other_bpm_chance": clear * min(calibrated, other_share, 1 - calibrated),
        }
    )


def tempo_bands(samples: Array) -> Array:
    """[frames, 40] of mel magnitudes."""
    bank = dsp.mel_bank(RATE, _FFT_SIZE, 40, 20, 5000)
    return np.sqrt(dsp.stft_power(samples, _FFT_SIZE, _HOP)) @ bank


def _windows(passages: list[Array]) -> list[Array]:
    """Stretches of several bars, spread over the track."""
    windows = [
        window
        for samples in passages
        if len(samples) >= _FEWEST_SAMPLES
        for window in np.array_split(samples, max(1, round(len(samples) / _WINDOW_SAMPLES)))
    ]
    count = min(len(windows), _MOST_WINDOWS)
    return [windows[int((number + 0.5) * len(windows) / count)] for number in range(count)]


@cache
def _class_spread() -> Curve:
    """[classes, _TEMPOS]: a whole number of beats a minute stands for the tempos around it."""
    spread = np.exp(-0.5 * (np.log(_CLASSES[:, None] / _TEMPOS) / 0.012).clip(-9, 9) ** 2)
    return spread / spread.sum(axis=1).max()


def _support(rhythm: Rhythm, on_beats: Curve) -> Curve:
    """How far the onsets bear out each tempo."""
    odd, between = (rhythm.likeness_at(_TEMPOS, beats) for beats in (BEATS[::2], BEATS - 0.5))
    # The networks know music, and take a metronome for twice or half as fast as it is.
    onsets_a_beat = len(rhythm.onsets) / rhythm.seconds * 60 / _TEMPOS
    half_empty = (on_beats > 0.3) & (odd < 0.1 * on_beats) & (onsets_a_beat < 0.6)
    all_alike = (on_beats > 0.85) & (between > 0.95 * on_beats) & (_TEMPOS[-1] > 2 * _TEMPOS)
    near = np.convolve(half_empty | all_alike, np.ones(2 * _SAME + 1), "same") > 0
    # Every other beat counts extra, or a backbeat would speak for half the tempo.
    likeness = (on_beats + rhythm.likeness_at(_TEMPOS, BEATS[1::2])) / 2
    return (np.where(near, 0, likeness.clip(0)) + 0.05) ** 2


def _likeliest(belief: Curve, on_beats: Curve) -> tuple[int, float]:
    """An index into _TEMPOS, and the belief in it and the tempos that count as the same."""

    def highest(values: Curve, around: int, reach: int) -> int:
        first = max(0, around - reach)
        return first + int(values[first : around + reach + 1].argmax())

    shares = np.convolve(belief, np.ones(2 * _SAME + 1), "same")
    peak = highest(belief, int(shares.argmax()), _SAME)
    return highest(on_beats, peak, 2 * _SAME // 3), float(shares.max())


def _exact(rhythm: Rhythm, index: int) -> float:
    tempos = _TEMPOS[index] * np.exp(np.linspace(-_STEP, _STEP, 9))
    return round(float(tempos[rhythm.likeness_at(tempos).argmax()]), 1)
