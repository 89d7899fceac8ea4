"""The properties that every problem has. Each problem's file names it, and the verdict of each claim."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings

import smoothcheck
from smoothcheck.core.claims import PROFILES
from smoothcheck.core.errors import Skip
from smoothcheck.core.noise import LARGEST, SMALLEST
from smoothcheck.engine.variant import answer_of
from smoothcheck.report.verify_text import in_words

PROFILE = os.environ.get("SMOOTHCHECK_PROFILE", "quick")
SEED = int(os.environ.get("SMOOTHCHECK_SEED", "0"))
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


class Properties:
    problem = None
    holds = refuted = vacuous = ""
    """The sources' claims by their verdict. The problem's other claims hold."""

    @property
    def verdicts(self):
        return {
            id: verdict
            for verdict in ("holds", "refuted", "vacuous")
            for id in getattr(self, verdict).split()
        }

    def test_claim(self, claim):
        """As in `verify`'s JUnit report: a vacuous claim is skipped, once all that can fail has passed."""
        outcome = claim.evaluate(self.problem.name, PROFILE, SEED)
        assert outcome.verdict == self.verdicts.get(claim.id, "holds"), outcome.failure
        assert outcome.cases > 0
        print(in_words(outcome))
        if outcome.verdict == "vacuous":
            pytest.skip(f"{claim.id} is vacuous: {outcome.meaning}")

    def test_no_claim_is_missing(self):
        ids = [claim.id for claim in self.problem.load_claims()]
        assert len(set(ids)) == len(ids)
        assert set(ids) >= {*self.verdicts, f"{self.problem.name}-agreement"}

    def test_kernels_stay_within_their_arrays(self):
        """numba reads past an array's end in silence, unless it is told to check."""
        command = [sys.executable, "-m", "smoothcheck", "verify", self.problem.name, "--json", "--jobs", "1"]
        done = subprocess.run(
            command, env=os.environ | {"NUMBA_BOUNDSCHECK": "1"}, capture_output=True, text=True
        )
        assert done.returncode in (0, 1), done.stderr
        assert [claim["failure"] for claim in json.loads(done.stdout)["claims"] if claim["failure"]] == []

    def test_families_noise_and_breeding_keep_the_input_promises(self, family):
        """A variant that meets an input outside its contract would be blamed falsely."""
        problem, rng = self.problem, np.random.default_rng(SEED)
        sizes = family.within(*problem.sizes) or family.sizes[:1]
        for size in {sizes[0], sizes[-1], *sizes[1:12:3]}:
            centre = problem.build(family.name, size, problem.setting(), rng)
            noisy = [
                problem.add_noise(centre, s, rng, model) for s in (1e-12, 0.1) for model in problem.noise
            ]
            for instance in filter(None, [centre, *noisy, problem.neighbour(centre, rng)]):
                assert problem.size_of(instance) == size
                assert_keeps_input_promises(problem, instance)

    def test_the_contract_accepts_the_solver(self, solver):
        problem, setting = self.problem, self.problem.setting()

        @seeded
        @given(problem.instances(size=(1, 12)))
        def accepted(instance):
            assert_keeps_input_promises(problem, instance)
            try:
                closeness = problem.judge(
                    instance, answer_of(problem.solvers[solver](instance, setting)), setting
                )
            except Skip:
                return
            assert 0 <= closeness <= 1

        accepted()

    def test_the_template_passes(self, tmp_path):
        (tmp_path / "mine.py").write_text(self.problem.template)
        result = smoothcheck.check(
            self.problem, f"{tmp_path}/mine.py:solve", cases=150, size=(1, 8), out=tmp_path
        )
        assert result.cases >= 150
