"""The tools with which claims are tried: counts, streams, exact tests and verdicts."""

from dataclasses import FrozenInstanceError
from types import SimpleNamespace

import pytest
from hypothesis import strategies

from smoothcheck.core import claims
from smoothcheck.core.claims import FALSE_ALARM, Claim, Evidence, Trial, require
from smoothcheck.core.errors import InputError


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
