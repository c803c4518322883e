from itertools import combinations

import pytest

from qbd_desktop.features.search.narrowing import narrowed, narrowing_words
from qbd_desktop.features.search.ranking import search
from qbd_desktop.features.words.chances import track_words
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.chances import SHOWN
from qbd_desktop.meaning.lexicon import lexicon
from tests.benchmarks.synthetic import build


@pytest.fixture(scope="module")
def large(collection, models, tmp_path_factory):
    library = Library(build(collection / "library", tmp_path_factory.mktemp("large"), 300), models)
    yield library
    library.store.close()


def ask(library, text, **options):
    return search(library, library.catalog(), text, **options)


@pytest.mark.parametrize("text", ["", "strings", "slow, no vocals"])
def test_each_word_is_new_and_splits_the_results(large, text):
    results, words = ask(large, text), track_words(large, large.catalog())
    offered = narrowing_words(results)
    assert 2 <= len(offered) <= 6
    chances = words.chances(results.rows).backed()
    columns = {word.text: column for column, word in enumerate(words.words)}
    for word, requirement, negation in offered:
        assert 0.1 < (chances[:, columns[word]] >= SHOWN).mean() < 0.9
        for addition, is_negated in ((requirement, False), (negation, True)):
            *before, added = ask(large, narrowed(text, addition)).query.terms
            assert len(before) == len(results.query.terms)
            assert added.is_sound and added.negated == is_negated
    texts = [each.word for each in offered] + [term.label for term in results.query.terms]
    for one, other in combinations(filter(None, map(lexicon().find, texts)), 2):
        assert one != other and one.opposite != other.word and other.opposite != one.word
    for one, other in combinations((set(each.word.split()) for each in offered), 2):
        assert not (one <= other or other <= one)


@pytest.mark.parametrize("text", ["asdfgh", "theremin", "45 minutes from calm to loud"])
def test_only_good_matches_are_narrowed(large, text):
    assert narrowing_words(ask(large, text)) == []


@pytest.mark.parametrize("text", ["strings", "theremin", "slow, sad piano"])
def test_weaker_matches_are_those_not_yet_listed(large, text):
    results = ask(large, text)
    assert len(results.rows) + results.weaker == len(ask(large, text, weaker=True).rows)


def test_the_command_gives_the_words_and_says_each_doubt_once(scanned, qbd):
    (answer,) = qbd("search", "--json", "year:1900..2100").lines
    assert ", ".join(answer["narrow"]) in qbd("search", "year:1900..2100").err
    assert answer["narrow"]
    assert "narrow" not in qbd("search", "--json", "--limit", 0, "calm").lines[0]
    said = qbd("search", "pinao, dusty, asdfgh")
    assert "[pinao → piano?] [dusty?]" in said.err and said.err.count("asdfgh") == 1
    assert "inferred" not in said.out
