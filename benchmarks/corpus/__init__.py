"""Variants with known verdicts, model-labelled: a module a problem, each function marked by a decorator."""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Entry:
    problem: str
    target: str
    """`module:function`, as the command line takes it."""
    faulty: bool
    kind: str
    """The kind of fault, or the style of a correct variant."""
    options: dict[str, Any]


_ENTRIES: list[Entry] = []


def _mark(problem: str, is_faulty: bool, kind: str, options: dict[str, Any]) -> Callable[[Any], Any]:
    def register(function: Any) -> Any:
        _ENTRIES.append(
            Entry(problem, f"{function.__module__}:{function.__name__}", is_faulty, kind, options)
        )
        return function

    return register


def faulty(problem: str, kind: str, **options: Any) -> Callable[[Any], Any]:
    return _mark(problem, True, kind, options)


def correct(problem: str, style: str, **options: Any) -> Callable[[Any], Any]:
    return _mark(problem, False, style, options)


def entries() -> list[Entry]:
    for module in pkgutil.walk_packages(__path__, f"{__name__}."):
        importlib.import_module(module.name)
    return list(_ENTRIES)
