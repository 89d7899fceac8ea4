"""A 2-OPT with a common fault, and the same one mended."""


def _descend(d, tour, last):
    n, improved = len(tour), True
    while improved:
        improved = False
        for i in range(n - 2):
            for j in range(i + 2, last):
                u, v, x, y = tour[i], tour[i + 1], tour[j], tour[(j + 1) % n]
                if d[u][v] + d[x][y] > d[u][x] + d[v][y] + 1e-12:
                    tour[i + 1 : j + 1] = tour[j:i:-1]
                    improved = True
    return tour


def solve(distances, tour):
    """Never tries the edge from the last point back to the first."""
    return _descend(distances.tolist(), tour.tolist(), len(tour) - 1)


def mended(distances, tour):
    return _descend(distances.tolist(), tour.tolist(), len(tour))
