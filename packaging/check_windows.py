"""Installs, uses, upgrades and uninstalls the Windows build under Wine, checking each step."""

import getpass
import json
import os
import shutil
import struct
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bootstrap import ROOT
from build_windows import CONDA, INSTALLER, WORK
from wine import Wine

from qbd_desktop import __version__

ENTRY = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\QBD"
VARIABLES = r"HKCU\Environment"
GAMES = Path("/usr/share/games")
CALM = ["elvish-theme", "love_theme", "revelation", "transience"]
ROCK = ["armygeddon", "chaos_god", "internal_degeneration", "mutilated_mime"]
MUSIC = r"C:\Musique d'été"
# Longer than an NSIS string, and with a variable that must stay unexpanded.
USERS_PATH = ";".join([r"%USERPROFILE%\tools", *(rf"C:\Program {n}\bin" for n in range(80))])
WINDOWED, STILL_RUNNING = 2, 3

wine = Wine(WORK / "wine")
home = wine.drive / "users" / getpass.getuser()
program = home / "AppData/Local/Programs/QBD"
library = home / "AppData/Local/QBD"
shortcut = home / "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/QBD.lnk"


def expect(truth: object, complaint: str) -> None:
    if not truth:
        sys.exit(f"FAILED: {complaint}")


def qbd(*arguments: str) -> list[dict]:
    lines = wine.output(program / "bin/qbd.exe", "--json", *arguments).splitlines()
    return [json.loads(line) for line in lines]


def registry(key: str, name: str) -> str:
    return wine.output("reg", "query", key, "/v", name).strip().split("    ")[-1]


def set_registry(key: str, name: str, value: str) -> None:
    wine.output("reg", "add", key, "/v", name, "/t", "REG_EXPAND_SZ", "/d", value, "/f")


def contents(folder: Path) -> dict[Path, tuple[int, int]]:
    files = ((path, path.stat()) for path in folder.rglob("*") if path.is_file())
    return {path: (status.st_size, status.st_mtime_ns) for path, status in files}


def eventually(condition: Callable[[], object], complaint: str) -> None:
    deadline = time.monotonic() + 300
    while not condition():
        expect(time.monotonic() < deadline, complaint)
        time.sleep(2)


def install() -> str:
    wine.output(INSTALLER, "/S")
    expect(b"QBD.exe" in shortcut.read_bytes(), "The Start-menu entry does not lead to QBD.exe.")
    expect(registry(ENTRY, "DisplayVersion") == __version__, "QBD is not among the installed apps.")
    expect(__version__ in wine.output("cmd", "/c", "qbd --version"), "`qbd` is not on the PATH.")
    launcher = (program / "QBD.exe").read_bytes()
    (header,) = struct.unpack_from("<I", launcher, 0x3C)
    expect(launcher[header + 92] == WINDOWED, "QBD.exe would open a console.")
    licences = list(program.glob("licences/packages/*"))
    expect(len(licences) > 30, "Licences are missing.")
    size = sum(size for size, _ in contents(program).values())
    return f"{size / 1e6:.0f} MB, Start-menu entry, PATH, licences of {len(licences)} packages"


def self_test() -> str:
    before = contents(program)
    findings = qbd("self-test")
    expect(r"Programs\QBD" in findings[0]["detail"], "The models are not the installer's own.")
    expect(contents(program) == before, "QBD wrote to its own folder.")
    return ", ".join(finding["check"] for finding in findings)


def self_test_without_console() -> str:
    wine.output("start", "/wait", "/unix", program / "QBD.exe", "self-test")
    return "passes from QBD.exe too"


def copy_music(folder: str, sources: dict[str, Path]) -> None:
    target = wine.drive / MUSIC[3:] / folder
    target.mkdir(parents=True)
    for name, source in sources.items():
        shutil.copy(source, target / f"{name}.ogg")


def count_ready() -> int:
    return sum(track["state"] == "ready" for track in qbd("tracks"))


def scan() -> str:
    copy_music("calm", {n: GAMES / f"wesnoth/1.16/data/core/music/{n}.ogg" for n in CALM})
    qbd("scan", MUSIC)
    expect(count_ready() == len(CALM), "Not every track is ready.")
    return f"{len(CALM)} full tracks"


def use_window() -> str:
    """The window finds and hears new files by itself, and the installer leaves it alone."""
    copy_music("rock", {n: GAMES / f"fretsonfire/data/songs/muldjord/{n}/guitar.ogg" for n in ROCK})
    with wine.start(program / "QBD.exe") as window:
        try:
            eventually(lambda: count_ready() == len(CALM + ROCK), "The window heard no new files.")
            before = contents(program)
            wine.output(INSTALLER, "/S", status=STILL_RUNNING)
            expect(contents(program) == before, "The installer changed a running QBD.")
            expect(window.poll() is None, "The window has closed by itself.")
        finally:
            wine.restart()
    return f"heard {len(ROCK)} more tracks; an upgrade refuses while it is open"


def search() -> str:
    for words, folder in [("calm orchestral", "calm"), ("loud guitar rock", "rock")]:
        (answer,) = qbd("search", words, "--limit", "3")
        paths = [result["path"] for result in answer["results"]]
        fitting = all(path.startswith(f"{MUSIC}\\{folder}\\") for path in paths)
        expect(paths and fitting, f"“{words}” found {paths}.")
    return "two descriptions put fitting tracks first"


def upgrade() -> str:
    """Over an installation that is made to look like an older one."""
    set_registry(ENTRY, "DisplayVersion", "0.0.1")
    path = f"{USERS_PATH};{registry(VARIABLES, 'Path')}"
    set_registry(VARIABLES, "Path", path)
    (stale := program / "runtime/Lib/site-packages/qbd_desktop/withdrawn.py").touch()
    before = qbd("tracks")
    wine.output(INSTALLER, "/S")
    expect(not stale.exists(), "A file of the older version is left.")
    expect(registry(ENTRY, "DisplayVersion") == __version__, "The old version is still listed.")
    expect(registry(VARIABLES, "Path") == path, "The PATH has changed.")
    expect(qbd("tracks") == before, "The library has changed.")
    search()
    return "old files gone, library kept and searched"


def open_released_libraries() -> str:
    """Those that the tests hold, as releases 0.1 and 0.2 wrote them, on another system."""
    for version in (5, 16):
        name = f"format-{version}"
        shutil.unpack_archive(ROOT / f"tests/formats/{name}.zip", wine.drive / name)
        in_old, music = partial(qbd, "--library", rf"C:\{name}\library"), rf"C:\{name}\music"
        (answer,) = in_old("search", "--limit", "0", "fast electronic drums")
        expect(len(answer["results"]) == 6, f"{name}: tracks cannot be found by their sound.")
        expect(in_old("scan", music)[-1]["ready"] == 6, f"{name}: the music is not all ready.")
        notes = in_old("note", rf"{music}\low.ogg")
        expect("closing credits" in json.dumps(notes), f"{name}: a note is lost.")
        expect("sunday" in json.dumps(in_old("words")), f"{name}: a taught word is lost.")
    expect(len(in_old("playlist", "Set")) == 3, f"{name}: a playlist is lost.")
    return "formats 5 and 16 upgraded, searched and scanned, with notes, words and a playlist"


def uninstall() -> str:
    before = contents(library)
    wine.output(program / "Uninstall.exe", "/S")
    # The uninstaller hands its work to a copy of itself, and ends at once.
    eventually(lambda: not program.exists() and not shortcut.exists(), "Files are left.")
    wine.output("reg", "query", ENTRY, status=1)
    expect(registry(VARIABLES, "Path") == USERS_PATH, "The PATH is not as it was.")
    expect(before and contents(library) == before, "The library has changed.")
    return "program, Start-menu entry and PATH entry gone; library kept"


STEPS = (
    *(install, self_test, self_test_without_console, scan, use_window, search),
    *(upgrade, open_released_libraries, uninstall),
)


def main() -> None:
    expect(INSTALLER.is_file(), "Run `python3 packaging/bootstrap.py windows-installer` first.")
    if "--on-virtual-screen" not in sys.argv:
        os.execvp("xvfb-run", ["xvfb-run", "-a", sys.executable, __file__, "--on-virtual-screen"])
    wine.environment["HF_HUB_OFFLINE"] = "1"
    wine.environment.pop("QBD_MODELS", None)
    try:
        wine.create(CONDA / "ucrtbase.dll")
        for step in STEPS:
            started, found = time.monotonic(), step()
            name, seconds = step.__name__.replace("_", " "), time.monotonic() - started
            print(f"ok  {name}: {found} ({seconds:.0f} s)", flush=True)
    finally:
        wine.close()
    print(f"{len(STEPS)} passed, 0 failed")


if __name__ == "__main__":
    main()
