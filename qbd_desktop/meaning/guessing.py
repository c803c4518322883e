"""What the text encoder makes of sentences, and of words that the lexicon lacks."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple, TypeVar

import numpy as np

from qbd_desktop.bundled import RESOURCES
from qbd_desktop.meaning.encoder import Encoder
from qbd_desktop.meaning.lexicon import Entry, lexicon
from qbd_desktop.meaning.traits import Floats, reference, unit_spread
from qbd_desktop.models.catalogue import Models, ModelsMissing

T = TypeVar("T")
_NEIGHBOURS = 10
_LEAST_CLOSENESS = 0.55
_LEAST_AGREEMENT = 0.5
_SHARPNESS = 15


class Guess(NamedTuple):
    profile: Floats
    neighbours: list[Entry]


def in_context(word: str) -> str:
    """How a single word is put to the encoder."""
    return word


@cache
def bridge() -> dict[str, np.ndarray]:
    with np.load(RESOURCES / "bridge.npz") as stored:
        return dict(stored)


@cache
def _known() -> tuple[list[Entry], Floats]:
    words, by_word = bridge()["words"].tolist(), lexicon().by_word
    kept = [row for row, word in enumerate(words) if word in by_word]
    vectors = bridge()["vectors"][kept].astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return [by_word[words[row]] for row in kept], vectors


class Guesser:
    """Without the models it knows nothing, and says so with None."""

    def __init__(self, models: Models) -> None:
        self._encoder = Encoder(models)
        self._embed = lru_cache(maxsize=500)(self._encoder.embed)

    def warm_up(self) -> None:
        self.guess("music")

    def is_english(self, word: str) -> bool:
        pieces = _if_present(self._encoder.pieces, word) or []
        is_whole = len(pieces) == 1 or pieces[1:] in (["##s"], ["##ing"], ["##ed"], ["##ly"])
        return is_whole and pieces[0] != "[UNK]"

    def guess(self, word: str) -> Guess | None:
        """A profile from the nearest words of the lexicon, if they are near and they agree."""
        if (vector := _if_present(self._embed, in_context(word))) is None:
            return None
        entries, vectors = _known()
        closeness = vectors @ vector
        nearest = np.argsort(-closeness)[:_NEIGHBOURS]
        if closeness[nearest[0]] < _LEAST_CLOSENESS:
            return None
        neighbours = [entries[row] for row in nearest]
        weights = np.exp(_SHARPNESS * (closeness[nearest] - closeness[nearest[0]]))
        profiles = lexicon().profiles_of(neighbours)
        # Opposites lie close together, so those who disagree with the majority are left out.
        agreement = profiles @ reference().correlation @ unit_spread(weights @ profiles)
        if weights @ agreement < _LEAST_AGREEMENT * weights.sum():
            return None
        agreeing = [entry for entry, each in zip(neighbours, agreement, strict=True) if each > 0]
        profile = unit_spread((weights * (agreement > 0)) @ profiles)
        return Guess(profile, list(dict.fromkeys(agreeing))[:3])

    def described(self, text: str) -> Floats | None:
        """The profile that the bridge expects for a whole description."""
        if (vector := _if_present(self._embed, text)) is None:
            return None
        return vector @ bridge()["weights"] + bridge()["offset"]


def _if_present(ask: Callable[[str], T], text: str) -> T | None:
    try:
        return ask(text)
    except ModelsMissing:
        return None
