"""The sound device, fed from a queue of samples.

No Python runs in the device's callback. PortAudio plays from a buffer of its own, which a thread
keeps full, so a slow disk or a busy interpreter cannot hold up the sound system.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.audio.playback.devices import DeviceError, find_device, sound_system
from qbd_desktop.audio.playback.messages import LATENCY, Clock, Device, now

Samples = NDArray[np.float32]

_READ_AHEAD = 10.0  # rides out a disk that spins up or a share that stalls
_RUN_OUT = 0.25  # closing a stream drops what the device still holds, so silence follows the end
_SILENT_DEVICE = 3.0
_WRITES_A_SECOND = 50
DEVICE_LOST = "The sound device was unplugged or stopped answering. Press Play to go on."


class Output:
    """One stream, at the file's own rate if the device takes it. Used once."""

    _open_streams: ClassVar[int] = 0

    def __init__(
        self, rate: int, device: Device, gain: Callable[[], float], halted: threading.Event
    ) -> None:
        self.clock: Clock | None = None
        self._gain, self._halted = gain, halted
        self._queue: SimpleQueue[tuple[int, Samples] | None] = SimpleQueue()
        self._queued = self._written = 0
        self._writing_since: float | None = None
        self._sounddevice = sound_system(device.afresh and not Output._open_streams)
        self._stream = self._open(rate, find_device(self._sounddevice, device.name))
        Output._open_streams += 1
        self.rate, self.channels = int(self._stream.samplerate), int(self._stream.channels)
        self._latency = float(self._stream.latency)
        self._writer = threading.Thread(target=self._write_all, daemon=True)

    def put(self, serial: int, samples: Samples) -> None:
        """Queue samples of a passage, waiting while enough are queued already."""
        self._queued += len(samples)
        self._queue.put((serial, samples))
        if self._queued > 2 * self._latency * self.rate:
            self.wait_until(lambda left: left <= _READ_AHEAD)

    def wait_until(self, enough: Callable[[float], bool]) -> None:
        """Play until `enough` says so of the seconds that are still queued."""
        if self._writer.ident is None:
            self._writer.start()
        while not enough((self._queued - self._written) / self.rate):
            if self._halted.wait(0.01):
                return
            stuck = now() - (self._writing_since or now()) > _SILENT_DEVICE
            if stuck or not self._writer.is_alive():
                raise DeviceError(DEVICE_LOST)

    def play_out(self, serial: int) -> None:
        silence = round((self._latency + _RUN_OUT) * self.rate)
        self.put(serial, np.zeros((silence, self.channels), np.float32))
        self.wait_until(lambda left: not left)

    def close(self) -> None:
        self._halted.set()
        self._queue.put(None)
        if self._writer.ident is not None:
            self._writer.join(0.5)
        if not self._writer.is_alive():  # a stream cannot be closed under a write
            self._stream.close()
            Output._open_streams -= 1

    def _open(self, rate: int, device: dict[str, Any]) -> Any:
        cause = ""
        for candidate in dict.fromkeys((rate, int(device["default_samplerate"]), 48000, 44100)):
            try:
                return self._sounddevice.OutputStream(
                    candidate,
                    device=device["index"],
                    channels=min(2, device["max_output_channels"]),
                    dtype="float32",
                    latency=LATENCY,
                    blocksize=candidate // _WRITES_A_SECOND,
                    dither_off=True,
                )
            except self._sounddevice.PortAudioError as error:
                cause = error.args[0]
        raise DeviceError(f"The sound device “{device['name']}” cannot be used. {cause}.")

    def _write_all(self) -> None:
        stream, size = self._stream, self.rate // _WRITES_A_SECOND
        passage, frames, last_gain = None, 0, self._gain()
        with suppress(self._sounddevice.PortAudioError):  # `wait_until` finds the thread gone
            stream.start()
            room = stream.write_available
            # What lies beyond PortAudio's buffer, in the driver and the device.
            beyond = max(0.0, self._latency - room / self.rate)
            while queued := self._queue.get():
                serial, samples = queued
                if serial != passage:
                    passage, frames = serial, 0
                for first in range(0, len(samples), size):
                    if self._halted.is_set():
                        return
                    piece, gain = samples[first : first + size], self._gain()
                    if gain != 1 or last_gain != 1:
                        ramp = np.linspace(last_gain, gain, len(piece), dtype=np.float32)
                        piece = piece * ramp[:, None]
                    self._writing_since, last_gain = now(), gain
                    stream.write(np.ascontiguousarray(piece))
                    self._writing_since = None
                    frames += len(piece)
                    held = max(0, room - stream.write_available) / self.rate
                    self.clock = Clock(serial, frames / self.rate, now() + held + beyond)
                    self._written += len(piece)
