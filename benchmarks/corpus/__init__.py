"""Variants with known verdicts, model-labelled: a module a problem, each function marked by a decorator."""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from smoothcheck.core.grades import Grade


@dataclass(frozen=True)
class Entry:
    problem: str
    target: str
    """`module:function`, as the command line takes it."""
    faulty: bool
    kind: str
    """The kind of fault, or the style of a correct variant."""
    options: dict[str, Any]
    grade: Grade = "fault"
    """What a faulty entry is found as. A limit fails only under `--strict`."""


_ENTRIES: list[Entry] = []


def _mark(
    problem: str, is_faulty: bool, kind: str, options: dict[str, Any], grade: Grade = "fault"
) -> Callable[[Any], Any]:
    def register(function: Any) -> Any:
        target = f"{function.__module__}:{function.__name__}"
        _ENTRIES.append(Entry(problem, target, is_faulty, kind, options, grade))
        return function

    return register


def faulty(problem: str, kind: str, **options: Any) -> Callable[[Any], Any]:
    return _mark(problem, True, kind, options)


def limit(problem: str, kind: str, **options: Any) -> Callable[[Any], Any]:
    """Marks a faulty variant of which no gross witness on ordinary input is known."""
    return _mark(problem, True, kind, options, "limit")


def correct(problem: str, style: str, **options: Any) -> Callable[[Any], Any]:
    return _mark(problem, False, style, options)


def entries() -> list[Entry]:
    for module in pkgutil.walk_packages(__path__, f"{__name__}."):
        importlib.import_module(module.name)
    return list(_ENTRIES)
