"""Compares sums of distances in Python's integers: the last resort of the kernels and the contract."""

import threading
from collections.abc import Sequence
from math import isqrt

_FIRST_PLACES = 64
"""The binary places to which square roots are taken at first."""


class _ThreadCounter(threading.local):
    count = 0


INTEGER_FALLBACKS = _ThreadCounter()
"""How often kernels on this thread have fallen back on `packed_length_sign`."""


def length_sign(ends: Sequence[float], euclidean: bool) -> int:
    """The sign of |e0| - |e1| + |e2| - ..., where `ends` holds x, y, x', y' for each edge in turn."""
    ratios = [value.as_integer_ratio() for value in ends]
    scale = max(denominator for _, denominator in ratios)
    whole = [numerator * (scale // denominator) for numerator, denominator in ratios]
    offsets = [(whole[k] - whole[k + 2], whole[k + 1] - whole[k + 3]) for k in range(0, len(whole), 4)]
    if euclidean:
        return roots_sign([((-1) ** k, dx * dx + dy * dy) for k, (dx, dy) in enumerate(offsets) if dx or dy])
    total = sum((-1) ** k * (abs(dx) + abs(dy)) for k, (dx, dy) in enumerate(offsets))
    return (total > 0) - (total < 0)


def packed_length_sign(packed: bytes) -> int:
    """`length_sign` as a kernel calls it: float64 values, of which the last says whether it is Euclidean."""
    INTEGER_FALLBACKS.count += 1
    *ends, euclidean = memoryview(packed).cast("d")
    return length_sign(ends, bool(euclidean))


def roots_sign(terms: list[tuple[int, int]]) -> int:
    """The sign of the sum of sign * sqrt(square). Unless it is zero, enough binary places show it."""
    places = _FIRST_PLACES
    while True:
        total = sum(sign * isqrt(square << 2 * places) for sign, square in terms)
        if abs(total) > len(terms):
            return 1 if total > 0 else -1
        if places == _FIRST_PLACES and _cancels(terms):
            return 0
        places *= 2


def _cancels(terms: list[tuple[int, int]]) -> bool:
    """Whether the sum is exactly zero.

    Roots that are rational multiples of each other form a group. The groups are linearly independent
    over the rationals, so each must sum to zero by itself.
    """
    totals: dict[int, int] = {}
    for sign, square in terms:
        for base in totals:
            root = isqrt(product := base * square)
            if root * root == product:
                totals[base] += sign * root
                break
        else:
            totals[square] = sign * square
    return not any(totals.values())
