"""Knapsack files: solving them, and turning them into instances and back."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from smoothcheck.core.errors import InputError
from smoothcheck.core.inputs import as_count
from smoothcheck.core.noise import LARGEST
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Instance
from smoothcheck.formats.knapsack import Knapsack, knapsack_text, read_knapsack
from smoothcheck.problems.knapsack.moves import repair
from smoothcheck.problems.knapsack.solver import solve
from smoothcheck.problems.knapsack.types import scaled_to_integers


def solve_file(path: Path, setting: Setting, seed: int) -> dict[str, Any]:
    """The best packing for the numbers as written, which are scaled to whole ones to keep them exact."""
    profits, weights, capacity = read_knapsack(path, setting.options)
    *loads, room = scaled_to_integers([*weights, capacity])
    method = setting.options["method"] or "core"
    limit = as_count("max_states", setting.options["max_states"], 1)
    try:
        result = solve(scaled_to_integers(profits), loads, room, method=method, max_states=limit)
    except InputError as error:
        raise InputError(f"{path}: scaled to whole numbers, {error}") from None
    chosen = np.flatnonzero(result.answer).tolist()
    profit, load = sum(profits[i] for i in chosen), sum(weights[i] for i in chosen)
    if load > capacity:
        raise RuntimeError("the solver's packing doesn't fit")
    profit, load = (int(value) if value.denominator == 1 else float(value) for value in (profit, load))
    return {
        "status": result.status,
        "objective": profit,
        "steps": result.steps,
        "answer": result.answer.tolist(),
        "weight": load,
    }


def read(path: Path, setting: Setting) -> Instance:
    """Scaled into [0, 1] by powers of two, which keeps exact fits; or as it is, with `integers`."""
    data = read_knapsack(path, setting.options)
    profits, weights = np.array(data.profits, np.float64), np.array(data.weights, np.float64)
    if not len(profits) or profits.min() < 0 or max(profits.max(), weights.max(), data.capacity) > LARGEST:
        raise InputError(f"{path}: a variant needs at least one item, and numbers from 0 to {LARGEST:g}")
    if not setting.options["integers"]:
        gain, load = (2.0 ** math.ceil(math.log2(max(1.0, values.max()))) for values in (profits, weights))
        instance = {"profits": profits / gain, "weights": weights / load, "capacity": data.capacity / load}
    elif (profits % 1).any() or (weights % 1).any():
        raise InputError(f"{path}: not all numbers are whole, so leave out --set integers=true")
    else:
        scale = int(max(1, profits.max(), weights.max()))
        instance = {"profits": profits, "weights": weights, "capacity": int(data.capacity), "scale": scale}
    return repair(instance) or instance


def export(instance: Instance) -> dict[str, str]:
    knapsack = Knapsack(instance["profits"].tolist(), instance["weights"].tolist(), instance["capacity"])
    return {".txt": knapsack_text(knapsack)}
