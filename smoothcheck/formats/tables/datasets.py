"""Gives a table's columns their roles: index, features and target, or coordinates."""

import re
from dataclasses import dataclass
from pathlib import Path

from smoothcheck.core.errors import InputError
from smoothcheck.core.types import Floats
from smoothcheck.formats.tables.layout import read_table
from smoothcheck.formats.tables.numerals import is_missing, is_number
from smoothcheck.formats.tables.options import Options
from smoothcheck.formats.tables.table import Column, Table, normalise

_UNNAMED = re.compile(r"|unnamed: \d+(\.\d+)?|\.\.\.1")
"""No name, or what pandas and readr make of none when a file is read and saved again."""
_OLD_INDEX = re.compile(r"unnamed: 0(\.\d+)?")
"""What pandas calls an index that it saved and then read as a column."""
_INDEX_NAME = re.compile(r"#|(.+ )?id|idx|index|level 0|no\.?|nr\.?|obs|node|row|row[ .]?(names?|id|number)")
_AXES = ("x", "y", "z")
_LIKE_A_NUMBER = re.compile(r"\W*\d")
_MOST_LISTED = 9
"""The most column numbers that a message lists."""


@dataclass(frozen=True)
class Dataset:
    """Features and a target, in the file's units and order."""

    X: Floats
    y: Floats
    """The target's values; for a classification, +1 and -1."""
    features: list[str]
    """A name for each column of X: the header's, or else "column 3"."""
    target: str
    ignored: list[str]
    """The columns that were left out: a saved index, and those of the option `ignore`."""
    classes: dict[str, int] | None = None
    """For a classification, each label as the file spells it, with its sign."""


def _counts_rows(column: Column) -> bool:
    """Whether it runs 0, 1, 2, ... or 1, 2, 3, ..."""
    return any(
        all(cell.removesuffix(".0") == str(n) for n, cell in enumerate(column.cells, start))
        for start in (0, 1)
    )


def _is_text(column: Column) -> bool:
    """Whether it holds words. Numbers with units or typing errors don't count: they are errors."""
    filled = [cell for cell in column.cells if not is_missing(cell)]
    return bool(filled) and 2 * sum(bool(_LIKE_A_NUMBER.match(cell)) for cell in filled) < len(filled)


def _is_index(table: Table, column: Column, assume_index: bool) -> bool:
    """Whether a leading column is a saved index. Raises `InputError` if it could as well be data.

    With `assume_index`, a column that counts the rows or holds ids is taken for one, as suits coordinates.
    """
    name = normalise(column.name)
    if not table.has_header:
        if len(column.cells) < 3 or not _counts_rows(column):
            return False
        if assume_index:
            return True
        doubt = "counts the rows"
    elif _UNNAMED.fullmatch(name):
        if all(cell.isdecimal() or not is_number(cell) for cell in column.cells):
            return True
        doubt = "has no name"
    elif _INDEX_NAME.fullmatch(name) and len(set(column.cells)) == len(column.cells):
        if _counts_rows(column) or _is_text(column):
            return True
        if not all(cell.isdecimal() for cell in column.cells):
            return False
        if assume_index:
            return True
        doubt = "is named like an index"
    elif column.name == "X" and len(table.columns) > 2 and _counts_rows(column):
        doubt = "counts the rows, as the row names that R saves under this name do"
    else:
        return assume_index and name not in _AXES and _counts_rows(column)
    raise InputError(
        f"{table.path}: {column} {doubt}; pass --set index=true to leave it out, "
        "or --set index=false if it is data"
    )


def _ignored_by_option(table: Table) -> list[Column]:
    if not (names := table.options.get("ignore")):
        return []
    is_one_name = any(column.name == names for column in table.columns)
    return [table.find(name) for name in ([names] if is_one_name else names.split(","))]


def _data_columns(table: Table, *, coordinates: bool = False, target: Column | None = None) -> list[Column]:
    """The columns without those that the user ignores, and without a saved index."""
    ignored = _ignored_by_option(table)
    index, first = table.options.get("index"), table.columns[0]
    if index:
        ignored.append(first)
    elif index is None and first is not target and first not in ignored:
        # If only two columns are left, both are data unless the header says otherwise.
        has_spare_column = len(table.columns) - len(ignored) > 2
        assume_index = coordinates and has_spare_column
        if (has_spare_column or table.has_header) and _is_index(table, first, assume_index):
            ignored.append(first)
    # Each time that pandas reads and saves a file, the old index stays behind as one more column.
    ignored += [column for column in table.columns[1:] if _OLD_INDEX.fullmatch(normalise(column.name))]
    return [column for column in table.columns if column not in ignored or column is target]


def _features_and_target(path: Path, options: Options) -> tuple[Table, list[Column], Column]:
    """The table, its feature columns and its target column."""
    table = read_table(path, options)
    named = table.find(options["target"]) if options.get("target") else None
    columns = _data_columns(table, target=named)
    if len(columns) < 2:
        raise InputError(
            f"{path}: a feature and a target need 2 columns, not {len(columns)}; "
            "if the cells were not told apart, pass --set separator="
        )
    target = named or columns[-1]
    return table, [column for column in columns if column is not target], target


def _dataset(
    table: Table, features: list[Column], target: Column, X: Floats, y: Floats, classes: dict[str, int] | None
) -> Dataset:
    used = {*features, target}
    ignored = [column.title for column in table.columns if column not in used]
    return Dataset(X, y, [column.title for column in features], target.title, ignored, classes)


def read_regression(path: Path, options: Options) -> Dataset:
    """Numeric features and a numeric target."""
    table, features, target = _features_and_target(path, options)
    values = table.numbers([*features, target])
    return _dataset(table, features, target, values[:, :-1].copy(), values[:, -1].copy(), None)


def read_classification(path: Path, options: Options) -> Dataset:
    """Numeric features and a label of one or two classes, as text or numbers."""
    table, features, target = _features_and_target(path, options)
    X, (y, classes) = table.numbers(features), table.signs(target)
    may_be_remarks = len(classes) == 1 and not is_number(target.cells[0]) and not options.get("target")
    if may_be_remarks and len(set(features[-1].cells)) == 2:
        raise InputError(
            f"{path}: {target} holds one class only, {features[-1]} two; name the label with --set target="
        )
    return _dataset(table, features, target, X, y, classes)


def read_points(path: Path, options: Options) -> Floats:
    """An n x 2 array: the columns named x and y, or else the two that hold numbers and are no index."""
    table = read_table(path, options)
    columns = _data_columns(table, coordinates=True)
    axes = sorted((c for c in columns if normalise(c.name) in _AXES), key=lambda c: normalise(c.name))
    if [normalise(column.name) for column in axes] == ["x", "y"]:
        return table.numbers(axes)
    numeric = columns if len(columns) == 2 else [column for column in columns if not _is_text(column)]
    if len(numeric) > 2:
        numeric = [column for column in numeric if not _INDEX_NAME.fullmatch(normalise(column.name))]
    if len(numeric) > 2:
        others = ",".join(str(column.number) for column in numeric[:-2][:_MOST_LISTED])
        raise InputError(
            f"{path}: {len(numeric)} columns hold numbers, and a point has 2 coordinates; "
            f"name the others, as in --set ignore={others}"
        )
    points = table.numbers(numeric)
    if len(numeric) < 2:
        raise InputError(
            f"{path}: a point has 2 coordinates, and the table {len(numeric)}; "
            "check the options separator, index and ignore"
        )
    return points
