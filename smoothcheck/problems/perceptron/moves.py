"""Noise, mutation and shrinking: changes to an instance that keep its rows unit and its margin."""

from collections.abc import Iterator

import numpy as np

from smoothcheck.core.noise import LARGEST, in_range, nudge
from smoothcheck.core.types import Floats, Instance, Rng
from smoothcheck.problems.perceptron.contract.margins import (
    LEAST_FLOAT_MARGIN,
    best_separator,
    lengths,
    planted_margins,
    signed_rows,
    unit,
)

_UNIT_ROUNDING = 2.0**-49
"""How far from 1 the length of a unit row may be, by rounding."""
_REDRAWS = 60
_LEAST_MUTATED_MARGIN = 3e-3
"""A search for many steps would otherwise end at the least margin, where one case takes 10^8 updates."""
_SMALL_CHANGE = 0.2
"""The share by which `repair` may change a row's largest entry, and leave the others."""
_ROWS_SIMPLIFIED = 8
_SHORT_UNIT_ROWS = ((1.0,), (0.8, 0.6), (0.96, 0.28))


def perturb(instance: Instance, sigma: float, rng: Rng) -> Instance | None:
    """The lecture's model: Gaussian noise, then labels from the planted separator, then unit length.

    A row that lands within the least margin of the hyperplane is drawn again.
    """
    centres, separator = instance["X"], instance["separator"]
    X = unit(centres + rng.normal(0, sigma, centres.shape))
    for _ in range(_REDRAWS):
        heights = X @ separator
        if not (close := np.abs(heights) < 1.0001 * LEAST_FLOAT_MARGIN).any():
            return {"X": in_range(X), "y": np.sign(heights), "separator": separator}
        X[close] = unit(centres[close] + rng.normal(0, sigma, (close.sum(), len(separator))))
    return None


def _back_to_unit(rows: Floats) -> Floats:
    """Where a small change to a row's largest entry will do, the others keep their short digits."""
    largest = np.arange(len(rows)), np.abs(rows).argmax(axis=1)
    others = rows.copy()
    others[largest] = 0
    needed = np.copysign(np.sqrt(np.maximum(0, 1 - lengths(others) ** 2)), rows[largest])
    others[largest] = needed
    return np.where((np.abs(needed / rows[largest] - 1) < _SMALL_CHANGE)[:, None], others, unit(rows))


def repair(instance: Instance) -> Instance | None:
    """Restores unit rows and labels of +-1, and finds a new separator if the old one no longer serves."""
    X, y, separator = in_range(instance["X"]), instance["y"], instance["separator"]
    if not X.size or not y.all() or not 0 < (sizes := lengths(X)).min() <= sizes.max() < LARGEST:
        return None
    if (off := np.abs(sizes - 1) > _UNIT_ROUNDING).any():
        X[off] = in_range(_back_to_unit(X[off]))
    if abs((size := lengths(separator)) - 1) > _UNIT_ROUNDING and size > 0:
        separator = unit(separator)
    repaired = {"X": X, "y": np.sign(y), "separator": separator}
    if not planted_margins(repaired).min() >= LEAST_FLOAT_MARGIN:
        repaired["separator"] = best_separator(signed_rows(repaired))
    return None if repaired["separator"] is None else repaired


def mutate(instance: Instance, rng: Rng) -> Instance | None:
    """Moves, copies or swaps a row under the same separator, which labels the rows anew."""
    X, separator = nudge(instance["X"], rng), instance["separator"]
    if not lengths(X).min() > 0:
        return None
    moved = (instance["X"] != X).any(axis=1)
    X[moved] = in_range(unit(X[moved]))
    heights = X @ separator
    if np.abs(heights).min() < min(_LEAST_MUTATED_MARGIN, planted_margins(instance).min()):
        return None
    return {"X": X, "y": np.sign(heights), "separator": separator}


def _short_rows(row: Floats) -> Iterator[Floats]:
    """Unit rows of one or two short numbers in place of its largest entries, each simpler than the row."""
    order = np.argsort(-np.abs(row))[: np.count_nonzero(row)]
    for magnitudes in (entries for entries in _SHORT_UNIT_ROWS if len(entries) <= len(order)):
        short, places = np.zeros(len(row)), order[: len(magnitudes)]
        short[places] = np.copysign(magnitudes, row[places])
        if np.array_equal(short, row):
            return
        yield short


def simplify(instance: Instance) -> Iterator[Instance]:
    """Turns the rows so that the first ones lie along the axes, then tries short numbers for single rows.

    Turning keeps every angle and so the whole run, with no more columns than rows. Each proposal has
    fewer non-zero entries than the instance, or as many and a shorter row, so they run out.
    """
    X, separator = instance["X"], instance["separator"]
    basis, _ = np.linalg.qr(X.T)
    turned = in_range(X @ basis)
    if np.count_nonzero(turned) < np.count_nonzero(X):
        for sign in (np.sign(turned[0, 0]), -np.sign(turned[0, 0])):
            yield instance | {"X": in_range(sign * turned), "separator": sign * separator @ basis}
    for i, row in enumerate(X[:_ROWS_SIMPLIFIED]):
        for short in _short_rows(row):
            yield instance | {"X": np.vstack([X[:i], short, X[i + 1 :]])}
