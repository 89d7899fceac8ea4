"""Whatever a variant does, the run goes on and blames it only when it is at fault."""

import os
import threading
import time

import numba
import numpy as np
import psutil
import pytest

from smoothcheck.engine.workers import worker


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
    (finding,) = fuzz(target, shrink_seconds=2).findings
    assert (finding.check, finding.size) == (check, size)
    assert words in finding.message
    assert [again.check for again in replay(target, finding.replay).findings] == [check]


def test_eating_memory_is_a_crash(fuzz, monkeypatch):
    monkeypatch.setattr(worker, "MEMORY_LIMIT", 100 << 20)
    (finding,) = fuzz("eats_memory", shrink_seconds=0.5).findings
    assert finding.check == "crash"
    assert "memory" in finding.message


def test_a_jitted_loop_is_a_hang(fuzz):
    @numba.njit
    def cycles(values):
        while len(values) >= 3 and values[0] != values[1]:
            values[0], values[1] = values[1], values[0]
        return values

    (finding,) = fuzz(lambda values: sorted(cycles(values)), shrink_seconds=2).findings
    assert (finding.check, finding.size) == ("hang", 3)


def test_slow_is_not_wrong(fuzz):
    result = fuzz("exponential", seconds=2)
    assert result.ok
    assert 12 < result.sizes[1] < 40


def test_a_call_that_was_cut_off_and_then_ends_is_only_slow(fuzz):
    def jumps(values):
        end = time.process_time() + 0.5 * (len(values) > 8)
        while time.process_time() < end:
            pass
        return sorted(values)

    result = fuzz(jumps, seconds=0.3, size=(8, 9), shrink_seconds=1)
    assert result.ok
    assert result.slow[0].size == 9


def test_a_hang_is_shrunk_even_if_no_call_of_that_size_ends(fuzz):
    (finding,) = fuzz("spins", size=50).findings
    assert (finding.check, finding.size) == ("hang", 5)


def test_a_slow_start_is_no_hang_and_hides_none(fuzz):
    started = []

    def slow_to_start(values):
        time.sleep(0 if started else 2.1)
        started.append(True)
        while len(values) >= 12:
            pass
        return sorted(values)

    result = fuzz(slow_to_start, seconds=5, shrink_seconds=1)
    assert [(finding.check, finding.size >= 12) for finding in result.findings] == [("hang", True)]


def test_a_late_import_is_no_hang(fuzz, tmp_path, monkeypatch):
    (tmp_path / "heavy.py").write_text("import time\nwhile time.process_time() < 2.5: pass\n")
    monkeypatch.syspath_prepend(tmp_path)

    def imports_late(values):
        if len(values) > 20:
            import heavy  # noqa: F401
        return sorted(values)

    result = fuzz(imports_late)
    assert (result.ok, result.slow) == (True, [])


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


def test_a_closure_need_not_be_picklable(fuzz):
    lock, parent = threading.Lock(), os.getpid()

    def locked(values):
        with lock:
            return np.sort(values) if os.getpid() != parent else []

    assert fuzz(locked, cases=20).ok
