"""Numbers as people write them, with either decimal mark and with thousands separators."""

import math
import re
import unicodedata

import numpy as np

from smoothcheck.core.types import Floats

MARKS = {"point": ".", "comma": ","}
_MISSING = re.compile(r"|[+-]?(nan|inf|infinity|\u221e)|na|n/a|null|\?|#(n/a|[a-z/0]+[!?])", re.IGNORECASE)
_NOT_PLAIN = re.compile(r"[^-+.\deE \n]")


def _number_pattern(mark: str, thousands: str) -> re.Pattern[str]:
    """A number with this decimal mark. Digits may be grouped by `thousands`, spaces or apostrophes."""
    whole = rf"[1-9]\d{{0,2}}(?P<gap>[{thousands} '\u2019])\d{{3}}((?P=gap)\d{{3}})*|\d+"
    return re.compile(rf"[+-]?(({whole})([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d+)?")


_PATTERNS = {"point": _number_pattern(".", ","), "comma": _number_pattern(",", ".")}


def parse(cell: str, decimal: str) -> float | None:
    """The cell's finite value under one decimal mark, or None if it has none."""
    if not cell.isascii():
        if any(character.isdigit() and not character.isdecimal() for character in cell):
            return None  # Normalising would turn ten squared into 102.
        cell = unicodedata.normalize("NFKC", cell).replace("\u2212", "-")
    if not (match := _PATTERNS[decimal].fullmatch(cell)):
        return None
    value = float(cell.replace(match["gap"] or " ", "").replace(",", "."))
    return value if math.isfinite(value) else None


def parse_all(cells: list[str], decimal: str) -> Floats:
    """`parse` for a whole column, with NaN for None. Plain numbers are converted in bulk."""
    text = "\n".join(cells)
    if decimal == "point" or "." not in text:
        text = text.replace(MARKS[decimal], ".")
        if not _NOT_PLAIN.search(text) and len(plain := text.split("\n")) == len(cells):
            try:
                values = np.array(plain, dtype=np.float64)
            except ValueError:
                pass
            else:
                return np.where(np.isfinite(values), values, np.nan)
    return np.array([parse(cell, decimal) for cell in cells], dtype=np.float64)


def values_by_mark(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark that gives it one."""
    return {decimal: value for decimal in MARKS if (value := parse(cell, decimal)) is not None}


def is_number(cell: str) -> bool:
    return any(parse(cell, decimal) is not None for decimal in MARKS)


def is_missing(cell: str) -> bool:
    """Whether the cell is empty, or is what programs write for a value that they lack."""
    return _MISSING.fullmatch(cell) is not None
