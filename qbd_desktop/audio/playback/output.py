"""The sound device, fed from a queue of samples.

No Python runs in the device's callback. PortAudio plays from a buffer of its own, which a thread
keeps full, so a slow disk or a busy interpreter cannot hold up the sound system.

Pauses and seeks leave the stream open, and running unless it can be flushed. Every call has a
deadline.
"""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np

from qbd_desktop.audio.decoding import Samples
from qbd_desktop.audio.playback.devices import (
    DEVICE_LOST,
    WRITES_A_SECOND,
    DeviceError,
    can_flush,
    open_stream,
)
from qbd_desktop.audio.playback.messages import IDLE_SECONDS, Clock, Stalled, now
from qbd_desktop.errors import Cancelled
from qbd_desktop.runtime.pools import check

_READ_AHEAD = 10.0  # rides out a disk that spins up or a share that stalls
_RUN_OUT = 0.25  # closing a stream drops what the device still holds, so silence follows the end
_DEADLINE = 3.0
_OPENING_DEADLINE = 10.0  # a wireless speaker may have to wake
_POLL = 0.01


class Output:
    """The one stream. One thread makes every call, as Windows' COM requires."""

    def __init__(self) -> None:
        self.gain = 1.0
        self._device = ""
        self._stream: Any = None
        self._asked_rate = 0
        self._capacity = 0.0  # frames between a write and the speaker; 0 until the stream starts
        self._last_used = now()
        self._deadline: tuple[float, Stalled] | None = None
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        threading.Thread(target=self._run, daemon=True).start()

    @property
    def stalled(self) -> Stalled | None:
        deadline = self._deadline
        return deadline[1] if deadline and now() > deadline[0] else None

    def choose(self, device: str) -> None:
        self._device = device
        self.close()

    def open(self, rate: int) -> Future[tuple[int, int, float]]:
        """The stream's rate, channels and latency. One that was opened for this rate is kept."""
        return self._submit(lambda: self._open(rate))

    def play(self, feed: "Feed") -> Future[None]:
        return self._submit(lambda: self._play(feed))

    def close(self) -> None:
        self._submit(self._close)

    def _submit(self, job: Callable[[], Any]) -> Future[Any]:
        future: Future[Any] = Future()
        self._jobs.put((job, future))
        return future

    def _run(self) -> None:
        while True:
            try:
                job, future = self._jobs.get(timeout=_POLL if self._stream else None)
            except Empty:
                self._idle()
                continue
            try:
                future.set_result(job())
            except Exception as error:
                future.set_exception(error)
            self._last_used = now()

    @contextmanager
    def _within(self, seconds: float, can_resume: bool = False) -> Iterator[None]:
        self._deadline = now() + seconds, Stalled(can_resume)
        try:
            yield
        except DeviceError:
            raise
        except Exception as error:  # PortAudioError, whose module is loaded late
            raise DeviceError(DEVICE_LOST) from error
        finally:
            self._deadline = None

    def _open(self, rate: int) -> tuple[int, int, float]:
        if not self._stream or rate != self._asked_rate:
            self._close()
            with self._within(_OPENING_DEADLINE):
                self._stream, self._asked_rate = open_stream(self._device, rate), rate
        return int(self._stream.samplerate), int(self._stream.channels), self._stream.latency

    def _close(self) -> None:
        stream, self._stream, self._capacity = self._stream, None, 0.0
        if stream:
            with suppress(DeviceError), self._within(_DEADLINE, can_resume=True):
                stream.close()

    def _idle(self) -> None:
        """Silence spares the device an underrun. Half a buffer lets the next sound start sooner."""
        stream = self._stream
        if now() > self._last_used + IDLE_SECONDS:
            self._close()
        elif self._capacity:
            shape = int(stream.samplerate) // WRITES_A_SECOND, stream.channels
            try:
                with self._within(_DEADLINE, can_resume=True):
                    if stream.write_available > self._capacity / 2:
                        stream.write(np.zeros(shape, np.float32))
            except DeviceError:
                self._close()

    def _play(self, feed: "Feed") -> None:
        stream = self._stream
        if not self._capacity:
            with self._within(_OPENING_DEADLINE):
                stream.start()
                self._capacity = max(stream.latency * feed.rate, stream.write_available)
        passage, frames, last_gain = None, 0, self.gain
        for serial, piece in feed.pieces():
            frames = len(piece) + (frames if serial == passage else 0)
            gain = self.gain
            if gain != 1 or last_gain != 1:
                piece = piece * np.linspace(last_gain, gain, len(piece), dtype=np.float32)[:, None]
            passage, last_gain = serial, gain
            with self._within(_DEADLINE):
                stream.write(np.ascontiguousarray(piece))
                held = max(0, self._capacity - stream.write_available)
            feed.clock = Clock(serial, frames / feed.rate, now() + held / feed.rate)
        if can_flush():  # so that a pause or a seek is heard at once
            with self._within(_DEADLINE, can_resume=True):
                stream.abort()
            self._capacity = 0.0


class Feed:
    """Samples on their way to the output, until `halted` is set. Waiting then is `Cancelled`."""

    def __init__(self, output: Output, rate: int, halted: threading.Event) -> None:
        self.clock: Clock | None = None
        self._output, self._halted = output, halted
        self._queue: SimpleQueue[tuple[int, Samples]] = SimpleQueue()
        self._queued = self._written = 0
        self._playing: Future[None] | None = None
        check(halted)
        opening = output.open(rate)
        while wait([opening], _POLL).not_done:
            check(halted)
        self.rate, self.channels, self._latency = opening.result()

    def put(self, serial: int, samples: Samples) -> None:
        """Queue samples of a passage, waiting while enough are queued already."""
        self._queued += len(samples)
        self._queue.put((serial, samples))
        if self._queued > 2 * self._latency * self.rate:
            self.wait_until(lambda left: left <= _READ_AHEAD)

    def wait_until(self, enough: Callable[[float], bool]) -> None:
        """Play until `enough` says so of the seconds that are still queued."""
        check(self._halted)
        self._playing = self._playing or self._output.play(self)
        while not enough((self._queued - self._written) / self.rate):
            if self._halted.wait(_POLL):
                raise Cancelled
            if self._playing.done():
                self._playing.result()

    def play_out(self, serial: int) -> None:
        silence = round((self._latency + _RUN_OUT) * self.rate)
        self.put(serial, np.zeros((silence, self.channels), np.float32))
        self.wait_until(lambda left: not left)
        self._output.close()  # so that the next play finds the device that is the default then

    def pieces(self) -> Iterator[tuple[int, Samples]]:
        size = self.rate // WRITES_A_SECOND
        while not self._halted.is_set():
            try:
                serial, samples = self._queue.get(timeout=_POLL)
            except Empty:
                continue
            for first in range(0, len(samples), size):
                if self._halted.is_set():
                    return
                yield serial, (piece := samples[first : first + size])
                self._written += len(piece)
