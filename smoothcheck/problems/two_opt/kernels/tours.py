"""Quick tests on tours, which the contract makes on every answer and every step."""

import numpy as np

from smoothcheck.core.jit import kernel
from smoothcheck.core.types import Ints


@kernel
def first_invalid_position(tour: Ints) -> int:
    """The first position whose entry is out of range or repeated; -1 for a permutation."""
    seen = np.empty(len(tour))
    for k in range(len(tour)):
        seen[k] = 0.0
    for k in range(len(tour)):
        if not 0 <= tour[k] < len(tour) or seen[tour[k]]:
            return k
        seen[tour[k]] = 1.0
    return -1


@kernel
def new_edges(old: Ints, new: Ints) -> tuple[int, int, int]:
    """How many edges of `new` are not in `old`, and the positions at which the last two of them end."""
    n, place = len(old), np.empty(len(old), np.int64)
    for k in range(n):
        place[old[k]] = k
    count = first = second = 0
    for k in range(n):
        if 1 < abs(place[new[k]] - place[new[k - 1]]) < n - 1:
            count, first, second = count + 1, second, k
    return count, first, second
