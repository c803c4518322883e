"""Checksums of what words are learnt from, which tell the words that a change touches."""

import io
import zlib

import numpy as np
from numpy.typing import NDArray

from qbd_desktop import __version__
from qbd_desktop.features.teach.mining import MinedWord
from qbd_desktop.features.teach.text_cache import Texts
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.catalog.folds import learning_artists

# The share of a pool's tracks that may change before all its words are learnt again.
MOST_DRIFT = 0.02
Checksums = NDArray[np.uint64]


def track_checksums(texts: Texts, catalog: Catalog) -> Checksums:
    """For each row. The same as long as the same texts are about the same sound by the same
    artist, as after a move, and 0 for a track without any text."""
    sums = np.repeat([_checksum(key) + 1 for key in texts], list(map(len, texts.values())))
    rows = np.array([row for rows in texts.values() for row in rows], np.intp)
    checksums = np.bincount(rows, sums, len(catalog)).astype(np.uint64)
    has_text = checksums > 0
    # An artist's first track stands for it, since its number depends on the other artists.
    _, firsts, artists = np.unique(
        learning_artists(catalog), return_index=True, return_inverse=True
    )
    for fact in (catalog.ids, catalog.recording_ids * catalog.heard, catalog.ids[firsts][artists]):
        checksums = (checksums ^ fact.astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        checksums ^= checksums >> np.uint64(32)
    return checksums * has_text


def library_checksum(checksums: Checksums) -> str:
    return f"{__version__} {checksums.sum()}"


def word_checksum(word: MinedWord, checksums: Checksums) -> int:
    carriers = checksums[np.concatenate([rows for _, rows, _ in word.uses])]
    return int(carriers.sum()) >> 1 ^ _checksum((word.word, word.source, word.is_label))


class Baselines:
    """Each pool's tracks, as they were when all its words were last learnt."""

    def __init__(self, stored: bytes | None) -> None:
        self._by_id = dict(np.load(io.BytesIO(stored))) if stored else {}

    def renew(self, pool: str, track_ids: NDArray[np.int64], checksums: Checksums) -> bool:
        """Start again from these members if they have drifted too far, and say whether so."""
        then = self._by_id.get(pool, np.zeros(0, np.uint16))
        now = np.zeros(max(len(then), track_ids.max(initial=0) + 1), np.uint16)
        now[track_ids] = checksums.astype(np.uint16) | 1
        drift = np.count_nonzero(now != np.pad(then, (0, len(now) - len(then))))
        if has_drifted := bool(drift > MOST_DRIFT * len(track_ids)):
            self._by_id[pool] = now
        return has_drifted

    def to_bytes(self) -> bytes:
        np.savez(buffer := io.BytesIO(), **self._by_id)
        return buffer.getvalue()


def _checksum(values: tuple[object, ...]) -> int:
    return zlib.crc32(ascii(values).encode())
