"""A fresh worker's last words reach the parent."""

import ctypes
import os
import sys

import pytest

from smoothcheck.engine.workers.worker import Died


def test_python_and_c_and_a_segfault_are_all_heard(pool):
    def speak(_):
        print("not this")
        print("from Python, é", end="", file=sys.stderr)
        os.write(2, b" and from C")

    worker = pool.fresh()
    worker.run(speak)
    assert worker.stderr_tail() == "from Python, é and from C"
    with pytest.raises(Died):
        worker.run(lambda _: ctypes.memset(0, 0, 1) if os.name == "posix" else os.abort())
    assert worker.stderr_tail().startswith("from Python, é and from CFatal Python error")


def test_only_the_end_is_kept(pool):
    def flood(_):
        before = os.fstat(2).st_size
        os.write(2, b"x" * (4 << 20) + b"the end")
        return before

    worker = pool.fresh()
    assert [worker.run(flood) < 4 << 20 for _ in range(3)] == [True] * 3
    worker.kill()
    assert worker.stderr_tail() == "x" * 1993 + "the end"
