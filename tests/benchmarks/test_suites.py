"""The workloads cover the product, and skip only what a commit lacks."""

import importlib
import inspect
import sys

import pytest

from benchmarks.suites import installed
from benchmarks.suites.workloads import STORED, WORKLOADS
from smoothcheck.problems import BUILT_IN, built_in


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_problem_and_rule_has_a_workload_and_a_race(name):
    problem = built_in(name)
    if option := problem.solver_option:
        default = inspect.signature(installed.of_problem(name, "solve")).parameters[option].default
        tracked = {keywords.get(option, default) for keywords in WORKLOADS[name].methods.values()}
        assert tracked >= set(problem.solvers) - {"scripted"}  # That one only replays a construction.
    assert callable(importlib.import_module(f"benchmarks.peers.{name.replace('-', '_')}").races)


@pytest.mark.parametrize("instance", STORED)
@pytest.mark.parametrize(("name", "method"), [(n, m) for n, w in WORKLOADS.items() for m in w.methods])
def test_stored_instances_give_counts_that_the_gate_can_compare(name, method, instance):
    """A count of zero, a capped one or one that varies would hide a regression or fake one."""
    solve = WORKLOADS[name].call(method, "jitted", instance)
    result = solve()
    assert result.status != "undecided"
    assert 0 < result.steps == solve().steps


@pytest.mark.parametrize(
    "find",
    [
        lambda: installed.of_problem("future", "solve"),
        lambda: installed.require("smoothcheck.future.module"),
        lambda: installed.public("smoothcheck", "future"),
        lambda: installed.solver("two-opt", "jitted", {"rule": "future"}),
    ],
)
def test_what_a_commit_lacks_is_skipped(find):
    with pytest.raises(installed.Absent):
        find()


def test_a_module_that_fails_to_import_is_not_skipped(tmp_path, monkeypatch):
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken/__init__.py").write_text("import no_such_dependency")
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    with pytest.raises(ModuleNotFoundError):
        installed.public("broken.module", "solve")
