"""Write and undo tags on copies of every file in a folder, and count what other readers see.

python tests/benchmarks/accuracy/tag_round_trip.py FOLDER
"""

import hashlib
import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import av
import mediafile
import taglib

from qbd_desktop.errors import QbdError
from qbd_desktop.tags.replacing import replace, temporary_beside
from qbd_desktop.tags.writing import prepare_undo, prepare_write

VALUES = {
    "genre": ["Bossa Nova"],
    "mood": ["Calm", "Rêveur"],
    "bpm": ["123"],
    "key": ["F#m"],
    "qbd_instruments": ["Harp", "Cello"],
}
REPLACED = {"GENRE", "MOOD", "BPM", "KEY", "INITIALKEY"}


def attempt(reader, path):
    try:
        return reader(path)
    except Exception:
        return None


def packets(path):
    with av.open(str(path), metadata_errors="replace") as container:
        if container.format.name == "ape":
            # FFmpeg's last packet runs on into the tag, so compare the samples instead.
            parts = (frame.to_ndarray().tobytes() for frame in container.decode(audio=0))
        else:
            parts = (bytes(packet) for packet in container.demux())
        return hashlib.sha256(b"".join(parts)).digest()


def taglib_tags(path):
    with taglib.File(path) as file:
        return {key: [value.strip() for value in values] for key, values in file.tags.items()}


def beets_tags(path):
    file = mediafile.MediaFile(path)
    return file.genre, file.bpm, file.initial_key


def round_trip(path):
    """Yield (check, passed) for each check that applies to this file."""
    content = path.read_bytes()
    audio, old, beets = (attempt(reader, path) for reader in (packets, taglib_tags, beets_tags))
    temporary = temporary_beside(path)
    written = prepare_write(path, temporary, VALUES, {}, ["genre=Bossa Nova"], convert_id3v22=True)
    replace(path, temporary, written.stamp)
    yield "written", True
    if audio:
        yield "FFmpeg: same packets after the write", packets(path) == audio
    if old is not None:
        new = taglib_tags(path)
        seen = (new.get("GENRE"), new.get("BPM")) == (VALUES["genre"], VALUES["bpm"])
        yield "TagLib: sees the new values", seen and "Rêveur" in str(new.get("MOOD"))
        kept = all(new.get(key) == old[key] for key in old.keys() - REPLACED)
        yield "TagLib: sees the old values", kept
    if beets:
        yield "mediafile: genre, BPM and key", beets_tags(path) == ("Bossa Nova", 123, "F#m")
    undone = prepare_undo(path, temporary, written.edit)
    replace(path, temporary, undone.stamp)
    yield "undone", True
    if audio:
        yield "FFmpeg: same packets after the undo", packets(path) == audio
    if old is not None:
        yield "TagLib: exactly the old values after the undo", taglib_tags(path) == old
    yield "the very same bytes after the undo", path.read_bytes() == content


def main(folder):
    results = defaultdict(dict)
    refused = defaultdict(list)
    for source in sorted(path for path in folder.rglob("*") if path.is_file()):
        with tempfile.TemporaryDirectory() as scratch:
            try:
                for check, passed in round_trip(
                    shutil.copyfile(source, Path(scratch, source.name))
                ):
                    results[check][source] = passed
            except QbdError as error:
                refused[str(error)].append(source.name)
    for check, files in results.items():
        failed = [path.name for path, passed in files.items() if not passed]
        print(f"{check}: {len(files) - len(failed)} of {len(files)}", *failed)
    for reason, names in refused.items():
        print(f"Refused {len(names)}: {reason}", *names)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
