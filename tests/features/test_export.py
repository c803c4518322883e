import csv
import io
import json

import numpy as np
import pytest

from qbd_desktop.features import export
from qbd_desktop.features.scan.listing import relist
from tests.tags.samples import write


@pytest.mark.parametrize("title", ["=1+1", "-2+3", "@SUM(A1)", 'a;=1+1,"b"\nc'])
def test_csv_is_safe_in_a_spreadsheet(qbd, scanned, music, tmp_path, title):
    song = music / "muldjord" / "chaos_god.flac"
    write(song, {"title": [title]}, typed=[title])
    relist(scanned.store, [song])
    assert qbd("export", tmp_path / "out.CSV").status == 0
    with open(tmp_path / "out.CSV", encoding="utf-8-sig", newline="") as file:
        rows = {row["path"]: row for row in csv.DictReader(file)}
    row = rows[str(song)]
    assert (len(rows), row["title"]) == (16, title if title[0] == "a" else f"'{title}")
    assert len(row["words"].split(";")) == len(row["scores"].split(";")) > 5


def test_columns_stay_where_release_0_2_had_them(qbd, scanned):
    headings = next(csv.reader(qbd("export", "--format", "csv").out.splitlines()))
    places = {name: headings.index(name) for name in ("scores", "label", "format", "tuning")}
    assert places == {"scores": 18, "label": 26, "format": 36, "tuning": 46}


def test_json_and_playlists(qbd, scanned, music, tmp_path):
    qbd("export", tmp_path / "out.json", "--query", "artist:muldjord")
    records = json.loads((tmp_path / "out.json").read_text())
    assert records == qbd("--json", "export", "--query", "artist:muldjord").lines
    assert len(records) == 4
    for record in records:
        scores = [word["score"] for word in record["words"]]
        assert scores == sorted(scores, reverse=True)
    assert any(word["word"] == "Metal" for record in records for word in record["words"])
    assert qbd("export", "--format", "m3u8", "--limit", 2).out.count(str(music)) == 2


@pytest.mark.parametrize("kind", ["csv", "json"])
def test_several_processes_write_what_one_does(scanned, monkeypatch, kind):
    def written(cores):
        catalog = scanned.catalog()
        rows = np.arange(len(catalog))[::-1]
        export.write_export(out := io.StringIO(), kind, scanned, catalog, rows, cores)
        return out.getvalue()

    monkeypatch.setattr(export, "_BLOCK", 2)
    monkeypatch.setattr(export, "_BLOCKS_WORTH_A_PROCESS", 1)
    assert written(3) == written(1)
    assert written(1).count("ready") == scanned.catalog().heard.sum() > 6


def test_tracks_that_go_during_an_export_leave_the_others_in_order(scanned, monkeypatch):
    catalog = scanned.catalog()
    rows = np.arange(len(catalog))
    kept = catalog.tracks.values("path", rows[1:])
    with scanned.store.writing() as db:
        db.execute("DELETE FROM tracks WHERE id = ?", (int(catalog.ids[0]),))
    monkeypatch.setattr(export, "_BLOCK", 1)
    export.write_export(out := io.StringIO(), "json", scanned, catalog, rows, cores=2)
    assert [record["path"] for record in json.loads(out.getvalue())] == kept


def test_a_music_file_is_never_the_target(qbd, scanned, music):
    song = music / "muldjord" / "chaos_god.flac"
    old = song.read_bytes()
    assert qbd("export", song).status == qbd("export", song, "--format", "csv").status == 1
    assert song.read_bytes() == old
