"""Keeps old copies of the user's code from being tested in place of the code itself.

numba checks only a cached function's own file, and misses a change to a callee or a constant
elsewhere. Python checks only a file's size and the second in which it was changed. So neither cache
is read or written for the user's files. Installed libraries and smoothcheck keep theirs.
"""

import contextlib
import gc
import itertools
import os
import struct
import sys
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from types import SimpleNamespace
from typing import Any

from smoothcheck.core.errors import InputError
from smoothcheck.engine.numba_import import when_numba_loads
from smoothcheck.engine.origins import PACKAGE, is_users, users_modules


def _replace(undo: contextlib.ExitStack, owner: type, name: str, method: Any) -> None:
    undo.callback(setattr, owner, name, getattr(owner, name))
    setattr(owner, name, method)


def _bypass_bytecode(undo: contextlib.ExitStack) -> None:
    usual = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> Any:
        if is_users(loader.path):
            return loader.source_to_code(loader.get_data(loader.path), loader.path)
        return usual(loader, name)

    _replace(undo, SourceFileLoader, "get_code", get_code)


def _bypass_machine_code(undo: contextlib.ExitStack) -> None:
    from numba.core.caching import Cache

    from smoothcheck.core.kernel_cache import Forgiving, protect

    usual = Cache.__init__

    def start(cache: Any, py_func: Any) -> None:
        if not is_users(file := py_func.__code__.co_filename):
            with contextlib.suppress(RuntimeError):  # numba found no folder that it can write to.
                usual(cache, py_func)
                if not file.startswith(str(PACKAGE)):  # `kernel` sees to ours.
                    protect(cache, Forgiving)
                return
        cache._py_func, cache._name, cache._cache_path = py_func, repr(py_func), None
        cache._cache_file = SimpleNamespace(flush=lambda: None)
        cache.disable()

    _replace(undo, Cache, "__init__", start)


def bypass_caches() -> contextlib.ExitStack:
    """Has the user's code compiled from its source, until what this returns is closed."""
    undo = contextlib.ExitStack()
    _bypass_bytecode(undo)
    undo.callback(when_numba_loads(lambda: _bypass_machine_code(undo)))
    return undo


def _has_old_bytecode(module: Any) -> bool:
    """Whether its source was changed after its .pyc was written, in a way that Python cannot see."""
    try:
        source, written = os.stat(module.__file__), os.stat(module.__cached__)
        if source.st_mtime_ns <= written.st_mtime_ns:
            return False
        with open(module.__cached__, "rb") as file:
            return struct.unpack("<4x3I", file.read(16)) == (0, int(source.st_mtime), source.st_size)
    except (AttributeError, OSError, TypeError, struct.error):
        return False


def _instances(*classes: type) -> Iterator[Any]:
    return (found for found in gc.get_referrers(*classes) if type(found) in classes)


class Imported:
    """The user's code that this process had imported by itself, with both caches in use."""

    def __init__(self) -> None:
        self.beyond_repair = ""
        """Why only a new interpreter can be sure to run the present code, if that is so."""
        self._caches: list[Any] = []
        self._suspects: list[Any] = []
        if "numba" in sys.modules:
            self._find_compiled()
        for module in users_modules().values():
            # Those that `load` imported came from their source, whatever lies beside them.
            if not vars(module).get("__from_source__") and _has_old_bytecode(module):
                self.beyond_repair = f"Python may have loaded {module.__name__} from an outdated .pyc file"

    def _find_compiled(self) -> None:
        from numba.core.caching import Cache
        from numba.core.ccallback import CFunc
        from numba.core.registry import CPUDispatcher
        from numba.np.ufunc.ufuncbuilder import UFuncDispatcher

        functions, fixed, loaded = [], [], False
        for found in _instances(*Cache.__subclasses__(), CPUDispatcher, CFunc, UFuncDispatcher):
            state = vars(found)
            function = state.get("py_func") or state.get("_py_func") or state.get("_pyfunc")
            if function is None or not is_users(function.__code__.co_filename):
                continue
            if isinstance(found, Cache):
                self._caches.append(found)
            elif isinstance(found, CPUDispatcher):
                functions.append(found)
                loaded |= any(found.stats.cache_hits.values())
            elif isinstance(found, CFunc):
                fixed.append(function)
                loaded |= bool(found.cache_hits)
            elif found.overloads:
                fixed.append(function)
                loaded |= getattr(found.cache, "_enabled", False)  # A ufunc doesn't count its hits.
        if loaded:
            # Even a function that has no cache holds a copy of each one that it calls.
            self._suspects = functions
            if fixed:
                self.beyond_repair = f"{fixed[0].__name__} may hold outdated code from numba's cache"

    def repair(self) -> None:
        """Drops the machine code that may be old. For a fork: the user's own process is left as it is."""
        for cache in self._caches:
            cache.disable()
        if not self._suspects:
            return
        from numba.core.bytecode import FunctionIdentity

        # Symbols are numbered from 1 in each process, and the linker would match new ones with the old.
        FunctionIdentity._unique_ids = itertools.count(next(FunctionIdentity._unique_ids) + 10**9)
        eager = [(f, f.nopython_signatures) for f in self._suspects if not f._can_compile]
        for function in self._suspects:
            function._reset_overloads()
            function._can_compile = True
        for function, signatures in sorted(eager, key=lambda pair: pair[0].__code__.co_firstlineno):
            try:
                for signature in signatures:
                    function.compile(signature)
            except Exception as error:
                cause = " ".join(str(error).split())[:300]
                raise InputError(f"{function.__name__} compiles only from numba's cache: {cause}") from None
            function._can_compile = False
