"""Runs a saved finding again: the same calls and seeds, in a fresh worker."""

from smoothcheck.core.findings import Finding
from smoothcheck.engine.fuzz.pace import Pace
from smoothcheck.engine.fuzz.probe import Probe
from smoothcheck.engine.fuzz.subject import Subject
from smoothcheck.engine.saved import Saved
from smoothcheck.engine.workers.pool import Pool

_PATIENCE = 30.0


def replay(subject: Subject, saved: Saved) -> tuple[Finding | None, bool]:
    """The finding if the variant still fails in any way, and whether it skipped the input.

    Only a saved hang keeps its own limit: a mended variant may well be slower than the one that failed.
    """
    limit = saved.limit if saved.check == "hang" else max(saved.limit, _PATIENCE)
    with Pool(subject, 1) as pool:
        index, attempt = Probe(subject, pool, Pace()).fresh(saved.calls, limit)
    if (violation := attempt.violation) is None or violation.check in subject.setting.skip:
        return None, attempt.skipped
    calls = saved.calls[: index + 1]
    size = subject.problem.size_of(calls[-1].instance)
    finding = Finding(
        violation.check, violation.message, calls, size, attempt.answer, violation.evidence, limit
    )
    finding.replay = saved.path
    return finding, False
