"""Noise, mutation and shrinking, for instances of floats and of whole numbers alike.

A whole-number instance is one in [0, 1] times its `scale`, rounded. Each move is made in [0, 1].
"""

import math
from collections.abc import Iterator

import numpy as np

from smoothcheck.core.errors import InputError
from smoothcheck.core.noise import LARGEST, SMALLEST, nudge
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Floats, Instance, Rng
from smoothcheck.problems.knapsack.families import greedy_load, in_unit_range

_ARRAYS = ("profits", "weights")
_LARGEST_SCALE = 2**32


def _unscaled(instance: Instance, key: str) -> Floats:
    """One of the instance's arrays, in [0, 1]."""
    return instance[key] / instance["scale"] if "scale" in instance else instance[key]


def _scaled(instance: Instance, values: Floats) -> np.ndarray:
    """Clips values to [0, 1], and makes them whole numbers if the instance has a scale."""
    values = in_unit_range(values)
    return np.rint(values * instance["scale"]).astype(np.int64) if "scale" in instance else values


def dress(instance: Instance, setting: Setting, rng: Rng) -> Instance:
    """With `integers`, rounds to whole numbers up to `largest`: half of the time to far coarser ones."""
    if not setting.options["integers"]:
        return instance
    if not 1 <= (largest := setting.options["largest"]) <= _LARGEST_SCALE:
        raise InputError(f"option largest must be from 1 to {_LARGEST_SCALE}, not {largest}")
    coarse, exact_fit, power = rng.random(3).tolist()
    whole: Instance = {"scale": math.ceil(largest ** (0.2 + 0.8 * power)) if coarse < 0.5 else largest}
    profits, weights = (_scaled(whole, instance[key]) for key in _ARRAYS)
    capacity = instance["capacity"] * whole["scale"]
    if exact_fit < 0.2:
        capacity = greedy_load(rng, profits, weights)
    return {"profits": profits, "weights": weights, "capacity": round(min(capacity, LARGEST))} | whole


def _with_noise(instance: Instance, key: str, sigma: float, rng: Rng) -> Instance:
    """Each entry becomes uniform on an interval of length sigma, moved to lie in [0, 1]: density 1/sigma."""
    side = min(sigma, 1.0)
    low = np.minimum(np.maximum(_unscaled(instance, key) - side / 2, 0.0), 1 - side)
    return instance | {key: _scaled(instance, low + side * rng.random(len(low)))}


def noisy_weights(instance: Instance, sigma: float, rng: Rng) -> Instance:
    return _with_noise(instance, "weights", sigma, rng)


def noisy_profits(instance: Instance, sigma: float, rng: Rng) -> Instance:
    return _with_noise(instance, "profits", sigma, rng)


def noisy_items(instance: Instance, sigma: float, rng: Rng) -> Instance:
    return noisy_weights(noisy_profits(instance, sigma, rng), sigma, rng)


def repair(instance: Instance) -> Instance | None:
    if not len(instance["profits"]):
        return None
    capacity = min(instance["capacity"], LARGEST) if instance["capacity"] >= SMALLEST else 0
    return instance | {
        **{key: _scaled(instance, _unscaled(instance, key)) for key in _ARRAYS},
        "capacity": round(capacity) if "scale" in instance else float(capacity),
    }


def mutate(instance: Instance, rng: Rng) -> Instance | None:
    """Nudges one array, or moves the capacity: anywhere, or to fit a good packing exactly."""
    kind, weights = rng.random(), instance["weights"]
    if kind < 0.85:
        key = "weights" if kind < 0.45 else "profits"
        return instance | {key: _scaled(instance, nudge(_unscaled(instance, key), rng))}
    capacity = greedy_load(rng, instance["profits"], weights) if kind < 0.93 else rng.random() * weights.sum()
    return repair(instance | {"capacity": capacity})


def simplify(instance: Instance) -> Iterator[Instance]:
    """Takes items as packed, so that they go and the capacity loses their weight. Divides whole numbers.

    The items with the best ratios are tried first: half of all, a quarter and so on, then one at a time.
    """
    n, weights = len(instance["weights"]), instance["weights"]
    best_first = np.argsort(-instance["profits"] / (weights + SMALLEST), kind="stable")
    groups = [best_first[: n >> k] for k in range(1, n.bit_length() - 1)]
    singles = list(best_first[:, None]) if n > 1 else []
    for gone in groups + singles:
        if (capacity := instance["capacity"] - weights[gone].sum().item()) >= 0:
            yield instance | {key: np.delete(instance[key], gone) for key in _ARRAYS} | {"capacity": capacity}
    if "scale" in instance:
        for divisor in (10, 2):
            if weights.max() >= divisor:
                yield instance | {"weights": weights // divisor, "capacity": instance["capacity"] // divisor}
            if instance["profits"].max() >= divisor:
                yield instance | {"profits": instance["profits"] // divisor}
