"""Finding duplicates: candidates from stored figures, verdicts from the audio, then the groups."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from qbd_desktop.errors import QbdError
from qbd_desktop.features.scan.workers import STUCK_SECONDS
from qbd_desktop.features.upkeep.candidates import has_news, list_candidates, save_likeness
from qbd_desktop.features.upkeep.checking import check_file, is_unchanged
from qbd_desktop.features.upkeep.groups import Families, Group, regroup
from qbd_desktop.features.upkeep.trash import recover
from qbd_desktop.hearing.analysers import CHECK
from qbd_desktop.hearing.checks.likeness import VERSION
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import displayable
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.recordings import protect_findings
from qbd_desktop.library.store.results import FILE_STATE, ResultKey, save_outcome
from qbd_desktop.library.track import Track
from qbd_desktop.runtime.children import Child, ChildOnly
from qbd_desktop.runtime.locks import turn_at
from qbd_desktop.runtime.progress import Progress, Report, unwatched

_LIKENESS = ChildOnly("qbd_desktop.features.upkeep.confirming:likeness_of")
_FEW_TRACKS = 2000  # starting a child would take longer than their candidates do
_log = logging.getLogger(__name__)


class NotAllCompared(QbdError):
    """Raised last, when all else is done and kept."""


def find_duplicates(
    library: Library, report: Report = unwatched, cancel: threading.Event | None = None
) -> list[Group]:
    """Each step is kept as it is done, so a later run does only what is new."""
    store, cancel = library.store, cancel or threading.Event()
    recover(store, report, cancel)
    with turn_at("duplicates", library.folder, report, cancel), Child() as child:
        catalog = library.catalog()
        if len(catalog) < _FEW_TRACKS:
            list_candidates(library)
        elif has_news(store):
            child.call(list_candidates, library, cancel=cancel)
            child.close()  # which frees its catalog
        finder = _Finder(store, child, report, cancel)
        finder.compare_candidates(catalog)
        groups = regroup(store, catalog)
        while finder.confirm(groups):  # what is learnt can make another copy the best
            groups = regroup(store, catalog)
        protect_findings(store, report, cancel)
    if failures := finder.failures:
        more = f" So did {len(failures) - 1:,} more." if len(failures) > 1 else ""
        raise NotAllCompared(f"{failures[0]}{more} The next run tries again.")
    return groups


def count_unheard(store: Store, catalog: Catalog) -> int:
    """The tracks that a scan must reach before they can be compared."""
    with store.reading() as db:
        listed = np.fromiter((found for (found,) in db.execute("SELECT * FROM compared")), np.int64)
    rows = np.flatnonzero(~np.isin(catalog.recording_ids, listed) & ~catalog.offline)
    return sum(catalog.tracks[row].state != "failed" for row in rows.tolist())


class _Finder:
    def __init__(self, store: Store, child: Child, report: Report, cancel: threading.Event) -> None:
        self._store, self._child, self._report, self._cancel = store, child, report, cancel
        self._tried_files: set[int] = set()
        self._tried_pairs: set[frozenset[int | None]] = set()
        self.failures: list[str] = []

    def compare_candidates(self, catalog: Catalog) -> None:
        with self._store.reading() as db:
            query = "SELECT first, second FROM likenesses WHERE version < ? ORDER BY closeness DESC"
            if not (waiting := db.execute(query, (VERSION,)).fetchall()):
                return
            families = Families(
                db.execute("SELECT first, second FROM likenesses WHERE verdict = 'copy'")
            )
        rows = np.flatnonzero(np.isin(catalog.recording_ids, waiting) & ~catalog.offline)
        tracks = {track.recording_id: track for track in catalog.tracks.take(rows)}
        # A pair whose drive is away waits for it.
        waiting = [pair for pair in waiting if all(map(tracks.get, pair)) and families.apart(*pair)]
        for done, (first, second) in enumerate(waiting):
            if families.apart(first, second):
                self._report(Progress("Looking for duplicates", done, len(waiting)))
                if self._compare(tracks[first], tracks[second]) == "copy":
                    families.join(first, second)

    def confirm(self, groups: list[Group]) -> bool:
        """Check the copies, and then compare each with the best. False if nothing was left."""
        unchecked = {
            copy.track.file_id: copy.track
            for group in groups
            if len({copy.recording for copy in group.copies + group.versions}) > 1
            for copy in group.copies + group.versions
            if copy.finding.figures is None and copy.track.state == "ready"
            if copy.track.file_id not in self._tried_files
        }
        for done, track in enumerate(unchecked.values()):
            self._report(Progress("Checking the copies", done, len(unchecked)))
            self._check(track)
        if unchecked:
            return True
        pairs = {
            key: pair
            for group in groups
            for pair in group.uncompared
            if (key := frozenset(track.recording_id for track in pair)) not in self._tried_pairs
        }
        for done, pair in enumerate(pairs.values()):
            self._report(Progress("Choosing the best copies", done, len(pairs)))
            self._compare(*sorted(pair, key=lambda track: track.duration or 0))
        return bool(pairs)

    def _compare(self, shorter: Track, longer: Track) -> str | None:
        """Its verdict. None leaves the pair for the next run."""
        self._tried_pairs.add(frozenset((shorter.recording_id, longer.recording_id)))
        if not (is_unchanged(self._store, shorter) and is_unchanged(self._store, longer)):
            return None
        patience = STUCK_SECONDS + (longer.duration or 0) / 5
        with self._noting_failure(f"Comparing {shorter.path} with {longer.path}"):
            found = self._child.call(
                _LIKENESS, shorter, longer, cancel=self._cancel, timeout=patience
            )
            save_likeness(self._store, shorter.recording_id or 0, longer.recording_id or 0, found)
            return str(found.verdict)
        return None

    def _check(self, track: Track) -> None:
        self._tried_files.add(track.file_id)
        with self._store.reading() as db:
            query = f"SELECT id, {FILE_STATE} FROM files WHERE id = ?"
            subject = ResultKey(*db.execute(query, (track.file_id,)).fetchone())
        if is_unchanged(self._store, track):
            with self._noting_failure(f"Checking {track.path}"):
                result = check_file(self._child, Path(track.path), self._cancel)
                with self._store.writing() as db:
                    save_outcome(db, CHECK, subject, result)

    @contextmanager
    def _noting_failure(self, what: str) -> Iterator[None]:
        try:
            yield
        except (QbdError, RuntimeError) as error:
            _log.exception("%r failed", what)
            self.failures.append(displayable(f"{what} failed ({str(error).rstrip('.: ')})."))
            self._child.close()  # which frees whatever it holds
