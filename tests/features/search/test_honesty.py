"""A score is a chance: eight orchestral clips and eight of rock, with no theremin among them."""

import numpy as np
import pytest

from qbd_desktop.cli.common import rows_found
from qbd_desktop.features.search.ranking import search
from qbd_desktop.features.tag.proposals import propose
from qbd_desktop.features.teach.examples import add_examples
from qbd_desktop.features.teach.relearning import relearn
from qbd_desktop.features.words.chances import track_words
from qbd_desktop.features.words.describing import describe
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.curves import DOUBTFUL, GOOD
from qbd_desktop.meaning.learning.terms import labels_in, terms_in
from qbd_desktop.meaning.lexicon import lexicon
from tests.music import ROCK
from tests.retagging import blended, retag


@pytest.fixture(scope="module")
def heard(collection, models):
    library = Library(collection / "library", models)
    yield library
    library.store.close()


def find(library, text, **how):
    return search(library, library.catalog(), text, **how)


def chances(library, text):
    found = find(library, text, everything=True)
    values = np.zeros(len(found.catalog))
    values[found.rows] = found.scores
    return values


def reasons(library, text, row):
    return [each.text for each in find(library, text).timed_reasons(library, row)]


def test_a_search_gives_the_score_that_the_cloud_shows(heard):
    for row in (0, 15):
        words = [w for w in describe(heard, heard.catalog(), [row]) if w.source == "lexicon"]
        assert len(words) > 3
        for word in words:
            typed = "vocals" if word.word == "vocal" else word.word
            match = find(heard, typed).match
            if not match.mentions[row]:  # a title counts only in a search
                assert chances(heard, typed)[row] == pytest.approx(word.score, abs=0.005), word


def test_so_it_does_for_a_learnt_word(collection, tmp_path):
    library = blended(collection, tmp_path)
    retag(library, {row: {"genre": []} for row in range(0, 200, 5)})
    relearn(library)
    words, untagged = track_words(library, library.catalog()), np.arange(0, 200, 5)
    column = [word.learnt for word in words.words].index("rock")
    shown = words.chances(untagged).values[:, column]
    assert shown.max() > 0.8 and chances(library, "rock")[untagged] == pytest.approx(
        shown, abs=0.02
    )


@pytest.mark.parametrize("text", ["theremin", "christmas", "sarcastic", "very loud reggaeton"])
def test_an_inferred_word_never_scores_high_and_says_so(heard, text):
    found, word = find(heard, text), text.split()[-1]
    assert chances(heard, word).max() <= DOUBTFUL
    chip = found.chips[-1]
    assert chip.teachable == chip.label == word and chip.is_doubtful and "cannot hear" in chip.note
    assert word not in found.notice  # the chip has said it
    assert not any(word in found.matched(row) for row in found.rows)


def test_the_closest_are_shown_but_not_acted_on(heard):
    found = find(heard, "theremin")
    assert found.are_closest and len(found.rows) and not len(found.good_rows)
    assert not len(rows_found(heard, heard.catalog(), "theremin"))
    assert len(find(heard, "theremin", weaker=True).good_rows) == len(found.rows)


def test_weaker_matches_follow_the_good_ones(heard):
    good, more = find(heard, "sad"), find(heard, "sad", weaker=True)
    assert good.weaker and len(more.rows) == len(good.rows) + good.weaker
    assert more.rows[more.scores >= GOOD].tolist() == good.rows.tolist()


@pytest.mark.parametrize("word", ["drums", "sad", "metal", "vocals"])
def test_no_track_is_good_for_a_word_and_for_its_negation(heard, word):
    assert np.minimum(chances(heard, word), chances(heard, f"not {word}")).max() < GOOD


def test_each_reason_is_the_real_one(scanned):
    catalog = scanned.catalog()
    rock = next(row for row, track in enumerate(catalog.tracks) if track.artist in ROCK)
    bowed = int(find(scanned, "strings").rows[0])
    assert "heard at 0:" in reasons(scanned, "strings", bowed)[0]
    retag(scanned, {rock: {"genre": ["Holiday"], "title": ["Harp"]}})
    relearn(scanned)
    add_examples(scanned, "theremin", yes=catalog.recording_ids[[rock]])
    assert reasons(scanned, "christmas", rock) == ["your tag"]
    assert reasons(scanned, "harp", rock) == ["in the title"]
    assert reasons(scanned, "theremin", rock) == ["your thumb"]
    assert not find(scanned, "theremin").chips[0].teachable


def test_synonyms_in_the_tags_are_written_in_one_spelling(collection, tmp_path):
    library = blended(collection, tmp_path)
    spellings = {"Classical": ["Classical", "Art Music"], "Rock": ["Rock", "Rock Music"]}
    tracks = enumerate(library.catalog().tracks)
    retag(library, {n: {"genre": spellings[t.genre][n % 3 : n % 3 + 1]} for n, t in tracks})
    relearn(library)
    preview = propose(library, library.catalog())
    lines = (line for line in preview.wanted() if preview.field_of(line) == "genre")
    written = {value for line in lines for value in preview.new_values(line)}
    assert len(written) == len(set(map(lexicon().find, written))) > 1


@pytest.mark.parametrize(
    "remark", ["cc standard", "cc_standard", "CC0", "GPLv2", "Public Domain", "Royalty-free"]
)
def test_a_licence_is_no_word(remark):
    assert terms_in(remark) == labels_in(remark) == []
    assert [term.text for term in terms_in(f"wistful, {remark}")] == ["wistful"]
