"""What QBD needs on Linux that wheels do not carry, and installing it."""

import ctypes
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from glob import glob
from importlib.util import find_spec
from typing import NamedTuple


class Need(NamedTuple):
    """One thing, and its package on each family of systems; "" where there is none."""

    is_present: Callable[[], object]
    debian: str
    rpm: str = ""
    arch: str = ""
    optional: bool = False  # some releases do not have it, and its tests skip


def library(name: str, debian: str, arch: str) -> Need:
    def loads() -> bool:
        try:
            return bool(ctypes.CDLL(name))
        except OSError:
            return False

    return Need(loads, debian, f"{name}()(64bit)", arch)


def program(name: str, debian: str, arch: str = "") -> Need:
    return Need(lambda: shutil.which(name), debian, f"/usr/bin/{name}", arch)


def files(pattern: str, debian: str, rpm: str = "", arch: str = "", optional: bool = False) -> Need:
    return Need(lambda: glob(pattern), debian, rpm, arch, optional)


PIP = Need(
    lambda: find_spec("ensurepip") or find_spec("pip"),
    f"python{sys.version_info.major}.{sys.version_info.minor}-venv",
)
QT = [
    library("libEGL.so.1", "libegl1", "libglvnd"),
    library("libGL.so.1", "libgl1", "libglvnd"),
    library("libdbus-1.so.3", "libdbus-1-3", "dbus"),
    library("libfontconfig.so.1", "libfontconfig1", "fontconfig"),
    library("libglib-2.0.so.0", "libglib2.0-0", "glib2"),
    library("libxkbcommon.so.0", "libxkbcommon0", "libxkbcommon"),
    files("/usr/share/fonts/*/*", "fonts-dejavu-core", "font(dejavusans)", "ttf-dejavu"),
]
RUN = [
    *QT,
    library("libX11-xcb.so.1", "libx11-xcb1", "libx11"),
    library("libxcb-cursor.so.0", "libxcb-cursor0", "xcb-util-cursor"),
    library("libxcb-icccm.so.4", "libxcb-icccm4", "xcb-util-wm"),
    library("libxcb-image.so.0", "libxcb-image0", "xcb-util-image"),
    library("libxcb-keysyms.so.1", "libxcb-keysyms1", "xcb-util-keysyms"),
    library("libxcb-randr.so.0", "libxcb-randr0", "libxcb"),
    library("libxcb-render-util.so.0", "libxcb-render-util0", "xcb-util-renderutil"),
    library("libxcb-shape.so.0", "libxcb-shape0", "libxcb"),
    library("libxcb-sync.so.1", "libxcb-sync1", "libxcb"),
    library("libxcb-xfixes.so.0", "libxcb-xfixes0", "libxcb"),
    library("libxkbcommon-x11.so.0", "libxkbcommon-x11-0", "libxkbcommon-x11"),
    library("libportaudio.so.2", "libportaudio2", "portaudio"),
]
MUSIC = [
    files(f"/usr/share/games/{folder}/*.ogg", package, optional=True)
    for package, folder in [
        ("wesnoth-1.16-music", "wesnoth/1.16/data/core/music"),
        ("fretsonfire-songs-sectoid", "fretsonfire/data/songs/sectoid/*"),
        ("fretsonfire-songs-muldjord", "fretsonfire/data/songs/muldjord/*"),
    ]
]
TEST = [
    *RUN,
    *MUSIC,
    program("espeak-ng", "espeak-ng", "espeak-ng"),
    program("ffmpeg", "ffmpeg", "ffmpeg"),
    files("/usr/bin/fluidsynth", "fluidsynth", optional=True),
    files("/usr/share/sounds/sf2/TimGM6mb.sf2", "timgm6mb-soundfont", optional=True),
    files("/usr/share/asterisk/sounds/fr_*/*.g722", "asterisk-core-sounds-fr-g722", optional=True),
    files("/usr/lib/*/alsa-lib/libasound_module_pcm_pulse.so", "libasound2-plugins"),
]
BUNDLE = [*RUN, program("objdump", "binutils", "binutils")]
MINGW = program("x86_64-w64-mingw32-gcc", "gcc-mingw-w64-x86-64-win32", "mingw-w64-gcc")
NSIS = [*QT, MINGW, program("makensis", "nsis")]
WINE = [
    *QT,
    *MUSIC,
    MINGW,
    files("/usr/lib/wine/wine64", "wine64"),
    program("wine", "wine", "wine"),
    program("xvfb-run", "xvfb", "xorg-server-xvfb"),
    program("xauth", "xauth", "xorg-xauth"),
]
# For each package manager: the field of Need that it reads, and how it installs.
MANAGERS = {
    "apt-get": ("debian", "install -y --no-install-recommends"),
    "dnf": ("rpm", "install -y"),
    "zypper": ("rpm", "install -y"),
    "pacman": ("arch", "-S --needed --noconfirm"),
}


def tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def provide(needs: list[Need]) -> bool:
    """Install what is missing, or print the line that does. False if something vital is absent."""
    missing = [need for need in needs if sys.platform == "linux" and not need.is_present()]
    if not missing:
        return True
    manager = next(filter(shutil.which, MANAGERS), None)
    if manager is None:
        tell("Install your system's equivalents of: " + " ".join(names(missing, "debian")))
        return True
    if names(missing, MANAGERS[manager][0]) and (prefix := as_root()) is not None:
        vital = [need for need in missing if not need.optional]
        # Apart, since one unknown name stops a whole command.
        for command in commands(manager, vital, [need for need in missing if need.optional]):
            tell("Running: " + shlex.join(prefix + command))
            subprocess.call(prefix + command, stdout=sys.stderr)
    missing = [need for need in missing if not need.is_present()]
    if to_run := commands(manager, missing):
        line = " && ".join(shlex.join(["sudo", *command]) for command in to_run)
        tell(f"Some system packages are missing. This installs them:\n  {line}")
    return not commands(manager, [need for need in missing if not need.optional])


def names(needs: list[Need], family: str) -> list[str]:
    return sorted({getattr(need, family) for need in needs} - {""})


def commands(manager: str, *groups: list[Need]) -> list[list[str]]:
    family, verb = MANAGERS[manager]
    lists = filter(None, (names(group, family) for group in groups))
    installs = [[manager, *verb.split(), *packages] for packages in lists]
    return [["apt-get", "update"], *installs] if installs and manager == "apt-get" else installs


def as_root() -> list[str] | None:
    """What to put before a command that needs root, or None if nobody is there to allow it."""
    if os.geteuid() == 0:
        return []
    if shutil.which("sudo"):
        asks = [] if sys.stdin.isatty() else ["--non-interactive"]
        tell("QBD needs some system packages, and asks sudo to install them.")
        if subprocess.call(["sudo", *asks, "true"]) == 0:
            return ["sudo"]
    return None
