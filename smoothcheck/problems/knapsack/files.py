"""Pisinger's format: `n capacity`, then n lines of `profit weight`, then perhaps a known answer."""

import math
import re
import reprlib
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from smoothcheck.core.errors import InputError
from smoothcheck.core.inputs import as_count
from smoothcheck.core.noise import LARGEST
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Instance
from smoothcheck.formats.tables import TABLE_OPTIONS
from smoothcheck.formats.tables.numerals import is_missing, is_number, parse_all
from smoothcheck.formats.tables.records import Record, Source
from smoothcheck.formats.tables.table import Column, Table
from smoothcheck.problems.knapsack.moves import repair
from smoothcheck.problems.knapsack.solver import solve

FILE_OPTIONS = {name: TABLE_OPTIONS[name] for name in ("separator", "decimal", "skip")}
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


def _data_records(source: Source) -> list[Record]:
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
    marks = " ".join(record.cells).split()
    return len(marks) == n and set(marks) <= {"0", "1"}


def _require_pairs(source: Source, records: list[Record]) -> None:
    for index, (line, cells) in enumerate(records):
        if len(cells) != 2:
            expected = "a profit and a weight" if index else _HEAD
            raise source.error(line, f"expected {expected}, but found {reprlib.repr(' '.join(cells))}")


def _exact(cell: str, value: float) -> Any:
    """A float's shortest decimal is what was written, except for whole numbers of many digits."""
    if value >= 2**53 and cell.isdecimal():
        return int(Decimal(cell))
    return int(value) if value.is_integer() and value < 2**53 else Fraction(repr(value))


def _count(source: Source, head: Record) -> int:
    counts = {parse_all(head.cells[:1], mark).item() for mark in ("point", "comma")}
    whole = [count for count in counts if count.is_integer() and count >= 0]
    if not whole:
        raise source.error(head.line, f"expected {_HEAD}, but {head.cells[0]!r} is no count")
    return int(max(whole))


def parse(path: Path, setting: Setting) -> Knapsack:
    source = Source(path, setting.options)
    if not (records := _data_records(source)):
        raise InputError(f"{path}: no line holds {_HEAD}")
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
    columns = [Column(k + 1, "", [record.cells[k] for record in records]) for k in range(2)]
    table = Table(path, columns, [record.line for record in records], True, source.separator, setting.options)
    values = table.numbers(columns)
    if (negative := values[:, 1] < 0).any():
        raise table.error(int(negative.argmax()), columns[1], "weights and the capacity must be at least 0")
    first, second = ([*map(_exact, column.cells, values[:, k].tolist())] for k, column in enumerate(columns))
    return Knapsack(first[1:], second[1:], second[0])


def _whole(values: list[Any]) -> list[int]:
    scale = math.lcm(*{value.denominator for value in values})
    return [int(value * scale) for value in values]


def solve_file(path: Path, setting: Setting, seed: int) -> dict[str, Any]:
    profits, weights, capacity = parse(path, setting)
    *loads, room = _whole([*weights, capacity])
    method, limit = (
        setting.options["method"] or "core",
        as_count("max_states", setting.options["max_states"], 1),
    )
    try:
        result = solve(_whole(profits), loads, room, method=method, max_states=limit)
    except InputError as error:
        raise InputError(f"{path}: scaled to whole numbers, {error}") from None
    chosen = np.flatnonzero(result.answer).tolist()
    profit, load = sum(profits[i] for i in chosen), sum(weights[i] for i in chosen)
    if load > capacity:
        raise RuntimeError("the solver's packing doesn't fit")
    profit, load = (int(value) if value.denominator == 1 else float(value) for value in (profit, load))
    return {
        "status": result.status,
        "objective": profit,
        "steps": result.steps,
        "answer": result.answer.tolist(),
        "weight": load,
    }


def read(path: Path, setting: Setting) -> Instance:
    """Scaled into [0, 1] by powers of two, which keeps exact fits; or as it is, with `integers`."""
    data = parse(path, setting)
    profits, weights = (np.array(values, dtype=np.float64) for values in data[:2])
    if not len(profits) or profits.min() < 0 or max(profits.max(), weights.max(), data.capacity) > LARGEST:
        raise InputError(f"{path}: a variant needs at least one item, and numbers from 0 to {LARGEST:g}")
    if not setting.options["integers"]:
        gain, load = (2.0 ** math.ceil(math.log2(max(1.0, values.max()))) for values in (profits, weights))
        instance = {"profits": profits / gain, "weights": weights / load, "capacity": data.capacity / load}
    elif (profits % 1).any() or (weights % 1).any():
        raise InputError(f"{path}: not all numbers are whole, so leave out --set integers=true")
    else:
        scale = int(max(1, profits.max(), weights.max()))
        instance = {"profits": profits, "weights": weights, "capacity": int(data.capacity), "scale": scale}
    return repair(instance) or instance


def export(instance: Instance) -> dict[str, str]:
    profits, weights = instance["profits"].tolist(), instance["weights"].tolist()
    rows = [(len(profits), instance["capacity"]), *zip(profits, weights, strict=True)]
    return {".txt": "".join(f"{first} {second}\n" for first, second in rows)}
