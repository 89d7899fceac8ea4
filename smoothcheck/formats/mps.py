"""Linear and mixed-integer models, read from MPS and LP files and written as MPS.

HiGHS parses the files. It skips some things that it doesn't understand, with or without a warning.
That would change the model, so this module corrects each such case or refuses the file.
"""

import math
import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smoothcheck.core.errors import InputError
from smoothcheck.core.types import Floats
from smoothcheck.formats.text import read_text

MAX_ENTRIES = 50_000_000
"""The most rows times columns that a file may have: the matrix is held dense."""

_BY_LINE = re.IGNORECASE | re.MULTILINE
_HARMLESS_WARNING = re.compile(
    r"with spaces|fixed format|appears more than once|inconsistent bounds", re.IGNORECASE
)
_SENSE = re.compile(r"^(?:OBJSENSE\s+|\*SENSE:)(MAX|MIN)", _BY_LINE)
_VALUELESS_BOUNDS = {"FR", "MI", "PL", "BV"}
_SMALLEST_ENTRY = 1e-12
"""HiGHS drops entries below a threshold, and this is the lowest that it accepts."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Model:
    """Optimise costs.x + constant, with row_lower <= matrix x <= row_upper and lower <= x <= upper.

    An absent bound is infinite.
    """

    matrix: Floats
    row_lower: Floats
    row_upper: Floats
    lower: Floats
    upper: Floats
    costs: Floats
    constant: float = 0.0
    maximise: bool = False
    integer: NDArray[np.bool_] | None = None
    """Which columns must be whole; None for none. `read` always gives an array."""
    row_names: Sequence[str] = ()
    column_names: Sequence[str] = ()


def read(path: Path) -> Model:
    """The model in an MPS (free or fixed) or CPLEX LP file. The content tells which, not the name."""
    text = read_text(path)
    is_mps = bool(re.search(r"^\s*ROWS\s*$", text, _BY_LINE)) or bool(re.match(r"NAME\b", text))
    end = "ENDATA" if is_mps else "End"
    if not re.search(rf"^\s*{end}\b", text, _BY_LINE):
        raise InputError(f"{path}: no {end} line: the file is truncated, or not in MPS or CPLEX LP format")
    lp, fixed_format = _parse_with_highs(path, text, ".mps" if is_mps else ".lp")
    maximise = lp.sense_.name == "kMaximize"
    if is_mps:
        _refuse_skipped_lines(path, text, fixed_format)
        # HiGHS misses "OBJSENSE MAXIMIZE" on one line, and the comment in which PuLP states the sense.
        if senses := _SENSE.findall(text):
            maximise = senses[-1].upper() == "MAX"
    return _from_highs(path, lp, maximise)


def _parse_with_highs(path: Path, text: str, suffix: str) -> tuple[Any, bool]:
    """HiGHS's reading of the text, and whether it took it for fixed-format MPS."""
    import highspy

    highs, log = highspy.Highs(), []
    highs.setOptionValue("log_to_console", False)
    highs.setOptionValue("small_matrix_value", _SMALLEST_ENTRY)
    highs.setOptionValue("large_matrix_value", math.inf)
    highs.cbLogging.subscribe(lambda event: log.append(event.message))
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "model" + suffix)
        copy.write_text(text, encoding="utf-8")
        try:
            failed = highs.readModel(str(copy)) == highspy.HighsStatus.kError
        except UnicodeDecodeError:  # HiGHS's message quotes only some bytes of a character.
            failed = True
    complaints = [entry for entry in log if entry.startswith(("ERROR", "WARNING"))]
    harmful = [entry for entry in complaints if not _HARMLESS_WARNING.search(entry)]
    if failed or harmful:
        complaint = next(iter(complaints if failed else harmful), "ERROR: cannot be parsed")
        line = re.search(r"--> .*:(\d+):\d+", complaint)
        cause = complaint.splitlines()[0].partition(":")[2].strip().replace(str(copy), "the file")
        cause = re.sub(r'interprets ".*" as (\w+) with spaces', r"names an unknown \1", cause)
        cause = cause.replace("is ignored", "is not supported").removesuffix(": ignored")
        place = f"{path}, line {line[1]}" if line else str(path)
        raise InputError(f"{place}: {cause}")
    if highs.getHessianNumNz():
        raise InputError(f"{path}: the objective is quadratic; only linear models are read")
    return highs.getLp(), any("fixed format" in entry for entry in complaints)


def _data_lines(text: str) -> Iterator[tuple[int, str, list[str]]]:
    """The number, section and fields of each data line of an MPS file."""
    section = ""
    for number, line in enumerate(text.split("\n"), 1):
        fields = line.split()
        if not fields or line.startswith("*"):
            continue
        if fields[0].upper() == "OBJNAME":
            yield number, "OBJNAME", fields
        elif len(fields) == 1 or (not line[0].isspace() and fields[0] in ("QSECTION", "QCMATRIX")):
            section = fields[0].upper()
        else:
            yield number, section, fields


def _refuse_skipped_lines(path: Path, text: str, fixed_format: bool) -> None:
    """Raises `InputError` for a line that HiGHS skips without a warning.

    Fixed-format names may hold spaces, so those lines can't be split, and only OBJNAME is looked for.
    """
    columns: set[str] = set()
    set_names: dict[str, str] = {}
    for number, section, fields in _data_lines(text):
        cause = ""
        if section == "OBJNAME":
            cause = "OBJNAME is not supported: make the objective the first N row"
        elif fixed_format:
            continue
        elif section == "COLUMNS":
            columns.add(fields[0])
            if len(fields) % 2 == 0:
                cause = f"row {fields[-1]!r} has no value"
        elif section in ("RHS", "RANGES") and len(fields) % 2:
            if set_names.setdefault(section, fields[0]) != fields[0]:
                cause = f"a second {section} set, {fields[0]!r}, or a missing value: keep one set"
        elif section == "BOUNDS":
            named = fields[1:3] if fields[0].upper() in _VALUELESS_BOUNDS else fields[-2:]
            if columns.isdisjoint(named):
                cause = "a bound on a column that COLUMNS doesn't list"
        if cause:
            raise InputError(f"{path}, line {number}: {cause}")


def _from_highs(path: Path, lp: Any, maximise: bool) -> Model:
    """HiGHS's model with a dense matrix, unless it is too large or has something unsupported."""
    rows, columns = lp.num_row_, lp.num_col_
    if columns == 0:
        raise InputError(f"{path}: the model has no variables")
    if rows * columns > MAX_ENTRIES:
        raise InputError(f"{path}: {rows:,} rows by {columns:,} columns is over {MAX_ENTRIES:,} entries")
    names, kinds = lp.col_names_, [kind.name for kind in lp.integrality_] or ["kContinuous"] * columns
    costs = np.array(lp.col_cost_, dtype=np.float64)
    for name, kind, cost in zip(names, kinds, costs, strict=True):
        if kind.startswith("kSemi"):
            raise InputError(f"{path}: variable {name!r} is semi-continuous, which is not supported")
        if not math.isfinite(cost):
            raise InputError(f"{path}: variable {name!r} has an infinite cost")
    sparse, matrix = lp.a_matrix_, np.zeros((rows, columns))
    matrix[sparse.index_, np.repeat(np.arange(columns), np.diff(sparse.start_))] = sparse.value_
    return Model(
        matrix=matrix,
        row_lower=np.array(lp.row_lower_, dtype=np.float64),
        row_upper=np.array(lp.row_upper_, dtype=np.float64),
        lower=np.array(lp.col_lower_, dtype=np.float64),
        upper=np.array(lp.col_upper_, dtype=np.float64),
        costs=costs,
        constant=lp.offset_,
        maximise=maximise,
        integer=np.array(kinds) != "kContinuous",
        row_names=lp.row_names_,
        column_names=names,
    )


def text(model: Model, name: str = "smoothcheck") -> str:
    """The model as free-format MPS, with every float exact to the bit.

    A row with two different bounds becomes two rows, because RANGES would round their difference.
    """
    count, width = model.matrix.shape
    columns = _writable_names(model.column_names, "x", width)
    rows = list(_rows_to_write(model, _writable_names(model.row_names, "r", count)))
    lines = [f"NAME {name}", *(["OBJSENSE", "    MAX"] if model.maximise else []), "ROWS", " N  objective"]
    lines += [f" {kind}  {row}" for row, kind, _, _ in rows]
    lines.append("COLUMNS")
    for j, column in enumerate(columns):
        values = model.matrix[:, j].tolist()
        entries = [f"    {column}  objective  {float(model.costs[j])!r}"]
        entries += [f"    {column}  {row}  {float(values[i])!r}" for row, _, i, _ in rows if values[i]]
        if model.integer is not None and model.integer[j]:
            entries = ["    MARKER  'MARKER'  'INTORG'", *entries, "    MARKER  'MARKER'  'INTEND'"]
        lines += entries
    lines.append("RHS")
    if model.constant:
        lines.append(f"    rhs  objective  {-float(model.constant)!r}")
    lines += [f"    rhs  {row}  {side!r}" for row, _, _, side in rows if side]
    lines.append("BOUNDS")
    for column, low, high in zip(columns, model.lower, model.upper, strict=True):
        lines += _bound_lines(column, float(low), float(high))
    return "\n".join([*lines, "ENDATA", ""])


def _writable_names(names: Sequence[str], prefix: str, count: int) -> Sequence[str]:
    """The given names if free-format MPS can hold them all, else numbered ones."""
    writable = len(set(names) - {"objective"}) == count and all(len(name.split()) == 1 for name in names)
    return names if writable else [f"{prefix}{i}" for i in range(count)]


def _rows_to_write(model: Model, names: Sequence[str]) -> Iterator[tuple[str, str, int, float]]:
    """The name, type, index in the matrix and right-hand side of each row to write."""
    for i, name in enumerate(names):
        low, high = float(model.row_lower[i]), float(model.row_upper[i])
        if low == high:
            yield name, "E", i, high
            continue
        if high < math.inf:
            yield name, "L", i, high
        if low > -math.inf:
            yield (f"{name}.lower" if high < math.inf else name), "G", i, low


def _bound_lines(column: str, low: float, high: float) -> list[str]:
    """Both bounds are always stated: readers differ on the defaults of integer and negative columns."""
    if (low, high) == (-math.inf, math.inf):
        return [f" FR bound  {column}"]
    return [
        f" LO bound  {column}  {low!r}" if low > -math.inf else f" MI bound  {column}",
        f" UP bound  {column}  {high!r}" if high < math.inf else f" PL bound  {column}",
    ]
