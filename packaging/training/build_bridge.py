"""Rebuilds resources/bridge.npz, which links the text encoder to the lexicon.

usage: python packaging/training/build_bridge.py CAPTIONS.jsonl

Each line of CAPTIONS.jsonl is {"caption": "...", "aspects": ["...", ...]}, from MusicCaps. No audio
is used. The file holds a ridge regression from a caption's embedding to the lexicon's reading of
its aspects, the lexicon's reading of an average caption, and the embedding of each word of the
lexicon. Run it after changing the lexicon.
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np

from qbd_desktop.bundled import RESOURCES
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.query.parsing import plain_terms
from qbd_desktop.meaning.query.scoring import sum_of_terms
from qbd_desktop.meaning.sentence_bridge import Encoder, in_context
from qbd_desktop.models.registry import Models

RIDGE = 1.0


def fit(rows: list[dict], embed: Callable[[str], np.ndarray]) -> dict[str, np.ndarray]:
    texts = np.array([embed(row["caption"]) for row in rows], np.float64)
    wanted = np.array([sum_of_terms(plain_terms(", ".join(row["aspects"]))) for row in rows])
    centred = texts - texts.mean(axis=0)
    gram = centred.T @ centred + RIDGE * np.eye(centred.shape[1])
    weights = np.linalg.solve(gram, centred.T @ (wanted - wanted.mean(axis=0)))
    words = list(lexicon().by_word)
    vectors = np.array([embed(in_context(word)) for word in words])
    centre = vectors.mean(axis=0)
    vectors -= centre
    captions = [sum_of_terms(plain_terms(row["caption"])) for row in rows]
    return {
        "typical": np.mean(captions, axis=0),
        "weights": weights.astype(np.float32),
        "offset": (-texts.mean(axis=0) @ weights).astype(np.float32),
        "centre": centre,
        "words": np.array(words),
        "vectors": np.rint(vectors / np.abs(vectors).max(axis=1)[:, None] * 127).astype(np.int8),
    }


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    lines = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()
    (models := Models()).fetch()
    bridge = fit([json.loads(line) for line in lines], Encoder(models).embed)
    np.savez_compressed(RESOURCES / "bridge.npz", **bridge)


if __name__ == "__main__":
    main()
