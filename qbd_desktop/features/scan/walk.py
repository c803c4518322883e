"""Finding the music files under some folders, each once. Runs in a child process."""

import contextlib
import os
import re
import stat
import sys
import zlib
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from qbd_desktop.disk import AUDIO_SUFFIXES, PLACEHOLDER, is_placeholder
from qbd_desktop.library.scope import EVERYTHING, Scope
from qbd_desktop.runtime.change_times import change_time, change_times

_SYSTEM_FOLDERS = frozenset(
    ["$recycle.bin", "system volume information", "@eadir", "#recycle", "#snapshot", "__macosx"]
)
# "...And Justice for All" and ".38 Special" are music, not hidden.
_HIDDEN = re.compile(r"\.[^.\d ]")
_BATCH = 2000

# Size, modification time, inode change time, and a checksum of the CUE sheets beside the file,
# with one of its .lrc file in the bits above SHEET_BITS.
# The change time gives away taggers that put the modification time back. FAT has none,
# so there `listing.recheck` has to find them.
Stamp = tuple[int, int, int, int]
SHEET_BITS = 32


class Found(NamedTuple):
    files: dict[bytes, Stamp]
    unreadable: dict[bytes, str]
    reached: set[bytes]  # the folders that the scope names, as far as they were listed


def suffix_of(name: str) -> str:
    stem, _, suffix = name.rpartition(".")
    return suffix.lower() if stem else ""


def lyrics_key(name: str) -> str:
    """What an .lrc file's name shares with its song's."""
    return normalize("NFC", name.rpartition(".")[0]).casefold()


def lyrics_keys(song: str) -> tuple[str, str]:
    """For "song.lrc" and "song.mp3.lrc"."""
    return lyrics_key(song), lyrics_key(f"{song}.lrc")


def is_hidden(name: str) -> bool:
    return name[0] == "." and _HIDDEN.match(name) is not None


def stamp_of(status: os.stat_result, sheets: int, changed: int | None = None) -> Stamp:
    touched = PLACEHOLDER if is_placeholder(status) else changed or status.st_ctime_ns
    return status.st_size, status.st_mtime_ns, touched, sheets


def stamp_at(path: Path | str, sheets: int) -> Stamp:
    """As a walk would find it."""
    return stamp_of(os.stat(path), sheets, change_time(path))


def is_as_listed(path: Path | str, size: int, modified: int) -> bool:
    """Whether the file is there to be read, with the size and time that a scan saw."""
    try:
        status = os.stat(path)
    except OSError:
        return False
    return (status.st_size, status.st_mtime_ns) == (size, modified) and not is_placeholder(status)


def walk(roots: list[str], excluded: list[str], scope: Scope = EVERYTHING) -> Iterator[Found]:
    walker = _Walker(roots, excluded, scope)
    while walker.folders or walker.linked_folders:
        # Links wait until the real folders are done, so that a file is listed by its real path.
        walker.visit(*(walker.folders.pop() if walker.folders else walker.linked_folders.popleft()))
        if len(walker.found.files) >= _BATCH:
            yield walker.found
            walker.found = Found({}, {}, set())
    walker.add_linked_files()
    yield walker.found


class _Walker:
    def __init__(self, roots: list[str], excluded: list[str], scope: Scope) -> None:
        places = [
            (root, os.path.realpath(root)) for root in roots if scope.leads_into(os.fsencode(root))
        ]
        self.folders = [(root, real) for root, real in reversed(places) if root == real]
        self.linked_folders = deque((root, real) for root, real in places if root != real)
        self.found, self._scope = Found({}, {}, set()), scope
        excluded = [os.path.realpath(path) for path in excluded]
        self._excluded = tuple(os.path.join(normalize("NFC", path), "") for path in excluded)
        self._linked_files: list[tuple[str, Stamp]] = []
        self._seen: set[object] = {_identity(path) for path in excluded if os.path.isdir(path)}

    def visit(self, folder: str, real: str) -> None:
        try:
            if (identity := _identity(folder, real)) in self._seen:
                return
            self._seen.add(identity)
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            missing = isinstance(error, FileNotFoundError)
            cause = "it is missing, or its drive is not connected" if missing else error.strerror
            self.found.unreadable[os.fsencode(folder)] = f"The folder cannot be read: {cause}."
            return
        if not self._scope.is_everything:
            entries = self._in_scope(os.fsencode(folder), entries)
        music, sheets, below, lyrics = [], 0, [], {}
        for entry in entries:
            if is_hidden(entry.name):
                continue
            try:
                if entry.is_dir():
                    below.append(entry)
                elif (suffix := suffix_of(entry.name)) in AUDIO_SUFFIXES and entry.is_file():
                    music.append((entry, entry.stat()))
                elif suffix in ("cue", "lrc"):
                    size, modified, touched, _ = stamp_of(entry.stat(), 0)
                    # A placeholder's size is negative here, so that it is read when it arrives.
                    described = entry.name, (-size if touched == PLACEHOLDER else size, modified)
                    if suffix == "cue":
                        sheets = zlib.crc32(ascii(described).encode(), sheets)
                    else:
                        checksum = zlib.crc32(ascii(described).encode()) >> 1 | 1
                        lyrics[lyrics_key(entry.name)] = checksum << SHEET_BITS
            except OSError as error:
                reason = f"It cannot be read: {error.strerror}."
                self.found.unreadable[os.fsencode(entry.path)] = reason
        changed = change_times(folder) if music else {}
        stamps = [
            stamp_of(status, sheets | _lrc_of(file.name, lyrics), changed.get(file.name))
            for file, status in music
        ]
        contents = hash((identity[:2], *stamps, *(entry.name for entry in entries)))
        if music and contents in self._seen and _has_own_inode(real):
            return  # one folder, mounted in two places
        self._seen.add(contents)
        for (entry, _), stamp in zip(music, stamps, strict=True):
            if entry.is_symlink():
                self._linked_files.append((entry.path, stamp))
            else:
                self.found.files[os.fsencode(entry.path)] = stamp
        for entry in reversed(below):
            self._queue(entry, real)

    def _in_scope(self, folder: bytes, entries: list[os.DirEntry[str]]) -> list[os.DirEntry[str]]:
        scope, is_held = self._scope, self._scope.holds(folder)
        if folder in scope.folders or folder in scope.trees:
            self.found.reached.add(folder)
        return [
            entry
            for entry in entries
            if scope.leads_into(os.fsencode(entry.path)) or (is_held and not os.path.isdir(entry))
        ]

    def _queue(self, entry: os.DirEntry[str], real_parent: str) -> None:
        if entry.name.lower() in _SYSTEM_FOLDERS:
            return
        linked = entry.is_symlink()
        if sys.platform == "win32":
            attributes = entry.stat(follow_symlinks=False).st_file_attributes
            if attributes & stat.FILE_ATTRIBUTE_HIDDEN:
                return
            linked = bool(attributes & stat.FILE_ATTRIBUTE_REPARSE_POINT)
        if not linked:
            real = os.path.join(real_parent, entry.name)
            if normalize("NFC", real) + os.sep not in self._excluded:
                self.folders.append((entry.path, real))
        elif not self._is_excluded(real := os.path.realpath(entry.path)):
            self.linked_folders.appendleft((entry.path, real))

    def _is_excluded(self, real: str) -> bool:
        return normalize("NFC", real).startswith(self._excluded)

    def add_linked_files(self) -> None:
        for path, stamp in self._linked_files:
            target = os.path.realpath(path)
            folder, name = os.path.split(target)
            listed = suffix_of(name) in AUDIO_SUFFIXES and _identity(folder) in self._seen
            if not (listed or target in self._seen or self._is_excluded(target)):
                self._seen.add(target)
                self.found.files[os.fsencode(path)] = stamp


def _lrc_of(song: str, lyrics: dict[str, int]) -> int:
    return next(filter(None, map(lyrics.get, lyrics_keys(song))), 0) if lyrics else 0


def _identity(folder: str, real: str | None = None) -> tuple[int, int, str]:
    """Shares may give many folders one inode number, and a disk may or may not tell names apart
    by case and by how accents are composed. So both must agree."""
    status = os.stat(folder)
    return status.st_dev, status.st_ino, normalize("NFC", real or folder).casefold()


def _has_own_inode(folder: str) -> bool:
    with contextlib.suppress(OSError):
        return not os.path.samefile(folder, os.path.dirname(folder))
    return False
