"""How best subset's instances are fitted to the options, repaired and simplified. Noise is `regression`'s."""

from collections.abc import Iterator

import numpy as np

from smoothcheck.core.errors import InputError
from smoothcheck.core.inputs import as_count
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Instance, Rng
from smoothcheck.problems.regression import moves as regression_moves

_LARGEST_L1 = 20_000
"""Designs with more entries than this get squared loss, as the check would give up on absolute loss."""


def with_fixed_s(instance: Instance, s: int, setting: Setting) -> Instance:
    """A variant that doesn't take s has it built in, and then `repair` undoes any change to it."""
    return instance | {"s": as_count("s", s)} | ({} if "s" in setting.takes else {"fixed_s": s})


def dress(instance: Instance, setting: Setting, rng: Rng) -> Instance:
    s, loss = setting.options["s"], setting.options["loss"]
    if s is None and "s" not in setting.takes:
        raise InputError("the variant doesn't take s: add that argument, or name its own with --set s=")
    if loss is None:
        either = "loss" in setting.takes and instance["X"].size <= _LARGEST_L1
        loss = "l1" if either and rng.random() < 0.5 else "l2"
    return (instance if s is None else with_fixed_s(instance, s, setting)) | {"loss": loss}


def repair(instance: Instance) -> Instance | None:
    s = instance["fixed_s" if "fixed_s" in instance else "s"]
    return regression_moves.repair(instance | {"s": s}) if s >= 0 else None


def simplify(instance: Instance) -> Iterator[Instance]:
    """Without one column, and with one fewer to choose; or as if that column had been chosen first."""
    X, y, fewer = instance["X"], instance["y"], instance["s"] - 1
    for j in range(X.shape[1] if X.shape[1] > 1 and fewer > 0 else 0):
        column, rest = X[:, j], np.delete(X, j, axis=1)
        yield instance | {"X": rest, "s": fewer}
        if column.any():
            along = column / (column @ column)
            yield instance | {
                "X": rest - np.outer(column, along @ rest),
                "y": y - column * (along @ y),
                "s": fewer,
            }
