"""`Family` and `Adversary`: where a problem's instances come from, and the noise that perturbs them."""

import bisect
import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from smoothcheck.core.errors import InputError, unknown
from smoothcheck.core.noise import Perturb, float_keys, gaussian, nudge
from smoothcheck.core.options import Setting
from smoothcheck.core.shape import Shape
from smoothcheck.core.types import Instance, Rng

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
class Adversary(Shape):
    """The fields of a `Problem` that make instances."""

    name: str
    families: Sequence[Family] | Mapping[str, Build]
    sizes: tuple[int, int] = (1, 300)
    """The sizes that `fuzz` tries by default."""
    largest: int = 100_000
    """The largest size that `fuzz` may be asked for."""
    dress: Callable[[Instance, Setting, Rng], Instance] | None = None
    """`dress(instance, setting, rng)` fits a family's instance to the options, say by choosing a metric.
    It raises `InputError` when the variant's inputs and the options don't go together."""
    perturb: Perturb | Mapping[str, Perturb] = gaussian
    """`perturb(instance, sigma, rng)`: one noise model, or several by name; the first is the default."""
    mutate: Callable[[Instance, Rng], Instance | None] | None = None
    """`mutate(instance, rng)`: a valid neighbour of the same size and scale, for a local search. By
    default one array gets a small random change, and then `repair`."""
    hardness: Callable[[Instance], float] | None = None
    """`hardness(instance)`: a cheap worst-case bound, at least 1, on a sensible correct variant's work."""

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

    def numeric_inputs(self, instance: Instance) -> list[str]:
        """Those whose values may be changed. Integers may be indices, so they need `repair` to check them."""
        kinds = "fi" if self.repair else "f"
        return [
            key
            for key in self.input_names
            if key in instance and np.asarray(instance[key]).dtype.kind in kinds
        ]

    def example(self) -> Instance:
        """The first family's smallest instance, as it is before `dress`."""
        first = next(iter(self.family.values()))
        instance = first.build(np.random.default_rng(0), (first.within(*self.sizes) or first.sizes)[0])
        if not isinstance(instance, dict):
            raise InputError(
                f"family {first.name} must return a dict of inputs, not a {type(instance).__name__}"
            )
        return instance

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
