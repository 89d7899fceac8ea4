"""The finding file, and instances that users bring."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from smoothcheck.core.errors import InputError
from smoothcheck.core.options import Setting
from smoothcheck.core.problem import Problem
from smoothcheck.core.types import Instance
from smoothcheck.engine.results import TIMEOUT, Case, Finding
from smoothcheck.engine.sealed import read_centre
from smoothcheck.formats import saved as saved_files
from smoothcheck.formats.text import read_text, write_atomically

VERSION = 1
_KEYS: dict[str, type] = {
    "problem": str, "check": str, "options": dict, "tol": float, "skip": list, "limit": float, "calls": list,
}  # fmt: skip
_OPTIONAL_KEYS: dict[str, type | tuple[type, ...]] = {
    "grade": str, "kind": str, "takes": list, "tol_stated": bool, "variant": str, "test": str, "around": bool,
    "timeout": (float, type(None)),
}  # fmt: skip


@dataclass(frozen=True)
class Saved:
    path: Path
    check: str
    kind: str
    grade: str
    options: dict[str, Any]
    tol: float | None
    """None unless the user stated it, and so for `timeout`."""
    timeout: float | None
    skip: list[str]
    calls: list[Case]
    takes: frozenset[str] | None
    test: str
    around: bool
    """It came from the user's own instance, and is ordinary for that reason."""


def _prefix(problem: Problem) -> str:
    return re.sub(r"[^\w-]+", "-", problem.name).strip("-")


def stem(problem: Problem, owner: str) -> str:
    """How the names of a variant's findings start."""
    return f"{_prefix(problem)}-{hashlib.sha256(owner.encode(errors='replace')).hexdigest()[:6]}-"


def listed(problem: Problem, folder: Path) -> list[Path]:
    return sorted(folder.glob(f"{_prefix(problem)}-*.json"))


def save(finding: Finding, problem: Problem, setting: Setting, folder: Path, origin: dict[str, Any]) -> None:
    """Writes the finding and its exports, or notes in it why not. A name holds a digest of the content.

    `origin` has the keys `variant`, `test`, `around` and `timeout`.
    """
    body = {
        "problem": problem.name,
        "check": finding.check,
        "kind": str(finding.evidence.get("kind", "")),
        "grade": finding.grade,
        "why_limit": finding.why_limit,
        "message": finding.message,
        "evidence": finding.evidence if finding.check in problem.checks else {},
        "options": {name: value for name, value in setting.options.items() if value is not None},
        "takes": sorted(setting.takes),
        "tol": setting.tol,
        "tol_stated": setting.tol_stated,
        "skip": sorted(setting.skip),
        "limit": origin["timeout"] or TIMEOUT,
        **origin,
        "calls": [
            {"seed": case.seed, "family": case.family, "sigma": case.sigma, "instance": case.instance}
            for case in finding.calls
        ],
    }
    try:
        content = json.dumps(saved_files.encode([finding.check, finding.grade, body["calls"]]))
        name = stem(problem, origin["variant"]) + hashlib.sha256(content.encode()).hexdigest()[:8]
        finding.replay = _write_once(folder / f"{name}.json", saved_files.dumps("finding", VERSION, body))
        for suffix, text in (problem.export(finding.instance) if problem.export else {}).items():
            finding.exports.append(_write_once(folder / f"{name}{suffix}", text))
    except (InputError, OSError) as error:
        finding.unsaved = str(error)


def _write_once(path: Path, text: str) -> Path:
    if not path.exists():
        write_atomically(path, text)
    return path


def _retired(body: dict[str, Any], problem: Problem) -> dict[str, Any]:
    """The options, in a file from before grades, that the problem no longer has."""
    options = {} if "grade" in body else body["options"]
    return {name: value for name, value in options.items() if name not in problem.options}


def retired_options(path: Path, problem: Problem) -> dict[str, Any] | None:
    """None for a file that names its variant, or that is no finding."""
    try:
        body = saved_files.load(path, "finding", VERSION, _KEYS)
    except InputError:
        return None
    return None if "variant" in body else _retired(body, problem)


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
    body = saved_files.load(path, "finding", VERSION, _KEYS)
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
        for key, kinds in _OPTIONAL_KEYS.items():
            if key in body and not isinstance(body[key], kinds):
                raise ValueError(f"{key!r} has the wrong type")
        if not all(0 < seconds <= 1e6 for seconds in (body["limit"], body.get("timeout") or TIMEOUT)):
            raise ValueError("the time limit is out of range")
        takes = frozenset(body["takes"]) if "takes" in body else None
    except (KeyError, IndexError, TypeError, ValueError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{path}: damaged: {cause}") from None
    retired = _retired(body, problem)
    return Saved(
        path=path,
        check=body["check"],
        kind=body.get("kind", ""),
        grade=body.get("grade", "fault"),
        options={name: value for name, value in body["options"].items() if name not in retired},
        tol=body["tol"] if body.get("tol_stated", body["tol"] != problem.tol) else None,
        timeout=body.get("timeout"),
        skip=body["skip"],
        calls=calls,
        takes=takes,
        test=body.get("test", ""),
        around=body.get("around", False),
    )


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
        given = json.loads(read_text(path))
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
