"""`Shape`: what a problem's instances consist of, and how they are cut down while staying valid."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from smoothcheck.core.types import Instance, Ints


@dataclass(frozen=True, kw_only=True, eq=False)
class Shape:
    """The fields of a `Problem` that describe an instance."""

    inputs: Mapping[str, str] = field(default_factory=dict)
    """What a variant may name, each with a description. By default, every key of an instance."""
    derived: Mapping[str, Callable[[Instance], Any]] = field(default_factory=dict)
    """`make(instance)` for each input that isn't stored, but made afresh for a variant that names it."""
    unit: str = "items"
    """The axis whose length is the size."""
    axes: Mapping[str, tuple[str | None, ...]] = field(default_factory=dict)
    """For each array, the axis along each dimension: {"X": ("rows", "columns"), "y": ("rows",)}.
    By default the first dimension of the first array, and of each array as long, is `unit`."""
    repair: Callable[[Instance], Instance | None] | None = None
    """`repair(instance)` restores the contract's promises after entries were changed or deleted blindly,
    or returns None. It leaves a valid instance as it is."""
    select: Callable[[Instance, str, Ints], Instance] | None = None
    """`select(instance, axis, indices)` keeps these ascending indices. Needed where arrays hold indices."""
    simplify: Callable[[Instance], Iterable[Instance]] | None = None
    """`simplify(instance)` yields more for the shrinker to try than deleting and rounding. It must end."""

    def repaired(self, instance: Instance) -> Instance | None:
        return self.repair(instance) if self.repair else instance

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
