"""Finds the object that `file.py:name` or `module:name` stands for."""

import contextlib
import hashlib
import importlib
import sys
import traceback
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Generic, TypeVar

from smoothcheck.core.errors import InputError, unknown
from smoothcheck.engine.origins import users_modules
from smoothcheck.engine.stale import bypass_caches

T = TypeVar("T")

_sources: dict[types.ModuleType, bytes | None] = {}
"""The user's modules that loading has brought in, each with what its file held then."""
_scripts: dict[Path, types.ModuleType] = {}


def _source(module: types.ModuleType) -> bytes | None:
    try:
        return Path(str(module.__file__)).read_bytes()
    except OSError:
        return None


def _forget(modules: list[types.ModuleType]) -> None:
    """Has them run again when they are next imported."""
    for module in modules:
        del _sources[module]
        if sys.modules.get(module.__name__) is module:
            del sys.modules[module.__name__]
        package, _, name = module.__name__.rpartition(".")
        if getattr(sys.modules.get(package), name, None) is module:
            delattr(sys.modules[package], name)


@contextlib.contextmanager
def _from_source() -> Iterator[None]:
    """Imports see the user's files as they are now. Any may use any other, so one edit renews them all."""
    if any(_source(module) != source for module, source in _sources.items()):
        _forget([module for module in _sources if str(module.__file__).endswith(".py")])
        _sources.clear()  # The rest are extensions, which a process can load only once.
    importlib.invalidate_caches()
    before = set(sys.modules)
    try:
        with bypass_caches():
            yield
    finally:
        if sys.modules.keys() - before:
            for name, module in users_modules().items():
                if name not in before:
                    _sources[module], vars(module)["__from_source__"] = _source(module), True


def _put_first(folder: Path) -> None:
    """Makes a folder's modules importable, in place of namesakes that came with another file."""

    def is_shadowed(module: types.ModuleType) -> bool:
        top = folder / module.__name__.partition(".")[0]
        is_here = top.with_suffix(".py").is_file() or (top / "__init__.py").is_file()
        return (
            is_here and not Path(str(module.__file__)).is_relative_to(top) and module.__file__ != f"{top}.py"
        )

    shadowed = list(filter(is_shadowed, _sources))
    _forget(shadowed)
    if shadowed or str(folder) not in sys.path:
        sys.path[:] = [str(folder), *(entry for entry in sys.path if entry != str(folder))]


def _run_file(path: Path) -> types.ModuleType:
    """Runs a file as a module, with its folder importable as a script's is. An edit runs it again."""
    if _scripts.get(path) in _sources:
        return _scripts[path]
    source = path.read_bytes()
    name = path.stem.replace(".", "_")
    if name in sys.modules or name in sys.stdlib_module_names:
        name = f"{name}_{hashlib.sha256(bytes(path) + source).hexdigest()[:8]}"
    module = sys.modules[name] = types.ModuleType(name)
    module.__file__ = str(path)
    try:
        exec(compile(source, path, "exec", dont_inherit=True), module.__dict__)
    except BaseException:
        del sys.modules[name]
        raise
    _scripts[path], _sources[module] = module, source
    return module


def _import(where: str) -> types.ModuleType:
    is_file = where.endswith(".py")
    if is_file and not Path(where).is_file():
        raise unknown("file", where, sorted(str(file) for file in Path(where).parent.glob("*.py"))[:20])
    try:
        if is_file:
            _put_first(Path(where).resolve().parent)
        elif str(Path.cwd()) not in sys.path:
            sys.path.append(str(Path.cwd()))
        with _from_source():
            return _run_file(Path(where).resolve()) if is_file else importlib.import_module(where)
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

    By name, the object needn't be picklable, and a library's compiled code comes from its cache.
    """

    def __init__(self, value: T, spec: str | None = None) -> None:
        self.value, self.spec = value, spec

    def __reduce__(self) -> tuple[Any, ...]:
        return (_reload, (self.spec,)) if self.spec else (Named, (self.value,))


def _reload(spec: str) -> Named[Any]:
    return Named(load(spec), spec)
