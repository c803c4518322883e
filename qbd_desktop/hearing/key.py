"""The key analyser: the key that sounds, and the pitch that the musicians tuned to."""

from functools import cache

import numpy as np

from qbd_desktop.bundled import RESOURCES
from qbd_desktop.dsp import Array
from qbd_desktop.hearing.analysers import ANALYSERS, MUSICNN, Result
from qbd_desktop.hearing.excerpts import Excerpts
from qbd_desktop.hearing.harmony import Table, harmony_of
from qbd_desktop.hearing.instruments import is_talk
from qbd_desktop.hearing.key_network import key_features, key_scores
from qbd_desktop.hearing.networks import musicnn
from qbd_desktop.models.registry import Models

_FEWEST_BLOCKS = 4
_LEAST_TONALITY = 0.3
_LEAST_THIRD_NOTE = 0.02  # one or two pitch classes make no key
# From the network's log odds to chances of being right, fitted on real recordings.
_SHARPNESS, _MAJOR_LEAN, _SUREST = 1.3, 0.3, 0.92
_SHIFTS = np.array([-1, 0, 1])  # semitones from the key that sounds to the one that was played
_TUNING_SPREAD = 0.1  # semitones by which recordings stray from the pitch that was meant
_AT_BAROQUE_PITCH = 0.7  # the share of baroque music that is played at A = 415 Hz
# The share of classical music without a piano that is baroque. No detector tells a period band from
# a modern one, so this is enough to put a key in doubt, but only the remotest is renamed.
_MAYBE_BAROQUE = 0.3
# Roughly how often keys with no to six sharps or flats are chosen.
_ANY_MUSIC = (1.0, 1.0, 0.9, 0.8, 0.7, 0.5, 0.3)
_BAROQUE = (1.0, 1.0, 0.9, 0.6, 0.25, 0.05, 0.03)


def key(sound: Excerpts, models: Models) -> Result:
    partials, chords, harmony = sound.shared(harmony_of, sound)
    found = {name: harmony.get(name, np.nan) for name in ANALYSERS["key"].measures}
    notes = np.sort(chords.mean(axis=0))
    if (
        is_talk(sound, models)
        or len(chords) < _FEWEST_BLOCKS
        or harmony["tonality"] < _LEAST_TONALITY
        or notes[-3] - notes[:6].mean() < _LEAST_THIRD_NOTE
    ):
        return Result(found)
    features, tuning = key_features(partials)
    odds = np.exp(_SHARPNESS * (key_scores(features, _weights()) + np.repeat([_MAJOR_LEAN, 0], 12)))
    played = as_played(odds / odds.sum(), tuning, _baroque_chance(musicnn(sound, models)))
    chances = _SUREST * played.sum(axis=0)
    other, best = np.argsort(chances)[-2:]
    return Result(
        found
        | {
            "key": best,
            "key_chance": chances[best],
            "other_key": other,
            "other_key_chance": chances[other],
            "tuning": 440 * 2 ** ((tuning - _SHIFTS[played[:, best].argmax()]) / 12),
        }
    )


def as_played(sounding: Table, tuning: float, baroque: float) -> Table:
    """[_SHIFTS, keys] of chances, from those of the keys that sound.

    C major at 415 Hz and B major at 440 Hz are the same sound. Only the style of the music, and
    the keys that its composers chose, tell them apart.
    """
    modern, low = (np.exp(-abs(tuning - _SHIFTS - meant) / _TUNING_SPREAD) for meant in (0, -1))
    period = (1 - _AT_BAROQUE_PITCH) * modern + _AT_BAROQUE_PITCH * low
    usual = (1 - baroque) * np.outer(modern, _key_shares(_ANY_MUSIC))
    usual += baroque * np.outer(period, _key_shares(_BAROQUE))

    def transposed(table: Table, shifts: Table) -> Table:
        modes = table.reshape(len(shifts), 2, 12)
        rows = [np.roll(row, shift, axis=1) for row, shift in zip(modes, shifts, strict=True)]
        return np.reshape(rows, table.shape)

    by_sound = transposed(usual, -_SHIFTS)
    return transposed(sounding * by_sound / by_sound.sum(axis=0), _SHIFTS)


def _key_shares(by_accidentals: tuple[float, ...]) -> Table:
    fifths = np.r_[np.arange(12), np.arange(12) + 3] * 7 % 12  # a minor key's are its relative's
    shares = np.array(by_accidentals)[np.minimum(fifths, 12 - fifths)]
    return shares / shares.sum()


def _baroque_chance(heard: Result) -> float:
    score = dict(zip(MUSICNN.detectors, heard.detectors, strict=True))
    harpsichord = np.interp(score["mtt:harpsichord"], [0.02, 0.3], [0, 0.95])
    classical = score["mtt:classical"] + score["mtt:opera"] + score["mtt:choral"]
    period = max(harpsichord, _MAYBE_BAROQUE * (1 - score["mtt:piano"]))
    return float(period * np.interp(classical, [0.1, 0.4], [0, 1]))


@cache
def _weights() -> dict[str, Array]:
    with np.load(RESOURCES / "key_network.npz") as arrays:
        return dict(arrays)
