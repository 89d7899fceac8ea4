"""A table's features in the units that suit a solver, and the way back to the file's units."""

from dataclasses import dataclass

import numpy as np

from smoothcheck.core.types import Floats


@dataclass(frozen=True)
class Hyperplane:
    coefficients: Floats
    intercept: float

    def separates(self, X: Floats, y: Floats) -> bool:
        """Whether every row is on its side by more than all that rounding could change.

        So the signs are right exactly, for the file's decimals, and in floats summed in any order.
        """
        magnitudes = np.abs(X) @ np.abs(self.coefficients) + abs(self.intercept)
        error = (np.count_nonzero(self.coefficients) + 4) * 2.0**-53 * magnitudes + 1e-307
        return bool((y * (X @ self.coefficients + self.intercept) > error).all())


class Standardised:
    """Columns less their median, scaled into [-1, 1], without the constant ones and with a last one of 1s.

    The median is an entry and the scale a power of two, so the same can be done in exact arithmetic.
    """

    def __init__(self, X: Floats, y: Floats) -> None:
        self.X, self.y = X, y
        self.varying = np.flatnonzero(X.max(axis=0) > X.min(axis=0))
        columns = X[:, self.varying]
        self.centres = np.partition(columns, len(X) // 2, axis=0)[len(X) // 2].copy()
        columns -= self.centres
        self.scales = np.ldexp(1.0, np.frexp(np.abs(columns).max(axis=0))[1])
        self.rows = np.column_stack([columns / self.scales, np.ones(len(X))])
        self.Z = self.rows * y[:, None]

    def separator(self, w: Floats) -> Hyperplane | None:
        """The hyperplane w in the file's units, if it provably separates the classes there."""
        with np.errstate(all="ignore"):
            coefficients = np.zeros(self.X.shape[1])
            coefficients[self.varying] = w[:-1] / self.scales
            plane = Hyperplane(coefficients, float(w[-1] - coefficients[self.varying] @ self.centres))
            return plane if plane.separates(self.X, self.y) else None
