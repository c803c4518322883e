"""A sound device for tests that plays in real time, and can be unplugged."""

import os
import threading
import time
import wave
from contextlib import suppress

import numpy as np

from tests.needs import require_alsa

RATE = 44100


def write_wav(path, samples, rate=RATE):
    samples = samples.reshape(len(samples), -1)
    with wave.open(str(path), "wb") as sound:
        sound.setparams((samples.shape[1], 2, rate, 0, "NONE", ""))
        sound.writeframes((samples * 32768).round().clip(-32768, 32767).astype("<i2").tobytes())
    return path


def write_counter(path, seconds, rate=RATE):
    """A WAV in which each frame holds its own number, so a capture shows what was played."""
    numbers = np.arange(int(seconds * rate))
    return write_wav(path, (np.stack(divmod(numbers, 30000), axis=1) + 1) / 32768, rate)


def frame_numbers(captured):
    """Of a counter's frames, leaving out silence."""
    values = (captured[captured[:, 0] != 0] * 32768).round().astype(int) - 1
    return values[:, 0] * 30000 + values[:, 1]


def wait_for(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)


class Speaker:
    """ALSA writes to a pipe, which is emptied at the pace of 44.1 kHz stereo."""

    def __init__(self, folder, monkeypatch):
        require_alsa()
        pipe, config = folder / "speaker", folder / "asound.conf"
        os.mkfifo(pipe)
        config.write_text(
            f'pcm.!default {{ type file; slave.pcm {{ type null }}; file "{pipe}"; format "raw" }}'
        )
        monkeypatch.setenv("ALSA_CONFIG_PATH", str(config))
        self.plugged_in = True
        self._pipe = os.open(pipe, os.O_RDWR | os.O_NONBLOCK)
        self._received, self._closed = bytearray(), threading.Event()
        self._thread = threading.Thread(target=self._listen, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        self._thread.join()
        os.close(self._pipe)

    def heard(self):
        raw = bytes(self._received)
        return frame_numbers(np.frombuffer(raw[: len(raw) // 8 * 8], np.float32).reshape(-1, 2))

    def _listen(self):
        while not self._closed.wait(0.01):
            with suppress(BlockingIOError):
                if self.plugged_in:
                    self._received += os.read(self._pipe, RATE // 100 * 8)
