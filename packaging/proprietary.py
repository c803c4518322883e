"""Finds code whose terms do not go with the GPL, even where it is linked into another library."""

import sys
from pathlib import Path

# Texts that only the code itself holds, and not a program that looks for it on the computer.
SIGNS = {
    "Intel's MKL": (b"MKL_VERBOSE",),
    "Intel's OpenMP": (b"Intel(R) OMP",),
    "NVIDIA's CUDA": (b".nv_fatb", b"cudaErrorInsufficientDriver", b"cudnnGetVersion"),
    "Steinberg's ASIO": (b"Failed to load ASIO driver",),
}


def refuse_proprietary(folder: Path) -> None:
    found = []
    for file in sorted(path for path in folder.rglob("*") if path.is_file()):
        content = file.read_bytes()
        names = (name for name, signs in SIGNS.items() if any(sign in content for sign in signs))
        found += [f"{file.relative_to(folder)} holds {name}" for name in names]
    if found:
        sys.exit("\n".join(["These cannot be shipped with a GPL program:", *found]))
