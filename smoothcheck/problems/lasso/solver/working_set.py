"""The quick method: solve on a few columns through their Gram matrix, add violated ones, repeat.

The Gram matrix only steers. The last rounds start from the true residual and end with the true
duality gap, so on large data it is kept in single precision, which halves the main cost. It also
squares the condition number, so the gap may fail to close. The method then gives up.
"""

import math
from typing import Any

import numpy as np

from smoothcheck.core.types import Floats, Ints
from smoothcheck.problems.lasso.kernels.descent import descend, gather, subtract_fit
from smoothcheck.problems.lasso.kernels.gap import objective_and_gap
from smoothcheck.problems.lasso.types import LassoResult

_FIRST_COLUMNS = 96
_MOST_COLUMNS = 8192
_MOST_ROUNDS = 40
_MOST_IDLE_ROUNDS = 3
"""Rounds that add no column, and only correct for rounding error."""
_NEWTON_STEPS: dict[Any, int] = {np.float32: 8, np.float64: 40}
_PATHS: dict[Any, str] = {np.float32: "working-set-float32", np.float64: "working-set"}
_LARGE = 100_000
"""From this many entries up, single precision is tried first."""
_ROUGH = 3e-2
"""The loosest relative gap at which a round stops."""
_DAMPING = 1e-10


class _WorkingSet:
    """The chosen columns, their Gram matrix and their coefficients."""

    def __init__(self, X: Floats, y: Floats, penalty: float, precision: type) -> None:
        self.X, self.y, self.penalty, self.precision = X, y, penalty, precision
        self.columns, self.h = np.empty(0, np.int64), np.empty(0)
        # Memory is touched only as columns are added.
        self.vectors: Floats = np.empty((min(X.shape[1], _MOST_COLUMNS), len(y)), precision)
        self.sweeps = 0

    def add(self, columns: Ints) -> None:
        X, old, size = self.X, len(self.h), len(self.h) + len(columns)
        new = self.vectors[old:size]
        if X.flags.f_contiguous:
            gather(X.T, columns, new)
        else:
            new[:] = X.take(columns, axis=1).T
        if old:
            gram: Floats = np.empty((size, size), self.precision)
            gram[:old, :old], gram[old:, old:] = self.gram, new @ new.T
            np.matmul(new, self.vectors[:old].T, out=gram[old:, :old])
            gram[:old, old:] = gram[old:, :old].T
            self.columns, self.h = np.append(self.columns, columns), np.append(self.h, np.zeros(len(columns)))
        else:
            gram, self.columns, self.h = new @ new.T, columns, np.zeros(size)
        self.gram: Floats = gram

    def residual(self, h: Floats, rough: bool) -> Floats:
        """y - X h, where h is this set's coefficients in their places."""
        if rough or self.precision is np.float64:
            return self.y - self.h.astype(self.precision) @ self.vectors[: len(self.h)]
        if not self.X.flags.f_contiguous:
            return self.y - self.X @ h
        residual = self.y.copy()
        subtract_fit(self.X.T, h, residual)
        return residual

    def optimise(self, slope: Floats, squares: float, tol: float) -> bool:
        """Coordinate descent, with a Newton step whenever the sweeps have cost about as much as one."""
        # That cost is the factorisation's on many columns, and the interpreter's on few.
        most = 60 + len(self.h) // 16 + 6000 // (len(self.h) + 20)
        for _ in range(_NEWTON_STEPS[self.precision]):
            sweeps, squares = descend(self.gram, slope, self.h, self.penalty, squares, tol, most)
            self.sweeps += sweeps
            if sweeps < most or not math.isfinite(squares):
                return sweeps < most
            move = self._newton_move(slope)
            change = move @ self.gram
            squares -= float(move @ (2 * slope - change))
            self.h, slope = self.h + move, slope - change
        return False

    def _newton_move(self, slope: Floats) -> Floats:
        """Toward the best h with the present signs, holding at zero the entries that would cross it."""
        from scipy.linalg.lapack import dposv

        move, support = np.zeros(len(self.h)), np.flatnonzero(self.h)
        if not len(support):
            return move
        h, gram = self.h[support], self.gram.take(support, axis=0).take(support, axis=1).astype(np.float64)
        pull = slope[support] - self.penalty * np.sign(h)
        # Damping bends only the direction, for dependent columns; the objective itself judges the move.
        damping = max(_DAMPING, 20 * float(np.finfo(self.gram.dtype).eps)) * gram.diagonal()
        _, direction, singular = dposv((gram + np.diag(damping)).T, pull, overwrite_a=True)
        crossings = np.sort(-h[h * direction < 0] / direction[h * direction < 0])
        crossings = crossings[crossings < 1]
        lengths = np.append(crossings[2 ** np.arange(len(crossings).bit_length()) - 1], 1.0)
        moves = lengths[:, None] * direction
        moves = np.where((h + moves) / h > 1e-12, moves, -h)
        gains = ((pull - moves @ gram / 2) * moves).sum(axis=1)
        if not singular and gains.max() > 0:
            move[support] = moves[gains.argmax()]
        return move


def _entering(slope: Floats, penalty: float, chosen: Ints, most: int) -> Ints:
    """The columns outside the working set that most exceed the penalty, ascending."""
    if len(slope) <= _FIRST_COLUMNS and not len(chosen):
        return np.arange(len(slope))
    strength = np.abs(slope)
    strength[chosen] = 0
    violated = np.flatnonzero(strength > penalty)
    if len(violated) > most:
        violated = np.sort(violated[np.argpartition(strength[violated], -most)[-most:]])
    return violated


def _attempt(work: _WorkingSet, slope: Floats, tol: float) -> LassoResult | None:
    X, residual, penalty, path = work.X, work.y, work.penalty, _PATHS[work.precision]
    h, penalties, idle = np.zeros(len(slope)), np.full(len(slope), penalty), 0
    for _ in range(_MOST_ROUNDS):
        most = max(_FIRST_COLUMNS, int(np.count_nonzero(work.h)))
        entering = _entering(slope, penalty, work.columns, most)
        idle += not len(entering)
        if idle > _MOST_IDLE_ROUNDS or len(work.h) + len(entering) > _MOST_COLUMNS:
            return None
        if len(entering):
            work.add(entering)
        # The more columns are still entering, the rougher an answer is enough to rank the next ones.
        unsettled = len(entering) / len(work.h) if 0 < len(work.h) < len(h) else 0.0
        aim = max(tol / 2, min(_ROUGH, unsettled**3))
        rough = aim > max(tol, 1e-3)
        if len(work.h) and not work.optimise(slope[work.columns], float(residual @ residual), aim):
            return None
        h[work.columns] = work.h
        residual = work.residual(h, rough)
        slope = residual @ X
        if rough:
            continue
        objective, gap = objective_and_gap(h, residual, residual, slope, penalties, 0.0)
        if gap <= tol * objective < math.inf:
            return LassoResult(h, "optimal", 2 * objective / len(X), work.sweeps, 2 * gap / len(X), path=path)
    return None


def solve(X: Floats, y: Floats, slope: Floats, lam: float, tol: float) -> LassoResult | None:
    """An answer whose gap is at most tol times its objective, or None. `slope` is X'y."""
    for precision in (np.float32, np.float64) if X.size >= _LARGE else (np.float64,):
        if result := _attempt(_WorkingSet(X, y, lam * len(y) / 2, precision), slope, tol):
            return result
    return None
