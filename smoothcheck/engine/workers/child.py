"""The worker's side: cut off from the terminal, it runs tasks until its parent goes."""

import contextlib
import faulthandler
import gc
import io
import os
import pickle
import signal
import sys
import tempfile
import traceback
import warnings
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, NoReturn

import cloudpickle
import threadpoolctl
from platformdirs import user_cache_path

from smoothcheck.core.errors import InputError
from smoothcheck.engine import stale
from smoothcheck.engine.origins import users_mistake
from smoothcheck.engine.workers import link, processes, threads
from smoothcheck.engine.workers.blas import ONE_THREAD
from smoothcheck.engine.workers.clock import clock


def _leave_hypothesis_test() -> None:
    """A fork made inside a `@given` test would still be inside it, and could not run one of its own."""
    with contextlib.suppress(KeyError, AttributeError):
        sys.modules["hypothesis.control"]._current_build_context.value = None


def _contain(scratch: str) -> None:
    """Gives a variant the same quiet surroundings whatever process the worker was made from."""
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1):
        os.dup2(nothing, descriptor)
    sys.stdin = os.fdopen(0, closefd=False)
    sys.stdout = os.fdopen(1, "w", errors="replace", closefd=False)
    sys.stderr = io.TextIOWrapper(io.FileIO(2, "w", False), "utf-8", "replace", write_through=True)
    warnings.simplefilter("ignore")
    faulthandler.enable(2, all_threads=False)
    tempfile.tempdir = scratch
    os.environ.update(ONE_THREAD, TMPDIR=scratch, TEMP=scratch, TMP=scratch)
    # Otherwise Hypothesis leaves a folder of its own in the working directory.
    os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", str(user_cache_path("smoothcheck") / "hypothesis"))
    _leave_hypothesis_test()
    gc.callbacks.clear()  # Those of Hypothesis or Dask would be counted among a variant's lines.
    threadpoolctl.threadpool_limits(1)
    stale.bypass_caches()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.set_wakeup_fd(-1)
        signal.pthread_sigmask(signal.SIG_SETMASK, ())
        for number in (signal.SIGPROF, signal.SIGHUP, signal.SIGCHLD):
            signal.signal(number, signal.SIG_DFL)
        os.register_at_fork(after_in_child=lambda: setattr(clock, "in_variants_fork", True))


class Child:
    """The methods that the parent calls by name. Temporary files go into the folder `scratch`."""

    connection: Connection

    def __init__(self, scratch: str, context: Any = None) -> None:
        self.scratch, self.context = scratch, context

    def serve(self, handles: link.Handles, contained: bool = False) -> NoReturn:
        """The whole life of the process. A fork of another `Child` is `contained` already."""
        try:
            self.connection, shared = link.attach(handles)
            if sys.platform != "win32":
                with contextlib.suppress(PermissionError):  # It has a session of its own already.
                    os.setsid()  # Ctrl-C is for the parent, which then ends its workers.
            if not contained:
                _contain(self.scratch)
            self._settle()
            clock.start(shared)
            while True:
                self.connection.send_bytes(self._answer(self.connection.recv_bytes()))
        finally:
            self._end()

    def _settle(self) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        processes.adopt_orphans(True)  # A variant's daemon is safe from the keeper while its worker lives.

    def _end(self) -> NoReturn:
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
        with clock.setting_up():
            if context:
                self._unpack(context)
            for warm_up in warm_ups:
                warm_up(self.context)
        clock.has_waited()  # For this task, which must not count against its first call.
        return task(self.context)

    def _unpack(self, context: bytes) -> None:
        try:
            self.context = pickle.loads(context)
        except InputError:
            raise
        except Exception as error:
            cause = " ".join(f"{type(error).__name__}: {error}".split())
            raise InputError(
                f"a new interpreter cannot load the variant ({cause}); name it as file.py:function"
            ) from None

    def clone(self) -> int | None:
        """Forks a new worker, unless a variant has started threads, which a fork would lose."""
        return self._start(lambda handles: self._fork(handles) if threads.may_fork() else None)

    def _start(self, launch: Callable[[link.Handles], int | None]) -> int | None:
        """Launches a worker on the link that follows the request."""
        handles = link.receive(self.connection)
        try:
            return launch(handles)
        finally:
            for handle in handles:
                os.close(handle)

    def _fork(self, handles: link.Handles) -> int:
        processes.adopt_orphans(False)  # What a dead clone leaves is for the keeper to end.
        return processes.fork(lambda: self._become_worker(handles))

    def _become_worker(self, handles: link.Handles) -> NoReturn:
        self.connection.close()
        Child(self.scratch, self.context).serve(handles, contained=True)

    def reap(self, pid: int) -> int:
        return processes.reap(pid)
