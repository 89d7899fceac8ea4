"""Claims about whole runs of the solvers."""

import math

import numpy as np

from smoothcheck.core.claims import Evidence, require
from smoothcheck.core.trial import Trial, few_fallbacks
from smoothcheck.core.types import Instance, Ints
from smoothcheck.problems.two_opt import gadgets, jitted, metrics, square
from smoothcheck.problems.two_opt.claims.chances import swaps_of
from smoothcheck.problems.two_opt.contract import edges_of, watch
from smoothcheck.problems.two_opt.interface import METRICS, MOST_POINTS, Descent, Step
from smoothcheck.problems.two_opt.problem import PROBLEM, mean_steps_bound
from smoothcheck.problems.two_opt.reference import Plane, ends, pairs, reference, swap

RULES = tuple(MOST_POINTS)


def _run(instance: Instance, rule: str) -> Descent:
    return jitted.solve(
        instance["points"], instance["tour"], metric=instance["metric"], rule=rule, trace=True
    )


def _swaps(result: Descent) -> list[list[int]]:
    swaps = [] if result.swaps is None else result.swaps.tolist()
    require(len(swaps) == result.steps, f"{result.steps} steps are reported, and {len(swaps)} traced")
    return swaps


def _fall(plane: Plane, instance: Instance, answer: Ints) -> int:
    fall = plane.length(instance["tour"].tolist()) - plane.length(answer.tolist())
    require(fall * plane.unit <= 2 * len(answer), "the length falls by more than 2n")
    return fall


def _require_optimum(plane: Plane, tour: list[int], rule: str) -> None:
    require(sorted(tour) == list(range(len(plane.points))), f"rule {rule} returns no permutation")
    left = next((pair for pair in pairs(len(tour)) if plane.improves(*ends(tour, *pair))), None)
    require(left is None, f"rule {rule} leaves an improving swap of the edges at {left}")


def _make_swap(tour: list[int], u: int, v: int, x: int, y: int) -> None:
    """Makes a swap that is named by its points, whichever way the tour runs."""
    if tour[tour.index(v) - 1] != u:
        tour.reverse()
    i, j = sorted((tour.index(u), tour.index(x)))
    require(swap(tour, i, j) in ((u, v, x, y), (x, y, u, v)), f"{u, v, x, y} is no swap of the tour")


def smoothed_steps(trial: Trial) -> Evidence:
    """Tests the inequality for each run. The bound on the mean is billions of swaps: no run can pass it."""
    for size in range(4, 200):
        require(mean_steps_bound(size, 1) <= size**6 * math.log(size), f"the two bounds cross at n = {size}")
    n, sigma, steps = 24, 0.25, []
    centres = [
        gadgets.instance(n, "l1"),
        PROBLEM.build("circle", n, PROBLEM.setting({"metric": "l1"}), trial.rng),
    ]
    for k in range(trial.count(240)):
        instance = square.box_noise(centres[k % 2], sigma, trial.rng)
        plane, result = Plane(instance["points"], "l1"), _run(instance, RULES[k % 3])
        least = min((plane.gain(*four) for four in _swaps(result)), default=1)
        require(least > 0, f"rule {RULES[k % 3]} makes a swap that gains {float(least * plane.unit)}")
        require(result.steps * least <= _fall(plane, instance, result.answer), "steps x least gain > fall")
        _require_optimum(plane, result.answer.tolist(), RULES[k % 3])
        steps.append(result.steps)
    trial.cases += len(steps)
    bound = mean_steps_bound(n, sigma**-2)
    return Evidence(f"mean {np.mean(steps):.0f} swaps, n = {n}", f"{bound:.1e}", vacuous=True)


def exponential_sequences(trial: Trial) -> Evidence:
    deepest = min(trial.count(12), gadgets.SIZES[-1] // 8)
    for metric in METRICS:
        for g in range(1, deepest + 1):
            instance, swaps = gadgets.instance(8 * g, metric), gadgets.script(g)
            tour, length = instance["tour"].copy(), 2 ** (g + 3) - 14
            played = gadgets.play(instance["points"], metrics.CODES[metric], tour, swaps)
            require(played == len(swaps) == length, f"{g} {metric} gadgets give {played} swaps, not {length}")
            require(_edge_set(tour) == _edge_set(np.arange(8 * g)), "the last tour is not in index order")
            trial.cases += 1
        instance = gadgets.instance(32, metric)
        plane, order = Plane(instance["points"], metric), instance["tour"].tolist()
        for four in gadgets.script(4).tolist():
            require(plane.improves(*four), f"the scripted swap {four} doesn't improve")
            _make_swap(order, *four)
        require(gadgets.follow_script(instance).steps >= 114, "the rule `scripted` leaves its script")
    return Evidence(f"{played:,} swaps on {8 * deepest} points", "2^(g+3) - 14")


def _edge_set(tour: Ints) -> set[frozenset[int]]:
    return set(map(frozenset, edges_of(tour)))


def _slowest(plane: Plane, tour: list[int]) -> int:
    """Always takes the least positive gain, and counts the swaps."""
    steps = 0
    while improving := [pair for pair in pairs(len(tour)) if plane.improves(*ends(tour, *pair))]:
        swap(tour, *min(improving, key=lambda pair: plane.gain(*ends(tour, *pair))))
        steps += 1
    return steps


def condition_number(trial: Trial) -> Evidence:
    shares = [0.0]

    def test(instance: Instance) -> None:
        plane, slow = Plane(instance["points"], instance["metric"]), instance["tour"].tolist()
        least = min(
            (plane.gain(*four) for four in swaps_of(len(slow)) if plane.improves(*four)), default=None
        )
        runs = {"slowest": (_slowest(plane, slow), np.array(slow))}
        runs |= {rule: ((result := _run(instance, rule)).steps, result.answer) for rule in RULES}
        for rule, (steps, answer) in runs.items():
            _require_optimum(plane, answer.tolist(), rule)
            if steps:
                require(least is not None, f"rule {rule} makes a swap, though none has a positive gain")
                fall, needed = _fall(plane, instance, answer), steps * (least or 0)
                require(needed <= fall + steps * plane.blur, f"rule {rule} takes {steps} swaps: too many")
                shares.append(needed / fall)

    trial.for_all(PROBLEM.instances(size=(4, 8)), test, 50)
    return Evidence(f"steps x g / fall <= {max(shares):.2f}", "1")


def strict_descent(trial: Trial) -> Evidence:
    setting, counts = PROBLEM.setting(), []

    def test(instance: Instance) -> None:
        plane = Plane(instance["points"], instance["metric"])
        for rule in RULES:
            result, tour = _run(instance, rule), instance["tour"].tolist()
            see = watch(instance, setting)
            see(tour)
            for four in _swaps(result):
                require(plane.improves(*four), f"rule {rule} makes the swap {four}, which doesn't improve")
                _make_swap(tour, *four)
                see(Step(tour, float(plane.gain(*four) * plane.unit)))
            require(_edge_set(np.array(tour)) == _edge_set(result.answer), "the swaps don't give the answer")
            if not result.steps:
                _require_optimum(plane, tour, rule)
            counts.append(result.steps)

    trial.for_all(PROBLEM.instances(size=(4, 24)), test, 40)
    return Evidence(f"{sum(counts):,} swaps, each a gain")


def local_optimality(trial: Trial) -> Evidence:
    setting = PROBLEM.setting(tol=0)

    def test(instance: Instance) -> None:
        plane = Plane(instance["points"], instance["metric"])
        for rule in RULES:
            answer = _run(instance, rule).answer
            _require_optimum(plane, answer.tolist(), rule)
            PROBLEM.judge(instance, answer, setting)

    trial.for_all(PROBLEM.instances(size=(1, 50)), test, 50)
    return Evidence("no swap gains, 3 rules")


def floats_settle_ties(trial: Trial) -> Evidence:
    """Each kind of tie has its own test in error-free floats, with Python's integers behind it."""
    rng, n = trial.rng, 12
    kinds = {
        "l1, where a ninth of the swaps tie": ("l1", lambda: rng.random((n, 2))),
        "l2 with repeated points": ("l2", lambda: rng.random((4, 2))[rng.integers(0, 4, n)]),
        "l2 along a line": ("l2", lambda: np.outer(rng.random(n), rng.uniform(0.5, 1, 2))),
    }
    fallbacks = 0
    for inputs, (metric, points) in kinds.items():
        for rule in "first", "nearby":
            starts = (rng.permutation(n) for _ in range(trial.count(40)))
            runs = [jitted.solve(points(), start, metric=metric, rule=rule) for start in starts]
            require(any(run.steps for run in runs), f"rule {rule} makes no swap in {inputs}")
            fallbacks += trial.answered_by("floats", runs, inputs)
    return few_fallbacks(fallbacks)


def agreement(trial: Trial) -> Evidence:
    counts = []

    def compare(instance: Instance, rule: str, start: Ints | None) -> None:
        ours, theirs = (
            solve(instance["points"], start, metric=instance["metric"], rule=rule, trace=True)
            for solve in (jitted.solve, reference)
        )
        require(_swaps(ours) == _swaps(theirs), f"rule {rule} makes other swaps than its reference")
        require(np.array_equal(ours.answer, theirs.answer), f"rule {rule} returns another tour")
        require(math.isclose(ours.objective or 0, theirs.objective or 0, rel_tol=1e-12), "the lengths differ")
        counts.append(ours.steps)

    def test(instance: Instance) -> None:
        for rule in "first", "best":
            compare(instance, rule, instance["tour"])
        compare(instance, "first", None)

    trial.for_all(PROBLEM.instances(size=(1, 20)), test, 50)
    for _ in range(trial.count(1)):  # Long rows take another path through the scan.
        compare({"points": trial.rng.random((160, 2)), "metric": "l1"}, "first", None)
        trial.cases += 1
    return Evidence(f"{sum(counts):,} identical swaps")
