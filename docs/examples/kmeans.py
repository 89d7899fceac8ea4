"""Lloyd's k-means as a user's problem, with a named check, two axes and a claim."""

import itertools

import numpy as np

from smoothcheck import Problem, Violation, claim, for_all, instances


def squared_distances(points, centres):
    return ((points[:, None] - centres) ** 2).sum(axis=2)


def lloyd(points, centres, rounds=10**9):
    """Yields the centres after each round. A centre with no points stays where it is."""
    yield centres
    for _ in range(rounds):
        before, nearest = centres.copy(), squared_distances(points, centres).argmin(axis=1)
        for k in np.unique(nearest):
            centres[k] = points[nearest == k].mean(axis=0)
        yield centres
        if np.abs(centres - before).max() < 1e-13:
            return


def stops_early(points, centres):
    """A faulty variant: ten rounds are nearly always enough."""
    yield from lloyd(points, centres, rounds=10)


def cost(points, centres):
    return squared_distances(points, centres).min(axis=1).sum()


def check(instance, answer):
    points, centres = instance["points"], np.reshape(answer, instance["centres"].shape)
    *_, moved = lloyd(points, centres.copy(), rounds=1)
    distances = np.sort(squared_distances(points, centres), axis=1)
    tied = len(centres) > 1 and (distances[:, 1] - distances[:, 0]).min() < 1e-9  # Either side is right.
    if not (gain := cost(points, centres) - cost(points, moved)) <= 1e-9 and not tied:
        raise Violation("not-settled", f"one more round lowers the cost by {gain:.3g}")


@claim("descent")
@for_all(instance=instances(), cases=50)
def descends(instance):
    """No round raises the cost."""
    costs = [cost(instance.points, state) for state in lloyd(instance.points, instance.centres.copy())]
    assert all(after <= before + 1e-9 for before, after in itertools.pairwise(costs))


kmeans = Problem(
    name="k-means",
    unit="points",
    axes={"points": ("points", None), "centres": ("centres", None)},
    families={
        "uniform": lambda rng, n: {"points": rng.random((n, 2)), "centres": rng.random((3, 2))},
        "line": lambda rng, n: {"points": rng.random((n, 1)) * [1, 0], "centres": rng.random((4, 2)) / 50},
    },
    check=check,
    reference=lloyd,
    claims=[descends],
)
