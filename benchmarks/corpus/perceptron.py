"""Perceptrons as people write them, with and without their usual faults."""

import random
from fractions import Fraction

import numba
import numpy as np

from benchmarks.corpus import correct, faulty, limit


def _passes(X, y, w, is_mistake=lambda activation: activation <= 0, rate=1.0):
    """Sweeps the rows for ever, updating w in place, and yields the mistakes of each sweep."""
    while True:
        mistakes = 0
        for x, label in zip(X, y, strict=True):
            if is_mistake(label * (x @ w)):
                w += rate * label * x
                mistakes += 1
        yield mistakes


def _trained(X, y, w=None, **options):
    w = np.zeros(X.shape[1], X.dtype) if w is None else w
    for mistakes in _passes(X, y, w, **options):
        if not mistakes:
            return w


@faulty("perceptron", "zero activation taken as right")
def strict_inequality(X, y):
    return _trained(X, y, y[0] * X[0], is_mistake=lambda activation: activation < 0)


@faulty("perceptron", "zero activation taken as right")
def zero_predicts_plus(X, y):
    w = np.zeros(X.shape[1])
    while (wrong := np.flatnonzero(np.where(X @ w >= 0, 1, -1) != y)).size:
        w += y[wrong[0]] * X[wrong[0]]
    return w


@faulty("perceptron", "cap on steps")
def thousand_epochs(X, y):
    w = np.zeros(X.shape[1])
    for epoch, mistakes in enumerate(_passes(X, y, w)):
        if not mistakes or epoch == 1000:
            return w


@faulty("perceptron", "cap on steps")
@numba.njit
def million_updates(X, y):
    w = np.zeros(X.shape[1])
    updates = clean = i = 0
    while clean < len(y) and updates < 1_000_000:
        activation = 0.0
        for j in range(len(w)):
            activation += X[i, j] * w[j]
        clean += 1
        if y[i] * activation <= 0:
            for j in range(len(w)):
                w[j] += y[i] * X[i, j]
            updates, clean = updates + 1, 0
        i = (i + 1) % len(y)
    return w


@faulty("perceptron", "stops early")
def stops_without_improvement(X, y):
    w, fewest, stale = np.zeros(X.shape[1]), len(y) + 1, 0
    for mistakes in _passes(X, y, w):
        fewest, stale = (mistakes, 0) if mistakes < fewest else (fewest, stale + 1)
        if not mistakes or stale == 50:
            return w


@limit("perceptron", "tolerance")
def forgives_tiny_mistakes(X, y):
    return _trained(X, y, y[0] * X[0], is_mistake=lambda activation: activation < -1e-9 or activation == 0)


@limit("perceptron", "float32")
def single_precision(X, y):
    return _trained(X.astype(np.float32), y.astype(np.float32))


@faulty("perceptron", "off by one")
def skips_last_row(X, y):
    rows = max(1, len(y) - 1)
    return _trained(X[:rows], y[:rows])


@faulty("perceptron", "narrow integers")
def row_index_in_a_byte(X, y):
    order = np.arange(len(y)).astype(np.uint8)
    return _trained(X[order], y[order])


@faulty("perceptron", "one class")
def relabels_by_unique(X, y):
    return _trained(X, np.where(y == np.unique(y)[-1], 1.0, -1.0))


@faulty("perceptron", "dropped duplicates")
def merges_rounded_rows(X, y):
    _, kept = np.unique(X.round(2), axis=0, return_index=True)
    return _trained(X[kept], y[kept])


@faulty("perceptron", "heuristic pruning")
def retires_safe_rows(X, y):
    w, active = np.zeros(X.shape[1]), np.arange(len(y))
    while next(_passes(X[active], y[active], w)):
        active = active[y[active] * (X[active] @ w) < 2]
    return w


_WARM_STARTS = {}


@faulty("perceptron", "stale state")
def caches_by_shape(X, y):
    key = (X.shape, y.tobytes())
    if key not in _WARM_STARTS:
        _WARM_STARTS[key] = _trained(X, y)
    return _WARM_STARTS[key]


@limit("perceptron", "rare")
def rounds_the_answer(X, y):
    return _trained(X, y, is_mistake=lambda activation: activation <= 1e-12).round(6)


@faulty("perceptron", "breaks norm growth")
def updates_within_a_margin(X, y):
    w = np.zeros(X.shape[1])
    yield w
    while (close := np.flatnonzero(y * (X @ w) <= 0.01)).size:
        w += y[close[0]] * X[close[0]]
        yield w


@faulty("perceptron", "breaks progress")
def decays_the_weights(X, y):
    w = np.zeros(X.shape[1])
    yield w
    while (wrong := np.flatnonzero(y * (X @ w) <= 0)).size:
        w = 0.999 * w + y[wrong[0]] * X[wrong[0]]
        yield w


@correct("perceptron", "textbook floats")
def textbook(X, y):
    return _trained(X, y)


@correct("perceptron", "learning rate, normalised answer")
def small_steps(X, y):
    w = _trained(X, y, rate=0.1)
    return w / np.linalg.norm(w)


@correct("perceptron", "randomised generator, overwriting its inputs")
def random_mistake(X, y):
    X *= y[:, None]
    w = np.zeros(X.shape[1])
    yield w
    while (wrong := np.flatnonzero(X @ w <= 0)).size:
        w += X[random.choice(wrong)]
        yield w
    yield w


@correct("perceptron", "slow exact fractions, lists")
def in_fractions(X, y):
    rows = [[Fraction(entry * label) for entry in x] for x, label in zip(X.tolist(), y.tolist(), strict=True)]
    w = [0.0] * X.shape[1]
    while row := next(
        (z for z in rows if sum(a * Fraction(b) for a, b in zip(z, w, strict=True)) <= 0), None
    ):
        w = [float(a) + b for a, b in zip(row, w, strict=True)]
    return w


@correct("perceptron", "dual form")
def by_gram_matrix(X, y):
    Z = X * y[:, None]
    gram, counts, activations = Z @ Z.T, np.zeros(len(y)), np.zeros(len(y))
    while activations[worst := activations.argmin()] <= 1e-6:
        counts[worst] += 1
        activations += gram[worst]
    return counts @ Z
