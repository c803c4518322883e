"""Sound that no encoder has touched, and ways to spoil a file."""

import numpy as np
import soundfile

RATE = 44100


def full_band(path, seed=0, seconds=10):
    """Plucked notes, a bass and cymbals, up to 22 kHz, with peaks 1 dB under full scale."""
    random = np.random.default_rng(seed)
    sound = random.normal(size=(seconds * RATE, 2)) * 1e-3
    time = np.arange(RATE // 2) / RATE
    for start in range(0, len(sound) - len(time), RATE // (4 + seed % 3)):
        pitch = 110 * 2 ** (random.integers(30) / 12)
        note = sum(np.sin(2 * np.pi * pitch * k * time) / k for k in range(1, 9))
        note += np.sin(2 * np.pi * pitch / 4 * time)
        cymbal = random.normal(size=len(time)) * np.exp(-time * 14) * 0.3 / (1 + seed % 4)
        struck = note * np.exp(-time * 7) * np.minimum(time * 300, 1) + cymbal
        sound[start : start + len(time)] += np.outer(struck, random.uniform(0.4, 1, 2))
    soundfile.write(path, sound * 0.89 / np.abs(sound).max(), RATE)
    return path


def cut_short(path, share=0.6):
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * share) + 7])
    return path


def zero_tail(path, share=0.6):
    """As a download that reserved its space, and did not finish."""
    size = path.stat().st_size
    path.write_bytes(cut_short(path, share).read_bytes().ljust(size, b"\0"))
    return path


def overwrite(path, filling, share=0.5):
    data = bytearray(path.read_bytes())
    start = int(len(data) * share)
    data[start : start + len(filling)] = filling
    path.write_bytes(data)
    return path
