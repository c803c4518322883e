"""The lexicon's words for a recording. They depend on its own figures and on nothing else."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.hearing.figures import Sounds
from qbd_desktop.meaning.fits import strength
from qbd_desktop.meaning.lexicon import Entry, lexicon
from qbd_desktop.meaning.traits import (
    COLUMN,
    DETECTED,
    Floats,
    is_music,
    raw_traits,
    reference,
    scores,
    traits_of,
    unit_spread,
)

_LEAST_STRENGTH = 0.55
_MOST_OF_A_KIND = {"mood": 8, "genre": 4, "instrument": 4, "texture": 5, "voice": 3}
_MOST_OF_OTHER_KINDS = 2
# Correlations between two words' scores in ordinary music.
_SAME = 0.97
_CONTRARY = -0.5
# Square roots of a detector's output: under the first it says no, and over the second yes.
_DOUBT = (0.08, 0.38)
# Moods and uses are guesses in a way that "piano" is not.
_TRUST = {"mood": 0.92, "texture": 0.9, "era": 0.85, "use": 0.8}


class _Starred(NamedTuple):
    profiles: Floats
    correlation: Floats
    witnesses: Floats  # entries by DETECTED; all zeros for a word that needs none
    trust: Floats
    is_distinct: NDArray[np.bool_]


@cache
def _starred() -> _Starred:
    entries = lexicon().starred
    profiles = lexicon().profiles_of(entries)
    profiles[:, COLUMN["loudness"]] = 0  # so that the volume changes no word at all
    profiles = unit_spread(profiles)
    correlation = profiles @ reference().correlation @ profiles.T
    kinds = np.array([entry.kind for entry in entries])
    witnesses = profiles[:, : len(DETECTED)].clip(0) ** 2
    witnesses *= np.isin(kinds, ("genre", "instrument", "voice"))[:, None]
    witnesses /= witnesses.sum(axis=1, keepdims=True).clip(1e-9)
    # Of words that the ear cannot tell apart, the one that the lexicon lists first is shown.
    is_distinct = np.ones(len(entries), bool)
    for n in range(len(entries)):
        alike = (correlation[n, :n] > _SAME) & (kinds[:n] == kinds[n]) & is_distinct[:n]
        is_distinct[n] = kinds[n] not in ("mood", "use") or not alike.any()
    trust = np.array([_TRUST.get(entry.kind, 1) for entry in entries], np.float32)
    # So is a style that is pieced together from other styles' detectors.
    trust[kinds == "genre"] = 0.78 + 0.22 * witnesses[kinds == "genre"].max(axis=1)
    return _Starred(profiles, correlation, witnesses, trust, is_distinct)


def cloud_strengths(sounds: Sounds) -> Floats:
    """Rows by the lexicon's starred entries, from 0 to 1.

    More harp than the average record may still be no harp, so a genre, instrument or voice also
    needs its own detectors to fire.
    """
    starred = _starred()
    outputs = raw_traits(sounds.detectors, sounds.measures)[:, : len(DETECTED)]
    evidence = ((outputs @ starred.witnesses.T - _DOUBT[0]) / (_DOUBT[1] - _DOUBT[0])).clip(0, 1)
    evidence[:, ~starred.witnesses.any(axis=1)] = 1
    fits = strength(scores(traits_of(sounds), starred.profiles))
    return fits * evidence * starred.trust * is_music(sounds)[:, None]


def cloud(sounds: Sounds) -> list[tuple[Entry, float]]:
    """Words for one recording, or for several together, best first."""
    starred, entries = _starred(), lexicon().starred
    strengths = cloud_strengths(sounds).mean(axis=0) * starred.is_distinct
    # Several recordings agree on less than one does.
    least = _LEAST_STRENGTH if len(sounds) == 1 else 0.75 * _LEAST_STRENGTH
    chosen: list[int] = []
    for n in np.argsort(-strengths, kind="stable")[: np.count_nonzero(strengths >= least)]:
        entry = entries[n]
        of_its_kind = sum(entries[other].kind == entry.kind for other in chosen)
        clashes = any(
            entry.opposes(entries[other])
            or (entries[other].kind == entry.kind and starred.correlation[n, other] < _CONTRARY)
            for other in chosen
        )
        if not clashes and of_its_kind < _MOST_OF_A_KIND.get(entry.kind, _MOST_OF_OTHER_KINDS):
            chosen.append(n)
    return [(entries[n], float(strengths[n])) for n in chosen]
