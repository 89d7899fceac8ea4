"""The adversary. Besides X and y, an instance carries a unit `separator` with a margin of at least 1e-4."""

import math

import numpy as np

from smoothcheck.core.adversary import Family
from smoothcheck.core.noise import in_range
from smoothcheck.core.types import Floats, Instance, Rng
from smoothcheck.problems.perceptron.contract.margins import LEAST_FLOAT_MARGIN, lengths, signed_rows, unit


def _log_uniform(rng: Rng, low: float, high: float) -> float:
    """Log-uniform."""
    return low * (high / low) ** rng.random()


def _dimension(rng: Rng, least: int = 1) -> int:
    return int(_log_uniform(rng, least, 17))


def _signs(rng: Rng, shape: int | tuple[int, int]) -> Floats:
    return np.copysign(1.0, rng.random(shape) - 0.5)


def _directions(rng: Rng, n: int, d: int) -> Floats:
    return unit(rng.standard_normal((n, d)))


def _labelled(Z: Floats, separator: Floats, y: Floats) -> Instance:
    """The instance with these signed rows, whatever the labels."""
    return {"X": in_range(Z * y[:, None]), "y": y, "separator": separator}


def _at_margins(rows: Floats, separator: Floats, margins: Floats | float) -> Floats:
    """Unit rows, each turned toward the separator or away from it until it has the given margin."""
    across = unit(rows - (rows @ separator)[:, None] * separator)
    sines = np.reshape(margins, (-1, 1))
    return unit(across * np.sqrt(1 - sines**2) + sines * separator)


def _with_margin(rows: Floats, separator: Floats, margin: float) -> Floats:
    """Unit rows, flipped to the separator's side and moved out to at least this margin."""
    heights = rows @ separator
    Z = rows * np.copysign(1.0, heights)[:, None]
    if (close := np.abs(heights) < margin).any():
        Z[close] = _at_margins(Z[close], separator, margin)
    return Z


def _cloud(rng: Rng, n: int, d: int, low: float = 0.01) -> tuple[Floats, Floats]:
    """Signed rows in all directions, and their separator."""
    rows = _directions(rng, n + 1, d)
    return _with_margin(rows[1:], rows[0], _log_uniform(rng, low, 0.5)), rows[0]


def sphere(rng: Rng, n: int) -> Instance:
    return _labelled(*_cloud(rng, n, _dimension(rng)), _signs(rng, n))


def wide(rng: Rng, n: int) -> Instance:
    return _labelled(*_cloud(rng, n, int(_log_uniform(rng, 17, 330)), low=0.05), _signs(rng, n))


def one_class(rng: Rng, n: int) -> Instance:
    return _labelled(*_cloud(rng, n, _dimension(rng)), np.full(n, _signs(rng, 1)[0]))


def sorted_classes(rng: Rng, n: int) -> Instance:
    y = np.where(np.arange(n) < _log_uniform(rng, 1, n + 1) - 1, 1.0, -1.0) * _signs(rng, 1)
    return _labelled(*_cloud(rng, n, _dimension(rng, 2)), y)


def duplicates(rng: Rng, n: int) -> Instance:
    distinct = int(_log_uniform(rng, 1, n + 1))
    Z, separator = _cloud(rng, distinct, _dimension(rng))
    Z = Z[(distinct * rng.random(n) ** 2).astype(np.int64)]
    if rng.random() < 0.4:
        blur = rng.normal(0, _log_uniform(rng, 1e-12, 1e-2), Z.shape)
        Z = _with_margin(unit(Z + blur), separator, 0.01)
    return _labelled(Z, separator, _signs(rng, n))


def tiny_margin(rng: Rng, n: int) -> Instance:
    Z, separator = _cloud(rng, n, _dimension(rng, 2), low=0.05)
    close = rng.integers(0, n, 1)
    Z[close] = _at_margins(Z[close], separator, _log_uniform(rng, 1.01 * LEAST_FLOAT_MARGIN, 0.01))
    return _labelled(Z, separator, _signs(rng, n))


def needle(rng: Rng, n: int) -> Instance:
    """One update settles all the rows but one."""
    d = _dimension(rng, 2)
    rows = _directions(rng, 2, d)
    separator, margin = rows[0], _log_uniform(rng, 0.03, 0.3)
    centre = _at_margins(rows[1:], separator, margin)
    Z = _with_margin(unit(centre + rng.normal(0, 0.1 / math.sqrt(d), (n, d))), separator, margin)
    Z[(0, n - 1, int(rng.integers(n)))[rng.integers(3)]] = _at_margins(-centre, separator, margin)[0]
    return _labelled(Z, separator, _signs(rng, n))


def _opposed(rng: Rng, n: int, d: int, margin: float) -> Instance:
    """Rows that point to and fro along the hyperplane, so that each update all but undoes the last.

    From w = 0 two of them would add up to the separator, so an oblique row first puts w off centre.
    """
    rows = _directions(rng, 2, d)
    to_and_fro = rows[1] * np.where(np.arange(n) % 2, -1.0, 1.0)[:, None]
    margins = np.where(np.arange(n) == 0, rng.uniform(0.7, 0.95), margin)
    return _labelled(_at_margins(to_and_fro, rows[0], margins), rows[0], _signs(rng, n))


def antipodal(rng: Rng, n: int) -> Instance:
    return _opposed(rng, n, 2, _log_uniform(rng, 0.007, 0.3))


def wedge(rng: Rng, n: int) -> Instance:
    """About 1 / (6 margin^2) passes with two updates each: the cheapest way to outlast a cap.

    The least margin falls with the size, so that slow variants get through the small ones.
    """
    three = _opposed(rng, 3, _dimension(rng, 2), _log_uniform(rng, 3e-3 * 0.63 ** (n - 3), 0.03))
    rows = np.maximum(0, np.arange(n) - (n - 3))
    return _labelled(signed_rows(three)[rows], three["separator"], _signs(rng, n))


def late_swing(rng: Rng, n: int) -> Instance:
    """The last row looks safe after one pass. Then a wedge slowly turns w, until that row is wrong."""
    axes = min(n - 4, 100)
    Z = np.zeros((n, axes + 2))
    slow = _opposed(rng, 3, 2, _log_uniform(rng, 0.1, 0.4) / math.sqrt(axes))
    Z[:3, :2] = signed_rows(slow)
    Z[np.arange(3, n - 1), 2 + np.arange(n - 4) % axes] = 1
    early = unit(np.ones(axes))
    Z[-1] = np.append(-0.6 * slow["separator"], 0.8 * early)
    return _labelled(Z, unit(np.append(slow["separator"], early)), _signs(rng, n))


def staircase(d: int) -> Floats:
    """The rows e_i - (e_1 + ... + e_(i-1)), which take (4^d - 1) / 3 updates as they stand."""
    return 2 * np.eye(d) - np.tri(d)


def exponential(rng: Rng, n: int) -> Instance:
    Z = unit(staircase(n))
    equally_far = np.linalg.solve(Z, np.ones(n)).astype(np.float64)
    return _labelled(Z, unit(equally_far), np.resize([1.0, -1.0], n))


def orthogonal(rng: Rng, n: int) -> Instance:
    """Every activation is exactly 0 until its own row's update."""
    signs = _signs(rng, n)
    return _labelled(np.diag(signs)[rng.permutation(n)], unit(signs), _signs(rng, n))


def near_ties(rng: Rng, n: int) -> Instance:
    """Turned axes that lean a hair toward the first row or away: signs that float32 or a tolerance lose."""
    d = _dimension(rng, 3)
    mirror = _directions(rng, 1, d)
    axes = (np.eye(d) - 2 * mirror.T * mirror)[: 2 + int((d - 1) * rng.random() ** 4)]
    rounded = axes.astype(np.float32)
    axes *= np.copysign(1.0, rounded @ rounded[0])[:, None]  # In float32, all lean toward the first.
    leans = np.where(rng.random((n, 1)) < 0.3, 1, -1) * 10 ** (8 * rng.random() ** 3 - 11)
    Z = unit(axes[np.arange(n) % len(axes)] + leans * axes[0])
    return _labelled(Z, unit(axes.sum(axis=0)), _signs(rng, n))


def _on_lattice(rng: Rng, rows: Floats) -> Instance:
    """Whole rows at length 1. Those on the hyperplane are replaced, as moving them would end their ties."""
    d = rows.shape[1]
    weights = np.rint(rng.random(d) * 3 + 0.5) * _signs(rng, d)
    heights = rows @ weights
    rows[heights == 0] = np.eye(d)[0] * np.sign(weights[0])
    return _labelled(
        unit(rows * np.copysign(1.0, heights + 0.0)[:, None]), unit(weights), _signs(rng, len(rows))
    )


def halves(rng: Rng, n: int) -> Instance:
    """Entries 0, 1/2 and 1, on which floats make no error: ties come late in a run, and are exact."""
    d = int(rng.integers(4, 9))
    filled = rng.random((n, d)).argsort(axis=1) < np.where(rng.random((n, 1)) < 0.3, 1, 4)
    return _on_lattice(rng, _signs(rng, (n, d)) * filled)


def lattice(rng: Rng, n: int) -> Instance:
    reach = int(rng.integers(1, 5))
    return _on_lattice(rng, rng.integers(-reach, reach + 1, (n, _dimension(rng))).astype(np.float64))


def uneven_columns(rng: Rng, n: int) -> Instance:
    """A column that is small but decides the label, beside large, tiny, zero and constant ones."""
    d = _dimension(rng, 2)
    scales = 10 ** (-12 * rng.random(d) ** 3) * (rng.random(d) < 0.8)
    rows, y = rng.standard_normal((n, d)) * scales, _signs(rng, n)
    deciding, large = rng.permutation(d)[:2]
    rows[:, large] = y if rng.random() < 0.5 else _signs(rng, n)
    rows[:, deciding] = 0
    rows[:, deciding] = lengths(rows) * _log_uniform(rng, 0.007, 0.3) * (1 + rng.random(n))
    return _labelled(unit(rows), np.eye(d)[deciding], y)


FAMILIES = (
    Family("sphere", sphere, "uniform directions, with a margin from 0.01 to 0.5"),
    Family("exponential", exponential, "about 4^n updates", sizes=range(1, 14), verbatim=True),
    Family("orthogonal", orthogonal, "the axes: exactly 1 / margin^2 updates", sizes=range(1, 1025)),
    Family("antipodal", antipodal, "two opposite bundles in the plane, close to the hyperplane"),
    Family("wedge", wedge, "two opposed rows, with a margin down to 3e-4", sizes=range(3, 9)),
    Family("late-swing", late_swing, "a row that is safe early and wrong late", sizes=range(5, 2**31)),
    Family("tiny-margin", tiny_margin, "one row as close as 1e-4 to the planted hyperplane"),
    Family("needle", needle, "an easy cluster and one hard row: the first, the last or any"),
    Family("near-ties", near_ties, "rows within 1e-11 to 1e-3 of a right angle"),
    Family("halves", halves, "entries 0, 1/2 and 1: activations that are exactly zero"),
    Family("lattice", lattice, "small whole numbers, normalised"),
    Family("duplicates", duplicates, "repeated, mirrored and nearly repeated rows"),
    Family("one-class", one_class, "all labels equal"),
    Family("sorted-classes", sorted_classes, "one class after the other, often unbalanced"),
    Family("uneven-columns", uneven_columns, "a small deciding column among large, zero and constant ones"),
    Family("wide", wide, "17 to 329 columns"),
)
