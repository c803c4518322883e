"""The sound process: decodes ahead of the device, and reports what is being heard."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, suppress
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
from qbd_desktop.audio.playback.output import Feed, Output
from qbd_desktop.audio.playback.samples import Converter, Leveller, passage_blocks
from qbd_desktop.errors import Cancelled, QbdError

_REPORT_EVERY = 0.02
_SETTLED_AT = 4.0  # seconds before the end of a track, when the next one is opened


def serve(commands: Connection) -> Iterator[Report]:
    sys.setswitchinterval(0.001)  # feeding the device must not queue behind the decoder
    return _Engine(commands).run()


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


class _PlayThread(threading.Thread):
    """Decodes a passage and those that follow it, without a gap. Reads can stall here, and commands
    are still heard."""

    def __init__(self, passage: PlayRange, source: _Source, engine: "_Engine") -> None:
        super().__init__(daemon=True)
        self.halted = threading.Event()
        self.feed: Feed | None = None
        self.followers: dict[int, PlayRange | None] = {}
        self._passage, self._source, self._engine = passage, source, engine

    def run(self) -> None:
        try:
            self._play()
            self._end()
        except Cancelled:
            pass
        except QbdError as error:
            self._end(str(error), isinstance(error, DeviceError))
        except Exception as error:
            self._end(f"Playing failed: {error}")
            raise

    def _end(self, problem: str | None = None, device_at_fault: bool = False) -> None:
        self.halted.set()
        clock = self.feed.clock if self.feed else None
        if clock:  # so that the player knows which passage was reached
            self._engine.report(clock)
        serial = clock.serial if clock else self._passage.serial
        self._engine.report(Ended(serial, problem, device_at_fault))

    def _play(self) -> None:
        rate = self._source.decoder(self._passage.path).rate
        self.feed = feed = Feed(self._engine.output, rate, self.halted)
        convert, level = Converter(rate, feed.rate, feed.channels), Leveller()
        passage: PlayRange | None = self._passage
        while passage:
            serial, gain = passage.serial, passage.level or 1.0
            blocks = passage_blocks(self._source.decoder(passage.path), passage, feed.channels)
            sounded = False
            for block in level(map(convert, blocks), gain):
                feed.put(serial, block)
                sounded = sounded or len(block) > 0
            passage = self._follower(feed, serial, rate) if sounded else None
        for block in level(iter([convert.rest()]), gain):
            feed.put(serial, block)
        feed.play_out(serial)

    def _follower(self, feed: Feed, serial: int, rate: int) -> PlayRange | None:
        """One that has another rate, or cannot be opened, is left for a thread of its own."""
        feed.wait_until(lambda left: left <= _SETTLED_AT and serial in self.followers)
        if passage := self.followers.pop(serial):
            with suppress(QbdError):
                if self._source.decoder(passage.path).rate == rate:
                    return passage
        return None


class _Engine:
    def __init__(self, commands: Connection) -> None:
        self.output = Output()
        self._commands = commands
        self._reports: SimpleQueue[Report] = SimpleQueue()
        self.report = self._reports.put
        self._source = _Source()
        self._thread: _PlayThread | None = None

    def run(self) -> Iterator[Report]:
        reported = None
        while not (stalled := self.output.stalled):
            thread = self._thread
            playing = thread and thread.is_alive()
            if thread and thread.feed and (clock := thread.feed.clock) and clock != reported:
                yield (reported := clock)
            while not self._reports.empty():
                yield self._reports.get()
            if self._commands.poll(_REPORT_EVERY if playing else 0.1):
                self._obey_waiting_commands()
        yield stalled

    def _obey_waiting_commands(self) -> None:
        """Of a burst of seeks, only the last is played."""
        while self._commands.poll():
            command: Command = self._commands.recv()
            if isinstance(command, Gain):
                self.output.gain = command.factor
            elif isinstance(command, Device):
                self._halt()
                self.output.choose(command.name)
            elif isinstance(command, Measure):
                threading.Thread(target=self._measure, args=[command.path], daemon=True).start()
            elif isinstance(command, Follow):
                if self._thread:
                    self._thread.followers[command.after] = command.passage
            else:
                self._halt()
                if isinstance(command, PlayRange):
                    self._thread = _PlayThread(command, self._source, self)
                elif command.close_file:
                    self._source.close()
                    self.report(FileClosed())
        if self._thread and self._thread.ident is None:
            self._thread.start()

    def _measure(self, path: str) -> None:
        with suppress(QbdError):
            self.report(Length(path, probe(path).duration))

    def _halt(self) -> None:
        thread, self._thread = self._thread, None
        if thread and thread.is_alive():
            thread.halted.set()
            thread.join(1.0)
            if thread.is_alive():  # stuck in a read: its file is left to it
                self._source = _Source()
