"""From the ear's figures to the features that every learnt word is a weighted sum of."""

import io
from dataclasses import dataclass

import numpy as np

from qbd_desktop.hearing.analysers import edition
from qbd_desktop.hearing.figures import (
    DETECTORS,
    EMBEDDING_SIZE,
    QUANTITY_COLUMNS,
    TIMBRE_SIZE,
    FullSounds,
)
from qbd_desktop.meaning.learning.rlsc import KernelMap
from qbd_desktop.meaning.traits import Floats

# Features that were stored under another name are computed again.
METHOD = f"kernel 2, {edition(of_figures=True)}"
MOST_FEATURES = 256
MOST_LANDMARKS = 768
_BLOCK = 2048
_LEAST_LARGEST, _LARGEST_AS_A_BYTE = 0.5, 100  # other tracks may go beyond the landmarks
# For each kind of figure: its size, its share of the distance between two tracks, and whether
# its columns have units of their own.
_KINDS = (
    (EMBEDDING_SIZE, 0.78, False),
    (len(DETECTORS), 0.12, False),
    (len(QUANTITY_COLUMNS), 0.07, True),
    (TIMBRE_SIZE, 0.03, True),
)


@dataclass(frozen=True)
class FeatureMap:
    centre: Floats
    scale: Floats
    kernel_map: KernelMap
    step: float  # with which a byte holds any feature

    @classmethod
    def fit(cls, sounds: FullSounds) -> "FeatureMap":
        """Takes no labels, so one map serves every word."""
        chosen = np.random.default_rng(0).permutation(len(sounds))[:MOST_LANDMARKS]
        figures = _figures(sounds.take(chosen))
        centre = np.nansum(figures, axis=0) / np.isfinite(figures).sum(axis=0).clip(1)
        offsets = np.nan_to_num(figures - centre)
        ends = np.cumsum([size for size, _, _ in _KINDS])
        variances = np.split(offsets.var(axis=0) + 1e-4, ends[:-1])
        scales = [
            np.sqrt(share / size / (part if has_units else np.full(size, part.mean())))
            for (size, share, has_units), part in zip(_KINDS, variances, strict=True)
        ]
        scale = np.concatenate(scales).astype(np.float32)
        scale *= np.isfinite(figures).any(axis=0)  # a figure that no track has yet has no scale
        kernel_map = KernelMap.fit(offsets * scale, MOST_FEATURES)
        largest = np.abs(kernel_map(offsets * scale)).max(initial=_LEAST_LARGEST)
        fitted = cls(centre.astype("f4"), scale, kernel_map, largest / _LARGEST_AS_A_BYTE)
        return cls.from_bytes(fitted.to_bytes())  # so that it is rounded as a stored one is

    @property
    def size(self) -> int:
        return int(self.kernel_map.projection.shape[1])

    def __call__(self, sounds: FullSounds) -> Floats:
        features = np.empty((len(sounds), self.size), np.float32)
        for start in range(0, len(sounds), _BLOCK):
            block = slice(start, start + _BLOCK)
            points = (_figures(sounds.take(block)) - self.centre) * self.scale
            points[np.isnan(points)] = 0
            features[block] = self.kernel_map(points)
        return features

    def to_bytes(self) -> bytes:
        buffer, parts = io.BytesIO(), self.kernel_map
        halves = parts.landmarks.astype(np.float16), parts.projection.astype(np.float16)
        own = self.centre, self.scale, np.array(self.step)
        np.savez(buffer, *own, halves[0], parts.mean_kernel, halves[1])
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> "FeatureMap":
        with np.load(io.BytesIO(stored)) as arrays:
            centre, scale, step, *parts = (array.astype(np.float32) for array in arrays.values())
        return cls(centre, scale, KernelMap(*parts), float(step))


def _figures(sounds: FullSounds) -> Floats:
    detectors = np.sqrt(sounds.detectors, dtype=np.float32)
    parts = sounds.embedding, detectors, sounds.measures[:, QUANTITY_COLUMNS], sounds.timbre
    return np.concatenate(parts, axis=1, dtype=np.float32)
