"""Takes each failure that a search meets, has the new ones triaged, and saves and lists the findings."""

from collections.abc import Callable, Sequence

from smoothcheck.core.adversary import Family
from smoothcheck.engine.fuzz.attempts import Attempt, Kind
from smoothcheck.engine.fuzz.batches import CallRules
from smoothcheck.engine.fuzz.hangs import UNKNOWN, HangTriage
from smoothcheck.engine.fuzz.probe import Probe
from smoothcheck.engine.fuzz.timings import SLOW
from smoothcheck.engine.fuzz.triage import Earlier, Triage
from smoothcheck.engine.results import Case, Finding, FuzzResult, Progress

_HANG = Kind("hang")


class Examiner:
    def __init__(
        self,
        probe: Probe,
        families: Sequence[Family],
        result: FuzzResult,
        save: Callable[[Finding], None],
        progress: Progress,
        *,
        strict: bool,
        shrink_seconds: float,
    ) -> None:
        self._probe, self._families, self._result, self._save = probe, families, result, save
        self._progress, self._strict, self._shrink_seconds = progress, strict, shrink_seconds
        self._known: set[tuple[Kind | None, bool]] = {
            (Kind(name), True) for name in probe.subject.setting.skip
        }
        """The kinds that need no second look, each with whether it was a fault."""
        self._slow: list[tuple[int, float]] = []
        """The size and hardness of inputs that were found to be merely slow."""

    @property
    def expects_hangs(self) -> bool:
        """A hang has been found, or the user ignores them."""
        return (_HANG, True) in self._known

    @property
    def _lists_unfinished(self) -> bool:
        return (Kind("hang", UNKNOWN), False) in self._known

    def call_rules(self) -> CallRules:
        probe, timings = self._probe, self._probe.timings
        if self.expects_hangs:
            limit = timings.ample(2**62)
        else:
            limit = max(SLOW, 3 * timings.quickest if self._lists_unfinished else 2 * timings.longest)
        return CallRules(
            limit=min(limit, probe.timeout),
            longest=timings.longest,
            set_ups=tuple(probe.set_ups),
            timeout=probe.timeout,
            known=frozenset(self._known),
            strict=self._strict,
            ordinary_only=(_HANG, False) in self._known,
        )

    def is_known(self, attempt: Attempt) -> bool:
        return attempt.is_among(self._known)

    def examine(self, case: Case, attempt: Attempt, earlier: Earlier) -> None:
        """A wrong answer, an exception or a crash."""
        if not self.is_known(attempt):
            self._run(
                Triage(self._probe, self._families, case, attempt, self._shrink_seconds), attempt, earlier
            )

    def examine_cut_off(
        self, case: Case, attempt: Attempt, earlier: Earlier, limit: float, fresh: bool
    ) -> Attempt | None:
        """How a call went that was cut off after `limit` seconds, if it ends when it is given longer.

        If it doesn't, a finding covers it. `fresh` says that it was the first call of its process.
        """
        size, hardness = self._probe.size_and_hardness(case.instance)
        probably_slow = any(size >= slow[0] and hardness >= slow[1] for slow in self._slow)
        if self.is_known(attempt) or (probably_slow and self._lists_unfinished):
            return None
        triage = HangTriage(self._probe, self._families, case, attempt, self._shrink_seconds)
        triage.cut_off_after, triage.probably_slow = limit, probably_slow
        triage.outlasted = fresh and limit >= self._probe.timeout
        self._run(triage, attempt, earlier)
        if triage.slow:
            self._slow.append(self._probe.size_and_hardness(triage.slow[0]))
        elif triage.finding and triage.finding.evidence:
            self._slow.append((size, hardness))
        if triage.finding or triage.ended is None:
            return None
        if not triage.ended.was_set_up:
            self._probe.timings.record(size, hardness, triage.ended.seconds)
        return triage.ended

    def _run(self, triage: Triage, attempt: Attempt, earlier: Earlier) -> None:
        self._progress("examining a long call" if attempt.cut_off else "examining a failure", 1)
        try:
            triage.run(earlier, self._strict)
        finally:
            if finding := triage.finding:
                self._list(finding, attempt)

    def _list(self, finding: Finding, attempt: Attempt) -> None:
        kind = Kind("hang", finding.evidence.get("kind", "")) if attempt.cut_off else attempt.kind
        if (entry := (kind, finding.grade == "fault")) in self._known:
            return
        self._known.add(entry)
        if finding.check not in self._probe.subject.setting.skip:
            finding.found_at = max(1, self._result.cases)
            self._result.add(finding, self._strict)
            self._save(finding)
