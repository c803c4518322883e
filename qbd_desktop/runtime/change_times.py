"""When files last changed in any way, on Windows, where `st_ctime` is the time of creation."""

import ctypes
import os
import struct
import sys
from collections.abc import Iterator
from pathlib import Path

_LIST_FOLDER, _SHARE_ALL, _OPEN_EXISTING, _MAY_BE_A_FOLDER = 1, 7, 3, 0x02000000
_DIRECTORY_INFORMATION = 1
# FILE_DIRECTORY_INFORMATION: the way to the next one, the change time, and the size of the name.
_ENTRY = struct.Struct("<I28xq20xI")


class _UnicodeString(ctypes.Structure):
    _fields_ = ("size", ctypes.c_ushort), ("room", ctypes.c_ushort), ("text", ctypes.c_wchar_p)


def change_times(folder: str, name: str = "*") -> dict[str, int]:
    """By name, from the folder's listing, since opening each file would slow a scan.
    Empty on other systems, and if the folder cannot be listed."""
    times: dict[str, int] = {}
    if sys.platform == "win32":
        kernel, native = ctypes.windll.kernel32, ctypes.windll.ntdll
        kernel.CreateFileW.restype = ctypes.c_void_p
        how = _LIST_FOLDER, _SHARE_ALL, None, _OPEN_EXISTING, _MAY_BE_A_FOLDER, None
        handle = ctypes.c_void_p(kernel.CreateFileW(folder, *how))
        if handle.value != ctypes.c_void_p(-1).value:
            size = len(name.encode("utf-16-le", "surrogatepass"))
            status, block = (ctypes.c_void_p * 2)(), ctypes.create_string_buffer(1 << 16)
            only = ctypes.byref(_UnicodeString(size, size, name))
            asked = status, block, len(block), _DIRECTORY_INFORMATION, False, only, False
            while not native.NtQueryDirectoryFile(handle, None, None, None, *asked) and status[1]:
                times.update(entries_in(block.raw))
            kernel.CloseHandle(handle)
    return times


def change_time(path: Path | str) -> int | None:
    folder, name = os.path.split(os.path.abspath(path))
    return change_times(folder, name).get(name)


def entries_in(block: bytes) -> Iterator[tuple[str, int]]:
    start, step = 0, 1
    while step:
        step, changed, size = _ENTRY.unpack_from(block, start)
        name = block[start + _ENTRY.size : start + _ENTRY.size + size]
        yield name.decode("utf-16-le", "surrogatepass"), changed
        start += step
