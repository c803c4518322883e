"""A review's sentences, and Whitman's g(s): the mean grounding of a sentence's words."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from qbd_desktop.meaning.chances import assumed_grounding
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.query.grammar import GRAMMAR
from qbd_desktop.meaning.spelling import singulars, tokens_in

USUAL_THRESHOLD = 0.12
HIGHEST_THRESHOLD = 0.5
Measured = Callable[[str], float | None]
_LONGEST_PHRASE = 3
# They name no one sound, so the lexicon lacks them, but a sentence with them is about sound.
_ABOUT_SOUND = frozenset(
    """song track tune music musical sound sounding tempo chord riff verse chorus intro outro
    instrument instrumentation arrangement accompaniment progression harmony tone timbre bassline
    vibe groove hook bpm melody rhythm sung sings""".split()  # noqa: SIM905
)
_ABOUT_SOUND_GROUNDING = 0.3
_STOP = re.compile(r"""(?<![.!?…])[.!?…]++["'”’)\]]*+(?=\s|$)|[。！？]""")
_WIDEST_WRAP = 120
_ABBREVIATION = re.compile(
    r"(?:^|[\s(.])(?:[A-Z]|e\.g|i\.e|Mrs?|Ms|Dr|St|Jr|Sr|vs|[Ff]eat|ft|No|[Vv]ol|[Oo]p|Pt)$"
)


class Sentence(NamedTuple):
    start: int
    end: int
    grounding: float


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    ends = [
        found.end()
        for found in _STOP.finditer(text)
        if found[0] != "." or not _is_abbreviation(text, found.start())
    ]
    for end in sorted([*ends, *_line_ends(text), len(text)]):
        part = text[start:end]
        if part.strip():
            yield end - len(part.lstrip()), start + len(part.rstrip())
        start = end


def _line_ends(text: str) -> Iterator[int]:
    """Where a line ends a sentence: everywhere, unless the text was wrapped to a margin."""
    lines = text.split("\n")
    widths = sorted(map(len, lines))
    margin = widths[len(widths) * 19 // 20]
    is_wrapped = margin <= _WIDEST_WRAP and any(line.lstrip()[:1].islower() for line in lines[1:])
    end = -1
    for line, following in pairwise(lines):
        end, first = end + len(line) + 1, following.lstrip()[:1]
        runs_on = first.islower() or (len(line) > 0.6 * margin and first not in "-*•")
        if not (is_wrapped and line.strip() and runs_on):
            yield end


def _is_abbreviation(text: str, stop: int) -> bool:
    return _ABBREVIATION.search(text, max(0, stop - 6), stop) is not None


def score_sentences(text: str, measured: Measured = lambda _: None) -> list[Sentence]:
    """`measured` gives the P(a) that a library found for a word, which beats any assumption."""
    return [
        Sentence(start, end, sentence_grounding(text[start:end], measured))
        for start, end in sentence_spans(text)
    ]


def sentence_grounding(sentence: str, measured: Measured = lambda _: None) -> float:
    """Words such as "the" and "very" are not counted."""
    keys = [token.key for token in tokens_in(sentence)]
    groundings: list[float] = []
    at = 0
    while at < len(keys):
        for length in range(min(_LONGEST_PHRASE, len(keys) - at), 0, -1):
            phrase = " ".join(keys[at : at + length])
            if (grounding := _grounding(phrase, measured)) is not None:
                groundings += [grounding] * length
                break
        else:
            groundings += [] if phrase in GRAMMAR else [0.0]
        at += length
    # One word more, so that "Beautiful." does not outscore a real description.
    return sum(groundings) / (len(groundings) + 1)


def _grounding(phrase: str, measured: Measured) -> float | None:
    forms = (phrase, *singulars(phrase))
    if not _ABOUT_SOUND.isdisjoint(forms):
        return _ABOUT_SOUND_GROUNDING
    if phrase in GRAMMAR:
        return None
    if (found := measured(phrase)) is not None:
        return found
    entry = next(filter(None, map(lexicon().by_key.get, forms)), None)
    return assumed_grounding(entry) if entry else None


def trimmed(text: str, sentences: Sequence[Sentence], threshold: float) -> str:
    """The sentences that reach the threshold, in their paragraphs."""
    parts: list[str] = []
    breaks = end = 0
    for sentence in sentences:
        breaks, end = max(breaks, text.count("\n", end, sentence.start)), sentence.end
        if sentence.grounding >= threshold:
            gap = "\n" * min(breaks, 2) or " "
            parts += [gap if parts else "", text[sentence.start : sentence.end]]
            breaks = 0
    return "".join(parts)
