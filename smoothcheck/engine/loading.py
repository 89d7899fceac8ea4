"""Finds the object that `file.py:name` or `module:name` stands for."""

import functools
import hashlib
import importlib
import sys
import traceback
import types
from pathlib import Path
from typing import Any, Generic, TypeVar

from smoothcheck.core.errors import InputError, unknown

T = TypeVar("T")


@functools.cache
def _run_file(path: Path, source: bytes) -> types.ModuleType:
    """Runs a file as a module, with its folder importable as a script's is. An edit runs it again."""
    name = path.stem.replace(".", "_")
    if name in sys.modules or name in sys.stdlib_module_names:
        name = f"{name}_{hashlib.sha256(bytes(path) + source).hexdigest()[:8]}"
    module = sys.modules[name] = types.ModuleType(name)
    module.__file__ = str(path)
    if str(path.parent) not in sys.path:
        sys.path.insert(0, str(path.parent))
    try:
        exec(compile(source, path, "exec", dont_inherit=True), module.__dict__)
    except BaseException:
        del sys.modules[name]
        raise
    return module


def _import(where: str) -> types.ModuleType:
    is_file = where.endswith(".py")
    if is_file and not Path(where).is_file():
        raise unknown("file", where, sorted(str(file) for file in Path(where).parent.glob("*.py"))[:20])
    try:
        if is_file:
            return _run_file(Path(where).resolve(), Path(where).read_bytes())
        if str(Path.cwd()) not in sys.path:
            sys.path.append(str(Path.cwd()))
        return importlib.import_module(where)
    except (Exception, SystemExit) as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"]
        place = f" at {Path(frames[-1].filename).name}, line {frames[-1].lineno}" if frames else ""
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        if isinstance(error, SystemExit):
            cause += '; put its script code under `if __name__ == "__main__":`'
        raise InputError(f"cannot import {where}{place}: {cause}") from None


def load(spec: str, kind: str = "function") -> Any:
    """The named object. Every way to misname it is an `InputError` that says what would work."""
    where, _, name = spec.rpartition(":")
    where = where.removesuffix(":")  # pytest's file.py::name
    if not where or not name:
        raise InputError(f"{spec!r} does not name a {kind}: write file.py:name or module:name")
    found = module = _import(where)
    for part in name.split("."):
        if not hasattr(found, part):
            members = {key: value for key, value in vars(found).items() if not key.startswith("_")}
            if kind == "function":
                members = {key: value for key, value in members.items() if callable(value)}
                own = [key for key in members if getattr(members[key], "__module__", "") == module.__name__]
            else:
                own = [key for key, value in members.items() if type(value).__name__.lower() == kind]
            raise unknown(f"{kind} in {where}:", part, own or members)
        found = getattr(found, part)
    return found


class Named(Generic[T]):
    """An object that travels to a new interpreter by its name if it has one, and else by value.

    By name, numba's cache serves the worker, and the object needn't be picklable.
    """

    def __init__(self, value: T, spec: str | None = None) -> None:
        self.value, self.spec = value, spec

    def __reduce__(self) -> tuple[Any, ...]:
        return (_reload, (self.spec,)) if self.spec else (Named, (self.value,))


def _reload(spec: str) -> Named[Any]:
    return Named(load(spec), spec)
