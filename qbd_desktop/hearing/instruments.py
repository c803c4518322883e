"""The analyser that runs QBD's own detectors. packaging/training/build_detectors.py trains them."""

import numpy as np

from qbd_desktop.bundled import RESOURCES
from qbd_desktop.dsp import Array
from qbd_desktop.hearing.analysers import INSTRUMENTS, Result
from qbd_desktop.hearing.excerpts import Excerpts
from qbd_desktop.hearing.figures import SPOKEN_WORD, TALK_FROM
from qbd_desktop.hearing.networks import hear_patches, musicnn_outputs
from qbd_desktop.models.registry import Models

MODEL = RESOURCES / "detectors.onnx"
# These are true of a whole track or not at all, whereas one solo is enough for a saxophone.
_THROUGHOUT = np.isin(
    INSTRUMENTS.detectors,
    [SPOKEN_WORD, "own:waltz", "own:swinging", "own:reggae_offbeat", "own:four_on_the_floor"],
)
_SHARE_OF_A_SOLO = 0.7
_BEST = 2  # excerpts that make a solo, as one may be a slip


def instruments(sound: Excerpts, models: Models, best: int = _BEST) -> Result:
    each = sound.shared(_detect, sound, models)
    return Result({}, pooled(each, best), excerpt_starts=sound.starts, excerpt_detectors=each)


def first_listen(sound: Excerpts, models: Models) -> Result:
    """The best of a few excerpts is nearer to the best two of them all."""
    return instruments(sound, models, best=1)


def pooled(detectors: Array, best: int = _BEST) -> Array:
    """A track's outputs, from its excerpts'."""
    mean, solo = detectors.mean(axis=0), np.sort(detectors, axis=0)[-best:].mean(axis=0)
    return np.where(_THROUGHOUT, mean, mean + _SHARE_OF_A_SOLO * (solo - mean))


def is_talk(sound: Excerpts, models: Models) -> bool:
    outputs = pooled(sound.shared(_detect, sound, models))
    return bool(outputs[INSTRUMENTS.detectors.index(SPOKEN_WORD)] >= TALK_FROM)


def _detect(sound: Excerpts, models: Models) -> Array:
    _, embeddings = sound.shared(musicnn_outputs, sound, models)
    return hear_patches(MODEL, sound.patches(sound.bands), embeddings)[0]
