"""ROUND as an object: sparse least absolute deviations over a grid, and its truncation to b bits."""

import dataclasses
import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from smoothcheck.core import exact
from smoothcheck.core.errors import InputError
from smoothcheck.core.inputs import as_count, as_floats, as_ints, same_length
from smoothcheck.core.types import Floats, Instance, Ints
from smoothcheck.formats import mps
from smoothcheck.problems.regression.rational import exact_residuals
from smoothcheck.problems.regression.types import as_data

MAX_ROWS, MAX_COLUMNS, MAX_ENTRIES = 100_000, 2_000, 5_000_000
MAX_K = 30
MAX_BOUND = 2**30
"""The largest magnitude of `low` and `high`."""
_INTEGER_BITS = 61
"""Every sum that the search forms stays below 2^62, rounding included."""
LEAST_BITS = -1100
"""At this many bits every float rounds to zero."""


@dataclass(frozen=True, eq=False)
class Program:
    """Minimise mean |X h - y| + tilt.h over h = H / 2^k, where H is whole and has at most s non-zeros.

    Each H[d] is zero or lies from low[d] to high[d]. `make_program` builds one with its inputs checked.
    """

    X: Floats
    y: Floats
    s: int
    k: int
    low: Ints
    high: Ints
    tilt: Floats

    @functools.cached_property
    def extent(self) -> Ints:
        """The largest magnitude of each H[d]."""
        return np.maximum(np.abs(self.low), np.abs(self.high))

    @functools.cached_property
    def reach(self) -> int:
        """The largest l1 norm of a feasible H, which is 2^k W."""
        return sum(sorted(self.extent.tolist(), reverse=True)[: self.s])

    @property
    def choices(self) -> Ints:
        """How many values each H[d] may take, zero included."""
        return self.high - self.low + 1 + ((self.low > 0) | (self.high < 0))

    @property
    def points(self) -> int:
        """The size of the grid: the sum, over supports, of the product of their non-zero choices."""
        by_support_size = [1] + [0] * self.s
        for choices in self.choices.tolist():
            for size in range(self.s, 0, -1):
                by_support_size[size] += by_support_size[size - 1] * (choices - 1)
        return sum(by_support_size)

    def coefficients(self, H: Ints) -> Floats:
        return np.ldexp(H, -self.k)

    def loss(self, h: Floats) -> float:
        """The mean absolute residual, without the tilt."""
        return float(np.abs(self.X @ h - self.y).sum()) / len(self.y)

    def value(self, H: Ints) -> Fraction:
        """The objective at a grid point, exactly."""
        h = self.coefficients(H)
        residuals, unit = exact_residuals(self.X, self.y, h)
        return sum(map(abs, residuals)) * unit / len(self.y) + exact.dot(self.tilt, h)

    def truncated(self, bits: int) -> "Truncated":
        """The integer program with 2^bits X and 2^(bits + k) y rounded to whole numbers."""
        bits = as_count("bits", bits, LEAST_BITS, self.finest_bits)
        tilt = np.zeros(len(self.tilt), dtype=np.int64)
        if self.tilt.any():
            tilt[:] = [round(Fraction(c) * len(self.y) * Fraction(2) ** bits) for c in self.tilt.tolist()]
        matrix, target = np.rint(np.ldexp(self.X, bits)), np.rint(np.ldexp(self.y, bits + self.k))
        return Truncated(self, bits, matrix.astype(np.int64), target.astype(np.int64), tilt)

    @functools.cached_property
    def magnitude(self) -> float:
        """A bound on M 2^k times the objective, and on every partial sum of it."""
        columns = np.abs(self.X).sum(axis=0) + len(self.y) * np.abs(self.tilt)
        return float(columns @ np.maximum(self.extent, 1)) + float(np.abs(self.y).sum()) * 2**self.k

    @functools.cached_property
    def finest_bits(self) -> int:
        """The most bits at which the truncated program fits 64-bit integers."""
        return _INTEGER_BITS - math.frexp(self.magnitude)[1]

    def bits_for(self, error: float) -> int:
        """Enough bits to keep the truncation error E below `error`, or else the finest."""
        if error <= 0:
            return self.finest_bits
        return min(self.finest_bits, math.ceil(math.log2(self.reach + 1) - math.log2(error)) - self.k)

    def model(self) -> mps.Model:
        """The mixed-integer form, in the variables H, I (support), P and N (the residuals' two parts)."""
        rows, columns = self.X.shape
        eye, blank = np.eye(columns), np.zeros((columns, 2 * rows))
        if (rows + 2 * columns) * 2 * (rows + columns) > mps.MAX_ENTRIES:
            raise InputError(f"the model of {rows:,} rows is over {mps.MAX_ENTRIES:,} entries")

        def stack(counts: list[int], *parts: Any) -> Floats:
            return np.concatenate([np.full(n, part, float) for n, part in zip(counts, parts, strict=True)])

        across, down = [columns, columns, 2 * rows], [rows, columns, columns, 1]
        return mps.Model(
            matrix=np.block([
                [np.ldexp(self.X, -self.k), np.zeros_like(self.X), -np.eye(rows), np.eye(rows)],
                [eye, -eye * self.low, blank],
                [eye, -eye * self.high, blank],
                [stack(across, 0, 1, 0)],
            ]),
            row_lower=stack(down, self.y, 0, -np.inf, -np.inf),
            row_upper=stack(down, self.y, np.inf, 0, self.s),
            lower=stack(across, np.minimum(self.low, 0), 0, 0),
            upper=stack(across, np.maximum(self.high, 0), 1, np.inf),
            costs=stack(across, np.ldexp(self.tilt, -self.k), 0, 1 / rows),
            integer=stack(across, 1, 1, 0) > 0,
            row_names=[*_numbered(fit=rows, low=columns, high=columns), "sparsity"],
            column_names=_numbered(H=columns, I=columns, P=rows, N=rows),
        )  # fmt: skip

    def mps(self) -> str:
        """The text of an MPS file that any MILP solver reads."""
        return mps.text(self.model(), "ROUND")


Draws = tuple[Program, Iterator[Program]]
"""ROUND for a sample, and the smoothed versions of it that are tried in turn."""


def _numbered(**counts: int) -> list[str]:
    return [f"{prefix}{i}" for prefix, count in counts.items() for i in range(count)]


@dataclass(frozen=True, eq=False)
class Truncated:
    """Minimise the whole number cost(H) = sum |matrix H - target| + tilt.H over the source's grid."""

    source: Program
    bits: int
    matrix: Ints
    target: Ints
    tilt: Ints

    @property
    def unit(self) -> Fraction:
        """What a cost of 1 is worth in the source's objective."""
        return Fraction(2) ** -(self.bits + self.source.k) / len(self.target)

    @property
    def error(self) -> Fraction:
        """E: at no grid point does unit * cost differ from the source's objective by more.

        Each rounded number is off by at most 1/2. The tilt is rounded too, which adds the last term.
        """
        reach = self.source.reach
        from_tilt = reach if self.source.tilt.any() else 0
        return self.unit * (len(self.target) * (reach + 1) + from_tilt) / 2

    def cost(self, H: Ints) -> int:
        return int(np.abs(self.matrix @ H - self.target).sum() + self.tilt @ H)

    def program(self) -> Program:
        """The rounded data in the source's units, for instance to export them."""
        return dataclasses.replace(
            self.source,
            X=np.ldexp(self.matrix, -self.bits),
            y=np.ldexp(self.target, -self.bits - self.source.k),
            tilt=np.ldexp(self.tilt, -self.bits) / len(self.target),
        )


def checked_data(X: Any, y: Any) -> tuple[Floats, Floats]:
    """The sample as arrays of our own, within the size limits."""
    X, y = as_data(X, y)
    rows, columns = X.shape
    if rows > MAX_ROWS or columns > MAX_COLUMNS or X.size > MAX_ENTRIES:
        raise InputError(
            f"X is {rows:,} by {columns:,}: smooth-round takes up to {MAX_ROWS:,} rows, "
            f"{MAX_COLUMNS:,} columns and {MAX_ENTRIES:,} entries"
        )
    if max(np.abs(X).max(), np.abs(y).max()) > 1e152:
        raise InputError("X and y must be at most 1e152 in magnitude: rescale them")
    return X.copy(), y.copy()


def make_program(X: Any, y: Any, s: int, k: int, low: Any, high: Any, tilt: Any = None) -> Program:
    """ROUND for this sample and these whole bounds on H."""
    X, y = checked_data(X, y)
    columns = X.shape[1]
    low, high = as_ints("low", low, 1), as_ints("high", high, 1)
    tilt = np.zeros(columns) if tilt is None else as_floats("tilt", tilt, 1).copy()
    for name, vector in ("low", low), ("high", high), ("tilt", tilt):
        same_length(name, len(vector), "columns of X", columns)
    if (low > high).any():
        d = int(np.argmax(low > high))
        raise InputError(f"low[{d}] is {low[d]}, above high[{d}] = {high[d]}")
    if max(-low.min(), high.max()) > MAX_BOUND or np.abs(tilt).max() > 1e200:
        raise InputError("low and high must be at most 2^30 in magnitude, and the tilt at most 1e200")
    return Program(X, y, min(as_count("s", s), columns), as_count("k", k, 0, MAX_K), low, high, tilt)


def program_of(instance: Instance) -> Program:
    """The program of a valid instance. It has no tilt."""
    X, y, s, k, low, high = (instance[key] for key in ("X", "y", "s", "k", "low", "high"))
    return Program(X, y, s, k, low, high, np.zeros(X.shape[1]))
