"""Settles whether two classes can be separated, with a proof either way.

Either some hyperplane separates them, or their convex hulls share a point (Gordan's theorem). The
point of the signed rows' hull that is nearest to 0 tells which. Floats propose it, and where their
answer proves nothing, Lawson and Hanson's active-set method goes on from there in rationals.

Exact means the decimals that a file holds: 0.1, 0.2 and 0.3 are evenly spaced, though their floats are not.
"""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from smoothcheck.core.types import Floats
from smoothcheck.problems.perceptron.contract.margins import nearest_point
from smoothcheck.problems.perceptron.files.standardise import Hyperplane, Standardised

MAX_SUPPORT = 500
"""The most rows in a certificate. It needs no more than there are varying columns, plus 2."""
_EFFORT = 2 * 10**8
"""The budget once the free rounds are over. An exact system of k rows costs k^3."""
_FREE_ROUNDS, _MOST_ROUNDS = 3, 1000
_CANDIDATES = 32
"""The rows that are tried in exact arithmetic at each round."""

Weights = dict[int, fmpq]


@dataclass(frozen=True)
class Overlap:
    """Weights on rows. Those of each class add up to 1, and both classes give the same weighted mean."""

    weights: Weights

    def proves(self, X: Floats, y: Floats) -> bool:
        """Checks it on the data as the file has it, apart from how it was found."""
        signed = [weight * int(y[i]) for i, weight in self.weights.items()]
        rows = fmpq_mat([[*map(_decimal, X[i]), 1] for i in self.weights])
        total = fmpq_mat([signed]) * rows
        return all(weight > 0 for weight in self.weights.values()) and not any(total.entries())


def _decimal(value: float) -> fmpq:
    """The shortest decimal that gives this float: the file's own, if that has at most 15 digits."""
    return fmpq(*Decimal(repr(float(value))).as_integer_ratio())


class _ExactSearch:
    """Minimises |Z^T u|^2 + (sum(u) - 1)^2 over u >= 0. Only the rows that it touches are made exact."""

    def __init__(self, data: Standardised) -> None:
        self._data = data
        self._centres = [_decimal(centre) for centre in data.centres]
        self._scales = [fmpq(*float(scale).as_integer_ratio()) for scale in data.scales]
        self._rows: dict[int, list[fmpq]] = {}
        self.effort = 0

    def _matrix(self, rows: list[int]) -> fmpq_mat:
        """These rows of Z, each with a 1 at its end."""
        data = self._data
        for i in set(rows) - self._rows.keys():
            entries = zip(data.X[i, data.varying], self._centres, self._scales, strict=True)
            standard = [*((_decimal(x) - centre) / scale for x, centre, scale in entries), fmpq(1)]
            self._rows[i] = [*(int(data.y[i]) * entry for entry in standard), fmpq(1)]
        return fmpq_mat([self._rows[i] for i in rows])

    def _unconstrained(self, rows: list[int]) -> Weights:
        """The best weights on these rows, of any sign. The rows must be independent."""
        self.effort += len(rows) ** 3
        matrix = self._matrix(rows)
        if matrix.nrows() == matrix.ncols():  # The usual overlap. This system has half the digits.
            solution = matrix.transpose().solve(fmpq_mat([[0]] * (len(rows) - 1) + [[1]]))
        else:
            solution = (matrix * matrix.transpose()).solve(fmpq_mat([[1]] * len(rows)))
        return dict(zip(rows, solution.entries(), strict=True))

    def start(self, rows: list[int]) -> Weights:
        """The best weights on what is left of the proposed rows once all weights are positive."""
        echelon, rank = self._matrix(rows).transpose().rref()
        rows = [rows[next(j for j in range(len(rows)) if echelon[i, j])] for i in range(rank)]
        while min((weights := self._unconstrained(rows)).values()) <= 0:
            rows = [i for i in rows if weights[i] > 0]
        return weights

    def enter(self, weights: Weights, row: int) -> Weights:
        """Takes in a row, and steps toward the best weights, dropping each row whose weight reaches 0."""
        weights = weights | {row: fmpq(0)}
        while min((best := self._unconstrained(list(weights))).values()) <= 0:
            step = min(weights[i] / (weights[i] - best[i]) for i in best if best[i] <= 0)
            weights = {i: moved for i in best if (moved := weights[i] + step * (best[i] - weights[i])) > 0}
        return best

    def point(self, weights: Weights) -> list[fmpq]:
        """Z^T u, and then sum(u)."""
        return (fmpq_mat([list(weights.values())]) * self._matrix(list(weights))).entries()

    def improving_row(self, point: list[fmpq], direction: Floats) -> int | None:
        """A row that brings the point nearer to 0, among those that floats find least active."""
        rows = np.argsort(self._data.Z @ direction)[:_CANDIDATES].tolist()
        slopes = (self._matrix(rows) * fmpq_mat([[entry] for entry in point])).entries()
        slope, row = min(zip(slopes, rows, strict=True))
        return row if slope < 1 else None


def settle(data: Standardised) -> Hyperplane | Overlap | None:
    """A checked separator or a checked overlap. None if the limits, or float64 itself, allow neither."""
    if min(len(data.Z), data.Z.shape[1] + 1) > MAX_SUPPORT:
        return None
    direction, support = nearest_point(data.Z)
    if plane := data.separator(direction):
        return plane
    search = _ExactSearch(data)
    weights = search.start(support.tolist())
    for round_ in range(_MOST_ROUNDS):
        point = search.point(weights)
        if not (size := max(map(abs, point[:-1]))):
            overlap = Overlap({i: 2 * u for i, u in sorted(weights.items())})
            return overlap if overlap.proves(data.X, data.y) else None
        direction = np.array([float(entry / size) for entry in point[:-1]])
        if plane := data.separator(direction):
            return plane
        if search.effort > _EFFORT and round_ > _FREE_ROUNDS:
            break
        if (row := search.improving_row(point, direction)) is None:
            break
        weights = search.enter(weights, row)
    return None


def as_report(proof: Hyperplane | Overlap | None) -> dict[str, Any]:
    """The status and its proof as plain data."""
    if isinstance(proof, Hyperplane):
        answer = proof.coefficients.tolist()
        return {"status": "separated", "objective": 0, "answer": answer, "intercept": proof.intercept}
    nothing = {"objective": None, "answer": None, "intercept": None}
    if proof is None:
        reason = (
            f"no proof within the limits: it would need over {MAX_SUPPORT} rows, "
            "or the classes come closer than float64 can tell"
        )
        return {"status": "undecided", **nothing, "reason": reason}
    weights = [str(weight) for weight in proof.weights.values()]
    return {
        "status": "infeasible",
        **nothing,
        "certificate": {"rows": list(proof.weights), "weights": weights},
    }
