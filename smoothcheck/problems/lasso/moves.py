"""How the LASSO's instances are fitted to the options, repaired and simplified. Noise is `regression`'s."""

from collections.abc import Iterator

import numpy as np

from smoothcheck.core.errors import InputError
from smoothcheck.core.noise import LARGEST, SMALLEST
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Instance, Rng
from smoothcheck.problems.lasso.types import as_lam
from smoothcheck.problems.regression import moves as regression_moves


def lam_in_range(lam: float) -> float:
    return min(max(float(lam), SMALLEST), LARGEST)


def with_fixed_lam(instance: Instance, lam: float) -> Instance:
    """The variant may have this lam built in, so `repair` undoes any change to it."""
    return instance | {"lam": as_lam(lam), "fixed_lam": as_lam(lam)}


def dress(instance: Instance, setting: Setting, rng: Rng) -> Instance:
    if setting.options["lam"] is not None:
        return with_fixed_lam(instance, setting.options["lam"])
    if "lam" not in setting.takes:
        raise InputError("the variant doesn't take lam: add that argument, or name its own with --set lam=")
    return instance


def repair(instance: Instance) -> Instance | None:
    if instance["lam"] <= 0:
        return None
    return regression_moves.repair(
        instance | {"lam": instance.get("fixed_lam", lam_in_range(instance["lam"]))}
    )


def simplify(instance: Instance) -> Iterator[Instance]:
    """Without one row, and with lam raised so that the rest weigh as much against it as before."""
    X, y = instance["X"], instance["y"]
    for i in range(len(y) if len(y) > 1 else 0):
        lam = instance["lam"] * len(y) / (len(y) - 1)
        yield instance | {"X": np.delete(X, i, axis=0), "y": np.delete(y, i), "lam": lam}
