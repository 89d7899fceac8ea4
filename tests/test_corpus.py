"""`fuzz` finds known faults, in released libraries too. `python -m benchmarks.power` runs them all."""

import pytest

import smoothcheck
from benchmarks.corpus import entries
from smoothcheck.problems import BUILT_IN


def test_the_corpus_has_both_kinds_for_every_problem():
    faulty, correct = ([entry for entry in entries() if entry.faulty is kind] for kind in (True, False))
    assert len(faulty) >= 60
    assert len(correct) >= 20
    assert {entry.problem for entry in faulty} == {entry.problem for entry in correct} == set(BUILT_IN)


@pytest.mark.parametrize(
    ("problem", "target", "check", "largest"),
    [
        ("two-opt", "corpus.two_opt:skips_closing_edge", "improving-swap", 5),
        ("two-opt", "corpus.two_opt:delta_below_zero", "hang", 5),
        ("perceptron", "corpus.perceptron:updates_within_a_margin", "norm-growth", 2),
        ("lp", "corpus.second.lp:capped_pivots", "suboptimal", 24),
        ("best-subset", "corpus.second.best_subset:ridge_jitter", "suboptimal", 2),
        ("smooth-round", "corpus.second.smooth_round:open_range", "not-optimal", 1),
        ("knapsack", "corpus.knapsack:nothing_without_room", "optimal", 1),
        ("ilp", "corpus.second.ilp:narrow_keys", "feasible", 2),
    ],
)
def test_a_fault_is_found_shrunk_drawn_and_replayed(problem, target, check, largest, tmp_path):
    options = {"family": "klee-minty-bland", "size": 20, "shrink_seconds": 1} if problem == "lp" else {}
    target, page = f"benchmarks.{target}", tmp_path / "page.html"
    result = smoothcheck.fuzz(
        problem, target, cases=2000, seed=0, jobs=1, out=tmp_path, report=page, **options
    )
    (finding,) = result.findings
    assert (finding.check, finding.size <= largest) == (check, True)
    assert "<svg" in page.read_text() and "could not be drawn" not in page.read_text()
    assert [again.check for again in smoothcheck.replay(problem, target, finding.replay).findings] == [check]


def test_single_precision_is_a_limit_and_fails_only_when_strict(tmp_path):
    target = "benchmarks.corpus.second.knapsack:single_precision"
    arguments = {"cases": 1500, "size": (1, 6), "seed": 0, "jobs": 1, "out": tmp_path}
    lenient, strict = (smoothcheck.fuzz("knapsack", target, strict=on, **arguments) for on in (False, True))
    assert (lenient.verdict, strict.verdict) == ("pass", "fail")
    assert {finding.grade for finding in lenient.limits + strict.findings} == {"limit"}
    assert lenient.limits


def test_lasso_lars_fails_on_a_tie_that_noise_hides(tmp_path):
    if pytest.importorskip("sklearn").__version__ != "1.9.1":
        pytest.skip("the fault is known in scikit-learn 1.9.1")
    target = "benchmarks.released.lasso:lasso_lars"
    (finding,) = smoothcheck.fuzz("lasso", target, cases=500, seed=0, jobs=1, out=tmp_path).findings
    assert max(finding.instance["X"].shape) <= 2
    assert finding.noise[0].survives is None
