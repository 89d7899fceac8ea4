"""Starts the processes of one pool, each in the quickest way that is safe, and ends them all.

Every worker descends from a `Keeper`. That is a fork of this process if it can be, so that the
context needn't be picklable. Otherwise it is a new interpreter, and on Linux its first fork, the
*origin*, loads the context once for all later forks. Elsewhere each worker is a new interpreter.
"""

import contextlib
import functools
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable
from typing import Any

from smoothcheck.core.errors import InputError, unknown
from smoothcheck.engine.stale import Imported
from smoothcheck.engine.workers import processes, threads, windows
from smoothcheck.engine.workers.child import Child
from smoothcheck.engine.workers.keeper import Keeper
from smoothcheck.engine.workers.link import Link
from smoothcheck.engine.workers.parcel import Packer
from smoothcheck.engine.workers.worker import Died, Worker


def _forks() -> bool:
    method = os.environ.get("SMOOTHCHECK_START_METHOD")
    if method not in (None, "fork", "spawn"):
        raise unknown("SMOOTHCHECK_START_METHOD", method, ("fork", "spawn"))
    return (
        sys.platform == "linux" and (method or multiprocessing.get_start_method(allow_none=True)) != "spawn"
    )


class Launcher:
    def __init__(self, context: Any) -> None:
        self.forks = _forks()
        """Whether any process may be forked."""
        self._context = context
        self._parcel = b""
        """The pickled context, if the keeper doesn't have it."""
        self._pack: Packer | None = None
        self._scratch = ""
        self._keeper: Worker | None = None
        self._origin: Worker | None = None
        self._origin_forks = self.forks
        self._workers: dict[int, Worker] = {}
        self._past_overhead = 0.0

    def overhead(self) -> float:
        """The seconds that all workers, living and dead, have spent compiling and setting up."""
        return self._past_overhead + sum(worker.shared.overhead() for worker in self._workers.values())

    def new(self, keep_stderr: bool = False) -> Worker:
        """A worker in which no variant has run."""
        if not self._scratch or (self._keeper and not self._keeper.answers):
            self._open()
        try:
            return self._new(keep_stderr)
        except Died:  # Something has killed the keeper.
            self._open()
            return self._new(keep_stderr)

    def _new(self, keep_stderr: bool) -> Worker:
        if self._parcel and self._origin_forks:
            with contextlib.suppress(Died):
                if worker := self.clone(self._loaded_origin(), keep_stderr):
                    return worker
            self._origin_forks = False  # Loading the context starts threads, so each worker must do that.
            if self._origin:
                self._origin.kill()
        worker = self._blank(keep_stderr)
        worker.context = self._parcel
        return worker

    def clone(self, maker: Worker, keep_stderr: bool = False) -> Worker | None:
        """A fork of an idle worker, unless that has threads."""
        return self._descendant(maker, "clone", keep_stderr)

    def close(self) -> None:
        keeper, self._keeper = self._keeper, None
        scratch, self._scratch = self._scratch, ""
        try:
            for worker in list(self._workers.values()):
                worker.kill()
        finally:
            if keeper:
                keeper.kill()
            if scratch:
                shutil.rmtree(scratch, ignore_errors=True)

    def _open(self) -> None:
        self.close()
        imported = Imported() if self.forks else None
        if imported is None:
            self._pack_context("")
        elif imported.beyond_repair or not threads.may_fork():
            self._pack_context(imported.beyond_repair or "this process has threads")
        # A short name, as a variant may put a socket there, whose path is limited to about 100 characters.
        self._scratch = tempfile.mkdtemp(prefix="sc-")
        if sys.platform != "win32":
            self._start_keeper(None if self._parcel else imported)

    def _pack_context(self, reason: str) -> None:
        self._pack = Packer()
        try:
            self._parcel = self._pack(self._context)
        except Exception as error:
            cause = " ".join(str(error).split())
            why = f", as is needed because {reason}" if reason else ""
            raise InputError(
                f"cannot send the variant to a worker ({cause}){why}; "
                "name it as file.py:function, or have it make that object itself"
            ) from None

    def _start_keeper(self, imported: Imported | None) -> None:
        wait: Callable[[], int]
        with Link(keep_stderr=True) as link:
            if imported:

                def main() -> None:
                    link.connection.close()
                    Keeper(self._scratch, self._context, imported).serve(link.handles)

                pid = processes.fork(main)
                wait = functools.partial(processes.reap, pid)
            else:
                process = processes.spawn(Keeper, self._scratch, link.handles)
                pid, wait = process.pid, process.wait

            def end() -> int:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGTERM)
                return wait()

            self._keeper = keeper = Worker(pid, link, end)
        try:
            keeper.ask("set_up")
        except Died as death:
            raise RuntimeError(f"no worker could be started: {death}\n{keeper.stderr_tail()}") from None

    def _loaded_origin(self) -> Worker:
        if not (self._origin and self._origin.answers):
            self._origin = self._blank(False)
            self._origin.context = self._parcel
            self._origin.run(id)
        return self._origin

    def _blank(self, keep_stderr: bool) -> Worker:
        """A worker that has what the keeper has."""
        if self._keeper:
            worker = self._descendant(self._keeper, "clone" if self.forks else "spawn", keep_stderr)
            assert worker
            return worker
        with Link(keep_stderr) as link:
            process = processes.spawn(Child, self._scratch, link.handles)
            return self._adopt(process.pid, link, windows.confine(process))

    def _descendant(self, maker: Worker, method: str, keep_stderr: bool) -> Worker | None:
        with Link(keep_stderr) as link:
            if (pid := maker.ask(method, handles=link.handles)) is not None:
                return self._adopt(pid, link, functools.partial(self._end, pid, maker))
        link.close()
        return None

    def _adopt(self, pid: int, link: Link, end: Callable[[], int]) -> Worker:
        def forget_and_end() -> int:
            self._past_overhead += self._workers.pop(pid).shared.overhead()
            return end()

        self._workers[pid] = Worker(pid, link, forget_and_end, self._pack)
        return self._workers[pid]

    def _end(self, pid: int, maker: Worker) -> int:
        """Kills a worker and all that it started, and returns its exit code."""
        processes.kill(pid)
        code = 0
        if keeper := self._keeper:  # Else the pool is closing, and the keeper sees to the rest.
            for parent in (maker, keeper):  # If its maker has died, the keeper has adopted it.
                with contextlib.suppress(Died):
                    if parent.answers:
                        code = parent.ask("reap", pid)
                        break
            with contextlib.suppress(Died):
                if keeper.answers:
                    keeper.ask("sweep", list(self._workers))
        return code
