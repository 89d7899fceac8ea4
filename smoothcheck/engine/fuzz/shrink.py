"""Makes a failing instance small and plain: first by structure, then by rounding its numbers.

**The order.** Of two instances, the simpler one has, in this order of priority:

1. the smaller size;
2. fewer entries in all its inputs, so that axes other than the size shrink too;
3. fewer digits when it is printed, a zero counting for less than any other digit;
4. smaller magnitudes, the earlier entries weighing more, which moves what matters to the end.

**The passes.** Each proposes candidates, and takes the first that is simpler and still fails.

1. Delete: along each axis a tail by bisection, then runs of halving length, then pairs of indices.
2. Start again from new, smaller instances of the same family, as deleting can end in a local minimum.
3. Simplify, until nothing changes: round whole arrays, try the problem's `simplify`, delete, round entries.
4. Delete once more, so that running out of time costs short numbers before it costs size.

**The invariants.**

- `best` always fails, and has been through `repair`. So shrinking may be stopped at any moment.
- Every accepted step goes strictly down the order. So no instance comes twice, and shrinking ends.
- Only `fails` says what failing means. Triage makes that the same kind of failure, at the same grade or a
  graver one, so that shrinking never slips to another fault, or from a fault to a limit.
- Without `repair` nothing can tell a valid instance, so integers and signs are left as they are.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from smoothcheck.core.problem import Problem
from smoothcheck.core.types import Instance

_FEW_ENTRIES = 400
"""Larger arrays are only rounded as a whole."""
_FEW_FOR_PAIRS = 12
_ENTRIES_READ = 2000
_FOR_NEW_STARTS, _ROUNDING_UNTIL = 0.25, 0.8
"""Shares of the time: the most that the second pass gets, and where the third one ends."""


class _OutOfTime(Exception):
    pass


def _complexity(problem: Problem, instance: Instance) -> tuple[float, ...]:
    """The instance's place in the order: the lower, the simpler."""
    arrays = [np.asarray(instance[key]) for key in problem.input_names if key in instance]
    numbers = [array.ravel() for array in arrays if array.dtype.kind in "if"]
    digits = sum(
        len(repr(value).removesuffix(".0")) + (value != 0)
        for array in numbers
        for value in array[:_ENTRIES_READ].tolist()
    )
    order = sum(float(np.abs(array) @ np.arange(len(array), 0, -1)) for array in numbers)
    return problem.size_of(instance), sum(array.size for array in arrays), digits, order


def _shorter(value: float) -> Iterator[float]:
    """Numbers near the value that are quicker to read, the plainest first."""
    yield from (0.0, math.copysign(1.0, value), float(round(value)), abs(value))
    for digits in (1, 2, 3, 5, 8, 12):
        yield float(f"{value:.{digits}g}")
        yield round(value, digits)
    yield round(value * 2) / 2
    yield float(int(value / 2))
    yield value - math.copysign(1, value) if value == int(value) and abs(value) < 20 else value


class Shrinker:
    """`best` is always the simplest instance on which `fails` was true, even after Ctrl-C."""

    def __init__(self, problem: Problem, instance: Instance, fails: Callable[[Instance], bool]) -> None:
        self.best = instance
        self.timed_out = False
        """Deleting or rounding was stopped before it had run its course."""
        self._problem, self._fails = problem, fails
        self._complexity = _complexity(problem, instance)
        self._minimal: Instance | None = None
        self._late: Callable[[], bool] = lambda: False

    def run(
        self, used: Callable[[], float], smaller: Callable[[int], Iterable[Instance]] | None = None
    ) -> None:
        """Shrinks until nothing helps, or until the share of its time that it has `used` reaches 1.

        `smaller(size)` offers the new instances below that size.
        """

        def start_again() -> None:
            while smaller and self._first(smaller(self._problem.size_of(self.best))):
                self._delete()

        self.delete(used)
        self._until(used, min(1.0, used() + _FOR_NEW_STARTS), start_again)
        rounded = self._until(used, _ROUNDING_UNTIL, self._simplify)
        self.timed_out = not (self.delete(used) and rounded)

    def delete(self, used: Callable[[], float]) -> bool:
        """Only deletes, and returns whether it had the time to find that nothing more can go."""
        return self._until(used, 1.0, self._delete)

    def _until(self, used: Callable[[], float], share: float, step: Callable[[], object]) -> bool:
        self._late = lambda: used() > share
        try:
            step()
        except _OutOfTime:
            return False
        return True

    def _simplify(self) -> None:
        before = None
        while before is not self.best:
            before = self.best
            self._round_arrays()
            while self._problem.simplify and self._first(self._problem.simplify(self.best)):
                pass
            self._delete()
            self._round_entries()

    def _first(self, candidates: Iterable[Instance]) -> bool:
        return any(self._try(candidate) for candidate in candidates)

    def _try(self, candidate: Instance) -> bool:
        if self._late():
            raise _OutOfTime
        repaired = self._problem.repaired(candidate)
        if repaired is None or (complexity := _complexity(self._problem, repaired)) >= self._complexity:
            return False
        if not self._fails(repaired):
            return False
        self.best, self._complexity = repaired, complexity
        return True

    def _length(self, axis: str) -> int:
        return self._problem.extents(self.best)[axis]

    def _without(self, axis: str, indices: Iterable[int]) -> bool:
        keep = np.setdiff1d(np.arange(self._length(axis)), list(indices), assume_unique=True)
        return len(keep) > 0 and self._try(self._problem.keep(self.best, axis, keep))

    def _delete(self) -> None:
        """Ends where no single index of any axis can go, nor in small instances any pair."""
        while self._minimal is not self.best:
            before = self.best
            for axis in self._problem.extents(self.best):
                self._delete_tail(axis)
            for axis in self._problem.extents(self.best):
                self._delete_runs(axis)
            if before is self.best:
                self._delete_pair()
            self._minimal = before

    def _delete_tail(self, axis: str) -> None:
        """Bisects for a short prefix that fails: a threshold in size is found in a few calls."""
        passes = 0
        while (length := self._length(axis)) - passes > 1:
            if not self._without(axis, range(middle := (passes + length) // 2, length)):
                passes = middle

    def _delete_runs(self, axis: str) -> None:
        run = self._length(axis)
        while run > 1:
            run, start = (run + 1) // 2, 0
            while start < self._length(axis):
                if not self._without(axis, range(start, start + run)):
                    start += run

    def _delete_pair(self) -> None:
        few = {axis: n for axis, n in self._problem.extents(self.best).items() if 1 < n <= _FEW_FOR_PAIRS}
        for axis, length in few.items():
            if any(self._without(axis, pair) for pair in itertools.combinations(range(length), 2)):
                return
        for (one, rows), (other, columns) in itertools.combinations(few.items(), 2):
            for row, column in itertools.product(range(rows), range(columns)):
                part = self._problem.keep(self.best, one, np.delete(np.arange(rows), row))
                if self._try(self._problem.keep(part, other, np.delete(np.arange(columns), column))):
                    return

    def _replace(self, changes: dict[str, Any]) -> bool:
        candidate = dict(self.best)
        for key, values in changes.items():
            old = np.asarray(self.best[key])
            new = np.asarray(values).astype(old.dtype) + 0  # Adding zero turns -0.0 into 0.0.
            if not self._problem.repair and (np.sign(new) != np.sign(old)).any():
                return False
            candidate[key] = new if isinstance(self.best[key], np.ndarray) else new.tolist()
        return self._try(candidate)

    def _round_arrays(self) -> None:
        floats = [
            key
            for key in self._problem.numeric_inputs(self.best)
            if np.asarray(self.best[key]).dtype.kind == "f"
        ]
        for keys in [floats, *([key] for key in floats if len(floats) > 1)]:
            for digits in (0, 1, 2, 3, 4, 6, 9, 12):
                if self._replace({key: np.round(self.best[key], digits) for key in keys}):
                    break

    def _round_entries(self) -> None:
        """Equal entries change together first, which keeps ties."""
        for key, together in itertools.product(self._problem.numeric_inputs(self.best), (True, False)):
            for index in range(min(np.size(self.best[key]), _FEW_ENTRIES)):
                values = np.asarray(self.best[key])
                if index >= values.size or not math.isfinite(value := float(values.flat[index])):
                    continue
                where = values == value if together else np.arange(values.size).reshape(values.shape) == index
                if together and (where.sum() < 2 or where.argmax() != index):
                    continue
                for short in dict.fromkeys(_shorter(value)):
                    if short != value and self._replace({key: np.where(where, short, values)}):
                        break
