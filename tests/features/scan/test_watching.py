"""Listing only what the watcher reports has to give what a walk of everything gives."""

import os
import shutil
from contextlib import closing

import pytest
from watchdog import events

from qbd_desktop.features.scan import watching
from qbd_desktop.features.scan.listing import list_files
from qbd_desktop.library.scope import EVERYTHING, Scope
from qbd_desktop.library.store import folders
from qbd_desktop.runtime.children import Child
from tests.features.scan.test_listing import on_linux, retitle
from tests.music import write_tone


@pytest.fixture
def root(tmp_path, library):
    folder = tmp_path / "music"
    for number, name in enumerate(["a/one.wav", "a/x/two.wav", "b/three.wav", "c/four.wav"]):
        write_tone(folder / name, seconds=1 + number)
    folders.add_folders(library.store, [folder])
    list_files(library.store)
    return folder


def scope_of(shallow=(), deep=()):
    return Scope(frozenset(map(bytes, shallow)), frozenset(map(bytes, deep)))


def walked(library, scope):
    """How many files it came across, and what it did."""
    reports = []
    listed = list_files(library.store, reports.append, scope=scope)
    return max(each.done for each in reports if each.label == "Looking for music"), listed


def test_only_the_scope_is_walked(library, root):
    for name in ("a/one.wav", "a/x/two.wav", "b/three.wav"):
        retitle(root / name, "New")
    assert walked(library, scope_of([root / "a"])) == (1, (1, 0, 0))
    assert walked(library, scope_of(deep=[root / "a"])) == (2, (1, 0, 0))
    assert [track.title for track in library.catalog().tracks] == ["New", "New", "three", "four"]


def test_what_the_watcher_reports_is_all_that_changed(library, root, tmp_path):
    write_tone(tmp_path / "outside" / "five.wav", seconds=5)
    steps = [
        (lambda: write_tone(root / "d" / "y" / "six.wav", seconds=6), (1, 0, 0)),
        (lambda: retitle(root / "d" / "y" / "six.wav", "Six"), (1, 0, 0)),
        (lambda: (root / "a" / "one.wav").rename(root / "b" / "one.wav"), (1, 1, 0)),
        (lambda: (root / "a").rename(root / "d" / "e"), (0, 1, 0)),
        (lambda: retitle(root / "d" / "e" / "x" / "two.wav", "Two"), (1, 0, 0)),
        (lambda: (tmp_path / "outside").rename(root / "f"), (1, 0, 0)),
        (lambda: retitle(root / "f" / "five.wav", "Five"), (1, 0, 0)),
        (lambda: shutil.rmtree(root / "b"), (0, 0, 2)),
        (lambda: (root / "f").rename(tmp_path / "gone"), (0, 0, 1)),
    ]
    with Child() as child, closing(child.stream(watching.changes, [str(root)], timeout=20)) as due:
        assert next(due) == EVERYTHING
        for change, outcome in steps:
            change()
            scope = next(due)
            assert not scope.holds(bytes(root / "c"))
            assert list_files(library.store, scope=scope) == outcome
            assert list_files(library.store) == (0, 0, 0)
        for number in range(300):
            (root / f"{number}.txt").touch()
        assert next(due) == EVERYTHING
        root.rename(tmp_path / "unplugged")
        assert EVERYTHING in (next(due) for _ in range(2))


def reported(event):
    """The scope that one event gives, after the filter that watchdog's emitters apply."""
    handler = watching._ChangeHandler()
    if isinstance(event, tuple(watching._EVENTS)):
        handler.dispatch(event)
    return handler.take()


@pytest.mark.parametrize("name", ["Vol. 2", "R.E.M", "Live.flac", "plain"])
def test_windows_reports_a_removed_folder_as_a_file(library, root, tmp_path, name):
    (root / "a").rename(root / name)
    list_files(library.store)
    (root / name).rename(tmp_path / "recycled")
    scope = reported(events.FileDeletedEvent(str(root / name)))
    assert not scope.holds(bytes(root / "c"))
    assert list_files(library.store, scope=scope) == (0, 0, 2)


def test_a_removed_file_of_another_kind_costs_no_tracks(library, root):
    scope = reported(events.FileDeletedEvent(str(root / "a" / "cover.jpg")))
    assert list_files(library.store, scope=scope) == (0, 0, 0)
    assert not folders.unreadable(library.store)


def test_lost_events_have_the_whole_folder_listed(library, root):
    retitle(root / "a" / "x" / "two.wav", "New")
    (root / "b" / "three.wav").unlink()
    scope = reported(events.EventsLostEvent(str(root), is_directory=True))
    assert list_files(library.store, scope=scope) == (1, 0, 1)


@pytest.mark.parametrize("name", ["three.wav", "renamed.wav"])
def test_a_move_from_a_folder_that_nobody_reported_is_a_move(library, root, name):
    (root / "b" / "three.wav").rename(root / "c" / name)
    assert list_files(library.store, scope=scope_of([root / "c"])).moved == 1
    assert len(library.catalog()) == 4 and not library.catalog().offline.any()


@on_linux
def test_a_link_to_a_listed_album_is_no_second_album(library, root):
    (root / "d").mkdir()
    (root / "d" / "again").symlink_to(root / "b")
    (root / "a" / "song.wav").symlink_to(root / "c" / "four.wav")
    for scope, target in (
        (scope_of(deep=[root / "d"]), "b/three"),
        (scope_of([root / "a"]), "c/four"),
    ):
        retitle(root / f"{target}.wav", "Changed")
        list_files(library.store, scope=scope)
        assert len(library.catalog()) == 4


def test_excluded_and_hidden_folders_stay_out(library, root):
    folders.exclude_folder(library.store, root / "a")
    write_tone(root / ".trash" / "old" / "five.wav", seconds=5)
    list_files(library.store, scope=scope_of([root / "a" / "x"], [root / ".trash" / "old"]))
    assert [track.title for track in library.catalog().tracks] == ["three", "four"]


def test_an_unplugged_drive_goes_offline_whole(library, root, tmp_path):
    root.rename(tmp_path / "away")
    assert list_files(library.store, scope=scope_of([root / "b"])).missing == 4


def test_complaints_about_other_folders_stand(library, root, tmp_path):
    (other := tmp_path / "other").mkdir()
    folders.add_folders(library.store, [other])
    os.rmdir(other)
    list_files(library.store)
    list_files(library.store, scope=scope_of([root], [root / "b"]))
    assert [path for path, _ in folders.unreadable(library.store)] == [str(other)]
