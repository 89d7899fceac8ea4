"""What `smoothcheck solve` and `list` need."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from smoothcheck.api.names import find_problem
from smoothcheck.core.errors import InputError
from smoothcheck.core.inputs import as_count
from smoothcheck.core.problem import Problem
from smoothcheck.engine.verify import claims_of
from smoothcheck.report import catalogue


def solve_file(
    problem: str | Problem, path: Path, options: Mapping[str, Any], seed: int = 0
) -> dict[str, Any]:
    """The problem's own solver on a file, its answer checked."""
    found = find_problem(problem).value
    if found.solve_file is None:
        raise InputError(f"{found.name} reads no files: its Problem has no `solve_file`")
    setting = found.setting(options)
    if not path.exists():
        raise InputError(f"{path}: no such file")
    return found.solve_file(path, setting, as_count("seed", seed))


def describe(problem: str | Problem) -> dict[str, Any]:
    found = find_problem(problem).value
    return catalogue.describe(found, claims_of(found))
