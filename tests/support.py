"""Shared by the tests of every problem."""

from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[1]
DATA = ROOT.parent / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public instances are not beside the checkout")


def assert_catches(problem, claim_id):
    """With a fault patched in, the claim must fail by its own test, not by a stray exception."""
    claim = next(claim for claim in problem.load_claims() if claim.id == claim_id)
    outcome = claim.evaluate(problem.name)
    assert outcome.verdict == "failed", f"{claim_id} missed its seeded fault: {outcome}"
    assert not outcome.failure.startswith(("TypeError", "AttributeError", "NameError")), outcome.failure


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
