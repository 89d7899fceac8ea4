"""Workers start and behave in surroundings other than the usual ones."""

import socket
import tempfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smoothcheck.engine.workers import quota
from smoothcheck.engine.workers.pool import Pool, count_jobs

V1, V2 = "4:memory:/a/b\n3:cpu,cpuacct:/a/b\n0::/", "0::/a/b"
MB = 1 << 20


@pytest.mark.parametrize(
    ("groups", "files"),
    [
        (V2, {"a/b/cpu.max": "50000 100000", "a/b/memory.max": 300 * MB}),
        (V2, {"a/b/cpu.max": "max 100000", "a/cpu.max": "9 9",
              "a/b/memory.max": "max", "memory.max": 300 * MB}),
        (V1, {"cpu/cpu.cfs_quota_us": 9, "cpu/cpu.cfs_period_us": 9,
              "memory/a/memory.limit_in_bytes": 300 * MB,
              "cpu/a/cpu.cfs_quota_us": -1, "cpu/a/cpu.cfs_period_us": 9}),
    ],
)  # fmt: skip
def test_a_containers_limits_count(tmp_path, monkeypatch, groups, files):
    monkeypatch.setattr(quota, "_ROOT", tmp_path)
    assert quota.memory() > 300 * MB
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()} | {"proc/self/cgroup": groups}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert (count_jobs(None), quota.memory()) == (1, 300 * MB)


def test_no_temporary_file_is_opened_again_by_name(either_start, pool, tmp_path, monkeypatch):
    """Windows refuses that. Here the files have no name to open."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(tempfile, "NamedTemporaryFile", None)
    assert pool.fresh().run(lambda _: 7) == 7
    pool.close()
    assert not list(tmp_path.iterdir())


def test_a_default_timeout_for_sockets_does_no_harm(pool):
    socket.setdefaulttimeout(5)
    try:
        pool.warm(id)
        assert [pool.take().run(lambda _: len(bytes(1 << 20))) for _ in range(3)] == [1 << 20] * 3
    finally:
        socket.setdefaulttimeout(None)


def draws(_):
    drawn = []
    settings(max_examples=3, database=None)(given(st.integers())(lambda x: drawn.append(x)))()
    return len(drawn)


@settings(max_examples=2, deadline=None, database=None)
@given(st.integers())
def test_a_worker_made_inside_a_hypothesis_test_can_run_its_own(number):
    with Pool(number, 1) as pool:
        assert pool.run(draws) == 3


PARALLEL = """
import numba, numpy as np
@numba.njit(parallel=True)
def draw():
    drawn = np.empty(8)
    for i in numba.prange(8):
        drawn[i] = np.random.random()
    return drawn
"""


@pytest.mark.parametrize(("layer", "before"), [("default", ""), ("workqueue", ""), ("default", "mine()")])
def test_prange_draws_what_the_seed_says_from_the_first_call_on(tmp_path, python, layer, before):
    (tmp_path / "parallel.py").write_text(PARALLEL)
    code = f"""
        from smoothcheck.engine.seeding import seed_globals
        from smoothcheck.engine.workers.clock import clock
        from smoothcheck.engine.workers.pool import Pool
        def mine():
            import parallel
            return hash(tuple(parallel.draw()))
        def draws(mine):
            return [seed_globals(seed) or clock.timed(20, mine) for seed in (1, 2, 1)]
        {before}
        with Pool(mine, 1) as pool:
            print(*pool.warm(draws), *pool.run(draws))
    """
    one, two, *rest = python(code, NUMBA_THREADING_LAYER=layer, NUMBA_NUM_THREADS="4")
    assert one != two
    assert rest == [one, one, two, one]


def test_disabling_the_jit_is_for_the_variant_and_leaves_the_checks_compiled(python, tmp_path):
    """The check of `two-opt` uses intrinsics, which cannot run as Python. The cache starts empty."""
    code = """
        import numba, smoothcheck

        @numba.njit
        def idle(tour, metric):
            assert isinstance(f"{tour!r:>9}", str)  # numba could not compile this.
            return tour

        print(smoothcheck.fuzz("two-opt", idle, cases=50, seed=0, jobs=1, shrink_seconds=0).findings[0].check)
    """
    assert python(code, NUMBA_DISABLE_JIT="1", NUMBA_CACHE_DIR=str(tmp_path)) == ["improving-swap"]
