"""Variants of ROUND: the best H of at most s non-zeros, each zero or from low to high."""

import itertools
from fractions import Fraction

import numpy as np

from benchmarks.corpus import correct, faulty, limit


def _allowed(low, high, d):
    return sorted({0, *range(low[d], high[d] + 1)})


def _enumerate(X, y, s, k, values, dtype=np.int64):
    """The best point among all supports of s columns, where column d takes `values(d)`."""
    best, least = np.zeros(X.shape[1], dtype=dtype), np.inf
    for support in map(list, itertools.combinations(range(X.shape[1]), s)):
        points = np.array(list(itertools.product(*map(values, support))))
        losses = np.abs(points.astype(X.dtype) / 2**k @ X[:, support].T - y).sum(axis=1)
        if losses.min() < least:
            least, best[:] = losses.min(), 0
            best[support] = points[losses.argmin()]
    return best


@faulty("smooth-round", "off by one: the box's upper end is left out")
def open_upper_end(X, y, s, k, low, high):
    return _enumerate(X, y, s, k, lambda d: [0, *range(low[d], high[d])])


@faulty("smooth-round", "as on the slides: a chosen column cannot be zero unless its box holds zero")
def exactly_s_columns(X, y, s, k, low, high):
    return _enumerate(X, y, s, k, lambda d: range(low[d], high[d] + 1))


@faulty("smooth-round", "tolerance: truncates to 12 bits and asks for no certificate")
def fixed_bits(X, y, s, k, low, high):
    unit = max(np.abs(X).max(), np.abs(y).max(), 1e-12) / 2**12
    return _enumerate(np.rint(X / unit), np.rint(y / unit), s, k, lambda d: _allowed(low, high, d))


@faulty("smooth-round", "narrow integers: H is held in int16")
def short_answer(X, y, s, k, low, high):
    return _enumerate(X, y, s, k, lambda d: _allowed(low, high, d), np.int16)


@limit("smooth-round", "rare: float32 losses misjudge close points when large terms cancel")
def single_precision(X, y, s, k, low, high):
    return _enumerate(X.astype(np.float32), y.astype(np.float32), s, k, lambda d: _allowed(low, high, d))


@faulty("smooth-round", "heuristic pruning: only the 2s + 4 columns most like y are searched")
def screened(X, y, s, k, low, high):
    likeness = np.abs(y @ X) / np.maximum(np.linalg.norm(X, axis=0), 1e-300)
    kept = np.argsort(-likeness)[: 2 * s + 4]
    H = np.zeros(X.shape[1], dtype=int)
    H[kept] = _enumerate(X[:, kept], y, s, k, lambda d: _allowed(low, high, kept[d]))
    return H


@faulty("smooth-round", "local search: changes one entry at a time, and swaps one column at a time")
def coordinate_search(X, y, s, k, low, high):
    def neighbours(H):
        for dropped, d in itertools.product([None, *np.flatnonzero(H)], range(len(H))):
            for value in _allowed(low, high, d):
                moved = H.copy()
                if dropped is not None:
                    moved[dropped] = 0
                moved[d] = value
                if np.count_nonzero(moved) <= s:
                    yield moved

    def loss(H):
        return np.abs(X @ H / 2**k - y).sum()

    H = np.zeros(X.shape[1], dtype=int)
    while loss(best := min(neighbours(H), key=loss)) < loss(H):
        H = best
    return H


@faulty("smooth-round", "dropped duplicates: equal columns are merged, though their boxes differ or add up")
def unique_columns(X, y, s, k, low, high):
    kept = np.sort(np.unique(X, axis=1, return_index=True)[1])
    H = np.zeros(X.shape[1], dtype=int)
    H[kept] = _enumerate(X[:, kept], y, min(s, len(kept)), k, lambda d: _allowed(low, high, kept[d]))
    return H


@correct("smooth-round", "exact fractions, lists, a generator of incumbents")
def exact_incumbents(X, y, s, k, low, high):
    columns = [[Fraction(x) / 2**k for x in column] for column in X.T.tolist()]

    def extend(H, residuals, first, left):
        yield H, sum(map(abs, residuals))
        for d in range(first, len(H) if left else 0):
            for value in filter(None, range(int(low[d]), int(high[d]) + 1)):
                moved = [r - value * x for r, x in zip(residuals, columns[d], strict=True)]
                yield from extend([*H[:d], value, *H[d + 1 :]], moved, d + 1, left - 1)

    least = None
    for H, loss in extend([0] * len(columns), [Fraction(value) for value in y.tolist()], 0, s):
        if least is None or loss < least:
            least = loss
            yield H


@correct("smooth-round", "randomised order, overwrites its inputs, prints, answers in floats")
def shuffled_in_place(X, y, s, k, low, high):
    order = np.random.permutation(X.shape[1])
    X[:], low[:], high[:] = X[:, order], low[order], high[order]
    y *= 2**k
    print("searching", len(order), "columns")
    H = np.zeros(len(order))
    H[order] = _enumerate(X, y, s, 0, lambda d: _allowed(low, high, d))
    return H
