"""The gate's decisions, on made-up readings."""

import math
import re

import pytest

from benchmarks.gate.command import measure
from benchmarks.gate.decision import Reading, Status, compare, newly_accepted, status
from tests.support import ROOT

NAME = "solvers.LpSteps.track_steps('hard', 'dual', 'jitted')"


def judge(base, head, unit, accepted=()):
    changes = compare({NAME: Reading(base, unit)}, {NAME: Reading(head, unit)}, 2.0, accepted)
    return changes[0].verdict, status(changes)


@pytest.mark.parametrize(
    ("base", "head", "unit", "verdict", "expected"),
    [
        (1000, 1000, "steps", "same", Status.PASSED),
        (1000, 1001, "steps", "WORSE", Status.REGRESSED),
        (0, 1, "steps", "WORSE", Status.REGRESSED),
        (1000, 999, "steps", "better", Status.PASSED),
        (1.0, 1.9, "seconds", "same", Status.PASSED),
        (1.0, 2.1, "seconds", "WORSE", Status.REGRESSED),
        (1.0, 0.4, "seconds", "better", Status.PASSED),
        (1e8, 3e8, "bytes", "WORSE", Status.REGRESSED),
        (math.nan, 5, "steps", "new", Status.PASSED),
        (None, 5, "steps", "new", Status.PASSED),
        (5, math.nan, "steps", "GONE", Status.REGRESSED),
        (5, None, "steps", "BROKEN", Status.BROKEN),
        (math.nan, math.nan, "steps", "skipped", Status.BROKEN),
    ],
)
def test_verdicts(base, head, unit, verdict, expected):
    assert judge(base, head, unit) == (verdict, expected)


@pytest.mark.parametrize("pattern", [NAME, "solvers.LpSteps.track_steps('hard', 'dual', *)"])
def test_an_accepted_rise_passes_but_a_failure_cannot_be_accepted(pattern):
    assert judge(5, 6, "steps", [pattern]) == ("accepted", Status.PASSED)
    assert judge(5, None, "steps", [pattern]) == ("BROKEN", Status.BROKEN)


def test_accepting_one_benchmark_excuses_no_other():
    assert judge(5, 6, "steps", [NAME.replace("hard", "typical")]) == ("WORSE", Status.REGRESSED)


def entry(benchmark, reason):
    return f'[[accepted]]\nbenchmark = "{benchmark}"\nreason = "{reason}"\n'


def test_an_entry_that_the_base_has_is_spent():
    old = entry("a", "first change")
    assert newly_accepted("", old) == ["a"]
    assert newly_accepted(old, old + entry("b", "another")) == ["b"]
    assert newly_accepted(old, old + entry("a", "second change")) == ["a"]


@pytest.mark.parametrize("text", ['[[accepted]]\nbenchmark = "a"', entry("a", ""), "accepted = 1", "[["])
def test_a_malformed_file_is_refused(text):
    with pytest.raises(ValueError):
        newly_accepted("", text)


def test_the_committed_file_is_well_formed():
    text = (ROOT / "benchmarks/accepted.toml").read_text()
    assert newly_accepted(text, text) == []


class ScriptedAsv:
    """The base always reads 1; HEAD reads each of `values` in turn."""

    def __init__(self, unit, *values):
        self.unit, self.values = unit, list(values)

    def measure(self, commit, patterns):
        assert any(re.search(pattern, NAME) for pattern in patterns)
        return {NAME: Reading(1 if commit == "base" else self.values.pop(0), self.unit)}


@pytest.mark.parametrize(
    ("unit", "values", "expected"),
    [
        ("seconds", (3, 1.1), Status.PASSED),
        ("seconds", (3, 3), Status.REGRESSED),
        ("seconds", (1.1,), Status.PASSED),
        ("steps", (3,), Status.REGRESSED),
    ],
)
def test_only_a_time_that_looks_worse_is_measured_again(unit, values, expected):
    bench = ScriptedAsv(unit, *values)
    assert status(measure(bench, ["base", "head"], ".", 2.0, [])) == expected
    assert not bench.values
