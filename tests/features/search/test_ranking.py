"""Searching real music: eight orchestral clips from the 1960s and eight of rock."""

import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qbd_desktop.features.scan.scan import scan
from qbd_desktop.features.search.passages import fit_over_time
from qbd_desktop.features.search.ranking import search
from qbd_desktop.features.teach.examples import add_examples
from qbd_desktop.features.words.describing import describe, describe_sounds
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.excerpts import excerpts_of
from qbd_desktop.meaning.curves import GOOD
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.traits import scores, traits_of
from tests.features.search.shelves import TEXTS
from tests.music import ROCK, ffmpeg


@pytest.fixture(scope="module")
def heard(collection, models):
    library = Library(collection / "library", models)
    yield library
    library.store.close()


def find(library, text, *like, **how):
    return search(library, library.catalog(), text, like, finished=True, **how)


def tracks(found):
    return [found.catalog.tracks[row] for row in found.rows]


def row_of(library, title):
    return next(row for row, track in enumerate(library.catalog().tracks) if track.title == title)


def recording_of(library, title):
    return int(library.catalog().recording_ids[row_of(library, title)])


@pytest.mark.parametrize(
    ("text", "is_rock"),
    [
        ("loud guitar rock", True),
        ("aggressive", True),
        ("not calm", True),
        ("calm strings", False),
        ("no drums", False),
        ("-guitar", False),
        (
            "A furious band with heavily distorted electric guitars and a drummer thrashing away",
            True,
        ),
        (
            "A slow orchestral piece with long, sorrowful strings that could close a fantasy film",
            False,
        ),
    ],
)
def test_fitting_tracks_come_first(heard, text, is_rock):
    found = find(heard, text)
    assert [track.artist in ROCK for track in tracks(found)[:3]] == [is_rock] * 3
    assert found.ranked and found.matched(found.rows[0])


def test_weak_matches_are_left_out_unless_everything_is_asked_for(heard):
    everything, good = find(heard, "metal", everything=True), find(heard, "metal")
    assert len(good.rows) < len(everything.rows) == 16
    assert good.rows.tolist() == everything.rows[everything.scores >= GOOD].tolist()
    assert len(find(heard, "metal before 1970", everything=True).rows) == 8


def test_it_says_when_nothing_fits_well(heard):
    assert "Nothing in this library fits well" in find(heard, "female rap").notice
    assert find(heard, "metal").notice == ""


def test_names_mix_with_sounds(heard):
    found = find(heard, "calm aleksi")
    assert {track.artist for track in tracks(found)} == {"Aleksi"}
    assert set(found.matched(found.rows[0])) == {"calm", "Aleksi"}


def test_a_title_made_of_sound_words_comes_first(heard):
    assert tracks(find(heard, "metal madness"))[0].title == "Metal madness"


def test_an_unknown_word_changes_nothing(heard):
    assert tracks(find(heard, "calm asdfgh")) == tracks(find(heard, "calm"))


def test_measured_filters(heard):
    catalog = heard.catalog()
    key = catalog.key(0)
    assert {catalog.key(row) for row in find(heard, f"key:{key}").rows} == {key}
    fast = [row for row in range(16) if round(catalog.bpm(row) or 0) > 110]
    assert fast and find(heard, "bpm:>110").rows.tolist() == fast


def test_more_like_this(heard):
    found = tracks(find(heard, "", recording_of(heard, "chaos_god")))
    assert all(track.artist in ROCK and track.title != "chaos_god" for track in found[:4])
    both = find(heard, "", recording_of(heard, "sad"), recording_of(heard, "love_theme"))
    assert not any(track.artist in ROCK for track in tracks(both)[:4])


def test_slower_means_slower_than_the_example(heard):
    slowness = scores(traits_of(heard.catalog().sounds), lexicon().profile(lexicon().find("slow")))
    example = np.argsort(slowness)[10]
    recording = int(heard.catalog().recording_ids[example])
    assert slowness[find(heard, "like this, but slower", recording).rows[0]] > slowness[example]
    assert slowness[find(heard, "less slow", recording).rows[0]] < slowness[example]


def test_duplicates_fold_and_noise_ranks_last(scanned, music):
    shutil.copy(music / "muldjord/chaos_god.flac", music / "copy.flac")
    ffmpeg("-f", "lavfi", "-i", "anoisesrc", "-t", 8, music / "hiss.wav")
    scan(scanned, [])
    found = find(scanned, "metal")
    (row,) = [row for row in found.rows if found.catalog.tracks[row].title == "chaos_god"]
    assert found.copies(row) == 1
    everything = [track.title for track in tracks(find(scanned, "metal", everything=True))]
    assert everything.count("chaos_god") == 2 and everything[-1] == "hiss"


def test_the_best_passage_is_where_the_words_fit(library, music, tmp_path):
    (tmp_path / "joined").mkdir()
    parts = "-i", music / "Aleksi/love_theme.flac", "-i", music / "muldjord/chaos_god.flac"
    ffmpeg(*parts, "-filter_complex", "concat=v=0:a=1", tmp_path / "joined/both.flac")
    scan(library, [tmp_path / "joined"])
    passage = {text: find(library, text).best_passage(library, 0) for text in ("calm", "metal")}
    assert passage["calm"] < 11 < passage["metal"]
    with library.store.reading() as db:
        detectors = excerpts_of(db, [1]).detectors
    fit, notices = fit_over_time(library, "metal", detectors)
    assert fit[0] < 0.5 < fit[-1] and not notices


def test_taught_words_and_thumbs_count_at_once(scanned):
    best = tracks(find(scanned, "metal"))[0].title
    add_examples(scanned, "metal", no=[recording_of(scanned, best)])
    add_examples(scanned, "Grandma's favourites", yes=[recording_of(scanned, "knolls")])
    assert best not in [track.title for track in tracks(find(scanned, "metal"))]
    words = describe(scanned, scanned.catalog(), [row_of(scanned, best)])
    assert "metal" not in [word.word for word in words]
    found = find(scanned, "grandmas favourites")
    assert (found.chips[0].kind, tracks(found)[0].title) == ("learnt", "knolls")


def test_own_tags_are_found_and_replace_their_synonyms(scanned, music):
    tags = "-metadata", "MOOD=Synth; Sunday Roast"
    ffmpeg("-i", music / "Aleksi/love_theme.flac", "-t", 9, *tags, music / "tagged.flac")
    scan(scanned, [])
    (row,) = scanned.catalog().rows_at(music / "tagged.flac")
    for text in ("sunday roast", "synthesizer", 'mood:"sunday roast"'):
        assert find(scanned, text).rows[0] == row
    words = {word.word.lower(): word.source for word in describe(scanned, scanned.catalog(), [row])}
    assert words["synth"] == words["sunday roast"] == "tag" and "synthesizer" not in words


def test_a_cloud_does_not_depend_on_the_rest_of_the_library(heard):
    catalog, row = heard.catalog(), row_of(heard, "chaos_god")
    words = describe(heard, catalog, [row])
    alone = describe_sounds(catalog.sounds.take([row]))
    assert {w.word: w.score for w in words} == pytest.approx({w.word: w.score for w in alone})
    assert "metal" in [word.word for word in words[:10]]


@given(text=TEXTS, finished=st.booleans(), like=st.lists(st.integers(1, 20), max_size=2))
def test_no_text_is_an_error(heard, text, finished, like):
    found = search(heard, heard.catalog(), text, like, finished=finished)
    assert ((found.scores >= 0) & (found.scores <= 1)).all()
    assert (np.diff(found.scores) <= 0).all() and len(set(found.rows)) == len(found.rows)
    for row in found.rows[:1]:
        assert found.best_passage(heard, row) >= 0 and all(found.matched(row))
