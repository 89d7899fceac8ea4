"""Best-subset variants: heuristic searches, and exhaustive ones with one realistic slip."""

import random
from fractions import Fraction
from itertools import combinations

import numpy as np

from benchmarks.corpus import correct, faulty, limit


def _fit(X, y, support, rcond=1e-12, ridge=0.0):
    """Least squares on scaled columns: the loss and h."""
    support, h = list(support), np.zeros(X.shape[1])
    norms = np.linalg.norm(X[:, support], axis=0)
    norms[norms == 0] = 1.0
    A = np.vstack([X[:, support], np.sqrt(ridge) * np.eye(len(support))]) / norms
    h[support] = np.linalg.lstsq(A, np.append(y, np.zeros(len(support))), rcond=rcond)[0] / norms
    return np.sum((y - X @ h) ** 2), h


def _supports(X, s):
    return combinations(range(X.shape[1]), min(s, X.shape[1]))


def _best(fits):
    return min(fits, key=lambda fit: fit[0])[1]


def _ranked(X, y, supports):
    return sorted(supports, key=lambda support: _fit(X, y, support)[0])


def _beam(X, y, s, width):
    beam = [frozenset()]
    for _ in range(min(s, X.shape[1])):
        beam = _ranked(X, y, {old | {j} for old in beam for j in range(X.shape[1]) if j not in old})[:width]
    return beam[0]


def _backward(X, y, s):
    support = frozenset(range(X.shape[1]))
    while len(support) > s:
        support = _ranked(X, y, [support - {j} for j in support])[0]
    return support


def _swapped(X, y, support):
    while True:
        others = set(range(X.shape[1])) - support
        better = _ranked(X, y, [support, *(support - {i} | {j} for i in support for j in others)])[0]
        if better == support:
            return support
        support = better


@faulty("best-subset", "heuristic pruning")
def forward_selection(X, y, s):
    return _fit(X, y, _beam(X, y, s, 1))[1]


@faulty("best-subset", "heuristic pruning")
def backward_elimination(X, y, s):
    return _fit(X, y, _backward(X, y, s))[1]


@faulty("best-subset", "rare: heuristic pruning")
def best_of_beam_backward_and_swaps(X, y, s):
    return _best(_fit(X, y, _swapped(X, y, start)) for start in (_beam(X, y, s, 20), _backward(X, y, s)))


@faulty("best-subset", "hidden ridge")
def ridge_for_stability(X, y, s):
    return _best(_fit(X, y, support, ridge=1e-10) for support in _supports(X, s))


@faulty("best-subset", "big-M")
def bounded_coefficients(X, y, s):
    fits = [_fit(X, y, support) for support in _supports(X, s)]
    return _best([_fit(X, y, ()), *(fit for fit in fits if np.abs(fit[1]).max() <= 1e9)])


@limit("best-subset", "tolerance")
def coarse_rank_cutoff(X, y, s):
    return _best(_fit(X, y, support, rcond=1e-6) for support in _supports(X, s))


@limit("best-subset", "tolerance")
def needs_a_relative_gain(X, y, s):
    least, best = np.inf, None
    for support in _supports(X, s):
        loss, h = _fit(X, y, support)
        if loss < least * (1 - 1e-4):
            least, best = loss, h
    return best


@limit("best-subset", "float32")
def single_precision_data(X, y, s):
    rounded = X.astype(np.float32).astype(float)
    return _best(_fit(rounded, y, support) for support in _supports(X, s))


@faulty("best-subset", "cap on steps")
def first_five_hundred_supports(X, y, s):
    return _best(_fit(X, y, support) for _, support in zip(range(500), _supports(X, s), strict=False))


@faulty("best-subset", "off by one")
def never_the_last_support(X, y, s):
    supports = list(_supports(X, s))
    return _best(_fit(X, y, support) for support in supports[:-1] or supports)


@faulty("best-subset", "dependent columns")
def skips_singular_supports(X, y, s):
    unit = X / np.maximum(np.linalg.norm(X, axis=0), 1e-300)
    regular = [c for c in _supports(X, s) if c and np.linalg.matrix_rank(unit[:, c]) == len(c)]
    return _best(_fit(X, y, support) for support in [(), *regular])


@faulty("best-subset", "narrow integer")
def int8_support(X, y, s):
    return _fit(X, y, np.array(_ranked(X, y, _supports(X, s))[0], dtype=int).astype(np.int8))[1]


@faulty("best-subset", "ignores the loss")
def always_squared_loss(X, y, s, loss):
    return _best(_fit(X, y, support) for support in _supports(X, s))


@correct("best-subset", "randomised generator")
def shuffled_enumeration(X, y, s):
    supports = list(_supports(X, s))
    random.shuffle(supports)
    least, h = _fit(X, y, ())
    yield h
    for support in supports:
        loss, h = _fit(X, y, support)
        if loss < least:
            least = loss
            yield h


@correct("best-subset", "recursive branch and bound, lists, printing")
def leaps_and_bounds(X, y, s):
    best = [_fit(X, y, ())]

    def visit(kept, droppable):
        loss, h = _fit(X, y, kept + droppable)
        if loss < best[-1][0] and len(kept) + len(droppable) <= s:
            best.append((loss, h))
        elif loss < best[-1][0]:
            for i in range(min(len(droppable), s - len(kept) + 1)):
                visit(kept + droppable[:i], droppable[i + 1 :])

    visit([], list(range(X.shape[1])))
    print(len(best), "incumbents")
    return best[-1][1].tolist()


def _eliminate(table):
    """The solution of a square system in fractions, or None if it is singular."""
    for i in range(len(table)):
        pivot = next((k for k in range(i, len(table)) if table[k, i]), None)
        if pivot is None:
            return None
        table[[i, pivot]] = table[[pivot, i]]
        row = table[i] / table[i, i]
        table -= np.outer(table[:, i], row)
        table[i] = row
    return table[:, -1]


@correct("best-subset", "slow exact fractions")
def exact_normal_equations(X, y, s):
    data = np.vectorize(Fraction, otypes=[object])(np.column_stack([X, y]))
    most, best = 0, [0] * X.shape[1]
    for size in range(1, min(s, *X.shape) + 1):
        for support in map(list, combinations(range(X.shape[1]), size)):
            table = data[:, support].T @ data[:, [*support, -1]]
            weights = _eliminate(table.copy())
            if weights is not None and weights @ table[:, -1] > most:
                most, best = weights @ table[:, -1], np.zeros(X.shape[1], dtype=object)
                best[support] = weights
    return best
