"""Small files in each format, made by the ffmpeg command."""

import numpy as np

from qbd_desktop.audio.decoding import blocks
from tests.hearing.signals import save
from tests.music import ffmpeg

FORMATS = {
    "a.mp3": (),
    "a.flac": (),
    "a.ogg": (),
    "a.opus": ("-compression_level", 0),
    "a.m4a": ("-aac_coder", "fast"),
    "a.aac": ("-aac_coder", "fast"),
    "alac.m4a": ("-c:a", "alac"),
    "a.wav": (),
    "a.aiff": (),
    "a.wma": (),
    "a.wv": (),
}


def rising_tone(seconds, rate):
    """Its pitch tells the time: 300 Hz, and 50 Hz more each second."""
    time = np.arange(int(seconds * rate)) / rate
    return 0.4 * np.sin(2 * np.pi * (300 * time + 25 * time**2))


def moment_of(samples, rate):
    """The second of `rising_tone` that lies in the middle of these samples."""
    samples = samples[len(samples) // 2 - rate // 20 :][: rate // 10]
    spectrum = np.abs(np.fft.rfft(samples * np.hanning(len(samples)), 4 * rate))
    return (spectrum.argmax() / 4 - 300) / 50


def encode_all(folder, samples, rate):
    source = save(folder / "source.wav", samples, rate)
    outputs = (part for name, options in FORMATS.items() for part in (*options, folder / name))
    ffmpeg("-i", source, *outputs)
    return folder


def decode(path, rate=8000, channels=1, start=0.0, end=None):
    return np.concatenate(list(blocks(path, rate, channels, start, end)))
