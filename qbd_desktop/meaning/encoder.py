"""The text encoder, all-MiniLM-L6-v2. Its libraries load only when a text needs it."""

from functools import cached_property

import numpy as np

from qbd_desktop.meaning.traits import Floats
from qbd_desktop.models.catalogue import Models

_MOST_TOKENS = 256


class Encoder:
    """Each method raises ModelsMissing if the files are not there yet."""

    def __init__(self, models: Models) -> None:
        self._models = models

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
