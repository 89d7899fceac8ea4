"""Shared by the tests of every problem."""

import functools
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from smoothcheck.core.trial import evaluate

ROOT = Path(__file__).parents[1]
DATA = ROOT.parent / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public instances are not beside the checkout")


@functools.cache
def direct_imports():
    """What each module imports, inside functions too.

    grimp runs in a process of its own, since it leaves threads behind, and then no later test could fork.
    """
    code = (
        "import grimp, json; "
        "graph = grimp.build_graph('smoothcheck', include_external_packages=True, cache_dir=None); "
        "print(json.dumps({m: list(graph.find_modules_directly_imported_by(m)) for m in graph.modules}))"
    )
    return json.loads(subprocess.check_output([sys.executable, "-c", code], cwd=ROOT))


def wrapped(owner, name, change):
    """A fault that puts `change(original, *arguments)` in a function's place."""

    def seed(monkeypatch):
        original = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *arguments: change(original, *arguments))

    return seed


def replaced(owner, name, value):
    """A fault that puts `value` in an attribute's place."""
    return lambda monkeypatch: monkeypatch.setattr(owner, name, value)


def seeded_fault_tests(problem, faults):
    """The test class for a problem. `faults` maps each claim's id to a fault, or to a list of them.

    A fault is a function that patches something in with the `monkeypatch` that it is given.
    """
    cases = [
        pytest.param(claim_id, seed, id=claim_id)
        for claim_id, seeds in faults.items()
        for seed in (seeds if isinstance(seeds, list) else [seeds])
    ]

    class SeededFaults:
        @pytest.mark.parametrize(("claim_id", "seed"), cases)
        def test_the_claim_catches_its_fault(self, monkeypatch, claim_id, seed):
            """It must fail by its own test, not by a stray exception."""
            seed(monkeypatch)
            claim = next(claim for claim in problem.load_claims() if claim.id == claim_id)
            outcome = evaluate(claim, problem)
            assert outcome.verdict == "failed", f"{claim_id} missed its seeded fault: {outcome}"
            assert not outcome.failure.startswith(("TypeError", "AttributeError", "NameError")), (
                outcome.failure
            )

        def test_no_claim_lacks_a_fault(self):
            unmatched = {claim.id for claim in problem.load_claims()} ^ set(faults)
            assert not unmatched, f"claims without a fault, or faults without a claim: {sorted(unmatched)}"

    return SeededFaults


def array_forms(values):
    """The same values in each form that callers pass. They must be exact in float32."""
    import pandas as pd

    array = np.array(values)
    frozen = array.copy()
    frozen.flags.writeable = False
    forms = {
        "list": array.tolist(),
        "pandas": pd.DataFrame(array) if array.ndim == 2 else pd.Series(array),
        "float32": array.astype(np.float32),
        "fortran": np.asfortranarray(array),
        "strided": np.repeat(array, 2, axis=0)[::2],
        "read-only": frozen,
    }
    return forms | {"integer": array.astype(np.int32)} if (array == np.rint(array)).all() else forms
