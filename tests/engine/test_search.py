"""What a search covers, and that counted ones don't depend on how they are run."""

import json

import numpy as np
import pytest

import smoothcheck
from smoothcheck import Problem
from smoothcheck.engine.fuzz.timings import band


def test_a_pass_ran_exactly_its_cases_over_all_families_and_sizes(fuzz):
    result = fuzz("right", cases=1500)
    assert result.ok
    assert result.cases == sum(result.families.values()) == 1500
    assert {"ascending", "few-distinct", "uniform", "search for near misses"} <= set(result.families)
    assert result.sizes[0] == 1
    assert result.sizes[1] > 256


def test_a_timed_search_has_a_hypothesis_phase(fuzz):
    assert fuzz("right", seconds=3, size=(2, 3)).families["hypothesis"] > 0


@pytest.mark.parametrize("size", [50, "50", (50, 50), "50:50"])
def test_one_size_means_exactly_that(fuzz, size):
    assert fuzz("right", size=size, cases=30).sizes == (50, 50)


def test_families_can_be_chosen_and_skipped(fuzz):
    assert set(fuzz("drops_duplicates", family="uniform").families) == {"uniform"}
    assert set(fuzz("drops_duplicates", skip_family="few-distinct").families) == {"uniform", "ascending"}


@pytest.mark.parametrize("target", ["right", "wrong_from_seven", "unlucky"])
def test_counted_results_are_the_same_for_any_jobs_and_start_method(fuzz, target, monkeypatch):
    def summary(**arguments):
        result = fuzz(target, **arguments)
        return (
            result.cases,
            result.families,
            result.sizes,
            [finding.replay.name for finding in result.findings],
        )

    expected = summary(jobs=1)
    assert summary(jobs=3) == expected
    monkeypatch.setenv("SMOOTHCHECK_START_METHOD", "spawn")
    assert summary(jobs=2) == expected


def test_keep_going_reports_each_kind_once(fuzz):
    result = fuzz("two_faults", keep_going=True, cases=600)
    assert sorted(finding.check for finding in result.findings) == ["exception", "wrong"]
    assert result.cases == 600


def test_a_skipped_check_hides_only_itself(fuzz):
    assert [finding.check for finding in fuzz("two_faults", skip_check="wrong", cases=600).findings] == [
        "exception"
    ]


def test_skips_are_counted_apart(fuzz):
    result = fuzz("skips_small")
    assert (result.ok, result.cases, result.sizes[0]) == (True, 300, 4)
    assert result.skipped > 0


def test_around_runs_the_instance_first_and_shrinks_it(fuzz, tmp_path):
    (tmp_path / "mine.json").write_text(json.dumps({"values": [9, 3.25, 7, 3.25, 1]}))
    (finding,) = fuzz("drops_duplicates", around=tmp_path / "mine.json").findings
    assert (finding.found_at, finding.found_size, finding.size) == (1, 5, 2)


def test_around_goes_on_to_perturbations(fuzz, tmp_path):
    (tmp_path / "mine.json").write_text(json.dumps({"values": [3, 1, 2]}))
    (finding,) = fuzz(lambda values: np.sort(np.rint(values)), around=tmp_path / "mine.json").findings
    assert finding.calls[-1].sigma > 0


def test_against_reports_a_difference_and_passes_an_equal(fuzz):
    assert fuzz("right", against="tests.engine.variants:chatty").ok
    (finding,) = fuzz("right", against="tests.engine.variants:drops_duplicates").findings
    assert (finding.check, finding.size) == ("differs", 2)


def test_local_search_finds_what_random_instances_miss(tmp_path):
    """A random order of 12 has 62 or more of its 66 inversions about once in 375,000."""

    def capped_insertion_sort(values):
        steps = min(62, np.triu(values[:, None] > values).sum())
        yield from [None] * steps
        yield values if steps == 62 else np.sort(values)

    problem = Problem(
        name="sorting",
        families={"uniform": lambda rng, n: {"values": rng.random(n)}},
        check=lambda instance, answer: (np.diff(answer) >= 0).all(),
    )
    result = smoothcheck.fuzz(problem, capped_insertion_sort, size=12, cases=8000, seed=0, out=tmp_path)
    assert result.findings[0].calls[-1].family == "search for many steps"


def test_bands_start_just_past_where_narrow_integers_overflow():
    assert band(128) + 1 == band(129)
    assert band(256) + 1 == band(257)
    assert [band(size) for size in range(1, 14)] == [1, 2, 3, 4, 5, 5, 6, 6, 7, 7, 7, 7, 8]
