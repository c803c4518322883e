"""The entry point: hands each command to `ui` or `cli`."""

import gc
import os
import sys
from typing import TYPE_CHECKING

from qbd_desktop.runtime.machine import ONE_THREAD

if TYPE_CHECKING:
    from qbd_desktop.library.library import Library


def main() -> int:
    _provide_streams()
    if not any(map(os.environ.get, ONE_THREAD)):  # else the user has chosen
        os.environ.update(ONE_THREAD)
    if getattr(sys, "frozen", False):
        import multiprocessing

        multiprocessing.freeze_support()  # a bundle's child processes start here, and never return
    gc.disable()  # what imports make stays to the end, so collecting would only walk it
    from qbd_desktop.cli.main import parse, run

    options = parse(sys.argv[1:])
    gc.freeze()
    gc.enable()
    if options.command == "window":
        from qbd_desktop.ui.app import run_window

        return run_window(options.library, options.models, options.folders)
    options.check_window = _check_window  # for `qbd self-test`, since cli may not import ui
    return run(options)


def _provide_streams() -> None:
    """A Windows program without a console has no standard output."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8", errors="replace"))  # noqa: SIM115


def _check_window(library: "Library") -> str:
    from qbd_desktop.ui.self_test import check_window

    return check_window(library)


if __name__ == "__main__":
    sys.exit(main())
