"""Finding a line that was misremembered, or that Whisper misheard."""

import json
from itertools import accumulate

import numpy as np

from qbd_desktop.features.lyrics.index import LyricsIndex
from qbd_desktop.library.store.lyrics import holding, pairs_of, words_of
from qbd_desktop.meaning.traits import Floats
from qbd_desktop.probability import logistic
from qbd_desktop.tags.lyrics import Line, Lyrics

_MOST_WORDS = 40
_COMMON = 6000  # a word or a pair that more texts have is too slow to follow, and says little
_COMPARED = 150
_LONGEST_COMPARED = 20_000  # letters
_ALL_PAIRS = 0.9


def likeness_to(words: list[str], texts: list[str], among: int = 1) -> list[float]:
    """The chance that each folded text holds this line. A short line is like some part of any
    song, and so is any line `among` many songs, so those have to be closer."""
    from rapidfuzz import fuzz  # slow to load, and few searches are for a line

    line = " ".join(words)
    even = min(49 + 105 / np.sqrt(len(line) or 1) + 2 * np.log10(among), 96)

    def chance(text: str) -> float:
        if f" {line} " in f" {text} ":
            return 1.0
        # Padded, or a text shorter than the line would be looked for in the line.
        likeness = fuzz.partial_ratio(line, text[:_LONGEST_COMPARED].ljust(2 * len(line), "."))
        return _ALL_PAIRS * logistic((likeness - even) / 3.5)

    return list(map(chance, texts))


def line_chances(index: LyricsIndex, line: str) -> Floats:
    """For each row. The index names the texts that share the line's rarer words, and the
    likeliest of those are compared with it letter by letter."""
    texts, words = index.texts, words_of(line)[:_MOST_WORDS]
    chances = np.zeros(len(texts), np.float32)
    if not words:
        return chances[index.places]
    with texts.store.reading() as db:
        exact = texts.places_of(holding(db, pairs_of(words) or words))
        chances[exact] = 1 if len(words) < 3 else _ALL_PAIRS
        if len(words) == 1:
            return chances[index.places] * index.has_words
        shared = np.zeros(len(texts), np.float32)
        shared[index.places] = 1  # those in use
        for term in {*words, *pairs_of(words)}:
            if 0 < len(ids := holding(db, [term], _COMMON)) < _COMMON:
                shared[texts.places_of(ids)] *= 1 + np.log1p(len(texts) / len(ids))
        shared = np.log1p(shared) * (1 + 1000 * chances) * ~texts.numbers["is_empty"]
        best = np.argpartition(-shared, min(_COMPARED, len(texts) - 1))[:_COMPARED]
        query = "SELECT id, words FROM lyrics WHERE id IN (SELECT value FROM json_each(?))"
        found = db.execute(query, (json.dumps(texts.ids[best[shared[best] > 0]].tolist()),))
        sung = dict(found.fetchall())
    places = texts.places_of(np.array([*sung], np.int64))
    chances[places] = likeness_to(words, [*sung.values()], len(texts))
    return chances[index.places] * index.has_words


def line_like(lyrics: Lyrics, line: str) -> Line | None:
    """The lines, as one, in which the words are best matched."""
    from rapidfuzz import fuzz

    typed = " ".join(words_of(line)[:_MOST_WORDS])
    parts = [f" {' '.join(words_of(each.text))}" for each in lyrics.lines]
    parts = [part.rstrip() for part in parts]
    if (start := f"{''.join(parts)} ".find(f" {typed} ")) >= 0:
        first, last = start, start + len(typed)
    else:
        found = fuzz.partial_ratio_alignment(typed, "".join(parts))
        if not (found and found.score):
            return None
        slack = (found.dest_end - found.dest_start) // 4
        first, last = found.dest_start + slack, found.dest_end - slack - 1
    low, high = np.searchsorted([*accumulate(map(len, parts))], [first, last], "right")
    lines = [each for each in lyrics.lines[low : high + 1] if each.text]
    return Line(" / ".join(each.text for each in lines), lines[0].start) if lines else None
