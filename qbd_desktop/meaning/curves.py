"""From what the ear reports to the chance that a listener would agree with a word.

Each word follows one of the few logistic curves in the lexicon's curves.toml, chosen by its
evidence.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from qbd_desktop.meaning.detector_odds import detectors_of, own_detectors
from qbd_desktop.meaning.lexicon import CURVE_DATA, Entry, lexicon
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.meaning.traits import COLUMN, TRAIT_OF_DETECTOR, Floats, reference, unit_spread
from qbd_desktop.meaning.vectors import Table
from qbd_desktop.probability import held_under, logistic, logit

GOOD = 0.3  # the least chance at which a search lists a track, and a track shows a word
DOUBTFUL = 0.6  # the most for anything that is only inferred
_NO_DETECTOR = -1
_REPEATED = np.float32(0.6)
_MOODS, _WORDS = CURVE_DATA["moods"], CURVE_DATA["words"]


class Curve(NamedTuple):
    """The chance is `ceiling * logistic(slope * standard score + offset + detector's odds)`."""

    ceiling: float
    slope: float
    offset: float
    weight: float  # in a brief
    is_heard: bool = False  # otherwise it is inferred from the music that it usually goes with
    detector: int = _NO_DETECTOR  # a column of `detector_odds`
    needs_music: bool = True

    def doubted(self) -> "Curve":
        return self._replace(ceiling=min(self.ceiling, DOUBTFUL), is_heard=False)


def _rising(good_from: float, ceiling: float, slope: float, **more: Any) -> Curve:
    """The curve that reaches GOOD at the standard score `good_from`."""
    return Curve(ceiling, slope, float(logit(GOOD / ceiling)) - slope * good_from, **more)


CURVES = {
    name: Curve(**given) if "offset" in given else _rising(**given)
    for name, given in CURVE_DATA["curves"].items()
}


@cache
def curve_of(entry: Entry) -> Curve:
    family = (entry, *lexicon().ancestors(entry))
    needs_music = not any({e.word, *e.synonyms} & {*_WORDS["not_music"]} for e in family)
    return _shape(entry)._replace(needs_music=needs_music)


def _shape(entry: Entry) -> Curve:
    if detector := own_detectors().get(entry):
        curve = CURVES["own" if detector.kind == "own" else entry.kind]
        return curve._replace(detector=list(own_detectors()).index(entry))
    if leader := _own_leader(entry):  # a tenor saxophone needs a saxophone, but is never sure
        return _shape(leader).doubted()
    if entry.kind == "mood":
        return _mood(entry)
    if entry.word == "vocals":
        return CURVES["sung"]
    is_detected = entry in detectors_of() and entry.word not in _WORDS["misleading"]
    if entry.word in _WORDS["measured"] or (is_detected and entry.kind not in ("era", "use")):
        return CURVES["measured"]
    if entry.kind in ("instrument", "voice") and not entry.starred:
        return CURVES["rare_style" if _qualifies_a_detected_sound(entry) else "unheard_sound"]
    return CURVES["rare_style" if entry.kind == "genre" else "usual_style"]


def _own_leader(entry: Entry) -> Entry | None:
    """The entry of the calibrated detector that has the most weight in this one's profile."""
    strongest = lexicon().profile(entry).argmax()
    for leader, (kind, parts) in own_detectors().items():
        if kind == "own" and COLUMN[TRAIT_OF_DETECTOR[parts[0][0]]] == strongest:
            return leader
    return None


def _qualifies_a_detected_sound(entry: Entry) -> bool:
    """As "solo piano" and "soft vocals" do, and "ukulele" does not."""
    parts = map(lexicon().find, key_of(entry.word).split())
    return any(part in detectors_of() and part.kind == entry.kind for part in parts if part)


def _mood(entry: Entry) -> Curve:
    words, correlation = lexicon(), reference().correlation
    with_traits = words.profile(entry) @ correlation
    clearest = words.profiles_of([words.by_word[word] for word in _MOODS["clearest"]])
    resemblance = float((clearest @ with_traits).max())
    axes = [COLUMN["energy"], COLUMN["pleasant"]]
    feeling = with_traits[axes] @ np.linalg.solve(
        correlation[np.ix_(axes, axes)], with_traits[axes]
    )
    is_plain = entry.starred or entry in detectors_of()
    if entry.is_attitude or (not is_plain and feeling < _MOODS["least_feeling"]):
        return CURVES["usual_style"]
    slope = float(np.interp(resemblance, _MOODS["resemblance"], _MOODS["slope"]))
    good_from = float(np.interp(resemblance, _MOODS["resemblance"], _MOODS["good_from"]))
    ceiling = _MOODS["plain_ceiling" if is_plain else "subtle_ceiling"]
    return _rising(good_from, ceiling, slope, is_heard=True, weight=_MOODS["weight"])


@cache
def chance_profile(entry: Entry) -> Floats:
    """The profile whose score goes into the entry's curve."""
    profile = lexicon().profile(entry).copy()
    profile[COLUMN["loudness"]] = 0  # so that the volume changes no word at all
    profile = unit_spread(profile)
    if (column := curve_of(entry).detector) != _NO_DETECTOR:
        kind, parts = list(own_detectors().values())[column]
        if kind == "own":  # it counts once, as its odds
            profile[COLUMN[TRAIT_OF_DETECTOR[parts[0][0]]]] = 0
    return profile


def chances_by_ear(
    curves: list[Curve],
    scores: Floats,
    detectors: Table,
    music: Floats,
    lessons: Floats | None,
) -> Floats:
    """Rows by curves, as `scores` and `lessons` are. `music` is each row's `music_chance`.

    A lesson is how far the library's tags and thumbs have moved a score.
    """
    ceiling, slope, offset, _, _, column, needs_music = np.array(curves, "f4").reshape(-1, 7).T
    odds = scores * slope + offset
    used, of_curve = np.unique(column.astype(np.intp), return_inverse=True)
    odds += detectors[:, used].astype(np.float32)[:, of_curve]
    if lessons is not None:
        # A lesson in favour partly repeats what a detector has said already.
        repeated = _REPEATED * (column != _NO_DETECTOR) * lessons.clip(0)
        odds += (lessons - repeated) * slope.clip(1)
    chances = ceiling * logistic(odds)
    rows = np.flatnonzero(music < 1)
    chances[rows] = held_under(chances[rows], np.maximum(music[rows, None], 1 - needs_music))
    return chances
