"""Small files in every writable format, and readers other than the one under test."""

import functools
import struct
import subprocess
import tempfile
from pathlib import Path

import av
import taglib

from qbd_desktop.containers.formats import format_of, open_container
from qbd_desktop.tags.fields import mark
from qbd_desktop.tags.replacing import replace, temporary_beside
from qbd_desktop.tags.writing import prepare_undo, prepare_write

ENCODINGS = {
    "v23.mp3": "-id3v2_version 3",
    "v24.mp3": "-id3v2_version 4",
    "bare.mp3": "-id3v2_version 0",
    "a.flac": "",
    "a.ogg": "-c:a libvorbis",
    "a.opus": "",
    "a.oga": "-c:a flac",
    "a.m4a": "-movflags +faststart",
    "a.wma": "",
    "a.wv": "",
    "a.tta": "",
    "a.wav": "",
    "a.aiff": "-write_id3v2 1",
}
FORMATS = [*ENCODINGS, "a.dsf"]
ID3V1 = b"TAG" + b"".join(t.ljust(30, b"\0") for t in (b"Old title", b"Bj\xf6rk", b"Post"))
ID3V1 += b"1995" + bytes(29) + b"\x03\x08"


@functools.cache
def encoded(name, *options):
    if name == "a.dsf":
        form = struct.pack("<4sQ6IQII", b"fmt ", 52, 1, 0, 1, 1, 2822400, 1, 32768, 4096, 0)
        body = form + struct.pack("<4sQ", b"data", 4108) + b"\x69" * 4096
        return struct.pack("<4sQQQ", b"DSD ", 28, 28 + len(body), 0) + body
    with tempfile.TemporaryDirectory() as folder:
        command = f"ffmpeg -v error -f lavfi -i sine=440:d=0.3 {ENCODINGS.get(name, '')}".split()
        subprocess.run([*command, *options, Path(folder, name)], check=True)
        return Path(folder, name).read_bytes()


def sample(folder, name, **tags):
    path = folder / name
    options = [part for key, value in tags.items() for part in ("-metadata", f"{key}={value}")]
    path.write_bytes(encoded(name, *options))
    return path


def syncsafe(size):
    return bytes(size >> shift & 0x7F for shift in (21, 14, 7, 0))


def frame(name, body, version=3):
    if version == 2:
        return name + len(body).to_bytes(3) + body
    return name + (syncsafe(len(body)) if version == 4 else len(body).to_bytes(4)) + b"\0\0" + body


def mp3_with(folder, frames, version=3, flags=0, tail=b""):
    body = b"".join(frames) + bytes(20)
    path = folder / "made.mp3"
    header = b"ID3" + bytes([version, 0, flags]) + syncsafe(len(body))
    path.write_bytes(header + body + encoded("bare.mp3") + tail)
    return path


def rated_m4a(folder, windows=None, rate=None):
    """`rate` is the type and bytes of that item."""

    def sized(body):
        return (len(body) + 4).to_bytes(4) + body

    def append(atom, *parents):  # each of which ends with the file
        for parent in parents:
            start = data.rindex(parent) - 4
            struct.pack_into(">I", data, start, len(data) - start + len(atom))
        data.extend(atom)

    data = bytearray(encoded("moov-last.m4a"))
    if rate:
        item = sized(b"rate" + sized(b"data" + rate[0].to_bytes(4) + bytes(4) + rate[1]))
        append(item, b"moov", b"udta", b"meta", b"ilst")
    if windows is not None:
        value = (1).to_bytes(4) + sized(b"\0\x13" + windows.to_bytes(8, "little"))
        append(sized(b"Xtra" + sized(b"\0\0\0\x13WM/SharedUserRating" + value)), b"moov", b"udta")
    (path := folder / "rated.m4a").write_bytes(data)
    return path


def items_of(path):
    """The scheme, and the raw items of the file's own tag under each name."""
    with path.open("rb") as file:
        tag, named = open_container(file, format_of(file)), {}
        for item in tag.items:
            named.setdefault(tag.key(item), []).append(item.data)
    return tag.scheme, named


def packets(path):
    with av.open(str(path), metadata_errors="replace") as container:
        return [bytes(packet) for packet in container.demux()]


def taglib_tags(path):
    with taglib.File(path) as file:
        return file.tags


def write(path, values, typed=(), expected=None, **options):
    chosen = [mark(field, v) for field in values for v in values[field] if v not in typed]
    temporary = temporary_beside(path)
    prepared = prepare_write(path, temporary, values, expected or {}, chosen, **options)
    if prepared.edit:
        replace(path, temporary, prepared.stamp)
    return prepared.edit


def undo(path, edit):
    temporary = temporary_beside(path)
    prepared = prepare_undo(path, temporary, type(edit).from_json(edit.to_json()))
    if prepared.edit:
        replace(path, temporary, prepared.stamp)
    return prepared.spared
