"""What instruments' bodies, rooms, amplifiers and microphones do to a sound."""

import numpy as np
from scipy import fft, signal

from detectors.stems import LENGTH, RATE, TIMES, Random, Samples, level, wander

FFT_SIZE = 65_536
_HERTZ = fft.rfftfreq(FFT_SIZE, 1 / RATE).astype(np.float32)
_OCTAVES = np.log2(_HERTZ.clip(40) / 40)


def filtered(samples: Samples, response: np.ndarray) -> Samples:
    return fft.irfft(fft.rfft(samples, FFT_SIZE) * response)[:LENGTH]


def tone_colour(random: Random, decibels: float) -> Samples:
    """A response with a tilt, broad humps and narrow resonances."""
    places = np.linspace(0, _OCTAVES[-1], 64)
    curve = wander(random, 7, 64) + 0.6 * random.normal(size=64) + random.normal(0, 0.35) * places
    gains = 10 ** ((curve - curve.mean()) * decibels / 20)
    return np.interp(_OCTAVES, places, gains).astype(np.float32)


def room(random: Random) -> np.ndarray:
    """The response of anything from a bedroom to a church, near or far."""
    seconds = np.exp(random.uniform(np.log(0.2), np.log(2.8)))
    noise = random.standard_normal(LENGTH, np.float32)
    dull = low_passed(noise, random.uniform(800, 3000))
    tail = dull * np.exp(-6.9 * TIMES / seconds) + (noise - dull) * np.exp(-12 * TIMES / seconds)
    tail[: random.integers(40, 500)] = 0
    tail *= 10 ** (random.uniform(-14, 5) / 20) / np.linalg.norm(tail)
    tail[0] = 1
    return fft.rfft(tail.astype(np.float32), FFT_SIZE)


def low_passed(samples: Samples, hertz: float) -> Samples:
    pole = np.exp(-2 * np.pi * hertz / RATE)
    return signal.lfilter([1 - pole], [1, -pole], samples).astype(np.float32)


def delayed(samples: Samples, seconds: Samples) -> Samples:
    return np.interp(TIMES - seconds, TIMES, samples).astype(np.float32)


def chorused(samples: Samples, random: Random) -> Samples:
    """With detuned copies: a second reed or string, or more players."""
    drift = random.uniform(0.003, 0.012) * (TIMES - TIMES[-1] / 2)
    copies = [delayed(samples, 0.02 + sign * drift) for sign in (1, -1)[: random.integers(1, 3)]]
    return samples + random.uniform(0.5, 1) * sum(copies)


def rotary(samples: Samples, random: Random) -> Samples:
    turn = np.sin(2 * np.pi * random.choice([0.8, 6, 6.8]) * TIMES, dtype=np.float32)
    return delayed(samples, 3e-4 * (1 + turn)) * (1 + 0.3 * turn) + 0.5 * samples


def overdriven(samples: Samples, drive: float) -> Samples:
    return np.tanh(samples * np.float32(drive / level(samples)))


def breathing(samples: Samples, random: Random) -> Samples:
    """Brighter and duller by turns, with breath or bow noise. Samples alone are too even."""
    dull = low_passed(samples, random.uniform(500, 1800))
    shaped = dull + (samples - dull) * np.exp(0.5 * wander(random, 12))
    noise = low_passed(random.standard_normal(LENGTH, np.float32), 2500)
    return shaped + noise * low_passed(np.abs(samples), 20) * 10 ** random.uniform(-2.2, -0.8)


def recorded(samples: Samples, random: Random) -> Samples:
    """The last step for every stem."""
    response = tone_colour(random, random.uniform(1, 4.5))
    return filtered(samples, response * room(random) if random.random() < 0.35 else response)
