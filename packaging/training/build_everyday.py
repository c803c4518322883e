"""Rebuilds resources/everyday.npy: sorted checksums of the words that are not proper names.

usage: python packaging/training/build_everyday.py WORD_LIST...

The lists are those of Debian's wamerican and wbritish, which give names a capital letter.
"""

import sys
from pathlib import Path

import numpy as np

from qbd_desktop.bundled import RESOURCES
from qbd_desktop.meaning.everyday import checksum
from qbd_desktop.meaning.spelling import key_of


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    words = (word for name in sys.argv[1:] for word in Path(name).read_text("utf-8").split())
    checksums = {checksum(key_of(word)) for word in words if word.islower()}
    np.save(RESOURCES / "everyday.npy", np.array(sorted(checksums), np.uint32))


if __name__ == "__main__":
    main()
