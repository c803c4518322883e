import shutil
from pathlib import Path

import pytest

from tests.music import ROCK


def artists(line):
    return [hit["artist"] for hit in line["results"]]


def test_search(qbd, scanned):
    (line,) = qbd("search", "loud", "--json", "guitar", "--limit", 3).lines
    assert line["query"] == "loud guitar"
    assert len(line["results"]) == 3 and set(artists(line)) <= set(ROCK)
    assert Path(line["results"][0]["path"]).is_file()
    plain = qbd("search", "--", "-guitar", "asdfgh")
    assert "[-guitar]" in plain.err and "does not know “asdfgh”" in plain.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_line_of_a_file_gets_its_answer(qbd, scanned, tmp_path, encoding):
    queries = ["calm", "", "asdfgh", '"', "björk\u2028slow", "x" * 3000, "year:2001"]
    (tmp_path / "q.txt").write_bytes("".join(f"{q}\r\n" for q in queries).encode(encoding))
    lines = qbd("search", "--json", "--limit", 0, "--queries", tmp_path / "q.txt").lines
    assert [line["query"] for line in lines] == queries
    assert [len(line["results"]) for line in lines] == [16, 16, 16, 16, 4, 16, 2]


def test_a_query_over_the_limit_is_a_failure(qbd, tmp_path):
    (queries := tmp_path / "q.txt").write_text("calm\n" + (long := "x" * 2001))
    for arguments in (
        ["search", long, "--playlist", tmp_path / "out.m3u8"],
        ["search", "--queries", queries],
        ["export", tmp_path / "out.m3u8", "--query", long],
    ):
        done = qbd(*arguments)
        assert done.status == 1 and "2,000 characters" in done.err
    assert not (tmp_path / "out.m3u8").exists()


def test_an_outside_example_ranks_as_the_same_music_inside(qbd, scanned, music, tmp_path):
    inside = music / "muldjord/chaos_god.flac"
    outside = shutil.copy(inside, tmp_path / "outside.flac")
    (by_inside,) = qbd("search", "--json", "--like", inside).lines
    (by_outside,) = qbd("search", "--json", "--like", outside).lines
    paths = [[hit["path"] for hit in line["results"]] for line in (by_inside, by_outside)]
    assert paths[1] == [str(inside), *paths[0]]


def test_saved_searches_stay_current(qbd, scanned, music):
    first = qbd("search", "--json", "aleksi", "--save", "His").lines[0]
    assert qbd("saved", "--json").lines[0].items() >= {"name": "His", "query": "aleksi"}.items()
    qbd("folders", "--exclude", music / "Aleksi")
    assert len(first["results"]) == 4
    assert qbd("search", "--json", "--saved", "His").lines[0]["results"] == []
    assert qbd("saved", "--json", "--delete", "His").lines == []


def test_playlist(qbd, scanned, tmp_path):
    qbd("search", "aleksi", "--playlist", tmp_path / "his.m3u8", "--relative")
    entries = [line for line in (tmp_path / "his.m3u8").read_text().splitlines() if line[0] != "#"]
    assert len(entries) == 4 and all(entry.startswith("music/Aleksi/") for entry in entries)


def test_describe(qbd, scanned, music, tmp_path):
    inside = music / "muldjord/chaos_god.flac"
    outside = shutil.copy(inside, tmp_path / "outside.flac")
    first, second = qbd("describe", "--json", inside, outside).lines
    assert first["path"] == str(inside) and first["words"] == second["words"]
    scores = [word["score"] for word in first["words"]]
    assert len(scores) >= 10 and scores == sorted(scores, reverse=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["search"], "Say what to search for"),
        (["search", "--saved", "nothing"], "no saved search"),
        (["search", "--like", "missing.mp3"], "missing.mp3 is not a file"),
        (["search", "--queries", "missing.txt"], "Cannot read missing.txt"),
        (["search", "calm", "--relative"], "needs --playlist"),
        (["search", "calm", "--playlist", "song.mp3"], "name of a music file"),
        (["describe", __file__], "test_searching.py"),
    ],
)
def test_mistakes_get_one_line(qbd, library, arguments, message):
    answer = qbd(*arguments)
    assert answer.status == 1 and message in answer.err.splitlines()[-1]
