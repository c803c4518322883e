"""How plainly the words on each track say what a brief asks for. It is evidence, not a chance."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.dsp import unit
from qbd_desktop.features.texts.index import (
    SOURCES,
    TextIndex,
    stored_text,
    stored_vectors,
    text_index,
)
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.catalog.sampling import best_of
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.database import changes_to
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.sentence_bridge import Encoder
from qbd_desktop.meaning.topics import kindred_words, topic_of
from qbd_desktop.meaning.traits import Floats
from qbd_desktop.meaning.vectors import cosines, rough_cosines
from qbd_desktop.models.registry import ModelsMissing
from qbd_desktop.runtime.memo import memo

_UNRELATED, _PLAIN = 0.45, 0.85  # the cosines at which a strength is 0 and 1
_DILUTION = 15  # a text with this many words more than one has cosines that are lower by √2
_MOST_WORDS = 6  # that are looked for one by one
_ROUGHNESS, _MOST_CANDIDATES = 0.12, 500


class AskedWord(NamedTuple):
    text: str
    weight: float
    opposite: str | None


class TextEvidence(NamedTuple):
    strength: Floats  # for each row, from 0 (nothing; most rows) to 1 (plainly says it)
    source: Callable[[int], tuple[str, str]]  # of a row's strength: ("title", "Suspense")


class _Matches(NamedTuple):
    """Some of the index's texts."""

    places: NDArray[np.intp]
    strengths: Floats


def text_evidence(
    library: Library, catalog: Catalog, encoder: Encoder, words: Sequence[AskedWord]
) -> TextEvidence:
    """`words` are those that a brief affirms, in English. A row has the strength of its best text.
    Without the models or the vectors, all are zero."""
    words = [word for word in words if word.weight > 0]
    with library.store.reading(), suppress(ModelsMissing):  # one view, so that the index stays
        if words and (index := text_index(library.store)) and len(index.ids):
            return _by_row(library, catalog, index, _strengths(library, index, encoder, words))
    return TextEvidence(np.zeros(len(catalog), np.float32), lambda row: ("", ""))


def warm_up(library: Library, catalog: Catalog, encoder: Encoder) -> None:
    text_evidence(library, catalog, encoder, [AskedWord("calm", 1, None)])


def _strengths(
    library: Library, index: TextIndex, encoder: Encoder, words: list[AskedWord]
) -> Floats:
    """For each text, by the better of two ways. A title is near one word but not near a long
    brief, and a description is near the brief but not near any one word."""
    weightiest = sorted(words, key=lambda word: -word.weight)[:_MOST_WORDS]
    squares = np.zeros(len(index.ids), np.float32)
    for word in weightiest:
        places, strengths = _saying(library, index, encoder, word.text, word.opposite)
        squares[places] += word.weight * strengths**2
    found = np.sqrt(squares / sum(word.weight for word in weightiest), dtype=np.float32)
    if len(words) > 1:
        weights = np.array([word.weight for word in words], np.float32)
        wanted = [_topic(library, encoder, word.text) for word in words]
        unwanted = [_topic(library, encoder, word.opposite or word.text) for word in words]
        places, strengths = _near(library, index, weights @ wanted, weights @ unwanted)
        found[places] = np.maximum(found[places], strengths)
    return found


@memo(until=changes_to("text_index"), key=lambda *args: args[3:], recent=32)
def _saying(
    library: Library, index: TextIndex, encoder: Encoder, word: str, opposite: str | None
) -> _Matches:
    """The texts that are near the word, or near a synonym or a kindred mood."""
    found = np.zeros(len(index.ids), np.float32)
    if entry := lexicon().find(word):
        shares = kindred_words(entry)
        kin = np.array([shares.get(each, 0) for each in index.words.tolist()], "f4")[index.nearest]
        places = np.flatnonzero(kin > 0)
        found[places] = kin[places] * _strength(index.closeness[places])
    topics = (_topic(library, encoder, text) for text in (word, opposite or word))
    places, strengths = _near(library, index, *topics)
    found[places] = np.maximum(found[places], strengths)
    places = np.flatnonzero(found > 0)
    return _Matches(places, found[places])


@memo(key=lambda library, encoder, text: text, recent=200)
def _topic(library: Library, encoder: Encoder, text: str) -> Floats:
    return topic_of(text, encoder)


def _near(library: Library, index: TextIndex, wanted: Floats, unwanted: Floats) -> _Matches:
    """The signs pick the candidates, and the stored vectors decide. Opposites lie close together,
    so a text that is nearer to `unwanted` has no strength."""
    wanted, unwanted = unit(wanted), unit(unwanted)
    gains = _gains(library, index)
    rough = rough_cosines(index.signs, wanted) * gains
    places = best_of(np.flatnonzero(rough > _UNRELATED - _ROUGHNESS), rough, _MOST_CANDIDATES)
    vectors = stored_vectors(library.store, index.ids[places], len(wanted))
    closeness = cosines(vectors, wanted)
    closeness[cosines(vectors, unwanted) > closeness] = 0
    return _Matches(places, _strength(closeness * gains[places]))


@memo(until=changes_to("text_index"), key=lambda *_: ())
def _gains(library: Library, index: TextIndex) -> Floats:
    return np.sqrt(1 + (index.sizes.astype(np.float32) - 1) / _DILUTION)


def _strength(closeness: Floats) -> Floats:
    return ((closeness - _UNRELATED) / (_PLAIN - _UNRELATED)).clip(0, 1)


def _by_row(library: Library, catalog: Catalog, index: TextIndex, found: Floats) -> TextEvidence:
    uses = index.uses[np.flatnonzero((found > 0).take(index.uses["text"]))]
    of_track = np.zeros(max(catalog.ids.max(initial=0), uses["track"].max(initial=0)) + 1, "f4")
    np.maximum.at(of_track, uses["track"], found[uses["text"]])

    def source(row: int) -> tuple[str, str]:
        if not len(own := uses[uses["track"] == catalog.ids[row]]):
            return "", ""
        best = own[found[own["text"]].argmax()]
        return SOURCES[best["source"]], stored_text(library.store, int(index.ids[best["text"]]))

    return TextEvidence(of_track[catalog.ids], source)
