from collections import Counter

import numpy as np
import pytest

from qbd_desktop.meaning.lexicon import KINDS, lexicon, profile_of_phrase
from qbd_desktop.meaning.query.parsing import plain_terms
from qbd_desktop.meaning.sentence_bridge import bridge
from qbd_desktop.meaning.traits import TRAITS, reference, table_rows


def test_it_has_every_kind():
    assert {entry.kind for entry in lexicon().entries} == set(KINDS)


@pytest.mark.parametrize(
    ("twin", "word"), [("joyful", "happy"), ("furious", "angry"), ("tranquil", "serene")]
)
def test_a_twin_is_a_synonym(twin, word):
    assert [term.entry.word for term in plain_terms(twin)] == [word]


def test_no_word_is_listed_twice():
    listed = Counter(word for entry in lexicon().entries for word in (entry.word, *entry.synonyms))
    assert [word for word, times in listed.items() if times > 1] == []


def test_each_word_has_a_profile_of_its_own():
    cells = [row[3] for kind in KINDS for row in table_rows(f"lexicon/{kind}s.txt")]
    assert len(set(cells)) == len(cells)


def test_profiles_have_unit_spread():
    profiles = lexicon().profiles
    assert np.allclose(((profiles @ reference().correlation) * profiles).sum(axis=1), 1, atol=1e-3)


def test_opposites_exist_and_point_the_other_way():
    words = lexicon()
    opposed = [entry for entry in words.entries if entry.opposite]
    others = words.profiles_of([words.by_word[entry.opposite] for entry in opposed])
    correlations = ((words.profiles_of(opposed) @ reference().correlation) * others).sum(axis=1)
    assert [e.word for e, each in zip(opposed, correlations, strict=True) if each > 0.05] == []


def test_the_parser_reaches_every_entry_by_its_word():
    lost = [
        entry.word
        for entry in lexicon().entries
        if [(term.entry, term.negated) for term in plain_terms(entry.word)] != [(entry, False)]
    ]
    assert lost == []


@pytest.mark.parametrize(
    ("typed", "word"),
    [("Hip Hop", "hip-hop"), ("R&B", "r&b"), ("violins", "violin"), ("Pop/Rock", "pop/rock")],
)
def test_spelling_does_not_matter(typed, word):
    assert lexicon().find(typed).word == word


def test_a_style_knows_its_genres():
    assert lexicon().ancestors(lexicon().find("bebop"))[-1].word == "jazz"


def test_a_phrase_has_a_profile_only_if_all_its_parts_do():
    assert profile_of_phrase("sad/lonely").shape == (len(TRAITS),)
    assert profile_of_phrase("sad/asdfgh") is None
    assert profile_of_phrase("") is None


def test_the_bridge_was_rebuilt_after_the_last_change():
    assert set(bridge()["words"].tolist()) == set(lexicon().by_word)
    assert bridge()["weights"].shape[1] == len(TRAITS)
