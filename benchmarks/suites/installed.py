"""Finds things in the installed smoothcheck, and skips the benchmark if that commit lacks them."""

import importlib.util
import inspect
from collections.abc import Callable
from typing import Any


class Absent(NotImplementedError):
    """asv skips a benchmark whose `setup` raises this."""


def require(module: str) -> None:
    try:
        found = importlib.util.find_spec(module)
    except ModuleNotFoundError as error:
        if not module.startswith(f"{error.name}."):
            raise  # A module that is there but broken is a failure.
        found = None
    if found is None:
        raise Absent(module)


def public(module: str, name: str) -> Any:
    require(module)
    if not hasattr(imported := importlib.import_module(module), name):
        raise Absent(f"{module}.{name}")
    return getattr(imported, name)


def of_problem(problem: str, name: str) -> Any:
    return public(f"smoothcheck.problems.{problem.replace('-', '_')}", name)


def solver(problem: str, implementation: str, keywords: dict[str, Any]) -> Callable[..., Any]:
    """`solve` or `reference`, provided that it knows the rule or method that `keywords` names."""
    for name, option in of_problem(problem, "PROBLEM").options.items():
        if name in keywords and isinstance(option.kind, tuple) and keywords[name] not in option.kind:
            raise Absent(f"{problem} {name}={keywords[name]}")
    function = of_problem(problem, "solve" if implementation == "jitted" else "reference")
    if unknown := keywords.keys() - inspect.signature(function).parameters.keys():
        raise Absent(f"{problem} {implementation} takes no {unknown.pop()}")
    return function
