"""The fuzzer's throughput, as time a case: asv takes lower to be better."""

import functools
from pathlib import Path

from . import installed  # noqa: TID252
from .workloads import WORKLOADS  # noqa: TID252

SIZE = 6
_VARIANT = """
from smoothcheck.problems import built_in

problem = built_in({problem!r})
solver, setting = next(iter(problem.solvers.values())), problem.setting()

def solve({inputs}):
    return solver(locals(), setting).answer
"""


class Fuzz:
    """Small cases on one worker. The variant is the jitted solver, so the engine and the check weigh most."""

    params = (list(WORKLOADS),)
    param_names = ("problem",)
    unit = "seconds"

    def setup(self, problem: str) -> None:
        fuzz, contract = installed.public("smoothcheck", "fuzz"), installed.of_problem(problem, "PROBLEM")
        inputs = ", ".join(name for name in contract.input_names if name not in contract.derived)
        Path("variant.py").write_text(_VARIANT.format(problem=problem, inputs=inputs), encoding="utf-8")
        # Naming a family turns the local searches off, which would drift to cases that time the solver alone.
        family = contract.choose_families(SIZE, SIZE)[0].name
        self.fuzz = functools.partial(
            fuzz, problem, "variant.py:solve", family=family, cases=1000, size=SIZE, jobs=1, seed=0
        )

    def track_time_a_case(self, problem: str) -> float:
        """The better of two runs, since the first may compile."""
        runs = [self.fuzz(), self.fuzz()]
        if not runs[0].ok:
            raise RuntimeError(f"a finding in the built-in solver: {runs[0].findings}")
        return min(run.seconds / run.cases for run in runs)
