"""What a title or a description is about, as a direction among the lexicon's words."""

from functools import cache

import numpy as np

from qbd_desktop.dsp import unit
from qbd_desktop.meaning.lexicon import Entry, lexicon
from qbd_desktop.meaning.sentence_bridge import Encoder, bridge, embedded_words, in_context
from qbd_desktop.meaning.traits import Floats
from qbd_desktop.meaning.vectors import cosines

_UNLIKE, _KIN = 0.65, 0.85  # cosines of two moods' profiles; kin never say quite the same


def topic_of(text: str, encoder: Encoder) -> Floats:
    """A unit vector, without what all texts about music share. A word of the lexicon needs no
    encoder, which is slow to start."""
    if (row := _rows().get(text)) is not None:
        return unit(bridge()["vectors"][row].astype(np.float32))
    vector, shared = encoder.embed(in_context(text)), unit(bridge()["centre"])
    return unit(vector - (vector @ shared) * shared)


def nearest_word(topic: Floats) -> tuple[str, float]:
    """The word of the lexicon that is nearest, by any of its synonyms, and the cosine."""
    entries, vectors = embedded_words()
    closeness = cosines(vectors, topic)
    return entries[closeness.argmax()].word, float(closeness.max())


def kindred_words(entry: Entry) -> dict[str, float]:
    """The words that say the same, and how far, from 0 to 1. The encoder cannot tell: it takes
    "tense" for grammar, and puts "happy" beside "sad"."""
    if entry.kind == "voice":
        return {}  # a song called "Girl" may be sung by anyone
    if entry.kind != "mood":
        return {entry.word: 1}
    words = lexicon()
    moods = [each for each in words.entries if each.kind == "mood"]
    likeness = unit(words.profiles_of(moods)) @ unit(words.profile(entry))
    shares = np.interp(likeness, (_UNLIKE, _KIN), (0, _KIN)).tolist()
    return {mood.word: share for mood, share in zip(moods, shares, strict=True)} | {entry.word: 1}


@cache
def _rows() -> dict[str, int]:
    return {word: row for row, word in enumerate(bridge()["words"].tolist())}
