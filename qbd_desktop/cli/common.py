"""What every command needs: its parser, the library, output and progress."""

import argparse
import json
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.tag_journal import has_intents
from qbd_desktop.models.registry import Models
from qbd_desktop.runtime.progress import Progress, Report

Options = argparse.Namespace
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
    if has_intents(library.store):
        from qbd_desktop.features.tag.journal import recover  # it loads the tag writer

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


def printable(line: str) -> str:
    return _CONTROLS.sub(" ", line)


def tell(message: str) -> None:
    """One line on standard error."""
    print(printable(message), file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator[Report]:
    """A bar on a terminal; elsewhere a line now and then."""
    if not sys.stderr.isatty():
        yield _progress_lines()
        return
    import rich.progress

    columns = (
        rich.progress.BarColumn(24),
        rich.progress.TextColumn("{task.description}", markup=False),
    )
    console = rich.console.Console(stderr=True)
    with rich.progress.Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda now: bar.update(
            task, description=str(now), completed=now.done, total=now.total or None
        )


def _progress_lines() -> Report:
    last_label, last_time = "", 0.0

    def report(now: Progress) -> None:
        nonlocal last_label, last_time
        if now.label != last_label or time.monotonic() - last_time > _SECONDS_BETWEEN_LINES:
            last_label, last_time = now.label, time.monotonic()
            tell(str(now))

    return report
