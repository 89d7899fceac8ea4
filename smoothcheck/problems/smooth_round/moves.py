"""What a variant may assume of its inputs, and the noise, moves and simplifications that keep it so."""

from collections.abc import Iterator

import numpy as np

from smoothcheck.core.inputs import as_count
from smoothcheck.core.options import Setting
from smoothcheck.core.sampling import between
from smoothcheck.core.types import Instance, Rng
from smoothcheck.problems.regression import moves as regression_moves

LARGEST_BOUND = 2**16
LARGEST_K = 15
MAX_OVERREACH = 1e4
"""How many times the mean of |y| a term X[m, d] h[d] may reach. Past it, rounding rivals the tolerance."""


def clamped(instance: Instance) -> Instance:
    """The instance with s, k and its box, which may be given in floats, brought within the promises."""
    X, y = instance["X"], instance["y"]
    k = min(max(instance["fixed_k" if "fixed_k" in instance else "k"], 0), LARGEST_K)
    limit = np.full(X.shape[1], float(LARGEST_BOUND))
    if allowed := MAX_OVERREACH * 2**k * float(np.abs(y).sum()) / len(y):
        limit = np.minimum(limit, np.floor(allowed / np.maximum(np.abs(X).max(axis=0), 1e-30)))
    low = np.minimum(np.maximum(instance["low"], -limit), limit)
    high = np.minimum(np.maximum(instance["high"], low), limit)
    s = min(max(instance["fixed_s" if "fixed_s" in instance else "s"], 1), X.shape[1])
    return instance | {"s": s, "k": k, "low": low.astype(np.int64), "high": high.astype(np.int64)}


def repair(instance: Instance) -> Instance | None:
    repaired = regression_moves.repair(instance)
    return repaired and clamped(repaired)


def dress(instance: Instance, setting: Setting, rng: Rng) -> Instance:
    """Imposes the options s and k, if given. The variant may have them built in, so `clamped` keeps them."""
    s, k = setting.options["s"], setting.options["k"]
    if s is not None:
        instance = clamped(instance | {"fixed_s": as_count("s", s, 1)})
    return instance if k is None else clamped(instance | {"fixed_k": as_count("k", k, 0, LARGEST_K)})


def perturb_data(instance: Instance, sigma: float, rng: Rng) -> Instance:
    return clamped(regression_moves.perturb_data(instance, sigma, rng))


def perturb_target(instance: Instance, sigma: float, rng: Rng) -> Instance:
    return clamped(regression_moves.perturb_target(instance, sigma, rng))


NOISE = {"gaussian": perturb_data, "target": perturb_target}


def mutate(instance: Instance, rng: Rng) -> Instance | None:
    """A change to the data, or one box moved by a step. The grid keeps its size."""
    if rng.random() < 0.85:
        moved = regression_moves.mutate(instance, rng)
        return moved and clamped(moved)
    shift = np.zeros_like(instance["low"])
    shift[between(rng, 0, len(shift) - 1)] = 1 if rng.random() < 0.5 else -1
    return clamped(instance | {"low": instance["low"] + shift, "high": instance["high"] + shift})


def simplify(instance: Instance) -> Iterator[Instance]:
    """A smaller s; the same program on the grid of whole numbers; a coarser grid."""
    if instance["s"] > 1:
        yield instance | {"s": instance["s"] - 1}
    if k := instance["k"]:
        yield instance | {"k": 0, "y": instance["y"] * 2**k}
        yield instance | {"k": k - 1, "low": instance["low"] // 2, "high": -(-instance["high"] // 2)}
