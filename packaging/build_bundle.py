"""Bundles QBD with PyInstaller and self-tests the result: a DMG on macOS, a folder on Linux."""

import os
import platform
import shutil
import sys
import sysconfig
import tempfile
from importlib.metadata import distribution
from pathlib import Path

from bootstrap import HERE, PINS
from macos_headers import OLDEST, check_folder
from packaging.requirements import Requirement
from payload import BUILD, DIST, ICON_FONT, copy_licences, copy_program, draw_icon, emptied, run
from proprietary import refuse_proprietary

from qbd_desktop import __version__

WORK = BUILD / "bundle"
RECIPE = HERE / "bundle"


def main() -> None:
    if sys.platform == "win32":
        sys.exit("The Windows installer is built on Linux, by the task `windows-installer`.")
    stage = emptied(WORK / "stage")
    # Started from inside the package, the script would take its folder for a top-level one.
    shutil.copy(copy_program(stage) / "__main__.py", stage / "start.py")
    gather_licences(stage / "licences")
    draw_icon(stage / "qbd.icns")
    settings = {
        "QBD_STAGE": str(stage),
        "QBD_ENTITLEMENTS": str(RECIPE / "entitlements.plist"),
        "QBD_ICON_FONT": ICON_FONT,
        "QBD_OLDEST_MACOS": OLDEST,
        "PYTHONPATH": str(stage),
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    run(
        *(sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN"),
        *("--workpath", WORK, "--distpath", DIST, RECIPE / "qbd.spec"),
        env=os.environ | settings,
        cwd=stage,
    )
    refuse_proprietary(DIST / "QBD")  # the app holds the same files
    if sys.platform == "darwin":
        check_folder(DIST / "QBD.app")
        self_test(DIST / "QBD.app/Contents/MacOS/qbd")
        image = DIST / f"QBD-{__version__}-{platform.machine()}.dmg"
        run("bash", RECIPE / "make_dmg.sh", DIST / "QBD.app", image)
    else:
        self_test(DIST / "QBD/qbd")


def gather_licences(folder: Path) -> None:
    lines = (PINS / "run.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    names = [pin.name for pin in pins if not pin.marker or pin.marker.evaluate()]
    copy_licences(folder, map(distribution, [*names, "pyinstaller"]))
    shutil.copy(Path(sysconfig.get_path("stdlib"), "LICENSE.txt"), folder / "packages/Python.txt")


def self_test(program: Path) -> None:
    """With an empty home and no models to fetch, so that only the bundle's own files can serve."""
    with tempfile.TemporaryDirectory() as home:
        bare = {"HOME": home, "PATH": os.defpath, "HF_HUB_OFFLINE": "1"}
        run(program, "self-test", env=bare, cwd=home)


if __name__ == "__main__":
    main()
