"""`solve` and `--around` on a user's table or svmlight file."""

from pathlib import Path
from typing import Any

import numpy as np

from smoothcheck.core.errors import InputError
from smoothcheck.core.noise import in_range
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Instance
from smoothcheck.formats.svmlight import is_svmlight, read_svmlight
from smoothcheck.formats.tables import Dataset, read_classification
from smoothcheck.problems.perceptron.contract.margins import best_separator, unit
from smoothcheck.problems.perceptron.files.standardise import Standardised
from smoothcheck.problems.perceptron.solver import solve
from smoothcheck.problems.perceptron.types import LARGEST_ENTRY, LEAST_MARGIN

_UPDATES = 100_000
_ENTRIES_SCANNED = 2 * 10**9


def _load(path: Path, setting: Setting) -> tuple[Dataset, Standardised]:
    dataset = (read_svmlight if is_svmlight(path) else read_classification)(path, setting.options)
    if (huge := np.abs(dataset.X).max(axis=0) > LARGEST_ENTRY).any():
        name = dataset.features[huge.argmax()]
        raise InputError(f"{path}: {name} has a value past the limit of {LARGEST_ENTRY:g} in magnitude")
    return dataset, Standardised(dataset.X, dataset.y)


def _default_cap(data: Standardised, rule: str) -> int:
    """The updates after which the exact search takes over. `first` and `worst` may scan all rows for each."""
    return _UPDATES if rule == "cyclic" else min(_UPDATES, _ENTRIES_SCANNED // data.Z.size)


def solve_file(path: Path, setting: Setting, seed: int) -> dict[str, Any]:
    """The perceptron on the standardised table; where it doesn't finish, a certificate either way."""
    from smoothcheck.problems.perceptron.files import certificate  # It imports FLINT, which is slow.

    dataset, data = _load(path, setting)
    rule, cap = setting.options["rule"], setting.options["max_updates"]
    run = solve(
        unit(data.rows), data.y, rule=rule, max_updates=_default_cap(data, rule) if cap is None else cap
    )
    plane = data.separator(run.answer)
    return certificate.as_report(plane or certificate.settle(data)) | {
        "steps": run.steps,
        "method": "perceptron" if plane else "nearest point",
        "features": dataset.features,
        "target": dataset.target,
        "classes": dataset.classes,
        "ignored": dataset.ignored,
    }


def read(path: Path, setting: Setting) -> Instance:
    """The standardised table with its intercept column, at unit length."""
    _, data = _load(path, setting)
    X = in_range(unit(data.rows))
    if (separator := best_separator(X * data.y[:, None])) is None:
        raise InputError(f"{path}: the classes are not separable with a margin of {LEAST_MARGIN:g} or more")
    return {"X": X, "y": data.y, "separator": separator}
