"""The svmlight format, through scikit-learn's loader, with the line of whatever is wrong."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np

from smoothcheck.core.errors import InputError
from smoothcheck.formats.tables import TARGET_OPTIONS, Dataset
from smoothcheck.formats.tables.options import Options
from smoothcheck.formats.tables.records import MAX_CELLS, read_limited
from smoothcheck.formats.tables.table import Column, Table

_SUFFIXES = {".svm", ".svmlight", ".libsvm"}
_FIRST_PAIR = re.compile(r"^[ \t]*[-+.\w]+[ \t]+(qid|\d+):[-+.\deE]+(\s|$)", re.MULTILINE)


def is_svmlight(path: Path) -> bool:
    """By its suffix, or since these files often have none, by a label and an index:value near its start."""
    if path.suffix.lower() in _SUFFIXES:
        return True
    return path.is_file() and _FIRST_PAIR.search(read_limited(path), 0, 4096) is not None


def _load(path: Path, lines: dict[int, str]) -> Any:
    """The sparse matrix, by the file's own indices. The loader names no line, so halving finds it."""
    try:
        from sklearn.datasets import load_svmlight_file
    except ImportError:
        raise InputError(
            f"{path}: svmlight files need an extra: pip install 'smoothcheck[svmlight]'"
        ) from None
    try:
        return load_svmlight_file(io.BytesIO("\n".join(lines.values()).encode()), zero_based=True)[0]
    except (ValueError, OverflowError, IndexError) as error:
        numbered = list(lines.items())
        if len(numbered) > 1:
            for half in (numbered[: len(numbered) // 2], numbered[len(numbered) // 2 :]):
                _load(path, dict(half))
        cause = f"expected a numeric label and index:value pairs in ascending order ({str(error)[:120]})"
        raise InputError(f"{path}, line {numbered[0][0]}: {cause}") from None


def read_svmlight(path: Path, options: Options) -> Dataset:
    """Features count from 1, or from 0 if that index occurs."""
    if given := [name for name in TARGET_OPTIONS if options.get(name) is not None]:
        raise InputError(f"{path}: the option {given[0]} is for tables, and this is an svmlight file")
    stripped = (line.partition("#")[0].strip() for line in read_limited(path).split("\n"))
    if not (lines := {number: line for number, line in enumerate(stripped, 1) if line}):
        raise InputError(f"{path}: the file holds no rows")
    sparse, numbers = _load(path, lines), list(lines)
    if not sparse.nnz:
        raise InputError(f"{path}: no row has a feature")
    first, (rows, stop) = min(1, int(sparse.indices.min())), sparse.shape
    if rows * (stop - first) > MAX_CELLS:
        raise InputError(
            f"{path}: {rows:,} x {stop - first:,} features is past the limit of {MAX_CELLS:,} cells"
        )
    X = sparse[:, first:].toarray()
    if len(bad := np.argwhere(~np.isfinite(X))):
        row, j = bad[0]
        raise InputError(
            f"{path}, line {numbers[row]}, feature {j + first}: {X[row, j]} is not a finite number"
        )
    labels = Column(1, "", [line.split()[0] for line in lines.values()])
    y, classes = Table(path, [labels], numbers, False, " ", options).signs(labels)
    return Dataset(X, y, [f"feature {j}" for j in range(first, stop)], "label", [], classes)
