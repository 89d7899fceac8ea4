"""A table's cells as numbers and as labels. Every error names its line and column."""

import re
import reprlib
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from smoothcheck.core.errors import InputError, unknown
from smoothcheck.core.types import Floats
from smoothcheck.formats.tables.numerals import is_missing, is_number, parse_all, values_by_mark
from smoothcheck.formats.tables.options import Options

LabelKey = tuple[float, str]

_AMBIGUOUS_NUMBER = re.compile(r"[-+\u2212]?[1-9]\d{0,2}([.,])\d{3}")
"""Such as 1,234, where the mark may be a decimal mark or a thousands separator."""


def normalise(text: str) -> str:
    """A name without its letter case, its spacing, and the way in which its accents are encoded."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split())


def _label_key(label: str) -> LabelKey:
    """Equal for two spellings of one class, such as 1 and +1.0, or Yes and yes. Numbers sort first."""
    if values := values_by_mark(label):
        return next(iter(values.values())), ""
    return np.inf, normalise(label)


@dataclass(frozen=True, eq=False)
class Column:
    number: int
    """Its place in the file, from 1."""
    name: str
    cells: list[str]

    @property
    def title(self) -> str:
        return self.name or f"column {self.number}"

    def __str__(self) -> str:
        return f"column {self.number}" + (f" ({reprlib.repr(self.name)})" if self.name else "")


@dataclass(frozen=True)
class Table:
    """A file's cells by column, as text, and what is needed to say where a bad one is."""

    path: Path
    columns: list[Column]
    lines: list[int]
    """The line on which each row starts."""
    has_header: bool
    separator: str
    options: Options

    def error(self, row: int, column: Column, cause: str) -> InputError:
        return InputError(f"{self.path}, line {self.lines[row]}, {column}: {cause}")

    def find(self, name: str) -> Column:
        """The column with this name, else with this name in any letter case, else with this number."""
        for matches in (
            [column for column in self.columns if column.name == name],
            [column for column in self.columns if normalise(column.title) == normalise(name)],
            [column for column in self.columns if str(column.number) == name.strip()],
        ):
            if len(matches) == 1:
                return matches[0]
            if matches:
                numbers = " and ".join(str(column.number) for column in matches)
                raise InputError(
                    f"{self.path}: columns {numbers} are named {name!r}; give the number instead"
                )
        known = [" ".join(column.name.split()) or str(column.number) for column in self.columns]
        raise InputError(f"{self.path}: {unknown('column', name, known)}")

    def numbers(self, columns: Sequence[Column]) -> Floats:
        """These columns as a matrix of finite numbers, all read with one decimal mark."""
        decimal = self.options.get("decimal") or self._infer_decimal_mark(columns)
        matrix = np.empty((len(self.lines), len(columns)))
        for j, column in enumerate(columns):
            matrix[:, j] = parse_all(column.cells, decimal)
        if (bad := np.isnan(matrix)).any():
            row, j = divmod(int(bad.argmax()), len(columns))
            raise self.error(row, columns[j], self._why_not_a_number(row, columns[j], decimal))
        return matrix

    def _infer_decimal_mark(self, columns: Sequence[Column]) -> str:
        """The mark of the first cell that is a number under only one. 1,234 and 1.234 are ambiguous."""
        ambiguous: dict[str, tuple[int, Column]] = {}
        for column in columns:
            for row, cell in enumerate(column.cells):
                if "." not in cell and "," not in cell:
                    continue
                if match := _AMBIGUOUS_NUMBER.fullmatch(cell):
                    ambiguous.setdefault(match[1], (row, column))
                elif len(values := values_by_mark(cell)) == 1:
                    return next(iter(values))
        if "," not in ambiguous and not ("." in ambiguous and self._may_group_with_points(columns)):
            return "point"
        row, column = ambiguous.get(",") or ambiguous["."]
        values = values_by_mark(column.cells[row])
        choices = " or ".join(f"{value:g} (--set decimal={mark})" for mark, value in values.items())
        raise self.error(row, column, f"{column.cells[row]!r} may mean {choices}")

    def _may_group_with_points(self, columns: Sequence[Column]) -> bool:
        """Whether 1.200 may mean 1200.

        It may between semicolons, which go with decimal commas, and never between commas. With any other
        separator it may if a column mixes cells with and without a point, as in 950 and 1.200.
        """
        if self.separator in ",;":
            return self.separator == ";"
        return any(
            any("." in cell for cell in column.cells) and any("." not in cell for cell in column.cells)
            for column in columns
        )

    def _why_not_a_number(self, row: int, column: Column, decimal: str) -> str:
        """What is wrong with a cell, and the option that is most likely to help."""
        cell, shown = column.cells[row], reprlib.repr(column.cells[row])
        if is_number(cell):
            return f"{shown} is not a number with a decimal {decimal}; use one mark, named by --set decimal="
        expected = "a finite number" if is_missing(cell) else "a number"
        cause = f"{shown} is not {expected}" if cell else "the cell is empty"
        if row == 0 and not self.has_header and not is_missing(cell) and any(map(is_number, column.cells)):
            return f"{cause}; pass --set header=true if this is the header, or --set skip={self.lines[0]}"
        if any(map(is_number, column.cells)):
            return f"{cause}; to leave the line out, pass --set skip={self.lines[row]}"
        if re.search(r"\d[\s;|]+[-+.]?\d", cell):
            return f"{cause}; if it is several cells, name what parts them with --set separator="
        as_target = ", or name the target with --set target=" if "target" in self.options else ""
        return f"{cause}; to leave the column out, pass --set ignore={column.number}{as_target}"

    def signs(self, column: Column) -> tuple[Floats, dict[str, int]]:
        """A column of labels as +1 and -1, and the sign of each class under its first spelling."""
        keys = {label: _label_key(label) for label in dict.fromkeys(column.cells)}
        spelling: dict[LabelKey, str] = {}
        for label, key in keys.items():
            if is_missing(label):
                cause = f"{label!r} marks a missing label" if label else "the label is empty"
                raise self.error(column.cells.index(label), column, cause)
            spelling.setdefault(key, label)
        if len(spelling) > 2:
            raise self._third_class_error(column, Counter(spelling[keys[label]] for label in column.cells))
        positive = self._positive_class(spelling)
        y = np.array([1.0 if keys[label] == positive else -1.0 for label in column.cells])
        return y, {spelling[key]: 1 if key == positive else -1 for key in sorted(spelling)}

    def _third_class_error(self, column: Column, counts: Counter[str]) -> InputError:
        """Points at the third most common label, taking the two commonest for the real classes."""
        first, second, third = (label for label, _ in counts.most_common(3))
        cause = (
            f"a third class, {reprlib.repr(third)}, beside {reprlib.repr(first)} and {reprlib.repr(second)}"
        )
        if len(self.columns) > 1:
            cause += "; if the label is in another column, name it with --set target="
        return self.error(column.cells.index(third), column, cause)

    def _positive_class(self, spelling: dict[LabelKey, str]) -> LabelKey | None:
        """The class that the user names, or else the last; none if the only label is a number up to 0."""
        if (named := self.options.get("positive")) is None:
            last = max(spelling)
            return None if len(spelling) == 1 and last[0] <= 0 else last
        if _label_key(named) not in spelling:
            raise InputError(f"{self.path}: {unknown('label', named, spelling.values())}")
        return _label_key(named)
