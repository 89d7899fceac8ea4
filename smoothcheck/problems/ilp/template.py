import numpy as np

import smoothcheck

MAX_WORK = 5_000_000  # There can be exponentially many sums.


def solve(A: np.ndarray, b: np.ndarray, c: np.ndarray, upper: np.ndarray) -> list[int] | str:
    """Keeps the best x for each sum of the columns so far."""
    best: dict[tuple, tuple[float, list[int]]] = {(0,) * len(b): (0.0, [])}
    work = 0
    for j, column in enumerate(A.T):
        work += len(best) * (int(upper[j]) + 1) * (50 + len(b))
        if work > MAX_WORK:
            raise smoothcheck.Skip("too many sums")
        settled = ~A[:, j + 1 :].any(axis=1)  # No later column changes these rows.
        grown: dict[tuple, tuple[float, list[int]]] = {}
        for sums, (value, x) in best.items():
            for amount in range(upper[j] + 1):
                total, gain = sums + amount * column, value + amount * c[j]
                key = tuple(total.tolist())
                if (total == b)[settled].all() and (key not in grown or gain > grown[key][0]):
                    grown[key] = (gain, [*x, amount])
        best = grown
    return best[tuple(b.tolist())][1] if best else "infeasible"
