"""What songs are about: the text encoder's vector for each one's lyrics, and searching them."""

import json
import threading
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np

from qbd_desktop.dsp import unit
from qbd_desktop.features.lyrics.index import LyricsIndex
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.lyrics import holding, pairs_of, save_meaning, words_of
from qbd_desktop.meaning.query.grammar import GRAMMAR
from qbd_desktop.meaning.sentence_bridge import Encoder
from qbd_desktop.meaning.spelling import singulars
from qbd_desktop.meaning.traits import Floats
from qbd_desktop.meaning.vectors import cosines
from qbd_desktop.models.registry import Models, ModelsMissing
from qbd_desktop.probability import logistic
from qbd_desktop.runtime.children import Child
from qbd_desktop.runtime.progress import Progress, Report
from qbd_desktop.tags.lyrics import Line, Lyrics

_WORDS_OF_A_VERSE, _MOST_VERSES = 40, 6
_BATCH = 50
# The log odds of being about a subject, from the cosine and from the subject's own words.
_EVEN, _STEEPNESS, _WHEN_SUNG = 0.35, 25.0, 2.5
_MOST = 0.85  # it is a guess
_WITHOUT_MEANING = """FROM lyrics INDEXED BY lyrics_in_brief
    WHERE NOT is_empty AND id NOT IN (SELECT lyrics_id FROM lyrics_meanings)"""


def meaning_of(lines: list[str], models: Models) -> Floats:
    """The mean of its verses' vectors, since the encoder was trained on short texts."""
    words = " ".join(dict.fromkeys(filter(None, lines))).split()
    verses = np.array_split(np.array(words, object), max(1, round(len(words) / _WORDS_OF_A_VERSE)))
    chosen = np.linspace(0, len(verses) - 1, min(len(verses), _MOST_VERSES)).astype(int)
    embed = _encoder(models.folder).embed
    return unit(np.sum([embed(" ".join(verses[each])) for each in chosen], axis=0))


@lru_cache(maxsize=1)
def _encoder(folder: Path) -> Encoder:
    return Encoder(Models(folder))


def read_for_meaning(library: Library, report: Report, cancel: threading.Event) -> None:
    """Give a vector to all lyrics that lack one."""
    with library.store.reading() as db:
        ids = [found for (found,) in db.execute(f"SELECT id {_WITHOUT_MEANING}")]
    if not ids or library.models.missing(("text_encoder", "tokenizer")):
        return
    with Child() as child:
        for done in child.stream(_read, library, ids, cancel=cancel):
            report(Progress("Reading lyrics", done, len(ids)))


def _read(library: Library, ids: list[int]) -> Iterator[int]:
    query = "SELECT id, lines FROM lyrics WHERE id IN (SELECT value FROM json_each(?))"
    for first in range(0, len(ids), _BATCH):
        yield first
        with library.store.reading() as db:
            found = db.execute(query, (json.dumps(ids[first : first + _BATCH]),)).fetchall()
        texts = {lyrics_id: [text for text, _ in json.loads(lines)] for lyrics_id, lines in found}
        vectors = {each: meaning_of(lines, library.models) for each, lines in texts.items()}
        with library.store.writing() as db:
            for lyrics_id, vector in vectors.items():
                save_meaning(db, lyrics_id, vector)


def subject_chances(index: LyricsIndex, subject: str, encoder: Encoder) -> Floats:
    """For each row."""
    texts = index.texts
    try:
        closeness = cosines(texts.meanings, encoder.embed(subject))
    except ModelsMissing:
        closeness = np.zeros(len(texts), np.float32)
    sung, words = np.zeros(len(texts), np.float32), _telling(subject)
    with texts.store.reading() as db:
        for forms in words:
            ids = np.concatenate([holding(db, pairs_of(form) or form) for form in forms])
            sung[texts.places_of(ids)] += 1 / len(words)
    odds = _STEEPNESS * (closeness - _EVEN) + _WHEN_SUNG * sung
    chances = (_MOST * logistic(odds)).astype(np.float32)
    return chances[index.places] * index.has_words


def _telling(subject: str) -> list[list[list[str]]]:
    """For each word that says something, its singular and plural, as the index has them."""
    telling = [word for word in subject.lower().split() if word not in GRAMMAR]
    forms = ({word, *singulars(word), f"{word}s"} if word.isascii() else {word} for word in telling)
    return [found for each in forms if (found := list(filter(None, map(words_of, each))))]


def line_about(lyrics: Lyrics, subject: str) -> Line | None:
    """The first of the lines that have most of the subject's words, if any has one."""
    words = [{" ".join(form) for form in forms} for forms in _telling(subject)]

    def held(line: Line) -> int:
        text = f" {' '.join(words_of(line.text))} "
        return sum(any(f" {form} " in text for form in forms) for forms in words)

    best = max(lyrics.lines, key=held, default=None)
    return best if best and held(best) else None
