"""The fuzzer's throughput, as time a case: asv takes lower to be better."""

from pathlib import Path

from . import commands, installed  # noqa: TID252
from .workloads import WORKLOADS  # noqa: TID252


class Fuzz:
    """Each problem's template on one worker, at a size where the engine and the check weigh most."""

    params = (list(WORKLOADS),)
    param_names = ("problem",)
    unit = "seconds"

    def setup(self, problem: str) -> None:
        self.fuzz = installed.public("smoothcheck", "fuzz")
        self.target = commands.write_template(problem, Path.cwd())

    def track_time_a_case(self, problem: str) -> float:
        run = self.fuzz(problem, self.target, cases=1000, size=4, jobs=1, seed=0, out=Path.cwd())
        if not run.ok:
            raise RuntimeError(f"a finding in a correct variant: {run.findings}")
        return run.seconds / run.cases
