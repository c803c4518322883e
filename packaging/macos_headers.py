"""Checks that programs and libraries really load on the oldest macOS that QBD claims.

A wheel's name can promise less than its files demand. Run on any system, this checks the pins.
"""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bootstrap import PINS
from macholib.mach_o import LC_BUILD_VERSION, LC_VERSION_MIN_MACOSX
from macholib.MachO import MachO
from macholib.util import is_platform_file
from payload import run

OLDEST = "14.0"
Version = tuple[int, ...]


def demands(file: Path) -> Iterator[Version]:
    for header in MachO(str(file), allow_unknown_load_commands=True).headers:
        for command, body, _ in header.commands:
            if command.cmd in (LC_BUILD_VERSION, LC_VERSION_MIN_MACOSX):
                packed = body.minos if command.cmd == LC_BUILD_VERSION else body.version
                yield packed >> 16, packed >> 8 & 0xFF


def check_folder(folder: Path) -> None:
    oldest = tuple(map(int, OLDEST.split(".")))
    files = [file for file in folder.rglob("*") if file.is_file() and is_platform_file(str(file))]
    too_new = {file: most for file in files if (most := max(demands(file), default=())) > oldest}
    for file, (major, minor) in sorted(too_new.items()):
        print(f"{file.relative_to(folder)} needs macOS {major}.{minor}", file=sys.stderr)
    if too_new or not files:
        sys.exit(f"Of {len(files)} binaries, {len(too_new)} need more than macOS {OLDEST}.")
    print(f"All {len(files)} binaries load on macOS {OLDEST}.")


def check_pins(python: str, platform: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        run(
            *(sys.executable, "-m", "uv", "pip", "install", "--quiet", "--no-deps", "--no-config"),
            *("--python-version", python, "--python-platform", platform, "--target", folder),
            *("--only-binary", ":all:", "-r", PINS / "run.txt"),
            env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST},
        )
        check_folder(Path(folder))


if __name__ == "__main__":
    check_pins(sys.argv[1] if len(sys.argv) > 1 else "3.11", "aarch64-apple-darwin")
