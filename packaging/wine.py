"""A private Wine prefix in which QBD's libraries load."""

import os
import shutil
import subprocess
from pathlib import Path

from payload import emptied, run

_PATIENCE = 900
# Rust's standard library, and so tokenizers, calls a function that Wine 8 has under another name.
_RANDOM_BYTES = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


class Wine:
    def __init__(self, prefix: Path) -> None:
        self.prefix, self.drive = prefix, prefix / "drive_c"
        self.environment = os.environ | {
            "WINEPREFIX": str(prefix),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree=;mshtml=;winedbg.exe=d;winemenubuilder.exe=d;ucrtbase=n,b",
            # Wine drops QT_ variables, and passes these on without their prefix.
            "WINEQT_QPA_PLATFORM": "offscreen",
            "WINEQT_QPA_FONTDIR": windows_path(Path("/usr/share/fonts/truetype/dejavu")),
            "LC_ALL": "C.UTF-8",
        }

    def create(self, c_runtime: Path) -> None:
        """numpy aborts in Wine's own C runtime, so `c_runtime` is Microsoft's ucrtbase.dll."""
        emptied(self.prefix)
        self._boot()
        self.output("winecfg", "-v", "win10")
        self.close()
        system = self.drive / "windows" / "system32"
        (system / c_runtime.name).unlink()
        shutil.copy(c_runtime, system)
        if not (shim := system / "bcryptprimitives.dll").exists():
            (exports := self.prefix / "exports.def").write_text(_RANDOM_BYTES)
            run("x86_64-w64-mingw32-ld", "--shared", "--entry=0", exports, "-o", shim)
        self._boot()

    def restart(self) -> None:
        self.close()
        self._boot()

    def _boot(self) -> None:
        """Now, since Wine's services would keep the pipes of the first program open."""
        silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        run("wineserver", "--persistent", env=self.environment, **silent)
        run("wineboot", env=self.environment, timeout=_PATIENCE, **silent)

    def start(self, *command: object) -> subprocess.Popen[str]:
        return subprocess.Popen(
            ["wine", *map(str, command)],
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )

    def output(self, *command: object, status: int = 0) -> str:
        process = self.start(*command)
        out, errors = process.communicate(timeout=_PATIENCE)
        if process.returncode != status:
            raise SystemExit(f"{command} ended with {process.returncode}:\n{out}\n{errors}")
        return out

    def close(self) -> None:
        """End every program in this prefix."""
        for verb in ("--kill", "--wait"):
            subprocess.call(["wineserver", verb], env=self.environment, timeout=_PATIENCE)
