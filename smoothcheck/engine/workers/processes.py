"""Starting and ending processes, on each operating system."""

import contextlib
import ctypes
import gc
import os
import signal
import subprocess
import sys
import warnings
from collections.abc import Callable
from pathlib import Path

import psutil

from smoothcheck.engine.workers.blas import ONE_THREAD
from smoothcheck.engine.workers.link import Handles

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36


def fork(main: Callable[[], object]) -> int:
    """Runs `main` in a copy of this process, and returns its pid. Ask `threads.may_fork` first."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # It is about threads known to be harmless.
        pid = os.fork()
    if pid:
        return pid
    try:
        gc.freeze()
        main()
    finally:
        os._exit(1)


def spawn(server: type, scratch: str, handles: Handles) -> subprocess.Popen[bytes]:
    """Runs `server(scratch).serve(handles)` in a new interpreter."""
    code = (
        "import sys; scratch, *sys.path = sys.argv[1:]; del sys.argv[1:]; "
        f"from {server.__module__} import {server.__name__} as Server; Server(scratch).serve({list(handles)})"
    )
    arguments, environment = ["-c", code, scratch, *map(str, sys.path)], os.environ | ONE_THREAD
    nothing = subprocess.DEVNULL
    if sys.platform == "win32":
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        # A virtual environment's python.exe only starts the real one, which is the process to watch.
        return subprocess.Popen(
            [getattr(sys, "_base_executable", sys.executable), *arguments],
            env=environment | {"__PYVENV_LAUNCHER__": sys.executable},
            stdin=nothing,
            stdout=nothing,
            stderr=nothing,
            startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": list(handles)}),
            creationflags=subprocess.CREATE_NEW_PROCESS_GROUP,
        )
    return subprocess.Popen(
        [sys.executable, *arguments],
        env=environment,
        stdin=nothing,
        stdout=nothing,
        stderr=handles[2],
        pass_fds=handles,
        start_new_session=True,
    )


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))


def signal_when_orphaned(number: int) -> None:
    """On Linux, has this process sent a signal when its parent ends."""
    _prctl(_PR_SET_PDEATHSIG, number)


def adopt_orphans(adopt: bool) -> None:
    """On Linux, makes this process the parent of any descendant that loses its own."""
    _prctl(_PR_SET_CHILD_SUBREAPER, adopt)


def children() -> set[int]:
    """Those of this process, which must have one thread."""
    try:
        return set(map(int, Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()))
    except OSError:
        return {child.pid for child in psutil.Process().children()}  # Slower: it reads every process.


def kill(pid: int) -> bool:
    """Kills a process and its group, and says whether it could. Not on Windows."""
    if sys.platform != "linux":  # Nobody will adopt those that have left the group, so find them now.
        with contextlib.suppress(psutil.Error):
            for descendant in psutil.Process(pid).children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    descendant.kill()
    with contextlib.suppress(OSError):
        os.killpg(pid, signal.SIGKILL)
    try:
        os.kill(pid, signal.SIGKILL)
    except OSError:
        return False
    return True


def reap(pid: int) -> int:
    """The exit code of a child of this process, or minus the signal that killed it. 0 if it is unknown."""
    try:
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    except ChildProcessError:
        return 0
