"""What each release stored opens whole. make_format.py says what is in the archives."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from qbd_desktop.hearing.analysers import default_analysers
from qbd_desktop.library.store.database import MIGRATIONS, Store
from qbd_desktop.tags.reading import read_tags

FILLED_BY_PEOPLE = """folders files tracks track_fields recordings saved_searches taught_words
    examples notes imports imported_texts subjects side_notes tag_batches tag_writes tag_rejections
    edited_sections chosen_details axes playlist_versions playlist_entries cover_examples lyrics
    not_copies"""


@pytest.fixture(params=[5, 16])
def version(request):
    return request.param


@pytest.fixture(params=["library", "backup"])
def old(request, version, qbd, tmp_path):
    """The old library as the test's own, opened as it is or restored from the old backup."""
    shutil.unpack_archive(Path(__file__).with_name(f"format-{version}.zip"), tmp_path)
    for name in ("library/library.sqlite3", "old.qbdbackup"):
        with closing(sqlite3.connect(tmp_path / name)) as db:
            assert db.execute("PRAGMA user_version").fetchone() == (version,)
    if request.param == "backup":
        shutil.rmtree(tmp_path / "library")
        assert qbd("restore", tmp_path / "old.qbdbackup").status == 0
    return tmp_path


def names(qbd, *query):
    (answer,) = qbd("--json", "search", "--limit", "0", *query).lines
    return [Path(hit["path"]).stem for hit in answer["results"]]


def assert_searchable_by_sound(qbd):
    beats = names(qbd, "fast electronic drums")
    assert len(beats) == 6
    assert max(map(beats.index, ("fast", "faster"))) < min(map(beats.index, ("slow", "low")))


def test_tracks_stay_searchable_by_sound_while_offline(qbd, old):
    assert_searchable_by_sound(qbd)
    qbd("scan")
    assert {track["state"] for track in qbd("--json", "tracks").lines} == {"offline"}
    assert_searchable_by_sound(qbd)
    assert names(qbd, "artist:anna title:lov") == ["slow"]
    for query in ("fades out", "ending:hard", "intro:>5s"):
        assert "No start, level or ending yet" in qbd("search", query).err


def test_all_that_people_made_is_there(qbd, old, version):
    music = old / "music"
    assert qbd("folders", "--moved", f"/format-{version}/music", music).status == 0
    assert_searchable_by_sound(qbd)
    assert qbd("--json", "scan").lines[-1]["ready"] == 6
    assert_searchable_by_sound(qbd)
    assert_is_up_to_date(old)

    assert {"One", "Two", "Löv"} < {track["title"] for track in qbd("--json", "tracks").lines}
    sunday = names(qbd, "sunday")
    assert (set(sunday[:2]), sunday[-1]) == ({"slow", "low"}, "fast")
    assert "for the closing credits" in qbd("note", music / "low.ogg").out
    assert "Harbour.m3u" in qbd("import").out
    assert set(names(qbd, "harbour")[:2]) == {"faster", "low"}
    assert "Evenings" in qbd("saved").out
    assert names(qbd, "--saved", "Evenings") == names(qbd, "calm", "--like", music / "slow.mp3")
    assert "icy–fiery" in qbd("axes").out
    (structure,) = qbd("--json", "structure", music / "slow.mp3").lines
    assert [section["label"] for section in structure["sections"]] == ["Opening", "Close"]
    assert kept_rejections(old) == [(old / "rejected.txt").read_text().lower()]

    if version >= 16:
        assert_has_what_format_16_added(qbd, music)

    assert read_tags(music / "fast.m4a").fields["bpm"] == ["128"]
    assert qbd("undo").status == 0
    for name in ("slow.mp3", "fast.m4a"):
        fields = read_tags(music / name).fields
        assert (fields["bpm"], fields.get("qbd_wrote")) == (["77"], None)
    if version >= 16:
        assert qbd("undo").status == 0
        assert read_tags(music / "low.ogg").fields["composer"] == ["Ode"]


def assert_is_up_to_date(folder):
    newest = max(int(path.name[:3]) for path in MIGRATIONS.glob("*.sql"))
    with closing(Store(folder / "library")) as store, store.reading() as db:
        assert db.execute("PRAGMA user_version").fetchone() == (newest,)
        assert not db.execute("PRAGMA foreign_key_check").fetchall()
        for analyser in default_analysers():
            query = "SELECT version FROM results WHERE analyser = ?"
            assert db.execute(query, [analyser.name]).fetchall() == [(analyser.version,)] * 6


def assert_has_what_format_16_added(qbd, music):
    def playlist():
        return [Path(entry["path"]).stem for entry in qbd("--json", "playlist", "Set").lines]

    assert playlist() == ["fast", "slow", "low"]
    assert qbd("playlist", "--undo").status == 0
    assert playlist() == ["fast", "slow"]
    assert {"path": str(music / "drafts"), "excluded": True} in qbd("--json", "folders").lines
    assert "a stampede of elk" in qbd("note", music / "fast.m4a").out
    assert "old harmonium" in qbd("note", music / "low.ogg").out
    assert names(qbd, 'lyrics:"ferry leaves"')[0] == "slow"
    assert names(qbd, 'lyrics:"along the quay"')[0] == "faster"
    assert "slow" in names(qbd, "cover:lagoon")


@pytest.mark.parametrize("version", [16])
def test_every_row_that_people_made_is_unchanged(old):
    with (
        closing(sqlite3.connect(old / "old.qbdbackup")) as before,
        closing(Store(old / "library")) as store,
        store.reading() as after,
    ):
        for table in FILLED_BY_PEOPLE.split():
            found = before.execute(f"SELECT * FROM {table}")
            columns = ", ".join(f'"{name}"' for name, *_ in found.description)
            rows = set(found)
            assert rows and set(after.execute(f"SELECT {columns} FROM {table}")) == rows, table
        assert not after.execute("PRAGMA foreign_key_check").fetchall()


def kept_rejections(folder):
    store = Store(folder / "library")
    with store.reading() as db:
        query = """SELECT word FROM tag_rejections JOIN tracks USING (recording_id)
                   WHERE title = 'Faster'"""
        words = [word.lower() for (word,) in db.execute(query)]
    store.close()
    return words
