"""`qbd rate`, `history` and `never-in-mixes`, and the history in other commands."""

import csv
import time
from pathlib import Path

import numpy as np
import pytest

from qbd_desktop.features.explore.autoplay import similar_track
from qbd_desktop.features.history.listening import Listen, keep_listen
from qbd_desktop.features.scan.scan import scan
from qbd_desktop.library.store.folders import remove_folder
from qbd_desktop.library.store.history import Imported, add_imported
from qbd_desktop.tags.reading import read_tags


def found(qbd, words):
    (line,) = qbd("--json", "search", "--", words).lines
    return [result["path"] for result in line["results"]]


def stars(qbd):
    return {Path(t["path"]).stem: t["rating"] for t in qbd("--json", "tracks").lines if t["rating"]}


def test_stars_follow_a_move_are_backed_up_and_reach_files_only_when_written(
    qbd, scanned, music, tmp_path
):
    one, two, three = (Path(track.path) for track in scanned.catalog().tracks[:3])
    before = one.read_bytes()
    qbd("edit", two, three, "--set", "rating=2", "--apply")
    assert qbd("rate", one, "--stars", 4).status == qbd("rate", two, "--stars", 0).status == 0
    assert stars(qbd) == {one.stem: 4, three.stem: 2} and one.read_bytes() == before
    assert found(qbd, "my favourites") == [str(one)]
    qbd("backup", backup := tmp_path / "kept.qbdbackup")
    qbd("rate", "--undo")
    assert stars(qbd) == {one.stem: 4, two.stem: 2, three.stem: 2}
    qbd("restore", backup)
    qbd("edit", one, two, three, "--set", "rating=library", "--apply")
    written = [read_tags(path).fields.get("rating") for path in (one, two, three)]
    assert written == [["4"], None, ["2"]]
    qbd("undo")
    assert "rating" not in read_tags(one).fields
    qbd("edit", one, two, "--set", "rating=1", "--apply")
    assert stars(qbd) == {one.stem: 1, two.stem: 1, three.stem: 2}
    qbd("undo")
    one.rename(music / f"moved{one.suffix}").touch()
    scan(scanned, [])
    assert stars(qbd) == {"moved": 4, three.stem: 2}
    assert "not in the library" in qbd("rate", two, tmp_path / "no.mp3", "--stars", 1).err


def test_a_play_is_half_of_a_track_or_four_minutes(scanned):
    def is_play(duration, *stretches):
        listen = Listen(scanned.catalog().tracks[0]._replace(duration=duration))
        for stretch in stretches:
            listen.hear(*stretch)
        return listen.is_play

    assert is_play(200, (0, 60), (150, np.inf)) and is_play(3600, (100, 340))
    assert not is_play(200, (0, 99)) and not is_play(200, *[(0, 30)] * 9)
    assert not is_play(None, (0, np.inf))


def test_the_log_is_searched_exported_and_cleared(qbd, scanned, music, tmp_path):
    tracks, now = (catalog := scanned.catalog()).tracks, time.time()
    for track, end in ((tracks[0], 12), (tracks[1], 2)):
        keep_listen(scanned.store, catalog, Listen(track, [(0, end)], now))
    old = [Imported(tracks[row], plays=row, last_played=now - 4e7) for row in (2, 3, 9)]
    add_imported(scanned.store, "itunes", old)
    paths = [track.path for track in tracks]
    assert found(qbd, "most played") == [paths[9], paths[3]]
    assert found(qbd, "played today") == found(qbd, "plays:1") == paths[:1]
    assert found(qbd, "skipped") == paths[1:2]
    assert len(found(qbd, "unplayed")) == 12 and len(found(qbd, "not heard in ages")) == 15
    keep_listen(scanned.store, catalog, Listen(tracks[0], [(0, 12)], 1_686_000_000))
    assert found(qbd, "played in 2023") == found(qbd, "played once this year") == paths[:1]
    assert found(qbd, "skipped today") == paths[1:2]
    assert found(qbd, "last played in 2023") == found(qbd, "skipped in 2023") == []

    qbd("edit", paths[0], "--set", "label==Verve", "isrc=USABC2600001", "--apply")
    qbd("history", "--export", saved := tmp_path / "log.csv")
    _, play, skip = csv.DictReader(saved.read_text("utf-8-sig").splitlines())
    assert (play["publisher"], play["isrc"]) == ("'=Verve", "USABC2600001")
    assert (float(play["seconds_played"]), skip["counted_as"]) == (12, "skip")
    assert not qbd("--json", "history", "--since", "2999-01-01").lines
    remove_folder(scanned.store, music)
    assert qbd("--json", "history").lines[0]["title"] == tracks[0].title
    assert qbd("history", "--export", saved, "--clear").status == 0
    assert qbd("history", "--export", saved).status == 0 and len(saved.read_text().split()) == 1
    assert qbd("history", "--undo").status == 0 and len(qbd("--json", "history").lines) == 3
    assert qbd("history", "--clear").status == qbd("history", "--clear").status == 0
    assert qbd("history", "--undo").status == 1


@pytest.mark.parametrize("more", [(), ("title=New",)])
def test_typing_the_stars_that_the_tag_has_replaces_those_of_the_library(qbd, scanned, more):
    song = Path(scanned.catalog().tracks[0].path)
    qbd("edit", song, "--set", "rating=2", "--apply")
    qbd("rate", song, "--stars", 5)
    before = song.read_bytes()
    assert "(other stars in QBD) -> 2" in qbd("edit", song, "--set", "rating=2", *more).out
    assert qbd("edit", song, "--set", "rating=2", *more, "--apply").status == 0
    assert stars(qbd) == {song.stem: 2} and (song.read_bytes() != before) == bool(more)
    assert "already" in qbd("edit", song, "--set", "rating=2").err
    qbd("undo")
    assert stars(qbd) == {song.stem: 5} and song.read_bytes() == before


def test_mixes_leave_out_the_standing_search(qbd, scanned):
    tracks = scanned.catalog().tracks
    qbd("edit", tracks[0].path, "--set", "genre=Christmas", "--apply")
    (line,) = qbd("--json", "never-in-mixes", "christmas or year:1962 or 2002").lines
    banned = {tracks[0].path} | {track.path for track in tracks if track.year in (1962, 2002)}
    assert len(banned) <= line["tracks"] < 10
    for bad in ("bpm:fast", "qzxjv", "christmas or", "length:<20", "the"):
        assert qbd("never-in-mixes", bad).status == 1, bad
    assert qbd("--json", "never-in-mixes").lines == [line]

    journey = {t["path"] for t in qbd("--json", "journey", "calm", "loud", "--minutes", 5).lines}
    (like,) = qbd("--json", "similar", tracks[2].path, "--limit", 99).lines
    similar = {each["path"] for each in like["similar"]}
    catalog, played = scanned.catalog(), [tracks[2].id]
    while following := similar_track(scanned, catalog, played):
        played.append(following)
    autoplayed = set(catalog.tracks.values("path", catalog.rows_of(played[1:])))
    (alike,) = qbd("--json", "search", "--like", tracks[2].path, "--weaker").lines
    more = {each["path"] for each in alike["results"]}
    assert all(picked and not picked & banned for picked in (journey, similar, autoplayed, more))
    assert "Never in Mixes" in alike["notices"][0]
    assert qbd("--json", "search", "year:1962", "--like", tracks[0].path).lines[0]["results"]
    assert qbd("--json", "never-in-mixes", "--clear").lines == [{"query": None, "tracks": 0}]
    assert qbd("--json", "never-in-mixes", "--undo").lines == [line]
    assert [qbd("never-in-mixes", "--undo").status for _ in "ab"] == [0, 1]
