"""Each method, on a case whose answer is known."""

import numpy as np
import pytest

from qbd_desktop.meaning.explore import map_layout, semantic_basis
from qbd_desktop.meaning.explore.oddness import Tag, evidence_against
from qbd_desktop.meaning.explore.rating_model import fit_ratings
from qbd_desktop.meaning.explore.semantic_basis import choose_basis


@pytest.fixture
def random():
    return np.random.default_rng(0)


def clusters(random, count, size, noise=0.3):
    """Points of unit length, and the cluster of each."""
    labels = np.repeat(np.arange(count), size)
    points = random.normal(size=(count, 24))[labels] + noise * random.normal(size=(len(labels), 24))
    return np.float32(points / np.linalg.norm(points, axis=1, keepdims=True)), labels


def test_the_basis_skips_words_that_repeat_are_constant_or_are_inaudible(random):
    first, second, third = random.random((3, 300), np.float32)
    strengths = np.column_stack([first, 1 - first, second, np.ones(300), third])
    assert choose_basis(strengths, np.array([0.6, 0.7, 0.4, 0.9, 0.0]), 5) == [1, 2]


def test_new_points_land_in_the_region_of_their_cluster(random):
    points, labels = clusters(random, 4, 40)
    made = map_layout.fine_layout(points[::2])
    assert made.place(points[::2]) == pytest.approx(made.places, abs=1)
    regions = map_layout.nearest_region(
        made.place(points), map_layout.region_centres(made.places, 4)
    )
    assert len(set(zip(labels, regions, strict=True))) == len(set(regions)) == 4


def test_ratings_that_follow_the_sound_are_predicted(random):
    points, labels = clusters(random, 5, 40)
    model = fit_ratings(points[::2], np.float32(labels[::2] + 1), np.arange(100))
    assert model.clears
    assert np.abs(model.predict(points[1::2]) - (labels[1::2] + 1)).mean() < 0.4


@pytest.mark.parametrize("albums", [6, 30])
def test_stars_given_to_whole_albums_by_lot_seldom_clear_the_bound(random, albums):
    points, labels = clusters(random, albums, 8)
    lots = [np.float32(random.permutation(albums) % 5 + 1)[labels] for _ in range(30)]
    assert sum(fit_ratings(points, stars, labels).clears for stars in lots) <= 4


def test_a_wrong_tag_stands_out_and_an_inaudible_one_accuses_nobody(random):
    points, labels = clusters(random, 3, 60)
    tags = [
        Tag(np.append(np.flatnonzero(labels == 0), 179), None),
        Tag(np.sort(random.choice(180, 60, replace=False)), None),
    ]
    audible, inaudible = evidence_against(points, points, np.arange(180), tags)
    assert np.flatnonzero(audible > 1).tolist() == [60]
    assert not inaudible.any()


def test_folds_never_split_an_album_and_always_split_an_artist():
    artists, albums = np.array([0, 0, 0, 0, 1, 1, 1, 2, 2]), np.array([0, 0, 1, 9, 2, 2, 9, 3, 4])
    folds = semantic_basis.album_folds(artists, albums)
    assert all(len(set(folds[albums == album])) == 1 for album in albums)
    assert all(len(set(folds[artists == artist])) > 1 for artist in artists)


@pytest.mark.parametrize("reduce", [semantic_basis.by_pca, semantic_basis.by_nmf])
def test_distinct_artists_are_identified_after_a_reduction(random, reduce):
    points, artists = clusters(random, 5, 12)
    seen = np.arange(60) % 3 > 0
    named = semantic_basis.identified(reduce(points, seen, 10), artists, seen)
    assert semantic_basis.mean_accuracy(artists[~seen], named) == 1
