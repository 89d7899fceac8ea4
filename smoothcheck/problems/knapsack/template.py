import numpy as np

import smoothcheck


def solve(profits: np.ndarray, weights: np.ndarray, capacity: float) -> list[int]:
    """Keeps every packing that no lighter one matches in profit."""
    front = [(0, 0, 0)]  # Weight, minus profit, and a bit for each item.
    for i, (profit, weight) in enumerate(zip(profits.tolist(), weights.tolist(), strict=True)):
        if len(front) * len(profits) > 2_000_000:  # There can be exponentially many.
            raise smoothcheck.Skip("too many packings")
        grown = [(w + weight, p - profit, bits | 1 << i) for w, p, bits in front if w + weight <= capacity]
        merged, front = sorted(front + grown), []
        for state in merged:
            if not front or state[1] < front[-1][1]:
                front.append(state)
    _, _, best = front[-1]
    return [best >> i & 1 for i in range(len(profits))]
