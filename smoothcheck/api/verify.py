"""`smoothcheck.verify`."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from smoothcheck.api.names import find_problem
from smoothcheck.core.errors import InputError, unknown
from smoothcheck.core.inputs import as_count
from smoothcheck.core.problem import Problem
from smoothcheck.engine import verify as engine
from smoothcheck.engine.results import Progress, VerifyResult
from smoothcheck.problems import BUILT_IN
from smoothcheck.report import junit as junit_xml
from smoothcheck.report import page
from smoothcheck.report.destinations import JUNIT, PAGE


def verify(
    *problems: str | Problem | Iterable[str | Problem],
    profile: str = "quick",
    seed: int = 0,
    jobs: int | None = None,
    junit: str | Path | None = None,
    report: str | Path | None = None,
    options: Mapping[str, Any] | None = None,
    progress: Progress = lambda *_: None,
) -> VerifyResult:
    """Tests every claim of the given problems, or of all the built-in ones.

    Claims choose their own parameters, so `options` reach only the test of a problem's `reference`.
    """
    names = [one for given in problems for one in ([given] if isinstance(given, str | Problem) else given)]
    found = [find_problem(name) for name in dict.fromkeys(names or BUILT_IN)]
    for problem in found:
        if not engine.claims_of(problem.value, options):
            raise InputError(f"{problem.value.name} has nothing to verify: give it `claims` or a `reference`")
    offered = dict.fromkeys(name for problem in found for name in problem.value.options)
    for name in options or {}:
        if name not in offered:
            raise unknown("option", name, offered)
    JUNIT.check(junit)
    PAGE.check(report)
    result = engine.verify(found, profile, as_count("seed", seed), jobs, options, progress)
    if junit:
        junit_xml.write_verify(Path(junit), result)
    if report:
        PAGE.write(Path(report), page.render("verify.html", result=result))
    return result
