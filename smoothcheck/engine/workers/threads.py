"""Whether this process can be forked.

A fork has only the thread that made it. Code that hands work to one of the others then waits for
ever, and a lock that one of them held is never released.
"""

import contextlib
import sys
import threading
import time
import traceback
from pathlib import Path
from types import FrameType

import threadpoolctl

from smoothcheck.engine.numba_import import threading_layer

_BYSTANDERS = {("execnet.gateway_base", "_thread_receiver"), ("tqdm._monitor", "run")}
"""Threads that no variant waits for, by a function that they run. The first is in each xdist worker."""
_NATIVE_BYSTANDERS = {"jemalloc_bg_thd"}
"""pyarrow's allocator, which prepares for a fork itself."""
_HIGHS = ("highspy._core", "scipy.optimize._highspy._core")


def _is_bystander(frame: FrameType) -> bool:
    return any(
        (f.f_globals.get("__name__"), f.f_code.co_name) in _BYSTANDERS for f, _ in traceback.walk_stack(frame)
    )


def _count() -> int:
    """All the threads, Python's and native ones."""
    count = 0
    for task in Path("/proc/self/task").iterdir():
        with contextlib.suppress(OSError):  # It has just ended.
            count += (task / "comm").read_text(errors="replace").strip() not in _NATIVE_BYSTANDERS
    return count


def stop_idle_pools() -> None:
    """OpenBLAS and HiGHS keep threads between calls, and start new ones when they next need them."""
    for library in threadpoolctl.ThreadpoolController().select(internal_api="openblas").lib_controllers:
        if library.threading_layer == "pthreads" and hasattr(library.dynlib, "blas_thread_shutdown_"):
            library.dynlib.blas_thread_shutdown_()  # What it does by itself before any fork.
    for name in _HIGHS:
        with contextlib.suppress(KeyError, AttributeError):
            sys.modules[name]._Highs.resetGlobalScheduler(True)


def may_fork() -> bool:
    """Whether this process, on Linux, has no thread that a fork could miss. It may end idle ones."""
    if threading_layer() == "omp":  # numba then aborts in a fork, with threads or without.
        return False
    others = [frame for ident, frame in sys._current_frames().items() if ident != threading.get_ident()]
    if not all(map(_is_bystander, others)):
        return False
    if _count() <= 1 + len(others):
        return True
    stop_idle_pools()
    for _ in range(20):  # The kernel lists a thread for a moment after it has been joined.
        if _count() <= 1 + len(others):
            return True
        time.sleep(0.001)
    return False
