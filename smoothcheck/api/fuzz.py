"""`smoothcheck.fuzz`, `replay` and `check`."""

import os
import secrets
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from smoothcheck.api.names import find_problem, label
from smoothcheck.core.claims import PROFILES
from smoothcheck.core.errors import InputError, unknown
from smoothcheck.core.findings import GENERAL_CHECKS, FuzzResult, Interrupted, Progress
from smoothcheck.core.inputs import as_count, as_number
from smoothcheck.core.problem import Problem
from smoothcheck.engine import saved
from smoothcheck.engine.fuzz.replay import replay as replay_one
from smoothcheck.engine.fuzz.session import Plan, Session
from smoothcheck.engine.fuzz.subject import Subject
from smoothcheck.engine.fuzz.triage import SHRINK_SECONDS
from smoothcheck.engine.variant import Target, Variant
from smoothcheck.report import fuzz_page, fuzz_text, page

Names = str | Iterable[str]
SECONDS, CHECK_CASES, OUT = 10.0, 2000, ".smoothcheck"


def _listed(names: Names) -> list[str]:
    return [
        name.strip() for group in ([names] if isinstance(names, str) else names) for name in group.split(",")
    ]


def _sizes(problem: Problem, size: int | str | Sequence[int] | None) -> tuple[int, int]:
    if size is None:
        return problem.sizes
    try:
        ends: list[Any] = list(map(int, size.split(":"))) if isinstance(size, str) else [*size]  # type: ignore[misc]
    except (TypeError, ValueError):
        ends = [size]
    if len(ends) not in (1, 2) or any(isinstance(end, str) for end in ends) or ends[0] > ends[-1]:
        raise InputError(f"size must be N or LO:HI with LO <= HI, not {size!r}")
    return as_count("size", ends[0], 1, problem.largest), as_count("size", ends[-1], 1, problem.largest)


def _skips(problem: Problem, names: Names) -> list[str]:
    known = [*problem.checks, *GENERAL_CHECKS]
    for name in (skips := _listed(names)):
        if problem.checks and name not in known:
            raise unknown(f"{problem.name} check", name, known)
    return skips


def _new_result(subject: Subject, seed: int | None = None) -> FuzzResult:
    again = [label(subject.source), subject.variant.name]
    again += ["--against", subject.against.name] if subject.against else []
    return FuzzResult(subject.problem, subject.variant.name, subject.variant.takes, again, seed)


def fuzz(
    problem: str | Problem,
    target: Target,
    *,
    seconds: float | None = None,
    cases: int | None = None,
    size: int | str | Sequence[int] | None = None,
    family: Names = (),
    skip_family: Names = (),
    skip_check: Names = (),
    around: str | Path | None = None,
    against: Target | None = None,
    tol: float | None = None,
    keep_going: bool = False,
    shrink_seconds: float = SHRINK_SECONDS,
    seed: int | None = None,
    jobs: int | None = None,
    out: str | Path = OUT,
    report: str | Path | None = None,
    retry: bool = False,
    progress: Progress = lambda *_: None,
    options: Mapping[str, Any] | None = None,
    **more_options: Any,
) -> FuzzResult:
    """Hunts for an input on which `target` breaks the problem's contract, then shrinks and saves it.

    The arguments are those of `smoothcheck fuzz`. A problem's options (`--set`) are keywords, or go in
    `options`. With `retry`, the findings saved for this variant under these settings are run first.
    """
    if seconds is not None and cases is not None:
        raise InputError("give seconds or cases, not both")
    source = find_problem(problem)
    found, variant = source.value, Variant(target, source.value)
    options = {**(options or {}), **more_options}
    setting = found.setting(options, takes=variant.takes, tol=tol, skip=_skips(found, skip_check))
    subject = Subject(source, variant, setting, Variant(against, found) if against else None)
    sizes, only, but = _sizes(found, size), _listed(family), _listed(skip_family)
    if around is not None:
        if size is not None or only or but:
            raise InputError(
                "--around takes its size and family from the file: drop the options that choose them"
            )
        subject.centre = saved.read_instance(Path(around), found, setting)
        sizes = (found.size_of(subject.centre),) * 2
    elif only and size is None:
        smallest = max(chosen.sizes[0] for chosen in found.choose_families(1, found.largest, only))
        sizes = min(sizes[0], smallest), max(sizes[1], smallest)
    if Path(out).exists() and not Path(out).is_dir():
        raise InputError(f"{out} is not a folder: findings need one")
    if report:
        page.check_destination(Path(report))
    plan = Plan(
        families=subject.families(sizes, only, but),
        sizes=sizes,
        seed=secrets.randbelow(10**9) if seed is None else as_count("seed", seed),
        seconds=None
        if cases is not None
        else as_number("seconds", SECONDS if seconds is None else seconds, 1e-3),
        cases=None if cases is None else as_count("cases", cases, 1),
        jobs=jobs,
        keep_going=keep_going,
        shrink_seconds=as_number("shrink_seconds", shrink_seconds, 0),
        out=Path(out),
        owner=repr(
            (variant.name, variant.takes, setting.options, setting.tol, sizes, only, but, str(around))
        ),
    )
    result = _new_result(subject, plan.seed)
    try:
        if retry:
            _rerun(
                subject,
                [saved.load(path, found) for path in saved.saved_for(found, plan.out, plan.owner)],
                result,
            )
        if result.ok:
            result.cases = result.skipped = 0
            Session(subject, plan, result, progress).run()
    except KeyboardInterrupt:
        result.interrupted = True
    if report:
        page.write_page(Path(report), fuzz_page.render(result))
    if result.interrupted:
        raise Interrupted(result)
    return result


def _rerun(subject: Subject, files: Iterable[saved.Saved], result: FuzzResult) -> None:
    for file in files:
        start, (finding, skipped) = time.perf_counter(), replay_one(subject, file)
        result.seconds += time.perf_counter() - start
        result.cases += not skipped
        result.skipped += skipped
        result.findings += [finding] if finding else []


def replay(
    problem: str | Problem,
    target: Target,
    *files: str | Path,
    against: Target | None = None,
    tol: float | None = None,
    options: Mapping[str, Any] | None = None,
    **more_options: Any,
) -> FuzzResult:
    """Reruns saved findings bit for bit, under the options and the tolerance that they were found with."""
    source = find_problem(problem)
    found, variant = source.value, Variant(target, source.value)
    options = {**(options or {}), **more_options}
    subject = Subject(source, variant, found.setting(options), Variant(against, found) if against else None)
    result, asked = _new_result(subject), subject.setting.options
    for file in [saved.load(Path(file), found) for file in files]:
        if file.check == "differs" and not against:
            raise InputError(f"{file.path}: it was found in a comparison; name the other side with --against")
        for name, instance in ((name, case.instance) for name in options for case in file.calls):
            if isinstance(instance.get(name), str | bool) and instance[name] != asked[name]:
                raise InputError(f"{file.path}: its input has {name} = {instance[name]}, not {asked[name]}")
        subject.setting = found.setting(
            {**file.options, **options},
            takes=variant.takes,
            tol=file.tol if tol is None else tol,
            skip=file.skip,
        )
        _rerun(subject, [file], result)
    return result


def check(problem: str | Problem, target: Target, **arguments: Any) -> FuzzResult:
    """`fuzz` for a test: raises `AssertionError` with the shrunk case.

    By default it runs 2,000 cases from seed 0, after retrying this variant's saved findings. pytest's
    `--smoothcheck-profile` multiplies the cases or seconds; `--smoothcheck-seed` sets the default seed.
    """
    __tracebackhide__ = True
    if (profile := os.environ.get("SMOOTHCHECK_PROFILE", "quick")) not in PROFILES:
        raise unknown("profile", profile, PROFILES)
    budget = "seconds" if arguments.get("seconds") is not None else "cases"
    amount = CHECK_CASES if arguments.get(budget) is None else arguments[budget]
    defaults: dict[str, Any] = {
        "seed": int(os.environ.get("SMOOTHCHECK_SEED", 0)),
        "jobs": 1 if "PYTEST_XDIST_WORKER" in os.environ else None,
        "retry": True,
    }
    arguments = defaults | arguments | {budget: amount * PROFILES[profile]}
    result = fuzz(problem, target, **arguments)
    if not result.ok:
        raise AssertionError(fuzz_text.render(result).plain)
    return result
