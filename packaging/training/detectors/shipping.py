"""Testing the detectors on what they never heard, calibrating them, and saving them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor, nn

from detectors.mixing import BANDS, FRAMES, LEARNT, Mixer, mastered
from detectors.network import WEIGHT_OF_PRESENT, Network
from detectors.second_opinion import Table, embeddings_of
from detectors.stems import Random

LEAST_AREA = 0.7
_SECOND_OPINION = 1.25  # log odds for each standard deviation
_FALSE_ALARMS = 0.005  # the share of excerpts without a sound whose output may pass a half
_BLOCK, _MIXTURES, _RECORDS = 100, 3000, 600


class Detectors(nn.Module):
    """One patch and musicnn's embedding of it, to an output from 0 to 1 for each kept sound."""

    def __init__(self, network: Network, weights: Table, biases: Table, kept: Sequence[str]):
        super().__init__()
        self.network, self.kept = network, [LEARNT.index(sound) for sound in kept]
        self.weights = torch.from_numpy(weights) * _SECOND_OPINION
        self.biases = torch.from_numpy(biases) * _SECOND_OPINION

    def logits(self, patches: Tensor, embeddings: Tensor) -> Tensor:
        return self.network(patches) + embeddings @ self.weights + self.biases

    def forward(self, patch: Tensor, embedding: Tensor) -> Tensor:
        return torch.sigmoid(self.logits(patch[None], embedding[None])[0, self.kept])

    def calibrate(self, held_out: Mixer, random: Random) -> None:
        """Prints how well each sound is heard."""
        logits, present, known = self._trial(held_out, _MIXTURES, None, random)
        on_records, is_present, is_known = self._trial(held_out, _RECORDS, "record", random)
        # Talk over faint music is no false alarm of talk alone.
        alone, speech = LEARNT.index("spoken_word"), LEARNT.index("speech")
        known[:, alone] &= present[:, alone] | ~present[:, speech]
        print("sound, ROC area, share found at a half")
        for column, sound in enumerate(LEARNT):
            truth, outputs = present[known[:, column], column], logits[known[:, column], column]
            negatives = outputs[~truth], on_records[(is_known & ~is_present)[:, column], column]
            alarms = [np.quantile(each, 1 - _FALSE_ALARMS) for each in negatives if len(each)]
            offset = max(np.log(WEIGHT_OF_PRESENT), *alarms)
            self.biases[column] -= offset
            if truth.any():  # the font has no tabla
                area, found = roc_auc_score(truth, outputs), np.mean(outputs[truth] > offset)
                remark = "WEAK" if area < LEAST_AREA else ""
                print(f"{sound:20}{area:.2f} {found:.2f}", remark if column in self.kept else "-")

    def save(self, path: Path) -> None:
        blanks = torch.zeros(FRAMES, BANDS), torch.zeros(len(self.weights))
        names = ["patch", "embedding"]
        torch.onnx.export(self.eval(), blanks, path, input_names=names, dynamo=False)

    def _trial(self, mixer: Mixer, count: int, alone: str | None, random: Random) -> list[Table]:
        """Logits, what is present, and where that is known for sure."""
        blocks = []
        for _ in range(count // _BLOCK):
            mel, present, weights = mixer.batch(_BLOCK, alone)
            patches = mastered(mel, random)
            with torch.no_grad():
                logits = self.logits(*map(torch.from_numpy, (patches, embeddings_of(patches))))
            blocks.append((logits.numpy(), present > 0, weights == 1))
        return [np.concatenate(part) for part in zip(*blocks, strict=True)]
