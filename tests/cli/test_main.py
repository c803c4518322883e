from pathlib import Path

import pytest

from qbd_desktop.cli.main import parse
from tests.music import write_tone


def test_options_may_stand_anywhere():
    options = parse(["--json", "scan", "a", "--workers", "2", "b", "--library", "L"])
    assert (options.folders, options.workers) == ([Path("a"), Path("b")], 2)
    assert options.json and options.library == Path("L")


def test_a_double_dash_protects_what_follows():
    options = parse(["--library", "L", "scan", "--", "-guitar", "--json"])
    assert options.folders == [Path("-guitar"), Path("--json")] and not options.json


def test_no_command_or_a_folder_opens_the_window(tmp_path):
    assert parse([]).command == "window"
    assert parse(["--library", "L", str(tmp_path)]).folders == [tmp_path]


def test_a_misspelt_command_lists_the_real_ones(capsys):
    with pytest.raises(SystemExit):
        parse(["serach", "calm"])
    assert "search" in capsys.readouterr().err


def test_an_expected_failure_is_one_line(qbd, tmp_path):
    result = qbd("scan", tmp_path / "no\nwhere")
    assert result.status == 1 and result.err.count("\n") == 1 and "cannot be found" in result.err


def test_scan_tracks_problems_and_folders(qbd, tmp_path):
    root = tmp_path / "music"
    good = write_tone(root / "good.wav", seconds=2)
    (root / "bad.mp3").touch()
    scanned = qbd("scan", root, "--json")
    assert scanned.status == 0
    assert scanned.lines == [{"ready": 1, "waiting": 0, "offline": 0, "failed": 1}]
    bad, heard = qbd("tracks", "--json").lines
    assert (bad["state"], heard["title"], heard["duration"]) == ("failed", "good", 2)
    assert bad["reason"] in qbd("problems").out
    good.unlink()
    retried = qbd("problems", "--retry", "--json").lines
    assert [line["state"] for line in retried] == ["failed", "offline"]
    assert len(qbd("problems", "--forget-missing", "--json").lines) == 1
    assert qbd("folders", "--json").lines == [{"path": str(root), "excluded": False}]
    assert qbd("folders", "--remove", root).out == qbd("tracks").out == ""
