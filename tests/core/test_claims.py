"""The tools with which claims are tried: counts, streams, exact tests and verdicts."""

import io
from dataclasses import FrozenInstanceError
from types import SimpleNamespace

import pytest
from hypothesis import strategies
from rich.console import Console

from smoothcheck import Problem, claim, for_all, instances
from smoothcheck.core import trial as trial_module
from smoothcheck.core.claims import MEANINGS, Claim, Evidence, claims_in, require
from smoothcheck.core.errors import InputError
from smoothcheck.core.trial import FALSE_ALARM, Trial, evaluate
from smoothcheck.core.types import Result
from smoothcheck.engine.results import VerifyResult
from smoothcheck.report import junit, page, verify_text

TOY = Problem(name="toy", families={"uniform": lambda rng, n: {"values": rng.random(n)}}, check=print)


@pytest.mark.parametrize(("profile", "counts"), [("quick", (10, 10)), ("ci", (30, 30)), ("deep", (300, 77))])
def test_counts_follow_the_profile(profile, counts):
    trial = Trial(TOY, "A", profile)
    assert (trial.count(10), trial.count(10, deep=77)) == counts


def test_an_unknown_profile_is_refused():
    with pytest.raises(InputError, match="Did you mean 'quick'"):
        Trial(TOY, "A", "quik")


def test_each_claim_and_seed_has_its_own_repeatable_stream():
    def draws(name, seed):
        trial, seen = Trial(TOY, name, seed=seed), []
        trial.for_all(strategies.binary(min_size=8), seen.append, 3)
        assert trial.cases == len(seen) == 3
        return tuple(seen), trial.rng.random()

    assert draws("A", 0) == draws("A", 0)
    assert Trial(TOY, "A").rng.random() == draws("A", 0)[1]
    examples, noise = zip(draws("B", 0), *(draws("A", seed) for seed in range(30)), strict=True)
    assert len(set(examples)) == len(set(noise)) == 31


def test_the_false_alarm_rates_add_up_to_just_under_the_total():
    trial = Trial(TOY, "A")
    assert sum(trial.alpha() for _ in range(99)) / FALSE_ALARM == pytest.approx(0.99)


def test_the_binomial_tests_fail_at_the_first_count_that_is_too_unlikely():
    """Of 40 trials at 1/4, 28 or more succeed with chance 2.9e-9, and 27 or more with 1.9e-8."""
    for hits in (0, 27):
        Trial(TOY, "A").at_most(hits, 40, 0.25, "a hit")
        Trial(TOY, "A").at_least(40 - hits, 40, 0.75, "a miss")
    with pytest.raises(AssertionError, match=r"a hit in 28 of 40 samples: more than 0\.25 allows"):
        Trial(TOY, "A").at_most(28, 40, 0.25, "a hit")
    with pytest.raises(AssertionError, match=r"not \(a miss\) in 28 of 40"):
        Trial(TOY, "A").at_least(12, 40, 0.75, "a miss")


def test_a_bound_that_says_nothing_cannot_fail_and_an_impossible_event_always_does():
    trial = Trial(TOY, "A")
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
    outcome = evaluate(Claim("A", "It is so.", test, refutes=refutes), TOY)
    assert (outcome.verdict, outcome.failure) == (verdict, failure)


@pytest.mark.parametrize(
    ("samples", "bound", "verdict"), [(40, 1.0, "vacuous"), (27, 0.5, "vacuous"), (28, 0.5, "holds")]
)
def test_a_statistical_test_that_could_not_fail_is_vacuous(samples, bound, verdict):
    """The first test's false-alarm rate, 5e-9, lies between 2^-27 and 2^-28."""
    rare = Claim("A", "It is rare.", lambda trial: trial.at_most(0, samples, bound, "a hit"))
    assert evaluate(rare, TOY).verdict == verdict


def test_a_few_fallbacks_are_counted_and_many_are_named():
    quick, slow = (Result(None, "optimal", 0, 0, path=path) for path in ("quick", "slow"))
    assert Trial(TOY, "A").answered_by("quick", [quick] * 28 + [slow] * 2, "toys") == 2
    with pytest.raises(AssertionError, match="on toys, slow stands in for quick in 20 of 30"):
        Trial(TOY, "A").answered_by("quick", [quick] * 10 + [slow] * 20, "toys")


def test_every_report_gives_the_same_verdict_and_words(tmp_path):
    rows = [
        evaluate(Claim("A", "It is loose.", lambda trial: Evidence(vacuous=True)), TOY),
        evaluate(Claim("B", "It is so. " * 20 + "Really.", lambda trial: None, refutes=True), TOY),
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

    failure = evaluate(Claim("A", "All are small.", test), TOY).failure
    assert failure.startswith("10 is too large\n") and "case=10" in failure


def test_an_outcome_is_a_fixed_record_of_the_evidence_and_the_time(monkeypatch):
    monkeypatch.setattr(trial_module, "time", SimpleNamespace(perf_counter=iter([2.0, 5.0]).__next__))
    evidence = Evidence("3 steps", "4 steps")
    outcome = evaluate(Claim("A", "It is so.", lambda trial: evidence), TOY)
    assert (outcome.problem, outcome.measured, outcome.bound, outcome.seconds) == (
        "toy",
        "3 steps",
        "4 steps",
        3,
    )
    for record in (evidence, outcome):
        with pytest.raises(FrozenInstanceError):
            record.bound = "5 steps"


def test_the_docstring_gives_the_statement_and_the_note():
    @claim("A1", source="Folklore", refutes=True)
    def sums_are_exact(trial):
        """Floats add
        without error.

        They round,
        by half a unit at most.
        """

    assert (sums_are_exact.id, sums_are_exact.source, sums_are_exact.refutes) == ("A1", "Folklore", True)
    assert sums_are_exact.statement == "Floats add without error"
    assert sums_are_exact.note == "They round, by half a unit at most."


def test_a_claim_draws_the_instances_of_its_own_problem_and_shrinks_them():
    @claim("short")
    @for_all(instance=instances(size=(1, 30)), cases=50)
    def inputs_are_short(instance):
        require(len(instance["values"]) < 4, f"{len(instance['values'])} values")

    assert evaluate(inputs_are_short, TOY).failure.startswith("4 values")


def test_the_tightest_evidence_is_shown_and_one_telling_case_is_enough():
    @claim("bounded")
    @for_all(n=strategies.integers(0, 9))
    def digits_are_bounded(n, trial):
        return Evidence(f"{n} in {trial.profile}", "9", vacuous=n > 5, tightness=n / 9)

    outcome = evaluate(digits_are_bounded, TOY)
    assert (outcome.verdict, outcome.measured, outcome.cases) == ("holds", "5 in quick", 10)


def test_numbered_claims_come_first_and_in_order():
    module = SimpleNamespace(**{id: Claim(id, "It is so", print) for id in ("z", "A10", "b", "A2")}, other=1)
    assert [found.id for found in claims_in(module)] == ["A2", "A10", "z", "b"]
