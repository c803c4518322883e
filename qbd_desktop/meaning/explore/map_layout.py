"""The automatic map: t-SNE places some landmarks, and each track is put among its nearest ones."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.meaning.traits import Floats

MOST_LANDMARKS = 1200
FEWEST_FOR_TSNE = 30
_NEIGHBOURS = 10
_BLOCK = 2048
_REACH = 0.12  # of the map's width: a neighbour further than this from the nearest counts little


@dataclass(frozen=True, eq=False)
class MapLayout:
    """Places are from about 0 to 100 each way."""

    landmarks: Floats  # directions
    places: Floats

    def place(self, directions: Floats) -> Floats:
        found = np.empty((len(directions), 2), np.float32)
        for start in range(0, len(directions), _BLOCK):
            found[start : start + _BLOCK] = self._place(directions[start : start + _BLOCK])
        return found

    def _place(self, directions: Floats) -> Floats:
        cosines = directions @ self.landmarks.T
        most = min(_NEIGHBOURS, len(self.landmarks))
        near = np.argpartition(cosines, -most, axis=1)[:, -most:]
        distances = (1 - np.take_along_axis(cosines, near, axis=1)).clip(1e-4)
        places = self.places[near]
        nearest = self.places[cosines.argmax(axis=1), None]
        # Otherwise a track like two far-apart groups would land among a third, between them.
        apart = np.square((places - nearest) / (100 * _REACH)).sum(axis=2)
        weights = np.exp(-apart) / distances
        return (weights[..., None] * places).sum(axis=1) / weights.sum(axis=1, keepdims=True)


def quick_layout(landmarks: Floats) -> MapLayout:
    """By the two principal components."""
    centred = landmarks - landmarks.mean(axis=0)
    components = np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    components *= np.sign(components[np.abs(components).argmax(axis=0), [0, 1]])
    return MapLayout(landmarks, _filling(centred @ components))


def fine_layout(landmarks: Floats) -> MapLayout:
    """It starts from the quick layout, and so faces the same way. It takes seconds."""
    if len(landmarks) < FEWEST_FOR_TSNE:
        return quick_layout(landmarks)
    from sklearn.manifold import TSNE

    start = (quick_layout(landmarks).places - 50) * 1e-5
    perplexity = min(30, len(landmarks) / 5)
    solver = TSNE(perplexity=perplexity, init=start, max_iter=500, angle=0.7, random_state=0)
    return MapLayout(landmarks, _filling(solver.fit_transform(landmarks)))


def _filling(places: Floats) -> Floats:
    middle = (places.max(axis=0) + places.min(axis=0)) / 2
    return (50 + 100 * (places - middle) / np.ptp(places, axis=0).clip(1e-6)).astype(np.float32)


def region_centres(places: Floats, most: int) -> Floats:
    """k-means, from places that lie far apart, so that a small island gets its own region."""
    chosen = [int(np.argmin(np.square(places - places.mean(axis=0)).sum(axis=1)))]
    while len(chosen) < most and (gaps := _distances(places, places[chosen]).min(axis=1)).any():
        chosen.append(int(gaps.argmax()))
    centres = places[chosen]
    for _ in range(25):
        regions = nearest_region(places, centres)
        centres = np.array([places[regions == each].mean(axis=0) for each in np.unique(regions)])
    # Clockwise, so that numbers and colours change little as the library grows.
    return centres[np.argsort(np.arctan2(*(centres - 50).T))]


def nearest_region(places: Floats, centres: Floats) -> NDArray[np.intp]:
    return _distances(places, centres).argmin(axis=1)


def _distances(places: Floats, centres: Floats) -> Floats:
    return np.square(places[:, :1] - centres[:, 0]) + np.square(places[:, 1:] - centres[:, 1])
