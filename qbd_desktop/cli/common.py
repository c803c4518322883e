"""What every command needs: its parser, the library, output and progress."""

import argparse
import gc
import json
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from qbd_desktop.features.tag.journal import recover
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.library import Library
from qbd_desktop.models.registry import Models

Options = argparse.Namespace
ShowProgress = Callable[[str, int, int], None]  # text, done, total (0 if unknown)
# Tags must not break a line of output, or steer the terminal.
_CONTROLS = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029]")
_SECONDS_BETWEEN_LINES = 10


def between(least: int, most: int) -> Callable[[str], int]:
    """An argparse type."""

    def number(text: str) -> int:
        if not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"must be from {least} to {most}")
        return int(text)

    return number


def open_library(options: Options) -> Library:
    options.opened = library = Library(options.library, Models(options.models))
    recover(library.store)
    return library


def add_selection(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--query", metavar="WORDS", help="only what this search finds")
    add("--limit", type=between(1, 10**9), metavar="N", help="only the first N tracks")


def rows_found(library: Library, catalog: Catalog, query: str | None, strict: bool = True) -> Rows:
    """What `qbd search` finds, for any command that takes a query. Without one, every track."""
    if query is None:
        return np.arange(len(catalog))
    from qbd_desktop.features.search.selection import select

    rows, notices = select(library, catalog, query, strict)
    for notice in notices:
        tell(notice)
    return rows


def rows_under(catalog: Catalog, paths: list[Path]) -> Rows:
    found = [(catalog.rows_under if path.is_dir() else catalog.rows_at)(path) for path in paths]
    return np.unique(np.concatenate([np.zeros(0, np.intp), *found]))


def emit(options: Options, record: dict[str, Any], *lines: str) -> None:
    """Print `record` under `--json`, and otherwise the lines that are meant for people."""
    if options.json:
        print(json.dumps(record, allow_nan=False))
    else:
        for line in lines:
            print(printable(line))


@contextmanager
def uncollected() -> Iterator[None]:
    """For work that makes many objects and no cycles, which the collector would only walk."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def printable(line: str) -> str:
    return _CONTROLS.sub(" ", line)


def tell(message: str) -> None:
    """One line on standard error."""
    print(printable(message), file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator[ShowProgress]:
    """A bar on a terminal; elsewhere a line now and then."""
    if not sys.stderr.isatty():
        yield _progress_lines()
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    columns = BarColumn(24), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda text, done, total: bar.update(
            task, description=text, completed=done, total=total or None
        )


def _progress_lines() -> ShowProgress:
    last_stage, last_time = "", 0.0

    def show(text: str, done: int, total: int) -> None:
        nonlocal last_stage, last_time
        stage = text.partition(":")[0]
        if stage != last_stage or time.monotonic() - last_time > _SECONDS_BETWEEN_LINES:
            last_stage, last_time = stage, time.monotonic()
            tell(text)

    return show
