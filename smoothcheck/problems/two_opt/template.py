import numpy as np


def solve(distances: np.ndarray, tour: np.ndarray) -> list[int]:
    """2-OPT with first improvement. The threshold stops rounding error from making it cycle."""
    d, order, n = distances.tolist(), tour.tolist(), len(tour)
    improved = True
    while improved:
        improved = False
        for i in range(n - 2):
            for j in range(i + 2, n):
                u, v, x, y = order[i], order[i + 1], order[j], order[(j + 1) % n]
                if d[u][x] + d[v][y] < (d[u][v] + d[x][y]) * (1 - 1e-12):
                    order[i + 1 : j + 1] = order[j:i:-1]
                    improved = True
    return order
