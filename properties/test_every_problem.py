"""The properties that every built-in problem has. A new problem gets them by being listed."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings

import smoothcheck
from properties.verdicts import PROFILE, SEED, assert_verdict
from smoothcheck.core.errors import Skip
from smoothcheck.core.noise import LARGEST, SMALLEST
from smoothcheck.core.trial import PROFILES
from smoothcheck.engine.variant import answer_of
from smoothcheck.engine.verify import claims_of
from smoothcheck.problems import BUILT_IN, built_in

PROBLEMS = [built_in(name) for name in BUILT_IN]
each_problem = pytest.mark.parametrize("problem", PROBLEMS, ids=BUILT_IN)
seeded = settings(
    max_examples=40 * PROFILES[PROFILE],
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)


def assert_keeps_input_promises(problem, instance):
    for name in problem.input_names:
        value = problem.derived[name](instance) if name in problem.derived else instance[name]
        if isinstance(value, np.ndarray):
            assert value.dtype in (np.float64, np.int64), name
            assert min(value.shape) >= 1, name
        else:
            assert type(value) in (int, float, str), name
        if name not in problem.derived and not isinstance(value, str):
            magnitudes = np.abs(np.ravel(value))
            assert ((magnitudes == 0) | ((magnitudes >= SMALLEST) & (magnitudes <= LARGEST))).all(), name
    repaired = problem.repair(instance)
    assert repaired is not None
    for name in set(problem.input_names) - set(problem.derived):
        if isinstance(instance[name], str):
            assert repaired[name] == instance[name]
        else:
            np.testing.assert_allclose(repaired[name], instance[name], rtol=1e-12, err_msg=name)


def each(parameter, members):
    """Runs a test for each problem and each of its `members(problem)`, a mapping by name."""
    cases = [
        pytest.param(problem, member, id=f"{problem.name}-{name}")
        for problem in PROBLEMS
        for name, member in members(problem).items()
    ]
    return pytest.mark.parametrize(("problem", parameter), cases)


def unnamed_claims(problem):
    """Those without a test in the problem's own file here, such as that the reference keeps the contract."""
    file = Path(__file__).with_name(f"test_{problem.name.replace('-', '_')}.py")
    text = file.read_text(encoding="utf-8") if file.exists() else ""
    names = {claim: getattr(claim.test, "__name__", None) for claim in claims_of(problem)}
    return {claim.id: claim for claim, name in names.items() if f"def test_{name}(" not in text}


@each("claim", unnamed_claims)
def test_no_claim_goes_untested(problem, claim):
    assert_verdict(claim, problem, "refuted" if claim.refutes else "holds")


@each_problem
def test_claims_have_distinct_ids_and_compare_the_solver_with_the_reference(problem):
    ids = [claim.id for claim in claims_of(problem)]
    assert len(set(ids)) == len(ids)
    assert {f"{problem.name}-agreement", f"{problem.name}-reference"} <= set(ids)


@each_problem
def test_kernels_stay_within_their_arrays(problem):
    """numba reads past an array's end in silence, unless it is told to check."""
    command = [sys.executable, "-m", "smoothcheck", "verify", problem.name, "--json", "--jobs", "1"]
    done = subprocess.run(
        command, env=os.environ | {"NUMBA_BOUNDSCHECK": "1"}, capture_output=True, text=True
    )
    assert done.returncode in (0, 1), done.stderr
    assert [claim["failure"] for claim in json.loads(done.stdout)["claims"] if claim["failure"]] == []


@each("family", lambda problem: problem.family)
def test_families_noise_and_moves_keep_the_input_promises(problem, family):
    """A variant that meets an input outside its contract would be blamed falsely."""
    rng = np.random.default_rng(SEED)
    sizes = family.within(*problem.sizes) or family.sizes[:1]
    for size in {sizes[0], sizes[-1], *sizes[1:12:3]}:
        start = problem.build(family.name, size, problem.setting(), rng)
        noisy = [problem.add_noise(start, s, rng, model) for s in (1e-12, 0.1) for model in problem.noise]
        for instance in filter(None, [start, *noisy, problem.neighbour(start, rng)]):
            assert problem.size_of(instance) == size
            assert_keeps_input_promises(problem, instance)


@each("solver", lambda problem: problem.solvers)
def test_the_contract_accepts_the_solver(problem, solver):
    setting = problem.setting()

    @seeded
    @given(problem.instances(size=(1, 12)))
    def accepted(instance):
        assert_keeps_input_promises(problem, instance)
        try:
            closeness = problem.judge(instance, answer_of(solver(instance, setting)), setting)
        except Skip:
            return
        assert 0 <= closeness <= 1

    accepted()


@each_problem
def test_the_template_passes(problem, tmp_path):
    (tmp_path / "mine.py").write_text(problem.template)
    result = smoothcheck.check(problem, f"{tmp_path}/mine.py:solve", cases=150, size=(1, 8), out=tmp_path)
    assert result.cases >= 150


@each_problem
@pytest.mark.parametrize("text", ["", "nan\n", "no numbers here\n"], ids=["empty", "nan", "words"])
def test_a_file_without_an_instance_is_refused(problem, text, tmp_path):
    """Unchecked, a kernel would read past the end of an empty array, and call the result optimal."""
    (path := tmp_path / "input.txt").write_text(text)
    with pytest.raises(smoothcheck.InputError):
        problem.solve_file(path, problem.setting(), 0)
    with pytest.raises(smoothcheck.InputError):
        problem.read(path, problem.setting())
