"""A reference is evidence for the jitted code only if a bug can't be in both."""

import ast

import pytest

from smoothcheck.problems import BUILT_IN
from tests.support import ROOT

PACKAGE = "smoothcheck.problems."
SHARED = {
    "two-opt": {"interface"},
    "perceptron": {"call"},
    "lp": {"solution"},
    "lasso": {"inputs"},
    "best-subset": {"inputs"},
    "smooth-round": {"program"},
    "knapsack": {"items"},
    "ilp": {"program", "tree"},
}
"""All that a reference may import from any problem: the inputs, their checks and limits, and the result."""


def imported(module):
    """The modules of problems that this one imports, at any depth and also inside functions."""
    path = ROOT / f"{module.replace('.', '/')}.py"
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))) if path.is_file() else ():
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else [node.module]
            for name in names:
                if f"{name}.".startswith(PACKAGE):
                    yield from (name, *imported(name))


@pytest.mark.parametrize("problem", BUILT_IN)
def test_the_reference_imports_no_solver_code(problem):
    folder = PACKAGE + problem.replace("-", "_")
    assert set(imported(f"{folder}.reference")) == {f"{folder}.{name}" for name in SHARED[problem]}
