"""Finding duplicates: candidates from stored figures, verdicts from the audio, then the groups."""

import logging
import threading
from contextlib import suppress
from pathlib import Path

import numpy as np

from qbd_desktop.errors import QbdError, Unreadable
from qbd_desktop.features.upkeep.candidates import has_news, list_candidates, save_likeness
from qbd_desktop.features.upkeep.checking import STUCK_SECONDS, check_file, is_as_listed
from qbd_desktop.features.upkeep.groups import Families, Group, regroup
from qbd_desktop.hearing.analysers import CHECK
from qbd_desktop.hearing.checks.likeness import OTHER
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.results import FILE_STATE, ResultKey, save_outcome
from qbd_desktop.library.track import Track
from qbd_desktop.runtime.children import Child, ChildOnly
from qbd_desktop.runtime.locks import turn_at
from qbd_desktop.runtime.progress import Progress, Report, unwatched

_LIKENESS = ChildOnly("qbd_desktop.features.upkeep.confirming:likeness_of")
_FEW_TRACKS = 2000  # starting a child would take longer than their candidates do
_log = logging.getLogger(__name__)


def find_duplicates(
    library: Library, report: Report = unwatched, cancel: threading.Event | None = None
) -> list[Group]:
    """Each step is kept as it is done, so a later run does only what is new."""
    store, cancel = library.store, cancel or threading.Event()
    with turn_at("duplicates", library.folder, report, cancel), Child() as child:
        catalog = library.catalog()
        if len(catalog) < _FEW_TRACKS:
            list_candidates(library)
        elif has_news(store):
            child.call(list_candidates, library, cancel=cancel)
            child.close()  # which frees its catalog
        _confirm(store, catalog, child, report, cancel)
        groups = regroup(store, catalog)
        # Only a check can tell a true FLAC from one that was made from an MP3.
        unchecked = {
            copy.track.file_id: copy.track
            for group in groups
            if len({copy.track.recording_id for copy in group.copies + group.versions}) > 1
            for copy in group.copies
            if copy.finding.figures is None and copy.track.state == "ready"
        }
        for done, track in enumerate(unchecked.values()):
            report(Progress("Choosing the best copies", done, len(unchecked)))
            _check(store, track, child, cancel)
    return regroup(store, catalog) if unchecked else groups


def count_unheard(store: Store, catalog: Catalog) -> int:
    """The tracks that a scan must reach before they can be compared."""
    with store.reading() as db:
        listed = np.fromiter((found for (found,) in db.execute("SELECT * FROM compared")), np.int64)
    rows = np.flatnonzero(~np.isin(catalog.recording_ids, listed) & ~catalog.offline)
    return sum(catalog.tracks[row].state != "failed" for row in rows.tolist())


def _confirm(
    store: Store, catalog: Catalog, child: Child, report: Report, cancel: threading.Event
) -> None:
    with store.reading() as db:
        query = "SELECT first, second FROM likenesses WHERE verdict IS NULL ORDER BY closeness DESC"
        if not (waiting := db.execute(query).fetchall()):
            return
        families = Families(
            db.execute("SELECT first, second FROM likenesses WHERE verdict = 'copy'")
        )
    rows = np.flatnonzero(np.isin(catalog.recording_ids, waiting) & ~catalog.offline)
    tracks = {catalog.tracks[row].recording_id: catalog.tracks[row] for row in rows.tolist()}
    # A pair whose drive is away waits for it.
    waiting = [pair for pair in waiting if all(map(tracks.get, pair)) and families.apart(*pair)]
    for done, pair in enumerate(waiting):
        both = tracks[pair[0]], tracks[pair[1]]
        if not families.apart(*pair) or not all(is_as_listed(store, track) for track in both):
            continue
        report(Progress("Looking for duplicates", done, len(waiting)))
        try:
            likeness = child.call(_LIKENESS, *both, cancel=cancel, timeout=STUCK_SECONDS)
        except Unreadable:
            continue
        except (QbdError, RuntimeError):
            _log.exception("Comparing failed for %r and %r", *(track.path for track in both))
            likeness = OTHER
        if likeness.verdict == "copy":
            families.join(*pair)
        save_likeness(store, pair, likeness)


def _check(store: Store, track: Track, child: Child, cancel: threading.Event) -> None:
    with store.reading() as db:
        query = f"SELECT id, {FILE_STATE} FROM files WHERE id = ?"
        subject = ResultKey(*db.execute(query, (track.file_id,)).fetchone())
    if is_as_listed(store, track):
        with suppress(QbdError, RuntimeError):  # it is then ranked by its format alone
            result = check_file(child, Path(track.path), cancel)
            with store.writing() as db:
                save_outcome(db, CHECK, subject, result)
