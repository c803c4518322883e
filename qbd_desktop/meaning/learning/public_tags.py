"""What the public says of an artist or an album, as words and as a prior for each track."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache

import numpy as np

from qbd_desktop.meaning.chances import PUBLIC
from qbd_desktop.meaning.lexicon import CURVE_DATA, Entry, lexicon
from qbd_desktop.meaning.query.grammar import GRAMMAR
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.meaning.traits import Floats

COMMUNITY = CURVE_DATA["community"]
OPENING_LETTERS = 300  # an introduction names its subject's styles at once, and then tells a life
_LONGEST_STYLE = 3  # words
_MOST_TAGS = 30
# A compound genre is not its parts' parent in the lexicon, but it is said with them.
WHOLES = {
    part: whole for whole, parts in CURVE_DATA["detectors"]["made_of"].items() for part in parts
}


def is_about_the_artist(key: str) -> bool:
    return key in COMMUNITY["about_the_artist"]


def sound_named_by(tag: str) -> Entry | None:
    return None if is_about_the_artist(key_of(tag)) else lexicon().find(tag)


def genre_ending(tag: str) -> Entry | None:
    """A tag such as "italian pop" is at least pop, but "jazz and blues" need not be blues."""
    words = key_of(tag).split()
    if is_about_the_artist(key_of(tag)) or not GRAMMAR.keys().isdisjoint(words):
        return None
    endings = (sound_named_by(" ".join(words[first:])) for first in range(1, len(words)))
    return next((entry for entry in endings if entry and entry.kind == "genre"), None)


def is_remark(word: str, source: str) -> bool:
    """A tag that only the public gives and that names no sound, such as "jamaican" or "seen live".
    It can be searched for, but is never learnt: who plays reggae is not thereby Jamaican."""
    return source in PUBLIC and sound_named_by(word) is None


def shares_of(tags: Mapping[str, int], introduction: str) -> dict[str, float]:
    """How far each word is the main thing said, from 0 to 1. A style also votes for its genres,
    and the hundredth vote counts for less than the second."""
    best = sorted(tags, key=lambda tag: -tags[tag])[:_MOST_TAGS]
    weights = [(tag, max(tags[tag], 1) ** 0.5) for tag in best]
    weights += [(style, 1.0) for style in _styles_in(introduction[:OPENING_LETTERS])]
    votes: dict[str, float] = defaultdict(float)
    given: dict[str, float] = defaultdict(float)
    roots: dict[str, str] = {}
    for tag, weight in weights:
        words, root = _words_of(tag)
        for word in words:
            votes[word] += weight
            roots[word] = root
        if root:
            given[words[0]] += weight
    # Against the likes of it: a genre against the other genres, and a tag against the other tags.
    best_root = max((votes[root] for root in roots.values() if root), default=1)
    best_tag = max((given or votes).values(), default=1)
    shares = {
        word: min(each / best_tag, 1, votes[roots[word]] / best_root if roots[word] else 1)
        for word, each in votes.items()
    }
    for part, whole in WHOLES.items():
        if part in shares:
            shares[whole] = max(shares.get(whole, 0), shares[part])
    return shares


@lru_cache(maxsize=20_000)
def _words_of(tag: str) -> tuple[tuple[str, ...], str]:
    """In the lexicon's spelling where it has one, and their top genre if they are genres."""
    if not (entry := sound_named_by(tag) or genre_ending(tag)):
        return ((" ".join(tag.lower().split()),) if key_of(tag) else ()), ""
    family = [each.word for each in (entry, *lexicon().ancestors(entry))]
    return tuple(family), family[-1] if entry.kind == "genre" else ""


def _styles_in(text: str) -> Iterator[str]:
    words, by_key, first = key_of(text).split(), lexicon().by_key, 0
    while first < len(words):
        phrases = (" ".join(words[first:last]) for last in range(first + _LONGEST_STYLE, first, -1))
        phrase = next(filter(by_key.__contains__, phrases), words[first])
        if phrase in by_key and by_key[phrase].kind == "genre":
            yield phrase
        first += phrase.count(" ") + 1


def when_said(by_ear: Floats, shares: Floats) -> Floats:
    """The tag moves the odds, and the sound still decides: a band's metal is no ballad."""
    return np.maximum(by_ear, COMMUNITY["most"] * _moved(by_ear, COMMUNITY["when_said"] * shares))


def when_unsaid(chances: Floats) -> Floats:
    """For a genre, where others were named."""
    return _moved(chances, COMMUNITY["when_unsaid"])


def when_unheard(shares: Floats) -> Floats:
    """For a word such as "jamaican", on which the sound has nothing to say."""
    return np.interp(shares, (0, 1), COMMUNITY["unheard"]).astype(np.float32)


def _moved(chances: Floats, odds: Floats | float) -> Floats:
    raised = chances * np.exp(odds, dtype=np.float32)
    return raised / (raised + 1 - chances)
