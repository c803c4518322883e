"""Checks of the networks and analysers."""

from importlib import import_module

import numpy as np

from qbd_desktop.features.scan.listening import listen
from qbd_desktop.features.self_test.checks import expect
from qbd_desktop.features.self_test.sounds import DRUMS_BPM, music
from qbd_desktop.hearing.figures import DETECTORS, KEYS, MEASURES, detector_columns
from qbd_desktop.library.library import Library

# What each network must hear in the chords and not in the drums, and the other way round.
_TELLING_DETECTORS = {"msd": ("ambient", "electronic"), "mtt": ("slow", "beat")}


def check_networks(library: Library) -> str:
    calm, lively = (listen(path, library.models) for path in music(library))
    difference = dict(zip(DETECTORS, calm.detectors - lively.detectors, strict=True))
    for network, (in_chords, in_drums) in _TELLING_DETECTORS.items():
        margin = min(difference[f"{network}:{in_chords}"], -difference[f"{network}:{in_drums}"])
        expect(margin > 0.1, f"The {network.upper()} network does not tell chords from drums.")
    return "MSD and MTT both tell chords from drums"


def check_analysers(library: Library) -> str:
    calm, lively = (listen(path, library.models) for path in music(library))
    bpm, key = lively.measures[MEASURES.index("bpm")], calm.measures[MEASURES.index("key")]
    expect(abs(bpm - DRUMS_BPM) < 1, f"Drums at {DRUMS_BPM} BPM were measured at {bpm:.0f}.")
    expect(key == KEYS.index("A"), "Chords in A major were given another key.")
    difference = (calm.detectors - lively.detectors)[detector_columns("instruments")]
    expect(np.abs(difference).max() > 0.01, "The instrument detectors hear no difference.")
    return "tempo, key and instruments"


def check_evaluation(library: Library) -> str:
    import_module("qbd_desktop.meaning.learning.evaluation")
    return "scikit-learn loads"
