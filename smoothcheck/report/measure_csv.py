"""A measurement as tidy CSV: a row for each cell, with the columns of JSON's `cells`."""

import csv
import io
from typing import Any

from smoothcheck.engine.measure.results import Measurement, record

_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def _inert(value: Any) -> Any:
    """A spreadsheet would run a name that starts like a formula. An apostrophe keeps it text."""
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA) else value


def table(measurement: Measurement) -> str:
    plan = measurement.plan
    rows = [record(cell) | {"problem": plan.problem, "cost": plan.cost} for cell in measurement.cells]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerows(rows[:1])
    writer.writerows(map(_inert, row.values()) for row in rows)
    return text.getvalue()
