"""Results as the strict JSON that `--json` prints."""

import dataclasses
import json
import math
from typing import Any

from smoothcheck.engine.results import Finding, FuzzResult, VerifyResult


def _plain(item: Any) -> Any:
    """Arrays become nested lists. What JSON lacks, such as NaN, a path or a fraction, becomes text."""
    if dataclasses.is_dataclass(item) and not isinstance(item, type):
        item = {field.name: getattr(item, field.name) for field in dataclasses.fields(item)}
    if isinstance(item, tuple) and hasattr(item, "_asdict"):
        item = item._asdict()
    if isinstance(item, dict):
        return {str(key): _plain(entry) for key, entry in item.items()}
    if hasattr(item, "tolist"):
        item = item.tolist()
    if isinstance(item, list | tuple):
        return [_plain(entry) for entry in item]
    finite = isinstance(item, float) and math.isfinite(item)
    return item if item is None or finite or isinstance(item, int | str) else str(item)


def dumps(data: Any) -> str:
    return json.dumps(_plain(data), allow_nan=False)


def _finding(finding: Finding) -> dict[str, Any]:
    case = finding.calls[-1]
    return {
        "check": finding.check,
        "grade": finding.grade,
        "why_limit": finding.why_limit,
        "size": finding.size,
        "replay": finding.replay,
        "message": finding.message,
        "instance": case.instance,
        "answer": finding.answer,
        "evidence": finding.evidence,
        "warnings": finding.warnings,
        "stderr": finding.stderr,
        "calls": len(finding.calls),
        "family": case.family,
        "sigma": case.sigma,
        "found_at": finding.found_at,
        "found_size": finding.found_size,
        "shrink_seconds": finding.seconds,
        "shrink_timed_out": finding.shrink_timed_out,
        "noise": [
            {
                "model": sweep.model,
                "survives_up_to": sweep.survives.sigma if sweep.survives else None,
                "rungs": [level._asdict() for level in sweep.levels],
            }
            for sweep in finding.noise
        ],
        "exports": finding.exports,
        "unsaved": finding.unsaved,
    }


def of_fuzz(result: FuzzResult) -> dict[str, Any]:
    same = (
        "ok", "verdict", "doubts", "target", "cases", "seconds", "seed", "skipped", "unfinished", "sizes",
        "families", "most_steps", "slowest", "slow", "interrupted", "notes",
    )  # fmt: skip
    return {name: getattr(result, name) for name in same} | {
        "problem": result.problem.name,
        "findings": [_finding(finding) for finding in result.findings],
        "limits": [_finding(finding) for finding in result.limits],
    }


def of_verify(result: VerifyResult) -> dict[str, Any]:
    return {"ok": result.ok} | vars(result)
