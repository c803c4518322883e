import json
from pathlib import Path

import librosa
import numpy as np

from qbd_desktop.hearing.figures import DETECTORS
from qbd_desktop.hearing.networks import PATCH_FRAMES, Networks
from qbd_desktop.hearing.spectra import mel_frames, mfcc_frames
from tests.hearing.signals import reference_signal

REFERENCE = json.loads(Path(__file__).with_name("musicnn_reference.json").read_text())


def test_networks_give_the_authors_outputs(models):
    patches = mel_frames(reference_signal())[: 3 * PATCH_FRAMES].reshape(3, PATCH_FRAMES, -1)
    detectors, embedding = Networks(models.path("ear")).hear(patches)
    networks = REFERENCE.values()
    assert np.abs(detectors - np.hstack([each["scores"] for each in networks])).max() < 0.001
    assert (
        np.abs(embedding[0] - np.hstack([each["first_embedding"] for each in networks])).max()
        < 0.001
    )


def test_detectors_are_named_in_the_authors_order():
    names = [f"{name}:{tag.lower()}" for name in REFERENCE for tag in REFERENCE[name]["tags"]]
    assert names == list(DETECTORS)


def test_mel_bands_and_cepstra_agree_with_librosa():
    samples = reference_signal()
    mel = librosa.feature.melspectrogram(y=samples, sr=16000, n_fft=512, hop_length=256, n_mels=96)
    expected = np.log10(1 + 10_000 * mel)
    np.testing.assert_allclose(mel_frames(samples), expected.T, atol=1e-3)
    np.testing.assert_allclose(
        mfcc_frames(samples), librosa.feature.mfcc(S=10 * expected).T, atol=1e-2
    )
