"""The first stage of a scan: make the list of files and their tags match the disk."""

import os
import sqlite3
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from qbd_desktop.disk import PLACEHOLDER
from qbd_desktop.features.lyrics.languages import tell_languages
from qbd_desktop.features.scan.entries import FileEntries, read_files
from qbd_desktop.features.scan.survey import SEEN, Survey, survey_parts
from qbd_desktop.features.scan.walk import Stamp, lyrics_key, lyrics_keys, stamp_at
from qbd_desktop.library.scope import EVERYTHING, Scope
from qbd_desktop.library.store import files, tracks
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.files import STAMP
from qbd_desktop.library.store.folders import add_unreadable, forget_unreadable, list_folders
from qbd_desktop.runtime.children import Child
from qbd_desktop.runtime.locks import turn_at
from qbd_desktop.runtime.progress import Progress, Report, unwatched
from qbd_desktop.tags.fields import TAGS_VERSION

Trace = tuple[object, ...]


class Listed(NamedTuple):
    """How many files a listing read, found at a new path, and missed."""

    read: int
    moved: int
    missing: int


def list_files(
    store: Store,
    report: Report = unwatched,
    cancel: threading.Event | None = None,
    scope: Scope = EVERYTHING,
) -> Listed:
    """Walks only `scope`, unless what it finds there has to be seen beside the rest."""
    cancel = cancel or threading.Event()
    with turn_at("listing", store.path.parent, report, cancel), Child() as child:
        folders = list_folders(store)
        roots = [str(folder.path) for folder in folders if not folder.excluded]
        excluded = [str(folder.path) for folder in folders if folder.excluded]

        def look_at(scope: Scope) -> Survey:
            whole, asked = Survey(scope, {}, {}, {}, set()), (roots, excluded, scope)
            for count, part in child.stream(survey_parts, store.path.parent, *asked, cancel=cancel):
                whole.add(part)
                report(Progress("Looking for music", count))
            return whole

        survey = look_at(scope)
        if not (scope.is_everything or _stands_alone(store, survey)):
            survey = look_at(EVERYTHING)
        if list_folders(store) != folders:
            return Listed(0, 0, 0)  # whoever changed them scans again
        news, unseen = survey.news, survey.unseen
        with store.writing() as db:
            files.mark_missing(db, unseen)
            moved = _reunite(db, news)
            outdated, unheard = _outdated(db, news), _unheard_away(db, news)
            _keep_unreadable(db, survey, [*news, *outdated])
        wanted = [(path, stamp[3]) for path, stamp in (news | outdated).items()]
        done = 0
        for batch in child.stream(read_files, wanted, cancel=cancel) if wanted else ():
            with store.writing() as db:
                for file in batch:
                    if file.path in news:
                        moved += _take_over(db, file, unheard)
                        save_file(db, file, news[file.path])
                    else:
                        _save_outdated(db, file, outdated[file.path])
            done += len(batch)
            report(Progress("Reading tags", done, len(wanted)))
        tell_languages(store, child, cancel)
        return Listed(len(wanted), moved, len(unseen) - moved)


def relist(store: Store, paths: Iterable[Path]) -> None:
    """Take in the new tags of listed files whose audio is known not to have changed."""
    for path in paths:
        if read := _read_again(store, path):
            with store.writing() as db:
                save_file(db, *read, same_audio=True)


def recheck(store: Store, path: Path) -> bool:
    """Take in tags that changed with no trace in the file's stamp, and say whether any had."""
    if not (read := _read_again(store, path)) or read[0].is_blank:
        return False
    query = """SELECT fields FROM files JOIN tracks ON file_id = files.id
               JOIN track_fields ON track_id = tracks.id WHERE path = ?"""
    with store.reading() as db:
        stored = {fields for (fields,) in db.execute(query, (bytes(path),))}
    if changed := stored != {entry.fields for entry in read[0].entries}:
        with store.writing() as db:
            save_file(db, *read)
    return changed


def _read_again(store: Store, path: Path) -> tuple[FileEntries, Stamp] | None:
    with store.reading() as db:
        query = "SELECT sheets FROM files WHERE path = ? AND presence = 'here'"
        listed = db.execute(query, (bytes(path),)).fetchone()
    if not listed or not os.access(path, os.R_OK):
        return None
    stamp = stamp_at(path, listed[0])
    ((file,),) = read_files([(bytes(path), listed[0])])
    return file, stamp


def _stands_alone(store: Store, survey: Survey) -> bool:
    """Whether a walk of everything would find the same within the scope.

    Not if the way there was barred or is spelt otherwise. Nor if a new file may be a listed one:
    moved from a folder that nobody reported, or seen again through a link or a second mount.
    """
    scope = survey.scope
    missed = (scope.folders | scope.trees) - survey.reached
    is_gone = Scope(trees=scope.trees).holds  # else its old name was reported after a renaming
    if survey.unreadable or any(os.path.exists(path) or not is_gone(path) for path in missed):
        return False
    with store.reading() as db:
        query = f"SELECT 1 FROM files WHERE path = ? AND {SEEN}"
        new = [path for path in survey.news if not db.execute(query, (path,)).fetchone()]
        if not new or any(map(os.path.islink, new)):
            return not new
        stamps = {survey.news[path][:2] for path in new}
        names = {os.path.basename(path) for path in new}
        inodes, separator = set(map(_inode, new)) | {None}, os.sep.encode()
        return not any(
            (size, modified) in stamps or _inode(path) in inodes
            for path, size, modified in db.execute(
                f"SELECT path, size, modified FROM files WHERE {SEEN}"
            )
            if ((size, modified) in stamps or path.rpartition(separator)[2] in names)
            and not scope.holds(os.path.dirname(path))
        )


def _inode(path: bytes) -> tuple[int, int] | None:
    with suppress(OSError):
        return (status := os.stat(path)).st_dev, status.st_ino
    return None


def _outdated(db: sqlite3.Connection, news: dict[bytes, Stamp]) -> dict[bytes, Stamp]:
    """The unchanged files that were read with another table of fields."""
    query = f"SELECT path, {STAMP} FROM files WHERE presence = 'here' AND tags_version != ?"
    return {row[0]: row[1:] for row in db.execute(query, (TAGS_VERSION,)) if row[0] not in news}


def _save_outdated(db: sqlite3.Connection, file: FileEntries, stamp: Stamp) -> None:
    """A file that yields nothing keeps the tags it had, and one that is out of reach waits."""
    query = f"SELECT {STAMP} FROM files WHERE path = ? AND presence = 'here'"
    if db.execute(query, (file.path,)).fetchone() != stamp:
        return  # written or removed meanwhile
    if not file.is_blank:
        save_file(db, file, stamp, same_audio=True)
    elif os.access(file.path, os.R_OK):
        files.set_tags_version(db, file.path, TAGS_VERSION)


def _reunite(db: sqlite3.Connection, news: dict[bytes, Stamp]) -> int:
    """Give offline files that are back, or that have moved, their old rows, and count the moves.

    Those that need no reading are taken out of `news`. A file that moved and changed at once is
    recognised later, by its audio.
    """
    if not news:
        return 0
    away: dict[tuple[int, int], list[tuple[bytes, Stamp]]] = {}
    query = f"SELECT path, {STAMP} FROM files WHERE presence = 'offline' AND touched != ?"
    for row in db.execute(query, (PLACEHOLDER,)).fetchall():
        path, stamp = row[0], row[1:]
        if path not in news:
            away.setdefault(stamp[:2], []).append((path, stamp))
        elif news[path] == stamp:
            files.mark_here(db, path)
            del news[path]
    moved = 0
    for path, stamp in list(news.items()) if away else ():
        alike = away.get(stamp[:2], [])
        namesakes = [old for old in alike if os.path.basename(old[0]) == os.path.basename(path)]
        if len(namesakes or alike) != 1:
            continue
        (old,) = namesakes or alike
        if files.move(db, old[0], path):
            files.mark_here(db, path)
            alike.remove(old)
            moved += 1
            if namesakes and old[1] == stamp:
                del news[path]
            else:  # so that the next scan reads it, should this one be killed first
                files.mark_stale(db, path)
    return moved


def _unheard_away(db: sqlite3.Connection, news: dict[bytes, Stamp]) -> dict[Trace, list[bytes]]:
    """Missing files that no audio can vouch for, though they may have stars and playlists."""
    query = """SELECT path, duration, title FROM files JOIN tracks ON file_id = files.id
        WHERE presence = 'offline' AND touched != ? AND recording_id IS NULL
        AND start = 0 AND "end" IS NULL AND duration > 0"""
    away: dict[Trace, list[bytes]] = {}
    for path, duration, title in db.execute(query, (PLACEHOLDER,)) if news else ():
        for trace in _traces(path, duration, title) if path not in news else ():
            away.setdefault(trace, []).append(path)
    return away


def _traces(path: bytes, duration: float | None, title: str) -> tuple[Trace, Trace]:
    """The very same length, with the file's name, or with its title and format."""
    return (duration, os.path.basename(path)), (duration, title.casefold(), path[-4:].lower())


def _take_over(db: sqlite3.Connection, file: FileEntries, away: dict[Trace, list[bytes]]) -> bool:
    """Whether it is one of those, moved and retagged at once. If so, it gets the old row."""
    if not away or len(file.entries) != 1:
        return False
    traces = _traces(file.path, file.entries[0].duration, file.entries[0].names[0])
    paths = (away[trace][0] for trace in traces if len(away.get(trace, ())) == 1)
    return any(files.move(db, path, file.path) for path in paths)


def _keep_unreadable(db: sqlite3.Connection, survey: Survey, to_read: list[bytes]) -> None:
    """A complaint about a CUE sheet stands until the music beside it is read again, and one about
    an .lrc file until its song is."""
    before = dict(db.execute("SELECT path, reason FROM unreadable WHERE NOT sheet"))
    scope = survey.scope
    unreadable = survey.unreadable | {
        path: reason
        for path, reason in before.items()
        if not (
            scope.holds(path) or (scope.holds(os.path.dirname(path)) and not os.path.isdir(path))
        )
    }
    if before != unreadable:
        forget_unreadable(db, before)
        add_unreadable(db, unreadable, is_sheet=False)
    if sheets := db.execute("SELECT path FROM unreadable WHERE sheet").fetchall():
        changed = set(map(os.path.dirname, to_read))
        songs = {key for path in to_read for key in lyrics_keys(os.fsdecode(path))}

        def is_stale(path: bytes) -> bool:
            if path.lower().endswith(b".lrc"):
                return lyrics_key(os.fsdecode(path)) in songs or not os.path.exists(path)
            return os.path.dirname(path) in changed

        forget_unreadable(db, [path for (path,) in sheets if is_stale(path)])


def save_file(
    db: sqlite3.Connection, file: FileEntries, stamp: Stamp, same_audio: bool = False
) -> None:
    presence = "offline" if stamp[2] == PLACEHOLDER else "here"
    file_id = files.save(db, file.path, stamp, presence)
    earlier = tracks.spans_of(db, file_id)
    add_unreadable(db, file.unreadable, is_sheet=True)
    if (earlier and presence == "offline") or (len(earlier) > 1 and file.awaits_sheet):
        return  # what was read before still stands
    files.set_tags_version(db, file.path, TAGS_VERSION)
    entries = {entry.start: entry for entry in file.entries}.values()
    track_ids = [earlier.pop((entry.start, entry.end), None) for entry in entries]
    tracks.delete(db, earlier.values())
    for entry, kept_id in zip(entries, track_ids, strict=True):
        tracks.save(db, file_id, kept_id, entry, same_audio)
