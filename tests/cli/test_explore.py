from pathlib import Path

import pytest

from tests.music import ORCHESTRAL, ROCK

REVIEW = "Loud guitars and fast drums.\r\nThey met at a café in Ohio.\r\n"


def artist(line):
    return Path(line["path"]).parent.name


def test_axes_are_made_kept_and_removed(qbd):
    assert qbd("axes", "--add", "calm").status == 0
    assert qbd("axes", "--add", "dark", "bright").status == 0
    assert qbd("axes", "--remove", "Slow").status == 0
    pairs = [(line["low"], line["high"]) for line in qbd("axes", "--json").lines]
    assert (pairs[0], pairs[-2][0], pairs[-1]) == (("quiet", "loud"), "calm", ("dark", "bright"))
    assert ("slow", "fast") not in pairs


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["axes", "--add", "LOUD", "quiet"], "already"),
        (["axes", "--add", "calm", "relaxed"], "not opposites"),
        (["axes", "--add", "calm", "qzxv"], "does not know"),
        (["axes", "--add", "piano"], "no opposite"),
        (["axes", "--remove", "qzxv"], "No axis"),
        (["map"], "nothing to map"),
        (["basis"], "at least two"),
        (["review", "nowhere.mp3"], "not in the library"),
        (["similar", "--artist", "Nobody"], "no artist called"),
        (["trim", "nowhere.txt"], "Cannot read"),
    ],
)
def test_a_refusal_names_its_cause(qbd, arguments, cause):
    done = qbd(*arguments)
    assert done.status != 0
    assert cause in done.err


def test_axes_sort_and_narrow(scanned, qbd):
    lines = qbd("axes", "--sort", "loud", "--json").lines
    places = [line["places"]["quiet–loud"] for line in lines]
    assert places == sorted(places, reverse=True)
    assert all(artist(line) in ROCK for line in lines[:4])
    loud = qbd("axes", "--where", "loud=60..", "--json").lines
    assert 0 < len(loud) == sum(round(place) >= 60 for place in places) < 16


def test_the_map_parts_rock_from_orchestras(scanned, qbd):
    regions, places = qbd("map", "--json").lines, qbd("map", "--places", "--json").lines
    assert sum(region["tracks"] for region in regions) == len(places) == 16
    (metal,) = {line["region"] for line in places if artist(line) == "muldjord"}
    assert {"metal", "rock", "hard rock", "loud", "punk"} & set(regions[metal - 1]["words"])
    assert all(artist(line) in ROCK for line in qbd("map", "--region", metal, "--json").lines)
    assert len(qbd("map", "--axes", "sad", "loud", "--json").lines) == 16


def test_the_basis_describes_a_track(scanned, music, qbd):
    words = [line["word"] for line in qbd("basis", "--size", 4, "--json").lines]
    (line,) = qbd("basis", "--size", 4, music / "Aleksi/sad.ogg", "--json").lines
    assert list(line["basis"]) == words
    assert len(words) == 4


@pytest.mark.parametrize("level", ["--album", "--artist"])
def test_one_orchestra_is_most_like_the_other(scanned, qbd, level):
    (line,) = qbd("similar", level, "bjork onn", "--json").lines
    assert line["tracks"] == 4
    assert line["words"]
    assert artist(line["similar"][0]) == "Aleksi"
    assert line["similar"][0]["both_sound"]


def test_reviews_follow_the_sound(scanned, music, qbd):
    (rock,) = qbd("review", music / "muldjord/chaos_god.flac", "--json").lines
    assert "metal" in rock["review"]
    assert "It lasts 0:12" in rock["review"]
    assert "sections" in rock["review"]
    (album,) = qbd("review", music / next(iter(ORCHESTRAL)), "--json").lines
    assert album["review"].startswith("4 tracks, 0:48 in all.")
    assert "metal" not in album["review"]


def test_a_review_of_a_missing_file_claims_no_structure(scanned, music, qbd):
    (music / "Aleksi/sad.ogg").unlink()
    done = qbd("review", music / "Aleksi/sad.ogg")
    assert (done.status, "It lasts" in done.out, "section" in done.out) == (0, True, False)
    assert "structure is left out" in done.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_trimming_needs_no_library(qbd, tmp_path, encoding):
    (path := tmp_path / "review.txt").write_bytes(REVIEW.encode(encoding))
    assert qbd("trim", path).out == "Loud guitars and fast drums.\n"
    lines = qbd("trim", path, "--threshold", 0, "--json").lines
    assert [(line["sentence"], line["kept"]) for line in lines][1] == (REVIEW.splitlines()[1], True)


def test_an_untagged_library_says_why_it_has_no_ratings_or_odd_ones(scanned, qbd):
    (line,) = qbd("ratings", "--json").lines
    assert not line["offered"]
    assert "needs 20 tracks" in line["verdict"]
    assert "No track" in qbd("odd").err
