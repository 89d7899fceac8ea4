"""A gate that ran stale machine code could pass on a broken kernel."""

import os
import shutil
import subprocess
import sys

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
