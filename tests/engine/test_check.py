"""`smoothcheck.check` and the pytest plugin."""

import os
import subprocess
import sys

import pytest

import smoothcheck
from docs.examples.quicksort import sorting
from tests.support import ROOT


@pytest.fixture(autouse=True)
def _defaults(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SMOOTHCHECK_PROFILE", raising=False)
    monkeypatch.delenv("SMOOTHCHECK_SEED", raising=False)


def test_a_fault_raises_with_the_shrunk_case():
    with pytest.raises(AssertionError, match=r"(?s)FAIL.*values\s+(\d) \1\n.*smoothcheck\.replay"):
        smoothcheck.check(sorting, lambda values: sorted(set(values)))


def test_saved_findings_are_retried_first_but_only_for_their_variant():
    def mine(values):
        return sorted(values[:99]) + list(values[99:])

    with pytest.raises(AssertionError, match="shrunk from"):
        smoothcheck.check(sorting, mine)
    with pytest.raises(AssertionError, match="a saved finding"):
        smoothcheck.check(sorting, mine, cases=1)
    assert smoothcheck.check(sorting, lambda values: mine(values), cases=50, size=(1, 99)).ok


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_notebook_function_has_no_file(method, monkeypatch):
    monkeypatch.setenv("SMOOTHCHECK_START_METHOD", method)
    cell = {"__name__": "__main__"}
    exec(
        "import numpy as np\nKIND = 'stable'\ndef mine(values):\n    return np.sort(values, kind=KIND)", cell
    )
    assert smoothcheck.check(sorting, cell["mine"], cases=20, jobs=1).cases == 20


def test_the_plugins_options_reach_checks_under_xdist(tmp_path):
    (tmp_path / "test_mine.py").write_text(
        "import smoothcheck\nfrom docs.examples.quicksort import sorting\n"
        "def test_it():\n"
        "    result = smoothcheck.check(sorting, lambda values: sorted(values), cases=10)\n"
        "    assert (result.cases, result.seed) == (30, 5)\n"
    )
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-n",
        "1",
        "--smoothcheck-profile",
        "ci",
        "--smoothcheck-seed",
        "5",
    ]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": str(ROOT)}, capture_output=True, text=True)
    assert "1 passed" in done.stdout, done.stdout + done.stderr
