"""The Hypothesis tests that a competent user would write, in two styles.

`arrays` draws every entry through `hypothesis.extra.numpy`. `seeded` draws the sizes and a seed, and
lets NumPy fill in uniform entries. Both use smoothcheck's own check, and its `repair` in place of
`assume`, so they differ from `fuzz` only in how they search.
"""

import contextlib
import inspect
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from smoothcheck.core.errors import Skip
from smoothcheck.core.types import Instance
from smoothcheck.engine.fuzz.subject import Subject
from smoothcheck.engine.workers.clock import clock

STYLES = ("arrays", "seeded")
HANG_SECONDS = 3.0


class Draws:
    """Random entries, in either style."""

    def __init__(self, draw: Callable[[Any], Any], style: str) -> None:
        self.draw = draw
        self._rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1))) if style == "seeded" else None

    def count(self, low: int, high: int) -> int:
        return int(self.draw(st.integers(low, high)))

    def choice(self, *values: Any) -> Any:
        return self.draw(st.sampled_from(values))

    def floats(self, shape: Any, low: float = -1, high: float = 1) -> Any:
        if self._rng:
            return self._rng.uniform(low, high, shape)
        return self.draw(arrays(np.float64, shape, elements=st.floats(low, high)))

    def integers(self, shape: Any, low: int, high: int) -> Any:
        if self._rng:
            return self._rng.integers(low, high, shape, endpoint=True)
        return self.draw(arrays(np.int64, shape, elements=st.integers(low, high)))

    def permutation(self, n: int) -> Any:
        return self._rng.permutation(n) if self._rng else np.array(self.draw(st.permutations(range(n))))


def two_opt(draws: Draws, options: dict[str, Any], size: int | None = None) -> Instance:
    n = size or draws.count(1, 60)
    metric = options["metric"] or draws.choice("l1", "l2")
    return {"points": draws.floats((n, 2), 0, 1), "tour": draws.permutation(n), "metric": metric}


def perceptron(draws: Draws, options: dict[str, Any]) -> Instance:
    n, d = draws.count(1, 50), draws.count(1, 6)
    X, planted = draws.floats((n, d)), draws.floats(d)
    return {"X": X, "y": np.where(X @ planted >= 0, 1.0, -1.0), "separator": planted}


def lp(draws: Draws, options: dict[str, Any]) -> Instance:
    n, d, whole = draws.count(1, 12), draws.count(1, 6), draws.choice(True, False)
    shapes = {"A": (n, d), "b": n, "c": d}
    return {key: draws.integers(s, -5, 5) * 1.0 if whole else draws.floats(s) for key, s in shapes.items()}


def _regression(draws: Draws, columns: int) -> Instance:
    m, d = draws.count(1, 20), draws.count(1, columns)
    return {"X": draws.floats((m, d)), "y": draws.floats(m)}


def lasso(draws: Draws, options: dict[str, Any]) -> Instance:
    return _regression(draws, 20) | {"lam": 10 ** float(draws.floats(1, -4, 0)[0])}


def best_subset(draws: Draws, options: dict[str, Any]) -> Instance:
    instance = _regression(draws, 10)
    return instance | {"s": draws.count(0, instance["X"].shape[1]), "loss": "l2"}


def smooth_round(draws: Draws, options: dict[str, Any]) -> Instance:
    instance = _regression(draws, 5)
    d = instance["X"].shape[1]
    low = draws.integers(d, -4, 2)
    box = {"low": low, "high": low + draws.integers(d, 0, 5)}
    return instance | box | {"s": draws.count(1, min(d, 3)), "k": draws.count(0, 3)}


def knapsack(draws: Draws, options: dict[str, Any]) -> Instance:
    n = draws.count(1, 20)
    if options["integers"]:
        items = draws.integers((2, n), 0, 100)
        return {
            "profits": items[0],
            "weights": items[1],
            "capacity": draws.count(0, int(items[1].sum())),
            "scale": 100,
        }
    items = draws.floats((2, n), 0, 1)
    return {
        "profits": items[0],
        "weights": items[1],
        "capacity": float(draws.floats(1, 0, 1)[0] * items[1].sum()),
    }


def ilp(draws: Draws, options: dict[str, Any]) -> Instance:
    m, n = draws.count(1, 3), draws.count(1, 8)
    A, upper = draws.integers((m, n), -3, 3), draws.integers(n, 0, 3)
    b = (
        A @ np.minimum(draws.integers(n, 0, 3), upper)
        if draws.choice(True, False)
        else draws.integers(m, -5, 5)
    )
    return {"A": A, "b": b, "c": draws.floats(n), "upper": upper}


_MAKERS = {
    maker.__name__.replace("_", "-"): maker
    for maker in (two_opt, perceptron, lp, lasso, best_subset, smooth_round, knapsack, ilp)
}


class _Done(BaseException):
    """Stops Hypothesis at once: its shrinking is not part of the comparison."""


def search(
    style: str, seconds: float, number: int, subject: Subject, **fixed: Any
) -> tuple[bool, float, int]:
    """Whether a fault was found, after how many CPU seconds, and the cases run. It runs in a worker."""
    problem, variant, setting = subject.problem, subject.variant, subject.setting
    found, cases = False, 0

    def passes(instance: Instance) -> bool:
        watch = problem.watch(instance, setting) if problem.watch and variant_yields else None
        try:
            answer, _ = variant.run(variant.arguments(problem, instance), watch)
            problem.judge(instance, answer, setting)
        except Skip:
            return True
        except AssertionError:
            return False
        return True

    @seed(number)
    @settings(
        max_examples=10**9,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.data())
    def test(data: st.DataObject) -> None:
        nonlocal found, cases
        draws = Draws(data.draw, style)
        instance = _MAKERS[problem.name](draws, dict(setting.options), **fixed)
        if "loss" in variant.takes:
            instance["loss"] = draws.choice("l2", "l1")
        assert problem.repair
        if valid := instance if fixed else problem.repair(instance):
            cases += 1
            found = not clock.timed(HANG_SECONDS, passes, valid)
        if found or cpu.seconds > seconds:
            raise _Done

    variant_yields = inspect.isgeneratorfunction(inspect.unwrap(variant.source.value))
    cpu = clock.stopwatch(time.process_time)
    with contextlib.suppress(_Done):
        test()
    return found, cpu.seconds, cases
