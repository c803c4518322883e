"""Pins the newest releases that pyproject.toml allows, for every system and Python version."""

import subprocess
import sys

from bootstrap import PINS, ROOT

SELECTIONS = {
    "run": ["--no-default-groups"],
    "dev": ["--only-group", "dev"],
    "installers": ["--only-group", "installers"],
}
HEADER = "# Written by `python3 packaging/bootstrap.py pins`.\n"
PLAIN = ["--no-header", "--no-annotate", "--no-hashes", "--no-emit-project"]


def uv(*arguments: str) -> str:
    command = [sys.executable, "-m", "uv", *arguments]
    return subprocess.check_output(command, cwd=ROOT, text=True)


def main() -> None:
    uv("lock", "--upgrade")
    for name, selection in SELECTIONS.items():
        pins = uv("export", "--frozen", *PLAIN, *selection)
        (PINS / f"{name}.txt").write_text(HEADER + pins, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
