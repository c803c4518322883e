"""Running ONNX networks, and the analyser that runs musicnn's two."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime

from qbd_desktop.hearing.analysers import Result
from qbd_desktop.hearing.excerpts import Excerpts
from qbd_desktop.hearing.spectra import Array
from qbd_desktop.models.registry import Models


def musicnn(sound: Excerpts, models: Models) -> Result:
    detectors, embedding = sound.shared(musicnn_outputs, sound, models)
    return Result({}, detectors.mean(axis=0), embedding.mean(axis=0), sound.starts, detectors)


def musicnn_outputs(sound: Excerpts, models: Models) -> list[Array]:
    return hear_patches(models.path("ear"), sound.patches(sound.bands))


def hear_patches(model: Path, *inputs: Iterable[Array]) -> list[Array]:
    """Each output of a network, with a row for each patch."""
    session = _session(model)
    names = [each.name for each in session.get_inputs()]
    # One patch at a time stays in the processor's cache, and is faster than a batch.
    feeds = (dict(zip(names, parts, strict=True)) for parts in zip(*inputs, strict=True))
    rows = [session.run(None, feed) for feed in feeds]
    return [np.stack(output) for output in zip(*rows, strict=True)]


@lru_cache(maxsize=8)
def _session(model: Path) -> onnxruntime.InferenceSession:
    return session_of(model.read_bytes())


def session_of(graph: bytes) -> onnxruntime.InferenceSession:
    """It computes on the caller's thread."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
