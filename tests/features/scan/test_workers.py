import os
import shutil
import threading
from pathlib import Path

import mutagen
import pytest

from qbd_desktop.errors import Cancelled, Unreadable
from qbd_desktop.features.scan import workers
from qbd_desktop.features.scan.listing import list_files
from qbd_desktop.features.scan.queue import Queue, listen_first
from qbd_desktop.features.scan.workers import Pace, listen_to_waiting
from qbd_desktop.library.store import folders
from qbd_desktop.library.store.recordings import read_hashes
from tests.music import write_tone


def rescan(library, *roots):
    folders.add_folders(library.store, roots)
    list_files(library.store)
    return listen_to_waiting(library, Pace(1))


def by_name(library):
    return {Path(track.path).name: track for track in library.catalog().tracks}


def never_listen(*task):
    raise AssertionError("decoded again")


def crash_on_bad(path, whole):
    if path.stem == "bad":
        os._exit(9)
    return read_hashes(path, whole)


def drop_the_connection(path, whole):
    raise Unreadable("Input/output error.")


def test_a_read_error_gets_another_try_at_the_next_scan(library, tmp_path, monkeypatch):
    write_tone(tmp_path / "music/tone.wav")
    with monkeypatch.context() as patch:
        patch.setattr(workers, "read_hashes", drop_the_connection)
        rescan(library, tmp_path / "music")
    assert by_name(library)["tone.wav"].reason == "Input/output error."
    rescan(library)
    assert by_name(library)["tone.wav"].state == "ready"


def test_bad_files_get_reasons_and_are_left_until_they_change(library, tmp_path):
    root = tmp_path / "music"
    write_tone(root / "silent.wav", 0)
    (root / "empty.mp3").touch()
    (root / "text.flac").write_text("not music " * 100)
    write_tone(root / "wrong.mp3")
    rescan(library, root)
    tracks = by_name(library)
    assert tracks.pop("wrong.mp3").state == "ready"
    assert {track.state for track in tracks.values()} == {"failed"}
    assert "silen" in tracks["silent.wav"].reason and "empty" in tracks["empty.mp3"].reason
    assert rescan(library) == 0
    write_tone(root / "silent.wav", 300)
    assert rescan(library) == 1
    assert by_name(library)["silent.wav"].state == "ready"


def test_a_decoder_crash_costs_one_file(library, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "read_hashes", crash_on_bad)
    write_tone(tmp_path / "music/bad.wav", 200)
    write_tone(tmp_path / "music/good.wav", 300)
    rescan(library, tmp_path / "music")
    tracks = by_name(library)
    assert "crashed" in tracks["bad.wav"].reason and tracks["good.wav"].state == "ready"
    assert rescan(library) == 0


def test_moving_and_retagging_at_once_needs_no_listening(scanned, music, monkeypatch):
    monkeypatch.setattr(workers, "_ANALYSE", never_listen)
    before = {track.recording_id: track.file_id for track in scanned.catalog().tracks}
    for number, path in enumerate(sorted((music / "Aleksi").iterdir())):
        file = mutagen.File(path.rename(music / f"{number}{path.suffix}"), easy=True)
        file["title"] = "renamed " * 400
        file.save()
    rescan(scanned)
    tracks = scanned.catalog().tracks
    assert [track.state for track in tracks] == ["ready"] * 16
    assert {track.recording_id: track.file_id for track in tracks} == before
    assert sum(track.title.startswith("renamed") for track in tracks) == 4


def test_a_root_copied_elsewhere_needs_no_listening(scanned, music, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_ANALYSE", never_listen)
    before = {name: track.file_id for name, track in by_name(scanned).items()}
    shutil.copytree(music, tmp_path / "new", copy_function=shutil.copyfile)
    shutil.rmtree(music)
    rescan(scanned, tmp_path / "new")
    assert [track.state for track in scanned.catalog().tracks] == ["ready"] * 16
    assert {name: track.file_id for name, track in by_name(scanned).items()} == before


def test_the_tracks_of_a_cue_sheet_are_heard_one_by_one(library, tmp_path):
    write_tone(tmp_path / "music/image.wav", [200, 3000], seconds=4)
    (tmp_path / "music/image.cue").write_text(
        'FILE "image.wav" WAVE\nTRACK 1 AUDIO\nINDEX 01 00:00:00\nTRACK 2 AUDIO\nINDEX 01 00:04:00'
    )
    rescan(library, tmp_path / "music")
    catalog = library.catalog()
    assert catalog.durations == pytest.approx([4, 4], abs=0.05)
    low, high = catalog.sounds.measure("brightness")
    assert high > low + 2


def test_a_folder_can_jump_the_queue_and_a_pause_loses_nothing(library, tmp_path):
    for number, name in enumerate(["a/1.wav", "a/2.wav", "z/3.wav"]):
        write_tone(tmp_path / "music" / name, 200 + 50 * number)
    folders.add_folders(library.store, [tmp_path / "music"])
    list_files(library.store)
    assert listen_first(library.store, tmp_path / "music/z") == 1
    pause = threading.Event()
    with pytest.raises(Cancelled):
        listen_to_waiting(library, Pace(1, percent=1), lambda now: now.done and pause.set(), pause)
    assert [name for name, t in by_name(library).items() if t.state == "ready"] == ["3.wav"]
    assert len(Queue(library.store)) == 2


def test_a_processor_cap_becomes_workers_and_rests(monkeypatch):
    monkeypatch.setattr(workers, "usable_cores", lambda: 8)
    assert Pace(percent=50).shared_out(1) == (4, 1.0)
    assert Pace(percent=10).shared_out(1) == (1, 0.8)
    assert Pace(percent=25, workers=4).shared_out(1) == (4, 0.5)


def test_all_cores_work_as_far_as_memory_allows(monkeypatch):
    monkeypatch.setattr(workers, "usable_cores", lambda: 16)
    assert Pace().shared_out(1) == (16, 1.0)
    monkeypatch.setattr(workers, "memory_bytes", lambda: 8e9)
    assert [Pace().shared_out(size)[0] for size in (200, 500, 5000)] == [10, 4, 1]
    assert Pace(32).shared_out(500) == (32, 1.0)
