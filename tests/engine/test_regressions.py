"""Saved findings run again from any folder and under other settings, and none is dropped in silence."""

import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import smoothcheck
from tests.engine.variants import sorting, stale
from tests.support import ROOT

SOLVER = "def solve(values):\n    return sorted(values[:29]) + list(values[29:])\n"
TEST = """
import smoothcheck, solver
from docs.examples.quicksort import sorting
def {name}():
    smoothcheck.check(sorting, solver.{function}, jobs=1, shrink_seconds=1, {settings})
def test_other():
    assert solver
"""


@pytest.fixture
def project(tmp_path):
    """Runs pytest in a project whose first run has saved a finding of 30 items."""
    root = tmp_path / "project"
    (root / "tests").mkdir(parents=True)
    (root / "pyproject.toml").touch()
    (root / "solver.py").write_text(SOLVER + "def right(values):\n    return sorted(values)\n")

    def run(cwd, settings, *arguments, name="test_it", function="solve"):
        (root / "tests/test_mine.py").write_text(TEST.format(name=name, function=function, settings=settings))
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), str(root)])}
        command = [sys.executable, "-B", "-m", "pytest", str(root / "tests"), *arguments]
        return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True).stdout

    assert "1 failed" in run(root / "tests", "size=(30, 40)")
    (run.saved,), run.root = (root / ".smoothcheck").glob("*.json"), root
    return run


def test_a_saved_case_runs_from_any_folder_and_under_other_settings(project, tmp_path):
    output = project(tmp_path, "size=(1, 9), cases=20, tol=1e-3, family='uniform'")
    assert "a saved finding, 30 items" in output
    assert "no test ran" not in output


def test_a_case_that_no_test_claims_is_named(project):
    for arguments in ((), ("-n", "1")):
        output = project(project.root, "cases=20", *arguments, name="test_new", function="right")
        assert "2 passed" in output
        assert project.saved.name in output
    assert project.saved.name not in project(project.root, "cases=20", "-k", "other")


def test_a_case_saved_under_a_digest_of_its_settings_is_still_run(tmp_path):
    """Files without the key `variant` are named so."""
    owner = ("tests/engine/variants.py:stale", ("values",), {}, 1e-9, sorting.sizes, [], [], "None")
    name = f"sorting-{hashlib.sha256(repr(owner).encode()).hexdigest()[:6]}-00000000.json"
    (tmp_path / name).write_bytes((Path(__file__).parent / "finding-v1.json").read_bytes())
    with pytest.raises(AssertionError, match="a saved finding"), pytest.MonkeyPatch.context() as patch:
        patch.chdir(ROOT)
        smoothcheck.check(sorting, stale, cases=1, out=tmp_path)


def test_a_perceptron_finding_with_the_retired_option_still_opens(tmp_path):
    path = Path(__file__).parent / "finding-v1-perceptron.json"
    assert json.loads(path.read_text())["options"]["strict"] is False
    (finding,) = smoothcheck.replay("perceptron", lambda X, y: 0 * X[0], path).findings
    assert finding.check == "misclassified"


def test_a_saved_case_takes_the_option_that_is_fixed_now(tmp_path):
    def stays(points, tour):
        return tour

    arguments = {"cases": 200, "jobs": 1, "out": tmp_path, "shrink_seconds": 1}
    assert not smoothcheck.fuzz("two-opt", stays, metric="l1", **arguments).ok
    result = smoothcheck.fuzz("two-opt", stays, metric="l2", retry=True, **arguments)
    assert {finding.instance["metric"] for finding in result.findings} == {"l2"}
