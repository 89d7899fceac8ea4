"""Green means tested, and red means a bug."""

import warnings

import numpy as np
import pytest
from scipy.optimize import OptimizeResult

import smoothcheck
from smoothcheck import Miss, Skip, Violation
from smoothcheck.core.answers import vector
from smoothcheck.core.grades import entry_scales
from smoothcheck.report import fuzz_text
from tests.engine.variants import spin


def _check(instance, answer, setting):
    terms, total = np.abs(instance["values"]).sum(), vector([answer], 1)[0]
    if (error := abs(total - instance["values"].sum())) > setting.tol * terms:
        raise Violation("off", f"off by {error}", miss=Miss(error, terms))


summing = smoothcheck.Problem(
    name="summing",
    families={
        "tiny": lambda rng, n: {"values": 1e-10 * (1 + rng.random(n))},
        "plain": lambda rng, n: {"values": 1 + rng.random(n)},
    },
    check=_check,
    repair=lambda instance: instance,
    scales=lambda instance, setting: entry_scales(instance["values"]),
)


@pytest.fixture
def run(tmp_path):
    defaults = {"cases": 300, "seed": 0, "jobs": 1, "out": tmp_path, "shrink_seconds": 1}
    return lambda target, **arguments: smoothcheck.fuzz(summing, target, **defaults | arguments)


def drops_tiny(values):
    return values[np.abs(values) > 1e-9].sum()


def forgets_the_first(values):
    return values[1:].sum()


def declines(values):
    raise Skip


def single_precision(values):
    return float(values.astype(np.float32).sum())


@pytest.mark.parametrize(
    ("target", "why"), [(drops_tiny, "needs an entry of"), (single_precision, "misses by")]
)
def test_a_limit_is_listed_and_saved_and_ends_no_search(run, target, why):
    result = run(target)
    (limit,) = result.limits
    assert (result.verdict, result.findings, result.cases) == ("pass", [], 300)
    assert (limit.grade, why in limit.why_limit, limit.size <= 2) == ("limit", True, True)
    assert limit.why_limit in fuzz_text.render(result).plain
    again = smoothcheck.replay(summing, target, limit.replay)
    assert (again.verdict, again.findings[0].grade) == ("fail", "limit")


def test_after_a_limit_the_least_ordinary_units_are_searched_too(run):
    """The fault needs many small ordinary numbers, which neither family nor the shrunk limit has."""

    def has_two_thresholds(values):
        return 0.0 if len(values) > 20 and 1e-4 <= values.min() < 1e-3 else single_precision(values)

    result = run(has_two_thresholds, family="plain", cases=1000)
    assert [finding.size for finding in result.findings] == [21]
    assert "misses by" in result.limits[0].why_limit


def test_under_strict_a_limit_fails(run):
    result = run(drops_tiny, strict=True)
    assert (result.verdict, [one.grade for one in result.findings], result.limits) == ("fail", ["limit"], [])


def test_a_stated_tolerance_makes_any_miss_gross(run):
    (finding,) = run(single_precision, tol=1e-9).findings
    assert finding.grade == "fault"
    assert smoothcheck.replay(summing, single_precision, finding.replay).findings[0].grade == "fault"


def test_a_limit_hides_no_fault_of_its_kind_and_the_fault_comes_first(run):
    result = run(lambda values: drops_tiny(values[:39] if len(values) >= 40 else values), cases=2000)
    (finding,) = result.findings
    assert (finding.grade, finding.size, len(result.limits)) == ("fault", 40, 1)
    text = fuzz_text.render(result).plain
    assert text.index("FAIL") < text.index("LIMIT")


def test_a_logic_error_seen_on_tiny_numbers_is_amplified_to_a_fault(run):
    (finding,) = run(lambda values: values[:3].sum(), family="tiny", size=(4, 9), strict=True).findings
    assert finding.grade == "fault"
    assert np.abs(finding.instance["values"][3]) >= 1e-4


def test_shrinking_keeps_a_fault_a_fault(run):
    """One item would show the limit, and the fault takes five."""
    variant = lambda values: values.sum() + (1.0 if len(values) >= 5 else 1e-7)  # noqa: E731
    (finding,) = run(variant, family="plain", size=20).findings
    assert (finding.grade, finding.size) == ("fault", 5)


def test_the_users_own_instance_is_ordinary(run, tmp_path):
    (tmp_path / "mine.json").write_text('{"values": [3e-10]}')
    (finding,) = run(
        lambda values: 1.0 if values[0] < 1e-9 else values[0], around=tmp_path / "mine.json"
    ).findings
    assert finding.grade == "fault"


def test_a_hang_on_extreme_input_is_a_limit_and_eats_no_more_time(run):
    def stalls_on_tiny(values):
        while 0 < np.abs(values).min() < 1e-9:
            pass
        return values.sum()

    result = run(stalls_on_tiny, timeout=0.3)
    assert (result.verdict, [limit.check for limit in result.limits]) == ("pass", ["hang"])
    assert result.unfinished < 40


def test_check_raises_for_a_fault_and_warns_once_for_limits(tmp_path):
    with pytest.warns(smoothcheck.LimitWarning, match="needs an entry of") as caught:
        assert smoothcheck.check(summing, drops_tiny, cases=100, jobs=1, out=tmp_path).ok
    assert len(caught) == 1
    with pytest.raises(AssertionError, match="a limit"):
        smoothcheck.check(summing, drops_tiny, cases=100, jobs=1, out=tmp_path, strict=True)


def _declines(when):
    def variant(values):
        if when(values):
            raise Skip
        return values.sum()

    return variant


def test_declining_everything_is_inconclusive(run, tmp_path):
    result = run(declines, cases=5)
    assert (result.verdict, result.ok, result.cases) == ("inconclusive", False, 0)
    with pytest.raises(AssertionError, match=r"(?s)INCONCLUSIVE.*0 of the 5 cases"):
        smoothcheck.check(summing, declines, cases=5, out=tmp_path)


def test_declining_most_small_instances_is_inconclusive_unless_the_bar_is_moved(run):
    variant = _declines(lambda values: np.random.random() < 0.8)
    result = run(variant)
    assert (result.verdict, result.cases) == ("inconclusive", 300)
    assert "of the smallest instances (sizes 1 to 8)" in result.doubts[0]
    assert run(variant, max_skipped=0.95).verdict == "pass"


def test_declining_only_large_sizes_passes_and_says_up_to_which(run):
    result = run(_declines(lambda values: len(values) > 14), cases=1000)
    assert result.verdict == "pass"
    assert "up to 14 items (no larger one was judged)" in fuzz_text.render(result).plain.splitlines()[0]


def test_a_timed_search_of_a_few_cases_is_inconclusive(fuzz):
    result = fuzz(lambda values: spin(0.1) or sorted(values), seconds=0.2)
    assert (result.verdict, result.cases < 10) == ("inconclusive", True)


def test_an_unjudged_instance_of_the_users_or_replayed_case_is_inconclusive(run, tmp_path):
    (tmp_path / "mine.json").write_text('{"values": [1, 2]}')
    declines_it = _declines(lambda values: values.tolist() == [1, 2])
    result = run(declines_it, around=tmp_path / "mine.json")
    assert (result.verdict, result.doubts) == (
        "inconclusive",
        ["the instance given to --around was not judged"],
    )
    (finding,) = run(lambda values: -1.0).findings
    assert smoothcheck.replay(summing, declines, finding.replay).verdict == "inconclusive"


class ConvergenceWarning(UserWarning):
    pass


@pytest.mark.parametrize(
    "give_up",
    [
        lambda: warnings.warn("no convergence", ConvergenceWarning, stacklevel=1) or -1.0,
        lambda: "iteration-limit",
        lambda: {"status": "ITERATION_LIMIT"},
        lambda: OptimizeResult(status=1, x=None),
    ],
)
def test_giving_up_honestly_counts_as_declining(run, give_up):
    result = run(lambda values: give_up() if len(values) > 20 else values.sum(), cases=600)
    assert (result.verdict, result.limits, result.sizes[1] <= 20, result.skipped > 0) == (
        "pass",
        [],
        True,
        True,
    )
