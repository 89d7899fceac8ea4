"""Noise, breeding and shrinking, for instances of floats and of whole numbers alike.

A whole-number instance is one in [0, 1] times its `scale`, rounded. Each move is made in [0, 1].
"""

import functools
import math
from collections.abc import Iterator

import numpy as np

from smoothcheck.core.errors import InputError
from smoothcheck.core.noise import LARGEST, SMALLEST, nudge
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Floats, Instance, Rng
from smoothcheck.problems.knapsack.families import greedy_load, in_unit_range

_ARRAYS = ("profits", "weights")
_MOST_SCALE = 2**32


def _fraction(instance: Instance, key: str) -> Floats:
    return instance[key] / instance["scale"] if "scale" in instance else instance[key]


def _stored(instance: Instance, fraction: Floats) -> np.ndarray:
    values = in_unit_range(fraction)
    return np.rint(values * instance["scale"]).astype(np.int64) if "scale" in instance else values


def dress(instance: Instance, setting: Setting, rng: Rng) -> Instance:
    """With `integers`, rounds to whole numbers up to `largest`: half of the time to far coarser ones."""
    if not setting.options["integers"]:
        return instance
    if not 1 <= (largest := setting.options["largest"]) <= _MOST_SCALE:
        raise InputError(f"option largest must be from 1 to {_MOST_SCALE}, not {largest}")
    coarse, exact_fit, power = rng.random(3).tolist()
    whole: Instance = {"scale": math.ceil(largest ** (0.2 + 0.8 * power)) if coarse < 0.5 else largest}
    profits, weights = (_stored(whole, instance[key]) for key in _ARRAYS)
    capacity = (
        greedy_load(rng, profits, weights) if exact_fit < 0.2 else instance["capacity"] * whole["scale"]
    )
    return {"profits": profits, "weights": weights, "capacity": round(min(capacity, LARGEST))} | whole


def _shake(keys: tuple[str, ...], instance: Instance, sigma: float, rng: Rng) -> Instance:
    """Each entry becomes uniform on an interval of length sigma, moved to lie in [0, 1]: density 1/sigma."""
    side, shaken = min(sigma, 1.0), dict(instance)
    for key in keys:
        low = np.minimum(np.maximum(_fraction(instance, key) - side / 2, 0.0), 1 - side)
        shaken[key] = _stored(instance, low + side * rng.random(len(low)))
    return shaken


MODELS = {
    "weights": functools.partial(_shake, ("weights",)),
    "profits": functools.partial(_shake, ("profits",)),
    "both": functools.partial(_shake, _ARRAYS),
}


def repair(instance: Instance) -> Instance | None:
    if not len(instance["profits"]):
        return None
    capacity = min(instance["capacity"], LARGEST) if instance["capacity"] >= SMALLEST else 0
    return instance | {
        **{key: _stored(instance, _fraction(instance, key)) for key in _ARRAYS},
        "capacity": round(capacity) if "scale" in instance else float(capacity),
    }


def mutate(instance: Instance, rng: Rng) -> Instance | None:
    """Nudges one array, or moves the capacity: anywhere, or to fit a good packing exactly."""
    kind, weights = rng.random(), instance["weights"]
    if kind < 0.85:
        key = _ARRAYS[kind < 0.45]
        return instance | {key: _stored(instance, nudge(_fraction(instance, key), rng))}
    capacity = greedy_load(rng, instance["profits"], weights) if kind < 0.93 else rng.random() * weights.sum()
    return repair(instance | {"capacity": capacity})


def simplify(instance: Instance) -> Iterator[Instance]:
    """Packs items for good: they go, and take their weight out of the capacity."""
    n, weights = len(instance["weights"]), instance["weights"]
    best_first = np.argsort(-instance["profits"] / (weights + SMALLEST), kind="stable")
    groups = [best_first[: n >> k] for k in range(1, n.bit_length() - 1)]
    for gone in (*groups, *best_first[:, None]) if n > 1 else ():
        if (capacity := instance["capacity"] - weights[gone].sum().item()) >= 0:
            yield instance | {key: np.delete(instance[key], gone) for key in _ARRAYS} | {"capacity": capacity}
    if "scale" in instance:
        for divisor in (10, 2):
            if weights.max() >= divisor:
                yield instance | {"weights": weights // divisor, "capacity": instance["capacity"] // divisor}
            if instance["profits"].max() >= divisor:
                yield instance | {"profits": instance["profits"] // divisor}
