"""Checks what the user asked for, and fills in the defaults."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from smoothcheck.core.errors import InputError, unknown
from smoothcheck.core.inputs import as_count, as_items, as_list, as_number
from smoothcheck.core.options import Setting
from smoothcheck.core.problem import Problem
from smoothcheck.engine.calls import Rule
from smoothcheck.engine.loading import Named
from smoothcheck.engine.measure.context import Candidate, Context
from smoothcheck.engine.measure.costs import choose_cost
from smoothcheck.engine.measure.results import Cost, Plan
from smoothcheck.engine.saved import read_instance
from smoothcheck.engine.variant import Target, Variant

_SIZES, _SIGMAS, _SAMPLES = (8, 16, 32, 64), (0, 1e-3, 1e-2, 0.1, 1), 200
_CAPS: dict[Cost, int] = {"steps": 10**6, "lines": 5 * 10**6, "time": 0}
_MOST_SAMPLES = 10**7
_SEARCH_SECONDS = _SAMPLE_SECONDS = 12.0
"""The CPU time that all cells together get by default for each stage."""


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `smoothcheck.measure` that shape the figures, unchecked. None asks for the default."""

    targets: Sequence[Target]
    size: Any
    sigma: Any
    family: Any
    around: str | Path | None
    start: Any
    noise: str | None
    cost: str | None
    samples: int | None
    search: float | None
    search_evals: int | None
    cap: int | None
    limit: float
    options: Mapping[str, Any] | None
    seed: int


def _numbers(name: str, value: Any) -> list[Any]:
    try:
        numbers = [float(item) if isinstance(item, str) else item for item in as_items(value)]
    except ValueError:
        raise InputError(
            f"{name} takes numbers with commas between them, not {','.join(map(str, as_list(value)))!r}"
        ) from None
    return [int(item) if isinstance(item, float) and item.is_integer() else item for item in numbers]


def _targets(problem: Problem, setting: Setting, given: Sequence[Target]) -> list[Variant | Rule]:
    if not given:
        if problem.solvers:
            given = [setting.options.get(problem.solver_option) or next(iter(problem.solvers))]
        elif problem.reference:
            given = [problem.reference]
        else:
            raise InputError(f"{problem.name} has no solvers and no reference: name a TARGET to measure")
    targets: list[Variant | Rule] = []
    for target in given:
        if not isinstance(target, str) or ":" in target:
            targets.append(Variant(target, problem))
        elif target in problem.solvers:
            targets.append(Rule(target, setting))
        else:
            rules = unknown(f"{problem.name} rule", target, problem.solvers)
            raise InputError(f"{rules}. Name a variant as file.py:function")
    return targets


def _names(targets: Sequence[Variant | Rule]) -> tuple[str, ...]:
    """A name for each, numbered from the second of the same name on."""
    names = [target.name for target in targets]
    return tuple(
        f"{name} ({earlier + 1})" if (earlier := names[:place].count(name)) else name
        for place, name in enumerate(names)
    )


def _starts(problem: Problem, setting: Setting, request: Request) -> tuple[Candidate, ...]:
    if request.around is not None and (as_list(request.family) or as_list(request.start)):
        raise InputError("--around measures one instance alone: use --start to add it to the families")
    paths = [Path(path) for path in as_list(request.around or request.start)]
    return tuple(Candidate(path.name, read_instance(path, problem, setting)) for path in paths)


def _showcase_families(problem: Problem, request: Request) -> list[str]:
    """The showcase's families, if they apply: they are hard for the default rule at the default sizes."""
    chosen = (request.targets, as_list(request.size), as_list(request.family), as_list(request.start))
    if any(chosen) or problem.solver_option in (request.options or {}):
        return []
    return as_list(problem.showcase.get("family"))


def _families(problem: Problem, request: Request) -> list[str]:
    if request.around is not None:
        return []
    names = dict.fromkeys(as_items(request.family) or _showcase_families(problem, request))
    return [family.name for family in problem.choose_families(1, problem.largest, names)]


def _sizes(problem: Problem, request: Request, families: list[str], starts: Sequence[Candidate]) -> list[int]:
    own = {problem.size_of(start.centre or {}): start.origin for start in starts}
    sizes = [as_count("size", size, 1, problem.largest) for size in _numbers("size", request.size)] or list(
        own
    )
    if not sizes:
        usual = as_list(problem.showcase.get("size", _SIZES))
        sizes = [size for size in usual if any(problem.family[name].within(size, size) for name in families)]
        sizes = sizes or list(problem.family[families[0]].within(min(usual), problem.largest)[:4])
        sizes = sizes or list(problem.family[families[0]].sizes[-4:])
    for size, name in own.items():
        if size not in sizes or (not families and set(sizes) != {size}):
            raise InputError(f"{name} has size {size}, which --size does not match: leave --size out")
    for size in set(sizes) - set(own):
        problem.choose_families(size, size, families)
    return sorted(set(sizes))


def _sigma(value: Any) -> float:
    sigma = as_number("sigma", value, 0, 1e12) + 0.0  # The sum turns -0.0 into 0.0.
    if 0 < sigma < 1e-100:
        raise InputError(f"sigma must be 0 or at least 1e-100, not {sigma:g}")
    return sigma


def _search(problem: Problem, request: Request, cells: int) -> tuple[float, int]:
    """Seconds and evaluations for each cell."""
    if request.search_evals is not None:
        if request.search is not None:
            raise InputError("give --search or --search-evals, not both")
        return 0.0, as_count("search-evals", request.search_evals)
    if request.search is not None:
        return as_number("search", request.search, 0, 1e9), 0
    if request.around is not None or _showcase_families(
        problem, request
    ):  # The centre is the point of these.
        return 0.0, 0
    return round(min(1.0, _SEARCH_SECONDS / cells), 4), 0


def prepare(named: Named[Problem], request: Request) -> Context:
    problem = named.value
    setting = problem.setting(request.options)
    targets, starts = _targets(problem, setting, request.targets), _starts(problem, setting, request)
    families = _families(problem, request)
    sizes = _sizes(problem, request, families, starts)
    sigmas = sorted(
        set(map(_sigma, _numbers("sigma", request.sigma) or as_list(problem.showcase.get("sigma", _SIGMAS))))
    )
    if request.noise is not None and request.noise not in problem.noise:
        raise unknown(f"{problem.name} noise model", request.noise, problem.noise)
    cells, cost = len(sizes) * len(sigmas) * len(targets), choose_cost(request.cost, targets)
    seconds, evals = _search(problem, request, cells)
    samples = problem.showcase.get("samples", _SAMPLES) if request.samples is None else request.samples
    plan = Plan(
        problem=problem.name,
        targets=_names(targets),
        options={name: value for name, value in setting.options.items() if value is not None},
        sizes=tuple(sizes),
        sigmas=tuple(sigmas),
        families=tuple(families),
        noise=request.noise or next(iter(problem.noise)),
        cost=cost,
        samples=as_count("samples", samples, 1, _MOST_SAMPLES),
        sample_seconds=max(0.5, _SAMPLE_SECONDS / cells) if request.samples is None else None,
        search_seconds=seconds,
        search_evals=evals,
        cap=_CAPS[cost] if request.cap is None else as_count("cap", request.cap, 1),
        limit=as_number("limit", request.limit, 0.01, 1e6),
        seed=as_count("seed", request.seed, 0, 2**64),
    )
    return Context(plan, named, tuple(targets), starts)
