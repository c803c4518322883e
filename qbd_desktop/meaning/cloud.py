"""The lexicon's words for a recording. They depend on its own figures and on nothing else."""

from functools import cache

import numpy as np

from qbd_desktop.hearing.figures import Sounds
from qbd_desktop.meaning.fits import strength
from qbd_desktop.meaning.lexicon import Entry, lexicon
from qbd_desktop.meaning.traits import Floats, scores, traits_of

_LEAST_STRENGTH = 0.55


def cloud_strengths(sounds: Sounds) -> Floats:
    """Rows by the lexicon's starred entries, from 0 to 1."""
    return strength(scores(traits_of(sounds), lexicon().profiles_of(lexicon().starred)))


def cloud(sounds: Sounds, most: int = 30) -> list[tuple[Entry, float]]:
    """Words for one recording, or for several together, best first."""
    strengths = cloud_strengths(sounds).mean(axis=0)
    order = np.argsort(-strengths)[:most]
    return [(lexicon().starred[n], float(strengths[n])) for n in order]
