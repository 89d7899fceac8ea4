"""Hypothesis strategies for the instances of any problem.

Hypothesis draws a recipe (family, size, noise model, sigma, seed) and NumPy expands it: drawn entry
by entry, large instances come out slowly and nearly constant. Small ones also get entries from
Hypothesis' own floats and integers, which are good at ties and edge values.
"""

import math
import weakref
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from hypothesis import HealthCheck, Phase, Verbosity, given, reject, settings
from hypothesis import seed as seeded
from hypothesis import strategies as st

from smoothcheck.core.adversary import Adversary
from smoothcheck.core.errors import InputError
from smoothcheck.core.noise import float_keys
from smoothcheck.core.options import Setting
from smoothcheck.core.sampling import load_kernels, sample, sigma_at
from smoothcheck.core.types import Instance

_USUAL_LARGEST = 40
_FEW_ENTRIES = 48
_SIGMA_STEPS = 49
_loaded = weakref.WeakSet[Adversary]()


class ReadableInstance(dict[str, Any]):
    """An instance whose keys are attributes too, and whose repr loses no bits."""

    def __init__(self, problem: Adversary, instance: Instance) -> None:
        super().__init__(instance)
        self.__dict__["_derived"] = problem.derived

    def __missing__(self, name: str) -> Any:
        return self.__dict__.get("_derived", {})[name](self)

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None

    def __repr__(self) -> str:
        shown = {
            k: f"np.array({v.tolist()})" if isinstance(v, np.ndarray) else repr(v) for k, v in self.items()
        }
        return f"dict({', '.join(f'{key}={text}' for key, text in shown.items())})"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))


def _span(name: str, value: Any) -> tuple[Any, Any]:
    low, high = value if isinstance(value, Sequence) else (value, value)
    if not 0 <= low <= high:
        raise InputError(
            f"{name} must be a number or a pair (low, high) with 0 <= low <= high, not {value!r}"
        )
    return low, high


def _own_entries(draw: st.DrawFn, problem: Adversary, instance: Instance) -> Instance | None:
    """The instance with its float inputs drawn by Hypothesis from their present range."""
    changed = dict(instance)
    for key in (key for key in float_keys(instance) if key in problem.input_names):
        values = instance[key]
        low, high = min(0.0, float(values.min())), max(1.0, float(values.max()))
        entry = st.floats(low, high) | st.integers(math.ceil(low), math.floor(high))
        entries = draw(st.lists(entry, min_size=values.size, max_size=values.size))
        changed[key] = np.array(entries, dtype=np.float64).reshape(values.shape)
    return problem.repair(changed) if problem.repair else None


def instances(
    problem: Adversary,
    setting: Setting,
    size: int | tuple[int, int] | None = None,
    sigma: float | tuple[float, float] = (0, 0.1),
    family: str | Sequence[str] = (),
) -> st.SearchStrategy[Instance]:
    """Valid instances of the given sizes and noise levels, from the named families or all."""
    usual = (problem.sizes[0], max(problem.sizes[0], min(problem.sizes[1], _USUAL_LARGEST)))
    low, high = _span("size", usual if size is None else size)
    families = problem.choose_families(low, high, [family] if isinstance(family, str) else family)
    names = st.sampled_from([family.name for family in families])
    models, levels = st.sampled_from(list(problem.noise)), _span("sigma", sigma)
    sigmas = st.sampled_from([sigma_at(step / _SIGMA_STEPS, *levels) for step in range(_SIGMA_STEPS + 1)])

    if problem not in _loaded:
        load_kernels(problem, setting)  # Compiling during a draw would look like a slow strategy.
        _loaded.add(problem)

    @st.composite
    def recipes(draw: st.DrawFn) -> Instance:
        name = draw(names)
        sizes = problem.family[name].within(low, high)
        index, level = draw(st.integers(0, len(sizes) - 1)), draw(sigmas)
        # Hypothesis repeats its seeds, so the rest of the recipe is mixed in.
        rng = np.random.default_rng([draw(st.integers(0, 2**32 - 1)), index, *name.encode()])
        model = draw(models)
        centre, noisy = sample(problem, setting, name, sizes[index], level, rng, model)
        few = sum(centre[key].size for key in float_keys(centre)) <= _FEW_ENTRIES
        if few and not family and problem.repair and draw(st.booleans()):
            own = _own_entries(draw, problem, centre)
            if own is not None and problem.size_of(own) == sizes[index]:
                noisy = sample(problem, setting, own, sizes[index], level, rng, model).noisy
        if noisy is None:
            reject()
        return ReadableInstance(problem, noisy)

    return recipes()


def search(strategy: st.SearchStrategy[Any], test: Callable[[Any], object], cases: int, seed: int) -> None:
    """Runs `test` under Hypothesis, with no deadline or database and whatever profile the user has loaded."""

    @seeded(seed)
    @settings(
        max_examples=cases,
        deadline=None,
        database=None,
        derandomize=False,
        phases=[Phase.generate, Phase.shrink],
        suppress_health_check=list(HealthCheck),
        report_multiple_bugs=False,
        print_blob=False,
        verbosity=Verbosity.normal,
    )
    @given(strategy)
    def run(case: Any) -> None:
        test(case)

    run()
