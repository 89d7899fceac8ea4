"""Sorting as a user's problem. Quicksort on its first item is quadratic at worst, and noise cures that."""

import numpy as np

from smoothcheck import Problem


def quicksort(values):
    """A generator, so that its steps can be counted: it yields once for each comparison."""
    yield values
    ranges = [(0, len(values))]
    while ranges:
        low, high = ranges.pop()
        if high - low > 1:
            pivot, smaller, rest = values[low], [], []
            for value in values[low + 1 : high]:
                (smaller if value < pivot else rest).append(value)
                yield None
            values[low:high] = [*smaller, pivot, *rest]
            ranges += [(low, low + len(smaller)), (low + len(smaller) + 1, high)]
    yield values


def drops_duplicates(values):
    """A faulty variant."""
    if len(values) < 2:
        return list(values)
    below, above = values[values < values[0]], values[values > values[0]]
    return [*drops_duplicates(below), values[0], *drops_duplicates(above)]


def check(instance, answer):
    assert list(answer) == sorted(instance["values"]), "it is not the input in ascending order"


sorting = Problem(
    name="sorting",
    families={
        "ascending": lambda rng, n: {"values": np.linspace(0, 1, n)},
        "few-distinct": lambda rng, n: {"values": rng.integers(0, 4, n) / 4},
        "uniform": lambda rng, n: {"values": rng.random(n)},
    },
    perturb=lambda instance, sigma, rng: {"values": rng.normal(instance["values"], sigma)},
    check=check,
    reference=quicksort,
)
