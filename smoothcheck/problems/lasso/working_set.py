"""The quick method: solve on a few columns through their Gram matrix, add those that want in, repeat.

A Gram matrix squares the condition number, so this may fail to close the gap. It then says so.
"""

import numpy as np

from smoothcheck.core.types import Floats, Ints
from smoothcheck.problems.lasso import jitted
from smoothcheck.problems.lasso.certificate import LassoResult, duality_gap

_FIRST_COLUMNS = 64
_MOST_COLUMNS = 8192
_MOST_ROUNDS = 40
_MOST_NEWTON_STEPS = 40
_DAMPING = 1e-10


class _WorkingSet:
    """The chosen columns, their Gram matrix and their coefficients."""

    def __init__(self, X: Floats, y: Floats, penalty: float) -> None:
        self.X, self.y, self.penalty = X, y, penalty
        self.energy = float(y @ y)
        self.columns = np.empty(0, np.int64)
        self.blocks: list[Floats] = []
        self.gram, self.start, self.h = np.empty((0, 0)), np.empty(0), np.empty(0)
        self.sweeps = 0

    def add(self, columns: Ints) -> None:
        block = self.X if len(columns) == self.X.shape[1] else self.X.take(columns, axis=1)
        old, size = len(self.h), len(self.h) + len(columns)
        gram = np.empty((size, size))
        gram[:old, :old], gram[old:, old:] = self.gram, block.T @ block
        if old:
            gram[:old, old:] = np.concatenate([earlier.T @ block for earlier in self.blocks])
            gram[old:, :old] = gram[:old, old:].T
        self.gram = gram
        self.blocks.append(block)
        self.columns = np.concatenate([self.columns, columns])
        self.start = np.concatenate([self.start, self.y @ block])
        self.h = np.concatenate([self.h, np.zeros(len(columns))])

    def residual(self) -> Floats:
        residual, first = self.y, 0
        for block in self.blocks:
            residual = residual - block @ self.h[first : first + block.shape[1]]
            first += block.shape[1]
        return residual

    def optimise(self, tol: float) -> bool:
        """Coordinate descent, with a Newton step whenever the sweeps have cost about as much as one."""
        for _ in range(_MOST_NEWTON_STEPS):
            slope = self.start - self.gram @ self.h
            sweeps, done = jitted.descend(
                self.gram, self.start, slope, self.h, self.penalty, self.energy, tol, 40 + len(self.h) // 16
            )
            self.sweeps += sweeps
            if done:
                return True
            self._newton_step(slope)
        return False

    def _newton_step(self, slope: Floats) -> None:
        """Moves toward the best h with the present signs, holding at zero the entries that would cross it."""
        from scipy.linalg.lapack import dposv

        support = np.flatnonzero(self.h)
        if not len(support):
            return
        h, gram = self.h[support], self.gram.take(support, axis=0).take(support, axis=1)
        pull = slope[support] - self.penalty * np.sign(h)
        # Damping bends only the direction, for dependent columns; the true objective judges the step.
        _, direction, singular = dposv((gram + np.diag(_DAMPING * gram.diagonal())).T, pull, overwrite_a=True)
        if singular:
            return
        crossings = np.sort(-h[h * direction < 0] / direction[h * direction < 0])
        crossings = crossings[crossings < 1]
        lengths = np.append(crossings[2 ** np.arange(len(crossings).bit_length()) - 1], 1.0)
        moves = lengths[:, None] * direction
        moves = np.where((h + moves) / h > 1e-12, moves, -h)
        gains = ((pull - moves @ gram / 2) * moves).sum(axis=1)
        if gains.max() > 0:
            self.h[support] += moves[gains.argmax()]


def _entering(slope: Floats, penalty: float, chosen: Ints, most: int) -> Ints:
    """The columns outside the working set that most exceed the penalty, ascending."""
    if len(slope) <= _FIRST_COLUMNS and not len(chosen):
        return np.arange(len(slope))
    strength = np.abs(slope)
    strength[chosen] = 0
    wanting = np.flatnonzero(strength > penalty)
    if len(wanting) > most:
        wanting = np.sort(wanting[np.argpartition(strength[wanting], -most)[-most:]])
    return wanting


def solve(X: Floats, y: Floats, lam: float, tol: float) -> LassoResult | None:
    """An answer whose gap is at most tol times its objective, or None."""
    rows, penalty = len(y), lam * len(y) / 2
    work = _WorkingSet(X, y, penalty)
    h, slope, polished = np.zeros(X.shape[1]), y @ X, False
    for _ in range(_MOST_ROUNDS):
        most = max(_FIRST_COLUMNS, int(np.count_nonzero(work.h)))
        entering = _entering(slope, penalty, work.columns, most)
        if len(entering):
            if len(work.h) + len(entering) > _MOST_COLUMNS:
                return None
            work.add(entering)
        elif polished:
            return None
        # While columns are still queueing to enter, a rough answer is enough to rank them.
        polished = len(entering) < most or len(work.h) == len(h)
        if not work.optimise(tol / 2 if polished else max(tol / 2, 1e-2)):
            return None
        h[work.columns] = work.h
        residual = work.residual()
        slope = residual @ X
        gap = duality_gap(h, residual, residual, slope, penalty)
        objective = float(residual @ residual / 2 + penalty * np.abs(work.h).sum())
        if gap <= tol * objective:
            return LassoResult(h, "optimal", 2 * objective / rows, work.sweeps, 2 * gap / rows)
    return None
