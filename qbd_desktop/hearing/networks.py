"""Running ONNX networks, and the analyser that runs musicnn's two."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime

from qbd_desktop.hearing.analysers import Result
from qbd_desktop.hearing.excerpts import Excerpts
from qbd_desktop.hearing.spectra import Array
from qbd_desktop.models.catalogue import Models


def musicnn(sound: Excerpts, models: Models) -> Result:
    return sound.shared(_musicnn, sound, models)


def _musicnn(sound: Excerpts, models: Models) -> Result:
    detectors, embedding = hear_patches(models.path("ear"), sound.patches(sound.bands))
    return Result({}, detectors.mean(axis=0), embedding.mean(axis=0), sound.starts, detectors)


def hear_patches(model: Path, patches: Iterable[Array]) -> list[Array]:
    """Each output of a network, with a row for each patch."""
    session = _session(model)
    name = session.get_inputs()[0].name
    # One patch at a time stays in the processor's cache, and is faster than a batch.
    rows = [session.run(None, {name: patch}) for patch in patches]
    return [np.stack(output) for output in zip(*rows, strict=True)]


@lru_cache(maxsize=8)
def _session(model: Path) -> onnxruntime.InferenceSession:
    """It computes on the caller's thread."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(
        model.read_bytes(), options, providers=["CPUExecutionProvider"]
    )
