"""The text encoder, all-MiniLM-L6-v2, and what it makes of sentences and of words that the
lexicon lacks. Its libraries load only when a text needs it."""

from collections.abc import Callable
from functools import cache, cached_property, lru_cache
from typing import NamedTuple, TypeVar

import numpy as np

from qbd_desktop.bundled import RESOURCES
from qbd_desktop.dsp import unit
from qbd_desktop.meaning.lexicon import Entry, lexicon
from qbd_desktop.meaning.spelling import roots, singulars
from qbd_desktop.meaning.traits import Floats, reference, unit_spread
from qbd_desktop.meaning.vectors import TEXT_STEP, Quantised, cosines, quantised
from qbd_desktop.models.registry import Models, ModelsMissing

_MOST_TOKENS = 256
T = TypeVar("T")
_NEIGHBOURS = 20
_SHARPNESS = 10
# Cosines to the nearest word of the lexicon. Gibberish comes close to some word by its letters
# alone, so a word that the encoder does not know whole must come closer.
_NEAR = 0.55
_NEAR_FOR_A_RARE_WORD = 0.65
_LEAST_AGREEMENT = 0.4


class Encoder:
    """Each method raises ModelsMissing if the files are not there yet."""

    def __init__(self, models: Models, is_for_a_few: bool = False) -> None:
        self._models, self._is_for_a_few = models, is_for_a_few

    @cached_property
    def _tokenizer(self):  # type: ignore[no-untyped-def]
        path = self._models.path("tokenizer")
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(path))
        tokenizer.no_padding()
        tokenizer.enable_truncation(_MOST_TOKENS)
        return tokenizer

    @cached_property
    def _session(self):  # type: ignore[no-untyped-def]
        path = self._models.path("text_encoder")
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = False  # it would keep the longest text's memory for good
        if self._is_for_a_few:  # optimising takes as long as it saves on a hundred texts
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])

    def pieces(self, word: str) -> list[str]:
        """A common word is one piece; a rare one or a slip is several."""
        return self._tokenizer.encode(_valid(word), add_special_tokens=False).tokens

    def embed(self, text: str) -> Floats:
        """A vector of unit length. One text at a time: in a batch, the quantised network's
        answer would depend on the other texts."""
        ids = np.array([self._tokenizer.encode(_valid(text)).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)


def _valid(text: str) -> str:
    return text.encode(errors="ignore").decode()


class Guess(NamedTuple):
    profile: Floats
    neighbours: list[Entry]


def in_context(word: str) -> str:
    """How a single word is put to the encoder."""
    return f"{word} music"


@cache
def bridge() -> dict[str, np.ndarray]:
    with np.load(RESOURCES / "bridge.npz") as stored:
        return dict(stored)


@cache
def embedded_words() -> tuple[list[Entry], Quantised]:
    """The entry and the vector of each embedded word."""
    words, by_word = bridge()["words"].tolist(), lexicon().by_word
    kept = [row for row, word in enumerate(words) if word in by_word]
    vectors = unit(bridge()["vectors"][kept].astype(np.float32))
    return [by_word[words[row]] for row in kept], quantised(vectors, TEXT_STEP)


def _neighbours(vector: Floats) -> tuple[list[Entry], Floats]:
    """The entries of the nearest words, and how close each word is."""
    entries, vectors = embedded_words()
    closeness = cosines(vectors, vector)
    nearest = np.argsort(-closeness)[:_NEIGHBOURS]
    return [entries[row] for row in nearest], closeness[nearest]


class Guesser:
    """Without the models it knows nothing, and says so with None."""

    def __init__(self, models: Models) -> None:
        self.encoder = Encoder(models, is_for_a_few=True)
        self._embed = lru_cache(maxsize=500)(self.encoder.embed)

    def warm_up(self) -> None:
        self.guess("music")

    def is_common(self, word: str) -> bool:
        """Whether the encoder knows it, or a form of it, as one piece."""
        forms = (word, *singulars(word), *roots(word, "ing", "ed", "ly"))
        splits = (_if_present(self.encoder.pieces, form) or [] for form in forms)
        return any(len(pieces) == 1 and pieces != ["[UNK]"] for pieces in splits)

    def guess(self, word: str) -> Guess | None:
        """A profile from the nearest words of the lexicon, if they are near and they agree, with
        each other and with what the bridge expects."""
        if word.endswith("less"):  # the encoder takes "harmless" for harm
            return None
        if (vector := _if_present(self._embed, in_context(word))) is None:
            return None
        neighbours, closeness = _neighbours(unit(vector - bridge()["centre"]))
        if closeness[0] < (_NEAR if self.is_common(word) else _NEAR_FOR_A_RARE_WORD):
            return None
        weights = np.exp(_SHARPNESS * closeness)
        profiles = lexicon().profiles_of(neighbours)
        # Opposites lie close together, so those who disagree with the majority are left out.
        agreement = profiles @ reference().correlation @ unit_spread(weights @ profiles)
        if weights @ agreement < _LEAST_AGREEMENT * weights.sum():
            return None
        agreeing = [entry for entry, each in zip(neighbours, agreement, strict=True) if each > 0]
        profile = unit_spread((weights * (agreement > 0)) @ profiles)
        # The bridge learnt from how musicians use words, and so makes other mistakes.
        if profile @ reference().correlation @ _expected(vector) < 0:
            return None
        return Guess(profile, list(dict.fromkeys(agreeing))[:3])

    def described(self, text: str) -> Floats | None:
        """The profile that the bridge expects for a whole description."""
        vector = _if_present(self._embed, text)
        return None if vector is None else _expected(vector)


def _expected(vector: Floats) -> Floats:
    return vector @ bridge()["weights"] + bridge()["offset"]


def _if_present(ask: Callable[[str], T], text: str) -> T | None:
    try:
        return ask(text)
    except ModelsMissing:
        return None
