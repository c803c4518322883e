"""How a search's results differ: the few words that best split them, and what sets each apart."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from qbd_desktop.features.search.context import SearchContext
from qbd_desktop.features.search.reasons import Reason, matched_words
from qbd_desktop.features.search.resolve.resolving import resolve
from qbd_desktop.features.search.results import Moments, Results
from qbd_desktop.features.words.chances import TrackWords, track_words
from qbd_desktop.library.catalog.sampling import distinct_rows, sample_of
from qbd_desktop.meaning.chances import LIKELY, SHOWN, Flags, Word
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.query.objects import Term
from qbd_desktop.meaning.query.parsing import parse
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.runtime.memo import memo

MOST_WORDS = 6
_FEWEST_RESULTS, _SAMPLE = 10, 400
_LEAST_SHARE = 0.15  # of the results, on each side of a word
# Correlations, of either sign, at which two words say the same.
_ALIKE_HERE, _ALIKE_ANYWHERE = 0.7, 0.85
_FIRST_PAGE, _SMALL_SAMPLE, _MOST_RESULTS = 20, 60, 0.6
_MOST_SAID, _LEAST_LEAD = 3, 0.2  # a word's chance, over its mean among the results


class NarrowingWord(NamedTuple):
    word: str
    requirement: str  # the text to add for it
    negation: str  # "no piano", or "not sad"


def narrowing_words(results: Results) -> list[NarrowingWord]:
    """Best first. Each splits the results in a way that the words before it do not."""
    journey, catalog = results.query.journey, results.catalog
    rows = sample_of(distinct_rows(catalog, results.good_rows), _SAMPLE)
    # A word that is added to a route would describe its end, which is not what is listed.
    if len(rows) < _FEWEST_RESULTS or (journey and len(journey.stops) > 1):
        return []
    words = track_words(results.match.context.library, catalog)
    chances = words.chances(rows).backed()
    is_open = np.abs((chances >= SHOWN).mean(axis=0) - 0.5) <= 0.5 - _LEAST_SHARE
    is_open &= ~_asked_for(words, results)
    covariance = np.cov(chances, rowvar=False)
    variance, unexplained, found = covariance.diagonal(), covariance.copy(), list[NarrowingWord]()
    while is_open.any() and len(found) < MOST_WORDS:
        best = int(np.where(is_open, unexplained.diagonal(), -1).argmax())
        word, own = words.words[best], _parts_of_each(words)[best]
        negation = Term(word.text, word.kind, negated=True).wording
        found.append(NarrowingWord(word.text, _requirement(word, results.match.context), negation))
        is_open &= ~_says_the_same(words, word)
        is_open &= [not own <= each for each in _parts_of_each(words)]
        is_open &= covariance[best] ** 2 < _ALIKE_HERE**2 * variance * variance[best]
        unexplained -= np.outer(unexplained[best], unexplained[best]) / unexplained[best, best]
    return found


def distinctions(results: Results, moments: Moments) -> dict[int, str]:
    """By row: the matches that most results lack, and then words that few of them have."""
    words = track_words(results.match.context.library, results.catalog)
    top = results.rows[:_FIRST_PAGE]
    uses = Counter(_gist(reason) for row in top.tolist() for reason in results.reasons(row))
    shared = {said for said, number in uses.items() if number >= max(_MOST_RESULTS * len(top), 2)}
    rows = np.array(list(moments), np.intp)
    usual = words.chances(sample_of(results.rows, _SMALL_SAMPLE)).values.mean(axis=0)
    usual[_asked_for(words, results)] = 1
    claimed, texts = words.claimed(words.of_each(rows, LIKELY)), {}
    for place, (row, (_, reasons)) in enumerate(moments.items()):
        own = [r for r in reasons if r.term.when or r.line or _gist(r) not in shared]
        leads = sorted((usual[column] - chance, column) for column, chance, _ in claimed.of(place))
        rare = [words.words[column].text for lead, column in leads if lead <= -_LEAST_LEAD]
        # If nothing else tells it apart, the time at which a word is heard does.
        own = own if rare else own or [reason for reason in reasons if reason.seconds is not None]
        matched = matched_words(results.query, own, with_chances=False)
        room = _MOST_SAID - (len(own) if matched else 0)
        texts[row] = ", ".join(filter(None, (matched, *rare[: max(room, 0)])))
    return texts


def narrowed(text: str, addition: str) -> str:
    return ", ".join(filter(None, (text.rstrip(", "), addition)))


def _requirement(word: Word, context: SearchContext) -> str:
    """In quotes, since a bare word only reorders the list, unless they would make it a name."""
    quoted = f'"{word.text}"'
    terms = resolve(parse(quoted, finished=True), context).terms
    return quoted if len(terms) == 1 and terms[0].is_sound else word.text


def _gist(reason: Reason) -> str:
    return str(reason._replace(seconds=None, line=""))


def _asked_for(words: TrackWords, results: Results) -> Flags:
    found = np.zeros(len(words.words), bool)
    for asked in results.match.words.values():
        found |= _says_the_same(words, asked.word)
    return found


def _parts(word: Word) -> set[str]:
    return set(key_of(word.name).split())


@memo()
def _parts_of_each(words: TrackWords) -> list[set[str]]:
    return list(map(_parts, words.words))


@memo(key=lambda words, word: (word.name, word.entry), recent=200)
def _says_the_same(words: TrackWords, word: Word) -> Flags:
    """Its synonyms and opposites, the genres that it is a style of, and any part of its name."""
    parts = _parts(word)
    found = np.array([each <= parts for each in _parts_of_each(words)])
    if word.entry:
        implied = {word.entry, *lexicon().ancestors(word.entry)}
        found |= np.array([each.entry in implied for each in words.words])
        found |= words.opposed_to([word.entry])[0]
        found |= np.abs(words.correlations_with(word.entry)) >= _ALIKE_ANYWHERE
    return found
