"""Pisinger's knapsack format: `n capacity`, then n lines of `profit weight`, then perhaps a known answer."""

import re
import reprlib
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from smoothcheck.core.errors import InputError
from smoothcheck.formats.tables.numerals import is_missing, is_number, parse_all
from smoothcheck.formats.tables.options import TABLE_OPTIONS, Options
from smoothcheck.formats.tables.records import DelimitedFile, Record
from smoothcheck.formats.tables.table import Column, Table

KNAPSACK_OPTIONS = {name: TABLE_OPTIONS[name] for name in ("separator", "decimal", "skip")}
_WHOLE_FLOATS = 2**53
"""Below this, every whole number is a float."""
_HEAD = "the number of items and the capacity"
_WEIGHT_FIRST = re.compile(r"w(eights?|t)?\b.*\b(p(rofits?)?|v(alues?)?)", re.IGNORECASE)


class Knapsack(NamedTuple):
    """The numbers as written: 0.1 is one tenth, so that 0.1 + 0.2 fits in 0.3."""

    profits: list[Any]
    weights: list[Any]
    capacity: Any


def _is_damaged(count: str, capacity: str) -> bool:
    """Whether two cells are more like a spoilt first line than like a title, such as "Instance 5"."""
    return is_number(count) or (is_number(capacity) and (is_missing(count) or not count.isalpha()))


def _data_records(source: DelimitedFile) -> list[Record]:
    """The rows without empty cells. Text is passed over above the first row and right below it."""
    records: list[Record] = []
    for record in source.records():
        cells = [cell for cell in record.cells if cell]
        if len(records) == 1 and not any(is_number(cell) or is_missing(cell) for cell in cells):
            if _WEIGHT_FIRST.fullmatch(" ".join(cells)):
                raise source.error(record.line, "the columns must be the profit, then the weight: swap them")
        elif records or all(map(is_number, cells)):
            records.append(Record(record.line, cells))
        elif len(cells) == 2 and _is_damaged(*cells):
            raise source.error(
                record.line, f"expected {_HEAD}; if this is a title, pass --set skip={record.line}"
            )
    return records


def _is_answer(record: Record, n: int) -> bool:
    """Whether the row is a 0/1 vector for n items."""
    marks = " ".join(record.cells).split()
    return len(marks) == n and set(marks) <= {"0", "1"}


def _require_pairs(source: DelimitedFile, records: list[Record]) -> None:
    for index, (line, cells) in enumerate(records):
        if len(cells) != 2:
            expected = "a profit and a weight" if index else _HEAD
            raise source.error(line, f"expected {expected}, but found {reprlib.repr(' '.join(cells))}")


def _as_written(cell: str, value: float) -> Any:
    """The cell's exact number. That is its float's shortest decimal, except for long whole numbers."""
    if value >= _WHOLE_FLOATS and cell.isdecimal():
        return int(Decimal(cell))
    return int(value) if value.is_integer() and value < _WHOLE_FLOATS else Fraction(repr(value))


def _count(source: DelimitedFile, head: Record) -> int:
    """The number of items. The decimal mark isn't known yet, so both are tried."""
    counts = {parse_all(head.cells[:1], mark).item() for mark in ("point", "comma")}
    whole = [count for count in counts if count.is_integer() and count >= 0]
    if not whole:
        raise source.error(head.line, f"expected {_HEAD}, but {head.cells[0]!r} is no count")
    return int(max(whole))


def _checked_records(source: DelimitedFile) -> list[Record]:
    """The first line and as many items as it promises, each of two cells."""
    if not (records := _data_records(source)):
        raise InputError(f"{source.path}: no line holds {_HEAD}")
    _require_pairs(source, records[:1])
    n, found = _count(source, records[0]), len(records) - 1
    # With two items an answer looks like a third, so it counts as one only if the count leaves it over.
    if found and _is_answer(records[-1], n) and (n != 2 or found == 3):
        records, found = records[:-1], found - 1
    _require_pairs(source, records)
    if found != n:
        promise = f"line {records[0].line} gives the number of items as {n}"
        if found < n:
            raise source.error(records[-1].line, f"the file ends after {found} items, but {promise}")
        raise source.error(records[n + 1].line, f"item {n + 1} of {found}, but {promise}")
    return records


def read_knapsack(path: Path, options: Options) -> Knapsack:
    source = DelimitedFile(path, options)
    records = _checked_records(source)
    columns = [Column(k + 1, "", [record.cells[k] for record in records]) for k in range(2)]
    table = Table(path, columns, [record.line for record in records], True, source.separator, options)
    values = table.numbers(columns)
    if (negative := values[:, 1] < 0).any():
        raise table.error(int(negative.argmax()), columns[1], "weights and the capacity must be at least 0")
    first, second = (
        [*map(_as_written, column.cells, values[:, k].tolist())] for k, column in enumerate(columns)
    )
    return Knapsack(first[1:], second[1:], second[0])


def knapsack_text(knapsack: Knapsack) -> str:
    """The file for a knapsack of floats or whole numbers."""
    profits, weights, capacity = knapsack
    rows = [(len(profits), capacity), *zip(profits, weights, strict=True)]
    return "".join(f"{first} {second}\n" for first, second in rows)
