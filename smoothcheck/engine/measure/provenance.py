"""Digests all the code on which a measurement depends."""

import contextlib
import dataclasses
import functools
import hashlib
import importlib.util
import sys
import types
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from smoothcheck.core.import_graph import hashes, with_imports
from smoothcheck.engine.origins import INSTALLED, PACKAGE, STANDARD, is_users, under

_ENGINE = Path(__file__).resolve().parents[1]
_PRIMITIVES = ("numpy", "scipy", "numba", "llvmlite")


@functools.cache
def is_plumbing(filename: str) -> bool:
    """Whether a file's lines go uncounted. Those of these libraries vary with their versions and caches."""
    file = Path(filename).resolve()
    if filename.startswith("<frozen") or (file.is_relative_to(STANDARD) and not under(file, INSTALLED)):
        return True
    specs = filter(None, map(importlib.util.find_spec, _PRIMITIVES))
    return under(file, [_ENGINE, *(Path(spec.origin or "").resolve().parent for spec in specs)])


class Describer:
    """Describes values in a way that is the same in every process, and gathers their source files.

    Files alone would miss a closure's values, a partial's arguments and a notebook's functions.
    """

    def __init__(self) -> None:
        self.files: set[Path] = set()
        self._seen: dict[int, Any] = {}  # It holds the values, so that no id is used twice.

    def describe(self, value: Any) -> Any:
        if value is None or isinstance(value, str | bytes | int | float | range | np.generic):
            return value
        if isinstance(value, np.ndarray):
            return value.shape, hashlib.sha256(repr(value.tolist()).encode()).hexdigest()
        if isinstance(value, tuple):
            return [self.describe(item) for item in value]
        if isinstance(value, set | frozenset):
            return sorted(repr(self.describe(item)) for item in value)
        if id(value) in self._seen:
            return None
        self._seen[id(value)] = value
        return type(value).__name__, self.describe(tuple(self._parts(value)))

    def fields(self, value: Any) -> Iterable[str]:
        return [field.name for field in dataclasses.fields(value)]

    def _parts(self, value: Any) -> Iterable[Any]:
        if isinstance(value, Mapping):
            return value.items()
        if isinstance(value, list):
            return value
        if isinstance(value, types.CodeType):
            return value.co_code, value.co_names, value.co_consts
        if isinstance(value, types.FunctionType):
            return self._function_parts(value)
        if isinstance(value, types.MethodType):
            return value.__func__, value.__self__
        if isinstance(value, functools.partial):
            return value.func, value.args, value.keywords
        if isinstance(value, type | types.ModuleType):
            return ()
        if dataclasses.is_dataclass(value):
            return [getattr(value, name, None) for name in self.fields(value)]
        if hasattr(value, "__wrapped__"):  # A jitted or cached function.
            return [value.__wrapped__]
        if callable(value) and isinstance(call := type(value).__call__, types.FunctionType):
            return call, getattr(value, "__dict__", None)
        return ()

    def _function_parts(self, function: types.FunctionType) -> Iterator[Any]:
        code = function.__code__
        yield from (function.__qualname__, function.__defaults__, function.__kwdefaults__)
        for cell in function.__closure__ or ():
            with contextlib.suppress(ValueError):  # The variable has no value yet.
                yield cell.cell_contents
        if (file := Path(code.co_filename)).is_file():
            self.files.add(file.resolve())
        if is_users(code.co_filename):
            yield code
            yield tuple(function.__globals__.get(name) for name in code.co_names if not name.startswith("__"))


@functools.cache
def own_digest() -> str:
    """Of those parts of smoothcheck that produce figures."""
    folders = PACKAGE / "core", PACKAGE / "problems", _ENGINE / "measure"
    files = [file for folder in folders for file in folder.rglob("*.py")]
    files += [_ENGINE / name for name in ("variant.py", "calls.py", "local_search.py")]
    return hashlib.sha256(repr(hashes(files)).encode()).hexdigest()


def imports(files: Iterable[Path], follows: Callable[[Path], bool]) -> set[Path]:
    """The user's among the files, and those that they import, however indirectly, of the kind to follow."""
    on_the_path = [Path(entry) for entry in sys.path if is_users(entry)]
    return with_imports(filter(is_users, files), lambda file: [file.parent, *on_the_path], follows)


def seal(description: Any, file_hashes: list[str], own: str) -> str:
    return hashlib.sha256(repr((description, file_hashes, own)).encode()).hexdigest()


def digest(*values: Any) -> str:
    """Changes with these functions and data, with the files that define them, and with what those import."""
    describer = Describer()
    description = describer.describe(values)
    return seal(description, hashes(describer.files | imports(describer.files, is_users)), own_digest())
