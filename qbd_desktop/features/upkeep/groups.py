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
from qbd_desktop.features.upkeep.quality import (
    SAME_AUDIO,
    Copy,
    Losses,
    best_first,
    reason_for,
    with_roles,
)
from qbd_desktop.formatting import clock, moment
from qbd_desktop.hearing.checks.faults import BREAKS
from qbd_desktop.hearing.checks.likeness import VERSION, Loss
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.names import displayable
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.track import Track
from qbd_desktop.textfiles import save_csv

_STREAMS = """SELECT track_id, coalesce(json_extract(fields, '$.format[0]'), ''),
    coalesce(0 + json_extract(fields, '$.bitrate[0]'), 0)
    FROM json_each(?) CROSS JOIN track_fields ON track_id = value"""
_LINKS = f"""WITH alike AS (SELECT first, second FROM likenesses WHERE verdict != 'other'),
    linked AS (SELECT first FROM alike UNION SELECT second FROM alike)
    SELECT first, second, verdict, "offset", at, first_loss, second_loss, version = {VERSION}
    FROM likenesses WHERE verdict NOT NULL AND first IN linked AND +second IN linked
    ORDER BY verdict != 'copy', closeness DESC"""
_NEAR_SECONDS = 5  # how closely a comparison and a check agree on the place of a fault
_Pairs = dict[int, set[int]]


class Group(NamedTuple):
    copies: list[Copy]  # the best first. There is only one if it merely has versions
    versions: list[Copy]
    reason: str  # why the first is first
    uncompared: list[tuple[Track, Track]]  # the best, and a copy that only others link to it


class _Link(NamedTuple):
    first: int
    second: int
    verdict: str
    offset: float
    at: float | None
    first_loss: Loss | None
    second_loss: Loss | None
    is_current: bool

    def turned(self) -> "_Link":
        at = None if self.at is None else self.at + self.offset
        return self._replace(first=self.second, second=self.first, offset=-self.offset, at=at)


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
    refused: _Pairs = defaultdict(set)
    with store.reading() as db:
        links = list(map(_Link._make, db.execute(_LINKS)))
        for recording, other in db.execute("SELECT recording_id, other_id FROM not_copies"):
            refused[recording].add(other)
    held = _copies_by_recording(store, catalog, [end for link in links for end in link[:2]])
    _clear_sudden_endings(links, held)
    families, edits = Families(), []
    distinct: _Pairs = defaultdict(set)
    losses: dict[tuple[int, int], Loss | None] = {}
    for link in links:
        first, second = link[:2]
        if link.verdict == "copy" or _is_only_broken(link, held):
            families.join(first, second, link.offset)
            if link.is_current:
                losses |= {(first, second): link.first_loss, (second, first): link.second_loss}
            continue
        distinct[first].add(second)
        distinct[second].add(first)
        if link.verdict != "other" and first in held and second in held:
            edits.append(link)

    piece_of: dict[int, int] = {}
    pieces: dict[int, list[Copy]] = {}
    for recording in sorted(held):
        if recording not in piece_of:
            family = families.of(recording).items()
            placed = [
                c._replace(offset=offset) for each, offset in family for c in held.get(each, ())
            ]
            for copies in _split(placed, losses, refused, distinct):
                pieces[piece := min(copy.recording for copy in copies)] = copies
                piece_of |= {copy.recording: piece for copy in copies}
    _save(store, pieces)

    versions: dict[int, dict[int, list[Copy]]] = defaultdict(dict)
    for link in (each for edit in edits for each in (edit, edit.turned())):
        own, other = piece_of[link.first], piece_of[link.second]
        theirs = {copy.recording for copy in pieces[other]}
        if own != other and not any(refused[copy.recording] & theirs for copy in pieces[own]):
            versions[other].setdefault(own, _as_version(link, families, pieces[own], pieces[other]))
    groups: list[Group] = []
    shown: set[int] = set()
    for piece in sorted(pieces, key=lambda piece: (len(pieces[piece]) == 1, piece)):
        copies, others = pieces[piece], versions[piece]
        # A lone track leads a group only if that shows a track which is in no other.
        if len(copies) > 1 or (others and not shown.issuperset([piece, *others])):
            shown.update([piece, *others])
            listed = [copy for each in others.values() for copy in each]
            groups.append(Group(copies, listed, reason_for(copies), _uncompared(copies, losses)))
    return sorted(groups, key=lambda group: (len(group.copies) == 1, group.copies[0].track.path))


def groups_with(groups: list[Group], tracks: list[Track]) -> list[tuple[Group, Track]]:
    """Those of one file's tracks that have copies, each after its group."""
    ids = {track.id for track in tracks}
    doubled = (group for group in groups if len(group.copies) > 1)
    found = [(group, c.track) for group in doubled for c in group.copies if c.track.id in ids]
    if not found:
        raise QbdError(f"No copy of {displayable(tracks[0].path)} is known.")
    return found


def choose_keeper(store: Store, group: Group, keeper: Track | None) -> None:
    """The group's other copies become lesser. None leaves the choice to QBD again."""
    recordings = frozenset(copy.recording for copy in group.copies)
    chosen = [
        copy._replace(chosen_over=recordings if copy.track == keeper else frozenset())
        for copy in group.copies
    ]
    save_choices(store, chosen)


def save_choices(store: Store, copies: list[Copy]) -> None:
    """With a group's copies as they were, it takes back `choose_keeper`."""
    with store.writing() as db:
        db.executemany(
            "DELETE FROM keepers WHERE recording_id = ?", [(c.recording,) for c in copies]
        )
        db.executemany(
            "INSERT INTO keepers (recording_id, file_id, other_id) VALUES (?, ?, ?)",
            [(c.recording, c.track.file_id, other) for c in copies for other in c.chosen_over],
        )


def say_not_the_same(store: Store, track: Track, others: Iterable[Track]) -> None:
    own, theirs = track.recording_id, [other.recording_id for other in others]
    if own is None or None in theirs:
        raise QbdError("Both files must have been heard. Scan first.")
    if not (pairs := {(own, other) for other in theirs if other and other != own}):
        raise QbdError(SAME_AUDIO)
    put_not_the_same(store, {way: True for pair in pairs for way in (pair, pair[::-1])})


def not_the_same(store: Store) -> dict[tuple[int, int], bool]:
    """Pairs of recordings, each in both orders."""
    with store.reading() as db:
        pairs = db.execute("SELECT recording_id, other_id FROM not_copies")
        return dict.fromkeys(map(tuple, pairs), True)


def put_not_the_same(store: Store, pairs: dict[tuple[int, int], bool | None]) -> None:
    """None takes a pair back."""
    insert = "REPLACE INTO not_copies (recording_id, other_id) VALUES (?, ?)"
    delete = "DELETE FROM not_copies WHERE (recording_id, other_id) = (?, ?)"
    with store.writing() as db:
        for pair, stands in pairs.items():
            db.execute(insert if stands else delete, pair)


def forget_not_the_same(store: Store) -> None:
    with store.writing() as db:
        db.execute("DELETE FROM not_copies")


def export_lesser_copies(path: Path, groups: Iterable[Group]) -> int:
    """As CSV, with the copy that is better beside each. Returns how many there are."""
    lines = [line for group in groups for line in _lesser_lines(group)]
    save_csv(path, ("path", "format", "bit_rate", "faults", "best", "reason", "caution"), lines)
    return len(lines)


def _lesser_lines(group: Group) -> Iterator[list[str]]:
    best = group.copies[0]
    for copy in (copy for copy in group.copies if copy.is_spare):
        cautions = {
            "This file holds other tracks too.": copy.track.is_span,
            "The best copy is offline.": best.track.state == "offline",
            "The best copy has a fault.": is_broken(best.finding),
        }
        facts = copy.format, str(copy.kilobits or ""), "; ".join(copy.finding.kinds)
        caution = " ".join(filter(cautions.get, cautions))
        reason = f"It {copy.difference}." if copy.difference else SAME_AUDIO
        yield [copy.track.path, *facts, best.track.path, reason, caution]


def _copies_by_recording(
    store: Store, catalog: Catalog, linked: list[int]
) -> dict[int, list[Copy]]:
    ids = catalog.recording_ids
    rows = np.flatnonzero(((np.bincount(ids)[ids] > 1) | np.isin(ids, linked)) & (ids > 0))
    tracks = [catalog.tracks[row] for row in rows.tolist()]
    with store.reading() as db:
        found = db.execute(_STREAMS, (json.dumps([track.id for track in tracks]),))
        streams = {track_id: stream for track_id, *stream in found}
        keepers = defaultdict(set)
        for *keeper, other in db.execute("SELECT recording_id, file_id, other_id FROM keepers"):
            keepers[tuple(keeper)].add(other)
    held = defaultdict(list)
    for track, finding in zip(tracks, findings_of(store, tracks), strict=True):
        format, kilobits = streams.get(track.id, ("", 0))
        if figures := finding.figures:  # Matroska states neither
            format, kilobits = format or figures["codec"].upper(), kilobits or figures["kilobits"]
        chosen_over = frozenset(keepers.get((track.recording_id, track.file_id), ()))
        held[track.recording_id or 0].append(Copy(track, format, kilobits, finding, chosen_over))
    return dict(held)


def _clear_sudden_endings(links: list[_Link], held: dict[int, list[Copy]]) -> None:
    """A check can only guess that zeros stand for lost music. A sound copy with no more knows."""
    ends = (end for link in links if link.verdict == "copy" for end in (link, link.turned()))
    for own, other, *_ in ends:
        if any(c.finding.figures and not is_broken(c.finding) for c in held.get(other, ())):
            for place, copy in enumerate(held.get(own, ())):
                if copy.figure("stops_dead"):
                    faults = tuple(f for f in copy.finding.faults if f.kind not in BREAKS)
                    held[own][place] = copy._replace(finding=copy.finding._replace(faults=faults))


def _is_only_broken(link: _Link, held: dict[int, list[Copy]]) -> bool:
    """Whether they begin to differ just where one of them is truncated or damaged."""
    return any(
        abs(fault.at - copy.track.start - end.at) < _NEAR_SECONDS
        for end in (link, link.turned())
        if end.at is not None
        for copy in held.get(end.first, ())
        for fault in copy.finding.faults
        if fault.kind in BREAKS and fault.at is not None
    )


def _split(
    copies: list[Copy], losses: Losses, refused: _Pairs, distinct: _Pairs
) -> Iterator[list[Copy]]:
    """A poor copy can pass for each of two masters, so the best takes only its own copies."""
    while copies := best_first(copies, losses):
        taken = {copies[0].recording}
        for copy in copies:
            is_distinct = copy.recording in distinct[copies[0].recording]
            if not is_distinct and refused[copy.recording].isdisjoint(taken):
                taken.add(copy.recording)
        yield with_roles([copy for copy in copies if copy.recording in taken], losses)
        copies = [copy for copy in copies if copy.recording not in taken]


def _uncompared(copies: list[Copy], losses: Losses) -> list[tuple[Track, Track]]:
    best = copies[0].recording
    online = {copy.recording: copy.track for copy in copies if copy.track.state == "ready"}
    others = (each for each in online if each != best and (each, best) not in losses)
    return [(online[best], online[each]) for each in others] if best in online else []


def _as_version(
    link: _Link, families: Families, copies: list[Copy], others: list[Copy]
) -> list[Copy]:
    """The copies of the link's first end, as they stand to its second."""
    shift = (
        families.of(link.second)[link.second] - link.offset - families.of(link.first)[link.first]
    )
    difference = "another mix or master" if link.at is None else f"differs at {moment(link.at)}"
    more = (copies[0].track.duration or 0) - (others[0].track.duration or 0)
    if link.verdict == "shorter" and abs(more) >= 1:
        difference = f"{clock(abs(more))} {'longer' if more > 0 else 'shorter'}"
    return [
        copy._replace(offset=copy.offset + shift, role="version", difference=difference)
        for copy in copies
    ]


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
