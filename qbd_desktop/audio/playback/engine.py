"""The sound process: decodes ahead of the device, and reports what is being heard."""

import signal
import sys
import threading
from contextlib import ExitStack, closing, suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue

from qbd_desktop.audio.decoding import Decoder, probe
from qbd_desktop.audio.playback.devices import DeviceError
from qbd_desktop.audio.playback.messages import (
    Command,
    Device,
    Ended,
    FileClosed,
    Follow,
    Gain,
    Length,
    Measure,
    PlayRange,
    Report,
)
from qbd_desktop.audio.playback.output import Output
from qbd_desktop.audio.playback.samples import Converter, Leveller, passage_blocks
from qbd_desktop.errors import QbdError

_REPORT_EVERY = 0.02
_SETTLED_AT = 4.0  # seconds before the end of a track, when the next one is opened


def serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.setswitchinterval(0.001)  # feeding the device must not queue behind the decoder
    with suppress(EOFError, OSError):
        _Engine(pipe).run()


class _Source:
    """A file that stays open between passages, because a first seek in a long MP3 is slow."""

    def __init__(self) -> None:
        self._path: str | None = None
        self._opened = ExitStack()

    def decoder(self, path: str) -> Decoder:
        if path != self._path:
            self.close()
            self._decoder: Decoder = self._opened.enter_context(Decoder(path))
            self._path = path
        return self._decoder

    def close(self) -> None:
        self._path = None
        self._opened.close()


class _Performance(threading.Thread):
    """Plays a passage and those that follow it, as one stream. All that can stall happens here,
    so commands are always heard."""

    def __init__(self, passage: PlayRange, source: _Source, engine: "_Engine") -> None:
        super().__init__(daemon=True)
        self.halted = threading.Event()
        self.output: Output | None = None
        self.followers: dict[int, PlayRange | None] = {}
        self._passage, self._source, self._engine = passage, source, engine
        self._device = engine.device

    def run(self) -> None:
        try:
            self._play()
            self._end()
        except QbdError as error:
            self._end(str(error), isinstance(error, DeviceError))
        except Exception as error:
            self._end(f"Playing failed: {error}")
            raise

    def _end(self, problem: str | None = None, device_at_fault: bool = False) -> None:
        clock = self.output.clock if self.output else None
        if clock:  # so that the player knows which passage was reached
            self._engine.report(clock)
        serial = clock.serial if clock else self._passage.serial
        self._engine.report(Ended(serial, problem, device_at_fault))

    def _play(self) -> None:
        rate = self._source.decoder(self._passage.path).rate
        with closing(Output(rate, self._device, lambda: self._engine.gain, self.halted)) as output:
            self.output = output
            convert, level = Converter(rate, output.rate, output.channels), Leveller()
            passage: PlayRange | None = self._passage
            while passage:
                serial, decoder = passage.serial, self._source.decoder(passage.path)
                blocks = map(convert, passage_blocks(decoder, passage, output.channels))
                sounded = False
                for block in level(blocks, passage.level or 1.0):
                    if self.halted.is_set():
                        return
                    output.put(serial, block)
                    sounded = sounded or len(block) > 0
                gain = passage.level or 1.0
                passage = self._follower(output, serial, rate) if sounded else None
            for block in level(iter([convert.rest()]), gain):
                output.put(serial, block)
            output.play_out(serial)

    def _follower(self, output: Output, serial: int, rate: int) -> PlayRange | None:
        """One that has another rate, or cannot be opened, is left for a performance of its own."""
        output.wait_until(lambda left: left <= _SETTLED_AT and serial in self.followers)
        if not self.halted.is_set() and (passage := self.followers.pop(serial)):
            with suppress(QbdError):
                if self._source.decoder(passage.path).rate == rate:
                    return passage
        return None


class _Engine:
    def __init__(self, pipe: Connection) -> None:
        self.gain = 1.0
        self.device = Device()
        self._pipe = pipe
        self._reports: SimpleQueue[Report] = SimpleQueue()
        self.report = self._reports.put
        self._source = _Source()
        self._performance: _Performance | None = None

    def run(self) -> None:
        reported = None
        while True:
            performance = self._performance
            playing = performance and performance.is_alive()
            output = performance and performance.output
            if output and (clock := output.clock) and clock != reported:
                self._pipe.send(clock)
                reported = clock
            while not self._reports.empty():
                self._pipe.send(self._reports.get())
            if self._pipe.poll(_REPORT_EVERY if playing else 0.1):
                self._obey_waiting_commands()

    def _obey_waiting_commands(self) -> None:
        """Of a burst of seeks, only the last is played."""
        while self._pipe.poll():
            command: Command = self._pipe.recv()
            if isinstance(command, Gain):
                self.gain = command.factor
            elif isinstance(command, Device):
                self.device = command
            elif isinstance(command, Measure):
                threading.Thread(target=self._measure, args=[command.path], daemon=True).start()
            elif isinstance(command, Follow):
                if self._performance:
                    self._performance.followers[command.after] = command.passage
            else:
                self._halt()
                if isinstance(command, PlayRange):
                    self._performance = _Performance(command, self._source, self)
                elif command.close_file:
                    self._source.close()
                    self.report(FileClosed())
        if self._performance and self._performance.ident is None:
            self.device = Device(self.device.name)
            self._performance.start()

    def _measure(self, path: str) -> None:
        with suppress(QbdError):
            self.report(Length(path, probe(path).duration))

    def _halt(self) -> None:
        performance, self._performance = self._performance, None
        if performance and performance.is_alive():
            performance.halted.set()
            performance.join(1.0)
            if performance.is_alive():  # stuck in a read: its file is left to it
                self._source = _Source()
