"""The worker's side: cut off from the terminal, it runs tasks until its parent goes."""

import ctypes
import faulthandler
import gc
import io
import os
import pickle
import signal
import sys
import time
import traceback
import warnings
from collections.abc import Callable
from multiprocessing.connection import Client, Connection
from typing import Any, NoReturn

import cloudpickle
import psutil
import threadpoolctl
from platformdirs import user_cache_path

from smoothcheck.core.errors import InputError
from smoothcheck.engine.origins import users_mistake
from smoothcheck.engine.workers.clock import clock
from smoothcheck.engine.workers.slate import Slate

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_PR_SET_PDEATHSIG = 1


def _contain() -> None:
    """Gives a variant the same quiet surroundings whatever process the worker was made from."""
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nothing, descriptor)
    sys.stdin = os.fdopen(0, closefd=False)
    sys.stdout = sys.stderr = os.fdopen(1, "w", errors="replace", closefd=False)
    warnings.simplefilter("ignore")
    faulthandler.disable()
    os.environ.update(ONE_THREAD)
    # Otherwise Hypothesis leaves a folder of its own in the working directory.
    os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", str(user_cache_path("smoothcheck") / "hypothesis"))
    threadpoolctl.threadpool_limits(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        for number in (signal.SIGPROF, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)
        os.register_at_fork(after_in_child=lambda: setattr(clock, "strayed", True))


def fork(main: Callable[[], object]) -> int:
    """Runs `main` in a copy of this process, and returns its pid."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # BLAS's idle threads are safe to fork.
        pid = os.fork()
    if pid:
        return pid
    try:
        gc.freeze()
        main()
    finally:
        os._exit(1)


class Child:
    """The methods that the parent calls by name."""

    def __init__(self, context: Any = None) -> None:
        self.context = context
        self._connection: Connection | None = None
        self._threads = 0

    def serve(self, address: str, slate: str) -> NoReturn:
        if self._connection:
            self._connection.close()
        else:
            _contain()
        if sys.platform != "win32":
            os.setsid()  # Ctrl-C goes to the parent, which kills the worker and all that it started.
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        clock.start(Slate(slate))
        self._connection = connection = Client(address)
        self._threads = psutil.Process().num_threads()
        try:
            while True:
                connection.send_bytes(self._answer(connection.recv_bytes()))
        finally:
            os._exit(0)

    def _answer(self, request: bytes) -> bytes:
        try:
            method, *arguments = pickle.loads(request)
            return cloudpickle.dumps((True, getattr(self, method)(*arguments)))
        except InputError as error:
            return pickle.dumps((False, InputError(str(error))))
        except BaseException as error:
            fault = users_mistake(error) or RuntimeError(f"in a worker:\n{traceback.format_exc()}")
            return pickle.dumps((False, fault))

    def run(self, task: Callable[[Any], Any], context: bytes, warm_ups: list[Callable[[Any], Any]]) -> Any:
        """Runs a task; a new worker first catches up on the context and the warm-ups."""
        start, excused = time.perf_counter(), clock.slate.excused
        if context:
            self.context = pickle.loads(context)
        for warm_up in warm_ups:
            warm_up(self.context)
        clock.slate.excused = excused + time.perf_counter() - start
        clock.has_waited()  # For this task, which must not count against its first call.
        return task(self.context)

    def clone(self, address: str, slate: str) -> int | None:
        """Forks a new worker, unless a variant has started threads, which a fork would lose."""
        if psutil.Process().num_threads() > self._threads:
            return None
        return fork(lambda: self.serve(address, slate))

    def keep_stderr(self, path: str) -> None:
        os.dup2(descriptor := os.open(path, os.O_WRONLY | os.O_APPEND), 2)
        os.close(descriptor)
        sys.stderr = io.TextIOWrapper(io.FileIO(2, "w", False), "utf-8", "replace", write_through=True)
        faulthandler.enable(2, all_threads=False)

    def reap(self, pid: int) -> int:
        return reap(pid)


def reap(pid: int) -> int:
    """The exit code of a child of this process, or minus the signal that killed it."""
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
