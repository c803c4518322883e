import gc
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from qbd_desktop.errors import QbdError
from qbd_desktop.features.scan.listing import list_files
from qbd_desktop.features.teach.examples import add_examples, examples_of
from qbd_desktop.library.store.backup import back_up, restore
from qbd_desktop.library.store.database import DamagedLibrary
from qbd_desktop.library.store.folders import list_folders, remove_folder
from tests.music import write_tone


@pytest.fixture
def backup(scanned, tmp_path):
    add_examples(scanned, "mine", yes=[1])
    back_up(scanned.store, path := tmp_path / "saved #1.qbdbackup")
    return path


def test_an_open_library_sees_the_restore_and_can_go_back(scanned, music, backup):
    add_examples(scanned, "mine", no=[1])
    remove_folder(scanned.store, music)
    assert len(scanned.catalog()) == 0
    kept = restore(scanned.folder, backup)
    assert (scanned.catalog().heard.sum(), examples_of(scanned, "mine")) == (16, {1: True})
    restore(scanned.folder, kept)
    assert (len(scanned.catalog()), examples_of(scanned, "mine")) == (0, {1: False})


def test_tags_written_after_the_backup_can_still_be_undone(qbd, music, backup):
    song = music / "muldjord" / "chaos_god.flac"
    old = song.read_bytes()
    qbd("tag", song, "--apply")
    assert song.read_bytes() != old
    assert qbd("restore", backup).status == qbd("undo").status == 0
    assert song.read_bytes() == old


def test_undo_after_a_rename_and_a_restore(qbd, music, backup):
    song = music / "muldjord" / "chaos_god.flac"
    old = song.read_bytes()
    qbd("tag", song, "--apply")
    song = song.rename(music / "renamed.flac")
    for command in (["scan"], ["restore", backup], ["scan"], ["undo"]):
        assert qbd(*command).status == 0
    assert (song.read_bytes(), len(qbd("--json", "tracks").lines)) == (old, 16)


def test_new_files_can_be_listed_after_a_restore(scanned, music, backup):
    write_tone(music / "new.wav")
    list_files(scanned.store)
    restore(scanned.folder, backup)
    assert list_files(scanned.store).read == 1


def test_an_open_store_works_on_every_thread_after_its_damage_is_mended(scanned, music, backup):
    store = scanned.store
    with ThreadPoolExecutor(1) as other:
        with store.disconnected():
            store.path.write_bytes(b"damaged" * 1000)
        with pytest.raises(DamagedLibrary):
            other.submit(list_folders, store).result()
        restore(scanned.folder, backup, store)
        assert other.submit(examples_of, scanned, "mine").result() == {1: True}
        other.submit(remove_folder, store, music).result()
    assert list_folders(store) == []


def test_a_killed_restore_leaves_nothing_behind(scanned, backup):
    script = """import os, sys, pathlib, qbd_desktop.library.store.backup as backup
backup._announce_every_track = lambda *_: os._exit(9)
backup.restore(*map(pathlib.Path, sys.argv[1:]))"""
    assert subprocess.run([sys.executable, "-c", script, scanned.folder, backup]).returncode == 9
    assert (list(scanned.folder.glob("*restor*")), len(scanned.catalog())) == ([], 16)


def test_a_damaged_library_is_moved_aside(qbd, scanned, backup):
    scanned.store.close()
    scanned.store.path.write_bytes(b"damaged" * 1000)
    assert restore(scanned.folder, backup).read_bytes() == b"damaged" * 1000
    assert len(qbd("--json", "tracks").lines) == 16


@pytest.mark.parametrize("fault", ["cut short", "text", "empty", "newer"])
def test_a_bad_backup_changes_nothing(scanned, backup, fault):
    if fault == "newer":
        with closing(sqlite3.connect(backup)) as db:
            db.execute("PRAGMA user_version = 999")
    else:
        contents = {"cut short": backup.read_bytes()[:100_000], "text": b"hello" * 99, "empty": b""}
        backup.write_bytes(contents[fault])
    with pytest.raises(QbdError, match=backup.name):
        restore(scanned.folder, backup)
    assert len(scanned.catalog()) == 16
    assert not list(scanned.folder.glob("*restor*"))


def test_a_backup_needs_a_place(scanned, tmp_path):
    for target in (scanned.store.path, tmp_path / "nowhere" / "a.qbdbackup"):
        with pytest.raises(QbdError, match=target.name):
            back_up(scanned.store, target)


def test_a_thread_that_has_ended_does_not_hold_the_library_open(library):
    gc.disable()
    try:
        (thread := threading.Thread(target=library.catalog)).start()
        thread.join()
        with library.store.disconnected():
            assert not list(library.folder.glob("*-wal"))
    finally:
        gc.enable()
