"""Testing the trained network on what it never heard, calibrating it, and saving it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import average_precision_score, roc_auc_score
from torch import Tensor, nn

from detectors.mixing import BANDS, FRAMES, LEARNT, Mixer, mastered
from detectors.network import WEIGHT_OF_PRESENT, Network
from detectors.stems import Random

LEAST_AREA = 0.8
_FALSE_ALARMS = 0.005  # the share of excerpts without a sound whose output may pass a half
_BLOCK, _MIXTURES, _RECORDS = 100, 4000, 1000


class _Shipped(nn.Module):
    """One patch, to an output from 0 to 1 for each detector that is kept."""

    def __init__(self, network: Network, columns: list[int], offsets: np.ndarray) -> None:
        super().__init__()
        self.network, self.columns = network, torch.tensor(columns)
        self.offsets = torch.tensor(offsets[columns], dtype=torch.float32)

    def forward(self, patch: Tensor) -> Tensor:
        return torch.sigmoid(self.network(patch[None])[0, self.columns] - self.offsets)


def ship(
    network: Network, held_out: Mixer, kept: Sequence[str], path: Path, random: Random
) -> None:
    logits, present, known = _trial(network, held_out, _MIXTURES, None, random)
    on_records, _, is_absent = _trial(network, held_out, _RECORDS, "record", random)
    offsets = np.zeros(len(LEARNT))
    print("sound, ROC area, average precision, share found at a half")
    for column, sound in enumerate(LEARNT):
        truth, outputs = present[known[:, column], column], logits[known[:, column], column]
        negatives = outputs[~truth], on_records[is_absent[:, column], column]
        alarms = [np.quantile(each, 1 - _FALSE_ALARMS) for each in negatives if len(each)]
        offsets[column] = max(np.log(WEIGHT_OF_PRESENT), *alarms)
        area, precision = roc_auc_score(truth, outputs), average_precision_score(truth, outputs)
        found = np.mean(outputs[truth] > offsets[column])
        remark = "not kept" if sound not in kept else "TOO WEAK" if area < LEAST_AREA else ""
        print(f"{sound:20} {area:.2f} {precision:.2f} {found:.2f} {remark}")
    shipped = _Shipped(network, [LEARNT.index(sound) for sound in kept], offsets).eval()
    patch = torch.zeros(FRAMES, BANDS)
    torch.onnx.export(shipped, (patch,), path, input_names=["patch"], dynamo=False)


def _trial(
    network: Network, mixer: Mixer, count: int, alone: str | None, random: Random
) -> list[np.ndarray]:
    """Logits, what is present, and where that is known for sure."""
    blocks = []
    for _ in range(count // _BLOCK):
        mel, present, weights = mixer.batch(_BLOCK, alone)
        with torch.no_grad():
            logits = network(torch.from_numpy(mastered(mel, random))).numpy()
        blocks.append((logits, present > 0, (weights == 1) & ~(bool(alone) & (present > 0))))
    return [np.concatenate(part) for part in zip(*blocks, strict=True)]
