"""Reads delimited tables. A damaged or ambiguous one raises an `InputError` that says what to do.

Each reader takes `(path, setting.options)`. A problem merges the matching options into its own:

    read_points          TABLE_OPTIONS
    read_regression      TARGET_OPTIONS
    read_classification  LABEL_OPTIONS
"""

from smoothcheck.formats.tables.datasets import (
    Dataset,
    read_classification,
    read_points,
    read_regression,
)
from smoothcheck.formats.tables.options import LABEL_OPTIONS, TABLE_OPTIONS, TARGET_OPTIONS

__all__ = [
    "LABEL_OPTIONS",
    "TABLE_OPTIONS",
    "TARGET_OPTIONS",
    "Dataset",
    "read_classification",
    "read_points",
    "read_regression",
]
