"""Supervised child processes, for steps that would hold the GIL or might crash."""

import ctypes
import multiprocessing
import os
import pkgutil
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from queue import SimpleQueue
from typing import Any, Self, TypeVar

from qbd_desktop.errors import Cancelled, QbdError
from qbd_desktop.runtime.machine import ONE_THREAD
from qbd_desktop.runtime.pools import check

T = TypeVar("T")
CONTEXT = multiprocessing.get_context("spawn")
_BELOW_NORMAL_PRIORITY_CLASS = 0x4000


class ChildCrashed(QbdError):
    pass


class Child:
    """Runs module-level functions in another process. For one thread at a time.

    The process starts on first use, and again after a crash or a cancellation. It computes on
    one core, and a `background` child gives way to other programs.
    """

    def __init__(self, background: bool = True) -> None:
        self._background = background
        self._running: tuple[BaseProcess, Any] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def call(
        self,
        function: Callable[..., T],
        *args: Any,
        cancel: threading.Event | None = None,
        timeout: float = float("inf"),
    ) -> T:
        (result,) = self.stream(_once, function, *args, cancel=cancel, timeout=timeout)
        return result

    def stream(
        self,
        function: Callable[..., Iterable[T]],
        *args: Any,
        cancel: threading.Event | None = None,
        timeout: float = float("inf"),
        commands: SimpleQueue[Any] | None = None,
    ) -> Iterator[T]:
        """Yield what a generator yields. `timeout` is the longest wait for one item.

        With `commands`, its first argument is a `Connection` that receives what is put there.
        """
        finished = False
        try:
            pipe = self._start()
            pipe.send((function, args, commands is not None))
            if commands:
                threading.Thread(target=_forward, args=(commands, pipe), daemon=True).start()
            while not finished:
                _wait(pipe, cancel, timeout)
                finished, value = pipe.recv()
                if not finished:
                    yield value
        except (EOFError, ConnectionError) as error:
            raise ChildCrashed("The process that was working on it crashed.") from error
        finally:
            if commands:
                commands.put(None)
            if commands or not finished:
                self.close()
        if value is not None:
            raise value

    def preload(self, function: "ChildOnly") -> None:
        """Start now, without waiting, so that a later call need not wait for its module."""
        self._start(function.name)

    def close(self) -> None:
        if self._running:
            (process, pipe), self._running = self._running, None
            process.kill()
            # A process that is stuck on a dead share cannot end; do not wait for it.
            process.join(0.5)
            pipe.close()

    def _start(self, *preloaded: str) -> Connection:
        if self._running is None:
            ours, theirs = CONTEXT.Pipe()
            arguments = theirs, self._background, preloaded
            process = CONTEXT.Process(target=_serve, args=arguments, daemon=True)
            process.start()
            theirs.close()
            self._running = process, ours
        return self._running[1]


class SharedChild:
    """A child that threads take turns at."""

    def __init__(self) -> None:
        self._child = Child(background=False)
        self._lock = threading.Lock()

    @contextmanager
    def turn(self, cancel: threading.Event | None) -> Iterator[Child]:
        while not self._lock.acquire(timeout=0.02):
            check(cancel)
        try:
            check(cancel)
            yield self._child
        finally:
            self._lock.release()

    def close(self) -> None:
        """Give back its memory, unless it is at work. It starts again when needed."""
        if self._lock.acquire(blocking=False):
            self._child.close()
            self._lock.release()


def in_child(function: Callable[..., T], *args: Any, cancel: threading.Event | None = None) -> T:
    """One call, in a background child of its own."""
    with Child() as child:
        return child.call(function, *args, cancel=cancel)


class ChildOnly:
    """Stands for "module:function" where loading that module would slow the parent down."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, *args: Any) -> Any:
        return pkgutil.resolve_name(self.name)(*args)


def _wait(pipe: Connection, cancel: threading.Event | None, timeout: float) -> None:
    # Counted in polls, so that the hours which a laptop spends asleep are not a time-out.
    polls = 0
    while not (cancel and cancel.is_set()):
        if pipe.poll(0.05):
            return
        polls += 1
        if polls * 0.05 > timeout:
            raise ChildCrashed(f"Reading it got no further for {timeout:g} seconds.")
    raise Cancelled


def _forward(commands: SimpleQueue[Any], pipe: Connection) -> None:
    with suppress(OSError):
        for command in iter(commands.get, None):
            pipe.send(command)


def _once(function: Callable[..., T], *args: Any) -> Iterator[T]:
    yield function(*args)


def _serve(pipe: Connection, background: bool, preloaded: tuple[str, ...]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.environ.update(ONE_THREAD)
    if background:
        _give_way()
    for name in preloaded:
        pkgutil.resolve_name(name)
    try:
        while True:
            function, args, takes_commands = pipe.recv()
            pipe.send((True, _send_all(pipe, function, (pipe, *args) if takes_commands else args)))
    except (EOFError, ConnectionError):
        return


def _send_all(
    pipe: Connection, function: Callable[..., Iterable[Any]], args: tuple[Any, ...]
) -> Exception | None:
    try:
        for item in function(*args):
            pipe.send((False, item))
    except (QbdError, Cancelled) as error:
        return error
    except Exception as error:
        # Other libraries' exceptions do not all survive the trip.
        failure = RuntimeError(f"{type(error).__name__}: {error}")
        failure.add_note(traceback.format_exc())
        return failure
    return None


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


def _give_way() -> None:
    if sys.platform == "win32":
        this_process = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.SetPriorityClass(this_process, _BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(10)
