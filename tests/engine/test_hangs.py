"""Each call that is cut off ends when given longer, is a hang, or is listed as unknown."""

import os
import time

import numba
import numpy as np
import pytest

import smoothcheck
from smoothcheck.engine.fuzz import hangs, probe, replay
from smoothcheck.engine.results import TIMEOUT
from tests.engine.variants import spin


@pytest.fixture
def short_default(monkeypatch):
    """The default rule, with 2.5 s in the place of its 10 s."""
    for module in (probe, hangs, replay):
        monkeypatch.setattr(module, "TIMEOUT", 2.5)


def test_by_default_a_hang_has_outlasted_ten_seconds(fuzz):
    (finding,) = fuzz("sleeps").findings
    assert (finding.check, finding.grade, finding.size) == ("hang", "fault", 3)
    assert TIMEOUT == 10
    assert "after 10 s" in finding.message


def test_a_worst_case_bound_excuses_no_cliff(short_default, tmp_path):
    def endless_past_32(values):
        while len(values) > 32:
            pass
        return sorted(values)

    problem = _sorting(hardness=lambda instance: 2.0 ** len(instance["values"]))
    (finding,) = smoothcheck.fuzz(problem, endless_past_32, cases=2000, seed=0, jobs=1, out=tmp_path).findings
    assert (finding.check, finding.size) == ("hang", 33)


def test_a_jitted_loop_is_a_hang(fuzz):
    @numba.njit
    def cycles(values):
        while len(values) >= 3 and values[0] != values[1]:
            values[0], values[1] = values[1], values[0]
        return values

    (finding,) = fuzz(lambda values: sorted(cycles(values)), shrink_seconds=2, timeout=0.5).findings
    assert (finding.check, finding.size) == ("hang", 3)


def test_an_import_in_the_loop_does_not_switch_the_limit_off(fuzz):
    def imports_for_ever(values):
        while len(values) > 5:
            try:
                import an_optional_back_end  # noqa: F401
            except ImportError:
                continue
        return sorted(values)

    (finding,) = fuzz(imports_for_ever, timeout=0.5, shrink_seconds=1).findings
    assert (finding.check, finding.size) == ("hang", 6)


def test_a_hang_is_shrunk_even_if_no_call_of_that_size_ends(fuzz, short_default):
    (finding,) = fuzz("spins", size=50, shrink_seconds=1).findings
    assert (finding.check, finding.size) == ("hang", 5)


def test_the_verdict_does_not_depend_on_the_time_to_shrink(fuzz, short_default):
    (finding,) = fuzz("spins", size=(4, 50), shrink_seconds=0).findings
    assert (finding.check, finding.grade) == ("hang", "fault")


def test_a_hang_that_needs_an_earlier_call_is_found(fuzz):
    seen = [0]

    def stuck_on_a_shorter_input(values):
        while 3 < len(values) < seen[0]:
            pass
        seen[0] = len(values)
        return sorted(values)

    (finding,) = fuzz(stuck_on_a_shorter_input, timeout=0.5, shrink_seconds=2).findings
    assert (finding.check, len(finding.calls) > 1) == ("hang", True)


def _fixed_time(values):
    spin(1.2 * (len(values) > 8))
    return sorted(values)


def test_a_call_that_ends_when_given_longer_is_only_slow(fuzz):
    result = fuzz(_fixed_time, cases=100, size=(8, 9), shrink_seconds=1, strict=True)
    assert (result.verdict, result.limits, result.unfinished) == ("pass", [], 0)
    assert (result.slow[0].size, result.slow[0].amount > 1) == (9, True)


def test_with_a_timeout_any_longer_call_is_a_hang(fuzz):
    (finding,) = fuzz(_fixed_time, timeout=0.3, shrink_seconds=1).findings
    assert (finding.check, finding.size) == ("hang", 9)


def test_a_slow_call_is_judged_once_it_ends(fuzz):
    def slow_and_wrong(values):
        return _fixed_time(values)[:8]

    (finding,) = fuzz(slow_and_wrong, size=(8, 9), shrink_seconds=0).findings
    assert finding.check == "wrong"


def test_growth_by_degrees_is_no_hang_and_says_what_is_unknown(fuzz, short_default):
    result = fuzz("exponential", size=60, cases=1, shrink_seconds=1)
    (limit,) = result.limits
    assert (result.verdict, result.findings, limit.check, limit.size) == ("inconclusive", [], "hang", 60)
    assert "not known whether it would end" in limit.why_limit
    assert result.unfinished > 0


def test_slowness_that_grows_with_the_values_is_no_hang(short_default, tmp_path):
    """As with a perceptron's margin: deleting either item makes it quick, but so does no small change."""

    def gap(instance):
        return np.diff(np.sort(instance["values"]), append=np.inf).min()

    def creeps(values):
        spin(1e-6 / gap({"values": values}))
        return sorted(values)

    problem = _sorting(
        families=[
            smoothcheck.Family("apart", lambda rng, n: {"values": np.arange(n) / 2}, sizes=[1, 2]),
            smoothcheck.Family("close", lambda rng, n: {"values": np.array([0.5, 0.5 + 1e-8])}, sizes=[2]),
        ],
        hardness=lambda instance: 1 + 1 / gap(instance),
        repair=lambda instance: instance if gap(instance) > 0 else None,
    )
    result = smoothcheck.fuzz(problem, creeps, cases=30, seed=0, jobs=1, out=tmp_path, shrink_seconds=1)
    assert result.findings == []
    assert "is slow too" in result.limits[0].why_limit


def test_a_table_built_once_is_no_hang_and_starves_no_size(fuzz):
    table = []

    def builds_a_table(values):
        if len(values) >= 10 and not table:
            table.append(spin(1.3))
        return sorted(values[:40]) + list(values[40:])

    result = fuzz(builds_a_table, seconds=5, shrink_seconds=1)
    assert ([finding.check for finding in result.findings], result.limits) == (["wrong"], [])


def test_a_slow_first_call_in_each_process_hides_no_fault(fuzz):
    opened = set()

    def opens_a_connection(values):
        if os.getpid() not in opened:
            opened.add(spin(0.3) or os.getpid())
        return sorted(set(values))

    (finding,) = fuzz(opens_a_connection, seconds=0.25).findings
    assert (finding.check, finding.size) == ("wrong", 2)


def test_a_slow_start_is_no_hang_and_hides_none(fuzz, short_default):
    started = []

    def slow_to_start(values):
        time.sleep(0 if started else 1.2)
        started.append(True)
        while len(values) >= 12:
            pass
        return sorted(values)

    result = fuzz(slow_to_start, seconds=5, shrink_seconds=1)
    assert [(finding.check, finding.size) for finding in result.findings] == [("hang", 12)]


def test_a_late_import_is_no_hang(fuzz, tmp_path, monkeypatch):
    (tmp_path / "heavy.py").write_text("from tests.engine.variants import spin\nspin(1.3)\n")
    monkeypatch.syspath_prepend(tmp_path)

    def imports_late(values):
        if len(values) > 20:
            import heavy  # noqa: F401
        return sorted(values)

    result = fuzz(imports_late, cases=1500, shrink_seconds=1)
    assert (result.verdict, result.limits, result.sizes[1] > 100) == ("pass", [], True)


def _sorting(**fields):
    defaults = {
        "families": {"uniform": lambda rng, n: {"values": rng.random(n)}},
        "check": lambda instance, answer: answer == sorted(instance["values"]),
    }
    return smoothcheck.Problem(name="sorting", **defaults | fields)
