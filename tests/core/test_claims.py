"""The tools with which claims are tried: counts, streams, exact tests and verdicts."""

import io
from dataclasses import FrozenInstanceError
from types import SimpleNamespace

import pytest
from hypothesis import strategies
from rich.console import Console

from smoothcheck.core import claims
from smoothcheck.core.claims import FALSE_ALARM, MEANINGS, Claim, Evidence, Trial, require
from smoothcheck.core.errors import InputError
from smoothcheck.core.findings import VerifyResult
from smoothcheck.core.types import Result
from smoothcheck.report import junit, page, verify_text


@pytest.mark.parametrize(("profile", "counts"), [("quick", (10, 10)), ("ci", (30, 30)), ("deep", (300, 77))])
def test_counts_follow_the_profile(profile, counts):
    trial = Trial("A", profile)
    assert (trial.count(10), trial.count(10, deep=77)) == counts


def test_an_unknown_profile_is_refused():
    with pytest.raises(InputError, match="Did you mean 'quick'"):
        Trial("A", "quik")


def test_each_claim_and_seed_has_its_own_repeatable_stream():
    def draws(name, seed):
        trial, seen = Trial(name, seed=seed), []
        trial.for_all(strategies.binary(min_size=8), seen.append, 3)
        assert trial.cases == len(seen) == 3
        return tuple(seen), trial.rng.random()

    assert draws("A", 0) == draws("A", 0)
    assert Trial("A").rng.random() == draws("A", 0)[1]
    examples, noise = zip(draws("B", 0), *(draws("A", seed) for seed in range(30)), strict=True)
    assert len(set(examples)) == len(set(noise)) == 31


def test_the_false_alarm_rates_add_up_to_just_under_the_total():
    trial = Trial("A")
    assert sum(trial.alpha() for _ in range(99)) / FALSE_ALARM == pytest.approx(0.99)


def test_the_binomial_tests_fail_at_the_first_count_that_is_too_unlikely():
    """Of 40 trials at 1/4, 28 or more succeed with chance 2.9e-9, and 27 or more with 1.9e-8."""
    for hits in (0, 27):
        Trial("A").at_most(hits, 40, 0.25, "a hit")
        Trial("A").at_least(40 - hits, 40, 0.75, "a miss")
    with pytest.raises(AssertionError, match=r"a hit in 28 of 40 samples: more than 0\.25 allows"):
        Trial("A").at_most(28, 40, 0.25, "a hit")
    with pytest.raises(AssertionError, match=r"not \(a miss\) in 28 of 40"):
        Trial("A").at_least(12, 40, 0.75, "a miss")


def test_a_bound_that_says_nothing_cannot_fail_and_an_impossible_event_always_does():
    trial = Trial("A")
    trial.at_most(40, 40, 7.0, "a hit")
    trial.at_least(0, 40, -7.0, "a hit")
    assert trial.cases == 80
    with pytest.raises(AssertionError):
        trial.at_most(1, 40, 0.0, "a hit")


@pytest.mark.parametrize(
    ("test", "refutes", "verdict", "failure"),
    [
        (lambda trial: None, False, "holds", ""),
        (lambda trial: None, True, "refuted", ""),
        (lambda trial: Evidence(vacuous=True), False, "vacuous", ""),
        (lambda trial: require(False, "no witness"), True, "failed", "no witness"),
        (lambda trial: require(False, ""), False, "failed", "an assertion failed"),
        (lambda trial: {}["key"], False, "failed", "KeyError: 'key'"),
    ],
)
def test_verdicts(test, refutes, verdict, failure):
    outcome = Claim("A", "It is so.", test, refutes=refutes).evaluate()
    assert (outcome.verdict, outcome.failure) == (verdict, failure)


@pytest.mark.parametrize(
    ("samples", "bound", "verdict"), [(40, 1.0, "vacuous"), (27, 0.5, "vacuous"), (28, 0.5, "holds")]
)
def test_a_statistical_test_that_could_not_fail_is_vacuous(samples, bound, verdict):
    """The first test's false-alarm rate, 5e-9, lies between 2^-27 and 2^-28."""
    claim = Claim("A", "It is rare.", lambda trial: trial.at_most(0, samples, bound, "a hit"))
    assert claim.evaluate().verdict == verdict


def test_a_few_fallbacks_are_counted_and_many_are_named():
    quick, slow = (Result(None, "optimal", 0, 0, path=path) for path in ("quick", "slow"))
    assert Trial("A").answered_by("quick", [quick] * 28 + [slow] * 2, "toys") == 2
    with pytest.raises(AssertionError, match="on toys, slow stands in for quick in 20 of 30"):
        Trial("A").answered_by("quick", [quick] * 10 + [slow] * 20, "toys")


def test_every_report_gives_the_same_verdict_and_words(tmp_path):
    rows = [
        Claim("A", "It is loose.", lambda trial: Evidence(vacuous=True)).evaluate("toy"),
        Claim("B", "It is so. " * 20 + "Really.", lambda trial: None, refutes=True).evaluate("toy"),
    ]
    result = VerifyResult("quick", 0, rows, 0.0)
    console = Console(file=io.StringIO(), width=80)
    console.print(verify_text.render(result))
    junit.write_verify(tmp_path / "junit.xml", result)
    xml = (tmp_path / "junit.xml").read_text()
    for report in " ".join(console.file.getvalue().split()), xml, page.render("verify.html", result=result):
        assert "It is loose." in report and f"False: {rows[1].statement}" in report
        assert MEANINGS["vacuous"] in report and "refuted" in report and "holds" not in report
    assert 'skipped="1"' in xml and xml.count("<skipped") == 1


def test_a_failure_shows_the_shrunk_example():
    def test(trial):
        trial.for_all(strategies.integers(0, 99), lambda n: require(n < 10, f"{n} is too large"), 50)

    failure = Claim("A", "All are small.", test).evaluate().failure
    assert failure.startswith("10 is too large\n") and "case=10" in failure


def test_an_outcome_is_a_fixed_record_of_the_evidence_and_the_time(monkeypatch):
    monkeypatch.setattr(claims, "time", SimpleNamespace(perf_counter=iter([2.0, 5.0]).__next__))
    evidence = Evidence("3 steps", "4 steps")
    outcome = Claim("A", "It is so.", lambda trial: evidence).evaluate("toy")
    assert (outcome.problem, outcome.measured, outcome.bound, outcome.seconds) == (
        "toy",
        "3 steps",
        "4 steps",
        3,
    )
    for record in (evidence, outcome):
        with pytest.raises(FrozenInstanceError):
            record.bound = "5 steps"
