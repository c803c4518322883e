import os
import shutil
import sys
import threading
from contextlib import nullcontext
from pathlib import Path

import pytest
from mutagen.id3 import APIC, GEOB, ID3, USLT

from qbd_desktop.errors import Cancelled, QbdError
from qbd_desktop.features.scan.listing import list_files, relist
from qbd_desktop.features.scan.workers import Pace, listen_to_waiting
from qbd_desktop.features.teach.examples import add_examples
from qbd_desktop.features.teach.notes import note_of, save_note
from qbd_desktop.features.upkeep import system_trash, trash
from qbd_desktop.features.upkeep.confirming import holds_more
from qbd_desktop.features.upkeep.duplicates import find_duplicates
from qbd_desktop.features.upkeep.groups import regroup
from qbd_desktop.features.upkeep.spares import Spare, count_in_doubt, preview, refusal
from qbd_desktop.hearing.checks.faults import Fault
from qbd_desktop.library.library import Library
from qbd_desktop.library.store import history
from qbd_desktop.library.store.files import move as move_file
from qbd_desktop.library.store.folders import add_folders
from qbd_desktop.library.store.playlists import Playlist, PlaylistEntry, get_playlist, keep_playlist
from qbd_desktop.runtime.children import Child
from tests.music import FRETS, ffmpeg, require_music
from tests.retagging import retag

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only there is the trash movable")
MADE = "notes", "examples", "playlist_entries", "history", "subjects", "trashed"


@pytest.fixture(scope="module")
def child():
    """One for all moves, since starting it costs more than its work."""
    with Child() as shared:
        yield shared


@pytest.fixture(autouse=True)
def bin_(tmp_path, monkeypatch, child):
    for module in ("trash", "spares"):
        name = f"qbd_desktop.features.upkeep.{module}.Child"
        monkeypatch.setattr(name, lambda: nullcontext(child))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    return tmp_path / "data/Trash"


@pytest.fixture(scope="module")
def heard(tmp_path_factory, models):
    """A FLAC with its twin and an MP3, and another piece in FLAC and WAV."""
    require_music()
    folder = tmp_path_factory.mktemp("trash").resolve()
    (music := folder / "music").mkdir()
    hiss = ("-filter_complex", "anoisesrc=a=0.02:r=44100:d=12:s=1[n];[0][n]amix")
    for name, start in (("song", 60), ("other", 130)):
        source = "-ss", start, "-t", 12, "-i", FRETS / "sectoid/Feelings/song.ogg"
        ffmpeg(*source, *hiss, "-sample_fmt", "s16", "-map_metadata", -1, music / f"{name}.flac")
    shutil.copy(music / "song.flac", music / "song (1).flac")
    ffmpeg("-i", music / "song.flac", "-b:a", "96k", music / "song.mp3")
    ffmpeg("-i", music / "other.flac", music / "other.wav")
    library = Library(folder / "library", models)
    add_folders(library.store, [music])
    list_files(library.store)
    listen_to_waiting(library, Pace(1))  # a scan would also learn
    find_duplicates(library)
    library.store.close()
    return folder


@pytest.fixture
def collection(heard):
    """For `scanned` and `music`."""
    return heard


@pytest.fixture(autouse=True)
def checked(scanned):
    restamp(scanned)  # the copied files have new change times


def track(library, name):
    return next(each for each in library.catalog().tracks if Path(each.path).name == name)


def spares(library, *names):
    found = preview(library.store, regroup(library.store, library.catalog()))
    return [spare for spare in found if Path(spare.path).name in names]


def made(library):
    with library.store.reading() as db:
        return {table: db.execute(f"SELECT * FROM {table}").fetchall() for table in MADE}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def attach(library):
    small, best, twin = (track(library, n) for n in ("song.mp3", "song.flac", "song (1).flac"))
    save_note(library, [small.recording_id], "for the trailer")
    save_note(library, [best.recording_id], "cleared")
    add_examples(library, "zorbly", yes=[small.recording_id])
    history.set_stars(library.store, [(small, 4)])
    for each in (small, small, twin, best):
        history.log_listen(library.store, each, 1e9, 12, True, [])
    keep_playlist(library.store, Playlist("Set", tuple(map(PlaylistEntry.of, (small, twin)))), "")
    return best


def test_copies_go_to_the_trash_and_come_back_with_all_that_was_theirs(qbd, scanned, music, bin_):
    best, files, before = attach(scanned), contents(music), made(scanned)
    shown = qbd("duplicates", "--trash", "--json")
    assert [Path(line["path"]).name for line in shown.lines] == ["song (1).flac", "song.mp3"]
    assert {line["keeper"] for line in shown.lines} == {best.path} and "--tied" in shown.err
    assert contents(music) == files and made(scanned) == before

    assert qbd("duplicates", "--trash", "--apply").status == 0
    assert contents(bin_ / "files") == {n: files[n] for n in ("song (1).flac", "song.mp3")}
    assert len(scanned.catalog()) == 3 and not qbd("problems", "--json").lines
    assert get_playlist(scanned.store, "Set").track_ids.tolist() == [best.id] * 2
    assert note_of(scanned, best.recording_id) == "cleared\n\nfor the trailer"
    assert [row[1] for row in made(scanned)["examples"]] == [best.recording_id]
    (kept,) = (line for line in qbd("tracks", "--json").lines if line["path"] == best.path)
    assert (kept["rating"], kept["plays"]) == (4, 4)

    (line,) = qbd("duplicates", "--trash", "--tied", "--apply", "--json").lines
    assert line["path"].endswith("other.wav") and os.path.exists(line["in_trash"])
    assert [len(qbd("duplicates", "--undo-trash", "--json").lines) for _ in "abc"] == [1, 2, 0]
    assert contents(music) == files and made(scanned) == before and not [*bin_.glob("*/*")]
    assert not any(spare.refusal for spare in spares(scanned, *files))
    assert len(spares(scanned, *files)) == 3 and list_files(scanned.store).read == 0


def test_everything_is_checked_again_at_the_move(scanned, music):
    (spare,) = wanted = spares(scanned, "song.mp3")
    own, keeper = Path(spare.path), music / "song.flac"

    def refused():
        (outcome,) = trash.trash(scanned, wanted)
        assert own.exists() and not made(scanned)["trashed"]
        return outcome.refusal

    sheet = "".join(f"TRACK 0{n + 1} AUDIO\nINDEX 01 00:0{n * 6}:00\n" for n in range(2))
    (music / "song.cue").write_text(f'FILE "song.mp3" MP3\n{sheet}')
    assert "other tracks" in refused()
    (music / "song.cue").unlink()
    sound = keeper.read_bytes()
    keeper.write_bytes(sound[:-9000] + bytes(9000))
    assert "keeper has changed" in refused()
    keeper.unlink()
    assert "keeper is offline" in refused()
    keeper.symlink_to(own)
    assert "one file" in refusal_with_stamps(scanned, spare, keeper)
    keeper.unlink()
    keeper.hardlink_to(own)
    assert "one file" in refusal_with_stamps(scanned, spare, keeper, own)
    keeper.unlink()
    keeper.write_bytes(sound[:-9000] + bytes(9000))
    restamp(scanned, keeper, own)  # as on Windows, where only the contents can tell
    assert "keeper has changed" in refused()
    part = spare.copy._replace(track=spare.copy.track._replace(end=6.0))
    assert "other tracks" in refusal(scanned.store, Spare(part, spare.keeper))
    damaged = spare.copy.finding._replace(faults=(Fault("damaged", 12.0, 1),))
    longer = spare.copy._replace(track=spare.copy.track._replace(duration=60.0), finding=damaged)
    assert "longer than" in refusal(scanned.store, Spare(longer, spare.keeper))


def tagged(library, own, keeper):
    """The MP3's spare, once it and both FLACs have these tags."""
    rows = {Path(each.path).name: row for row, each in enumerate(library.catalog().tracks)}
    retag(
        library, {rows["song.mp3"]: own, rows["song.flac"]: keeper, rows["song (1).flac"]: keeper}
    )
    return spares(library, "song.mp3")[0]


def test_an_album_never_loses_a_track(scanned):
    place = {"album": ["Harbour"], "tracknumber": ["3"], "date": ["1999"]}
    for other in ({"album": ["Hits"]}, {"album": []}, {"tracknumber": ["9"]}, {"date": ["2009"]}):
        assert "“Harbour” would lose" in tagged(scanned, place, place | other).refusal
    same = {"album": ["HARBOUR (Disc 1)"], "tracknumber": ["03/12"], "albumartist": ["Keel"]}
    for own in (place, dict.fromkeys(place, ())):
        spare = tagged(scanned, own, place | same)
        assert not (spare.refusal or spare.is_in_doubt)


def test_a_copy_with_tags_of_its_own_goes_only_if_included(qbd, scanned, music):
    before = spares(scanned, "song.mp3")
    own = {"title": ["One"], "genre": ["Ska", "Dub"], "composer": ["Ann"], "rating": ["4"]}
    spare = tagged(scanned, own, {"title": ["ONE"], "genre": ["ska"]})
    assert spare.own_tags == ("Genre", "Composer")
    assert ["retagged" in outcome.refusal for outcome in trash.trash(scanned, before)] == [True]
    tags = ID3(music / "song.mp3")
    tags.add(APIC(data=b"picture"))
    tags.add(USLT(text="Some words to sing"))
    tags.add(GEOB(desc="Serato Markers2", data=b"cues"))
    tags.save()
    relist(scanned.store, [music / "song.mp3"])
    restamp(scanned)
    qbd("duplicates", "--trash", "--apply")
    assert (music / "song.mp3").exists() and not (music / "song (1).flac").exists()
    lines = qbd("duplicates", "--trash", "--tied", "--apply", "--json").lines
    assert "The keeper lacks its tags: Lyrics, Cover, DJ cues." in [
        line["reason"] for line in lines
    ]
    assert not (music / "song.mp3").exists()


def test_the_only_real_names_are_not_trashed_for_a_rippers(scanned):
    own = {"title": ["Harbour Lights"], "artist": ["The Keel"], "performer": ["Ann; Bo"]}
    ripped = {"title": ["Track 01"], "artist": ["Unknown Artist"], "performer": ["Ann"]}
    assert tagged(scanned, own, ripped).own_tags == ("Title", "Artist", "Performer")
    respelt = own | {"artist": ["Keel, The"], "performer": ["Bo", "Ann"], "bpm": ["91"]}
    assert not tagged(scanned, own | {"bpm": ["90"]}, respelt).is_in_doubt


def test_a_preview_stops_and_offers_only_what_could_go(scanned):
    spare = spares(scanned, "song.mp3")[0]._replace(own_tags=("Genre",))
    assert count_in_doubt([spare, spare._replace(refusal="It is offline.")]) == 1
    (cancel := threading.Event()).set()
    with pytest.raises(Cancelled):
        preview(scanned.store, regroup(scanned.store, scanned.catalog()), cancel)


def test_another_name_of_a_copy_does_not_hold_it_back(scanned, music, tmp_path):
    (tmp_path / "link.mp3").hardlink_to(music / "song.mp3")
    assert [spare.refusal for spare in spares(scanned, "song.mp3")] == [""]


def restamp(library, *paths):
    """Makes the library and its checks take the files for unchanged."""
    with library.store.writing() as db:
        for path in paths:
            status = path.stat()
            update = "UPDATE files SET (size, modified, touched) = (?, ?, ?) WHERE path = ?"
            stamp = status.st_size, status.st_mtime_ns, status.st_ctime_ns
            db.execute(update, (*stamp, bytes(path)))
        state = "SELECT size || ' ' || modified || ' ' || touched FROM files WHERE id = subject"
        db.execute(f"UPDATE results SET state = ({state}) WHERE analyser = 'check'")


def refusal_with_stamps(library, spare, *paths):
    restamp(library, *paths)
    return refusal(library.store, spare)


def test_without_a_trash_nothing_changes(qbd, scanned, music, bin_):
    attach(scanned)
    files, before = contents(music), made(scanned)
    bin_.parent.mkdir()
    bin_.write_text("not a folder")
    assert all("no trash" in spare.refusal for spare in spares(scanned, *files))
    done = qbd("duplicates", "--trash", "--apply")
    assert done.status == 1 and "no trash" in done.out
    with pytest.raises(QbdError, match="no trash"):
        system_trash.move_to_trash(music / "song.mp3")
    assert contents(music) == files and made(scanned) == before


def test_a_crash_or_a_hidden_link_loses_nothing(scanned, music, bin_, monkeypatch):
    attach(scanned)
    files, before, move = contents(music), made(scanned), system_trash.move_to_trash

    def run(step):
        monkeypatch.setattr(system_trash, "move_to_trash", step)
        return [*trash.trash(scanned, spares(scanned, "song.mp3"))]

    def die(_):
        raise SystemExit

    for step, left in ((die, 5), (lambda path: die(move(path)), 4)):
        with pytest.raises(SystemExit):
            run(step)
        find_duplicates(scanned)
        assert len(scanned.catalog()) == left == len(contents(music))
        assert not any(outcome.refusal for outcome in trash.put_back(scanned.store, None))
        assert contents(music) == files and made(scanned) == before

    (outcome,) = run(lambda path: (move(path), (music / "song.flac").unlink())[0])
    assert "put back" in outcome.refusal and made(scanned) == before
    assert (music / "song.mp3").read_bytes() == files["song.mp3"]


def test_undo_replaces_nothing_and_gives_up_on_an_emptied_trash(scanned, music, bin_):
    best = attach(scanned)
    assert all(o.in_trash for o in trash.trash(scanned, spares(scanned, "song.mp3", "other.wav")))
    (music / "song.mp3").write_text("new")
    (bin_ / "files/other.wav").unlink()
    taken, gone = (outcome.refusal for outcome in trash.put_back(scanned.store, None))
    assert "has its name" in taken and "no longer" in gone
    assert (music / "song.mp3").read_text() == "new"
    (bin_ / "files/song.mp3").replace(music / "song.mp3")  # as the system's own Restore does
    save_note(scanned, [best.recording_id], "rewritten")
    assert [outcome.refusal for outcome in trash.put_back(scanned.store, None)] == [""]
    assert note_of(scanned, best.recording_id) == "rewritten"
    assert note_of(scanned, track(scanned, "song.mp3").recording_id) == "for the trailer"


def test_a_video_holds_more_than_its_sound_and_a_cover_does_not(scanned, music):
    both = "-f", "lavfi", "-i", "color=s=16x16:d=0.04", "-i", music / "song.mp3", "-t", 1
    ffmpeg(*both, "-c:v", "mpeg4", music / "video.mp4")
    ffmpeg(*both, "-c:v", "png", "-disposition:v", "attached_pic", music / "a.m4a")
    assert holds_more(str(music / "video.mp4")) and not holds_more(str(music / "a.m4a"))
    video = music / "video.mp4"  # takes the MP3's place
    with scanned.store.writing() as db:
        move_file(db, bytes(music / "song.mp3"), bytes(video))
    restamp(scanned, video)
    assert ["video" in spare.refusal for spare in spares(scanned, video.name)] == [True]


def test_a_name_that_qt_cannot_spell_takes_no_other_file(music):
    (odd := music / os.fsdecode(b"song\xff.flac")).write_text("odd")
    with pytest.raises(QbdError, match="Unicode"):
        system_trash.move_to_trash(odd)
    assert odd.exists() and (music / "song.flac").exists()
