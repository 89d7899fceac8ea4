"""Runs a saved finding again: the same calls and seeds, in a fresh worker."""

import time

from smoothcheck.engine.fuzz.hangs import UNKNOWN
from smoothcheck.engine.fuzz.probe import Probe
from smoothcheck.engine.fuzz.subject import Subject
from smoothcheck.engine.results import TIMEOUT, FuzzResult
from smoothcheck.engine.saved import Saved
from smoothcheck.engine.workers.pool import Pool

_PATIENCE = 30.0
"""For a finding that was no hang: a mended variant may well be slower than the one that failed."""


def replay(subject: Subject, saved: Saved, result: FuzzResult, timeout: float | None, strict: bool) -> None:
    """Adds to the result how the saved calls go now. With `strict`, a limit fails it too."""
    start, accepted = time.perf_counter(), subject.accepted
    if saved.around:
        subject.accept(saved.calls[-1].instance)
    with Pool(subject, 1) as pool:
        probe = Probe(subject, pool, timeout or (TIMEOUT if saved.check == "hang" else _PATIENCE))
        index, attempt = probe.fresh(saved.calls)
    subject.accepted = accepted
    result.seconds += time.perf_counter() - start
    is_ignored = attempt.violation is not None and attempt.violation.check in subject.setting.skip
    if attempt.skipped or (attempt.cut_off and is_ignored):
        result.skipped += 1
        result.doubts.append(f"{saved.path} was not judged: it was declined, given up on or cut off")
        return
    result.cases += 1
    if attempt.violation and not is_ignored:
        finding = attempt.as_finding(saved.calls[: index + 1], subject.problem)
        if attempt.cut_off and not timeout and (saved.check != "hang" or saved.kind == UNKNOWN):
            finding.why_limit = "it is not known whether it would end"
            if saved.check != "hang":
                result.doubts.append(f"{saved.path} was not judged: it was cut off")
        finding.replay = saved.path
        result.add(finding, strict)
