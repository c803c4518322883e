"""Makes QBD's environment in .venv, if it is missing or out of date, and runs a task in it.

usage: python3 packaging/bootstrap.py TASK [ARGUMENTS]

  run [FOLDER | qbd arguments]   open the window, or run a `qbd` command
  test [pytest arguments]        run the tests
  setup                          only install what the tests and the linters need
  windows-installer              build the Windows installer (on Linux)
  check-windows-installer        try that installer under Wine
  bundle                         build and self-test QBD.app (on Linux, the same as a folder)
  check-macos-pins               check that the pinned wheels load on the oldest macOS claimed
  pins                           pin the newest releases that pyproject.toml allows
"""

import hashlib
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

# Before any import or annotation that an old Python would stumble over.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("QBD needs Python 3.11 or later, and this is " + sys.version.split()[0] + ".")

import system_packages as system

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
PINS = HERE / "pins"
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
FAILED = """Setting up failed, as shown above. Check the internet connection and run it again.
If no version of a package was found, this Python is too new or the system too old for it:
docs/development/installers.md lists those that work."""
# Each task's pins, its system packages, and what it gives to Python.
TASKS = {
    "run": (["run"], system.RUN, ["-P", "-m", "qbd_desktop"]),
    "test": (["run", "dev"], system.TEST, ["-m", "pytest"]),
    "setup": (["run", "dev"], system.TEST, []),
    "windows-installer": (["run", "installers"], system.NSIS, [HERE / "build_windows.py"]),
    "check-windows-installer": (["run", "installers"], system.WINE, [HERE / "check_windows.py"]),
    "bundle": (["run", "installers"], system.BUNDLE, [HERE / "build_bundle.py"]),
    "check-macos-pins": (["run", "installers"], system.QT, [HERE / "macos_headers.py"]),
    "pins": (["installers"], [], [HERE / "refresh_pins.py"]),
}


def main(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in TASKS:
        print(__doc__)
        return 0 if arguments[:1] in (["-h"], ["--help"]) else 2
    task, *rest = arguments
    pins, needs, command = TASKS[task]
    # Most commands, and most tests, work without every library.
    if not system.provide([*needs, system.PIP]) and task not in ("run", "test"):
        return 1
    prepare(pins)
    if task == "test":
        os.chdir(ROOT)
        rest = rest or ["--numprocesses=auto", "--maxprocesses=4"]
    return hand_over([str(part) for part in (PYTHON, *command, *rest)]) if command else 0


def prepare(pins: list[str]) -> None:
    # An environment holds absolute paths, and works only with the Python that made it.
    maker = f"{sys.version} {sys.base_prefix} {ROOT}"
    if not (PYTHON.exists() and is_done("python", maker)):
        if not system.PIP.is_present():
            sys.exit("This Python has neither ensurepip nor pip, so it cannot install packages.")
        system.tell(f"Making an environment in {ENVIRONMENT}.")
        without_pip = [] if find_spec("ensurepip") else ["--without-pip"]
        call(sys.executable, "-m", "venv", "--clear", *without_pip, ENVIRONMENT)
        note_done("python", maker)
    for name in pins:
        wanted = (PINS / f"{name}.txt").read_text("utf-8")
        if not is_done(name, wanted):
            system.tell(f"Installing the packages in {PINS / name}.txt. This takes a minute.")
            install("--requirement", PINS / f"{name}.txt")
            note_done(name, wanted)
    project = (ROOT / "pyproject.toml").read_text("utf-8")
    if "run" in pins and not is_done("project", project):
        install("--editable", ROOT)
        note_done("project", project)


def install(*what: object) -> None:
    pip = [PYTHON, "-m", "pip"]
    if not find_spec("ensurepip"):
        pip = [sys.executable, "-m", "pip", "--python", PYTHON]
    call(*pip, "install", "--quiet", "--disable-pip-version-check", "--no-deps", *what)


def call(*command: object) -> None:
    # Standard output is kept for the task, whose JSON may be piped on.
    if subprocess.call([str(part) for part in command], stdout=sys.stderr):
        sys.exit(FAILED)


def is_done(step: str, source: str) -> bool:
    stamp = ENVIRONMENT / f"{step}.done"
    return stamp.is_file() and stamp.read_bytes() == digest(source)


def note_done(step: str, source: str) -> None:
    (ENVIRONMENT / f"{step}.done").write_bytes(digest(source))


def digest(source: str) -> bytes:
    return hashlib.sha256(source.encode(errors="replace")).digest()


def hand_over(command: list[str]) -> int:
    if sys.platform != "win32":  # there, exec gives the prompt back at once
        os.execv(command[0], command)
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
