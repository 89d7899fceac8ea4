"""The options that every command takes, and where a command's output goes.

Commands import the rest of smoothcheck inside their bodies, so that `--help` stays quick.
"""

import contextlib
import os
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from smoothcheck.core.errors import InputError

if TYPE_CHECKING:
    from smoothcheck.engine.results import FuzzResult

ProblemName = Annotated[
    str, Argument(metavar="PROBLEM", help="A built-in name, or your own as file.py:name.")
]
TargetName = Annotated[
    str, Argument(metavar="TARGET", help="The variant, as file.py:function or module:function.")
]
Seed = Annotated[
    int | None, Option(min=0, metavar="N", help="Seeds every random choice.", show_default=False)
]
Jobs = Annotated[
    int | None,
    Option(min=1, metavar="N", help="Worker processes.  [default: every core]", show_default=False),
]
Sets = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="An option of the problem; see `list`.")
]
Json = Annotated[bool, Option("--json", help="Print JSON, and nothing else, on standard output.")]
Report = Annotated[Path | None, Option(metavar="F.html", help="Also write a self-contained HTML report.")]
Against = Annotated[
    str | None, Option(metavar="TARGET", help="Another implementation, whose answers must agree.")
]
Tol = Annotated[float | None, Option(metavar="T", help="The contract's tolerance; `list` shows its default.")]
Timeout = Annotated[
    float | None, Option(metavar="S", help="Any call that takes longer, set-up included, is a hang.")
]
JUnit = Annotated[Path | None, Option(metavar="F.xml", help="Also write JUnit XML.")]

_LOG_EVERY = 15.0


def options(sets: list[str] | None) -> dict[str, str]:
    """The `--set name=value` pairs."""
    pairs = [item.partition("=") for item in sets or ()]
    for name, equals, _ in pairs:
        if not equals:
            raise InputError(f"--set takes name=value, not {name!r}")
    return {name.strip(): value for name, _, value in pairs}


class Output:
    """Takes standard output for the result alone. All else that is printed goes to standard error."""

    def __init__(self, as_json: bool) -> None:
        self.as_json = as_json
        sys.stdout.flush()
        self._file = open(os.dup(1), "w", encoding=sys.stdout.encoding, errors="backslashreplace")  # noqa: SIM115
        os.dup2(2, 1)

    def show(self, data: Callable[[], Any], text: Callable[[], Any]) -> None:
        """Prints `data()` as JSON, or `text()`, which is anything that rich can print."""
        if self.as_json:
            from smoothcheck.report.data import dumps

            print(dumps(data()), file=self._file, flush=True)
            return
        from rich.console import Console
        from rich.text import Text

        piped = not self._file.isatty() and "COLUMNS" not in os.environ
        console = Console(file=self._file, highlight=False, width=160 if piped else None)
        shown = text()
        console.print(shown, soft_wrap=isinstance(shown, Text))  # A command to copy must stay on one line.

    def conclude(self, run: Callable[[], "FuzzResult"]) -> int:
        """Shows the result of `fuzz` or `replay`, even after Ctrl-C, and returns its exit code."""
        from smoothcheck.core.grades import EXIT_CODES
        from smoothcheck.engine.results import Interrupted
        from smoothcheck.report import data, fuzz_text

        try:
            result = run()
        except Interrupted as interrupt:
            result = interrupt.result
        self.show(lambda: data.of_fuzz(result), lambda: fuzz_text.render(result))
        return 130 if result.interrupted and not result.findings else EXIT_CODES[result.verdict]

    @contextlib.contextmanager
    def progress(self) -> Iterator[Callable[[str, float], None]]:
        """A bar on a terminal, and a line now and then in a log. No thread draws it: workers are forked."""
        shown = time.perf_counter()

        def every(seconds: float, show: Callable[[str, float], object]) -> Callable[[str, float], None]:
            def update(doing: str, share: float) -> None:
                nonlocal shown
                if time.perf_counter() - shown >= seconds:
                    shown = time.perf_counter()
                    show(doing, min(share, 1.0))

            return update

        if not sys.stderr.isatty():
            yield every(_LOG_EVERY, lambda doing, share: print(f"{share:4.0%}  {doing}", file=sys.stderr))
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

        columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
        with Progress(*columns, console=Console(stderr=True), auto_refresh=False, transient=True) as bar:
            task = bar.add_task("starting", total=1.0001)
            yield every(
                0.05, lambda doing, share: bar.update(task, description=doing, completed=share, refresh=True)
            )
