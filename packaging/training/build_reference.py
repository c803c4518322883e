"""Rebuilds resources/reference.npz: how the ear's figures vary in ordinary music.

usage: python packaging/training/build_reference.py FOLDER...

The file holds only means, spreads and covariances. No label or tag is read.
Run build_bridge.py afterwards. Libraries make their directions again by themselves.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from qbd_desktop.bundled import RESOURCES
from qbd_desktop.features.scan.scan import scan
from qbd_desktop.hearing.figures import DIRECTION_SIZE, FullSounds
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.traits import raw_traits
from qbd_desktop.models.registry import Models

# 1 would give every direction the same weight, the noisy ones too.
WHITENING = 0.5


def fit(sounds: FullSounds) -> dict[str, np.ndarray]:
    raw = raw_traits(sounds.detectors, sounds.measures)
    mean, spread = np.nanmean(raw, axis=0), np.nanstd(raw, axis=0)
    embedding = sounds.embedding.astype(np.float64)
    centre, scale = embedding.mean(axis=0), embedding.std(axis=0) + 1e-3
    _, sizes, directions = np.linalg.svd((embedding - centre) / scale, full_matrices=False)
    projection = (
        directions[:DIRECTION_SIZE].T / sizes[:DIRECTION_SIZE] ** WHITENING / scale[:, None]
    )
    figures = {
        "mean": mean,
        "spread": spread,
        "correlation": np.corrcoef(np.nan_to_num((raw - mean) / spread).T),
        "centre": centre,
        "projection": projection,
    }
    return {name: values.astype(np.float32) for name, values in figures.items()}


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with TemporaryDirectory() as scratch:
        library = Library(Path(scratch), Models())
        scan(library, [Path(folder) for folder in sys.argv[1:]])
        catalog = library.catalog()
        sounds = catalog.full_sounds(library.store, np.flatnonzero(catalog.heard))
        library.store.close()
    np.savez(RESOURCES / "reference.npz", **fit(sounds))


if __name__ == "__main__":
    main()
