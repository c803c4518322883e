import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge as Reference
from sklearn.metrics import average_precision_score, mutual_info_score, roc_auc_score

from qbd_desktop.meaning.learning import evaluation, grounding
from qbd_desktop.meaning.learning.evaluation import normalised, word_likelihoods
from qbd_desktop.meaning.learning.features import METHOD
from qbd_desktop.meaning.learning.from_labels import Learner, Tracks, WordLabels, may_guess
from qbd_desktop.meaning.learning.rlsc import KernelMap, Ridge, exact_scores, gaussian_kernel
from qbd_desktop.meaning.learning.word_model import WordModel
from qbd_desktop.probability import logistic


@pytest.fixture
def random():
    return np.random.default_rng(1)


def label(carried):
    return WordLabels(np.flatnonzero(carried), np.ones(carried.sum(), np.float32))


def tracks_with(points, artists):
    points = np.float32(points / np.sqrt(points.var(axis=0).sum()))
    return Tracks(KernelMap.fit(points[:200], 64)(points), points, artists, np.arange(len(points)))


def test_exact_rlsc_is_kernel_ridge_regression(random):
    points, unseen, targets = (
        np.float32(random.normal(size=s)) for s in [(40, 3), (9, 3), (40, 5)]
    )
    expected = KernelRidge(alpha=0.1, kernel="rbf", gamma=0.5).fit(points, targets).predict(unseen)
    assert exact_scores(points, targets, unseen, c=10) == pytest.approx(expected, abs=1e-3)


def test_the_map_reproduces_the_centred_kernel(random):
    points = np.float32(random.normal(size=(50, 8)) / 3)
    centring = np.eye(50) - 1 / 50
    kernel = centring @ gaussian_kernel(points, points) @ centring
    features = KernelMap.fit(points, 50)(points)
    assert features @ features.T == pytest.approx(kernel / kernel.diagonal().mean(), abs=0.01)


def test_a_ring_is_learnt_though_no_line_separates_it(random):
    points = random.normal(size=(600, 2))
    tracks, inside = tracks_with(points, np.arange(600)), np.hypot(*points.T) < 0.8
    model, found = Learner(tracks, np.arange(400)).learn(label(inside), None)
    assert found.audible and found.accuracy > 0.8
    assert roc_auc_score(inside[400:], tracks.features[400:] @ model.weights) > 0.97


def test_rows_outside_the_members_are_no_evidence(random):
    points = random.normal(size=(300, 4))
    tracks, carried = tracks_with(points, np.arange(300)), points[:, 0] > 0.5
    first, _ = Learner(tracks, np.arange(150)).learn(label(carried), None)
    tracks.features[150:] = random.normal(size=tracks.features[150:].shape)
    second, _ = Learner(tracks, np.arange(150)).learn(label(carried), None)
    assert np.array_equal(first.weights, second.weights)


@pytest.mark.parametrize("by_artist", [False, True])
def test_shuffled_labels_are_seldom_audible(random, by_artist):
    artists = np.arange(400) // 8
    points = random.normal(size=(50, 10))[artists] + random.normal(size=(400, 10))
    learner = Learner(tracks_with(points, artists), np.arange(400))
    shuffles = (
        random.permutation(50)[artists] < 8 if by_artist else random.random(400) < 0.1
        for _ in range(200)
    )
    found = [learner.learn(label(carried), None)[1] for carried in shuffles]
    assert np.mean([each.audible for each in found]) <= 0.025
    assert np.mean([each.accuracy for each in found]) == pytest.approx(0.25, abs=0.04)


def test_trust_goes_to_whichever_is_right(random):
    points = random.normal(size=(1500, 6))
    tracks = tracks_with(points, np.arange(1500))
    truth, wrong = np.eye(6, dtype=np.float32)[:2] * np.sqrt(6)

    def area(examples, prior):
        carried = points[:, 0] + random.normal(size=1500) * 0.7 > 1.2
        model, _ = Learner(tracks, np.arange(examples)).learn(label(carried), prior)
        scores = model.scores(tracks.features @ model.weights, tracks.traits @ prior, tracks.albums)
        return roc_auc_score(points[1000:, 0] > 1, scores[1000:])

    assert area(25, truth) > 0.97
    assert area(1000, wrong) > 0.97


def test_probabilities_are_calibrated(random):
    points = random.normal(size=(4000, 3))
    tracks = tracks_with(points, np.arange(4000))
    carried = random.random(4000) < logistic(2 * points[:, 0] - 2)
    model, _ = Learner(tracks, np.arange(2000)).learn(label(carried), None)
    scores = tracks.features[2000:] @ model.weights + model.bias
    chances = logistic(model.slope * scores + model.intercept)
    for part in (chances < 0.1, (chances > 0.1) & (chances < 0.5), chances > 0.5):
        assert chances[part].mean() == pytest.approx(carried[2000:][part].mean(), abs=0.06)


def test_folds_keep_artists_apart_and_are_even(random):
    artists = random.integers(40, size=500)
    folds = grounding.folds_by(artists)
    assert all(len(set(folds[artists == artist])) == 1 for artist in set(artists))
    assert np.ptp(np.bincount(folds)) < 25


def test_area_and_bits_agree_with_scikit_learn(random):
    carried = random.random(300) < 0.3
    scores = np.round(carried + random.normal(size=300), 1)
    found = grounding.ground(scores[carried], scores[~carried], carried.mean(), (90, 210))
    said = scores > (scores[carried].mean() + scores[~carried].mean()) / 2
    assert found.area == pytest.approx(roc_auc_score(carried, scores))
    assert found.accuracy == pytest.approx(said[carried].mean() * (~said[~carried]).mean())
    assert found.bits == pytest.approx(mutual_info_score(carried, said) / np.log(2))


def test_only_a_reason_to_think_a_word_audible_lets_it_be_guessed_unproven():
    unproven, useless = grounding.Grounding(0.8, 0.13), grounding.Grounding(0.5, 0.02)
    assert not unproven.audible and not may_guess(unproven, False, False)
    assert may_guess(unproven, True, False) and may_guess(unproven, False, True)
    assert not may_guess(useless, True, True)


def test_a_model_survives_storage():
    model = WordModel(np.float32([1, -2.5]), 0.5, -0.25, 0.75, 2, -3)
    assert WordModel.from_bytes(model.to_bytes()).to_bytes() == model.to_bytes()


class TestMixtures:
    """Three words, each a direction. Tracks differ in length, and in how unusual they are."""

    @pytest.fixture
    def world(self, random):
        words = np.arange(180) % 3
        lengths, oddness = random.integers(20, 200, 180), random.uniform(0.5, 2.5, 180)
        bags = [
            np.hstack(
                [np.eye(3)[word] + random.normal(size=(n, 3)), odd * random.normal(size=(n, 9))]
            )
            for word, n, odd in zip(words, lengths, oddness, strict=True)
        ]
        carried = words[:, None] == np.arange(3)
        likelihoods = word_likelihoods(bags[:120], carried[:120], bags[120:])
        return likelihoods, bags[120:], carried[120:], lengths[120:], oddness[120:]

    def test_likelihood_annotates(self, world):
        likelihoods, _, carried, _, _ = world
        assert (likelihoods.argmax(axis=1) == carried.argmax(axis=1)).mean() > 0.9

    def test_likelihood_ranks_short_tracks_first_for_every_word(self, world):
        likelihoods, _, carried, lengths, _ = world
        assert np.corrcoef(likelihoods.T).min() > 0.99
        assert np.corrcoef(likelihoods[:, 0], lengths)[0, 1] < -0.8
        assert roc_auc_score(carried, likelihoods) < 0.6

    def test_its_mean_still_ranks_ordinary_tracks_first(self, world):
        likelihoods, _, _, lengths, oddness = world
        means = likelihoods / lengths[:, None]
        assert np.corrcoef(means.T).min() > 0.9
        assert np.corrcoef(means[:, 0], oddness)[0, 1] < -0.9

    def test_normalising_removes_both_biases(self, world):
        likelihoods, bags, carried, lengths, oddness = world
        scores = normalised(likelihoods, bags)
        assert roc_auc_score(carried, scores) > 0.97
        with_each_word = np.corrcoef([*scores.T, lengths, oddness])[:3, 3:]
        assert np.abs(with_each_word.mean(axis=0)).max() < 0.1


def test_merit_of_perfect_and_of_random_scores(random):
    carried = np.arange(120)[:, None] % 6 == np.arange(6)
    truth = evaluation.Truth(carried, np.ones_like(carried), np.arange(120))
    assert evaluation.merit(carried * 1.0, carried * 1.0, truth) == (1, 1, 1, 1)
    draws = [evaluation.merit(*random.random((2, 120, 6)), truth) for _ in range(40)]
    assert np.mean(draws, axis=0) == pytest.approx(evaluation.chance(truth), abs=0.015)
    scores = random.random((120, 6))
    expected = average_precision_score(carried, scores)
    assert evaluation.merit(scores, scores, truth).mean_average_precision == pytest.approx(expected)


def test_each_fit_of_a_ridge_equals_one_made_without_its_fold(random):
    features, targets = random.normal(2, size=(90, 7)), random.normal(1, size=(90, 2))
    folds = np.arange(90) % 6 - 1
    ridge = Ridge(features.astype("f4"), folds, penalty=3.0)
    weights = ridge.weights(targets.astype("f4"))
    for fold in range(6):
        seen = (folds != fold) & (folds >= 0)
        expected = Reference(alpha=3.0).fit(features[seen], targets[seen]).coef_.T
        assert weights[fold] == pytest.approx(expected, abs=1e-4)
        offsets = features[folds == fold] - features[folds >= 0].mean(axis=0)
        assert ridge.held_out(weights)[folds == fold] == pytest.approx(offsets @ expected, abs=1e-3)


def test_an_analyser_without_figures_does_not_void_what_was_learnt():
    assert "musicnn" in METHOD and "shape" not in METHOD
