"""A knapsack's data, checked, and what solving it returns."""

import math
import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from smoothcheck.core.errors import InputError, unknown
from smoothcheck.core.inputs import as_layout, as_number, same_length
from smoothcheck.core.types import Floats, Ints, Result

METHODS = ("core", "pareto", "rounding")
MAX_STATES = 500_000_000
"""The default limit on the lengths of all lists together."""
LIST_SHARE = 128
"""One list may hold the limit divided by this, so that exponential growth is stopped early."""
SMALLEST, LARGEST = 1e-150, 1e150
"""The range of non-zero profits and weights, within which their ratios are ordinary floats."""
_MANTISSA_BITS = 53
_WHOLE_FLOATS = 2.0**_MANTISSA_BITS
"""Below this, every whole number is a float."""
_LARGEST_CAPACITY = 2**1000
"""A whole capacity is cut to this, which is a float and still holds all items."""


@dataclass(slots=True)
class Packing(Result):
    """`answer` is a 0/1 vector that fits, also when `undecided`. `steps` counts states or table cells."""

    last: int = 0
    """The length of the last list of states. For `pareto` it is the size of the Pareto set that fits."""
    bits: int | None = None
    """For `rounding`, the bits of each profit that gave the certificate; None if it took them all."""


class Numbers(NamedTuple):
    """A vector, rounded to floats and exactly."""

    rounded: Floats
    parts: Floats
    """Entry i is the exact sum of row i. Only whole numbers from 2^53 up need more than one column."""

    def fractions(self) -> list[Fraction]:
        return [sum(map(Fraction, row), Fraction(0)) for row in self.parts.tolist()]

    def total(self, chosen: Ints) -> float:
        """The sum of the chosen entries. For whole numbers it is exact: an `int` from 2^53 up."""
        total = float(self.rounded.dot(chosen))
        if total >= _WHOLE_FLOATS and not ((terms := self.parts[chosen != 0]) % 1).any():
            return sum(map(int, terms.flat))
        return total


class Items(NamedTuple):
    """The checked arguments of `solve` and `reference`."""

    profits: Numbers
    weights: Numbers
    capacity: Floats
    """Parts that sum to it exactly, the largest last."""
    room: float
    """The capacity, rounded."""


def _parts_of(value: Any) -> list[float]:
    """Floats of one sign, which sum to the value exactly if it is a float or a whole number."""
    if not isinstance(value, numbers.Integral):
        return [float(value)]
    size, mask = abs(int(value)), 2**_MANTISSA_BITS - 1
    sign = -1 if value < 0 else 1
    return [float(sign * (size & mask << shift)) for shift in range(0, size.bit_length(), _MANTISSA_BITS)]


def _split(values: list[Any]) -> Floats:
    """A row of parts for each value, padded with zeros."""
    rows = [_parts_of(value) for value in values]
    width = max(1, *map(len, rows))
    return np.array([row + [0.0] * (width - len(row)) for row in rows])


def _as_numbers(name: str, values: Any, signed: bool) -> Numbers:
    rounded = as_layout(name, values, 1)
    low, high = rounded.min(initial=1.0), rounded.max(initial=1.0)
    if not (low >= SMALLEST and high <= LARGEST):
        sizes = np.abs(rounded) if signed else rounded
        if (bad := (sizes != 0) & ~((sizes >= SMALLEST) & (sizes <= LARGEST))).any():
            allowed = f"0, or from {SMALLEST:g} to {LARGEST:g}{' in magnitude' if signed else ''}"
            raise InputError(
                f"{name}[{bad.argmax()}] is {rounded[bad.argmax()]}: every entry must be {allowed}"
            )
    if high < _WHOLE_FLOATS or rounded is values:
        return Numbers(rounded, rounded[:, None])
    return Numbers(rounded, _split(np.array(values, dtype=object).tolist()))


def as_items(profits: Any, weights: Any, capacity: Any, method: str) -> Items:
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    gains, loads = _as_numbers("profits", profits, True), _as_numbers("weights", weights, False)
    same_length("weights", len(loads.rounded), "profits", len(gains.rounded))
    if isinstance(capacity, numbers.Integral) and int(capacity) >= _WHOLE_FLOATS:
        whole = min(int(capacity), _LARGEST_CAPACITY)
        return Items(gains, loads, _split([whole])[0], float(whole))
    room = as_number("capacity", capacity, 0)
    return Items(gains, loads, np.array([room]), room)


def scaled_to_integers(values: Sequence[Fraction | int]) -> list[int]:
    """The values times their least common denominator."""
    scale = math.lcm(*{value.denominator for value in values})
    return [int(value * scale) for value in values]


def table_cells(items: int) -> int:
    """The most cells that `rounding` gives one table. Few items have few subsets, so they get fewer."""
    return min(2**26, items << min(items + 6, 21))
