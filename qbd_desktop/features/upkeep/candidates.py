"""Which recordings may be copies or versions of each other, from their stored outlines."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.hearing.analysers import OUTLINE
from qbd_desktop.hearing.checks.likeness import MOST_SHIFT, SHORTEST_EDIT, VERSION, Likeness
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.results import vectors_of

# The least cosine, and how many of the closest are taken. Any longer track might be the whole of
# an edit, so chance offers many more of those than of copies.
_COPIES, _VERSIONS = (0.88, 4), (0.92, 2)
_SHORTEST_VERSION = 10.0
_BLOCK, _COLUMNS = 512, 4096
_NEW = """SELECT subject FROM results INDEXED BY results_with_outlines WHERE analyser = 'outline'
    AND subject NOT IN compared AND subject IN (SELECT recording_id FROM tracks)"""
Places = NDArray[np.intp]


def has_news(store: Store) -> bool:
    with store.reading() as db:
        return db.execute(f"{_NEW} LIMIT 1").fetchone() is not None


def list_candidates(library: Library) -> int:
    """Keep the pairs that have a recording which is new since last time, and count them."""
    store, catalog = library.store, library.catalog()
    ids, rows = np.unique(catalog.recording_ids[catalog.heard], return_index=True)
    lengths = catalog.durations[catalog.heard][rows]
    order = np.argsort(lengths, kind="stable")
    ids, lengths = ids[order], lengths[order]
    with store.reading() as db:
        is_new = np.isin(ids, np.fromiter((found for (found,) in db.execute(_NEW)), np.int64))
        if not is_new.any():
            return 0
        outlines = vectors_of(db, OUTLINE.name, ids).astype(np.float32)
    pairs = [
        (int(ids[first]), int(ids[second]), closeness)
        for first, second, closeness in close_pairs(outlines, lengths, is_new)
    ]
    with store.writing() as db:
        insert = "INSERT OR IGNORE INTO likenesses (first, second, closeness) VALUES (?, ?, ?)"
        db.executemany(insert, pairs)
        # One that has left the library misses these newcomers, and is new again if it returns.
        held = "SELECT recording_id FROM tracks WHERE recording_id NOT NULL"
        db.execute(f"DELETE FROM compared WHERE recording_id NOT IN ({held})")
        db.executemany(
            "REPLACE INTO compared (recording_id) VALUES (?)", ids[is_new, None].tolist()
        )
    return len(pairs)


def save_likeness(store: Store, first: int, second: int, likeness: Likeness) -> None:
    """The pair need not have been a candidate."""
    columns = 'verdict, "offset", at, first_loss, second_loss, version'
    with store.writing() as db:
        db.execute("DELETE FROM likenesses WHERE first = ? AND second = ?", (second, first))
        db.execute(
            f"""INSERT INTO likenesses (first, second, closeness, {columns})
                VALUES (?1, ?2, 0, ?3, ?4, ?5, ?6, ?7, ?8)
                ON CONFLICT DO UPDATE SET ({columns}) = (?3, ?4, ?5, ?6, ?7, ?8)""",
            (first, second, *likeness, VERSION),
        )


def close_pairs(
    outlines: NDArray[np.float32],
    lengths: NDArray[np.float32],
    is_new: NDArray[np.bool_],
) -> Iterator[tuple[int, int, float]]:
    """The shorter's place, the longer's and their cosine. `lengths` ascend."""
    new, old = np.flatnonzero(is_new), np.flatnonzero(~is_new)
    reach = np.where(lengths < _SHORTEST_VERSION, lengths, lengths / SHORTEST_EDIT) + MOST_SHIFT
    for shorter, longer in ((new, np.arange(len(lengths))), (old, new)):
        theirs, their_lengths = outlines[longer], lengths[longer]
        for start in range(0, len(shorter), _BLOCK):
            block = shorter[start : start + _BLOCK]
            first = int(np.searchsorted(longer, block[0], "right"))
            last = int(np.searchsorted(their_lengths, reach[block[-1]], "right"))
            own, other, cosines = _above(outlines[block], theirs[first:last], _COPIES[0])
            own, other = block[own], longer[first + other]
            is_near = lengths[other] <= lengths[own] + MOST_SHIFT
            is_within = ~is_near & (lengths[other] <= reach[own])
            for kind, (least, most) in ((is_near, _COPIES), (is_within, _VERSIONS)):
                kept = np.flatnonzero(kind & (other > own) & (cosines >= least))
                kept = kept[np.lexsort((-cosines[kept], own[kept]))]
                kept = kept[np.arange(len(kept)) - np.searchsorted(own[kept], own[kept]) < most]
                yield from zip(
                    *(each[kept].tolist() for each in (own, other, cosines)), strict=True
                )


def _above(
    own: NDArray[np.float32], others: NDArray[np.float32], least: float
) -> tuple[Places, Places, NDArray[np.float32]]:
    found = [(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0, np.float32))]
    for start in range(0, len(others), _COLUMNS):
        cosines = own @ others[start : start + _COLUMNS].T
        rows, columns = np.divmod(np.flatnonzero(cosines >= least), cosines.shape[1])
        found.append((rows, columns + start, cosines[rows, columns]))
    return tuple(map(np.concatenate, zip(*found, strict=True)))  # type: ignore[return-value]
