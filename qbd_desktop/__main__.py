"""The entry point: hands each command to `ui` or `cli`."""

import multiprocessing
import sys


def main() -> int:
    multiprocessing.freeze_support()
    from qbd_desktop.cli.main import parse, run

    options = parse(sys.argv[1:])
    if options.command == "window":
        from qbd_desktop.ui.app import run_window

        return run_window(options.library, options.models, options.folders)
    return run(options)


if __name__ == "__main__":
    sys.exit(main())
