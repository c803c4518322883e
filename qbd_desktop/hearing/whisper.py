"""Whisper on onnxruntime: the language and the timed words of up to 30 seconds of sound."""

import json
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from qbd_desktop import dsp
from qbd_desktop.dsp import Array
from qbd_desktop.hearing.networks import session_of
from qbd_desktop.hearing.spectra import RATE
from qbd_desktop.models.registry import Models
from qbd_desktop.models.whisper import decoder, encoder
from qbd_desktop.models.whisper_weights import read_weights

WINDOW_SECONDS = 30
_FFT_SIZE, _HOP, _BANDS = 400, 160, 80
_SECONDS_A_STEP = 0.02  # of its time tokens
_MOST_TOKENS = 224
_REPEAT_PENALTY = 1.2


class Phrase(NamedTuple):
    text: str
    start: float
    end: float | None  # None if the words ran on until there was no more room


class Heard(NamedTuple):
    phrases: list[Phrase]
    score: float  # the mean log probability of its tokens
    resume_at: float  # where a phrase begins that the window cut short, or else its end


class Whisper:
    def __init__(self, models: Models) -> None:
        self._tokenizer = Tokenizer.from_file(str(models.path("whisper_tokenizer")))
        self._settings = json.loads(models.path("whisper_settings").read_bytes())
        self._start: int = self._settings["decoder_start_token_id"]
        self._end: int = self._settings["eos_token_id"]
        self._first_time: int = self._settings["no_timestamps_token_id"] + 1
        weights = read_weights(models.path("whisper"))
        self._encoder, self._decoder = session_of(encoder(weights)), session_of(decoder(weights))
        self._tokens = weights["decoder.embed_tokens.weight"]
        self._scales = weights["decoder.embed_tokens.scale"]
        self._positions = weights["decoder.embed_positions.weight"]
        self._inputs = [port.name for port in self._decoder.get_inputs()]

    def encode(self, samples: Array) -> list[Array]:
        padded = np.zeros(WINDOW_SECONDS * RATE, np.float32)
        padded[: len(samples)] = samples[: len(padded)]
        bank = dsp.mel_bank(RATE, _FFT_SIZE, _BANDS, 0, RATE / 2)
        bels = np.log10(np.maximum(dsp.stft_power(padded, _FFT_SIZE, _HOP)[:-1] @ bank, 1e-10))
        bands = np.ascontiguousarray(np.maximum(bels, bels.max() - 8).T[None] / 4 + 1, np.float32)
        return self._encoder.run(None, {"bands": bands})

    def language(self, encoded: list[Array]) -> tuple[str, float]:
        """The likeliest one's code, and its chance."""
        names, tokens = zip(*self._settings["lang_to_id"].items(), strict=True)
        logits = self._step(encoded, self._start, [])[0][list(tokens)]
        return names[logits.argmax()].strip("<|>"), float(np.exp(logits.max() - _log_sum(logits)))

    def read(self, encoded: list[Array], language: str, avoid_loops: bool = False) -> Heard:
        tokens, score = self._likeliest_tokens(encoded, language, avoid_loops)
        phrases: list[Phrase] = []
        words: list[int] = []
        start, resume_at = 0.0, float(WINDOW_SECONDS)
        for token in tokens:
            if token < self._first_time:
                words.append(token)
                continue
            time = (token - self._first_time) * _SECONDS_A_STEP
            if words:
                phrases.append(Phrase(self._tokenizer.decode(words).strip(), start, time))
            start, resume_at, words = time, WINDOW_SECONDS if words else time, []
        if words:
            phrases.append(Phrase(self._tokenizer.decode(words).strip(), start, None))
        return Heard(phrases, score, resume_at)

    def _likeliest_tokens(
        self, encoded: list[Array], language: str, avoid_loops: bool
    ) -> tuple[list[int], float]:
        earlier: list[Array] = []
        for token in (self._start, self._settings["lang_to_id"][f"<|{language}|>"]):
            _, *earlier = self._step(encoded, token, earlier)
        tokens: list[int] = []
        token, total = self._settings["task_to_id"]["transcribe"], 0.0
        while len(tokens) < _MOST_TOKENS:
            logits, *earlier = self._step(encoded, token, earlier)
            if avoid_loops:
                _discourage_repeats(logits, tokens)
            self._rule_out(logits, tokens)
            token = int(logits.argmax())
            total += float(logits[token]) - _log_sum(logits)
            if token == self._end:
                break
            tokens.append(token)
        return tokens, total / len(tokens)

    def _step(self, encoded: list[Array], token: int, earlier: list[Array]) -> list[Array]:
        """The next token's logits, and then what to give as `earlier` with it."""
        earlier = earlier or [self._positions[None, :0]] * len(encoded)
        embedded = self._tokens[token] / self._scales[token] + self._positions[earlier[0].shape[1]]
        inputs = embedded[None, None], *encoded, *earlier
        return self._decoder.run(None, dict(zip(self._inputs, inputs, strict=True)))

    def _rule_out(self, logits: Array, tokens: list[int]) -> None:
        """What cannot follow `tokens`. A phrase is words between two times, which only rise."""
        logits[self._settings["suppress_tokens"]] = -np.inf
        logits[self._settings["no_timestamps_token_id"]] = -np.inf
        others, times = logits[: self._first_time], logits[self._first_time :]
        timed = [token >= self._first_time for token in tokens[-2:]]
        if not tokens:
            others[:] = times[self._settings["max_initial_timestamp_index"] + 1 :] = -np.inf
        elif all(timed):
            times[:] = -np.inf
        else:
            times[: max(tokens) - self._first_time] = -np.inf
            if timed[-1]:
                others[: self._end] = -np.inf
            # The chance of a pause is spread over many times.
            if _log_sum(times) > others.max():
                others[:] = -np.inf


def _discourage_repeats(logits: Array, tokens: list[int]) -> None:
    """Tokens that were said get less likely, and no four in a row come twice."""
    said = logits[tokens]
    logits[tokens] = np.minimum(said * _REPEAT_PENALTY, said / _REPEAT_PENALTY)
    for at in range(3, len(tokens)):
        if tokens[at - 3 : at] == tokens[-3:]:
            logits[tokens[at]] = -np.inf


def _log_sum(logits: Array) -> float:
    """As scipy's logsumexp, which would take a good part of each step."""
    if (top := float(logits.max())) == -np.inf:
        return top
    return top + float(np.log(np.exp(logits - top).sum()))


@lru_cache(maxsize=1)
def whisper_in(folder: Path) -> Whisper:
    """By folder, since each task brings its own copy of the Models."""
    return Whisper(Models(folder))
