"""Rebuilds tests/hearing/musicnn_reference.json with the musicnn authors' own package.

That package cannot share an environment with QBD. From the checkout, with Python 3.11:

    python -m venv reference && . reference/bin/activate
    pip install tensorflow-cpu==2.15.1 "librosa<0.10" "setuptools<80"
    pip install --no-deps musicnn==0.1.0
    PYTHONPATH=. python packaging/training/musicnn_reference.py
"""

import json
import tempfile
from pathlib import Path

import soundfile
import tensorflow
from musicnn.extractor import extractor

from tests.hearing.signals import reference_signal


def main() -> None:
    tensorflow.compat.v1.disable_eager_execution()
    reference = {}
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "signal.wav")
        soundfile.write(path, reference_signal(), 16_000, "FLOAT")
        for network in ("MSD", "MTT"):
            scores, tags, features = extractor(path, model=f"{network}_musicnn")
            reference[network.lower()] = {
                "tags": list(tags),
                "scores": scores.astype(float).round(6).tolist(),
                # The package repeats the first patch's embedding in place of the later ones.
                "first_embedding": features["penultimate"][0].astype(float).round(5).tolist(),
            }
    target = Path(__file__).parents[2] / "tests" / "hearing" / "musicnn_reference.json"
    target.write_text(json.dumps(reference) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
