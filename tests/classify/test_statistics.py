import math
import random

import numpy as np
import pytest

from garrison.classify.bounds import Cut, fewest_labels, lower_bound, lowest_cut
from garrison.classify.local.regression import C, fit, fit_calibrated, softmax, temperature


@pytest.mark.parametrize(("right", "count"), [(1, 1), (59, 59), (8, 10), (97, 100), (480, 500)])
def test_the_bound_is_where_so_many_right_answers_have_a_chance_of_one_in_twenty(right, count):
    bound = lower_bound(right, count)
    chance = sum(math.comb(count, k) * bound**k * (1 - bound) ** (count - k) for k in range(right, count + 1))
    assert chance == pytest.approx(0.05)


@pytest.mark.parametrize(
    ("predictions", "cut"),
    [
        ([], None),
        ([(0.9, True)] * 58, None),
        ([(0.9, True)] * 59, Cut(0.9, 59, 59)),
        # The plain estimate, 97%, would pass.
        ([(0.9, True)] * 97 + [(0.9, False)] * 3, None),
        ([(0.9, True)] * 100 + [(0.6, True), (0.6, False)] * 20, Cut(0.9, 100, 100)),
        ([(0.99, False)] + [(0.8, True)] * 200, Cut(0.8, 200, 201)),
    ],
)
def test_the_lowest_cut(predictions, cut):
    assert lowest_cut(predictions, 0.95) == cut


def test_the_fewest_labels_are_those_that_a_cut_needs():
    assert [fewest_labels(precision) for precision in (0.9, 0.95, 0.99)] == [29, 59, 299]


def test_the_threshold_seldom_misses_where_the_plain_estimate_misses_half_the_time():
    """Confidences are uniform from 0.8 and calibrated, so the precision above t is (1 + t) / 2."""
    chance, trials, misses, plain_misses = random.Random(1), 300, 0, 0
    for _ in range(trials):
        drawn = sorted((chance.uniform(0.8, 1) for _ in range(1_000)), reverse=True)
        outcomes = [chance.random() < confidence for confidence in drawn]
        cut = lowest_cut(zip(drawn, outcomes, strict=True), 0.95)
        misses += cut is not None and cut.confidence < 0.9
        plain = np.flatnonzero(np.cumsum(outcomes) / np.arange(1, 1_001) >= 0.95)[-1]
        plain_misses += drawn[plain] < 0.9
    assert misses / trials < 0.08
    assert plain_misses / trials > 0.45


def clouds(chance, centres, each):
    labels = np.repeat(np.arange(len(centres)), each)
    points = centres[labels] + chance.normal(scale=0.3, size=(len(labels), centres.shape[1]))
    return points / np.linalg.norm(points, axis=1, keepdims=True), labels


def test_the_fit_is_the_optimum_of_the_penalised_likelihood():
    chance = np.random.default_rng(1)
    points, labels = clouds(chance, chance.normal(scale=0.2, size=(4, 16)), [5, 10, 20, 40])
    model = fit(points, labels, 4)
    errors = softmax(model.scores(points)) - np.eye(4)[labels]
    assert np.abs(points.T @ errors + model.weights / C).max() < 0.005
    assert np.abs(errors.sum(axis=0)).max() < 0.005


def test_the_temperature_undoes_a_known_one_and_is_never_certain_on_a_few_examples():
    chance = np.random.default_rng(2)
    scores = chance.normal(scale=2, size=(5_000, 4))
    labels = np.array([chance.choice(4, p=row) for row in softmax(scores)])
    assert temperature(scores * 3, labels) == pytest.approx(3, rel=0.06)
    all_right = np.tile([[5.0, 0]], (8, 1))
    assert softmax(all_right[0] / temperature(all_right, np.zeros(8, dtype=int)))[0] == pytest.approx(0.9, abs=0.01)


def test_confidence_on_new_points_matches_accuracy():
    chance = np.random.default_rng(3)

    def trial():
        centres = chance.normal(scale=0.09, size=(20, 64))
        model = fit_calibrated(*clouds(chance, centres, 15), clouds(chance, centres, 1)[0])
        points, labels = clouds(chance, centres, 100)
        shares = softmax(model.scores(points))
        return shares.max(axis=1).mean(), (shares.argmax(axis=1) == labels).mean()

    # One temperature from 300 examples is noisy; their mean shows a bias.
    confidence, accuracy = np.mean([trial() for _ in range(10)], axis=0)
    assert 0.3 < accuracy < 0.9
    assert confidence == pytest.approx(accuracy, abs=0.02)
