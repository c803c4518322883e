import os
import shutil
from pathlib import Path

import mutagen
import numpy as np
import pytest
from mutagen.id3 import TIT2

from qbd_desktop.audio.identity import fingerprint, whole_digest
from qbd_desktop.features.history.importing import import_file
from qbd_desktop.features.scan.scan import scan
from qbd_desktop.features.scan.workers import Pace
from qbd_desktop.features.structure.reader import Reader
from qbd_desktop.features.structure.source import Source
from qbd_desktop.features.teach.examples import add_examples, examples_of
from qbd_desktop.features.teach.notes import note_of, save_note, texts_about
from qbd_desktop.features.upkeep.duplicates import find_duplicates
from qbd_desktop.library.store.playlists import PlaylistEntry, get_playlist
from qbd_desktop.library.store.recordings import name_audio, protect_attached, read_hashes
from qbd_desktop.library.store.results import vectors_of
from tests.hearing.signals import noise, save
from tests.music import ffmpeg

RATE = 48000
SHEET = 'FILE "{}" WAVE\nTRACK 01 AUDIO\nINDEX 01 00:00:00\nTRACK 02 AUDIO\nINDEX 01 00:06:00\n'


@pytest.fixture(scope="module")
def edits(tmp_path_factory):
    """An explicit and a clean edit, too large to be read whole at first sight."""
    folder, samples = tmp_path_factory.mktemp("edits"), noise(12, RATE, 1)
    explicit = save(folder / "explicit.wav", samples, RATE)
    samples[RATE * 3 - 2000 : RATE * 3 + 2000] = 0
    clean = save(folder / "clean.wav", samples, RATE)
    assert fingerprint(explicit) == fingerprint(clean)
    return explicit, clean


@pytest.fixture
def root(tmp_path):
    (tmp_path / "music").mkdir()
    return tmp_path / "music"


def rescan(library, *roots):
    scan(library, roots, Pace(2))
    catalog = library.catalog()
    pairs = zip(catalog.tracks, catalog.recording_ids.tolist(), strict=True)
    return {Path(t.path).stem + (f"@{t.start:g}" if t.start else ""): id_ for t, id_ in pairs}


def noted(library):
    tracks = library.catalog().tracks
    return {Path(track.path).stem for track in tracks if texts_about(library, track)}


def read_whole(library):
    with library.store.reading() as db:
        found = db.execute("SELECT path FROM files WHERE digest NOT NULL")
        return {Path(os.fsdecode(path)).stem for (path,) in found}


def retag(path):
    file = mutagen.File(path)
    file.add_tags()
    file.tags.add(TIT2(text="New"))
    file.save()


@pytest.mark.parametrize("suffix", [".wav", ".aiff", ".ogg", ".wma", ".flac", ".mp3", ".mka"])
def test_a_clean_edit_has_its_own_name_in_any_format(library, edits, tmp_path, suffix):
    paths = [tmp_path / f"{name}{suffix}" for name in ("explicit", "clean", "copy")]
    for source, path in zip(edits, paths, strict=False):
        ffmpeg("-i", source, path)
    shutil.copy(paths[0], paths[2])
    explicit, clean, copy = (name_audio(library.store, p, read_hashes, True) for p in paths)
    assert explicit == copy == fingerprint(paths[0]) != clean


def test_the_same_bytes_at_another_rate_are_another_sound(edits, tmp_path):
    data = edits[0].read_bytes().replace(RATE.to_bytes(4, "little"), b"\x44\xac\0\0", 1)
    (tmp_path / "slow.wav").write_bytes(data)
    assert whole_digest(tmp_path / "slow.wav") != whole_digest(edits[0])


def test_only_lookalikes_are_read_whole_and_their_spans_stay_apart(library, edits, root):
    for path in edits:
        shutil.copy(path, root)
        shutil.copy(path, root / f"{path.stem} image.wav")
        (root / f"{path.stem} image.cue").write_text(SHEET.format(f"{path.stem} image.wav"))
    retag(shutil.copy(edits[1], root / "copy.wav"))
    save(root / "other.wav", noise(12, RATE, 2), RATE)
    ids = rescan(library, root)
    assert ids.pop("copy") == ids["clean"]
    assert len(set(ids.values())) == len(ids) == 7
    assert "other" not in read_whole(library)


def test_what_people_attached_follows_a_corrected_sheet(library, edits, root):
    image, sheet = shutil.copy(edits[0], root / "a.wav"), root / "a.cue"

    def correct(index):
        sheet.write_text(SHEET.format(image.name).replace("00:06:00", index))
        ids = list(rescan(library, root).values())
        thumbs = examples_of(library, "dusty")
        return ids, [note_of(library, each) for each in ids], [thumbs.get(each) for each in ids]

    ids, *_ = correct("00:06:00")
    save_note(library, ids[:1], "first")
    save_note(library, ids[1:], "second")
    add_examples(library, "dusty", yes=ids[1:], no=ids[:1])
    (root / "Mine.m3u").write_text("#EXTVLCOPT:start-time=6\na.wav")
    import_file(library, root / "Mine.m3u")
    ids, *said = correct("00:06:10")
    assert said == [["first", "second"], [False, True]] and len(examples_of(library, "dusty")) == 2
    second = library.catalog().tracks[1]
    assert ("playlist", "Mine") in texts_about(library, second)
    assert get_playlist(library.store, "Mine").entries == (PlaylistEntry.of(second),)
    save_note(library, ids[:1], "")
    save_note(library, ids[1:], "changed")
    assert correct("00:06:00")[1:] == (["", "changed"], [False, True])


def test_a_file_that_is_split_later_keeps_its_note_and_its_place_in_playlists(library, edits, root):
    shutil.copy(edits[0], root / "a.wav")
    save_note(library, rescan(library, root).values(), "whole")
    (root / "Mine.m3u").write_text("a.wav")
    import_file(library, root / "Mine.m3u")
    (root / "a.cue").write_text(SHEET.format("a.wav"))
    assert [note_of(library, each) for each in rescan(library, root).values()] == ["whole"] * 2
    parts = tuple(map(PlaylistEntry.of, library.catalog().tracks))
    assert get_playlist(library.store, "Mine").entries == parts


def test_a_move_with_a_retag_is_not_read_whole(library, edits, root):
    song = Path(shutil.copy(edits[0], root))
    before = rescan(library, root)
    retag(song.rename(root / "moved.wav"))
    assert rescan(library) == {"moved": before["explicit"]}
    assert not read_whole(library)


def test_a_note_survives_a_retag_but_does_not_pass_to_an_edit_in_place(library, edits, root):
    song = shutil.copy(edits[0], root / "song.wav")
    save_note(library, rescan(library, root).values(), "swears")
    protect_attached(library.store)
    retag(song)
    rescan(library)
    assert noted(library) == {"song"}
    shutil.copy(edits[1], song)
    rescan(library)
    assert not noted(library)
    shutil.copy(edits[0], song)
    rescan(library)
    assert noted(library) == {"song"}


def test_an_edit_in_place_is_no_longer_the_copy_that_it_was(library, edits, root):
    song = shutil.copy(edits[0], root / "song.wav")
    ffmpeg("-i", song, root / "copy.flac")
    before = rescan(library, root)
    assert [len(group.copies) for group in find_duplicates(library)] == [2]
    retag(song)
    assert rescan(library) == before
    shutil.copy(edits[1], song)
    assert rescan(library)["song"] != before["song"]


@pytest.mark.parametrize("owner", ["explicit", "clean"])
def test_a_lookalike_that_arrives_while_the_first_is_away(library, edits, root, tmp_path, owner):
    def note_if_owner(name, ids):
        if name == owner:
            save_note(library, [ids[name]], "mine")
            protect_attached(library.store)

    (drive := tmp_path / "drive").mkdir()
    retag(shutil.copy(edits[0], drive))
    note_if_owner("explicit", rescan(library, drive))
    away = drive.rename(tmp_path / "away")
    shutil.copy(edits[1], root)
    note_if_owner("clean", rescan(library, root))
    away.rename(drive)
    ids = rescan(library)
    assert ids["explicit"] != ids["clean"]
    assert noted(library) == {owner}


@pytest.mark.parametrize("is_unplugged", [False, True])
def test_a_pair_that_was_merged_comes_apart_and_loses_nothing(
    library, edits, root, tmp_path, is_unplugged
):
    (drive := tmp_path / "drive").mkdir()
    shutil.copy(edits[0], root)
    shutil.copy(edits[1], drive)
    rescan(library, root, drive)
    with library.store.writing() as db:  # as a library of format 5 is after its upgrade
        query = "SELECT id FROM recordings WHERE fingerprint = ?"
        (merged,) = db.execute(query, (fingerprint(edits[0]),)).fetchone()
        db.execute("UPDATE tracks SET recording_id = ?", (merged,))
        db.execute("UPDATE files SET fingerprint = sample, digest = NULL, digested = NULL")
        db.execute("DELETE FROM sample_owners")
        db.execute("UPDATE results SET vector = zeroblob(length(vector))")
    save_note(library, [merged], "radio edit")
    add_examples(library, "gritty", yes=[merged])
    if is_unplugged:
        away = drive.rename(tmp_path / "away")
        rescan(library)
        away.rename(drive)
    ids = rescan(library)
    assert ids["explicit"] != ids["clean"]
    assert library.catalog().heard.all()
    with library.store.reading() as db:
        assert vectors_of(db, "musicnn", np.array([merged])).any(), "it was not heard again"
    assert noted(library) == {"explicit", "clean"}
    assert examples_of(library, "gritty") == dict.fromkeys(ids.values(), True)
    third = np.frombuffer(edits[0].read_bytes(), np.uint8).copy()
    third[100:200] = 0
    third.tofile(root / "third.wav")
    rescan(library)
    assert noted(library) == {"explicit", "clean"}


def test_sections_are_kept_apart_for_files_outside_the_library(library, edits):
    reader = Reader()
    names = [reader.identify(library.store, Source(str(path), 0, 6)) for path in edits * 2]
    reader.close()
    assert names[0] == names[2] != names[1] == names[3]
