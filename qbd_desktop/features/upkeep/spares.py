"""Which copies may go to the trash, and every reason to leave one where it is."""

import os
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from qbd_desktop.errors import QbdError
from qbd_desktop.features.scan.walk import stamp_at
from qbd_desktop.features.scan.workers import STUCK_SECONDS
from qbd_desktop.features.upkeep.checking import is_broken
from qbd_desktop.features.upkeep.groups import Group
from qbd_desktop.features.upkeep.quality import Copy
from qbd_desktop.features.upkeep.system_trash import NO_TRASH, can_name, lacks_trash
from qbd_desktop.hearing.checks.likeness import MOST_SHIFT
from qbd_desktop.library.names import NAMELESS, artist_name_key, name_key
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.recordings import reading_in
from qbd_desktop.library.track import Track, fields_of
from qbd_desktop.runtime.children import Child, ChildOnly
from qbd_desktop.runtime.pools import check
from qbd_desktop.tags.discs import without_disc
from qbd_desktop.tags.fields import TRACK_FIELDS, Field, by_people, fields_for, split_list

_HOLDS_MORE = ChildOnly("qbd_desktop.features.upkeep.confirming:holds_more")
_OWN_EXTRAS = ChildOnly("qbd_desktop.tags.reading:own_extras")
_CHANGED = "{} has changed since the last scan."
_ROLES = "It", "The keeper"
_MAY_BE_VIDEO = (".mp4", ".webm")
# Stars are handed over, and `_leaves_a_gap` looks after the album.
_MAY_BE_LOST = [
    *(field for field in fields_for("editable") if field.name not in ("rating", "album")),
    *(TRACK_FIELDS[name] for name in ("description", "release")),
]


class Spare(NamedTuple):
    copy: Copy
    keeper: Copy
    refusal: str = ""  # why it stays
    own_tags: tuple[str, ...] = ()  # the headings of those that the keeper lacks

    @property
    def path(self) -> str:
        return self.copy.track.path

    @property
    def is_tied(self) -> bool:
        return self.copy.role == "tied"

    @property
    def is_in_doubt(self) -> bool:
        """Then it goes only if a person includes it."""
        return self.is_tied or bool(self.own_tags)

    @property
    def reason(self) -> str:
        if self.own_tags:
            return f"The keeper lacks its tags: {', '.join(self.own_tags)}."
        if self.is_tied:
            return "It seems as good as the keeper."
        return f"It {self.copy.difference}." if self.copy.difference else "It is the same audio."


def spares_in(groups: Iterable[Group]) -> list[Spare]:
    """With the copies that were compared with the first and seem as good."""
    return [
        Spare(copy, group.copies[0])
        for group in groups
        for copy in group.copies[1:]
        if copy.is_spare or copy.role == "tied"
    ]


def count_in_doubt(spares: Iterable[Spare]) -> int:
    """How many more would go, if a person included them."""
    return sum(spare.is_in_doubt and not spare.refusal for spare in spares)


def preview(
    store: Store, groups: Iterable[Group], cancel: threading.Event | None = None
) -> list[Spare]:
    """It reads no file whole, so a move may yet be refused."""
    spares = []
    with Child() as child:
        for spare in spares_in(groups):
            check(cancel)
            found = refusal(store, spare)
            if not found and spare.path.lower().endswith(_MAY_BE_VIDEO):
                found = _refusal_by_header(spare, child)
            own_tags = () if found else _own_tags(store, spare, child)
            spares.append(spare._replace(refusal=found, own_tags=own_tags))
    return spares


def refusal(store: Store, spare: Spare) -> str:
    own, keeper = spare.copy.track, spare.keeper.track
    if own.is_span:
        return "Its file holds other tracks too."
    if _leaves_a_gap(own, keeper):
        return f"The album “{own.album}” would lose this track."
    if is_broken(spare.keeper.finding) and spare.copy.recording != spare.keeper.recording:
        return f"The keeper is {spare.keeper.finding.kinds[0]}."
    if is_broken(spare.copy.finding) and (own.duration or 0) > (keeper.duration or 0) + MOST_SHIFT:
        return "It is damaged, but longer than the keeper."
    if spare.is_tied and spare.copy.is_untouched and not spare.keeper.is_lossless:
        return "It is lossless, and the keeper is not."
    try:
        for who, track in zip(_ROLES, (own, keeper), strict=True):
            if track.state == "offline" or not os.path.exists(track.path):
                return f"{who} is offline."
            if not _is_as_compared(store, track, is_keeper=track is keeper):
                return _CHANGED.format(who)
        if os.path.samefile(own.path, keeper.path):
            return "It and the keeper are one file under two names."
        if lacks_trash(Path(own.path)):
            return NO_TRASH
    except OSError as error:
        return f"It or the keeper cannot be read: {error.strerror}."
    if os.path.islink(own.path):
        return "It is only a link."
    if not os.access(own.folder, os.W_OK):
        return "Its folder is read-only."
    return "" if can_name(Path(own.path).resolve()) else "Its path is not valid Unicode."


def refusal_after_reading(
    store: Store, spare: Spare, given_up: tuple[str, ...], child: Child, cancel: threading.Event
) -> str:
    """Reads both files whole: a size and a time prove neither that they are sound nor the same."""
    if found := refusal(store, spare):
        return found
    digests = set()
    for who, track in zip(_ROLES, (spare.copy.track, spare.keeper.track), strict=True):
        try:
            sample, digest, _ = reading_in(child, cancel)(Path(track.path), True)
        except (QbdError, RuntimeError) as error:
            return f"{who} cannot be read. {error}"
        with store.reading() as db:
            query = "SELECT fingerprint, digest FROM files WHERE id = ?"
            name, known = db.execute(query, (track.file_id,)).fetchone()
        if name not in (sample, f"{sample}+{digest}") or known not in (None, digest):
            return _CHANGED.format(who)
        digests.add(digest)
    if spare.copy.recording == spare.keeper.recording and len(digests) > 1:
        return "It only looks like the keeper. A scan tells them apart."
    if not {*_own_tags(store, spare, child)} <= {*given_up}:
        return "It or the keeper has been retagged since the preview."
    # Once more, since reading takes time.
    return _refusal_by_header(spare, child, cancel) or refusal(store, spare)


def _leaves_a_gap(own: Track, keeper: Track) -> bool:
    """Whether it has a place on an album, and the keeper has another."""

    def place(track: Track) -> tuple[object, ...]:
        title, disc = without_disc(track.album)
        edition = artist_name_key(track.album_artist), track.year, track.release
        return (
            name_key(title or track.album),
            *edition,
            track.disc or disc,
            track.side,
            track.number,
        )

    (title, *ours), (other, *theirs) = place(own), place(keeper)
    differs = any(a and b and a != b for a, b in zip(ours, theirs, strict=True))
    return title not in NAMELESS and (title != other or differs)


def _own_tags(store: Store, spare: Spare, child: Child) -> tuple[str, ...]:
    """Of two numbers, dates or keys, the keeper's stands. Nothing tells which name is right."""
    pair = spare.copy.track, spare.keeper.track
    with store.reading() as db:
        own, kept = by_people(fields_of(db, pair[0].id)), fields_of(db, pair[1].id)
        query = "SELECT 1 FROM lyrics WHERE track_id = ? AND NOT is_empty"
        has_lyrics = [db.execute(query, (track.id,)).fetchone() for track in pair]

    def is_lost(field: Field) -> bool:
        texts = (";".join(fields.get(field.name, ())) for fields in (own, kept))
        ours, theirs = ({*map(artist_name_key, split_list(text))} - {""} for text in texts)
        return bool(ours - theirs) and (not theirs or field.kind in ("text", "list"))

    lost = [field.heading for field in _MAY_BE_LOST if is_lost(field)]
    if has_lyrics[0] and not has_lyrics[1]:
        lost.append("Lyrics")
    with suppress(QbdError, RuntimeError):  # the move refuses a file that cannot be read
        lost += child.call(_OWN_EXTRAS, *(Path(each.path) for each in pair), timeout=STUCK_SECONDS)
    return tuple(lost)


def _refusal_by_header(spare: Spare, child: Child, cancel: threading.Event | None = None) -> str:
    try:
        if child.call(_HOLDS_MORE, spare.path, cancel=cancel, timeout=STUCK_SECONDS):
            return "Its file holds video or other tracks too."
    except (QbdError, RuntimeError) as error:
        return f"It cannot be read. {error}"
    return ""


def _is_as_compared(store: Store, track: Track, is_keeper: bool) -> bool:
    query = """SELECT size, modified, touched FROM tracks JOIN files ON files.id = file_id
        WHERE (tracks.id, recording_id, path) = (?, ?, ?) AND turn IS NULL AND presence = 'here'"""
    with store.reading() as db:
        asked = track.id, track.recording_id, os.fsencode(track.path)
        listed = db.execute(query, asked).fetchone()
    # Trashing one name of a hard-linked copy moves the change time of its others.
    compared = 3 if is_keeper or os.stat(track.path).st_nlink == 1 else 2
    return bool(listed and listed[:compared] == stamp_at(track.path, 0)[:compared])
