"""The third stage of a search, on arrays alone."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qbd_desktop.features.search.timelines import ear_word
from qbd_desktop.meaning.curves import GOOD
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.query import scoring
from qbd_desktop.meaning.query.parsing import plain_terms


def scored(text, *tracks, mentions=None):
    """Each track is its chance of each word of the text."""
    columns = np.array(tracks, np.float32).T
    parts = [scoring.part_for(t, c, 1) for t, c in zip(plain_terms(text), columns, strict=True)]
    return scoring.score(parts, None, mentions)


def test_one_word_scores_its_chance():
    assert scored("sad", [0.1], [0.83]) == pytest.approx([0.1, 0.83])


def test_the_weakest_word_does_not_cap_the_rest():
    nearly_all, lopsided, none = scored(
        "calm slow piano harp", (0.9, 0.9, 0.9, 0.1), (0.99, 0.02, 0.02, 0.1), (0.1,) * 4
    )
    assert nearly_all > 0.6 and max(lopsided, none) < GOOD


@given(st.lists(st.floats(0.01, 0.99), min_size=1, max_size=4), st.floats(0, 1))
def test_one_more_word_that_fits_as_well_never_lowers_a_score(chances, share):
    words = ["calm", "slow", "piano", "harp", "dark"]
    more = max(chances) + share * (1 - max(chances))
    before = scored(" ".join(words[: len(chances)]), chances)
    assert scored(" ".join(words[: len(chances) + 1]), [*chances, more]) >= before - 1e-5


def test_either_of_two_alternatives_will_do():
    assert scored("jazz or blues", (0.9, 0.01), (0.01, 0.9)) == pytest.approx([0.9, 0.9])


def test_a_purpose_orders_equals_and_overturns_no_clear_lead():
    suited, unsuited, other = scored("punk for sleep", (0.8, 0.6), (0.8, 0.02), (0.4, 0.6))
    assert suited > unsuited > other


def test_degrees():
    chances = [0.02], [0.5], [0.95]
    assert scored("a bit sad", *chances).argmax() == 1
    assert (scored("very sad", *chances) < scored("sad", *chances)).all()
    assert (scored("not too sad", *chances) > scored("not sad", *chances)).all()


def test_medium_tempo_is_neither_slow_nor_fast():
    (term,), fast = plain_terms("medium tempo"), lexicon().profile(lexicon().by_word["fast"])
    traits = np.outer([-2, 0, 0.8, 3], fast / (fast @ fast)).astype(np.float32)
    part = scoring.word_part(term, ear_word(term), np.full(4, 0.5, np.float32), traits)
    assert part.chances.argmax() == 1


def test_a_title_helps_a_track_that_fits_but_cannot_carry_one_that_does_not():
    mentions = np.float32([1, 0, 1])
    titled, plain, unfit = scored(
        "tense dark", (0.4, 0.4), (0.5, 0.5), (0.01, 0.01), mentions=mentions
    )
    assert titled > plain > GOOD > unfit


def test_a_briefs_list_ends_at_a_share_of_the_library_but_never_among_poor_fits():
    scores = np.linspace(0, 0.5, 1000, dtype=np.float32)
    assert 0.05 < (scores >= scoring.least_good(scores, True)).mean() <= 0.1
    assert not (scores / 5 >= scoring.least_good(scores / 5, True)).any()
    assert scoring.least_good(scores, False) == GOOD


def test_a_use_lists_no_sound_of_a_few_seconds():
    most = ear_word(*plain_terms("help me focus")).curve.ceiling * 0.999
    effect, song = most * scoring.musicality(np.ones(2), np.float32([5, 30]))
    assert effect < GOOD < song
