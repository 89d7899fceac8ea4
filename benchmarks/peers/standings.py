"""Turns the outcomes of races into rows, and judges them against their targets."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from statistics import geometric_mean

from benchmarks.peers.harness import Outcome
from benchmarks.tables import duration, figure, markdown

HEADERS = ("job", "input", "size", "ours", "fastest peer", "its time", "ratio", "target", "verdict", "note")


def _groups(outcomes: Iterable[Outcome], key: Callable[[Outcome], Hashable]) -> list[list[Outcome]]:
    groups: dict[Hashable, list[Outcome]] = {}
    for outcome in outcomes:
        groups.setdefault(key(outcome), []).append(outcome)
    return list(groups.values())


def _merge(outcomes: list[Outcome]) -> Outcome:
    """Geometric means of the times, so that their ratio is the geometric mean of the ratios."""
    raced = [outcome for outcome in outcomes if outcome.peer]
    return replace(
        outcomes[0],
        seconds=geometric_mean(outcome.seconds for outcome in raced or outcomes),
        peer=", ".join(sorted({outcome.peer for outcome in raced})) or None,
        peer_seconds=geometric_mean(outcome.peer_seconds for outcome in raced) if raced else None,
        gave_up=any(outcome.gave_up for outcome in outcomes),
        disagree=sorted({name for outcome in outcomes for name in outcome.disagree}),
        missing=sorted({name for outcome in outcomes for name in outcome.missing}),
    )


def rows(outcomes: Iterable[Outcome]) -> list[Outcome]:
    """One for each job, kind and size, then the job's mean if it has one. Each has its own target."""
    found = []
    for job in _groups(outcomes, lambda outcome: outcome.job):
        cells = [_merge(same) for same in _groups(job, lambda outcome: (outcome.kind, outcome.size))]
        if job[0].aggregate == "each":
            found += cells
        else:
            found += [replace(cell, target=cell.floor) for cell in cells]
            found.append(replace(_merge(cells), kind="all", size="geometric mean", note=""))
    return found


def ratio(row: Outcome) -> float | None:
    return row.peer_seconds / row.seconds if row.peer_seconds else None


def verdict(row: Outcome) -> str:
    if row.disagree:
        return f"DISAGREES with {', '.join(row.disagree)}"
    if (lead := ratio(row)) is None:
        return "skipped"
    if lead < 1:
        return "BEHIND"
    if row.target is None:
        return "ahead"
    return "met" if lead >= row.target else "MISSED"


def _cells(row: Outcome) -> list[str]:
    over = "> " if row.gave_up else ""
    absent = f"not installed: {', '.join(row.missing)}" if row.missing else ""
    return [
        row.job,
        row.kind,
        row.size,
        duration(row.seconds),
        row.peer or "",
        f"{over}{duration(row.peer_seconds)}" if row.peer_seconds else "",
        f"{over}{figure(lead)}x" if (lead := ratio(row)) else "",
        f"{row.target:g}x" if row.target else "",
        verdict(row),
        "; ".join(filter(None, [row.note, absent])),
    ]


def table(rows: Iterable[Outcome]) -> str:
    return markdown(HEADERS, map(_cells, rows))
