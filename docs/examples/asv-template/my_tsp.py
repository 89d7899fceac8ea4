"""The variant to track. It yields its start, then the tour after each swap, so steps can be counted."""


def solve(distances, tour):
    n = len(tour)
    yield tour
    improved = True
    while improved:
        improved = False
        for i in range(n - 1):
            for j in range(i + 2, n):
                a, b, c, d = tour[i], tour[i + 1], tour[j], tour[(j + 1) % n]
                if distances[a, b] + distances[c, d] - distances[a, c] - distances[b, d] > 1e-12:
                    tour[i + 1 : j + 1] = tour[j:i:-1].copy()
                    improved = True
                    yield tour
