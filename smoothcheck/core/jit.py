"""numba's `njit` with a disk cache that cannot go stale.

numba checks only a kernel's own file, so an edited callee or constant in another file would leave
old machine code in use. Here each module caches in a folder named after the digest of its source
and of every smoothcheck module that it imports, directly or not.
"""

import contextlib
import functools
import hashlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast, overload

import numba
import numba.extending
import platformdirs
from llvmlite import ir
from numba.core.cgutils import get_or_insert_function

from smoothcheck.core.import_graph import hashes, with_imports
from smoothcheck.core.kernel_cache import Checked, protect

F = TypeVar("F", bound=Callable[..., Any])

_PACKAGE = Path(__file__).resolve().parents[1]


@functools.cache
def _cache_folder(file: Path) -> str | None:
    """Where the kernels of `file` are cached; None if nothing can be written there."""
    sources = with_imports([file], lambda _: [_PACKAGE.parent], lambda found: found.is_relative_to(_PACKAGE))
    compiler = numba.__version__, numba.config.BOUNDSCHECK  # type: ignore[attr-defined]
    digest = hashlib.sha256(repr((compiler, hashes(sources))).encode())
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("smoothcheck")
    folder = Path(root, f"{file.parent.parent.name}.{file.stem}-{digest.hexdigest()[:20]}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return str(folder) if os.access(folder, os.W_OK) else None


@contextlib.contextmanager
def _configured(**settings: Any) -> Iterator[None]:
    """numba takes these only from its global configuration."""
    before = {name: getattr(numba.config, name) for name in settings}
    vars(numba.config).update(settings)
    try:
        yield
    finally:
        vars(numba.config).update(before)


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(**options: Any) -> Callable[[F], F]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compiles a function that Python calls. Options go to `numba.njit`; division follows NumPy.

    `NUMBA_DISABLE_JIT` is for the user's code. Kernels use intrinsics and integers that wrap, so they
    are compiled all the same.
    """
    if function is None:
        return functools.partial(kernel, **options)
    folder = _cache_folder(Path(function.__code__.co_filename))
    defaults: dict[str, Any] = {"cache": folder is not None, "error_model": "numpy", "no_cfunc_wrapper": True}
    options = defaults | options
    cached = options.pop("cache")
    with _configured(CACHE_DIR=folder or "", DISABLE_JIT=0):
        compiled: Any = numba.njit(**options)(function)
        if cached:
            with contextlib.suppress(RuntimeError):  # numba found no folder that it can write to.
                compiled.enable_caching()
                protect(compiled._cache, Checked)
    if vars(numba.config)["DISABLE_JIT"]:
        compiled.compile = _configured(DISABLE_JIT=0)(compiled.compile)
    return compiled


def inner(function: F) -> F:
    """Compiles a function that only kernels call, which is quicker. From Python it runs uncompiled."""
    return cast(F, numba.extending.register_jitable(error_model="numpy")(function))


# Helpers that only kernels call, each compiled once and not again for every set of its callers' options.
_HELPER = {"cache": False, "no_cpython_wrapper": True}
allocating = kernel(_nrt=True, forceinline=False, **_HELPER)
"""For a helper that makes arrays, or is too large to inline."""
leaf = kernel(_nrt=False, **_HELPER)
"""For a helper that allocates nothing. It counts no references, so it compiles and runs quicker."""
inlined = kernel(_nrt=False, forceinline=True, **_HELPER)
"""For a leaf whose arguments would take as long to pass as it takes to run."""


def poll() -> None:
    """Lets Ctrl-C stop a kernel. Costs nanoseconds: call it in the outer loop of all that can run long."""


@numba.extending.intrinsic
def _run_signal_handlers(typing: Any) -> Any:
    """An intrinsic, because jitted code cannot raise `KeyboardInterrupt` itself."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        c_function = ir.FunctionType(ir.IntType(32), [])
        raised = builder.call(get_or_insert_function(builder.module, c_function, "PyErr_CheckSignals"), [])
        with builder.if_then(builder.trunc(raised, ir.IntType(1)), likely=False):
            context.call_conv.return_exc(builder)
        return context.get_dummy_value()

    return numba.types.none(), emit


numba.extending.overload(poll)(lambda: lambda: _run_signal_handlers())  # type: ignore[call-arg]
