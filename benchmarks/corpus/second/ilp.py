"""Variants of a dynamic programme over what is left of the right-hand side."""

from collections.abc import Callable, Iterable
from fractions import Fraction

import numpy as np

from benchmarks.corpus import correct, faulty

Answer = list[int] | str


def _programme(
    A: np.ndarray,
    b: np.ndarray,
    c: np.ndarray,
    upper: np.ndarray,
    key: Callable[[Iterable[int]], tuple[int, ...]] = tuple,
    most_states: int | None = None,
    radius: float = np.inf,
) -> Answer:
    states = {key(b.tolist()): (Fraction(0), [])}
    columns, bounds = A.T.tolist(), upper.tolist()
    for column, price, bound in zip(columns, map(Fraction, c.tolist()), bounds, strict=True):
        reached: dict[tuple[int, ...], tuple[Fraction, list[int]]] = {}
        for left, (value, x) in states.items():
            for count in range(bound + 1):
                rest = key(r - count * a for r, a in zip(left, column, strict=True))
                total = value + count * price
                if max(map(abs, rest)) <= radius and (rest not in reached or total > reached[rest][0]):
                    reached[rest] = (total, [*x, count])
        if most_states and len(reached) > most_states:
            nearest = sorted(reached, key=lambda rest: sum(map(abs, rest)))[:most_states]
            reached = {rest: reached[rest] for rest in nearest}
        states = reached
    done = states.get((0,) * len(b))
    return done[1] if done else "infeasible"


@faulty("ilp", "keys its states by int8 vectors")
def narrow_keys(A: np.ndarray, b: np.ndarray, c: np.ndarray, upper: np.ndarray) -> Answer:
    return _programme(A, b, c, upper, key=lambda rest: tuple(np.array(list(rest)).astype(np.int8).tolist()))


@faulty("ilp", "keeps only the 1,000 states nearest to b")
def nearest_states(A: np.ndarray, b: np.ndarray, c: np.ndarray, upper: np.ndarray) -> Answer:
    return _programme(A, b, c, upper, most_states=1000)


@faulty("ilp", "prunes by the Steinitz radius without reordering the columns")
def steinitz_radius(A: np.ndarray, b: np.ndarray, c: np.ndarray, upper: np.ndarray) -> Answer:
    return _programme(A, b, c, upper, radius=int(np.abs(b).max()) + 2 * len(b) * int(np.abs(A).max()))


@correct("ilp", "dictionary of states in Python integers and fractions")
def every_state(A: np.ndarray, b: np.ndarray, c: np.ndarray, upper: np.ndarray) -> Answer:
    return _programme(A, b, c, upper)
