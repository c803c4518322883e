"""The copies and versions of each piece of music, from the verdicts and from what people said."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from qbd_desktop.errors import QbdError
from qbd_desktop.features.upkeep.checking import findings_of, is_broken
from qbd_desktop.features.upkeep.quality import Copy, best_first, reason_for
from qbd_desktop.formatting import clock, moment
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.track import Track
from qbd_desktop.textfiles import save_csv

SAME_AUDIO = "These files hold the same audio, bit for bit."
_STREAMS = """SELECT track_id, coalesce(json_extract(fields, '$.format[0]'), ''),
    coalesce(0 + json_extract(fields, '$.bitrate[0]'), 0),
    coalesce(0 + json_extract(fields, '$.samplerate[0]'), 0)
    FROM json_each(?) CROSS JOIN track_fields ON track_id = value"""


class Group(NamedTuple):
    copies: list[Copy]  # the best first. There is only one if it merely has versions
    versions: list[Copy]
    reason: str  # why the first is the best


class _Link(NamedTuple):
    first: int
    second: int
    verdict: str
    offset: float
    at: float | None


class Families:
    """Recordings joined pair by pair, each with its music's offset from the family's."""

    def __init__(self, pairs: Iterable[tuple[int, int]] = ()) -> None:
        self._families: dict[int, dict[int, float]] = {}
        for first, second in pairs:
            self.join(first, second)

    def of(self, recording: int) -> dict[int, float]:
        return self._families.setdefault(recording, {recording: 0.0})

    def apart(self, first: int, second: int) -> bool:
        return second not in self.of(first)

    def join(self, first: int, second: int, offset: float = 0.0) -> None:
        if self.apart(first, second):
            own, other = self.of(first), self.of(second)
            shift = own[first] + offset - other[second]
            for recording, its_offset in other.items():
                own[recording], self._families[recording] = its_offset + shift, own


def regroup(store: Store, catalog: Catalog) -> list[Group]:
    """The groups as they stand, without decoding. Searches learn of any change."""
    query = """SELECT first, second, verdict, "offset", at FROM likenesses
               WHERE verdict != 'other' ORDER BY verdict != 'copy', closeness DESC"""
    refused: dict[int, set[int]] = defaultdict(set)
    with store.reading() as db:
        links = list(map(_Link._make, db.execute(query)))
        for recording, other in db.execute("SELECT * FROM not_copies"):
            refused[recording].add(other)
    held = _copies_by_recording(store, catalog, [end for link in links for end in link[:2]])
    families, edits = _families(links, held)
    piece_of: dict[int, int] = {}
    pieces: dict[int, list[Copy]] = {}
    for recording in sorted(held):
        if recording not in piece_of:
            family = families.of(recording)
            for part in _split(sorted(family.keys() & held.keys()), refused):
                piece_of |= dict.fromkeys(part, part[0])
                placed = (c._replace(offset=family[each]) for each in part for c in held[each])
                pieces[part[0]] = best_first(list(placed))
    _save(store, pieces)

    versions: dict[int, dict[int, list[Copy]]] = defaultdict(dict)
    for link in edits:
        if link.first in held and link.second in held:
            ends = piece_of[link.first], piece_of[link.second]
            own, other = ({copy.track.recording_id for copy in pieces[end]} for end in ends)
            if ends[0] != ends[1] and not any(refused[each or 0] & other for each in own):
                versions[ends[1]][ends[0]] = _as_version(link, families, *(pieces[e] for e in ends))
                turned = _Link(link.second, link.first, link.verdict, -link.offset, link.at)
                versions[ends[0]][ends[1]] = _as_version(
                    turned, families, *(pieces[e] for e in ends[::-1])
                )
    groups = []
    for piece, copies in pieces.items():
        others = versions[piece]
        # A lone track is listed under a version that has copies, or else the two are listed once.
        leads = others and all(len(pieces[other]) == 1 and other > piece for other in others)
        if len(copies) > 1 or leads:
            reason = reason_for(copies[0], _runner_up(copies)) if len(copies) > 1 else ""
            groups.append(Group(copies, [c for each in others.values() for c in each], reason))
    return sorted(groups, key=lambda g: (len(g.copies) == 1, g.copies[0].track.path))


def _runner_up(copies: list[Copy]) -> Copy:
    best = copies[0].track.recording_id
    return next((copy for copy in copies if copy.track.recording_id != best), copies[1])


def say_not_the_same(store: Store, track: Track, others: Iterable[Track]) -> None:
    pairs = {(track.recording_id, other.recording_id) for other in others}
    if not (pairs := {pair for pair in pairs if pair[0] != pair[1]}):
        raise QbdError(SAME_AUDIO)
    with store.writing() as db:
        insert = "REPLACE INTO not_copies (recording_id, other_id) VALUES (?1, ?2), (?2, ?1)"
        db.executemany(insert, pairs)


def forget_not_the_same(store: Store) -> None:
    with store.writing() as db:
        db.execute("DELETE FROM not_copies")


def count_not_the_same(store: Store) -> int:
    with store.reading() as db:
        return int(db.execute("SELECT count(*) / 2 FROM not_copies").fetchone()[0])


def export_lesser_copies(path: Path, groups: Iterable[Group]) -> int:
    """As CSV, with the copy that is better beside each. Returns how many there are."""
    lines = [line for group in groups for line in _lesser_lines(group)]
    save_csv(path, ("path", "format", "bit_rate", "faults", "best", "reason", "caution"), lines)
    return len(lines)


def _lesser_lines(group: Group) -> Iterator[list[str]]:
    best = group.copies[0]
    for copy in group.copies[1:]:
        cautions = {
            "This file holds other tracks too.": copy.track.is_span,
            "The best copy is offline.": best.track.state == "offline",
        }
        facts = copy.format, str(copy.kilobits or ""), "; ".join(copy.finding.kinds)
        caution = " ".join(filter(cautions.get, cautions))
        yield [copy.track.path, *facts, best.track.path, reason_for(best, copy), caution]


def _copies_by_recording(
    store: Store, catalog: Catalog, linked: list[int]
) -> dict[int, list[Copy]]:
    ids = catalog.recording_ids
    rows = np.flatnonzero(((np.bincount(ids)[ids] > 1) | np.isin(ids, linked)) & (ids > 0))
    tracks = [catalog.tracks[row] for row in rows.tolist()]
    with store.reading() as db:
        found = db.execute(_STREAMS, (json.dumps([track.id for track in tracks]),))
        streams = {track_id: stream for track_id, *stream in found}
    held = defaultdict(list)
    for track, finding in zip(tracks, findings_of(store, tracks), strict=True):
        format, kilobits, rate = streams.get(track.id, ("", 0, 0))
        held[track.recording_id or 0].append(Copy(track, format, kilobits, rate, finding))
    return dict(held)


def _families(links: list[_Link], held: dict[int, list[Copy]]) -> tuple[Families, list[_Link]]:
    """With the links between versions. A file that differs because it is broken is a copy."""
    families, edits = Families(), []
    for link in links:
        is_spoilt = any(
            len(families.of(end)) == 1 and end in held and is_broken(held[end][0].finding)
            for end in link[:2]
            # An edit is no copy of a damaged whole.
            if end == link.first or link.verdict != "shorter"
        )
        if link.verdict == "copy" or is_spoilt:
            families.join(link.first, link.second, link.offset)
        else:
            edits.append(link)
    return families, edits


def _split(recordings: list[int], refused: dict[int, set[int]]) -> list[list[int]]:
    parts: list[list[int]] = []
    for recording in recordings:
        if part := next((part for part in parts if refused[recording].isdisjoint(part)), None):
            part.append(recording)
        else:
            parts.append([recording])
    return parts


def _as_version(
    link: _Link, families: Families, copies: list[Copy], others: list[Copy]
) -> list[Copy]:
    """The copies of the link's first end, as they stand to its second."""
    shift = (
        families.of(link.second)[link.second] - link.offset - families.of(link.first)[link.first]
    )
    difference = f"differs at {moment(link.at or 0)}"
    more = (copies[0].track.duration or 0) - (others[0].track.duration or 0)
    if link.verdict == "shorter" and abs(more) >= 1:
        difference = f"{clock(abs(more))} {'longer' if more > 0 else 'shorter'}"
    return [copy._replace(offset=copy.offset + shift, difference=difference) for copy in copies]


def _save(store: Store, pieces: dict[int, list[Copy]]) -> None:
    wanted = {
        (copy.track.id, copy.track.recording_id, piece, rank)
        for piece, copies in pieces.items()
        for rank, copy in enumerate(copies)
        if len(copies) > 1
    }

    def kept(db: sqlite3.Connection) -> set[tuple[int, int | None, int, int]]:
        return set(db.execute("SELECT * FROM copies"))

    with store.reading() as db:
        if kept(db) == wanted:
            return
    with store.writing() as db:
        old = kept(db)
        db.executemany("DELETE FROM copies WHERE track_id = ?", [row[:1] for row in old - wanted])
        db.executemany(
            """INSERT INTO copies (track_id, recording_id, piece, rank)
               SELECT id, ?2, ?3, ?4 FROM tracks WHERE id = ?1""",
            wanted - old,
        )
