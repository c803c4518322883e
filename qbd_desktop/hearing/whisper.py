"""Whisper under CTranslate2: the language and the timed words of up to 30 seconds of sound."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

from qbd_desktop import dsp
from qbd_desktop.dsp import Array
from qbd_desktop.hearing.spectra import RATE
from qbd_desktop.models.registry import Models

WINDOW_SECONDS = 30
_FFT_SIZE, _HOP, _BANDS = 400, 160, 80
_SECONDS_A_STEP = 0.02  # of its time tokens


class Phrase(NamedTuple):
    text: str
    start: float
    end: float | None  # None if the words ran on until there was no more room


class Heard(NamedTuple):
    phrases: list[Phrase]
    score: float  # the mean log probability of its tokens
    resume_at: float  # where a phrase begins that the window cut short, or else its end


def model_files(models: Models) -> dict[str, bytes]:
    """What CTranslate2 expects in a model's folder."""
    tokens = Tokenizer.from_file(str(models.path("whisper_tokenizer")))
    settings = json.loads(models.path("whisper_settings").read_bytes())
    config = {
        "suppress_ids": settings["suppress_tokens"],
        "suppress_ids_begin": settings["begin_suppress_tokens"],
        "lang_ids": sorted(settings["lang_to_id"].values()),
    }
    vocabulary = list(map(tokens.id_to_token, range(tokens.get_vocab_size())))
    return {
        "model.bin": models.path("whisper").read_bytes(),
        "config.json": json.dumps(config).encode(),
        "vocabulary.json": json.dumps(vocabulary).encode(),
    }


class Whisper:
    def __init__(self, models: Models) -> None:
        self._tokenizer = Tokenizer.from_file(str(models.path("whisper_tokenizer")))
        self._first_time = self._tokenizer.get_vocab()["<|0.00|>"]
        self._model = ctranslate2.models.Whisper(
            "whisper", files=model_files(models), compute_type="int8", intra_threads=1
        )

    def encode(self, samples: Array) -> Any:
        padded = np.zeros(WINDOW_SECONDS * RATE, np.float32)
        padded[: len(samples)] = samples[: len(padded)]
        bank = dsp.mel_bank(RATE, _FFT_SIZE, _BANDS, 0, RATE / 2)
        bels = np.log10(np.maximum(dsp.stft_power(padded, _FFT_SIZE, _HOP)[:-1] @ bank, 1e-10))
        bands = np.ascontiguousarray(np.maximum(bels, bels.max() - 8).T[None] / 4 + 1, np.float32)
        return self._model.encode(ctranslate2.StorageView.from_array(bands))

    def language(self, encoded: Any) -> tuple[str, float]:
        """The likeliest one's code, and its chance."""
        token, chance = self._model.detect_language(encoded)[0][0]
        return token.strip("<|>"), chance

    def read(self, encoded: Any, language: str, avoid_loops: bool = False) -> Heard:
        prompt = ["<|startoftranscript|>", f"<|{language}|>", "<|transcribe|>"]
        strict = {"no_repeat_ngram_size": 4, "repetition_penalty": 1.2} if avoid_loops else {}
        (found,) = self._model.generate(
            encoded, [prompt], beam_size=1, return_scores=True, **strict
        )
        phrases: list[Phrase] = []
        words: list[int] = []
        start, resume_at = 0.0, float(WINDOW_SECONDS)
        for token in found.sequences_ids[0]:
            if token < self._first_time:
                words.append(token)
                continue
            time = (token - self._first_time) * _SECONDS_A_STEP
            if words:
                phrases.append(Phrase(self._tokenizer.decode(words).strip(), start, time))
            start, resume_at, words = time, WINDOW_SECONDS if words else time, []
        if words:
            phrases.append(Phrase(self._tokenizer.decode(words).strip(), start, None))
        return Heard(phrases, found.scores[0], resume_at)


@lru_cache(maxsize=1)
def whisper_in(folder: Path) -> Whisper:
    """By folder, since each task brings its own copy of the Models."""
    return Whisper(Models(folder))
