import librosa
import numpy as np
import pytest

from qbd_desktop.hearing.modulation import (
    COEFFICIENTS,
    FEATURE_SETS,
    dynamic_mfccs,
    mfcc_frames,
    mfccs_with_differences,
    penny,
)
from qbd_desktop.hearing.spectra import FFT_SIZE, HOP, MEL_BANDS, RATE, log_mel


def tremolo(hertz, seconds=8):
    times = np.arange(seconds * RATE) / RATE
    noise = np.random.default_rng(0).normal(size=len(times))
    return mfcc_frames(np.float32(0.05 * noise * np.exp(np.sin(2 * np.pi * hertz * times))))


def strongest_band(vectors):
    """Of the first coefficient, which follows the level."""
    return vectors.mean(axis=0)[COEFFICIENTS::COEFFICIENTS].argmax()


@pytest.mark.parametrize(("hertz", "band"), [(1.3, 0), (7, 1), (20, 2)])
def test_dynamic_mfccs_put_a_tremolo_in_its_band(hertz, band):
    assert strongest_band(dynamic_mfccs(tremolo(hertz))) == band


@pytest.mark.parametrize(("hertz", "band"), [(0.8, 1), (1.8, 2), (3.8, 3), (7.5, 4)])
def test_penny_puts_a_tremolo_in_its_octave(hertz, band):
    assert strongest_band(penny(tremolo(hertz))) == band


def test_coefficients_and_their_slopes_are_librosas():
    noise = np.random.default_rng(0).normal(0, 0.1, RATE).astype(np.float32)
    mel = librosa.feature.melspectrogram(
        y=noise, sr=RATE, n_fft=FFT_SIZE, hop_length=HOP, n_mels=MEL_BANDS
    )
    mfccs = librosa.feature.mfcc(S=10 * log_mel(mel), n_mfcc=COEFFICIENTS)
    theirs = np.vstack([mfccs, librosa.feature.delta(mfccs, width=5, mode="nearest")]).T
    ours = mfccs_with_differences(mfcc_frames(noise))[:, : 2 * COEFFICIENTS]
    assert ours == pytest.approx(theirs, abs=1e-3)


def test_differences_of_a_parabola():
    frames = np.float32(np.arange(20)[:, None] ** 2 * np.ones(COEFFICIENTS))
    value, slope, bend = mfccs_with_differences(frames)[10, ::COEFFICIENTS]
    assert (value, slope, bend) == pytest.approx((100, 20, 2))


@pytest.mark.parametrize("name", FEATURE_SETS)
def test_a_very_short_sound_still_gives_a_vector(name):
    vectors = FEATURE_SETS[name](tremolo(5)[:2])
    assert len(vectors) and np.isfinite(vectors).all()
