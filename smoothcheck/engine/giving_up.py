"""How a variant says that it has given up, which counts as declining, and the warnings that it issues."""

import sys
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

_STATUSES = frozenset(
    {"undecided", "iteration-limit", "time-limit", "node-limit", "max-iter", "max-iterations"}
)
_SCIPY_ITERATION_LIMIT = 1
_MOST_WARNINGS = 5


def has_limit_status(answer: Any) -> bool:
    """Whether the answer is a word such as "iteration-limit", or has one as its `status`."""
    status = answer.get("status") if isinstance(answer, Mapping) else getattr(answer, "status", answer)
    if isinstance(status, str):
        return "-".join(status.lower().replace("_", " ").split()).removesuffix("-reached") in _STATUSES
    return type(answer).__name__ == "OptimizeResult" and status == _SCIPY_ITERATION_LIMIT


def is_convergence_warning(category: type) -> bool:
    """scikit-learn, statsmodels and others each have their own class of this name."""
    return any(base.__name__ == "ConvergenceWarning" for base in category.__mro__)


class WarningLog:
    """Notes the warnings of one call, each place once. Use it in a `with` block."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.gave_up = False
        self._scope = warnings.catch_warnings(action="default")

    def __enter__(self) -> None:
        self._scope.__enter__()
        warnings.showwarning = self._note

    def __exit__(self, *error: Any) -> None:
        self._scope.__exit__(*error)

    def _note(
        self, message: Any, category: type[Warning], filename: str, lineno: int, *_: Any, **__: Any
    ) -> None:
        self.gave_up |= is_convergence_warning(category)
        if len(self.lines) < _MOST_WARNINGS:
            text = " ".join(str(message).split())[:300]
            self.lines.append(f"{Path(filename).name}:{lineno}: {category.__name__}: {text}")
            print(self.lines[-1], file=sys.stderr, flush=True)  # If the call never returns, this survives.
