import json
from pathlib import Path

import numpy as np

from qbd_desktop.hearing.analysers import MUSICNN
from qbd_desktop.hearing.networks import hear_patches
from qbd_desktop.hearing.spectra import PATCH_FRAMES, mel_frames
from tests.hearing.signals import reference_signal

REFERENCE = json.loads(Path(__file__).with_name("musicnn_reference.json").read_text())


def test_networks_give_the_authors_outputs(models):
    patches = mel_frames(reference_signal())[: 3 * PATCH_FRAMES].reshape(3, PATCH_FRAMES, -1)
    detectors, embedding = hear_patches(models.path("ear"), patches)
    networks = REFERENCE.values()
    assert np.abs(detectors - np.hstack([each["scores"] for each in networks])).max() < 0.001
    assert (
        np.abs(embedding[0] - np.hstack([each["first_embedding"] for each in networks])).max()
        < 0.001
    )


def test_detectors_are_named_in_the_authors_order():
    names = [f"{name}:{tag.lower()}" for name in REFERENCE for tag in REFERENCE[name]["tags"]]
    assert names == list(MUSICNN.detectors)
