"""The shared regression designs with an s for each, and designs that mislead heuristic searches."""

import functools

import numpy as np

from smoothcheck.core.adversary import Family
from smoothcheck.core.noise import in_range
from smoothcheck.core.sampling import between
from smoothcheck.core.types import Floats, Instance, Rng
from smoothcheck.problems.best_subset.types import supports
from smoothcheck.problems.regression.conditioning import well_posed
from smoothcheck.problems.regression.families import design_families, duplicate, gaussian

_MOST_SUPPORTS = 20_000


@functools.cache
def _largest_s(columns: int) -> int:
    """The largest s at which the search is sure to stay short, whatever the data."""
    s = 1
    while s < columns and supports(columns, s + 1) <= _MOST_SUPPORTS:
        s += 1
    return s


def _instance(X: Floats, y: Floats, s: int) -> Instance:
    return {"X": in_range(X), "y": in_range(y), "s": s, "loss": "l2"}


def _with_s(rng: Rng, X: Floats, y: Floats) -> Instance:
    return {"X": X, "y": y, "s": between(rng, 1, _largest_s(X.shape[1])), "loss": "l2"}


def _planted(rng: Rng, size: int) -> Instance:
    s = max(size // 4, 1)
    X = rng.standard_normal((2 * size, size))
    signal = X[:, rng.permutation(size)[:s]] @ rng.choice([-1.0, 1.0], s)
    return _instance(X, signal + 0.25 * rng.standard_normal(len(X)), s)


def _pure_noise(rng: Rng, size: int) -> Instance:
    s = between(rng, (_largest_s(size) + 3) // 4, (_largest_s(size) + 1) // 2 + 1)
    rows = s + between(rng, 1, 8)
    return _instance(rng.standard_normal((rows, size)), rng.standard_normal(rows), min(s, size))


def _cancelling(rng: Rng, rows: int, count: int) -> Floats:
    """Random columns whose sum is zero."""
    columns = rng.standard_normal((rows, count))
    return columns - columns.mean(axis=1, keepdims=True)


def _decoys(rng: Rng, size: int) -> Instance:
    """s true columns fit y only all together, while each of the others looks like y on its own.

    So forward, swap and beam searches fill up with decoys. All the decoys together fit y even better than
    the true columns do, so backward elimination drops those first.
    """
    s = between(rng, 2, max(2, min((size - 1) // 2, _largest_s(size), 5)))
    rows = size + between(rng, 1, 8)
    y = rng.standard_normal(rows)
    true = (
        _cancelling(rng, rows, s)
        + 10 ** -rng.uniform(0.5, 3) * (y + 0.01 * rng.standard_normal(rows))[:, None]
    )
    decoys = y[:, None] + rng.uniform(0.3, 1) * _cancelling(rng, rows, size - s)
    instance = _instance(np.hstack([true, decoys]).take(rng.permutation(size), axis=1), y, s)
    return instance if well_posed(instance["X"]) else _decoys(rng, size)


def _near_tie(rng: Rng, size: int) -> Instance:
    """Orthogonal columns that explain almost equal shares of y."""
    basis = np.linalg.qr(rng.standard_normal((size + 1, size + 1)))[0]
    y = basis @ (1 + 10 ** -rng.uniform(1, 5) * rng.standard_normal(size + 1))
    return _with_s(rng, in_range(basis[:, :size]), in_range(y))


def _few_of_many(rng: Rng, size: int) -> Instance:
    """So few supports that even enumeration in Python reaches hundreds of columns."""
    s = 1 if size > 24 else min(between(rng, 1, 2), size)
    X = rng.standard_normal((between(rng, 3, 8), size))
    best = size - 1 if rng.random() < 0.5 else between(rng, 0, size - 1)
    return _instance(X, X[:, best] + 0.1 * rng.standard_normal(len(X)), s)


def _extreme_s(rng: Rng, size: int) -> Instance:
    X, y = (gaussian if rng.random() < 0.5 else duplicate)(rng, size)
    return _instance(X, y, (0, size, size + 1)[between(rng, 0, 2)])


FAMILIES = [
    *design_families(_with_s),
    Family("planted", _planted, "A quarter of the columns with coefficients +-1, under noise of 0.25."),
    Family("pure-noise", _pure_noise, "No signal and few rows: many local optima, and weak bounds."),
    Family(
        "decoys",
        _decoys,
        "The best columns work only together: forward, backward, swap and beam searches miss them.",
        range(4, 2**31),
        weight=5,
    ),
    Family("near-tie", _near_tie, "Subsets whose losses differ by 1e-1 to 1e-5: a loose gap shows."),
    Family(
        "few-of-many", _few_of_many, "One or two columns out of many, the best often the very last.", weight=3
    ),
    Family("extreme-s", _extreme_s, "s is 0, the number of columns, or one more.", range(1, 17)),
]
