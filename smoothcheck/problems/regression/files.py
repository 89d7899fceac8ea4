"""A user's table as regression data: centred for the intercept, and answered in the file's own terms."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from smoothcheck.core.errors import InputError
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Floats, Instance, Result
from smoothcheck.formats.tables import Dataset, read_regression
from smoothcheck.problems.regression.conditioning import CONDITION
from smoothcheck.problems.regression.moves import repair


def _centre(values: Floats) -> Floats:
    """Subtracting the first row first makes a constant column exactly zero, and a large offset harmless."""
    shifted = values - values[0]
    return shifted - shifted.mean(axis=0)


@dataclass(frozen=True)
class CentredTable:
    """X and y less their means. A squared-loss fit to these is the fit with a free intercept."""

    data: Dataset
    X: Floats
    y: Floats

    @classmethod
    def read(cls, path: Path, setting: Setting) -> "CentredTable":
        data = read_regression(path, setting.options)
        if (largest := max(np.abs(data.X).max(), np.abs(data.y).max())) > 1e150:
            raise InputError(f"{path}: {largest:g} is past 1e150, the largest magnitude that can be fitted")
        return cls(data, _centre(data.X), _centre(data.y))

    def describe(self, result: Result, h: Floats, offset: float = 0.0) -> dict[str, Any]:
        """What `solve` prints for coefficients h. `offset` is any intercept fitted to the centred data."""
        data = self.data
        return {
            "status": result.status,
            "objective": result.objective,
            "steps": result.steps,
            "answer": h.tolist(),
            "intercept": float(data.y.mean() - data.X.mean(axis=0) @ h + offset),
            "columns": [data.features[j] for j in np.flatnonzero(h)],
            "target": data.target,
            "ignored": data.ignored,
        }


def read_instance(path: Path, setting: Setting) -> Instance:
    """A table's X and y as they stand, with no intercept, for a variant to meet."""
    data = read_regression(path, setting.options)
    instance = repair({"X": data.X, "y": data.y})
    if instance is None:
        raise InputError(
            f"{path}: the columns are nearly but not exactly dependent (conditioned past {CONDITION:g}), "
            "which no variant has to handle; leave some out with --set ignore="
        )
    return instance
