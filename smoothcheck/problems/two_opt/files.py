"""TSPLIB files and coordinate tables: solving them, and turning them into instances and back."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from smoothcheck.core.errors import InputError
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Floats, Instance, Ints
from smoothcheck.formats import tsplib
from smoothcheck.formats.tables import read_points
from smoothcheck.problems.two_opt.kernels import metrics
from smoothcheck.problems.two_opt.moves import FARTHEST, framed, with_metric
from smoothcheck.problems.two_opt.solver import best_swap, descend
from smoothcheck.problems.two_opt.types import check_rule, is_permutation

MOST_RESCANNED = 30_000
"""Up to this size, an answer is checked again on every pair of edges."""
MOST_AROUND = 20_000
"""A variant's `distances` take 3 GB at this size."""
_TSPLIB_CODES = {
    "EUC_2D": metrics.EUC_2D,
    "CEIL_2D": metrics.CEIL_2D,
    "MAN_2D": metrics.MAN_2D,
    "ATT": metrics.ATT,
} | dict.fromkeys(tsplib.MATRIX_KINDS, metrics.MATRIX)


def _start(setting: Setting, n: int) -> Ints | None:
    return tsplib.read_tour(Path(name), n) if (name := setting.options["tour"]) else None


def _nearest_neighbour(matrix: Floats) -> Ints:
    """The start for a matrix of distances, which has no points for the k-d tree to hold."""
    tour, visited = np.zeros(len(matrix), np.int64), np.zeros(len(matrix))
    for k in range(1, len(matrix)):
        visited[tour[k - 1]] = math.inf
        tour[k] = np.argmin(matrix[tour[k - 1]] + visited)
    return tour


def solve_file(path: Path, setting: Setting, seed: int) -> dict[str, Any]:
    """A tour that is 2-optimal in the file's own distances."""
    metric, rule = setting.options["metric"], setting.options["rule"] or "nearby"
    if tsplib.is_tsplib(path):
        cities = tsplib.read_cities(path)
        if metric:
            raise InputError(f"{path}: the file names its own metric, {cities.kind}; leave out --set metric=")
        data, metric, code = cities.data(), cities.kind, _TSPLIB_CODES[cities.kind]
    else:
        data, metric = np.ascontiguousarray(read_points(path, setting.options)), metric or "l1"
        code = metrics.CODES[metric]
    n = len(data)
    check_rule(rule, n)
    start = _start(setting, n)
    if start is None and code == metrics.MATRIX:
        start = _nearest_neighbour(data)
    result = descend(data, code, start, rule)
    if not is_permutation(result.answer, n):
        raise RuntimeError(f"rule {rule} returned no permutation on {path}")
    if n <= MOST_RESCANNED and (swap := best_swap(data, code, result.answer, 0.0)):
        raise RuntimeError(f"rule {rule} left the improving swap {swap} on {path}")
    length = result.objective
    if length is None or math.isinf(length):
        raise InputError(f"{path}: the tour's length overflows; scale the coordinates down")
    return {
        "status": result.status,
        "objective": int(length) if metric in tsplib.KINDS and length.is_integer() else length,
        "steps": result.steps,
        "answer": result.answer.tolist(),
        "metric": metric,
        "rule": rule,
    }


def read(path: Path, setting: Setting) -> Instance:
    """The file's own points, starting in the file's order or from a tour file."""
    if tsplib.is_tsplib(path):
        cities = tsplib.read_cities(path)
        if cities.kind == "EXPLICIT":
            raise InputError(f"{path}: an EXPLICIT matrix has no points to perturb; `solve` can read it")
        points = tsplib.degrees(cities.values)[:, ::-1] if cities.kind == "GEO" else cities.values
        metric = "l1" if cities.kind == "MAN_2D" else "l2"
    else:
        points, metric = read_points(path, setting.options), "l1"
    if len(points) > MOST_AROUND:
        raise InputError(f"{path}: --around takes at most {MOST_AROUND:,} points, not {len(points):,}")
    if (farthest := np.abs(points).max()) > FARTHEST:
        raise InputError(f"{path}: --around takes coordinates up to {FARTHEST:g}, not {farthest:g}")
    start = _start(setting, len(points))
    tour = np.arange(len(points)) if start is None else start
    instance = {"points": np.ascontiguousarray(points), "tour": tour, "metric": metric}
    return with_metric(framed(instance), setting)


def export(instance: Instance) -> dict[str, str]:
    """The points as a table, since TSPLIB would round their distances, and the start as a TSPLIB tour."""
    points = "".join(f"{x!r},{y!r}\n" for x, y in instance["points"].tolist())
    return {".csv": f"x,y\n{points}", ".tour": tsplib.tour_text(instance["tour"])}
