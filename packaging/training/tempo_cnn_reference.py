"""Rebuilds tests/hearing/tempo_cnn_reference.json with Keras, and librosa's spectra.

TensorFlow cannot share an environment with QBD. From the checkout, with Python 3.11:

    python -m venv reference && . reference/bin/activate
    pip install tensorflow-cpu==2.17.1 librosa
    pip download --no-deps tempocnn==0.0.8
    PYTHONPATH=. python packaging/training/tempo_cnn_reference.py tempocnn-0.0.8-py3-none-any.whl
"""

import json
import sys
import tempfile
import zipfile
from pathlib import Path

import keras
import librosa

from tests.hearing.signals import groove, reference_bands

SCALINGS = {
    "fcn": lambda bands: bands / bands.max(),
    "deepsquare_k8": lambda bands: (bands - bands.mean()) / bands.std(),
}


def main() -> None:
    heard = librosa.feature.melspectrogram(
        y=groove(112, 12, 11_025), sr=11_025, n_fft=1024, power=1, n_mels=40, fmin=20, fmax=5000
    )
    inputs = {"bands": reference_bands().T, "groove": heard[:, :256]}
    reference: dict[str, list[list[float]]] = {name: [] for name in inputs}
    with zipfile.ZipFile(sys.argv[1]) as wheel, tempfile.TemporaryDirectory() as folder:
        for network, scaled in SCALINGS.items():
            file = wheel.extract(f"tempocnn/models/{network}.h5", folder)
            model = keras.models.load_model(file, compile=False)
            for name, bands in inputs.items():
                (chances,) = model.predict(scaled(bands)[None, :, :, None], verbose=0)
                reference[name].append(chances.astype(float).round(5).tolist())
    target = Path(__file__).parents[2] / "tests" / "hearing" / "tempo_cnn_reference.json"
    target.write_text(json.dumps(reference) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
