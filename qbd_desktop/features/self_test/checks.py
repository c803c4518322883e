"""Tries each part of an installation on a scratch library, with music that it makes itself.

A check's module is loaded when it runs, so that a broken package fails only the checks near it.
"""

import gc
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from qbd_desktop.errors import QbdError
from qbd_desktop.library.library import Library
from qbd_desktop.models.registry import Models
from qbd_desktop.runtime.progress import Report

Check = Callable[[Library], str]  # says what it saw, or raises
CALM_QUERY = "calm and quiet, under 20 seconds"
PATIENCE = 300  # seconds


class CheckResult(NamedTuple):
    check: str
    passed: bool
    detail: str


def run_checks(models: Models, checks: Mapping[str, Check]) -> Iterator[CheckResult]:
    """The checks share one library, so a later one may count on the work of those before it."""
    with _scratch_library(models) as library:
        for name, check in checks.items():
            try:
                finding = CheckResult(name, True, check(library))
            except QbdError as error:
                finding = CheckResult(name, False, str(error))
            except Exception as error:
                finding = CheckResult(name, False, f"{type(error).__name__}: {error}")
            yield finding


@contextmanager
def _scratch_library(models: Models) -> Iterator[Library]:
    scratch = Path(tempfile.mkdtemp(prefix="qbd-é-")).resolve()  # users' names have accents too
    try:
        library = Library(scratch / "library", models)
        with closing(library.store):
            yield library
    finally:
        # Windows deletes no open file, and only a collection closes ended threads' connections.
        gc.unfreeze()
        gc.collect()
        shutil.rmtree(scratch, ignore_errors=True)


def expect(truth: object, complaint: str) -> None:
    if not truth:
        raise QbdError(complaint)


def check_models(library: Library, report: Report) -> str:
    library.models.fetch(report)
    return f"verified in {library.models.folder}"


def _loaded_late(module: str, function: str) -> Check:
    return lambda library: str(resolve_name(f"{__package__}.{module}:{function}")(library))


CHECKS: dict[str, Check] = {
    "decoding": _loaded_late("audio", "check_decoding"),
    "networks": _loaded_late("hearing", "check_networks"),
    "analysers": _loaded_late("hearing", "check_analysers"),
    "text": _loaded_late("text", "check_text"),
    "text encoder": _loaded_late("text", "check_text_encoder"),
    "store": _loaded_late("library", "check_store"),
    "search": _loaded_late("library", "check_search"),
    "tag writing": _loaded_late("library", "check_tag_writing"),
    "structure": _loaded_late("audio", "check_structure"),
    "playlists": _loaded_late("collections", "check_playlists"),
    "clips": _loaded_late("audio", "check_clips"),
    "upkeep": _loaded_late("collections", "check_upkeep"),
    "trash": _loaded_late("collections", "check_trash"),
    "stars": _loaded_late("collections", "check_stars"),
    "delivery": _loaded_late("collections", "check_delivery"),
    "first listen": _loaded_late("library", "check_first_listen"),
    "briefs": _loaded_late("library", "check_briefs"),
    "shapes": _loaded_late("library", "check_shapes"),
    "whisper": _loaded_late("whisper", "check_whisper"),
    "evaluation": _loaded_late("hearing", "check_evaluation"),
    "sound": _loaded_late("audio", "check_sound"),
}
