"""Train resources/key_network.npz on random songs. It takes three minutes of one core.

Needs PyTorch, pyfluidsynth, and Debian's libfluidsynth3, fluid-soundfont-gm and
timgm6mb-soundfont.
"""

import numpy as np
import torch
from key_songs import song
from numpy.random import Generator

from qbd_desktop.bundled import RESOURCES
from qbd_desktop.dsp import Array
from qbd_desktop.hearing.harmony import find_partials, long_spectra
from qbd_desktop.hearing.key_network import LAYERS, key_features, key_scores

SEED = 0
SONGS, HELD_OUT = 8000, 400
EPOCHS, BATCH = 10, 64


def as_recorded(random: Generator, power: Array) -> Array:
    """With a room, noise and an equaliser, which are quicker to add to spectra than to samples."""
    octaves = np.log2(np.maximum(np.arange(power.shape[1]), 10) / 10)
    echoes, hiss = random.standard_exponential((2, *power.shape), dtype=np.float32)
    decay, wet, tail = random.uniform(0, 0.6), random.uniform(0, 0.5), np.zeros_like(power)
    for frame in range(1, len(power)):
        tail[frame] = decay * tail[frame - 1] + (1 - decay) * power[frame - 1]
    noise = 10 ** random.uniform(-3.3, -0.6) * 2 ** (random.uniform(0.8, 1.6) * (3 - octaves))
    gains = 10 ** (np.interp(octaves, np.linspace(0, 6.7, 7), random.normal(0, 4, 7)) / 10)
    return ((power + wet * tail * echoes + power.mean() * noise * hiss) * gains).astype(np.float32)


def example(random: Generator) -> tuple[Array, int]:
    samples, key = song(random)
    features, _ = key_features(find_partials([as_recorded(random, long_spectra(samples))]))
    return features, key


def train(features: torch.Tensor, keys: torch.Tensor) -> dict[str, torch.Tensor]:
    weights = {}
    for name, (inputs, outputs) in LAYERS.items():
        weights[name] = torch.randn(inputs, 12, outputs) * 0.5 / (12 * inputs) ** 0.5
        weights[f"{name}_bias"] = torch.zeros(outputs)
    learnt = [each.requires_grad_() for each in weights.values()]
    optimiser = torch.optim.AdamW(learnt, weight_decay=0.4)
    batches = [rows for _ in range(EPOCHS) for rows in torch.randperm(len(keys)).split(BATCH)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, len(batches))
    for rows in batches:
        # A lasting error in every note stands for all that real music has and these songs lack.
        noisy = features[rows] + 0.2 * torch.randn(len(rows), 1, features.shape[2])
        scores = key_scores(noisy, weights)
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(scores, keys[rows], label_smoothing=0.05).backward()
        optimiser.step()
        schedule.step()
    return {name: each.detach() for name, each in weights.items()}


def main() -> None:
    torch.manual_seed(SEED)
    torch.set_num_threads(1)
    random = np.random.default_rng(SEED)
    examples = [example(random) for _ in range(SONGS + HELD_OUT)]
    features, keys = (torch.tensor(np.array(part)) for part in zip(*examples, strict=True))
    weights = train(features[:SONGS], keys[:SONGS])
    right = key_scores(features[SONGS:], weights).argmax(1) == keys[SONGS:]
    print(f"Right for {right.float().mean():.0%} of {HELD_OUT} other songs")
    arrays = {name: each.numpy() for name, each in weights.items()}
    np.savez(RESOURCES / "key_network.npz", **arrays)


if __name__ == "__main__":
    main()
