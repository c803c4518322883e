"""Community metadata: free text as weighted words, bigrams, adjectives and noun phrases.

There is no part-of-speech tagger. A phrase is a run of words between punctuation and English
function words, and an adjective is known by its ending or from the lexicon.
"""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from qbd_desktop.meaning.learning.cleaning import is_word, sentences_about_music
from qbd_desktop.meaning.lexicon import lexicon, profile_of_phrase
from qbd_desktop.meaning.spelling import key_of

MOST_TERMS_A_TEXT = 50
_LONGEST_LABEL, _LONGEST_PHRASE, _LONGEST_WORD = 3, 4, 30

_FUNCTION_WORDS = frozenset(
    """a about above across after again against all almost along already also although always am
    among an and another any anyone anything are around as at away be became because become
    becomes been before behind being below between both bit but by came can come comes could did
    do does doing done down during each either else enough especially even ever every everything
    few for from get gets getting give gives go goes going gone got had has have having he her here
    hers herself him himself his how however i id if im in into is it its itself ive just kind
    least less let like lot lots made make makes making many may maybe me might more most mostly
    much must my near next now of off often on once one only onto or others our out over own
    perhaps quite rather really said same say says seem seems several shall she should since so
    some something sometimes somewhat sort still such take takes than that thats the their them
    themselves then there theres these they theyre thing things this those though through
    throughout thus to too toward towards two under until up upon us use used using very via was
    way we well went were what when where whether which while who whom whose why will with within
    would yet you your youre
    album albums band cd disc lp record records recording release released song songs track tracks
    tune tunes music piece pieces sound sounds sounding feature features featuring hear heard play
    plays played playing contains consists includes including accompanied followed feels""".split()  # noqa: SIM905
)
_NEGATIONS = frozenset(
    """no not never nor neither without hardly barely nothing none isnt arent wasnt werent dont
    doesnt didnt cant cannot wont lacks lacking""".split()  # noqa: SIM905
)
_ADJECTIVE = re.compile(r".{3}(?:ous|ful|less|ive|ish|esque|ic|al|able|ible|like|[^aeiotl]y)$")
_TOKEN = re.compile(r"[^\W_]+(?:['’&-][^\W_]+)*|[^\w\s]")


class Kind(IntEnum):
    WORD = 0
    BIGRAM = 1
    NOUN_PHRASE = 2
    ADJECTIVE = 3
    LABEL = 4  # a whole tag or name


_WORTH = np.array([1.0, 0.6, 1.2, 2.0, 100.0])


class TextTerm(NamedTuple):
    text: str
    kind: Kind


def labels_in(value: str) -> list[TextTerm]:
    """The words in one value of a tag such as the genre. A comma separates, a slash does not."""
    parts = [value] if lexicon().find(value) else value.split(",")
    spellings = (" ".join(part.lower().split()).removeprefix("& ") for part in parts)
    return [TextTerm(text, Kind.LABEL) for text in spellings if is_word(text) and key_of(text)]


def terms_of_name(name: str) -> list[TextTerm]:
    """A playlist's name is a word. So are its parts, unless it is short, like "seen live"."""
    name = " ".join(name.lower().replace("_", " ").split())
    whole = [TextTerm(name, Kind.LABEL)] if key_of(name) else []
    if len(name.split()) < _LONGEST_LABEL and profile_of_phrase(name) is None:
        return whole
    return whole + [term for term in _prose_terms(name) if term.text != name]


def terms_in(text: str, labels: bool = True) -> list[TextTerm]:
    """Each use of a term. With `labels`, a remark of a few words is taken whole, as a tag is."""
    terms = []
    for sentence in sentences_about_music(text):
        parts = [part.strip(" .!*#") for part in sentence.split(",")]
        if labels and all(map(_is_remark, filter(None, parts))):
            terms += [term for part in parts if is_word(part) for term in terms_of_name(part)]
        else:
            terms += _prose_terms(sentence)
    return terms


def weighted(texts: Iterable[list[TextTerm]]) -> Iterator[list[tuple[TextTerm, float]]]:
    """For each text its best terms, with strengths from 0.5 to 1.

    A term's weight grows with its uses in the text, and falls off as a Gaussian in the logarithm
    of how many texts use it, so that both stock phrases and one-off words count for little.
    """
    numbers: dict[TextTerm, int] = {}
    counted = []
    for terms in texts:
        uses = Counter(numbers.setdefault(term, len(numbers)) for term in terms)
        counted.append((array("i", uses), array("i", uses.values())))
    known, frequency = list(numbers), np.zeros(len(numbers))
    del numbers
    for ids, _ in counted:
        frequency[ids] += 1
    middle = np.log(max(len(counted), 1)) / 2
    worth = np.exp(-0.5 * np.square((np.log(frequency) - middle) / max(middle / 1.5, 1)))
    worth *= _WORTH[[term.kind for term in known]]
    for ids, counts in counted:
        if len(ids) == 1:
            yield [(known[ids[0]], 1.0)]
            continue
        weights = worth[ids] * (1 + np.log(counts))
        best = np.argsort(-weights, kind="stable")[:MOST_TERMS_A_TEXT].tolist()
        strengths = (0.5 + 0.5 * (weights / _WORTH[Kind.ADJECTIVE]).clip(max=1)).tolist()
        chosen = ((known[ids[place]], strengths[place]) for place in best)
        yield [(term, 1.0 if term.kind == Kind.LABEL else strength) for term, strength in chosen]


def _is_remark(text: str) -> bool:
    words = key_of(text).split()
    if not 0 < len(words) <= _LONGEST_LABEL or len(text) > 2 * _LONGEST_WORD:
        return False
    return not (
        _NEGATIONS.intersection(words) or _FUNCTION_WORDS.intersection({words[0], words[-1]})
    )


def _prose_terms(sentence: str) -> Iterator[TextTerm]:
    for run in _runs(sentence):
        kinds = list(map(_kind_of, run))
        yield from map(TextTerm, run, kinds)
        for first, second in pairwise(run):
            yield TextTerm(pair := f"{first} {second}", _kind_of_phrase(pair, first))
        # "slow steel guitar": from an adjective to the noun at the end of the run.
        for start in range(max(0, len(run) - _LONGEST_PHRASE), len(run) - 2):
            if kinds[start] == Kind.ADJECTIVE and not _ADJECTIVE.search(run[-1]):
                yield TextTerm(" ".join(run[start:]), Kind.NOUN_PHRASE)
                break


def _runs(sentence: str) -> Iterator[list[str]]:
    """Unbroken runs of content words, leaving out names and whatever is denied."""
    run: list[str] = []
    denied = False
    tokens = _TOKEN.findall(sentence)
    is_heading = not any(token.islower() for token in tokens)
    for place, token in enumerate([*tokens, "."]):
        word = token.lower()
        key = key_of(word)
        is_name = (
            token[0].isupper()
            and not is_heading
            and (place > 0 or (len(tokens) > 1 and tokens[1][0].isupper()))
            and key not in lexicon().by_key
        )
        if _is_content(key) and not is_name:
            run.append(word)
            continue
        if run and not denied:
            yield run
        # "Not very loud or fast" is all denied; the denial ends at a comma or at "but".
        goes_on = bool(key) and key != "but" and (not run or key == "or")
        denied, run = key in _NEGATIONS or (denied and goes_on), []


@lru_cache(maxsize=50_000)
def _is_content(key: str) -> bool:
    if key in _FUNCTION_WORDS or key in _NEGATIONS or not 1 < len(key) <= _LONGEST_WORD:
        return False
    return key in lexicon().by_key or (len(key) > 2 and not any(map(str.isdigit, key)))


@lru_cache(maxsize=50_000)
def _kind_of(word: str) -> Kind:
    entry = lexicon().by_key.get(key_of(word))
    if entry and entry.kind not in ("mood", "texture"):
        return Kind.NOUN_PHRASE
    return Kind.ADJECTIVE if entry or _ADJECTIVE.search(word) else Kind.WORD


def _kind_of_phrase(pair: str, first: str) -> Kind:
    is_phrase = _kind_of(first) == Kind.ADJECTIVE or pair in lexicon().by_word
    return Kind.NOUN_PHRASE if is_phrase else Kind.BIGRAM
