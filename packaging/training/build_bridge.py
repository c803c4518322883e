"""Rebuilds resources/bridge.npz, which links the text encoder to the lexicon.

usage: python packaging/training/build_bridge.py CAPTIONS.jsonl

Each line of CAPTIONS.jsonl is {"caption": "...", "aspects": ["...", ...]}, from MusicCaps. No audio
is used. The file holds a ridge regression from a caption's embedding to the lexicon's reading of
its aspects, and for each word of the lexicon its embedding and how many captions use it.
Run it after changing the lexicon.
"""

import json
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np

from qbd_desktop.bundled import RESOURCES
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.query.objects import Term
from qbd_desktop.meaning.query.parsing import plain_terms
from qbd_desktop.meaning.sentence_bridge import Encoder, in_context
from qbd_desktop.meaning.traits import TRAITS, unit_spread
from qbd_desktop.models.registry import Models

RIDGE = 1.0


def sum_of_terms(terms: list[Term]) -> np.ndarray:
    signed = (lexicon().profile(t.entry) * (-1 if t.is_down else 1) for t in terms if t.entry)
    return unit_spread(sum(signed, np.zeros(len(TRAITS), np.float32)))


def fit(rows: list[dict], embed: Callable[[str], np.ndarray]) -> dict[str, np.ndarray]:
    texts = np.array([embed(row["caption"]) for row in rows], np.float64)
    aspects = [plain_terms(", ".join(row["aspects"])) for row in rows]
    wanted = np.array(list(map(sum_of_terms, aspects)))
    centred = texts - texts.mean(axis=0)
    gram = centred.T @ centred + RIDGE * np.eye(centred.shape[1])
    weights = np.linalg.solve(gram, centred.T @ (wanted - wanted.mean(axis=0)))
    words = list(lexicon().by_word)
    vectors = np.array([embed(in_context(word)) for word in words])
    centre = vectors.mean(axis=0)
    vectors -= centre
    uses = Counter(term.label for terms in aspects for term in terms if not term.is_down)
    return {
        "uses": np.array([uses[word] for word in words], np.int32),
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
