"""Finite bounds for integer variables that a model leaves open. All arithmetic that decides is exact."""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from smoothcheck.core.types import Floats

Bound = Any
"""A Python integer, or an infinite float."""

_IDLE_ROUNDS = 10
"""How many rounds of narrowing may pass without giving any variable finite bounds."""
_LARGEST_BOUND = 2**62
_LARGEST_DENOMINATOR = 10**6
"""Of the fractions to which a float LP's multipliers are rounded."""


class Row(NamedTuple):
    """low <= the sum of entries[j] * x[j] <= high, with whole entries that share no factor."""

    entries: dict[int, int]
    low: Bound
    high: Bound

    @classmethod
    def scaled(cls, entries: Mapping[int, Fraction], low: Fraction | float, high: Fraction | float) -> "Row":
        """The same whole-number solutions as the given rational row."""
        common = math.lcm(*(entry.denominator for entry in entries.values()))
        scale = Fraction(common, math.gcd(*(int(entry * common) for entry in entries.values())) or 1)
        return cls(
            {j: int(entry * scale) for j, entry in entries.items() if entry},
            low if low == -math.inf else math.ceil(low * scale),
            high if high == math.inf else math.floor(high * scale),
        )


class Box:
    """The bounds on each variable. Narrowing them always keeps an optimal point, if there is one."""

    def __init__(self, lower: list[Bound], upper: list[Bound]) -> None:
        self.lower, self.upper = lower, upper

    def open_variables(self) -> list[int]:
        """Those with an infinite bound."""
        return [j for j, low in enumerate(self.lower) if self.upper[j] - low == math.inf]

    def is_empty(self) -> bool:
        return any(low > high for low, high in zip(self.lower, self.upper, strict=True))

    def least(self, j: int, entry: int) -> Bound:
        """The least value of entry * x[j]."""
        return entry * (self.lower[j] if entry > 0 else self.upper[j])

    def _impose(self, j: int, entry: int, most: int) -> bool:
        """Imposes entry * x[j] <= most, and says whether it tightened a bound."""
        bound = most // abs(entry)
        if abs(bound) > _LARGEST_BOUND or abs(entry) * bound >= -self.least(j, -entry):
            return False
        if entry > 0:
            self.upper[j] = bound
        else:
            self.lower[j] = -bound
        return True

    def _slacks(self, rows: list[Row]) -> Iterator[tuple[int, int, Bound, Bound]]:
        """For each entry * x[j] + rest <= side: j, entry, and the greatest and least side - rest."""
        for row in rows:
            for sign, side in ((1, row.high), (-1, -row.low)):
                if side < math.inf:
                    least = _sums_without([self.least(j, sign * a) for j, a in row.entries.items()])
                    most = _sums_without([self.least(j, -sign * a) for j, a in row.entries.items()])
                    for (j, a), low, high in zip(row.entries.items(), least, most, strict=True):
                        yield j, sign * a, side - low, side + high

    def _propagate(self, rows: list[Row]) -> bool:
        """Imposes what each row implies for each of its variables, and says whether a bound moved."""
        changed = False
        for j, entry, greatest_slack, _ in self._slacks(rows):
            if greatest_slack < math.inf:
                changed |= self._impose(j, entry, greatest_slack)
        return changed

    def _bound_unprofitable(self, rows: list[Row], gains: Floats) -> bool:
        """Bounds variables that gain nothing by growing, once they satisfy their rows on their own.

        This closes covering models, whose feasible set really is unbounded.
        """
        enough: dict[tuple[int, int], Bound] = {}
        for j, entry, _, least_slack in self._slacks(rows):
            direction = 1 if entry < 0 else -1
            needed = -(least_slack // abs(entry)) if least_slack > -math.inf else math.inf
            enough[j, direction] = max(enough.get((j, direction), -math.inf), needed)
        changed = False
        for j in self.open_variables():
            for direction in (1, -1):
                most = max(enough.get((j, direction), -math.inf), self.least(j, direction))
                unprofitable = direction * gains[j] <= 0
                if unprofitable and most < math.inf and (most > -math.inf or not gains[j]):
                    changed |= self._impose(j, direction, most if most > -math.inf else 0)
        return changed

    def _bounding_rows(self, rows: list[Row]) -> list[Row]:
        """Sums of rows that bound the open variables. A float LP proposes the multipliers; any are valid."""
        from scipy.optimize import linprog

        sides = [(row, 1, row.high) for row in rows if row.high < math.inf]
        sides += [(row, -1, -row.low) for row in rows if row.low > -math.inf]
        found: list[Row] = []
        n = len(self.lower)
        matrix = np.zeros((len(sides), n))
        for i, (row, sign, _) in enumerate(sides):
            matrix[i, list(row.entries)] = [float(sign * entry) for entry in row.entries.values()]
        limits, box = [float(side) for _, _, side in sides], np.array([self.lower, self.upper], float).T
        for j in self.open_variables() if sides else ():
            for direction in (1, -1):
                if self.least(j, -direction) > -math.inf:
                    continue
                result = linprog(-direction * (np.arange(n) == j), matrix, limits, bounds=box)
                if result.status != 0:
                    return found
                found.append(_weighted_sum(sides, -result.ineqlin.marginals))
        return found

    def _narrow_repeatedly(self, rows: list[Row], gains: Floats) -> None:
        """Narrows while that closes variables, and for a few rounds more: it could creep on for ever."""
        rounds = 0
        while rounds < _IDLE_ROUNDS and not self.is_empty():
            before = len(self.open_variables())
            if not self._propagate(rows) and not self._bound_unprofitable(rows, gains):
                return
            if len(self.open_variables()) == before:
                rounds += 1

    def narrow(self, rows: list[Row], gains: Floats) -> None:
        """Gives finite bounds to as many variables as it can. `gains` is the objective to maximise."""
        self._narrow_repeatedly(rows, gains)
        if self.open_variables() and not self.is_empty():
            self._narrow_repeatedly(rows + self._bounding_rows(rows), gains)


def _weighted_sum(sides: list[tuple[Row, int, Bound]], multipliers: Floats) -> Row:
    """The exact sum of the inequalities sign * row <= side, with multipliers rounded to fractions."""
    entries: dict[int, Fraction] = {}
    total = Fraction(0)
    for i in np.flatnonzero(multipliers > 0).tolist():
        weight = Fraction(multipliers[i]).limit_denominator(_LARGEST_DENOMINATOR)
        row, sign, side = sides[i]
        total += weight * side
        for j, entry in row.entries.items():
            entries[j] = entries.get(j, 0) + weight * sign * entry
    return Row.scaled(entries, -math.inf, total)


def _sums_without(terms: list[Bound]) -> list[Bound]:
    """For each term, the sum of the others. A term may be minus infinity."""
    infinite, finite = terms.count(-math.inf), sum(term for term in terms if term > -math.inf)
    if infinite:
        return [finite if infinite == 1 and term == -math.inf else -math.inf for term in terms]
    return [finite - term for term in terms]
