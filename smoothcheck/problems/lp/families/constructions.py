"""Published worst cases: cubes on which a rule visits every vertex, and programs on which it cycles."""

import numpy as np

from smoothcheck.core.types import Floats, Instance

_SQUEEZE = 1 / 3


def _cube(below: Floats, start: Floats) -> Instance:
    """(below x)_j <= x_j <= 1 - (below x)_j, with x_d to be maximised."""
    d = len(below)
    A = np.stack([below - np.eye(d), below + np.eye(d)], axis=1).reshape(2 * d, d)
    return {"A": A, "b": np.tile([0.0, 1.0], d), "c": np.eye(d)[-1], "start": start}


def shadow_direction(d: int) -> Floats:
    """p such that the Klee-Minty cube's projection on (p.x, x_d) has all 2^d vertices."""
    return np.append(_SQUEEZE ** (3.0 * np.arange(d - 1, 0, -1)), 0.0)


def klee_minty_shadow(d: int) -> Instance:
    """From `start`, which is largest at 0, the shadow rule takes 2^d - 1 pivots."""
    return _cube(_SQUEEZE * np.eye(d, k=-1), shadow_direction(d) - np.eye(d)[-1])


def goldfarb(d: int) -> Instance:
    """A cube whose projection on (x_(d-1), x_d) has all 2^d vertices. Needs d >= 2."""
    below = _SQUEEZE * (np.eye(d, k=-1) - np.eye(d, k=-2) / 12)
    return _cube(below, np.eye(d)[-2] * 1e-3 - np.eye(d)[-1])


def klee_minty_dantzig(d: int) -> Instance:
    """From 0, Dantzig's rule takes 2^d - 1 pivots."""
    i, j = np.ogrid[1 : d + 1, 1 : d + 1]
    rows = np.where(j < i, 2.0 ** (i - j + 1), i == j)
    return with_signs(rows, 5.0 ** i[:, 0], 2.0 ** (d - j[0]))


def klee_minty_bland(d: int) -> Instance:
    """The same cube with x >= 0 first, so that a least-index rule sees the textbook's order."""
    cube = klee_minty_dantzig(d)
    return cube | {key: np.roll(cube[key], d, axis=0) for key in ("A", "b")}


def with_signs(A: Floats, b: Floats, c: Floats) -> Instance:
    """The program with x >= 0 as its last rows."""
    d = len(c)
    return {"A": np.vstack([A, 0.0 - np.eye(d)]), "b": np.concatenate([b, np.zeros(d)]), "c": c}


_CYCLING = {
    "beale": ([[0.25, -60, -0.04, 9], [0.5, -90, -0.02, 3], [0, 0, 1, 0]], 1, [0.75, -150, 0.02, -6]),
    "chvatal": ([[0.5, -5.5, -2.5, 9], [0.5, -1.5, -0.5, 1], [1, 0, 0, 0]], 1, [10, -57, -9, -24]),
    "kuhn": ([[-2, -9, 1, 9], [1 / 3, 1, -1 / 3, -2], [2, 3, -1, -12]], 2, [2, 3, -1, -12]),
    "hall-mckinnon": (
        [[0.4, 0.2, -1.4, -0.2], [-7.8, -1.4, 7.8, 0.4], [1, 1, 1, 1]], 1, [2.3, 2.15, -13.55, -0.4]
    ),
}  # fmt: skip
_ROW_ORDERS = {
    "beale": [3, 5, 6, 0, 1, 4, 2],
    "chvatal": [5, 3, 4, 0, 2, 1, 6],
    "kuhn": [3, 5, 1, 2, 0, 4, 6],
    "hall-mckinnon": [4, 6, 1, 3, 2, 5, 0],
}
"""Ties go by row order, and x >= 0 are rows here. In these orders, found by search, Dantzig's rule
cycles whether a solver splits x into two non-negative parts, keeps it free, or spots the bounds."""
CYCLING = tuple(_CYCLING)
CYCLING_ROWS = 7


def cycling(name: str) -> Instance:
    """A program in four variables on which Dantzig's rule can cycle at 0."""
    rows, last, costs = _CYCLING[name]
    program = with_signs(np.array(rows, float), np.array([0.0, 0.0, last]), np.array(costs, float))
    return program | {key: program[key][_ROW_ORDERS[name]] for key in ("A", "b")}
