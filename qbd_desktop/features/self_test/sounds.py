"""The music that the self-test makes for itself."""

from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from qbd_desktop.library.library import Library

CALM_TITLE = "Café chords"
_RATE = 48000
SECONDS = 8
PITCH = 220  # the chords are A major
DRUMS_BPM = 150
ENCODERS = {
    "flac": "flac",
    "mp3": "libmp3lame",
    "m4a": "aac",
    "opus": "libopus",
    "wav": "pcm_s16le",
}


def music(library: Library) -> list[Path]:
    """A calm file and a lively one."""
    folder = library.folder.parent / "music"
    folder.mkdir(exist_ok=True)
    return [
        encode(folder / "calm.flac", chords(), CALM_TITLE),
        encode(folder / "lively.mp3", drums(), "Drums"),
    ]


def songs(library: Library) -> list[Path]:
    """Chords and then drums that fade, and the other way round with no fade."""
    folder = library.folder.parent / "songs"
    folder.mkdir(exist_ok=True)
    halves = np.tile(chords(), 3), np.tile(drums(), 3)
    left = np.arange(2 * len(halves[0]), 0, -1) / _RATE
    fade = (left / SECONDS).clip(max=1) ** 2
    return [
        encode(folder / "rising.flac", np.concatenate(halves) * fade, "Up"),
        encode(folder / "falling.flac", np.concatenate(halves[::-1]), "Down"),
    ]


def chords() -> NDArray[np.float64]:
    times = np.arange(SECONDS * _RATE) / _RATE
    notes = (np.sin(2 * np.pi * PITCH * step * times) / step**2 for step in (1, 1.25, 1.5, 2, 3))
    return sum(notes) * (0.15 + 0.05 * np.sin(2 * np.pi * times / 4))


def drums() -> NDArray[np.float64]:
    times = np.arange(SECONDS * _RATE) / _RATE
    beat, tick = times % (60 / DRUMS_BPM), times % (15 / DRUMS_BPM)
    kick = np.sin(2 * np.pi * (50 * beat - 4 * np.exp(-30 * beat))) * np.exp(-10 * beat)
    hat = np.random.default_rng(0).uniform(-1, 1, len(times)) * np.exp(-60 * tick)
    return 0.6 * kick + 0.2 * hat


def encode(path: Path, samples: NDArray[np.float64], title: str) -> Path:
    frame = av.AudioFrame.from_ndarray(samples.astype(np.float32)[None], "flt", "mono")
    frame.rate = _RATE
    with av.open(str(path), "w") as file:
        file.metadata["title"] = title
        stream = file.add_stream(ENCODERS[path.suffix[1:]], _RATE, layout="mono")
        assert isinstance(stream, av.AudioStream)
        file.mux([*stream.encode(frame), *stream.encode(None)])
    return path
