"""The ancestor of all of a pool's workers, which clears up after them.

It runs no task, so it never hangs and has no threads. When the pool is closed, or the parent ends in
any way, SIGKILL included, it kills every descendant and removes the scratch folder. On Linux no
descendant escapes, since the keeper adopts each one that loses its parent.
"""

import os
import shutil
import signal
import subprocess
from collections.abc import Collection
from typing import Any, NoReturn

from smoothcheck.engine.stale import Imported
from smoothcheck.engine.workers import link, processes, threads
from smoothcheck.engine.workers.child import Child


class Keeper(Child):
    def __init__(self, scratch: str, context: Any = None, imported: Imported | None = None) -> None:
        super().__init__(scratch, context)
        self._imported, self._pid = imported, os.getpid()
        self._spawned: dict[int, subprocess.Popen[bytes]] = {}

    def _settle(self) -> None:
        signal.signal(signal.SIGTERM, lambda *_: self._end())
        processes.signal_when_orphaned(signal.SIGTERM)
        processes.adopt_orphans(True)

    def _end(self) -> NoReturn:
        try:
            if os.getpid() == self._pid:
                signal.signal(signal.SIGTERM, signal.SIG_IGN)
                self.sweep(())
                shutil.rmtree(self.scratch, ignore_errors=True)
        finally:
            os._exit(0)

    def set_up(self) -> None:
        """Makes what it has inherited from the parent fit for workers to inherit."""
        if self._imported:
            self._imported.repair()
            threads.stop_idle_pools()  # OpenBLAS starts one on being told to use a single thread.

    def clone(self) -> int | None:
        def main(handles: link.Handles) -> None:
            processes.signal_when_orphaned(signal.SIGKILL)
            self._become_worker(handles)

        return self._start(lambda handles: processes.fork(lambda: main(handles)))

    def spawn(self) -> int | None:
        """Starts a worker that is a new interpreter."""

        def launch(handles: link.Handles) -> int:
            process = processes.spawn(Child, self.scratch, handles)
            self._spawned[process.pid] = process  # Were it dropped, `subprocess` would take its exit code.
            return process.pid

        return self._start(launch)

    def reap(self, pid: int) -> int:
        return self._spawned.pop(pid).wait() if pid in self._spawned else super().reap(pid)

    def sweep(self, workers: Collection[int]) -> None:
        """Ends its children other than these, and then those that their deaths leave to it."""
        spared = set(workers)
        while strays := processes.children() - spared:
            spared |= {pid for pid in strays if not processes.kill(pid)}
            for pid in strays - spared:
                processes.reap(pid)
