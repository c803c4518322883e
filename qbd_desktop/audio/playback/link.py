"""Starts, feeds and watches the sound process, so that the caller never waits for it."""

import multiprocessing
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from queue import SimpleQueue

from qbd_desktop.audio.playback.messages import Command, Report


class Link:
    """One life of the sound process. `receive` gets each report, and None if the process dies."""

    def __init__(self, receive: Callable[["Link", Report | None], None]) -> None:
        self._receive = receive
        self._commands: SimpleQueue[Command | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="player", daemon=True)
        self._thread.start()

    def send(self, command: Command) -> None:
        self._commands.put(command)

    def close(self, wait: bool = False) -> None:
        self._commands.put(None)
        if wait:
            self._thread.join(1.0)

    def _run(self) -> None:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process: BaseProcess = context.Process(target=_serve, args=(theirs,), daemon=True)
        try:
            with theirs:
                process.start()
        except OSError:
            self._receive(self, None)
            return
        reader = threading.Thread(target=self._read, args=(ours,), name="player", daemon=True)
        reader.start()
        with suppress(OSError):
            while command := self._commands.get():
                ours.send(command)
        process.kill()
        process.join(0.5)
        reader.join(0.5)
        if not reader.is_alive():
            ours.close()

    def _read(self, pipe: Connection) -> None:
        with suppress(EOFError, OSError):
            while True:
                self._receive(self, pipe.recv())
        self._receive(self, None)


def _serve(pipe: Connection) -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    from qbd_desktop.audio.playback.engine import serve

    serve(pipe)
    os._exit(0)  # the parent has gone; PortAudio's exit handler can hang on an open stream
