import librosa
import numpy as np
import pytest

from qbd_desktop import dsp
from qbd_desktop.hearing.spectra import mel_frames
from tests.hearing.signals import reference_signal


@pytest.mark.parametrize("centred", [True, False])
@pytest.mark.parametrize(("size", "hop"), [(512, 256), (4096, 1000)])
def test_the_stft_agrees_with_librosa(size, hop, centred):
    samples = reference_signal()
    expected = np.abs(librosa.stft(samples, n_fft=size, hop_length=hop, center=centred)).T ** 2
    found = dsp.stft_power(samples, size, hop, centred)
    assert found.dtype == np.float32
    np.testing.assert_allclose(found, expected, atol=expected.max() * 1e-5)


@pytest.mark.parametrize("htk", [True, False])
@pytest.mark.parametrize(
    ("rate", "size", "bands", "low", "high"),
    [(16000, 512, 96, 0, 8000), (11025, 1024, 40, 20, 5000), (44100, 4096, 80, 30, 11000)],
)
def test_mel_banks_agree_with_librosa(rate, size, bands, low, high, htk):
    norm = None if htk else "slaney"
    expected = librosa.filters.mel(
        sr=rate, n_fft=size, n_mels=bands, fmin=low, fmax=high, htk=htk, norm=norm
    )
    found = dsp.mel_bank(rate, size, bands, low, high, htk, equal_area=not htk)
    np.testing.assert_allclose(found, expected.T, atol=1e-6)


def test_the_ears_bands_and_their_cepstra_agree_with_librosa():
    samples = reference_signal()
    mel = librosa.feature.melspectrogram(y=samples, sr=16000, n_fft=512, hop_length=256, n_mels=96)
    expected = np.log10(1 + 10_000 * mel)
    bands = mel_frames(samples)
    np.testing.assert_allclose(bands, expected.T, atol=1e-3)
    mfccs = librosa.feature.mfcc(S=expected).T
    np.testing.assert_allclose(dsp.cepstra(bands, 20), mfccs, atol=1e-3)


@pytest.mark.parametrize("rate", [16000, 44100])
def test_chroma_agrees_with_librosa_on_a_chord(rate):
    notes, chord = range(43, 103), librosa.note_to_hz(["A4", "C5", "E5"])
    assert dsp.pitch_of(chord) == pytest.approx([69, 72, 76])
    samples = np.float32(sum(librosa.tone(hertz, sr=rate, duration=1) for hertz in chord))
    power = dsp.stft_power(samples, 4096, 2048)
    found = dsp.chroma(power @ dsp.semitone_bank(rate, 4096, notes), notes).mean(axis=0)
    expected = librosa.feature.chroma_stft(S=power.T, sr=rate, tuning=0).mean(axis=1)
    assert set(found.argsort()[-3:]) == set(expected.argsort()[-3:]) == {9, 0, 4}
    assert np.corrcoef(found, expected)[0, 1] > 0.9
