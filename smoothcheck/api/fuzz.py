"""`smoothcheck.fuzz`, `replay` and `check`."""

import os
import secrets
import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from smoothcheck.api.names import find_problem, label
from smoothcheck.core.errors import InputError, LimitWarning, unknown
from smoothcheck.core.inputs import as_count, as_items, as_number
from smoothcheck.core.problem import Problem
from smoothcheck.core.trial import PROFILES
from smoothcheck.engine import saved
from smoothcheck.engine.fuzz.enough import MAX_SKIPPED
from smoothcheck.engine.fuzz.replay import replay as replay_one
from smoothcheck.engine.fuzz.session import SearchOptions, Session
from smoothcheck.engine.fuzz.subject import Subject
from smoothcheck.engine.fuzz.triage import SHRINK_SECONDS
from smoothcheck.engine.pytest_run import FOLDER
from smoothcheck.engine.regressions import Regressions, folders_for
from smoothcheck.engine.results import GENERAL_CHECKS, FuzzResult, Interrupted, Progress
from smoothcheck.engine.variant import Target, Variant
from smoothcheck.report import fuzz_page, fuzz_text
from smoothcheck.report import junit as junit_xml
from smoothcheck.report.destinations import JUNIT, PAGE

Names = str | Iterable[str]
SECONDS, CHECK_CASES = 10.0, 2000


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
    for name in (skips := as_items(names)):
        if problem.checks and name not in known:
            raise unknown(f"{problem.name} check", name, known)
    return skips


def _timeout(seconds: float | None) -> float | None:
    return None if seconds is None else as_number("timeout", seconds, 1e-3, 1e6)


def _conclude(result: FuzzResult, report: str | Path | None, junit: str | Path | None) -> FuzzResult:
    """Writes the reports. One that can't be written must not cost the user what was found."""
    if result.interrupted:
        result.doubts.append("it was interrupted")
    if result.findings:
        result.doubts.clear()
    for path, write in ((report, fuzz_page.write), (junit, junit_xml.write_fuzz)):
        try:
            if path:
                write(Path(path), result)
        except InputError as error:
            if result.ok and not result.limits:
                raise
            result.notes.append(str(error))
    if result.interrupted:
        raise Interrupted(result)
    return result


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
    strict: bool = False,
    timeout: float | None = None,
    max_skipped: float = MAX_SKIPPED,
    keep_going: bool = False,
    shrink_seconds: float = SHRINK_SECONDS,
    seed: int | None = None,
    jobs: int | None = None,
    out: str | Path | list[Path] = FOLDER,
    report: str | Path | None = None,
    junit: str | Path | None = None,
    retry: bool = False,
    progress: Progress = lambda *_: None,
    options: Mapping[str, Any] | None = None,
    **more_options: Any,
) -> FuzzResult:
    """Hunts for an input on which `target` breaks the problem's contract, then shrinks and saves it.

    The arguments are those of `smoothcheck fuzz`. A problem's options (`--set`) are keywords, or go in
    `options`. With `retry`, the findings saved for this variant are run first. If `out` is a list,
    they are looked for in each folder, and new ones go to the first.
    """
    if seconds is not None and cases is not None:
        raise InputError("give seconds or cases, not both")
    source = find_problem(problem)
    found, variant = source.value, Variant(target, source.value)
    options = {**(options or {}), **more_options}
    setting = found.setting(options, takes=variant.takes, tol=tol, skip=_skips(found, skip_check))
    subject = Subject(source, variant, setting, Variant(against, found) if against else None)
    sizes, only, but = _sizes(found, size), as_items(family), as_items(skip_family)
    if around is not None:
        if size is not None or only or but:
            raise InputError(
                "--around takes its size and family from the file: drop the options that choose them"
            )
        subject.around = saved.read_instance(Path(around), found, setting)
        subject.accept(subject.around)
        sizes = (found.size_of(subject.around),) * 2
    elif only and size is None:
        smallest = max(chosen.sizes[0] for chosen in found.choose_families(1, found.largest, only))
        sizes = min(sizes[0], smallest), max(sizes[1], smallest)
    folders = out if isinstance(out, list) else [Path(out)]
    if os.path.exists(folders[0]) and not folders[0].is_dir():
        raise InputError(f"{folders[0]} is not a folder: findings need one")
    PAGE.check(report)
    JUNIT.check(junit)
    plan = SearchOptions(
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
        strict=strict,
        timeout=_timeout(timeout),
        max_skipped=as_number("max_skipped", max_skipped, 0, 1),
    )
    result = _new_result(subject, plan.seed)
    regressions = Regressions(subject, folders, sizes, only, but, around, plan.timeout)
    try:
        for file in regressions.load() if retry else ():
            if file.grade == "fault" or strict:  # The search lists a limit anew if it is still there.
                replay_one(subject, file, result, plan.timeout, strict)
        if not result.findings:
            result.cases, result.skipped, result.seconds = 0, 0, 0.0
            Session(subject, plan, result, regressions.save, progress).run()
    except KeyboardInterrupt:
        result.interrupted = True
    return _conclude(result, report, junit)


def replay(
    problem: str | Problem,
    target: Target,
    *files: str | Path,
    against: Target | None = None,
    tol: float | None = None,
    timeout: float | None = None,
    report: str | Path | None = None,
    junit: str | Path | None = None,
    options: Mapping[str, Any] | None = None,
    **more_options: Any,
) -> FuzzResult:
    """Reruns saved findings bit for bit, under the settings that they were found with. Either grade fails."""
    source = find_problem(problem)
    found, variant = source.value, Variant(target, source.value)
    options = {**(options or {}), **more_options}
    subject = Subject(source, variant, found.setting(options), Variant(against, found) if against else None)
    result, asked, timeout = _new_result(subject), subject.setting.options, _timeout(timeout)
    PAGE.check(report)
    JUNIT.check(junit)
    loaded = [saved.load(Path(file), found) for file in files]
    for file in loaded:
        if file.check == "differs" and not against:
            raise InputError(f"{file.path}: it was found in a comparison; name the other side with --against")
        for name, instance in ((name, case.instance) for name in options for case in file.calls):
            if isinstance(instance.get(name), str | bool) and instance[name] != asked[name]:
                raise InputError(f"{file.path}: its input has {name} = {instance[name]}, not {asked[name]}")
    try:
        for file in loaded:
            subject.setting = found.setting(
                {**file.options, **options},
                takes=variant.takes,
                tol=file.tol if tol is None else tol,
                skip=file.skip,
            )
            replay_one(subject, file, result, timeout or file.timeout, strict=True)
    except KeyboardInterrupt:
        result.interrupted = True
    if not loaded:
        result.doubts.append("no file was given")
    return _conclude(result, report, junit)


def check(problem: str | Problem, target: Target, **arguments: Any) -> FuzzResult:
    """`fuzz` for a test: raises `AssertionError` unless the verdict is a pass, and warns once of limits.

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
        "out": folders_for(sys._getframe(1).f_globals.get("__file__")),
    }
    arguments = defaults | arguments | {budget: amount * PROFILES[profile]}
    result = fuzz(problem, target, **arguments)
    if not result.ok:
        raise AssertionError(fuzz_text.render(result).plain)
    if result.limits:
        warnings.warn(fuzz_text.render(result).plain, LimitWarning, stacklevel=2)
    return result
