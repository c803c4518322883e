import multiprocessing
import os
import shutil
import signal
import sys
import threading

import pytest

from qbd_desktop.containers.base import Container
from qbd_desktop.errors import QbdError
from qbd_desktop.features.scan.listing import list_files
from qbd_desktop.features.scan.scan import scan
from qbd_desktop.features.tag import journal
from qbd_desktop.features.tag import writer as writer_module
from qbd_desktop.features.tag.edits import FileWrite
from qbd_desktop.features.tag.writer import Writer, tag_writer
from qbd_desktop.library.store import tag_journal
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.folders import add_folders, move_folder
from qbd_desktop.tags import checking, writing
from qbd_desktop.tags.reading import read_tags
from qbd_desktop.tags.replacing import stamp_of
from tests.music import write_tone
from tests.tags.samples import write as write_elsewhere

posix = pytest.mark.skipif(sys.platform != "linux", reason="forks, and sets limits on a process")


class Inline:
    """Stands in for the child process, where a test must reach into it or starts many batches."""

    def call(self, function, *arguments, **_):
        return function(*arguments)


def writer_for(store):
    return Writer(store, Inline(), None, lambda path: None)


def orders(library, paths, **new):
    catalog = library.catalog()
    return [
        FileWrite(
            catalog.tracks[catalog.rows_at(path)[0]].file_id,
            str(path),
            stamp_of(path),
            {name: read_tags(path).fields.get(name, []) for name in new},
            new,
            [f"{name}={value}" for name in new for value in new[name]],
        )
        for path in paths
    ]


def write(library, paths, **new):
    return list(writer_for(library.store).write(orders(library, paths, **new)))


def undo(library, batch=None):
    written = [write for write in journal.writes(library.store, batch) if not write.undone]
    return list(writer_for(library.store).undo(written))


def genre(path):
    return read_tags(path).fields.get("genre")


def swap(first, second):
    spare = first.rename(first.with_name("spare"))
    second.rename(first)
    spare.rename(second)


def leftovers(folder):
    return list(folder.rglob(".qbd-*"))


@pytest.fixture
def song(scanned, music):
    return music / "Aleksi" / "love_theme.flac"


def die(*_, **__):
    os.kill(os.getpid(), signal.SIGKILL)


def die_half_way(self, target, *patches):
    target.write(self.read(0, 5000))
    target.flush()
    die()


STEPS = {
    "before the intent": (tag_journal, "intend", die),
    "before the copy": (writing, "new_copy", die),
    "in the copy": (Container, "copy_patched", die_half_way),
    "in the checks": (checking, "check_with_ffmpeg", die),
    "before the journal": (tag_journal, "note_edit", die),
    "before the replacement": (writer_module, "replace", die),
    "after the replacement": (journal, "finish", die),
    "in the last transaction": (journal, "forget_intent", die),
}


def in_another_process(library, work):
    library.store.close()
    process = multiprocessing.get_context("fork").Process(
        target=lambda: work(Store(library.folder))
    )
    process.start()
    process.join()
    return process.exitcode


@posix
@pytest.mark.parametrize("undoing", [False, True])
@pytest.mark.parametrize("step", STEPS)
def test_a_kill_leaves_the_file_whole_and_the_journal_true(scanned, music, song, step, undoing):
    old = song.read_bytes()
    write(scanned, [song], genre=["Ska"])
    new = song.read_bytes()
    if not undoing:
        undo(scanned)
    wanted = orders(scanned, [song], genre=["Ska"])

    def work(store):
        setattr(*STEPS[step])
        writer = writer_for(store)
        list(writer.undo(journal.writes(store)) if undoing else writer.write(wanted))

    assert in_another_process(scanned, work) == -signal.SIGKILL
    journal.recover(scanned.store)
    is_new = (step in ("after the replacement", "in the last transaction")) != undoing
    assert song.read_bytes() == (new if is_new else old)
    assert sum(not write.undone for write in journal.writes(scanned.store)) == is_new
    catalog = scanned.catalog()
    assert catalog.tracks[catalog.rows_at(song)[0]].genre == ("Ska" if is_new else "")
    assert not leftovers(music)
    undo(scanned)
    assert song.read_bytes() == old


@posix
def test_a_full_disk_skips_the_file(scanned, music, song):
    old, wanted = song.read_bytes(), orders(scanned, [song], genre=["Ska"])

    def work(store):
        # Half-way through the copy, its descriptor turns into the device that is always full.
        def copy_patched(self, target, *patches):
            target.write(self.read(0, 5000))
            os.dup2(os.open("/dev/full", os.O_RDWR), target.fileno())
            original(self, target, *patches)

        original, Container.copy_patched = Container.copy_patched, copy_patched
        (outcome,) = writer_for(store).write(wanted)
        assert "disk is full" in outcome.skipped

    assert in_another_process(scanned, work) == 0
    assert (song.read_bytes(), journal.writes(scanned.store), leftovers(music)) == (old, [], [])


def test_no_file_changes_if_the_journal_cannot_be_written(scanned, music, song):
    old = song.read_bytes()
    with scanned.store.writing() as db:
        (pages,) = db.execute("PRAGMA page_count").fetchone()
        db.execute(f"PRAGMA max_page_count = {pages}")
    with pytest.raises(QbdError, match="disk is full"):
        write(scanned, [song], genre=["Ska" * 200_000])
    assert (song.read_bytes(), journal.writes(scanned.store), leftovers(music)) == (old, [], [])


@posix
@pytest.mark.parametrize("when", ["before", "during"])
@pytest.mark.parametrize("what", ["file", "folder"])
def test_lost_permission_skips_the_file(scanned, music, song, monkeypatch, what, when):
    old, locked = song.read_bytes(), song if what == "file" else song.parent
    mode = locked.stat().st_mode
    if when == "before":
        locked.chmod(0o555)
    else:
        monkeypatch.setattr(checking, "check_fields", lambda *_: locked.chmod(0o555))
    (outcome,) = write(scanned, [song], genre=["Ska"])
    locked.chmod(mode)
    journal.recover(scanned.store)
    assert "read-only" in outcome.skipped
    assert (song.read_bytes(), journal.writes(scanned.store), leftovers(music)) == (old, [], [])


def test_a_cancel_keeps_what_is_done_and_the_player_lets_go_first(scanned, music):
    paths, cancel, released = sorted((music / "Aleksi").iterdir()), threading.Event(), []
    with tag_writer(scanned.store, cancel, lambda path: released.append(genre(path))) as writer:
        with pytest.raises(journal.Busy), journal.sole_writer(scanned.store, wait=0):
            pass
        for _ in writer.write(orders(scanned, paths, genre=["Ska"])):
            cancel.set()
    assert (list(map(genre, paths)), released) == ([["Ska"], None, None, None], [None])
    assert [batch.files for batch in journal.batches(scanned.store)] == [1]


def test_a_file_changed_since_the_preview_is_skipped(scanned, song):
    wanted = orders(scanned, [song], genre=["Ska"])
    write_elsewhere(song, {"title": ["Renamed"]})
    (outcome,) = writer_for(scanned.store).write(wanted)
    assert ("Another program" in outcome.skipped, genre(song)) == (True, None)


def test_undo_follows_a_move_even_without_a_scan(scanned, music, song):
    old = song.read_bytes()
    write(scanned, [song], genre=["Ska"])
    moved = song.rename(music / "moved.flac")
    undo(scanned)
    assert moved.read_bytes() == old


def test_undo_follows_files_that_swapped_and_spares_a_copy(scanned, music, song):
    first, second = music / "sectoid" / "Feelings.flac", music / "muldjord" / "chaos_god.flac"
    old = [path.read_bytes() for path in (song, first, second)]
    write(scanned, [song, first], genre=["Ska"])
    write(scanned, [second], genre=["Ska"], mood=["Calm"])
    copy = shutil.copy2(song, music / "copy.flac")
    swap(first, second)
    scan(scanned, [])
    song.unlink()
    assert [bool(outcome.skipped) for outcome in undo(scanned)] == [False, False, True]
    assert genre(copy) == ["Ska"]
    list(writer_for(scanned.store).remove_everything())
    assert [path.read_bytes() for path in (second, first)] == old[1:]
    assert genre(copy) is None


@pytest.mark.parametrize("swapped", [False, True])
def test_rewritten_twins_never_get_each_others_old_values(scanned, music, song, swapped):
    twin = music / "twin.flac"
    shutil.copy(song, twin)
    for path, name in ((song, "Dub"), (twin, "Jazz")):
        write_elsewhere(path, {"album": [name], "genre": [name]}, typed=[name])
    list_files(scanned.store)
    write(scanned, [song, twin], genre=["Ska"])
    if swapped:
        swap(song, twin)
    for path in (song, twin):
        write_elsewhere(path, {"comment": ["New"]}, typed=["New"])
    assert [bool(outcome.skipped) for outcome in undo(scanned)] == [swapped] * 2
    if swapped:
        swap(song, twin)
        undo(scanned)
    assert (genre(song), genre(twin)) == (["Dub"], ["Jazz"])


@pytest.mark.parametrize("rescanned", [False, True])
def test_swapped_files_of_equal_size_and_time_are_not_written(library, tmp_path, rescanned):
    paths = [write_tone(tmp_path / "tones" / f"{hertz}.wav", hertz) for hertz in (300, 500)]
    for path in paths:
        os.utime(path, ns=(10**18, 10**18))
    scan(library, [tmp_path / "tones"])
    recordings = {track.path: track.recording_id for track in library.catalog().tracks}
    wanted = orders(library, paths, genre=["Ska"])
    wanted = [file._replace(recording_id=recordings[file.path]) for file in wanted]
    swap(*paths)
    if rescanned:
        scan(library, [])
    assert all("Another program" in o.skipped for o in writer_for(library.store).write(wanted))
    scan(library, [])
    assert not any(outcome.skipped for outcome in write(library, paths, genre=["Ska"]))


def test_a_refused_write_has_the_next_scan_read_the_file(scanned, music, song):
    wanted = orders(scanned, [song], genre=["Ska"])
    write_elsewhere(song, {"genre": ["Dub"]})
    status = song.stat()
    with scanned.store.writing() as db:  # as on Windows, where no time gives the change away
        update = "UPDATE files SET (size, modified, touched) = (?, ?, ?) WHERE path = ?"
        db.execute(update, (status.st_size, status.st_mtime_ns, status.st_ctime_ns, bytes(song)))
    assert list_files(scanned.store).read == 0
    (outcome,) = writer_for(scanned.store).write([wanted[0]._replace(stamp=stamp_of(song))])
    assert "Another program" in outcome.skipped
    assert list_files(scanned.store).read == 1
    assert [track.genre for track in scanned.catalog().tracks if track.genre] == ["Dub"]


def test_a_scan_that_takes_a_twin_for_a_move_does_not_mislead_undo(scanned, music, song, tmp_path):
    old, usb = song.read_bytes(), tmp_path / "usb"
    write(scanned, [song], genre=["Ska"])
    usb.mkdir()
    twin = shutil.copy2(song, usb / song.name)
    away = music.rename(tmp_path / "away")
    scan(scanned, [usb])
    assert "Connect its drive" in undo(scanned)[0].skipped
    away.rename(music)
    scan(scanned, [])
    writer, catalog = writer_for(scanned.store), scanned.catalog()
    ids = [catalog.tracks[catalog.rows_at(path)[0]].file_id for path in (twin, song)]
    assert [len(writer.writes_to([file_id])) for file_id in ids] == [0, 1]
    undo(scanned)
    assert (song.read_bytes(), genre(twin)) == (old, ["Ska"])


@pytest.mark.parametrize("scanned_first", [False, True])
def test_undo_goes_where_the_folder_was_said_to_move(scanned, music, song, tmp_path, scanned_first):
    write(scanned, [song], genre=["Ska"])
    new = shutil.copytree(music, tmp_path / "nëw")
    if scanned_first:
        add_folders(scanned.store, [new])
        list_files(scanned.store)
    move_folder(scanned.store, music, new)
    undo(scanned)
    assert (genre(song), genre(new / song.relative_to(music))) == (["Ska"], None)


@pytest.mark.parametrize("seen", ["[0,0,0,0]", "[{0.st_size},{0.st_mtime_ns},1,1]"])
def test_undo_needs_no_inode(scanned, music, song, seen):
    """As in a journal of format 5, or on a drive that numbers its files anew at each mount."""
    other, old = music / "sectoid" / "Feelings.flac", song.read_bytes()
    write(scanned, [song], genre=["Ska"])
    with scanned.store.writing() as db:
        db.execute("UPDATE tag_writes SET seen = ?", (seen.format(song.stat()),))
    swap(song, other)
    scan(scanned, [])
    undo(scanned)
    assert other.read_bytes() == old


def test_undo_after_a_move_and_a_tagger_that_replaces_the_file(scanned, music, song):
    write(scanned, [song], genre=["Ska"])
    moved = song.rename(music / "moved.flac")
    write_elsewhere(moved, {"title": ["A much longer name"]}, typed=["A much longer name"])
    scan(scanned, [])
    undo(scanned)
    assert (genre(moved), read_tags(moved).fields["title"]) == (None, ["A much longer name"])


def test_undo_follows_a_move_to_another_drive(scanned, music, song):
    write(scanned, [song], genre=["Ska"])
    moved = shutil.copy2(song, music / "moved.flac")
    song.unlink()
    undo(scanned)
    assert genre(moved) is None


def test_undo_after_the_audio_was_edited_in_place(scanned, music):
    song = music / "muldjord" / "armygeddon.mp3"
    write(scanned, [song], genre=["Ska"])
    song.write_bytes(song.read_bytes()[:-50_000])
    undo(scanned)
    assert genre(song) is None


def test_an_earlier_batch_waits_only_for_a_later_one_on_the_same_field(scanned, song):
    old = song.read_bytes()
    write(scanned, [song], genre=["Ska"])
    write(scanned, [song], mood=["Calm"])
    write(scanned, [song], genre=["Dub"])
    assert "Batch 3" in undo(scanned, batch=1)[0].skipped
    assert not undo(scanned, batch=2)[0].skipped
    assert read_tags(song).fields["qbd_wrote"] == ["genre=Dub"]
    undo(scanned)
    assert song.read_bytes() == old


def test_everything_goes_even_if_another_library_wrote_it(scanned, music, song):
    other = music / "sectoid" / "Feelings.flac"
    write_elsewhere(other, {"genre": ["Mine", "Ska"], "bpm": ["90"]}, typed=["Mine"])
    list_files(scanned.store)
    write(scanned, [song, other], mood=["Calm"])
    assert not any(outcome.skipped for outcome in writer_for(scanned.store).remove_everything())
    assert (genre(other), genre(song)) == (["Mine"], None)
    assert not read_tags(other).fields.keys() & {"bpm", "mood", "qbd_wrote"}
