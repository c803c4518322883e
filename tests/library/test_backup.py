import sqlite3
from contextlib import closing

import pytest

from qbd_desktop.errors import QbdError
from qbd_desktop.features.teach.examples import add_examples, examples_of
from qbd_desktop.library.backup import back_up, restore
from qbd_desktop.library.folders import remove_folder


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
