"""Perceptron variants."""

from fractions import Fraction

import numpy as np
from numba import njit

from benchmarks.corpus import correct, faulty, limit

ROUNDING = 1e-9
"""Activations up to this count as mistakes, so that rounding cannot pass for a right sign."""


@njit
def _epoch(signed: np.ndarray, w: np.ndarray, threshold: float) -> int:
    mistakes = 0
    for row in signed:
        if (row * w).sum() <= threshold:
            w += row
            mistakes += 1
    return mistakes


def _train(signed: np.ndarray, threshold: float = ROUNDING) -> np.ndarray:
    w = np.zeros_like(signed[0])
    while _epoch(signed, w, threshold):
        pass
    return w


@faulty("perceptron", "stops after 10,000 epochs")
def capped_epochs(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    signed, w = X * y[:, None], np.zeros(X.shape[1])
    for _ in range(10_000):
        if not _epoch(signed, w, ROUNDING):
            break
    return w


@faulty("perceptron", "gives up after 50 epochs with no fewer mistakes")
def out_of_patience(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    signed, w = X * y[:, None], np.zeros(X.shape[1])
    fewest, stalled = len(X) + 1, 0
    while stalled < 50 and (mistakes := _epoch(signed, w, ROUNDING)):
        fewest, stalled = (mistakes, 0) if mistakes < fewest else (fewest, stalled + 1)
    return w


@limit("perceptron", "trains in float32")
def single_precision(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return _train((X * y[:, None]).astype(np.float32), 0.0)


@faulty("perceptron", "drops rows that agree to three decimals")
def near_duplicates_dropped(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    signed = X * y[:, None]
    _, first = np.unique(signed.round(3), axis=0, return_index=True)
    return _train(signed[np.sort(first)])


@correct("perceptron", "pure Python with exact signs")
def exact_signs(X: np.ndarray, y: np.ndarray) -> list[float]:
    rows, w = (X * y[:, None]).tolist(), [0.0] * X.shape[1]

    def is_wrong(row: list[float]) -> bool:
        terms = [a * b for a, b in zip(row, w, strict=True)]
        if abs(total := sum(terms)) > 1e-9 * (1 + sum(map(abs, terms))):
            return total < 0
        return sum(Fraction(a) * Fraction(b) for a, b in zip(row, w, strict=True)) <= 0

    while wrong := next(filter(is_wrong, rows), None):
        w = [a + b for a, b in zip(wrong, w, strict=True)]
    return w
