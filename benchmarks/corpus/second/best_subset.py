"""Best-subset variants."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

import numpy as np

from benchmarks.corpus import correct, faulty
from benchmarks.corpus.second.exact import rational, solve


def _supports(columns: Sequence[int], s: int) -> Iterator[list[int]]:
    for size in range(1, min(s, len(columns)) + 1):
        yield from map(list, combinations(columns, size))


def _candidates(columns: np.ndarray, y: np.ndarray, loss: str, ridge: float) -> Iterator[np.ndarray | None]:
    """An l2 fit solves the normal equations; some l1 fit passes through as many rows as it has columns."""
    size = columns.shape[1]
    if loss == "l2":
        yield solve(columns.T @ columns + rational(ridge * np.eye(size)), columns.T @ y)
    else:
        yield from (solve(columns[list(rows)], y[list(rows)]) for rows in combinations(range(len(y)), size))


def _best(
    X: np.ndarray, y: np.ndarray, supports: Iterable[list[int]], loss: str = "l2", ridge: float = 0
) -> np.ndarray:
    X, y, power = rational(X), rational(y), 2 if loss == "l2" else 1
    least, h = sum(abs(y) ** power), np.zeros(X.shape[1])
    for support in supports:
        for values in _candidates(X[:, support], y, loss, ridge):
            if values is not None and (error := sum(abs(X[:, support] @ values - y) ** power)) < least:
                least, h = error, np.zeros(X.shape[1])
                h[support] = values
    return h


@faulty("best-subset", "forward selection and single exchanges, taken for exact")
def exchange_search(X: np.ndarray, y: np.ndarray, s: int) -> np.ndarray:
    support: list[int] = []
    while True:
        kept = [support] if len(support) < s else [[j for j in support if j != out] for out in support]
        moves = [[*rest, j] for rest in kept for j in range(X.shape[1]) if j not in support]
        h = _best(X, y, [support, *moves] if support else moves)
        if (found := np.flatnonzero(h).tolist()) == support:
            return h
        support = found


@faulty("best-subset", "searches only the 10 columns most correlated with y")
def screened(X: np.ndarray, y: np.ndarray, s: int) -> np.ndarray:
    norms = np.linalg.norm(X, axis=0)
    scores = np.abs(X.T @ y) / np.where(norms > 0, norms, 1)
    return _best(X, y, _supports(np.argsort(-scores)[:10].tolist(), s))


@faulty("best-subset", "adds 1e-8 to the diagonal of the normal equations")
def ridge_jitter(X: np.ndarray, y: np.ndarray, s: int) -> np.ndarray:
    return _best(X, y, _supports(range(X.shape[1]), s), ridge=1e-8)


@faulty("best-subset", "picks the support by l2 and only refits by the loss")
def support_by_l2(X: np.ndarray, y: np.ndarray, s: int, loss: str) -> np.ndarray:
    support = np.flatnonzero(_best(X, y, _supports(range(X.shape[1]), s))).tolist()
    return _best(X, y, _supports(support, s), loss)


@correct("best-subset", "exhaustive in fractions, both losses")
def every_support(X: np.ndarray, y: np.ndarray, s: int, loss: str) -> list[float]:
    return _best(X, y, _supports(range(X.shape[1]), s), loss).tolist()
