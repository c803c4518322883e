import os
import shutil
import sys
import unicodedata
from pathlib import Path

import pytest
from mutagen.id3 import TIT2
from mutagen.wave import WAVE

from qbd_desktop.errors import QbdError
from qbd_desktop.features.scan.listing import list_files
from qbd_desktop.features.scan.walk import walk
from qbd_desktop.library.store import folders
from qbd_desktop.library.store.tracks import tracks_named
from tests.music import write_tone

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's file names and links")


@pytest.fixture
def root(tmp_path, library):
    folder = tmp_path / "music"
    for number, name in enumerate(["a/one.wav", "a/two.wav", "b/three.wav"]):
        write_tone(folder / name, seconds=1 + number)
    folders.add_folders(library.store, [folder])
    list_files(library.store)
    return folder


def listed(library, root):
    list_files(library.store)
    return {Path(os.path.relpath(t.path, root)).as_posix(): t for t in library.catalog().tracks}


def states(library, root):
    return {name: track.state for name, track in listed(library, root).items()}


def retitle(path, title):
    sound = WAVE(path)
    if sound.tags is None:
        sound.add_tags()
    sound.tags.add(TIT2(text=title))
    sound.save()


def test_the_file_name_stands_in_for_a_title(library, root):
    assert [track.title for track in library.catalog().tracks] == ["one", "two", "three"]


def test_an_unchanged_library_is_neither_read_nor_written(library, root):
    with library.store.reading() as db:
        before = db.total_changes
    assert list_files(library.store) == (0, 0, 0)
    with library.store.reading() as db:
        assert db.total_changes == before


def test_side_files_are_ignored_and_capitals_are_read(library, root):
    for name in ["._one.wav", ".trash/x.wav", "@eaDir/x.wav", "cover.jpg", "all.m3u", "wav"]:
        write_tone(root / name)
    wanted = {"LOUD.WAV", "...And Justice/x.wav", ".38 Special/x.wav"}
    for name in wanted:
        write_tone(root / name)
    assert set(listed(library, root)) == wanted | {"a/one.wav", "a/two.wav", "b/three.wav"}


@on_linux
def test_links_loops_and_overlapping_roots_give_each_file_once(library, root, tmp_path):
    write_tone(tmp_path / "outside/four.wav")
    write_tone(tmp_path / "single/five.wav")
    (root / "0 alias").symlink_to(root / "b")
    (root / "a/loop").symlink_to(root)
    (root / "a/again.wav").symlink_to(root / "b/three.wav")
    (root / "a/broken.wav").symlink_to(root / "nothing.wav")
    for name in ("link1", "link2"):
        (root / name).symlink_to(tmp_path / "outside")
        (root / f"{name}.wav").symlink_to(tmp_path / "single/five.wav")
    os.mkfifo(root / "pipe.wav")
    folders.add_folders(library.store, [root / "a", root / "0 alias"])
    expected = {"a/one.wav", "a/two.wav", "b/three.wav", "link1/four.wav", "link1.wav"}
    assert states(library, root) == dict.fromkeys(expected, "waiting")


@on_linux
def test_odd_names_keep_their_bytes_and_are_found_without_accents(library, root):
    names = [
        unicodedata.normalize("NFC", "Björk.wav"),
        unicodedata.normalize("NFD", "Björk.wav"),
        os.fsdecode(b"caf\xe9.wav"),
        "/".join(["long" * 30] * 3) + ".wav",
        "line\nbreak.wav",
    ]
    for name in names:
        write_tone(root / name)
    tracks = listed(library, root)
    assert all(os.path.exists(tracks[name].path) for name in names)
    with library.store.reading() as db:
        assert sorted(tracks_named(db, "bjork")) == sorted(tracks[name].id for name in names[:2])
        assert not len(tracks_named(db, '"; DROP TABLE tracks; -- * NEAR('))


@pytest.mark.parametrize("leaves_mount_point", [True, False])
def test_an_unplugged_drive_goes_offline_and_comes_back(
    library, root, tmp_path, leaves_mount_point
):
    before = listed(library, root)
    root.rename(tmp_path / "away")
    if leaves_mount_point:
        root.mkdir()
    folders.add_folders(library.store, [root])
    assert states(library, root) == dict.fromkeys(before, "offline")
    shutil.rmtree(root, ignore_errors=True)
    (tmp_path / "away").rename(root)
    assert list_files(library.store).read == 0
    assert listed(library, root) == before
    assert not folders.unreadable(library.store)


def test_renamed_and_moved_files_keep_their_rows(library, root):
    before = listed(library, root)
    (root / "a/one.wav").rename(root / "b/uno.wav")
    (root / "a").rename(root / "c")
    after = listed(library, root)
    assert set(after) == {"b/uno.wav", "c/two.wav", "b/three.wav"}
    assert (after["b/uno.wav"].id, after["b/uno.wav"].title) == (before["a/one.wav"].id, "uno")
    assert after["c/two.wav"].id == before["a/two.wav"].id


@on_linux
def test_a_tagger_that_keeps_size_and_time_is_noticed(library, root):
    path = root / "a/one.wav"
    retitle(path, "first")
    list_files(library.store)
    before = path.stat()
    retitle(path, "other")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size
    assert listed(library, root)["a/one.wav"].title == "other"


def test_an_unreadable_folder_is_reported_and_the_rest_is_found(root, monkeypatch):
    real = os.scandir

    def scandir(path):  # permissions do not stop root, which CI is
        if Path(path).name == "a":
            raise PermissionError(13, "Permission denied")
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    (found,) = walk([str(root)], [])
    assert list(found.files) == [bytes(root / "b/three.wav")]
    assert "Permission denied" in found.unreadable[bytes(root / "a")]


SHEET = """PERFORMER "Björk"\r\nTITLE "Début"\r\nFILE "{}" WAVE\r
  TRACK 01 AUDIO\r\n    TITLE "Café"\r\n    INDEX 01 00:00:00\r
  TRACK 02 AUDIO\r\n    TITLE "Second"\r\n    INDEX 01 00:01:00\r\n"""


@pytest.mark.parametrize(
    ("named", "encoding"),
    [("three.wav", "utf-8-sig"), ("C:\\Rips\\THREE.APE", "cp1252"), ("CDImage.wav", "utf-16")],
)
def test_a_cue_sheet_splits_its_image_until_it_is_removed(library, root, named, encoding):
    (root / "b/three.cue").write_bytes(SHEET.format(named).encode(encoding))
    list_files(library.store)
    spans = [(t.title, t.artist, t.album, t.start, t.end) for t in library.catalog().tracks[2:]]
    assert spans == [("Café", "Björk", "Début", 0, 1), ("Second", "Björk", "Début", 1, None)]
    (root / "b/three.cue").unlink()
    list_files(library.store)
    assert [track.title for track in library.catalog().tracks] == ["one", "two", "three"]


def test_a_bad_cue_sheet_is_reported_until_it_is_mended(library, root):
    sheet = root / "b/three.cue"
    sheet.write_text(SHEET.format("three.wav").replace("00:01:00", "soon"), "utf-8")
    for _ in range(2):
        assert listed(library, root)["b/three.wav"].title == "three"
        ((path, reason),) = folders.unreadable(library.store)
        assert path == str(sheet) and "INDEX" in reason
    sheet.write_text(SHEET.format("three.wav"), "utf-8")
    list_files(library.store)
    assert not folders.unreadable(library.store)


def test_folders_can_be_excluded_moved_and_removed(library, root, tmp_path):
    store = library.store
    folders.exclude_folder(store, root / "a")
    (kept,) = listed(library, root).values()
    moved = root.rename(tmp_path / "elsewhere")
    folders.move_folder(store, root, moved)
    assert list_files(store).read == 0
    assert listed(library, moved) == {"b/three.wav": kept._replace(path=str(moved / "b/three.wav"))}
    folders.remove_folder(store, moved / "a")
    assert len(listed(library, moved)) == 3
    folders.remove_folder(store, moved)
    assert not listed(library, moved)
    with pytest.raises(QbdError, match="cannot be found"):
        folders.add_folders(store, [root])


def test_only_missing_tracks_can_be_forgotten(library, root):
    (root / "a/one.wav").unlink()
    everything = [track.id for track in listed(library, root).values()]
    assert len(everything) == 3
    assert folders.forget_missing(library.store, everything) == 1
    assert set(listed(library, root)) == {"a/two.wav", "b/three.wav"}
