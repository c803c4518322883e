"""Running the two musicnn networks."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnxruntime

from qbd_desktop.hearing.spectra import HOP, RATE, Array

PATCH_FRAMES = 187
PATCH_SECONDS = PATCH_FRAMES * HOP / RATE


class Networks:
    """Both networks, on the caller's thread."""

    def __init__(self, model: Path) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            model.read_bytes(), options, providers=["CPUExecutionProvider"]
        )

    def hear(self, patches: Iterable[Array]) -> tuple[Array, Array]:
        """Detectors and embedding, a row for each patch of [PATCH_FRAMES, bands] `log_mel`."""
        # One patch at a time stays in the processor's cache, and is faster than a batch.
        rows = [self._session.run(None, {"patch": patch}) for patch in patches]
        detectors, embedding = zip(*rows, strict=True)
        return np.stack(detectors), np.stack(embedding)
