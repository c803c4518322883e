"""Times each command as a whole process."""

import subprocess
import sys
from functools import partial

from qbd_desktop.library.library import Library
from qbd_desktop.library.store.database import FILE_NAME
from qbd_desktop.models.registry import Models
from tests.benchmarks.scanning import seconds


def qbd(library, *arguments):
    command = [sys.executable, "-m", "qbd_desktop", "--library", library, "--json", *arguments]
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 0, done.stderr


def run(library):
    opened = Library(library, Models())
    tracks = opened.catalog().tracks
    opened.store.close()
    path = tracks[len(tracks) // 3].path
    thrice = {
        "search, known words": ["search", "slow smoky jazz, no vocals"],
        "search, a learnt word": ["search", "road trip before 1990"],
        "search, a sentence": ["search", "a glistening tune for crossing the desert at night"],
        "search --like": ["search", "--like", path, "slower"],
        "scan, unchanged": ["scan"],
        "describe": ["describe", path],
    }
    once = {name: [name] for name in ("tracks", "words", "axes", "tag")}
    once["export"] = ["export", "--format", "json"]
    return {
        **{f"qbd {n}, s": seconds(partial(qbd, library, *given), 3) for n, given in thrice.items()},
        **{f"qbd {n}, s": seconds(partial(qbd, library, *given)) for n, given in once.items()},
        "library file, KB a track": (library / FILE_NAME).stat().st_size / len(tracks) / 1000,
    }
