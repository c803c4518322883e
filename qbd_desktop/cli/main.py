"""Parses the command line, runs a command, and turns expected failures into one line."""

import argparse
import errno
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from qbd_desktop import __version__
from qbd_desktop.cli.commands import COMMANDS, Commands
from qbd_desktop.cli.common import tell
from qbd_desktop.errors import QbdError
from qbd_desktop.library.library import Library, library_folder
from qbd_desktop.library.store.mirrors import list_mirrors
from qbd_desktop.runtime.log import start_log

_CLOSED_PIPE = errno.EINVAL if sys.platform == "win32" else errno.EPIPE


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    everywhere = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    shared = everywhere.add_argument_group("options of every command")
    shared.add_argument("--library", type=Path, metavar="DIR", help="the library's own folder")
    shared.add_argument("--models", type=Path, metavar="DIR", help="a folder with the models")
    shared.add_argument("--json", action="store_true", help="print JSON Lines")
    parser = argparse.ArgumentParser(
        "qbd",
        description="Find, tag and inspect music by how it sounds. "
        "`qbd` or `qbd FOLDER` opens the window.",
        parents=[everywhere],
    )
    parser.add_argument("--version", action="version", version=f"qbd {__version__}")
    commands = Commands(parser.add_subparsers(title="commands", metavar="COMMAND"), everywhere)
    options, rest = everywhere.parse_known_args(arguments)
    if rest and rest[0] in COMMANDS:
        options.command, *rest = rest
    elif not rest or os.path.isdir(rest[0]) or os.sep in rest[0]:
        options.command = "window"
    else:
        for name in COMMANDS:
            commands.add(name, None)
        parser.parse_args(rest)  # help, the version, or an error that lists the commands
        parser.error("a command must come before its own options")
    if module := COMMANDS[options.command].module:
        import_module(f"qbd_desktop.cli.{module}").register(commands)
    else:
        commands.add("window", None).add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    # Options may stand between arguments, which only this way of parsing allows. It mishandles
    # "--" before Python 3.12, so what follows that is kept from it.
    cut = rest.index("--") if "--" in rest else len(rest)
    literal = {f"\0{number}": text for number, text in enumerate(rest[cut + 1 :])}
    protected = [key if text.startswith("-") else text for key, text in literal.items()]
    commands.parsers[options.command].parse_intermixed_args(rest[:cut] + protected, options)
    for name, value in vars(options).items():
        setattr(options, name, _restored(value, literal))
    return options


def _restored(value: object, literal: dict[str, str]) -> object:
    if isinstance(value, list):
        return [_restored(item, literal) for item in value]
    if isinstance(value, str | Path) and str(value) in literal:
        return type(value)(literal[str(value)])
    return value


def _refresh_mirrors(library: Library | None) -> None:
    if library and list_mirrors(library.store):
        from qbd_desktop.features.playlists.mirroring import pending_change, refresh_mirrors

        for problem in refresh_mirrors(library) if pending_change(library) else ():
            tell(problem)


def run(options: argparse.Namespace) -> int:
    log = start_log(library_folder(options.library))
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="replace")
    try:
        try:
            status = options.run(options) or 0
        finally:  # one that fails may have changed something first
            _refresh_mirrors(getattr(options, "opened", None))
        sys.stdout.flush()
        if library := getattr(options, "opened", None):
            library.keep_catalog()
    except QbdError as error:
        tell(f"qbd: {error}")
        return 1
    except KeyboardInterrupt:
        tell("qbd: Stopped. What was finished is kept.")
        return 130
    except OSError as error:
        # The reader has gone, as in `qbd tracks | head`.
        if error.errno == _CLOSED_PIPE and not error.filename:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        tell(f"qbd: {error.filename or 'Cannot go on'}: {error.strerror or error}.")
        return 1
    except Exception as error:
        tell(f"qbd: Unexpected error: {error!r}. The details are in {log}.")
        log.parent.mkdir(parents=True, exist_ok=True)
        logging.getLogger(__name__).exception("qbd %s failed", options.command)
        return 70
    return status
