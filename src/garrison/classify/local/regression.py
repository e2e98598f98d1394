"""Multinomial logistic regression with a temperature, in plain NumPy."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Labels = NDArray[np.intp]

# The inverse of the L2 penalty's strength.
C = 20.0
# With five, the folds' models differ enough from the whole one to leave it overconfident on hard tasks.
_FOLDS = 10
_TEMPERATURES = np.geomspace(0.05, 20, 241)
_MOST_STEPS, _REMEMBERED_STEPS, _FLAT = 500, 10, 1e-5


class Linear(NamedTuple):
    weights: Floats
    bias: Floats

    def scores(self, points: Floats) -> Floats:
        return points @ self.weights + self.bias


def softmax(scores: Floats) -> Floats:
    return np.exp(_log_softmax(scores))


def fit_calibrated(examples: Floats, labels: Labels, names: Floats) -> Linear:
    """Each category's name is one more example of it. The scores are scaled so that their softmax is calibrated."""

    def fit_on(kept: NDArray[np.bool_]) -> Linear:
        return fit(np.vstack([examples[kept], names]), np.append(labels[kept], np.arange(len(names))), len(names))

    # Dealt out category by category, so that each fold has its share of each.
    folds = np.argsort(np.argsort(labels, kind="stable")) % _FOLDS
    held_back = np.zeros((len(labels), len(names)))
    for fold in np.unique(folds):
        held_back[folds == fold] = fit_on(folds != fold).scores(examples[folds == fold])
    whole, heat = fit_on(np.ones(len(labels), dtype=bool)), temperature(held_back, labels)
    return Linear(whole.weights / heat, whole.bias / heat)


def fit(points: Floats, labels: Labels, categories: int) -> Linear:
    # Centring changes only the bias, which has no penalty, and halves the steps.
    centre = points.mean(axis=0)
    inputs = np.column_stack([points - centre, np.ones(len(points))])
    rows = np.arange(len(points))

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(-1, categories)
        logs = _log_softmax(inputs @ weights)
        errors = np.exp(logs)
        errors[rows, labels] -= 1
        slope = inputs.T @ errors
        slope[:-1] += weights[:-1] / C
        total = np.square(weights[:-1]).sum() / (2 * C) - logs[rows, labels].sum()
        return total / len(points), slope.ravel() / len(points)

    best = _minimise(loss, np.zeros(inputs.shape[1] * categories)).reshape(-1, categories)
    return Linear(best[:-1], best[-1] - centre @ best[:-1])


def temperature(scores: Floats, labels: Labels) -> float:
    """The one under which held-back labels are likeliest."""
    if not len(labels):
        return 1.0
    # As in Platt scaling: a dozen examples that are all right must not make the model certain.
    doubt = 1 / (len(labels) + 2)

    def loss(heat: float) -> float:
        logs = _log_softmax(scores / heat)
        right = logs[np.arange(len(labels)), labels]
        others = (logs.sum(axis=1) - right) / (scores.shape[1] - 1)
        return float(-((1 - doubt) * right + doubt * others).sum())

    return float(min(_TEMPERATURES, key=loss))


def _log_softmax(scores: Floats) -> Floats:
    shifted = scores - scores.max(axis=-1, keepdims=True)
    logs: Floats = shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
    return logs


def _minimise(loss: Callable[[Floats], tuple[float, Floats]], point: Floats) -> Floats:
    """L-BFGS, for a convex `loss` that gives its value and its slope."""
    value, slope = loss(point)
    history: deque[tuple[Floats, Floats]] = deque(maxlen=_REMEMBERED_STEPS)
    for _ in range(_MOST_STEPS):
        if np.abs(slope).max() < _FLAT:
            break
        step = -_against_curvature(slope, history)
        while (tried := loss(point + step))[0] > value + 1e-4 * (slope @ step):
            step /= 2
        if step @ (tried[1] - slope) <= 0:
            # Only rounding is left.
            break
        history.append((step, tried[1] - slope))
        point, (value, slope) = point + step, tried
    return point


def _against_curvature(slope: Floats, history: deque[tuple[Floats, Floats]]) -> Floats:
    direction, shares = slope.copy(), []
    for step, change in reversed(history):
        shares.append(step @ direction / (step @ change))
        direction -= shares[-1] * change
    if history:
        step, change = history[-1]
        direction *= (step @ change) / (change @ change)
    for (step, change), share in zip(history, reversed(shares), strict=True):
        direction += (share - change @ direction / (step @ change)) * step
    return direction
