"""Start-up and compile time, by the clock on the wall. asv runs each in a new, empty folder."""

import tempfile
from pathlib import Path

from . import commands, installed  # noqa: TID252
from .workloads import WORKLOADS  # noqa: TID252


class _Command:
    """Times a command after one untimed run, which fills the cache of compiled code."""

    rounds = number = 1
    warmup_time = 0
    repeat = (1, 5, 5.0)
    warm = False

    def prepare(self, arguments: tuple[str, ...]) -> None:
        installed.require("smoothcheck.__main__")
        self.arguments = arguments
        if not self.warm:
            self.time_warm()
            self.warm = True

    def time_warm(self, *_: str) -> None:
        commands.python(self.arguments, Path.cwd())


class Import(_Command):
    def setup(self) -> None:
        self.prepare(commands.IMPORT)


class Help(_Command):
    def setup(self) -> None:
        self.prepare(commands.HELP)


class Verify(_Command):
    def setup(self) -> None:
        self.prepare(commands.VERIFY)


class FirstCase(_Command):
    params = (list(WORKLOADS),)
    param_names = ("problem",)

    def setup(self, problem: str) -> None:
        self.prepare(commands.first_case(problem, commands.write_template(problem, Path.cwd())))


class Compile:
    """The first call of each of a problem's methods, with nothing cached."""

    params = (list(WORKLOADS),)
    param_names = ("problem",)
    rounds = number = repeat = min_run_count = 1
    warmup_time = 0

    def setup(self, problem: str) -> None:
        installed.of_problem(problem, "PROBLEM")

    def time_cold(self, problem: str) -> None:
        script = f"""
import sys
sys.path.append({str(Path(__file__).parents[1])!r})
from suites.workloads import WORKLOADS
for method in (workload := WORKLOADS[{problem!r}]).methods:
    workload.call(method, "jitted", "typical")()
"""
        with tempfile.TemporaryDirectory() as cache:
            commands.python(("-c", script), Path.cwd(), Path(cache))
