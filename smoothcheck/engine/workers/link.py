"""What joins a worker to its parent: a connection, some shared memory, and a file for standard error.

They are handed over open. None has a name, so none is left behind, whoever is killed and when.
"""

import contextlib
import os
import sys
import tempfile
from collections.abc import Sequence
from multiprocessing import Pipe, reduction
from multiprocessing.connection import Connection
from typing import Any, Self

from smoothcheck.engine.workers.shared_state import SIZE, SharedState
from smoothcheck.engine.workers.stderr import Stderr

Handles = Sequence[int]
"""The worker's ends, as the operating system numbers them."""

if sys.platform == "win32":
    import msvcrt
    from multiprocessing.connection import PipeConnection as _Connection

    _handle = msvcrt.get_osfhandle

    def _descriptor(handle: int, flags: int) -> int:
        return msvcrt.open_osfhandle(handle, flags | os.O_NOINHERIT)

else:
    import fcntl

    _Connection, _handle = Connection, int

    def _descriptor(handle: int, flags: int) -> int:
        fcntl.fcntl(handle, fcntl.F_SETFL, flags)
        os.set_inheritable(handle, False)
        return handle


class Link:
    """The parent's side. Start the worker inside a `with` block, whose end closes the worker's side here."""

    def __init__(self, keep_stderr: bool) -> None:
        self.connection: Any
        self.connection, theirs = Pipe()
        self._theirs = contextlib.ExitStack()
        self._theirs.enter_context(theirs)
        memory = self._theirs.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        if sys.platform != "win32":  # There, mapping extends the file, and this would write every byte.
            memory.truncate(SIZE)
        self.shared = SharedState(memory.fileno())
        errors = tempfile.TemporaryFile() if keep_stderr else open(os.devnull, "r+b")  # noqa: SIM115
        self.stderr = Stderr(errors)
        self.handles = [theirs.fileno(), _handle(memory.fileno()), _handle(errors.fileno())]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._theirs.close()

    def close(self) -> None:
        self.connection.close()
        self.stderr.close()


def attach(handles: Handles) -> tuple[Connection, SharedState]:
    """The worker's side. Descriptor 2 becomes the file for standard error."""
    memory, errors = _descriptor(handles[1], os.O_RDWR), _descriptor(handles[2], os.O_APPEND)
    shared = SharedState(memory)
    os.dup2(errors, 2)
    os.close(memory)
    os.close(errors)
    if sys.platform != "win32":
        os.set_inheritable(handles[0], False)
    return _Connection(handles[0]), shared


def send(connection: Connection, handles: Handles) -> None:
    """Passes a new worker's side to the process that is to start it. Not on Windows."""
    try:
        for handle in handles:
            reduction.send_handle(connection, handle, 0)
    finally:
        os.set_blocking(connection.fileno(), True)  # A default timeout for sockets would have changed it.


def receive(connection: Connection) -> Handles:
    handles = [reduction.recv_handle(connection) for _ in range(3)]
    os.set_blocking(connection.fileno(), True)
    return handles
