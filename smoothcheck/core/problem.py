"""`Problem` and `Family`: all that the engine knows about any problem, built in or a user's."""

import bisect
import functools
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from smoothcheck.core.errors import InputError, Violation, unknown
from smoothcheck.core.grades import Scale
from smoothcheck.core.inputs import as_number
from smoothcheck.core.noise import Perturb, float_keys, gaussian, nudge
from smoothcheck.core.options import Option, Setting
from smoothcheck.core.types import Instance, Ints, Result, Rng

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy
    from matplotlib.axes import Axes

    from smoothcheck.core.claims import Claim

Build = Callable[[Rng, int], Instance]
_REDRAWS = 100


@dataclass(frozen=True)
class Family:
    """One kind of adversary. `build(rng, size)` returns a valid instance of exactly that size."""

    name: str
    build: Build
    summary: str = ""
    sizes: Sequence[int] = range(1, 2**31)
    """The sizes that it can build, ascending."""
    verbatim: bool = False
    """A published construction. `fuzz` serves it early at a spread of sizes, without noise."""
    weight: float = 1.0
    """Its share of a search. One that alone exposes some kind of fault deserves more than 1."""

    def within(self, low: int, high: int) -> Sequence[int]:
        """Its sizes from low to high, both included."""
        return self.sizes[bisect.bisect_left(self.sizes, low) : bisect.bisect_right(self.sizes, high)]


@dataclass(frozen=True, kw_only=True, eq=False)
class Problem:
    """A contract, the adversary's families and a noise model. Only the first three fields are required."""

    name: str
    families: Sequence[Family] | Mapping[str, Build]
    check: Callable[..., Any]
    """`check(instance, answer)` or `check(instance, answer, setting)`. It fails by raising `Violation`,
    by a failed `assert`, or by returning False or a message. On a pass it may return a float in
    [0, 1], the error as a share of the tolerance, toward which `fuzz` breeds."""
    perturb: Perturb | Mapping[str, Perturb] = gaussian
    """One noise model, or several by name; the first is the default."""
    reference: Callable[..., Any] | None = None
    """A trusted variant. `verify` tests it, and `measure` runs it when there are no `solvers`."""
    claims: "Sequence[Claim] | Callable[[], Sequence[Claim]]" = ()
    """The claims, or a function that imports and returns them."""

    summary: str = ""
    inputs: Mapping[str, str] = field(default_factory=dict)
    """What a variant may name, each with a description. By default, every key of an instance."""
    derived: Mapping[str, Callable[[Instance], Any]] = field(default_factory=dict)
    """Inputs that aren't stored in the instance, made afresh for a variant that names them."""
    returns: str = ""
    checks: Mapping[str, str] = field(default_factory=dict)
    """The name of each `Violation` but `malformed`, with the promise that it breaks."""
    template: str = ""
    """The source of a correct variant named `solve`, to start from."""
    options: Mapping[str, Option] = field(default_factory=dict)
    tol: float = 1e-9

    unit: str = "items"
    """The axis whose length is the size."""
    axes: Mapping[str, tuple[str | None, ...]] = field(default_factory=dict)
    """For each array, the axis along each dimension: {"X": ("rows", "columns"), "y": ("rows",)}.
    By default the first dimension of the first array, and of each array as long, is `unit`."""
    sizes: tuple[int, int] = (1, 300)
    """The sizes that `fuzz` tries by default."""
    largest: int = 100_000
    """The largest size that `fuzz` may be asked for."""
    dress: Callable[[Instance, Setting, Rng], Instance] | None = None
    """Fits a family's instance to the setting, for example by choosing a metric. It raises
    `InputError` when the variant's inputs and the options don't go together."""
    repair: Callable[[Instance], Instance | None] | None = None
    """Restores the contract's promises after entries were changed or deleted blindly, or returns
    None. It leaves a valid instance as it is. Without it, only `perturb` changes values in a search."""
    select: Callable[[Instance, str, Ints], Instance] | None = None
    """Keeps the given ascending indices of an axis. Needed only where arrays hold indices."""
    simplify: Callable[[Instance], Iterable[Instance]] | None = None
    """Simpler instances for the shrinker to try, beyond deleting and rounding. It must run out."""
    mutate: Callable[[Instance, Rng], Instance | None] | None = None
    """A valid neighbour of the same size and scale. By default, `nudge` on one array, then `repair`."""
    hardness: Callable[[Instance], float] | None = None
    """A cheap worst-case bound on the work that a sensible correct variant needs, at least 1."""
    scales: Callable[[Instance, Setting], Iterable[Scale]] | None = None
    """The figures that say whether the input which a variant receives is ordinary. A violation on other
    input is a limit, not a fault. By default all input is ordinary."""
    watch: Callable[[Instance, Setting], Callable[[Any], None]] | None = None
    """Makes the function that is shown each state of a generator variant, and raises `Violation`."""
    objective: Callable[[Instance, Any], float | str] | None = None
    """The value of an answer that passed `check`, for `--against`. By default answers are compared."""
    passes_agree: bool = False
    """Any two answers that pass are as good as each other, so `--against` has nothing more to compare."""

    solvers: Mapping[str, Callable[[Instance, Setting], Result]] = field(default_factory=dict)
    """The built-in rules, each answering as a variant would. The steps of the first one are what
    `measure` counts by default and what `fuzz` breeds toward."""
    solver_option: str = ""
    """The option that picks one of `solvers`."""
    bound: Callable[[str, Instance, float], float | None] | None = None
    """`bound(solver, centre, sigma)`: a proven bound on the mean steps under the default noise."""
    showcase: Mapping[str, Any] = field(default_factory=dict)
    """Defaults for `measure` that give a telling picture quickly: `size`, `sigma`, `family`, `samples`."""

    solve_file: Callable[[Path, Setting, int], dict[str, Any]] | None = None
    """`solve_file(path, setting, seed)`: status, objective, steps, answer and more, as plain data."""
    read: Callable[[Path, Setting], Instance] | None = None
    """A user's file as a valid instance, for `--around`."""
    export: Callable[[Instance], Mapping[str, str]] | None = None
    """An instance in the field's own formats, as {suffix: text}; saved beside a finding."""
    draw: "Callable[[Axes, Instance, Any, Mapping[str, Any]], None] | None" = None
    """`draw(axes, instance, answer, evidence)`. The answer is None or has passed as well-formed."""

    def __post_init__(self) -> None:
        named = isinstance(self.families, Mapping) or all(isinstance(one, Family) for one in self.families)
        if not named or not self.families:
            raise InputError(
                f"{self.name} needs families: a dict of functions (rng, size), or a list of Family"
            )

    @functools.cached_property
    def family(self) -> dict[str, Family]:
        """The families by name."""
        if isinstance(self.families, Mapping):
            return {name: Family(name, build) for name, build in self.families.items()}
        return {family.name: family for family in self.families}

    @functools.cached_property
    def noise(self) -> dict[str, Perturb]:
        """The noise models by name."""
        return dict(self.perturb) if isinstance(self.perturb, Mapping) else {"default": self.perturb}

    @functools.cached_property
    def input_names(self) -> tuple[str, ...]:
        if self.inputs:
            return tuple(self.inputs)
        return (*self.example(), *self.derived)

    def example(self) -> Instance:
        """The first family's smallest instance, as it is before `dress`."""
        first = next(iter(self.family.values()))
        instance = first.build(np.random.default_rng(0), (first.within(*self.sizes) or first.sizes)[0])
        if not isinstance(instance, dict):
            raise InputError(
                f"family {first.name} must return a dict of inputs, not a {type(instance).__name__}"
            )
        return instance

    def load_claims(self) -> "Sequence[Claim]":
        return self.claims() if callable(self.claims) else self.claims

    def setting(
        self,
        options: Mapping[str, Any] | None = None,
        *,
        takes: Iterable[str] | None = None,
        tol: float | None = None,
        skip: Iterable[str] = (),
    ) -> Setting:
        """Checks the user's options and fills in the defaults."""
        values = {name: option.default for name, option in self.options.items()}
        for name, value in (options or {}).items():
            if name not in self.options:
                raise unknown(f"{self.name} option", name, self.options)
            if value is not None:
                values[name] = self.options[name].parse(name, value)
        return Setting(
            values,
            frozenset(self.input_names if takes is None else takes),
            self.tol if tol is None else as_number("tol", tol, 0),
            frozenset(skip),
            tol is not None,
        )

    def choose_families(
        self, low: int, high: int, only: Iterable[str] = (), skip: Iterable[str] = ()
    ) -> list[Family]:
        """The families, among those asked for, that have a size from low to high."""
        only, skip = list(only), list(skip)
        for name in only + skip:
            if name not in self.family:
                raise unknown(f"{self.name} family", name, self.family)
        asked = [self.family[name] for name in only or self.family if name not in skip]
        if not asked:
            raise InputError("every family is skipped")
        if chosen := [family for family in asked if family.within(low, high)]:
            return chosen
        span = str(low) if low == high else f"from {low} to {high}"
        offers = "; ".join(
            f"{f.name} has {', '.join(map(str, f.sizes[:2]))} to {f.sizes[-1]}" for f in asked[:3]
        )
        raise InputError(f"no chosen family of {self.name} has a size {span}: {offers}")

    def build(self, family: str, size: int, setting: Setting, rng: Rng) -> Instance:
        """The adversary's instance, before noise."""
        instance = self.family[family].build(rng, size)
        return self.dress(instance, setting, rng) if self.dress else instance

    def add_noise(
        self, instance: Instance, sigma: float, rng: Rng, model: str | None = None
    ) -> Instance | None:
        """The instance under a noise model; None if that keeps breaking the contract's promises."""
        if sigma == 0:
            return instance
        perturb = self.noise[model] if model else next(iter(self.noise.values()))
        for _ in range(_REDRAWS):
            if (noisy := perturb(instance, sigma, rng)) is not None:
                return noisy
        return None

    def neighbour(self, instance: Instance, rng: Rng) -> Instance | None:
        """A valid instance a small step away, or None when the step led nowhere."""
        if self.mutate:
            return self.mutate(instance, rng)
        keys = [key for key in float_keys(instance) if key in self.input_names]
        # The default noise can reach any values, so under it all are valid and need no repair.
        if not keys or not (self.repair or self.perturb is gaussian):
            return self.add_noise(instance, 10 ** (-4 * rng.random()), rng)
        key = keys[int(rng.random() * len(keys))]
        values = nudge(instance[key], rng)
        if self.repair:
            return self.repair(instance | {key: values})
        return instance | {key: values.clip(instance[key].min(), instance[key].max())}

    def axes_of(self, instance: Instance) -> Mapping[str, tuple[str | None, ...]]:
        if self.axes:
            return {key: axes for key, axes in self.axes.items() if key in instance}
        arrays = {k: v for k, v in instance.items() if isinstance(v, np.ndarray | list) and np.ndim(v)}
        size = len(next(iter(arrays.values()), ()))
        return {key: (self.unit,) for key, value in arrays.items() if len(value) == size}

    def extents(self, instance: Instance) -> dict[str, int]:
        """The length of each axis."""
        return {
            axis: length
            for key, axes in self.axes_of(instance).items()
            for axis, length in zip(axes, np.shape(instance[key]), strict=False)
            if axis
        }

    def size_of(self, instance: Instance) -> int:
        return self.extents(instance).get(self.unit, 1)

    def keep(self, instance: Instance, axis: str, indices: Ints) -> Instance:
        """The instance with only these indices of an axis. It may need `repair`."""
        if self.select:
            return self.select(instance, axis, indices)
        smaller = dict(instance)
        for key, axes in self.axes_of(instance).items():
            for dimension in (d for d, name in enumerate(axes) if name == axis):
                taken = np.take(smaller[key], indices, dimension)
                smaller[key] = taken.tolist() if isinstance(instance[key], list) else taken
        return smaller

    @functools.cached_property
    def _check_takes_setting(self) -> bool:
        parameters = list(inspect.signature(self.check).parameters.values())
        return len(parameters) > 2 and parameters[2].default is inspect.Parameter.empty

    def judge(self, instance: Instance, answer: Any, setting: Setting) -> float:
        """Raises `Violation` for a wrong answer; else returns how close it came, from 0 to 1."""
        try:
            if self._check_takes_setting:
                verdict = self.check(instance, answer, setting)
            else:
                verdict = self.check(instance, answer)
        except Violation:
            raise
        except AssertionError as error:
            raise Violation("wrong", str(error).strip() or "an assertion in the check failed") from None
        if isinstance(verdict, float):
            return verdict
        if isinstance(verdict, str) and verdict:
            raise Violation("wrong", verdict)
        if isinstance(verdict, bool | np.bool_) and not verdict:
            raise Violation("wrong", "the check returned False")
        return 0.0

    def instances(
        self,
        size: int | tuple[int, int] | None = None,
        sigma: float | tuple[float, float] = (0, 0.1),
        family: str | Sequence[str] = (),
        **options: Any,
    ) -> "SearchStrategy[Instance]":
        """A Hypothesis strategy of valid instances: dicts whose keys are attributes too."""
        from smoothcheck.core.strategies import instances

        return instances(self, self.setting(options), size, sigma, family)
