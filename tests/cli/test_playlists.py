import csv
import shutil
from pathlib import Path

import pytest
from pyrekordbox.rbxml import RekordboxXml

from qbd_desktop.tags.reading import read_tags
from tests.music import ffmpeg, write_tone


def titles(qbd, *arguments):
    answer = qbd("--json", "playlist", *arguments)
    assert answer.status == 0, answer.err
    return [line["title"] for line in answer.lines]


@pytest.fixture
def trio(qbd, scanned, music):
    """A playlist called Trio, with one track twice."""
    sad, battle = music / "Aleksi/sad.ogg", music / "Björk Önn/battle.mp3"
    assert titles(qbd, "Trio", "--add", sad, battle, sad) == ["sad", "battle", "sad"]
    return sad, battle


@pytest.fixture
def image(qbd, tmp_path):
    path = write_tone(tmp_path / "disc/disc.wav", [330, 440, 550], 4)
    tracks = (
        f'TRACK 0{n + 1} AUDIO\nTITLE "Part {n}"\nINDEX 01 00:0{4 * n}:00\n' for n in range(3)
    )
    path.with_suffix(".cue").write_text('FILE "disc.wav" WAVE\n' + "".join(tracks))
    qbd("scan", path.parent)
    return path


def test_every_edit_can_be_undone_and_redone(qbd, trio, music):
    states = [titles(qbd, "trio")]
    states += [titles(qbd, "Trio", "--add", music / "Aleksi/love_theme.flac", "--at", 1)]
    states += [titles(qbd, "Trio", "--move", 1, 3), titles(qbd, "Trio", "--remove", 4)]
    assert states[1:] == [
        ["love_theme", "sad", "battle", "sad"],
        ["sad", "battle", "love_theme", "sad"],
        ["sad", "battle", "love_theme"],
    ]
    qbd("playlist", "Trio", "--rename", "Three")
    (listed,) = qbd("--json", "playlist").lines
    assert listed == {"name": "Three", "tracks": 3, "duration": pytest.approx(36, abs=0.5)}
    qbd("playlist", "Three", "--delete")
    assert qbd("--json", "playlist").lines == []
    qbd("playlist", "--undo")
    assert [titles(qbd, "Trio", "--undo") for _ in states] == states[::-1]
    assert titles(qbd, "Trio", "--redo") == states[1]


def test_old_history_goes_but_playlists_stay(qbd, scanned, trio):
    from qbd_desktop.features.playlists.editing import add_tracks
    from qbd_desktop.library.store.playlists import (
        all_playlists,
        playlist_edits,
        undo_playlist_edit,
    )

    qbd("playlist", "Gone", "--add", trio[0])
    qbd("playlist", "Gone", "--delete")
    for _ in range(60):
        add_tracks(scanned, "Long", [1])
    while playlist_edits(scanned.store):
        undo_playlist_edit(scanned.store)
    kept = {each.name: len(each.entries) for each in all_playlists(scanned.store)}
    assert kept == {"Long": 10, "Trio": 3}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Nope"], "no playlist called “Nope”"),
        (["Trio", "--remove", 4], "no number 4"),
        (["Trio", "--add", "absent.mp3"], "not in the library"),
        (["Trio", "--rename", " "], "needs a name"),
        (["Trio", "--delete", "--smooth"], "cannot go with"),
        (["--smooth"], "Name the playlist"),
    ],
)
def test_a_mistake_changes_nothing(qbd, trio, arguments, message):
    answer = qbd("playlist", *arguments)
    assert (answer.status, message in answer.err) == (1, True), answer.err
    assert titles(qbd, "Trio") == ["sad", "battle", "sad"]


def test_it_outlives_what_happens_to_its_files(qbd, trio, music, tmp_path):
    def names():
        return [Path(line["path"]).name for line in qbd("--json", "playlist", "Trio").lines]

    sad, battle = trio
    qbd("backup", tmp_path / "kept.qbdbackup")
    ffmpeg("-i", battle, "-c", "copy", "-metadata", "title=Fight", music / "fight.mp3")
    battle.unlink()
    other = music / "sectoid/Metal madness.ogg"  # the two swap names
    for old, new in ((sad, tmp_path / "x"), (other, sad), (tmp_path / "x", other)):
        old.rename(new)
    qbd("scan")
    assert titles(qbd, "Trio") == ["sad", "Fight", "sad"]
    assert names() == [other.name, "fight.mp3", other.name]

    music.rename(tmp_path / "away")
    qbd("scan")
    assert [line["state"] for line in qbd("--json", "playlist", "Trio").lines] == ["offline"] * 3
    assert titles(qbd, "Trio") == ["sad", "Fight", "sad"]
    qbd("folders", "--remove", music)
    assert "no longer in the library: 3 tracks" in qbd("playlist", "Trio").err
    qbd("scan", tmp_path / "away")
    assert titles(qbd, "Trio") == ["sad", "Fight", "sad"]

    qbd("playlist", "Trio", "--delete")
    qbd("restore", tmp_path / "kept.qbdbackup")
    assert titles(qbd, "Trio") == ["sad", "battle", "sad"]


def test_cue_tracks_go_out_and_come_back(qbd, image, tmp_path):
    qbd("playlist", "Parts", "--add", image, "--start", 8)
    lines = qbd("--json", "playlist", "Parts", "--add", image).lines
    assert [(line["start"], line["duration"]) for line in lines] == [(8, 4), (0, 4), (4, 4), (8, 4)]
    qbd("playlist", "Parts", "--export", tmp_path / "Again.m3u8", "--copy", tmp_path / "out")
    qbd("import", tmp_path / "Again.m3u8")
    assert titles(qbd, "Again") == ["Part 2", "Part 0", "Part 1", "Part 2"]
    qbd("playlist", "Parts", "--export", tmp_path / "parts.xml")
    (entry,) = RekordboxXml(tmp_path / "parts.xml").get_tracks()
    starts = {mark.Name: mark.Start for mark in entry.marks}
    assert (entry.TotalTime, starts["Part 1"], starts["Part 2"]) == (12, 4, 8)
    cut = read_tags(tmp_path / "out/03 Part 1.flac")
    assert (cut.fields["title"], cut.duration) == (["Part 1"], pytest.approx(4, abs=0.01))


def test_an_import_keeps_its_order_and_teaches_its_name(qbd, trio, tmp_path):
    sad, battle = trio
    source = tmp_path / "Trio.m3u"
    source.write_text(f"{battle}\n{sad}\nabsent.mp3\n{battle}\n", "utf-8")
    qbd("import", source)
    assert titles(qbd, "Trio (2)") == ["battle", "sad", "battle"]
    assert {hit["title"] for hit in qbd("--json", "search", "trio").lines[0]["results"][:2]} == {
        "sad",
        "battle",
    }
    source.write_text(f"{sad}\n", "utf-8")
    qbd("import", source)
    assert [line["tracks"] for line in qbd("--json", "playlist").lines] == [3, 1]


def test_an_import_of_format_5_gets_its_order_from_its_file(qbd, tmp_path):
    from qbd_desktop.library.store.database import Store

    shutil.unpack_archive(Path(__file__).parents[1] / "formats/format-5.zip", tmp_path)
    answer = qbd("--json", "playlist", "Harbour")
    assert [Path(line["path"]).stem for line in answer.lines] == ["faster", "low"]
    assert "order of its file names" in answer.err
    faster, low = (line["path"] for line in answer.lines)

    (source := tmp_path / "Harbour.m3u").write_text(f"{low}\n{faster}\n{low}\n", "utf-8")
    with (store := Store(tmp_path / "library")).writing() as db:
        db.execute("UPDATE playlist_versions SET source = ?", (bytes(source),))
    store.close()
    qbd("playlist")
    source.unlink()
    answer = qbd("--json", "playlist", "Harbour")
    assert ([line["path"] for line in answer.lines], answer.err) == ([low, faster, low], "")


def test_exports_replace_nothing(qbd, trio, music, tmp_path):
    tags = {"title": "=1+1 a/b?", "composer": "Satie", "label": "Lo", "isrc": "GBAAA0000001"}
    options = (part for name, value in tags.items() for part in ("-metadata", f"{name}={value}"))
    ffmpeg("-i", music / "Aleksi/love_theme.flac", "-c", "copy", *options, music / "new.flac")
    qbd("scan")
    sheet, folder = tmp_path / "sheet.csv", tmp_path / "out"
    qbd("playlist", "Trio", "--add", music / "new.flac", "--export", sheet, "--copy", folder)
    *_, last = csv.reader(sheet.read_text("utf-8-sig").splitlines())
    assert last[:7] == ["'=1+1 a/b?", "Aleksi", "Satie", "Lo", tags["isrc"], "0:00:12", "0:00:36"]
    first, second, third, fourth = sorted(folder.iterdir())
    assert (first.name, fourth.name) == ("01 Aleksi - sad.ogg", "04 Aleksi - =1+1 a_b_.flac")
    assert first.read_bytes() == third.read_bytes() == trio[0].read_bytes()

    first.unlink()
    second.write_bytes(b"mine")
    for export in (["--export", sheet], ["--copy", folder]):
        assert "already exists" in qbd("playlist", "Trio", *export).err
    assert (first.exists(), second.read_bytes()) == (False, b"mine")

    trio[1].unlink()
    answer = qbd("playlist", "Trio", "--copy", tmp_path / "more")
    assert (answer.status, "Number 2, “battle”, was not saved" in answer.err) == (1, True)
    assert sorted(path.name[:2] for path in (tmp_path / "more").iterdir()) == ["01", "03", "04"]


def test_a_journey_is_offered_planned_and_saved(qbd, scanned, music):
    (answer,) = qbd("--json", "search", "45 minutes that start calm and build").lines
    assert [chip["label"] for chip in answer["understood"]] == ["calm"]
    assert answer["results"]
    assert 'qbd journey "45 minutes that start calm and build"' in answer["notices"][-1]
    assert len(qbd("--json", "journey", "45 minutes that start calm and build").lines) > 8

    sad = music / "Aleksi/sad.ogg"
    lines = qbd("--json", "journey", sad, "loud rock", "--minutes", 1, "--save", "Up").lines
    assert (lines[0]["path"], lines[0]["start"]) == (str(sad), 0)
    assert sum(line["duration"] for line in lines) == pytest.approx(60, rel=0.03)
    assert titles(qbd, "Up") == [line["title"] for line in lines]
    assert "already" in qbd("journey", "calm", "loud", "--minutes", 1, "--save", "up").err


def test_pins_refusals_and_the_smoothest_order(qbd, scanned, music):
    sad, battle = music / "Aleksi/sad.ogg", music / "Björk Önn/battle.mp3"
    options = "--minutes", 1, "--pin", sad, 0.5, "--without", music / "sectoid", battle
    lines = qbd("--json", "journey", "calm", "loud rock", *options).lines
    assert lines[2]["title"] == "sad"
    assert not [line for line in lines if line["artist"] == "sectoid" or line["title"] == "battle"]

    for artist in ("sectoid", "muldjord"):
        qbd("playlist", "Mixed", "--query", f"artist:{artist}", "--limit", 2)
        qbd("playlist", "Mixed", "--add", sad if artist == "sectoid" else battle)
    smooth = qbd("--json", "playlist", "Mixed", "--smooth").lines
    first, second = (at for at, line in enumerate(smooth) if line["title"] in ("sad", "battle"))
    assert (len(smooth), second - first) == (6, 1)
