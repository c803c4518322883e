"""Times the stages of a scan, each beside the barest code that could do its job."""

import os
import shutil
import time
from contextlib import closing
from functools import partial
from itertools import product

import mutagen

from qbd_desktop.features.scan.listing import list_files
from qbd_desktop.features.scan.scan import scan
from qbd_desktop.features.scan.workers import Pace, listen_to_waiting
from qbd_desktop.features.teach.side_notes import NoteMatcher, refresh_side_notes, stored_stamps
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.folders import add_folders
from qbd_desktop.models.registry import Models
from tests.music import ffmpeg


def seconds(work, repeats=1):
    """The median time."""
    took = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        took.append(time.perf_counter() - began)
    return sorted(took)[repeats // 2]


def bare_walk(folder):
    for entry in os.scandir(folder):
        if entry.is_dir():
            bare_walk(entry.path)
        else:
            entry.stat()


def rescan(folder):
    """`folder` is from `synthetic.build`, and has been scanned once."""
    library = Library(folder / "library", Models())
    ours = seconds(lambda: scan(library, []), 5)
    bare = seconds(lambda: bare_walk(folder / "music"), 5)
    return {"rescan, s": ours, "rescan over a bare walk": ours / bare}


def listing(scratch, files=20_000):
    tags = [
        "title=A Title",
        "artist=An Artist",
        "album=An Album",
        "date=1999",
        "track=3/12",
        "genre=Jazz",
    ]
    samples = [scratch / f"sample.{suffix}" for suffix in ("mp3", "flac", "m4a", "ogg")]
    for sample in samples:
        ffmpeg(
            "-f",
            "lavfi",
            "-i",
            "sine=d=1",
            *(part for tag in tags for part in ("-metadata", tag)),
            sample,
        )
    music = scratch / "new"
    for number in range(files):
        album, sample = music / str(number // 10), samples[number // 10 % len(samples)]
        album.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(sample, album / f"{number}{sample.suffix}")

    def bare_loop():
        for folder, _, names in os.walk(music):
            for name in names:
                mutagen.File(os.path.join(folder, name))

    with closing(Store(scratch / "listed")) as store:
        add_folders(store, [music])
        bare, ours = seconds(bare_loop), seconds(lambda: list_files(store))
    return {
        "listing, files a second": files / ours,
        "listing over a bare mutagen loop": ours / bare,
    }


def new_recordings(folder, tracks, count=400):
    """Enough distinct recordings to keep a scan busy: cuts of the tracks, from other starts."""
    if not folder.exists():
        folder.mkdir(parents=True)
        for number in range(count):
            start, track = 1 + number // len(tracks), tracks[number % len(tracks)]
            cut = folder / f"{number}{track.suffix}"
            ffmpeg("-ss", start, "-t", 100, "-i", track, "-vn", "-c", "copy", cut)
    return folder


def workers(scratch, new):
    took = {}
    for count in (1, 2):
        library = Library(scratch / f"heard by {count}", Models())
        add_folders(library.store, [new])
        list_files(library.store)
        took[count] = seconds(partial(listen_to_waiting, library, Pace(count)))
    return {
        "two workers over one": took[1] / took[2],
        "tracks an hour, two workers": 3600 * len(library.catalog()) / took[2],
    }


def crowded(scratch, sizes=(1000, 4000, 8000)):
    """One folder, with a sheet or a note beside each file. Processor time, children included."""
    ffmpeg("-f", "lavfi", "-i", "sine=d=1", sample := scratch / "crowded.flac")
    figures = {}
    for ending, size in product(("cue", "txt"), sizes):
        (music := scratch / f"{ending}{size}").mkdir()
        for number in range(size):
            shutil.copyfile(sample, music / f"{number}.flac")
            sheet = f'FILE "{number}.flac" WAVE\nTRACK 01 AUDIO\nINDEX 01 00:00:00\n'
            (music / f"{number}.{ending}").write_text(sheet if ending == "cue" else "Calm piano.")
        library = Library(scratch / f"library-{ending}{size}", Models())
        add_folders(library.store, [music])
        began = sum(os.times()[:4])
        list_files(library.store)
        refresh_side_notes(library.store, [bytes(music)])
        shelves = NoteMatcher(library.catalog())
        for note in stored_stamps(library.store):
            shelves.rows_for(note)
        figures[f"{size:,} files with a .{ending} each, s"] = sum(os.times()[:4]) - began
    return figures
