"""The sound process: decodes ahead of the device, and reports what is being heard."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue

from qbd_desktop.audio.decoding import Decoder, Samples, probe
from qbd_desktop.audio.playback.messages import (
    Clock,
    Command,
    Ended,
    FileClosed,
    Gain,
    Halt,
    Length,
    Measure,
    PlayRange,
    Report,
)
from qbd_desktop.audio.playback.output import DeviceError, Output
from qbd_desktop.errors import QbdError

_REPORT_EVERY = 0.02
_LONGEST_KEPT_LOOP = 30.0


def serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.setswitchinterval(0.001)  # the device's callback must not queue behind the decoder
    with suppress(EOFError, OSError):
        _Engine(pipe).run()


class _Source:
    """A file that stays open between passages, because a first seek in a long MP3 is slow."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._opened = ExitStack()
        self._decoder: Decoder | None = None

    def decoder(self) -> Decoder:
        if self._decoder is None:
            self._decoder = self._opened.enter_context(Decoder(self.path))
        return self._decoder

    def close(self) -> None:
        self._decoder = None
        self._opened.close()


class _Performance(threading.Thread):
    """Plays one passage. All that can stall happens here, so commands are always heard."""

    def __init__(self, passage: PlayRange, source: _Source, engine: "_Engine") -> None:
        super().__init__(daemon=True)
        self.passage = passage
        self.halted = threading.Event()
        self.output: Output | None = None
        self._source, self._engine = source, engine

    def run(self) -> None:
        serial = self.passage.serial
        try:
            self._play()
            self._engine.report(Ended(serial))
        except QbdError as error:
            self._engine.report(Ended(serial, str(error), isinstance(error, DeviceError)))
        except Exception as error:
            self._engine.report(Ended(serial, f"Playing failed: {error}"))
            raise

    def _play(self) -> None:
        decoder = self._source.decoder()
        with closing(Output(decoder.rate, lambda: self._engine.gain, self.halted)) as output:
            self.output = output
            for block in _samples(decoder, self.passage, output.rate, output.channels):
                if self.halted.is_set():
                    return
                output.put(block)
            output.play_out()


def _samples(decoder: Decoder, passage: PlayRange, rate: int, channels: int) -> Iterator[Samples]:
    if not passage.loop:
        yield from decoder.blocks(rate, channels, passage.start, passage.end)
        return
    first, last = passage.loop
    yield from decoder.blocks(rate, channels, passage.start, last)
    if last - first <= _LONGEST_KEPT_LOOP:
        kept = list(decoder.blocks(rate, channels, first, last))
        while kept:
            yield from kept
    sounding = True
    while sounding:
        sounding = False
        for block in decoder.blocks(rate, channels, first, last):
            sounding = True
            yield block


class _Engine:
    def __init__(self, pipe: Connection) -> None:
        self.gain = 1.0
        self._pipe = pipe
        self._reports: SimpleQueue[Report] = SimpleQueue()
        self.report = self._reports.put
        self._source: _Source | None = None
        self._performance: _Performance | None = None

    def run(self) -> None:
        reported = None
        while True:
            performance = self._performance
            playing = performance and performance.is_alive()
            output = performance and performance.output
            if performance and output and (clock := output.clock) and clock != reported:
                self._pipe.send(Clock(performance.passage.serial, *clock))
                reported = clock
            while not self._reports.empty():
                self._pipe.send(self._reports.get())
            if self._pipe.poll(_REPORT_EVERY if playing else 0.1):
                self._obey_waiting_commands()

    def _obey_waiting_commands(self) -> None:
        """Of a burst of seeks, only the last is played."""
        passage = None
        while self._pipe.poll():
            command: Command = self._pipe.recv()
            if isinstance(command, Gain):
                self.gain = command.factor
                continue
            if isinstance(command, Measure):
                threading.Thread(target=self._measure, args=[command.path], daemon=True).start()
                continue
            self._halt()
            passage = command if isinstance(command, PlayRange) else None
            if isinstance(command, Halt) and command.close_file:
                self._close_file()
                self.report(FileClosed())
        if passage:
            if self._source is None or self._source.path != passage.path:
                self._close_file()
                self._source = _Source(passage.path)
            self._performance = _Performance(passage, self._source, self)
            self._performance.start()

    def _measure(self, path: str) -> None:
        with suppress(QbdError):
            self.report(Length(path, probe(path).duration))

    def _halt(self) -> None:
        if performance := self._performance:
            self._performance = None
            performance.halted.set()
            performance.join(1.0)
            if performance.is_alive():  # stuck in a read: its file is left to it
                self._source = None

    def _close_file(self) -> None:
        if self._source:
            self._source.close()
            self._source = None
