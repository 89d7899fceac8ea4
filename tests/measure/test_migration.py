"""Folders that release 0.1.0 wrote on Python 3.11, with `SETTINGS`. `rule` had `--set strict=true`."""

import dataclasses
import json
import shutil
import sys
from pathlib import Path

import pytest

import smoothcheck
from smoothcheck.engine.loading import Named
from smoothcheck.problems import perceptron

SETTINGS = {"size": (2, 4), "sigma": (0, 0.1), "samples": 3, "search": 0, "jobs": 1}
same_bytecode = pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="the digest covers bytecode")
RUNS = [
    ("rule", ["perceptron"]),
    pytest.param("variant", ["perceptron", "stored.py:rounds"], marks=same_bytecode),
    pytest.param("problem", ["stored.py:PROBLEM"], marks=same_bytecode),
]


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "release-0.1.0", tmp_path / "copy"))


@pytest.mark.parametrize(("out", "named"), RUNS)
def test_a_released_folder_opens_whole_and_resumes(out, named):
    released = json.loads(Path(out, "measurement.json").read_text())
    stored = {path: path.read_bytes() for path in [Path(out, "run.json"), *Path(out, "cells").iterdir()]}
    now = smoothcheck.measure(*named, out=out, **SETTINGS).to_json()
    assert now["resumed"] == 4 and now.keys() >= released.keys() - {"format", "version"}
    assert [cell for cell in now["cells"] if cell["sigma"]] == [c for c in released["cells"] if c["sigma"]]
    assert all(path.read_bytes() == content for path, content in stored.items())

    Path(out, "cells", "size-4-sigma-0.0.json").unlink()
    assert [smoothcheck.measure(*named, out=out, **SETTINGS).resumed for _ in range(2)] == [3, 4]
    with pytest.raises(smoothcheck.InputError, match=r"other settings \(seed"):
        smoothcheck.measure(*named, out=out, seed=1, **SETTINGS)


@pytest.mark.parametrize(("out", "named"), RUNS[1:])
def test_it_is_refused_once_the_users_code_has_changed(out, named):
    with Path("stored.py").open("a") as file:
        file.write("LIMIT = 2\n")
    with pytest.raises(smoothcheck.InputError, match="other code"):
        smoothcheck.measure(*named, out=out, **SETTINGS)


@same_bytecode
def test_a_variant_may_call_public_functions_that_have_moved():
    result = smoothcheck.measure(
        "perceptron", "calls_solver.py:wrapper", out="moved", cost="steps", **SETTINGS
    )
    assert result.resumed == 4


@same_bytecode
def test_a_stored_worst_case_below_a_smoothed_mean_is_raised_to_it():
    released = json.loads(Path("problem/measurement.json").read_text())
    assert [cell["mean"] for cell in released["cells"]] == [1, 10, 1, 10]
    result = smoothcheck.measure("stored.py:PROBLEM", out="problem", **SETTINGS)
    assert [cell.mean for cell in result.cells] == [10] * 4


def test_options_and_families_may_come_and_go_with_the_upgrade(monkeypatch):
    old = perceptron.PROBLEM
    options = {name: option for name, option in old.options.items() if name != "strict"}
    upgraded = dataclasses.replace(
        old,
        options=options | {"new": smoothcheck.Option(int, "one that came later", 3)},
        families=[*old.families, dataclasses.replace(old.families[0], name="new")],
    )
    named = Named(upgraded, "smoothcheck.problems.perceptron:PROBLEM")
    monkeypatch.setattr(sys.modules[smoothcheck.measure.__module__], "find_problem", lambda _: named)
    result = smoothcheck.measure("perceptron", out="rule", **SETTINGS)
    assert result.resumed == 4 and "new" not in result.plan.families
    with pytest.raises(smoothcheck.InputError, match=r"other settings \(options"):
        smoothcheck.measure("perceptron", out="rule", new=4, **SETTINGS)
