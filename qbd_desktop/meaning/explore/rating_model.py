"""Star ratings from sound, and whether they can be predicted at all."""

from dataclasses import dataclass

import numpy as np

from qbd_desktop.meaning.learning.grounding import Numbers, folds_by
from qbd_desktop.meaning.learning.rlsc import Ridge
from qbd_desktop.meaning.traits import Floats
from qbd_desktop.meaning.vectors import ByteTable

_SHUFFLES = 200
_FEWEST_ALBUMS = 10  # with fewer, tracks are held out and not albums


@dataclass(frozen=True, eq=False)
class RatingModel:
    correlation: float  # of held-out predictions with the stars
    bound: float  # what one shuffle of the stars in twenty exceeds
    error: float  # mean, in stars
    weights: Floats
    offset: float
    limits: tuple[float, float]

    @property
    def clears(self) -> bool:
        return self.correlation > max(self.bound, 0)

    def predict(self, features: Floats | ByteTable) -> Floats:
        return (features @ self.weights + self.offset).clip(*self.limits)


def fit_ratings(features: Floats, stars: Floats, albums: Numbers) -> RatingModel:
    """The stars must not all be equal."""
    has_albums = len(np.unique(albums)) >= _FEWEST_ALBUMS
    ridge = Ridge(features, folds_by(albums if has_albums else np.arange(len(stars))))
    targets = np.column_stack([stars, *_shuffles(stars, albums)])
    held_out = ridge.held_out(fits := ridge.weights(targets))
    correlations = (_unit(held_out) * _unit(targets)).sum(axis=0)
    # A weak fit should stay near the mean, however sure it looks on its own tracks.
    trust = np.clip(correlations[0] * stars.std() / (held_out[:, 0].std() + 1e-9), 0, 1.5)
    weights = fits[-1, :, 0] * np.float32(trust)
    return RatingModel(
        correlation=float(correlations[0]),
        bound=float(np.quantile(correlations[1:], 0.95)),
        error=float(np.abs(stars.mean() + trust * held_out[:, 0] - stars).mean()),
        weights=weights,
        offset=float(stars.mean() - ridge.means[-1] @ weights),
        limits=(float(stars.min()), float(stars.max())),
    )


def _shuffles(stars: Floats, albums: Numbers) -> list[Floats]:
    """Albums move whole. People rate them whole, and a plain shuffle would be too easy to beat."""
    random, (_, numbers) = np.random.default_rng(0), np.unique(albums, return_inverse=True)
    places = np.argsort(np.argsort(numbers, kind="stable"))
    return [
        stars[np.argsort(random.permutation(numbers.max() + 1)[numbers] + within)][places]
        for within in random.random((_SHUFFLES, len(stars)))
    ]


def _unit(columns: Floats) -> Floats:
    centred = columns - columns.mean(axis=0)
    return centred / np.linalg.norm(centred, axis=0).clip(1e-9)
