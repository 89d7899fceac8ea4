"""Pickles the user's objects for a new interpreter, which has none of this process's modules."""

import contextlib
import io
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from smoothcheck.engine.origins import users_modules


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if type(value) is ThreadPoolExecutor:  # Its threads cannot travel, but a new one does the same.
            state = vars(value)
            initializer = state.get("_initializer"), state.get("_initargs", ())
            return ThreadPoolExecutor, (value._max_workers, value._thread_name_prefix, *initializer)
        return super().reducer_override(value)


def _is_importable(name: str, file: str) -> bool:
    """Whether importing the name anew would lead to this file. For pytest's modules it often doesn't."""
    top, *rest = name.split(".")
    for finder in sys.meta_path:
        if hasattr(finder, "find_spec") and (spec := finder.find_spec(top, None)):
            if not rest:
                return spec.origin == file
            homes = [Path(folder, *rest) for folder in spec.submodule_search_locations or ()]
            return any(Path(file).parent in (home, home.parent) for home in homes)
    return False


class Packer:
    """Sends functions and classes by name where that will work, and else by value."""

    def __init__(self) -> None:
        modules = users_modules()
        self._nameless: list[ModuleType] = [
            module for name, module in modules.items() if not _is_importable(name, str(module.__file__))
        ]

    def __call__(self, value: Any) -> bytes:
        registered = cloudpickle.list_registry_pickle_by_value()
        with contextlib.ExitStack() as stack, io.BytesIO() as stream:
            for module in self._nameless:
                if module.__name__ not in registered and module.__name__ in sys.modules:
                    cloudpickle.register_pickle_by_value(module)
                    stack.callback(cloudpickle.unregister_pickle_by_value, module)
            _Pickler(stream).dump(value)
            return stream.getvalue()
