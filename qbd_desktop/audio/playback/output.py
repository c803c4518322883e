"""The sound device, fed from a queue of samples."""

import threading
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.audio.playback.messages import LATENCY, now
from qbd_desktop.errors import QbdError

Samples = NDArray[np.float32]


_READ_AHEAD = 10.0  # rides out a disk that spins up or a share that stalls
_RUN_OUT = 0.25  # closing a stream drops what the device still holds, so silence follows the end
_SILENT_DEVICE = 3.0
DEVICE_LOST = "The sound device was unplugged or stopped answering. Press Play to go on."


class DeviceError(QbdError):
    pass


class Output:
    """One stream, at the file's own rate if the device takes it. Used once."""

    def __init__(self, rate: int, gain: Callable[[], float], halted: threading.Event) -> None:
        self.clock: tuple[float, float] | None = None  # seconds of sound, and when they are heard
        self._gain, self._last_gain, self._halted = gain, gain(), halted
        self._queue: deque[Samples] = deque()
        self._arrived = threading.Event()
        self._finished = threading.Event()
        self._queued = self._taken = 0
        self._complete = False
        self._called_at: float | None = None
        self._sounddevice = _import_sounddevice()
        self._stream = self._open(rate)
        self.rate, self.channels = int(self._stream.samplerate), int(self._stream.channels)
        self._latency = float(self._stream.latency)

    def put(self, samples: Samples) -> None:
        """Queue samples, waiting while enough are queued already."""
        self._queued += len(samples)
        self._queue.append(samples)
        self._arrived.set()
        if self._called_at is None and self._queued > 2 * self._latency * self.rate:
            self._start()
        while self._queued - self._taken > _READ_AHEAD * self.rate and not self._halted.wait(0.02):
            self._check_device()

    def play_out(self) -> None:
        silence = round((self._latency + _RUN_OUT) * self.rate)
        self.put(np.zeros((silence, self.channels), np.float32))
        self._complete = True
        self._arrived.set()
        if self._called_at is None:
            self._start()
        while not self._halted.is_set() and not self._finished.wait(0.02):
            self._check_device()
        if self._taken < self._queued and not self._halted.is_set():
            raise DeviceError(DEVICE_LOST)

    def close(self) -> None:
        self._halted.set()
        self._arrived.set()
        # Closing a stream under a running callback cancels its thread, which Python cannot bear.
        if self._called_at is None or self._finished.wait(0.5):
            self._stream.close()

    def _open(self, rate: int) -> Any:
        sounddevice = self._sounddevice
        try:
            device = sounddevice.query_devices(kind="output")
        except (sounddevice.PortAudioError, ValueError) as error:
            raise DeviceError(
                "No sound device was found. Connect one and press Play again."
            ) from error
        cause = ""
        for candidate in dict.fromkeys((rate, int(device["default_samplerate"]), 48000, 44100)):
            try:
                return sounddevice.OutputStream(
                    candidate,
                    channels=min(2, device["max_output_channels"]),
                    dtype="float32",
                    latency=LATENCY,
                    blocksize=candidate // 50,
                    dither_off=True,
                    callback=self._fill,
                    finished_callback=self._finished.set,
                )
            except sounddevice.PortAudioError as error:
                cause = error.args[0]
        raise DeviceError(f"The sound device “{device['name']}” cannot be used. {cause}.")

    def _start(self) -> None:
        try:
            self._stream.start()
        except self._sounddevice.PortAudioError as error:
            raise DeviceError(DEVICE_LOST) from error
        self._called_at = now()

    def _check_device(self) -> None:
        stopped = self._finished.is_set() and self._taken < self._queued
        if stopped or now() - (self._called_at or now()) > _SILENT_DEVICE:
            raise DeviceError(DEVICE_LOST)

    def _fill(self, out: Samples, frames: int, times: Any, _status: Any) -> None:
        called_at = now()
        delay = times.outputBufferDacTime - times.currentTime
        if not 0 <= delay < 2 or not times.outputBufferDacTime:  # some drivers give no times
            delay = self._latency
        before = self._taken
        filled = self._take(out)
        out[filled:] = 0
        self._called_at = now()
        if self._halted.is_set():
            raise self._sounddevice.CallbackAbort
        self.clock = before / self.rate, called_at + delay
        gain = self._gain()
        if gain != 1 or self._last_gain != 1:
            out *= np.linspace(self._last_gain, gain, frames, dtype=np.float32)[:, None]
        self._last_gain = gain
        if self._complete and not self._queue:
            raise self._sounddevice.CallbackStop

    def _take(self, out: Samples) -> int:
        filled = 0
        while filled < len(out) and not self._halted.is_set():
            self._arrived.clear()
            if not self._queue:
                # Waiting is no worse than a gap, and a device that runs ahead gets no gap at all.
                if self._complete or self._halted.is_set() or not self._arrived.wait(1.0):
                    break
                continue
            block = self._queue.popleft()
            count = min(len(block), len(out) - filled)
            out[filled : filled + count] = block[:count]
            if count < len(block):
                self._queue.appendleft(block[count:])
            filled += count
        self._taken += filled
        return filled


def _import_sounddevice() -> Any:
    try:
        import sounddevice
    except OSError as error:
        raise DeviceError(
            "Playing needs the PortAudio library, which is not installed. "
            "On Debian or Ubuntu: sudo apt install libportaudio2"
        ) from error
    except Exception as error:  # PortAudioError, which cannot be named before the import
        raise DeviceError(f"The sound system cannot be started. {error}.") from error
    return sounddevice
