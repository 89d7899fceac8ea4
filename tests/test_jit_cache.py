"""A gate that ran stale machine code could pass on a broken kernel."""

import os
import shutil
import subprocess
import sys

import pytest

from smoothcheck.core import jit
from tests.support import ROOT

CALLER = """
from smoothcheck.core.callee import step
from smoothcheck.core.jit import kernel

@kernel
def run(x):
    return step(x)
"""
CALLEE = """
from smoothcheck.core import (
    constant,
)
from smoothcheck.core.jit import inner

@inner
def step(x):
    return x + constant.AMOUNT
"""


def test_editing_a_callee_or_a_constant_in_another_file_recompiles(tmp_path):
    core = shutil.copytree(ROOT / "smoothcheck", tmp_path / "smoothcheck") / "core"
    (core / "caller.py").write_text(CALLER)
    (core / "callee.py").write_text(CALLEE)
    (core / "constant.py").write_text("AMOUNT = 1")

    def result_and_cache_hits():
        code = "from smoothcheck.core.caller import run; print(run(10), sum(run.stats.cache_hits.values()))"
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output(
            [sys.executable, "-B", "-c", code], cwd=tmp_path, env=environment
        ).split()

    assert result_and_cache_hits() == [b"11", b"0"]
    assert result_and_cache_hits() == [b"11", b"1"]
    (core / "constant.py").write_text("AMOUNT = 2")
    assert result_and_cache_hits() == [b"12", b"0"]
    (core / "callee.py").write_text(CALLEE.replace("x +", "x -"))
    assert result_and_cache_hits() == [b"8", b"0"]


def _flip_a_bit(data):
    middle = len(data) // 2
    return data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]


@pytest.fixture
def cache_hits(tmp_path, monkeypatch):
    """Makes a kernel as a new process would, calls it, and says whether it came from the cache."""
    monkeypatch.setattr(jit, "_cache_folder", lambda file: str(tmp_path / "cache"))

    def double(x):
        return 2 * x

    def run():
        compiled = jit.kernel(double)
        assert compiled(4) == 8
        return sum(compiled.stats.cache_hits.values())

    return run


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:99], lambda data: b"garbage"])
def test_a_damaged_cache_is_written_again(cache_hits, tmp_path, suffix, damage):
    assert cache_hits() == 0
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert [cache_hits(), cache_hits()] == [0, 1]


def test_damage_within_the_machine_code_is_noticed(cache_hits, tmp_path):
    cache_hits()
    (file,) = tmp_path.rglob("*.nbc")
    file.write_bytes(_flip_a_bit(file.read_bytes()))
    assert cache_hits() == 0


def test_a_cache_that_cannot_be_written_means_compiling_each_time(cache_hits, tmp_path):
    cache_hits()
    for file in list(tmp_path.rglob("*.nb?")):
        file.unlink()
        file.mkdir()  # Permissions would not stop root.
    assert [cache_hits(), cache_hits()] == [0, 0]
