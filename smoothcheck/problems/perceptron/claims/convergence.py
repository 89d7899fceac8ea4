"""The convergence theorem, and the inputs that show how tight it is. T is the number of updates."""

import numpy as np
from hypothesis import strategies as st

from smoothcheck.core.claims import LECTURE, Evidence, claim, require
from smoothcheck.core.trial import Trial, for_all, instances
from smoothcheck.core.types import Floats, Instance
from smoothcheck.problems.perceptron.claims.runs import ROUNDING, SLACK, full_run, run_on
from smoothcheck.problems.perceptron.contract.margins import (
    best_separator,
    lengths,
    planted_margins,
    signed_rows,
    unit,
)
from smoothcheck.problems.perceptron.families import staircase
from smoothcheck.problems.perceptron.types import RULES

_UPDATES_FOLLOWED = 3000
_BEST_MARGIN_ERROR = 1e-7
"""How far the float search for the best margin may fall short of it."""
_MOST_AXES = 160


def _check_each_update(Z: Floats, separator: Floats) -> float:
    """Checks the proof's steps under every rule. Returns the largest share of R^2/gamma^2 that a run used."""
    radius, margin = lengths(Z).max(), (Z @ separator).min()
    bound, used = (radius / margin) ** 2, 0.0
    for rule in RULES:
        run = full_run(Z, rule, _UPDATES_FOLLOWED, trace=True)
        states = np.cumsum(np.vstack([np.zeros_like(separator), Z[run.updates]]), axis=0)
        require(np.array_equal(states[-1], run.answer), f"{rule}: w is not the sum of its updates")
        growth, progress = np.diff(lengths(states) ** 2), np.diff(states @ separator)
        require((growth <= radius**2 * SLACK).all(), f"{rule}: an update adds more than R^2 to |w|^2")
        require(
            (progress * SLACK >= margin - ROUNDING * radius).all(), f"{rule}: an update gains under gamma"
        )
        require(run.steps <= bound * SLACK, f"{rule}: {run.steps} updates, above the bound of {bound:.6g}")
        require(run.status == "separated" or run.steps == _UPDATES_FOLLOWED, f"{rule}: stops early")
        used = max(used, run.steps / bound)
    return used


@claim("B1", source=f"{LECTURE}, (5), (6) and Theorem 4.1")
@for_all(instance=instances(), cases=50)
def each_update_grows_the_norm_little_and_gains_the_margin(instance: Instance) -> Evidence:
    """Each update adds at most R^2 to |w|^2 and at least gamma to w.w*, so T <= R^2/gamma^2 for any rule.

    For unit points gamma is the sine of the least angle to the hyperplane, not the cosine.
    """
    Z = signed_rows(instance)
    stretched = Z * np.resize([1, 2, 3], len(Z))[:, None]
    used = max(_check_each_update(rows, instance["separator"]) for rows in (Z, stretched))
    return Evidence(f"T gamma^2/R^2 up to {used:.3f}", "at most 1", tightness=used)


@claim("perceptron-best-margin", source=f"{LECTURE}, Theorem 4.1")
@for_all(instance=instances(), cases=40)
def bound_holds_for_the_best_margin_too(instance: Instance) -> Evidence:
    """The steps and the bound of B1 also hold for the separator with the best margin."""
    Z, planted = signed_rows(instance), planted_margins(instance).min()
    best = best_separator(Z)
    if best is None or (Z @ best).min() < planted - _BEST_MARGIN_ERROR:
        raise AssertionError(f"the best margin is below the planted one, {planted:.6g}")
    used = _check_each_update(Z, best)
    return Evidence(f"T gamma^2 up to {used:.3f}", "at most 1", tightness=used)


@claim("B2", source=f"{LECTURE}, footnote 6", refutes=True)
def long_points_can_exceed_the_normalised_bound(trial: Trial) -> Evidence:
    """T <= 1/gamma^2 for points of any length, with gamma the margin of the normalised points.

    It holds only if the updates are normalised too. Otherwise the bound is R^2/gamma^2, as in B1.
    """
    for length, expected in ((12, 8), (100, 52)):
        Z = np.array([[length, 0.0], [-1.0, 1.0]])
        directions = unit(Z)
        bound = (directions @ unit(directions.sum(axis=0))).min() ** -2  # The bisector is best for two rows.
        steps = run_on(Z).steps
        require(steps == expected and steps > bound, f"the witness takes {steps} updates, not {expected}")
        require(run_on(directions).steps <= bound, "normalised updates break the bound too")
        trial.cases += 1
    return Evidence(f"{steps} updates on (100,0), (-1,1)", f"1/gamma^2 = {bound:.2f}")


@claim("B3", source=f"{LECTURE}, Theorem 4.1")
@for_all(axes=instances(family="orthogonal", size=(1, _MOST_AXES), sigma=0), cases=40)
def axes_meet_the_bound_exactly(axes: Instance) -> Evidence:
    """The bound is tight: the d axes take d = 1/gamma^2 updates."""
    d = len(axes["X"])
    for rule in RULES:
        steps = run_on(signed_rows(axes), rule).steps
        require(steps == d, f"{rule} takes {steps} updates on {d} axes")
    return Evidence(f"T = d up to d = {d}", "1/gamma^2 = d", tightness=d / _MOST_AXES)


@claim("B4", source=f"{LECTURE}, section 4.3")
def staircase_takes_exponentially_many_updates(trial: Trial) -> Evidence:
    """The points e_i - (e_1 + ... + e_(i-1)) take (4^d - 1)/3 updates under each rule."""
    updates: dict[int, int] = {}

    def test(d: int) -> None:
        expected = (4**d - 1) // 3
        for rule in RULES:
            run = run_on(staircase(d), rule, cap=2 * expected)
            require(run.steps == expected, f"{rule} takes {run.steps} updates, not {expected}")
            require((run.answer >= 2 ** np.arange(d)).all(), f"{rule}: some w_i is below 2^(i-1)")
        updates[d] = expected

    trial.for_all(st.integers(1, 10 if trial.profile == "quick" else 11), test, 30)
    return Evidence(f"{max(updates.values()):,} updates at d = {max(updates)}", "(4^d - 1)/3")
