import threading

import pytest

from qbd_desktop.features.lyrics.subjects import read_for_meaning
from qbd_desktop.features.scan.listing import list_files
from qbd_desktop.features.search.ranking import search
from qbd_desktop.runtime.progress import unwatched
from tests.songs import SEA, TRAIN, add_lyrics


@pytest.fixture
def ask(scanned):
    names = add_lyrics(scanned)
    list_files(scanned.store)
    read_for_meaning(scanned, unwatched, threading.Event())

    def asked(text):
        results = search(scanned, scanned.catalog(), text)
        results.names = [names.get(results.catalog.tracks[row].path) for row in results.good_rows]
        return results

    return asked


def test_a_line_is_found_however_it_is_misheard_and_is_played_from(ask, scanned):
    for text in (
        'lyrics:"the whistle blows across the frozen plain"',
        "lyrics:the wissel blows a cross the frozen plane",
        '"The whistle goes across a frozen plain"',
    ):
        results = ask(text)
        assert results.names == ["train"], text
        (reason,) = results.timed_reasons(scanned, results.rows[0])
        assert str(reason) == f"“{TRAIN[1]}” at 0:03"
        assert results.best_passage(scanned, results.rows[0]) == 2.5
    assert ask(f'lyrics:"{SEA[0]} {SEA[1]}"').scores[0] == 1
    assert ask('lyrics:"purple monkeys eat my homework daily"').names == []
    assert ask('lyrics:"*\\ NEAR( OR"').names == []
    assert "No lyrics yet for 12 tracks." in results.notice


def test_a_line_needs_no_quotes(ask):
    assert ask(TRAIN[1]).names == ["train"]
    assert ask("the whistle goes across a frozen plain").names[0] == "train"
    assert ask("wind and water deep and wide").names[0] == "sea"  # nearly all words for sounds
    assert ask(f"{SEA[0]} before 1900").names == []
    assert not any(term.sung for term in ask("a slow song with strings").query.terms)


def test_lyrics_as_a_filter(ask):
    assert sorted(ask("lyrics:*").names) == ["french", "home", "sea", "train"]
    assert ask("lyrics:none").names == [None] * 12
    assert sorted(ask("lyrics:* -lyrics:whistle").names) == ["french", "home", "sea"]
    assert sorted(ask("lyrics:whistle or lyrics:harbour").names) == ["sea", "train"]


def test_quoted_sounds_are_still_sounds(ask):
    assert [term.label for term in ask('"slow jazz"').query.terms] == ["slow", "jazz"]


def test_subjects_match_by_meaning_and_mix_with_the_rest(ask):
    assert ask("songs about the ocean").names == ["sea"]
    assert ask("songs about railways").names == ["train"]
    assert ask("songs about leaving home").names[0] == "home"
    assert ask("songs about tax accountants").names == []
    assert ask("songs about the sea, before 1900").names == []
    chips = ask("calm songs about the end of the world, before 1990").chips
    assert [chip.label for chip in chips] == ["calm", "about the end of the world", "before 1990"]


def test_languages(ask):
    for text in ("language:french", "language:fr", "in French", "french songs", "sung in french"):
        assert ask(text).names == ["french"], text
    assert len(ask("in English").names) == 3
    assert ask("language:german").names == [None]  # by its tag alone
    assert ask("french rap").chips[0].label == "in French"
    assert not ask("french horn").query.filters
    assert "language:french" in ask("language:klingon").notice
