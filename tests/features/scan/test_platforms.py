"""What Windows, macOS and shares report about files, imitated through `stat`."""

import contextlib
import os
import shutil
import struct
import sys
from types import SimpleNamespace

import pytest
from mutagen.id3 import TIT2
from mutagen.wave import WAVE

from qbd_desktop.audio.decoding import Decoder
from qbd_desktop.audio.identity import fingerprint
from qbd_desktop.disk import IN_CLOUD
from qbd_desktop.errors import QbdError
from qbd_desktop.features.scan import listing, walk
from qbd_desktop.features.scan.queue import listen_first
from qbd_desktop.features.teach.side_notes import refresh_side_notes
from qbd_desktop.library.store import folders
from qbd_desktop.library.store.recordings import name_audio, read_hashes
from qbd_desktop.runtime import change_times
from qbd_desktop.tags.reading import read_cover
from qbd_desktop.tags.writing import prepare_write
from tests.music import write_tone

SHEET = 'FILE "two.wav" WAVE\nTRACK 1 AUDIO\nINDEX 1 0:0:0\nTRACK 2 AUDIO\nINDEX 1 0:1:0\n'
_watchers = []
sys.addaudithook(lambda event, args: event == "open" and [w.append(args[0]) for w in _watchers])


@pytest.fixture
def opened():
    _watchers.append(paths := [])
    yield paths
    _watchers.clear()


@pytest.fixture
def reported(monkeypatch):
    """Fields of `stat` to override: by file name, or under "*" for everything."""
    overrides, stat, scandir = {}, os.stat, os.scandir

    def disguised(path, **options):
        status = stat(path, **options)
        name = "" if isinstance(path, int) else os.path.basename(os.fsdecode(path))
        if not (changes := overrides.get(name) or overrides.get("*")):
            return status
        fields = {field: getattr(status, field) for field in dir(status) if field[:3] == "st_"}
        return SimpleNamespace(**fields | changes)

    class Entry:
        def __init__(self, entry):
            self._entry = entry

        def __getattr__(self, name):
            return getattr(self._entry, name)

        def __fspath__(self):
            return self._entry.path

        def stat(self, **options):
            return disguised(self._entry.path, **options)

    @contextlib.contextmanager
    def listed(folder):
        with scandir(folder) as entries:
            yield map(Entry, entries)

    here = SimpleNamespace(stream=lambda function, *args, cancel: function(*args))
    monkeypatch.setattr(listing, "Child", lambda: contextlib.nullcontext(here))
    monkeypatch.setattr(os, "stat", disguised)
    monkeypatch.setattr(os, "scandir", listed)
    return overrides


@pytest.fixture
def root(tmp_path, library):
    write_tone(tmp_path / "music/a/one.wav", seconds=1)
    write_tone(tmp_path / "music/Bjo\u0308rk/two.wav", seconds=2)
    folders.add_folders(library.store, [tmp_path / "music"])
    return tmp_path / "music"


def tracks(library):
    listing.list_files(library.store)
    return sorted(library.catalog().tracks, key=lambda track: track.path.lower())


def retitle(path, title):
    sound = WAVE(path)
    sound.tags is None and sound.add_tags()
    sound.tags.add(TIT2(text=title))
    sound.save()


@pytest.fixture(params=[{"st_file_attributes": 0x400020}, {"st_flags": 0x40000000}])
def in_cloud(request):
    return request.param


def test_a_placeholder_is_listed_unopened(library, root, reported, opened, in_cloud):
    retitle(root / "a/one.wav", "Real")
    (root / "a/cover.jpg").write_bytes(b"picture")
    reported["one.wav"] = reported["cover.jpg"] = in_cloud
    opened.clear()
    first = tracks(library)[0]
    assert (first.title, first.state, first.reason) == ("one", "offline", IN_CLOUD)
    assert read_cover(root / "a/one.wav") is None
    assert listing.list_files(library.store) == (0, 0, 0)
    assert not [path for path in opened if "one.wav" in str(path)]
    reported.clear()
    assert (tracks(library)[0].title, tracks(library)[0].state) == ("Real", "waiting")


def test_what_goes_to_the_cloud_keeps_what_was_known(library, root, reported, opened, in_cloud):
    retitle(root / "a/one.wav", "Real")
    (root / "Bjo\u0308rk/two.cue").write_text(SHEET)
    (root / "a/review.txt").write_text("Glistening.")
    refresh_side_notes(library.store, [bytes(root / "a")])
    before = [(track.id, track.title) for track in tracks(library)]
    reported.update(dict.fromkeys(["one.wav", "two.cue", "review.txt"], in_cloud))
    opened.clear()
    refresh_side_notes(library.store, [bytes(root / "a")])
    assert [(track.id, track.title) for track in tracks(library)] == before
    assert len(before) == 3 and not [p for p in opened if os.path.basename(str(p)) in reported]
    with library.store.reading() as db:
        assert db.execute("SELECT text FROM side_notes").fetchall() == [("Glistening.",)]


def test_a_placeholder_is_neither_decoded_nor_written(root, reported, opened, in_cloud):
    reported["one.wav"] = in_cloud
    opened.clear()
    for use in (Decoder, fingerprint, lambda path: prepare_write(path, root / "copy", {}, {})):
        with pytest.raises(QbdError, match="not on this computer"):
            use(root / "a/one.wav")
    assert not [path for path in opened if "one.wav" in str(path)]


def test_known_tracks_outlast_a_sheet_in_an_unsure_encoding(library, root):
    (sheet := root / "Bjo\u0308rk/two.cue").write_text(SHEET)
    assert len(tracks(library)) == 3
    sheet.write_bytes(SHEET.encode("utf-16-le"))
    assert len(tracks(library)) == 3
    assert "Save it as UTF-8" in folders.unreadable(library.store)[0][1]


def test_folders_with_one_inode_number_are_all_listed(library, root, reported):
    shutil.copytree(root / "a", root / "c")
    shutil.copytree(root / "a", root / "left out")
    reported["*"] = {"st_ino": 7, "st_ctime_ns": 0}
    folders.exclude_folder(library.store, root / "left out")
    assert [os.path.basename(track.path) for track in tracks(library)] == [
        "one.wav",
        "two.wav",
        "one.wav",
    ]


def test_a_retag_that_leaves_no_trace_is_found_by_a_recheck(library, root, reported):
    retitle(song := root / "a/one.wav", "Old")
    reported["one.wav"] = {"st_ctime_ns": 1, "st_mtime_ns": 1}
    assert tracks(library)[0].title == "Old" and not listing.recheck(library.store, song)
    retitle(song, "New")
    assert tracks(library)[0].title == "Old" and listing.recheck(library.store, song)
    assert tracks(library)[0].title == "New"


@pytest.mark.parametrize("is_listed", [True, False])
def test_a_folder_is_the_same_with_its_accents_composed(library, root, is_listed):
    chosen = root / "Bj\xf6rk"
    if is_listed:
        assert len(tracks(library)) == 2
        assert listen_first(library.store, chosen) == 1
        assert len(library.catalog().rows_under(chosen)) == 1
    folders.exclude_folder(library.store, chosen)
    assert [track.title for track in tracks(library)] == ["one"]
    folders.remove_folder(library.store, chosen)
    assert len(tracks(library)) == 2


def test_windows_finds_a_retag_that_keeps_size_and_time(library, root, reported, monkeypatch):
    def listing_of(changed):
        """As Windows gives it: four times, two sizes, the attributes and the name."""
        entry = struct.Struct("<II6qII16s")
        rows = (80, 1, ".".encode("utf-16-le")), (0, changed, "one.wav".encode("utf-16-le"))
        block = (entry.pack(to, 0, 1, 2, 3, at, 5, 6, 7, len(name), name) for to, at, name in rows)
        times = dict(change_times.entries_in(b"".join(block)))
        for module in (walk, change_times):
            monkeypatch.setattr(module, "change_times", lambda *_: times)

    reported["one.wav"] = {"st_ctime_ns": 1, "st_mtime_ns": 1}
    for changed, title in enumerate(("Real", "Seal"), 10**17):
        retitle(root / "a/one.wav", title)
        listing_of(changed)
        assert tracks(library)[0].title == title
    listing.relist(library.store, [root / "a/one.wav"])
    assert listing.list_files(library.store).read == 0


def test_windows_finds_new_audio_of_the_same_size_and_time(library, root, reported, monkeypatch):
    reported["one.wav"], names = {"st_ctime_ns": 1, "st_mtime_ns": 1}, set()
    for hertz in (300, 500):
        path = write_tone(root / "a/one.wav", hertz)
        monkeypatch.setattr(change_times, "change_times", lambda *_, at=hertz: {"one.wav": at})
        tracks(library)
        names.add(name_audio(library.store, path, read_hashes))
    assert len(names) == 2
