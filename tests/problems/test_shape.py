"""Every built-in problem has the same files, and each file has the same job in all of them."""

import importlib

import pytest

from smoothcheck.problems import BUILT_IN, built_in
from tests.support import ROOT, direct_imports

pytestmark = pytest.mark.parametrize("name", BUILT_IN)

FILES = {"__init__.py", "problem.py", "template.py"}
FOLDERS = {"kernels"}
MODULES = {
    "types",
    "reference",
    "solver",
    "families",
    "moves",
    "contract",
    "claims",
    "files",
    "plot",
}
"""One that outgrows a file becomes a folder of the same name."""
EXTRAS = {"smooth-round": {"recovery.py"}}
"""The one exception: users import the recovery experiment from there, as docs/recovery.md shows."""
SHARED_INPUT = {"smooth-round": "smoothcheck.problems.smooth_round.solver.smoothing"}
"""It draws the program that both searches are given, with a box around the jitted LASSO's answer."""


def package(name):
    return f"smoothcheck.problems.{name.replace('-', '_')}"


def folder(name):
    return ROOT / package(name).replace(".", "/")


def within(module, parent):
    return f"{module}.".startswith(f"{parent}.")


def upstream(parent):
    """All that a module, or any module of a package, imports from outside it, however indirectly."""
    imports, found = direct_imports(), set()
    queue = [module for module in imports if within(module, parent)]
    while queue:
        fresh = set(imports[queue.pop()]) - found
        found |= fresh
        queue += fresh
    return {module for module in found if not within(module, parent)}


def test_it_has_the_common_files_and_no_others(name):
    entries = {file.relative_to(folder(name)).parts[0] for file in folder(name).rglob("*.py")}
    entries -= EXTRAS.get(name, set())
    assert entries >= FILES | FOLDERS
    assert {entry.removesuffix(".py") for entry in entries - FILES - FOLDERS} == MODULES


def test_each_part_comes_from_the_file_of_that_name(name):
    public, problem = importlib.import_module(package(name)), built_in(name)
    homes = [
        ("solver", public.solve), ("reference", public.reference), ("contract", problem.check),
        ("moves", problem.repair), ("files", problem.solve_file), ("files", problem.read),
        ("plot", problem.draw), *(("moves", noise) for noise in problem.noise.values()),
        *(("claims", claim.test) for claim in problem.load_claims()),
    ]  # fmt: skip
    for file, function in homes:
        shared = f"smoothcheck.problems.regression.{file}"
        assert within(function.__module__, f"{package(name)}.{file}") or function.__module__ == shared, (
            function
        )
    assert problem.template == (folder(name) / "template.py").read_text(encoding="utf-8")


def test_only_the_kernels_are_compiled(name):
    compilers = {"smoothcheck.core.jit", "numba"}
    compiled = {module for module, imported in direct_imports().items() if compilers & set(imported)}
    own = {module for module in compiled if within(module, package(name))}
    assert own and all(within(module, f"{package(name)}.kernels") for module in own)


def test_the_reference_imports_no_solver_code(name):
    """A reference is evidence for the jitted code only if a bug can't be in both."""
    reference = f"{package(name)}.reference"
    used = upstream(reference)
    assert not any(within(module, f"{package(name)}.kernels") for module in used)
    if shared := SHARED_INPUT.get(name):
        used -= {shared, *upstream(shared)}
    allowed = (f"{package(name)}.types", "smoothcheck.problems.regression")
    for module in used - {"smoothcheck.problems"}:
        assert not within(module, "smoothcheck.problems") or any(within(module, a) for a in allowed), module
    assert "numba" not in used


def test_every_import_is_one_that_the_cycle_check_sees(name):
    assert not [file for file in folder(name).rglob("*.py") if "importlib" in file.read_text("utf-8")]
