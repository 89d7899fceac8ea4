"""The finding file, and instances that users bring."""

import hashlib
import json
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from smoothcheck.core import storage
from smoothcheck.core.errors import InputError
from smoothcheck.core.findings import Case, Finding
from smoothcheck.core.options import Setting
from smoothcheck.core.problem import Problem
from smoothcheck.core.types import Instance
from smoothcheck.engine.measure.files import read_centre

VERSION = 1
_KEYS: dict[str, type] = {
    "problem": str, "check": str, "options": dict, "tol": float, "skip": list, "limit": float, "calls": list,
}  # fmt: skip


@dataclass(frozen=True)
class Saved:
    path: Path
    check: str
    options: dict[str, Any]
    tol: float
    skip: list[str]
    limit: float
    calls: list[Case]


def _stem(problem: Problem, owner: str) -> str:
    name = re.sub(r"[^\w-]+", "-", problem.name).strip("-")
    return f"{name}-{hashlib.sha256(owner.encode(errors='replace')).hexdigest()[:6]}"


def save(finding: Finding, problem: Problem, setting: Setting, folder: Path, owner: str) -> None:
    """Writes the finding and its exports. The names hold a digest, so nothing else is ever replaced.

    `owner` stands for the variant and its settings; `saved_for` finds the file again by it.
    """
    body = {
        "problem": problem.name,
        "check": finding.check,
        "message": finding.message,
        "evidence": finding.evidence if finding.check in problem.checks else {},
        "options": {name: value for name, value in setting.options.items() if value is not None},
        "tol": setting.tol,
        "skip": sorted(setting.skip),
        "limit": float(math.ceil(finding.limit)),
        "calls": [
            {"seed": case.seed, "family": case.family, "sigma": case.sigma, "instance": case.instance}
            for case in finding.calls
        ],
    }
    digest = hashlib.sha256(json.dumps(storage.encode([finding.check, body["calls"]])).encode()).hexdigest()
    stem = f"{_stem(problem, owner)}-{digest[:8]}"
    exports = problem.export(finding.instance) if problem.export else {}
    texts = {".json": storage.dumps("finding", VERSION, body), **exports}
    paths = [folder / f"{stem}{suffix}" for suffix in texts]
    for path, text in zip(paths, texts.values(), strict=True):
        if not path.exists():
            storage.write_atomically(path, text)
    finding.replay, *finding.exports = paths


def saved_for(problem: Problem, folder: Path, owner: str) -> list[Path]:
    return sorted(folder.glob(f"{_stem(problem, owner)}-*.json"))


def _valid(problem: Problem, instance: Any, like: Instance) -> Instance:
    """Raises `ValueError` unless a variant may be given the instance."""
    if not isinstance(instance, dict):
        raise ValueError("the instance is not an object")
    for key in (key for key in problem.input_names if key in like):
        if key not in instance:
            raise ValueError(f"the instance lacks {key!r}")
        value, model = np.asarray(instance[key]), np.asarray(like[key])
        numeric = value.dtype.kind in "if" and model.dtype.kind in "if"
        if value.ndim != model.ndim or (value.dtype.kind != model.dtype.kind and not numeric):
            raise ValueError(f"{key!r} has the wrong type or shape")
        if value.dtype.kind == "f" and np.isnan(value).any() and not np.isnan(model).any():
            raise ValueError(f"{key!r} holds NaN")
    extents = problem.extents(instance)
    for key, axes in problem.axes_of(instance).items():
        shape = np.shape(instance[key])
        for axis, length, usual in zip(
            axes, shape, np.shape(like[key]) if key in like else shape, strict=False
        ):
            if length != (extents[axis] if axis else usual) or length == 0:
                raise ValueError(f"{key!r} has shape {shape}, which doesn't fit the rest")
    if problem.repair and problem.repair(instance) is None:
        raise ValueError("the instance breaks the contract's promises")
    return instance


def _example(problem: Problem) -> Instance:
    instance = problem.example()
    return problem.dress(instance, problem.setting(), np.random.default_rng(0)) if problem.dress else instance


def load(path: Path, problem: Problem) -> Saved:
    body = storage.load(path, "finding", VERSION, _KEYS)
    if body["problem"] != problem.name:
        raise InputError(f"{path}: a finding for {body['problem']!r}, not for {problem.name!r}")
    like = _example(problem)
    try:
        calls = [
            Case(
                _valid(problem, call["instance"], like),
                call["seed"],
                str(call["family"]),
                float(call["sigma"]),
            )
            for call in body["calls"]
        ]
        if not calls or not all(isinstance(case.seed, int) and 0 <= case.seed < 2**32 for case in calls):
            raise ValueError("it needs at least one call, each with a seed")
        if not 0 < body["limit"] < 1e6:
            raise ValueError("the limit is out of range")
    except (KeyError, IndexError, TypeError, ValueError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{path}: damaged: {cause}") from None
    return Saved(path, body["check"], body["options"], body["tol"], body["skip"], body["limit"], calls)


def read_instance(path: Path, problem: Problem, setting: Setting) -> Instance:
    """A saved finding or centre, a JSON object of named inputs, or a file in the problem's own formats."""
    if path.suffix.lower() != ".json":
        if problem.read is None:
            raise InputError(
                f"{path}: {problem.name} reads no such file; give a finding, or its inputs as JSON"
            )
        return problem.read(path, setting)
    like = _example(problem)
    try:
        given = json.loads(storage.read_text(path))
        if centre := read_centre(path, problem):
            return centre
        if isinstance(given, dict) and "format" in given:
            return load(path, problem).calls[-1].instance
        arrays = {
            k: np.array(given[k], like[k].dtype)
            for k in like
            if k in given and isinstance(like[k], np.ndarray)
        }
        return _valid(problem, given | arrays, like)
    except InputError:
        raise
    except (KeyError, IndexError, TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{path}: not an instance of {problem.name}: {error}") from None
