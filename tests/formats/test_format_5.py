"""What commit 82ec654 stored opens whole. make_format_5.py says what is in the archive."""

import shutil
from pathlib import Path

import pytest

from qbd_desktop.tags.reading import read_tags

OLD = Path("/format-5/music")


@pytest.fixture(params=["library", "backup"])
def old(request, qbd, tmp_path):
    """The old library as the test's own, opened as it is or restored from the old backup."""
    shutil.unpack_archive(Path(__file__).with_name("format-5.zip"), tmp_path)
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


def test_all_that_people_made_is_there(qbd, old):
    music = old / "music"
    assert qbd("folders", "--moved", OLD, music).status == 0
    assert_searchable_by_sound(qbd)
    assert qbd("--json", "scan").lines[-1]["ready"] == 6
    assert_searchable_by_sound(qbd)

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

    assert read_tags(music / "fast.m4a").fields["bpm"] == ["128"]
    assert qbd("undo").status == 0
    for name in ("slow.mp3", "fast.m4a"):
        fields = read_tags(music / name).fields
        assert (fields["bpm"], fields.get("qbd_wrote")) == (["77"], None)


def kept_rejections(folder):
    from qbd_desktop.library.store.database import Store

    store = Store(folder / "library")
    with store.reading() as db:
        query = """SELECT word FROM tag_rejections JOIN tracks USING (recording_id)
                   WHERE title = 'Faster'"""
        words = [word.lower() for (word,) in db.execute(query)]
    store.close()
    return words
