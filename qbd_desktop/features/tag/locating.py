"""Finding the very file that a write changed, among the files that hold the same audio."""

import os
import threading
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from qbd_desktop.features.scan.listing import list_files
from qbd_desktop.features.tag.journal import Seen, Written, last_of_each, open_writes, seen_at
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.folders import covers, list_folders
from qbd_desktop.tags.edits import shows, value_hashes
from qbd_desktop.tags.fields import Fields

# Gives a file's fingerprint and fields, or None if it cannot be read.
Examine = Callable[[str], tuple[str, Fields] | None]
_SURE = 5


class Locator:
    """For one batch. Each method takes the open writes to one file, newest first."""

    def __init__(self, store: Store, examine: Examine, cancel: threading.Event | None) -> None:
        self._store, self._examine, self._cancel = store, examine, cancel
        self._has_listed = False

    def find(self, own: list[Written], may_list: bool = True) -> str | None:
        """Where the file is now. None, if no file is sure enough to be it."""
        last = own[0]
        if last.seen.inode and seen_at(last.path) == last.seen and self._holds(own, last.path):
            return last.path
        if may_list and not self._has_listed:
            list_files(self._store, cancel=self._cancel)  # it may only have moved
            self._has_listed = True
            vars(self).pop("_listed", None)
        rivals = [w for w in open_writes(self._store, last) if w.place != last.place]
        followed, alike = self._candidates(last)
        ranked = []
        for path in {last.path, *followed, *alike}:
            if now := seen_at(path):
                ranked.append((*self._rank(last, path, now, path in followed), path, now))
        for rank, must_show, path, now in sorted(ranked, reverse=True):
            if not rank or (rank < _SURE and any(_belongs_to(w, last, path, now) for w in rivals)):
                continue
            if self._holds(own, path, must_show):
                is_sure = rank == _SURE or not self._may_be_a_twin(last, rivals, path, now)
                return path if is_sure else None
        return None

    def _may_be_a_twin(self, last: Written, rivals: list[Written], path: str, now: Seen) -> bool:
        """A tagger that replaces files leaves only their tags to show that twins changed places.
        Twins that had the same tags are as good as one another."""
        own, here = {*last.edit.hashes}, self._hashes_at(path)
        for rival in last_of_each(rivals) if own else ():
            theirs = {*rival.edit.hashes} or own
            # How many more of the values that told them apart speak for this file than against.
            lead = len(here ^ theirs) - len(here ^ own)
            if rival.path != path and theirs != own and lead <= 0:
                if there := self._hashes_at(rival.path):
                    lead += len(there ^ own) - len(there ^ theirs)
                if lead < 0 or not (lead or now.has_inode_of(last.seen)):
                    return True
        return False

    def _hashes_at(self, path: str) -> set[int]:
        return value_hashes(found[1]) if (found := self._examine(path)) else set()

    def _rank(self, last: Written, path: str, now: Seen, is_followed: bool) -> tuple[int, bool]:
        """How strongly the file system speaks for a file, and whether its tags must agree."""
        same_inode = now.has_inode_of(last.seen)
        if same_inode and now == last.seen:
            return _SURE, False
        # An inode alone proves little: it goes to the next new file once its own is replaced.
        if path == last.path:
            if not covers(list_folders(self._store), Path(path)):
                return 0, False
            return (4, False) if same_inode else (3, True)
        if same_inode:
            return 2, True
        if is_followed and self._has_left(last):
            return 1, True
        # Where inodes say nothing, it may have changed places with the file that is there now.
        there = seen_at(last.path)
        is_displaced = there is not None and there.device != last.seen.device
        return int(is_displaced and last.seen[:2] in (now[:2], (0, 0))), True

    def _holds(self, own: list[Written], path: str, must_show: bool = False) -> bool:
        if not (found := self._examine(path)):
            return False
        audio, fields = found
        is_shown = any(shows(fields, write.edit) for write in own)
        if (own[0].fingerprint or audio).startswith(audio):
            return is_shown or not must_show
        # Its audio may have been edited in place, as a change of gain does.
        with self._store.reading() as db:
            written = "SELECT 1 FROM tag_writes WHERE fingerprint = ?"
            return is_shown and not db.execute(written, (audio,)).fetchone()

    def _has_left(self, last: Written) -> bool:
        """Whether the file is gone from a drive that is there. An unplugged one may return."""
        top = next((folder for folder in Path(last.path).parents if os.path.isdir(folder)), None)
        folders = list_folders(self._store)
        if top is None or not covers(folders, top):
            return False
        try:
            is_filled = any(top.iterdir())
            on_its_drive = last.seen.device in (0, top.stat().st_dev)
        except OSError:
            return False
        if top == Path(last.path).parent and is_filled:
            return True
        return on_its_drive and (is_filled or top not in [folder.path for folder in folders])

    def _candidates(self, last: Written) -> tuple[list[str], list[str]]:
        """The file that scans take it for, and those with its audio, or its size and time."""
        with self._store.reading() as db:
            query = """SELECT files.path, files.fingerprint FROM tag_writes w
                       JOIN files ON files.id = file_id WHERE w.id = ? AND presence = 'here'"""
            followed = dict(db.execute(query, (last.id,)))
        keys = last.fingerprint, last.seen[:2], *followed.values()
        alike = [path for key in keys if key for path in self._listed.get(key, ())]
        return list(map(os.fsdecode, followed)), list(map(os.fsdecode, alike))

    @cached_property
    def _listed(self) -> dict[object, list[bytes]]:
        listed: dict[object, list[bytes]] = {}
        query = "SELECT path, fingerprint, size, modified FROM files WHERE presence = 'here'"
        with self._store.reading() as db:
            for path, fingerprint, size, modified in db.execute(query):
                for key in (fingerprint, (size, modified)):
                    listed.setdefault(key, []).append(path)
        return listed


def _belongs_to(rival: Written, last: Written, path: str, now: Seen) -> bool:
    """Whether another written file has the better claim to be this one."""
    if now.has_inode_of(rival.seen):
        in_its_place = seen_at(rival.path)
        if now == rival.seen or not in_its_place or in_its_place.has_inode_of(last.seen):
            return True
    if now.has_inode_of(last.seen) or (now[:2] == last.seen[:2] != rival.seen[:2]):
        return False
    if rival.path != path:
        return now[:2] == rival.seen[:2] != last.seen[:2]
    return path != last.path or rival.id > last.id
