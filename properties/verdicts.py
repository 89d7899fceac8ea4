"""Runs one claim as `smoothcheck verify` does, and asserts its verdict.

Each test in this folder names a claim. The claim itself, with its strategy, call and assertion, is the
function of the same name in the problem's `claims`, where an installed smoothcheck can run it too.
"""

import os

import pytest

from smoothcheck.core.trial import evaluate
from smoothcheck.problems import built_in
from smoothcheck.report.verify_text import in_words

PROFILE = os.environ.get("SMOOTHCHECK_PROFILE", "quick")
SEED = int(os.environ.get("SMOOTHCHECK_SEED", "0"))


def assert_verdict(claim, problem, verdict):
    outcome = evaluate(claim, problem, PROFILE, SEED)
    assert outcome.verdict == verdict, outcome.failure
    assert outcome.cases > 0
    print(in_words(outcome))


def _problem_of(claim):
    return built_in(claim.test.__module__.split(".")[2])


def assert_holds(claim):
    assert_verdict(claim, _problem_of(claim), "holds")


def assert_refuted(claim):
    assert_verdict(claim, _problem_of(claim), "refuted")


def assert_vacuous(claim):
    """As in `verify`'s JUnit report, it counts as skipped once all that can fail has passed."""
    assert_verdict(claim, _problem_of(claim), "vacuous")
    pytest.skip(f"{claim.id} is vacuous: its bound says nothing at the sizes tried")
