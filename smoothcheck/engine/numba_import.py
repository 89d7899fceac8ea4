"""Sets numba up in a process that may never import it: the import takes longer than many a search."""

import contextlib
import importlib.util
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


class _Waiter:
    """An entry of `sys.meta_path` that lets the others find numba, and acts once it has been run."""

    def __init__(self, action: Callable[[], object]) -> None:
        self._action, self._asking = action, False

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        if name != "numba" or self._asking:
            return None
        self._asking = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._asking = False
        if spec and spec.loader:
            run = spec.loader.exec_module

            def run_and_act(module: ModuleType) -> None:
                run(module)
                self.leave()
                self._action()

            spec.loader.exec_module = run_and_act  # type: ignore[method-assign]
        return spec

    def leave(self) -> None:
        with contextlib.suppress(ValueError):
            sys.meta_path.remove(self)


def when_numba_loads(action: Callable[[], object]) -> Callable[[], None]:
    """Calls `action` now if numba has been imported, and else as soon as it is. Returns a way to cancel."""
    waiter = _Waiter(action)
    if "numba" in sys.modules:
        action()
    else:
        sys.meta_path.insert(0, waiter)
    return waiter.leave


def on_compiling(start: Callable[[], object], end: Callable[[], object]) -> None:
    """Has numba call these as it takes and gives up its compiler's lock. Holds of the lock nest."""
    from numba.core import event

    hooks = {"on_start": lambda *_: start(), "on_end": lambda *_: end()}
    event.register("numba:compiler_lock", type("Listener", (event.Listener,), hooks)())


def threading_layer() -> str | None:
    """Which kind of threads numba has started for `prange`, if any."""
    try:
        return str(sys.modules["numba"].threading_layer())
    except (KeyError, ValueError):
        return None
