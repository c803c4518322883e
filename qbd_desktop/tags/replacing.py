"""Putting a finished copy in a file's place, in one step and with the file's attributes."""

import contextlib
import ctypes
import errno
import os
import secrets
import shutil
import stat
import struct
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from qbd_desktop.errors import QbdError

CHANGED_ELSEWHERE = "Another program has changed it. Scan, and preview again."
_COPYFILE_METADATA = 0b111  # macOS: ACL, status and extended attributes
_ATTR_CMN_CRTIME = 0x200
# Windows replaces no file that is open, and virus scanners open every new one for a moment.
_SECONDS_FOR_READERS = 3.0 if sys.platform == "win32" else 0.0


class Stamp(NamedTuple):
    size: int
    modified_ns: int


def stamp_of(path: Path) -> Stamp:
    status = path.stat()
    return Stamp(status.st_size, status.st_mtime_ns)


def temporary_beside(path: Path) -> Path:
    """A short hidden name in the folder of the real file, behind any link."""
    return Path(os.path.realpath(path)).with_name(f".qbd-{secrets.token_hex(4)}.tmp")


def check_replaceable(path: Path) -> None:
    status = path.stat()
    if not (status.st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise QbdError("It is read-only.")
    if status.st_nlink > 1:
        raise QbdError("It is hard-linked, and its other names would keep the old tags.")
    folder = path.resolve().parent
    # On Windows, a folder is marked read-only to give it an icon, as Music has.
    may_write = sys.platform == "win32" or folder.stat().st_mode & stat.S_IWUSR
    if not (may_write and os.access(folder, os.W_OK)):
        raise QbdError("Its folder is read-only, and a safe write needs a copy beside the file.")


@contextlib.contextmanager
def new_copy(path: Path, temporary: Path) -> Iterator[BinaryIO]:
    """An empty file to fill. It ends up on disk with the attributes of `path`, or not at all."""
    try:
        _create(path, temporary)
        with temporary.open("r+b") as copy:
            yield copy
            copy.flush()
            _copy_attributes(path, temporary)
            os.utime(temporary)  # players notice new tags by the time
            flush(copy.fileno())
    except BaseException:
        with contextlib.suppress(OSError):
            temporary.unlink()
        raise


def replace(path: Path, temporary: Path, stamp: Stamp) -> None:
    deadline = time.monotonic() + _SECONDS_FOR_READERS
    while True:
        if stamp_of(path) != stamp:
            raise QbdError(CHANGED_ELSEWHERE)
        check_replaceable(path)
        try:
            _swap(Path(os.path.realpath(path)), temporary)
            break
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.1)
    # Windows and some network shares cannot flush a folder.
    with contextlib.suppress(OSError):
        folder = os.open(temporary.parent, os.O_RDONLY)
        try:
            flush(folder)
        finally:
            os.close(folder)


def _swap(path: Path, temporary: Path) -> None:
    if sys.platform != "win32":
        os.replace(temporary, path)
        return
    # Only this call keeps the ACL and the creation date. Without a name to set the original aside
    # under, a failure half-way would delete it.
    names = (str(name) for name in (path, temporary, _set_aside(temporary)))
    try:
        if not ctypes.windll.kernel32.ReplaceFileW(*names, 0, None, None):
            raise ctypes.WinError()
    finally:
        with contextlib.suppress(OSError):  # the journal's recovery tries again
            mend_swap(path, temporary)


def _set_aside(temporary: Path) -> Path:
    return temporary.with_suffix(".old")


def mend_swap(path: Path, temporary: Path) -> None:
    """Windows replaces a file in two steps. After only the first, put the original back."""
    original = _set_aside(temporary)
    if original.exists() and not path.exists():
        original.rename(os.path.realpath(path))
    elif not temporary.exists():
        original.unlink(missing_ok=True)


def flush(descriptor: int) -> None:
    """Onto the disk itself: on macOS, fsync stops at the drive's cache."""
    if sys.platform == "darwin":
        import fcntl

        with contextlib.suppress(OSError):  # shares and some file systems offer only fsync
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def explain(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full. A safe write needs room for a copy of the file."
    if isinstance(error, FileNotFoundError):
        return "It is missing. If it has moved, scan its folder and try again."
    if isinstance(error, PermissionError):
        return "Permission was denied, or another program has it open."
    return f"{error.strerror or error}."


def _create(path: Path, temporary: Path) -> None:
    if sys.platform == "win32":
        # Only the system's own copy brings alternate data streams and attributes along.
        if not ctypes.windll.kernel32.CopyFileW(str(path), str(temporary), True):
            raise ctypes.WinError()
        os.truncate(temporary, 0)
    else:
        temporary.touch(0o600, exist_ok=False)


def _copy_attributes(path: Path, temporary: Path) -> None:
    if sys.platform == "win32":
        return
    old, new = path.stat(), temporary.stat()
    if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
        try:
            os.chown(temporary, old.st_uid, old.st_gid)
        except PermissionError as error:
            raise QbdError("It belongs to another user, and would change owner.") from error
    if sys.platform == "darwin":
        system = ctypes.CDLL(None, use_errno=True)
        if system.copyfile(bytes(path), bytes(temporary), None, _COPYFILE_METADATA):
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        # copyfile leaves out the creation date. A disk that cannot set one does not keep one.
        wanted = struct.pack("HH5I", 5, 0, _ATTR_CMN_CRTIME, 0, 0, 0, 0)
        created = struct.pack("qq", *divmod(round(old.st_birthtime * 10**6) * 1000, 10**9))
        system.setattrlist(bytes(temporary), wanted, created, ctypes.c_size_t(len(created)), 0)
        return
    # FAT disks and shares refuse to set a mode, but give every file the same one.
    with contextlib.suppress(PermissionError):
        shutil.copystat(path, temporary)
    if temporary.stat().st_mode != old.st_mode or _extended(path) - _extended(temporary):
        raise QbdError("Its permissions or extended attributes could not be kept.")


def _extended(path: Path) -> set[str]:
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            return set(os.listxattr(path))
    return set()
