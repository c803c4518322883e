"""Signals with known answers. Needs only numpy, so the reference script can use it too."""

import wave

import numpy as np


def save(path, samples, rate=16_000):
    """As 16-bit WAV, from [frames] or [frames, channels]."""
    with wave.open(str(path), "wb") as file:
        file.setparams((samples[0].size, 2, rate, 0, "NONE", ""))
        file.writeframes(np.round(samples * 32767).astype("<i2").tobytes())
    return path


def note(midi, seconds, rate=16_000):
    time = np.arange(int(seconds * rate)) / rate
    phase = 2 * np.pi * 440 * 2 ** ((midi - 69) / 12) * time
    return sum(np.sin(n * phase) / n for n in range(1, 6)) * np.exp(-2 * time) * 0.1


def chords(progression, seconds_each=1.0, rate=16_000):
    return np.concatenate(
        [sum(note(midi, seconds_each, rate) for midi in chord) for chord in progression]
    )


def cadence(tonic, minor, rate=16_000):
    """Tonic, subdominant, dominant, tonic."""
    third = 3 if minor else 4
    home = (-12, 0, third, 7)
    steps = np.array([home, (-7, 0, 5, 5 + third), (-5, -1, 2, 7), home])
    return chords(steps + tonic, rate=rate)


def clicks(bpm, seconds, rate=16_000):
    samples = np.zeros(int((seconds + 1) * rate))
    time = np.arange(rate // 20) / rate
    click = 0.5 * np.sin(2 * np.pi * 1000 * time) * np.exp(-time / 0.008)
    for start in (np.arange(0.1, seconds, 60 / bpm) * rate).astype(int):
        samples[start : start + len(click)] += click
    return samples[: int(seconds * rate)]


def noise(seconds, rate=16_000, seed=0):
    # The legacy generator is the one whose numbers numpy promises never to change.
    return np.random.RandomState(seed).uniform(-0.3, 0.3, int(seconds * rate))


def reference_signal():
    """Three unlike patches at 16 kHz, as they are after a trip through a 16-bit file."""
    time = np.arange(49_000) / 16_000
    sweep = 0.2 * np.sin(2 * np.pi * (60 * time + 1100 * time**2))
    drums = clicks(128, 3) + noise(3) * np.abs(np.sin(13.4 * time[:48_000])) ** 8
    samples = np.concatenate([cadence(57, minor=True)[:48_000], drums, sweep])
    return (
        np.round((samples + noise(len(samples) / 16_000, seed=1) / 100) * 32768) / 32768
    ).astype(np.float32)


def groove(bpm, seconds, rate=16_000):
    """A kick on every beat, a snare on two and four, and quiet quavers between."""
    time = np.arange(rate // 5) / rate
    hiss = sum(np.sin(2 * np.pi * hertz * time) for hertz in np.geomspace(310, 4700, 40)) / 12
    kick = np.sin(2 * np.pi * 60 * time) * np.exp(-time / 0.06)
    snare = kick + hiss * np.exp(-time / 0.04)
    hat = np.sin(28_000 * time) * np.exp(-time / 0.01) / 6
    samples = np.zeros(int((seconds + 1) * rate))
    for number, start in enumerate(np.arange(0.1, seconds, 30 / bpm)):
        samples[round(start * rate) :][: len(time)] += (kick, hat, snare, hat)[number % 4] / 3
    return samples[: int(seconds * rate)]


def reference_bands():
    """[256, 40] that pulse, for comparing Tempo-CNN's networks alone."""
    pulse = 1 + np.cos(np.arange(256)[:, None] * 0.55) ** 8
    return (np.random.RandomState(0).uniform(size=(256, 40)) * pulse).astype(np.float32)


def sine(hertz, seconds=10, rate=16_000):
    return np.sin(2 * np.pi * hertz * np.arange(seconds * rate) / rate)


def coloured_noise(seconds, slope):
    spectrum = np.fft.rfft(noise(seconds, seed=int(seconds)))
    return np.fft.irfft(spectrum / np.maximum(np.arange(len(spectrum)) / seconds, 20) ** slope)
