"""Claims about whole runs of the solvers."""

import math

import numpy as np
from hypothesis import strategies as st

from smoothcheck.core.claims import LECTURE, Evidence, claim, require
from smoothcheck.core.trial import Trial, few_fallbacks, for_all, instances
from smoothcheck.core.types import Instance, Ints
from smoothcheck.problems.two_opt import families, moves, solver
from smoothcheck.problems.two_opt.claims.gains import swaps_of
from smoothcheck.problems.two_opt.contract import edges_of, watch
from smoothcheck.problems.two_opt.kernels import metrics, replay
from smoothcheck.problems.two_opt.reference import Plane, ends, improving_pairs, reference, swap
from smoothcheck.problems.two_opt.types import (
    GADGET_POINTS,
    METRICS,
    MOST_GADGETS,
    MOST_POINTS,
    Descent,
    Step,
)

_RULES = tuple(MOST_POINTS)
_MOST_GADGETS_REPLAYED = 4
"""Up to here, the script is also replayed in Python's integers."""
_FAINT_NOISE = 1e-12
"""Far below the least gain in any script, which is 3.5e-10 on the most gadgets."""


def _run(instance: Instance, rule: str) -> Descent:
    return solver.solve(
        instance["points"], instance["tour"], metric=instance["metric"], rule=rule, trace=True
    )


def _swaps(result: Descent) -> list[list[int]]:
    swaps = [] if result.swaps is None else result.swaps.tolist()
    require(len(swaps) == result.steps, f"{result.steps} steps are reported, and {len(swaps)} traced")
    return swaps


def _fall(plane: Plane, instance: Instance, answer: Ints) -> int:
    """How much shorter the answer is than the start, in the plane's units. It must be at most 2n."""
    fall = plane.length(instance["tour"].tolist()) - plane.length(answer.tolist())
    require(fall * plane.unit <= 2 * len(answer), "the length falls by more than 2n")
    return fall


def _require_two_optimal(plane: Plane, answer: Ints, rule: str) -> None:
    tour = answer.tolist()
    require(sorted(tour) == list(range(len(plane.points))), f"rule {rule} returns no permutation")
    left = improving_pairs(plane, tour)
    require(not left, f"rule {rule} leaves an improving swap of the edges at {left[:1]}")


def _make_swap(tour: list[int], u: int, v: int, x: int, y: int) -> None:
    """Makes a swap that is named by its points, whichever way the tour runs."""
    if tour[tour.index(v) - 1] != u:
        tour.reverse()
    i, j = sorted((tour.index(u), tour.index(x)))
    require(swap(tour, i, j) in ((u, v, x, y), (x, y, u, v)), f"{u, v, x, y} is no swap of the tour")


def _edge_set(tour: Ints) -> set[frozenset[int]]:
    return set(map(frozenset, edges_of(tour)))


@claim("A4", source=f"{LECTURE}, Theorem 3.1")
def mean_number_of_swaps_is_polynomial_under_noise(trial: Trial) -> Evidence:
    """Under any rule, the mean number of l1 swaps is at most phi n^6 ln n; in each run, the swaps times
    the least gain used are at most the fall in length, which is at most 2n.

    phi is 1/sigma in the lecture, whose sigma is an area. The bound on the mean is billions of swaps
    where runs make dozens, so the verdict is vacuous. The test fails if a run breaks its own inequality
    or stops short of a 2-optimum. A3 is the step of the proof that samples can test.
    """

    def test(instance: Instance) -> None:
        plane = Plane(instance["points"], "l1")
        for rule in _RULES:
            result = _run(instance, rule)
            least = min((plane.gain(*four) for four in _swaps(result)), default=1)
            require(least > 0, f"rule {rule} makes a swap that gains {float(least * plane.unit)}")
            require(
                result.steps * least <= _fall(plane, instance, result.answer), "steps x least gain > fall"
            )
            _require_two_optimal(plane, result.answer, rule)

    n, sigma = 24, 0.25
    trial.for_all(trial.problem.instances(size=(4, n), sigma=(0, sigma), metric="l1"), test, 80)
    for size in range(4, 200):  # The bound that `measure` draws implies the statement's.
        require(
            solver.mean_steps_bound(size, 1) <= size**6 * math.log(size), f"the bounds cross at n = {size}"
        )

    # No sample could exceed the bound on the mean, so the mean is only shown beside it.
    circle = trial.problem.build("circle", n, trial.problem.setting({"metric": "l1"}), trial.rng)
    steps = [
        _run(moves.box_noise(centre, sigma, trial.rng), rule).steps
        for centre in (families.gadgets(n, "l1"), circle)
        for rule in _RULES
        for _ in range(trial.count(40))
    ]
    bound = solver.mean_steps_bound(n, sigma**-2)
    return Evidence(f"mean {np.mean(steps):.0f} swaps, n = {n}", f"{bound:.1e}", vacuous=True)


@claim("A8", source="Englert, Roeglin & Voecking")
def improving_sequences_can_be_exponentially_long(trial: Trial) -> Evidence:
    """On 8g points there is an improving sequence of 2^(g+3) - 14 swaps, in l1 and in l2.

    Only the scripted order is exponential: the rules first and best finish quickly. The l1 coordinates
    come from a search, and are not those of the paper.
    """
    seen = []

    def test(instance: Instance) -> None:
        points, metric, tour = instance["points"], instance["metric"], instance["tour"].copy()
        g = len(points) // GADGET_POINTS
        script, length = solver.script(g), 2 ** (g + 3) - 14
        played = replay.play(points, metrics.CODES[metric], tour, script)
        require(played == len(script) == length, f"{g} {metric} gadgets give {played} swaps, not {length}")
        require(_edge_set(tour) == _edge_set(np.arange(len(tour))), "the last tour is not in index order")
        steps = solver.follow_script(instance, trial.problem.setting()).steps
        require(steps >= length, "the rule `scripted` leaves its script")
        if g <= _MOST_GADGETS_REPLAYED:
            plane, order = Plane(points, metric), instance["tour"].tolist()
            for four in script.tolist():
                require(plane.improves(*four), f"the scripted swap {four} doesn't improve")
                _make_swap(order, *four)
        seen.append((played, len(points)))

    largest = GADGET_POINTS * min(trial.count(12), MOST_GADGETS)
    sizes = st.sampled_from(range(GADGET_POINTS, largest + 1, GADGET_POINTS))
    # There are more cases than sizes and metrics, so Hypothesis tries every pair.
    trial.for_all(st.builds(families.gadgets, sizes, st.sampled_from(METRICS)), test, 50)
    noisy = trial.problem.instances((GADGET_POINTS, largest), _FAINT_NOISE, ["gadgets-l1", "gadgets-l2"])
    trial.for_all(noisy, test, 10)
    swaps, n = max(seen)
    return Evidence(f"{swaps:,} swaps on {n} points", "2^(g+3) - 14")


def _take_least_gains(plane: Plane, start: Ints) -> Descent:
    """A run that always takes the least positive gain, so as to be slow."""
    tour, steps = start.tolist(), 0
    while improving := improving_pairs(plane, tour):
        swap(tour, *min(improving, key=lambda pair: plane.gain(*ends(tour, *pair))))
        steps += 1
    return Descent(np.array(tour), "local-optimum", None, steps)


@claim("A10", source=f"{LECTURE}, section 3.2")
@for_all(instance=instances(size=(4, 8)), cases=50)
def least_positive_gain_bounds_the_number_of_swaps(instance: Instance) -> Evidence:
    """With g the least positive gain of any swap, every improving sequence ends at a 2-optimum within
    (fall in length)/g <= 2n/g swaps.
    """
    plane = Plane(instance["points"], instance["metric"])
    gains = [plane.gain(*four) for four in swaps_of(len(plane.points)) if plane.improves(*four)]
    runs = {rule: _run(instance, rule) for rule in _RULES}
    runs["least gain"] = _take_least_gains(plane, instance["tour"])
    share = 0.0
    for rule, run in runs.items():
        _require_two_optimal(plane, run.answer, rule)
        if run.steps:
            require(gains, f"rule {rule} makes a swap, though none has a positive gain")
            fall, least_fall = _fall(plane, instance, run.answer), run.steps * min(gains)
            rounding = run.steps * plane.gain_error
            require(least_fall <= fall + rounding, f"rule {rule} takes {run.steps} swaps: too many")
            share = max(share, least_fall / fall)
    return Evidence(f"steps x g / fall <= {share:.2f}", "1", tightness=share)


@claim("two-opt-descent", source=f"{LECTURE}, section 3.1")
def every_step_is_a_swap_that_shortens_the_tour(trial: Trial) -> Evidence:
    """Every step of every rule swaps two edges of the tour and strictly shortens it."""
    counts = []

    def test(instance: Instance) -> None:
        plane = Plane(instance["points"], instance["metric"])
        for rule in _RULES:
            result, tour = _run(instance, rule), instance["tour"].tolist()
            see = watch(instance, trial.problem.setting())
            see(tour)
            for four in _swaps(result):
                require(plane.improves(*four), f"rule {rule} makes the swap {four}, which doesn't improve")
                _make_swap(tour, *four)
                see(Step(tour, float(plane.gain(*four) * plane.unit)))
            require(_edge_set(np.array(tour)) == _edge_set(result.answer), "the swaps don't give the answer")
            if not result.steps:  # A rule that never swaps must not pass for want of steps.
                _require_two_optimal(plane, result.answer, rule)
            counts.append(result.steps)

    trial.for_all(trial.problem.instances(size=(4, 24)), test, 40)
    return Evidence(f"{sum(counts):,} swaps, each a gain")


@claim("two-opt-local-optimum", source=f"{LECTURE}, section 3.1")
@for_all(instance=instances(size=(1, 50)), cases=50)
def every_rule_ends_at_a_two_optimal_tour(instance: Instance, trial: Trial) -> Evidence:
    """Every rule ends at a tour that no swap improves, in exact arithmetic."""
    plane = Plane(instance["points"], instance["metric"])
    for rule in _RULES:
        answer = _run(instance, rule).answer
        _require_two_optimal(plane, answer, rule)
        trial.problem.judge(instance, answer, trial.problem.setting(tol=0))
    return Evidence("no swap gains, 3 rules")


@claim("two-opt-fast-paths")
def floats_settle_common_ties(trial: Trial) -> Evidence:
    """Under first and nearby, floats settle every tie without Python's integers in 95% of runs: in l1,
    on repeated points and along a line.
    """
    rng, n = trial.rng, 12
    # The kernels have a test in error-free floats for each of these kinds of tie.
    kinds = {
        "l1, where a ninth of the swaps tie": ("l1", lambda: rng.random((n, 2))),
        "l2 with repeated points": ("l2", lambda: rng.random((4, 2))[rng.integers(0, 4, n)]),
        "l2 along a line": ("l2", lambda: np.outer(rng.random(n), rng.uniform(0.5, 1, 2))),
    }
    fallbacks = 0
    for inputs, (metric, points) in kinds.items():
        for rule in "first", "nearby":
            starts = (rng.permutation(n) for _ in range(trial.count(40)))
            runs = [solver.solve(points(), start, metric=metric, rule=rule) for start in starts]
            require(any(run.steps for run in runs), f"rule {rule} makes no swap in {inputs}")
            fallbacks += trial.answered_by("floats", runs, inputs)
    return few_fallbacks(fallbacks)


@claim("two-opt-agreement")
def solver_makes_the_same_swaps_as_the_reference(trial: Trial) -> Evidence:
    """Reference and jitted code make identical swaps under first and best, from any start or none."""
    counts = []

    def compare(instance: Instance, rule: str, start: Ints | None) -> None:
        ours, textbook = (
            solve(instance["points"], start, metric=instance["metric"], rule=rule, trace=True)
            for solve in (solver.solve, reference)
        )
        require(_swaps(ours) == _swaps(textbook), f"rule {rule} makes other swaps than its reference")
        require(np.array_equal(ours.answer, textbook.answer), f"rule {rule} returns another tour")
        require(
            math.isclose(ours.objective or 0, textbook.objective or 0, rel_tol=1e-12), "the lengths differ"
        )
        counts.append(ours.steps)

    def test(instance: Instance) -> None:
        compare(instance, "first", instance["tour"])
        compare(instance, "best", instance["tour"])
        compare(instance, "first", None)

    trial.for_all(trial.problem.instances(size=(1, 20)), test, 50)
    # Long rows of pairs take another path through the scan.
    large = trial.problem.instances(size=160, family="uniform", metric="l1")
    trial.for_all(large, lambda instance: compare(instance, "first", None), 2)
    return Evidence(f"{sum(counts):,} identical swaps")
