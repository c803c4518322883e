"""The ear's rate and frames, which are those that musicnn was trained on."""

from qbd_desktop import dsp
from qbd_desktop.dsp import Array

RATE = 16_000
FFT_SIZE = 512
HOP = 256
FRAME_RATE = RATE / HOP
MEL_BANDS = 96
PATCH_FRAMES = 187  # of one excerpt
PATCH_SECONDS = PATCH_FRAMES * HOP / RATE


def power_frames(samples: Array) -> Array:
    return dsp.stft_power(samples, FFT_SIZE, HOP)


def mel_power(power: Array) -> Array:
    return power @ dsp.mel_bank(RATE, FFT_SIZE, MEL_BANDS, 0, RATE / 2)


def log_mel(mel: Array) -> Array:
    """In bels above a floor."""
    return dsp.bels(1 + 10_000 * mel)


def mel_frames(samples: Array) -> Array:
    """[frames, MEL_BANDS] of `log_mel` values, FRAME_RATE a second."""
    return log_mel(mel_power(power_frames(samples)))
