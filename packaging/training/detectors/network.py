"""The network, and its training."""

import time
from copy import deepcopy

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor, nn

from detectors.mixing import BANDS, FRAMES, LEARNT, Mixer, mastered
from detectors.stems import Random

STEPS = 12800
# The share of the full learning rate at these shares of the steps, with straight lines between.
_PACE = {0: 0.01, 0.01: 1, 0.3: 1, 1: 0}
_BATCH = 128
# A mixture costs a good part of a step, so each is used several times, mastered anew.
_FRESH, _POOL = 20, 8192
# Half a patch costs half as much. The last steps get the network used to whole ones.
_CROP, _WHOLE_FROM = 96, 0.92
_TEST_EVERY, _TEST_MIXTURES = 800, 2000
_WIDTH = 192
WEIGHT_OF_PRESENT = 2.0


def _layer(inputs: int, outputs: int, size: int, stride: tuple[int, int]) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _OverTime(nn.Module):
    """A convolution over moments. As one matrix product it trains twice as fast as nn.Conv2d."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.linear = nn.Linear(inputs * size, _WIDTH, bias=False)
        self.norm = nn.BatchNorm1d(_WIDTH)

    def forward(self, moments: Tensor) -> Tensor:
        count, length, _ = moments.shape
        padded = nn.functional.pad(moments, (0, 0, self.size // 2, self.size // 2))
        around = torch.cat([padded[:, shift : shift + length] for shift in range(self.size)], dim=2)
        return self.norm(self.linear(around.flatten(0, 1))).relu().reshape(count, length, _WIDTH)


class Network(nn.Module):
    """Patches by frames by bands, to a logit for each of LEARNT."""

    def __init__(self) -> None:
        super().__init__()
        self.local = nn.Sequential(
            _layer(1, 24, 5, (4, 2)), _layer(24, 32, 3, (2, 2)), _layer(32, 64, 3, (1, 2))
        )
        self.across_bands = _OverTime(64 * BANDS // 8, 1)
        self.over_time = nn.ModuleList(_OverTime(_WIDTH, size) for size in (3, 5))
        self.hidden = nn.Sequential(nn.Linear(2 * _WIDTH, 256), nn.ReLU())
        self.out = nn.Linear(256, len(LEARNT))
        nn.init.constant_(self.out.bias, -2.5)

    def forward(self, patches: Tensor) -> Tensor:
        local = self.local(patches[:, None] - 2).permute(0, 2, 3, 1)
        moments = self.across_bands(local.flatten(2))
        for layer in self.over_time:
            moments = moments + layer(moments)
        pooled = torch.cat([moments.mean(dim=1), moments.amax(dim=1)], dim=1)
        return self.out(self.hidden(pooled))


def _orthogonal(update: Tensor) -> Tensor:
    """The step of the Muon optimiser (Jordan et al., 2024), which needs fewer steps than Adam."""
    matrix = update.flatten(1)
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix.reshape(update.shape)


def _mean_area(network: Network, patches: Tensor, present: np.ndarray, known: np.ndarray) -> float:
    """The ROC area, averaged over the sounds that are both present and absent."""
    with torch.no_grad():
        logits = torch.cat([network(block) for block in patches.split(_BATCH)]).numpy()
    areas = [
        roc_auc_score(truth[rows], outputs[rows])
        for truth, outputs, rows in zip(present.T, logits.T, known.T, strict=True)
        if len(np.unique(truth[rows])) == 2
    ]
    return float(np.mean(areas))


def train(mixer: Mixer, held_out: Mixer, random: Random) -> Network:
    """The network as it was when it did best on the held-out mixtures."""
    mel, present, weights = held_out.batch(_TEST_MIXTURES)
    test = torch.from_numpy(mastered(mel, random)), present, weights == 1
    torch.manual_seed(int(random.integers(2**31)))
    network = Network().to(memory_format=torch.channels_last)
    inner = [weight for weight in network.parameters() if weight.ndim > 1][1:-1]
    momenta = {weight: torch.zeros_like(weight) for weight in inner}
    others = [weight for weight in network.parameters() if weight not in momenta]
    adam = torch.optim.AdamW(others, betas=(0.9, 0.98), fused=True)
    pool, losses = mixer.batch(_POOL), []
    best, best_area = network, 0.0
    for step in range(STEPS):
        oldest = np.arange(step * _FRESH, (step + 1) * _FRESH) % _POOL
        for kept, fresh in zip(pool, mixer.batch(_FRESH), strict=True):
            kept[oldest] = fresh
        chosen = random.integers(_POOL, size=_BATCH)
        mel, present, weights = (part[chosen] for part in pool)
        if step < _WHOLE_FROM * STEPS:
            start = random.integers(FRAMES - _CROP + 1)
            mel = mel[:, start : start + _CROP]
        loss = nn.functional.binary_cross_entropy_with_logits(
            network(torch.from_numpy(mastered(mel, random))),
            torch.from_numpy(present * 0.97 + 0.001),
            torch.from_numpy(weights * (1 + (WEIGHT_OF_PRESENT - 1) * present)),
        )
        network.zero_grad()
        loss.backward()
        pace = float(np.interp(step / STEPS, list(_PACE), list(_PACE.values())))
        adam.param_groups[0]["lr"] = 0.002 * pace
        adam.step()
        with torch.no_grad():
            for weight, momentum in momenta.items():
                momentum.lerp_(weight.grad, 0.05)
                update = _orthogonal(weight.grad.lerp(momentum, 0.95))
                weight.mul_(1 - 0.0004 * pace).sub_(update, alpha=0.012 * pace)
        losses.append(loss.item())
        if (step + 1) % _TEST_EVERY == 0:
            checkpoint = deepcopy(network).eval()
            if (area := _mean_area(checkpoint, *test)) > best_area:
                best, best_area = checkpoint, area
            print(
                f"step {step + 1}: loss {np.mean(losses[-_TEST_EVERY:]):.4f},",
                f"held-out ROC area {area:.4f}, {time.process_time() / 60:.1f} min",
                flush=True,
            )
    return best
