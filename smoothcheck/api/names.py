"""Resolves what users write for a problem."""

from smoothcheck.core.errors import InputError, unknown
from smoothcheck.core.problem import Problem
from smoothcheck.engine.loading import Named, load
from smoothcheck.problems import BUILT_IN, spec_of


def find_problem(problem: str | Problem) -> Named[Problem]:
    """A built-in name, `file.py:name`, `module:name`, or a `Problem` itself."""
    if isinstance(problem, Problem):
        built_in = problem.name in BUILT_IN and find_problem(problem.name).value is problem
        return Named(problem, spec_of(problem.name) if built_in else None)
    if not isinstance(problem, str):
        raise InputError(f"the problem must be a name or a smoothcheck.Problem, not {problem!r}")
    if ":" not in problem and problem not in BUILT_IN:
        raise InputError(f"{unknown('problem', problem, BUILT_IN)}, or name your own as file.py:name")
    spec = problem if ":" in problem else spec_of(problem)
    if not isinstance(found := load(spec, "problem"), Problem):
        raise InputError(f"{problem} is a {type(found).__name__}, not a smoothcheck.Problem")
    return Named(found, spec)


def label(problem: Named[Problem]) -> str:
    """How the command line names it."""
    return problem.value.name if problem.spec in (None, spec_of(problem.value.name)) else str(problem.spec)
