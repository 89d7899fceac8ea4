"""Finite bounds for integer variables that a model leaves open. All arithmetic that decides is exact."""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from smoothcheck.core.types import Floats

Bound = Any
"""A Python integer, or an infinite float."""

_ROUNDS = 10
_HUGE = 2**62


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
    """The bounds on each variable, which narrow without losing every optimal point."""

    def __init__(self, lower: list[Bound], upper: list[Bound]) -> None:
        self.lower, self.upper = lower, upper

    def open_variables(self) -> list[int]:
        return [j for j, low in enumerate(self.lower) if self.upper[j] - low == math.inf]

    def is_empty(self) -> bool:
        return any(low > high for low, high in zip(self.lower, self.upper, strict=True))

    def least(self, j: int, entry: int) -> Bound:
        """The least value of entry * x[j]."""
        return entry * (self.lower[j] if entry > 0 else self.upper[j])

    def _limit(self, j: int, entry: int, most: int) -> bool:
        """Imposes entry * x[j] <= most, and says whether that is news."""
        bound = most // abs(entry)
        if abs(bound) > _HUGE or abs(entry) * bound >= -self.least(j, -entry):
            return False
        if entry > 0:
            self.upper[j] = bound
        else:
            self.lower[j] = -bound
        return True

    def _room(self, rows: list[Row]) -> Iterator[tuple[int, int, Bound, Bound]]:
        """For each entry * x[j] + rest <= side: j, entry, and the side less the least and greatest rest."""
        for row in rows:
            for sign, side in ((1, row.high), (-1, -row.low)):
                if side < math.inf:
                    least = _sums_without([self.least(j, sign * a) for j, a in row.entries.items()])
                    most = _sums_without([self.least(j, -sign * a) for j, a in row.entries.items()])
                    for (j, a), low, high in zip(row.entries.items(), least, most, strict=True):
                        yield j, sign * a, side - low, side + high

    def _propagate(self, rows: list[Row]) -> bool:
        return any([self._limit(j, a, room) for j, a, room, _ in self._room(rows) if room < math.inf])  # noqa: C419

    def _drop_waste(self, rows: list[Row], gains: Floats) -> bool:
        """Bounds variables that gain nothing by growing, once they satisfy their rows on their own.

        This closes covering models, whose feasible set really is unbounded.
        """
        enough: dict[tuple[int, int], Bound] = {}
        for j, entry, _, sure in self._room(rows):
            way = 1 if entry < 0 else -1
            needed = -(sure // abs(entry)) if sure > -math.inf else math.inf
            enough[j, way] = max(enough.get((j, way), -math.inf), needed)
        changed = False
        for j in self.open_variables():
            for way in (1, -1):
                most = max(enough.get((j, way), -math.inf), self.least(j, way))
                if way * gains[j] <= 0 and most < math.inf and (most > -math.inf or not gains[j]):
                    changed |= self._limit(j, way, most if most > -math.inf else 0)
        return changed

    def _combinations(self, rows: list[Row]) -> list[Row]:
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
            for way in (way for way in (1, -1) if self.least(j, -way) == -math.inf):
                result = linprog(-way * (np.arange(n) == j), matrix, limits, bounds=box)
                if result.status != 0:
                    return found
                entries: dict[int, Fraction] = {}
                total = Fraction(0)
                for i in np.flatnonzero(result.ineqlin.marginals < 0).tolist():
                    weight = Fraction(-result.ineqlin.marginals[i]).limit_denominator(10**6)
                    row, sign, side = sides[i]
                    total += weight * side
                    for k, entry in row.entries.items():
                        entries[k] = entries.get(k, 0) + weight * sign * entry
                found.append(Row.scaled(entries, -math.inf, total))
        return found

    def _settle(self, rows: list[Row], gains: Floats) -> None:
        """Narrows while that closes variables, and for a few rounds more: it could creep on for ever."""
        rounds = 0
        while rounds < _ROUNDS and not self.is_empty():
            before = len(self.open_variables())
            if not self._propagate(rows) and not self._drop_waste(rows, gains):
                return
            rounds += len(self.open_variables()) == before

    def narrow(self, rows: list[Row], gains: Floats) -> None:
        """`gains` is the objective to maximise."""
        self._settle(rows, gains)
        if self.open_variables() and not self.is_empty():
            self._settle(rows + self._combinations(rows), gains)


def _sums_without(terms: list[Bound]) -> list[Bound]:
    """For each term, the sum of the others. A term may be minus infinity."""
    infinite, finite = terms.count(-math.inf), sum(term for term in terms if term > -math.inf)
    if infinite:
        return [finite if infinite == 1 and term == -math.inf else -math.inf for term in terms]
    return [finite - term for term in terms]
