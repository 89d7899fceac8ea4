"""Whatever a variant does, the run goes on and blames it only when it is at fault."""

import subprocess
import sys

import psutil
import pytest

from smoothcheck.engine.workers import worker
from tests.support import ROOT


@pytest.mark.parametrize(
    ("target", "check", "size", "words"),
    [
        ("spins", "hang", 5, "CPU time"),
        ("sleeps", "hang", 3, "waiting"),
        ("segfaults", "crash", 4, "Segmentation fault"),
        ("exits", "crash", 4, "status 7"),
        ("quits", "exception", 4, "SystemExit"),
        ("asks", "exception", 1, "EOFError"),
        ("returns_nothing", "malformed", 1, "NoneType"),
    ],
)
def test_it_is_contained_shrunk_and_replayed(fuzz, replay, target, check, size, words):
    (finding,) = fuzz(target, shrink_seconds=2, timeout=1).findings
    assert (finding.check, finding.size) == (check, size)
    assert words in finding.message
    assert [again.check for again in replay(target, finding.replay).findings] == [check]


def test_eating_memory_is_a_crash(fuzz, monkeypatch):
    monkeypatch.setattr(worker, "MEMORY_LIMIT", 100 << 20)
    (finding,) = fuzz("eats_memory", shrink_seconds=0.5).findings
    assert finding.check == "crash"
    assert "memory" in finding.message


def test_slow_is_not_wrong(fuzz):
    result = fuzz("exponential", seconds=1, size=(1, 24))
    assert (result.verdict, result.limits) == ("pass", [])
    assert result.sizes[1] > 12


@pytest.mark.parametrize("target", ["forks", "chatty", "leaves_a_child"])
def test_side_effects_are_no_finding_and_leave_nothing(fuzz, target, capfd):
    before = set(psutil.Process().children(recursive=True))
    assert fuzz(target, cases=40).cases == 40
    assert capfd.readouterr() == ("", "")
    assert set(psutil.Process().children(recursive=True)) <= before
    strays = [
        p for p in psutil.process_iter(["cmdline"]) if (p.info["cmdline"] or [""])[-1] == "left-by-a-variant"
    ]
    assert not [p for p in psutil.wait_procs(strays, timeout=5)[1] if p.status() != psutil.STATUS_ZOMBIE]


def test_a_variant_that_keeps_threads_is_never_forked_warm(fuzz):
    """A fork has only one thread, so a warm copy would wait for ever on the pool."""
    from concurrent.futures import ThreadPoolExecutor

    pools = {}

    def threaded(values):
        pool = pools.get("one") or pools.setdefault("one", ThreadPoolExecutor(1))
        return pool.submit(sorted, values).result()

    result = fuzz(threaded, cases=60)
    assert (result.ok, result.slow) == (True, [])


def test_a_closure_need_not_be_picklable(tmp_path):
    """In a new interpreter, since a process in which an earlier test has left threads is never forked."""
    code = """
import os, sys, threading
import smoothcheck

lock, parent = threading.Lock(), os.getpid()

def locked(values):
    with lock:
        return sorted(values) if os.getpid() != parent else []

assert smoothcheck.fuzz("tests.engine.variants:sorting", locked, cases=20, seed=1, out=sys.argv[1]).ok
"""
    assert subprocess.run([sys.executable, "-c", code, tmp_path], cwd=ROOT).returncode == 0
