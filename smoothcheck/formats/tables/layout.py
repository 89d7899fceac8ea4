"""Finds the table among a file's rows: titles above it, its header, and its width.

A row is passed over as a title only when it lies above the table and has no number where the table
has numbers. So a damaged first row is reported, and never dropped or taken for the header.
"""

import itertools
import re
import statistics
from collections.abc import Iterable
from pathlib import Path

from smoothcheck.core.errors import InputError
from smoothcheck.formats.tables.numerals import is_missing, is_number
from smoothcheck.formats.tables.options import Options
from smoothcheck.formats.tables.records import SAMPLE_ROWS, DelimitedFile, Record
from smoothcheck.formats.tables.table import Column, Table

_SUMMARY_WORDS = {"total", "totals", "grand total", "sum", "mean", "average"}
_DATA_OR_NAMES = "may be data or the columns' names; pass --set header=false or --set header=true"


def _most_common(values: list[int]) -> int:
    """The most common value; of equals, the larger, since rows are more often cut short than lengthened."""
    return max(statistics.multimode(values))


class _DataShape:
    """What the rows of data look like, judged from the first rows that hold a number."""

    def __init__(self, rows: list[Record]) -> None:
        self.width = _most_common([row.filled_length for row in rows])
        """The number of columns, without empty ones on the right."""
        self.length = _most_common([len(row.cells) for row in rows])
        """The number of cells in a row, empty ones included."""
        regular = [row.cells for row in rows if row.filled_length == self.width]
        columns = list(zip(*regular[len(regular) // 3 :], strict=False))  # The first rows may be headers.
        self.margin = next(j for j, column in enumerate(columns) if any(column))
        """The number of empty columns on the left."""
        self.numeric = {j for j, column in enumerate(columns) if any(map(is_number, column))}
        """The columns that hold a number."""
        self.words = {j: set(column) - {""} for j, column in enumerate(columns) if j not in self.numeric}
        """The cells seen in each other column, such as a classification's labels."""

    def is_data(self, row: Record) -> bool:
        """Whether its numeric columns hold a number or only missing values, or another a known label."""
        in_numeric = [cell for j, cell in enumerate(row.cells) if j in self.numeric and cell]
        return (
            any(map(is_number, in_numeric))
            or (bool(in_numeric) and all(map(is_missing, in_numeric)))
            or any(cell in self.words.get(j, ()) for j, cell in enumerate(row.cells))
        )

    def could_be_header(self, row: Record) -> bool:
        """Whether it is as wide as the table, or one cell short, as above a column of row names."""
        spans_table = self.width - 1 <= row.filled_length <= max(self.width, self.length)
        return spans_table and sum(map(bool, row.cells)) >= 2


def _has_numbered_columns(source: DelimitedFile, rows: list[Record]) -> bool:
    """Whether the first row is the header 0, 1, 2, ... that pandas writes for columns without names."""
    first = rows[0].cells[: rows[0].filled_length]
    names = first if first[0] else first[1:]
    counted = next((j for j, name in enumerate(names) if name != str(j)), len(names))
    if counted < min(2, len(names)) or any(map(is_number, names[counted:])):
        return False
    if not first[0]:
        return len(rows) > 1 and bool(rows[1].cells[0])
    if counted >= 3 or (len(rows) > 1 and not any(cell.isdecimal() for r in rows[1:] for cell in r.cells)):
        raise source.error(rows[0].line, f"0, 1, ... {_DATA_OR_NAMES}")
    return False


def _refuse_years(source: DelimitedFile, row: Record) -> None:
    """Three or more consecutive years in the first row may be data or a header."""
    numbers = [cell for cell in row.cells if is_number(cell)]
    if len(numbers) < 3 or not re.fullmatch(r"(19|20)\d\d", numbers[0]):
        return
    if numbers == [str(int(numbers[0]) + j) for j in range(len(numbers))]:
        raise source.error(row.line, f"{numbers[0]}, {numbers[1]}, ... {_DATA_OR_NAMES}")


def _refuse_header_of_wrong_width(
    source: DelimitedFile, row: Record, below: Record, shape: _DataShape
) -> None:
    """A row of several cells just above the data is taken for a damaged header, and not for a title."""
    if sum(map(bool, row.cells)) > 1 and below.line == row.line + 1 and source.separator != " ":
        raise source.error(
            row.line,
            f"{row.filled_length} names stand above rows of {shape.width} cells; "
            f"if this line is a title, pass --set skip={row.line}",
        )


def _find_header(
    source: DelimitedFile, rows: list[Record], shape: _DataShape, declared: bool | None
) -> tuple[Record | None, int]:
    """The header if there is one, and the position among `rows` at which the data starts."""
    start = next((i for i, row in enumerate(rows) if shape.is_data(row)), 0)
    candidates = [i for i in range(start) if shape.could_be_header(rows[i])]
    if declared is False:
        return None, min(candidates, default=start)
    if candidates:
        # The fullest row wins. Of equals, one with an empty line below it is a title.
        at = max(
            candidates, key=lambda i: (sum(map(bool, rows[i].cells)), rows[i + 1].line == rows[i].line + 1)
        )
        return rows[at], at + 1
    if start:
        _refuse_header_of_wrong_width(source, rows[start - 1], rows[start], shape)
    if declared or _has_numbered_columns(source, rows[start:]):
        return rows[start], start + 1
    _refuse_years(source, rows[start])
    names = source.comment_at(rows[start].line - 1)
    if len(names) == shape.width and not any(map(is_number, names)):
        return Record(rows[start].line - 1, names), start
    return None, start


def _column_names(
    source: DelimitedFile, header: Record, body: list[Record], shape: _DataShape, options: Options
) -> list[str]:
    """One name for each column. R writes none above its row names, not even an empty one."""
    names = header.cells[: header.filled_length]
    if len(names) >= shape.width or len(header.cells) >= shape.length:
        return names + [""] * (shape.width - len(names))
    first_cells = [row.cells[0] for row in body]
    starts_with_row_names = (
        0 not in shape.numeric
        or first_cells == [str(n) for n in range(1, len(body) + 1)]
        or all(source.lines[row.line - 1].startswith('"') for row in body)
    )
    has_index = options.get("index") or (starts_with_row_names and len(set(first_cells)) == len(body))
    if len(names) == shape.width - 1 and has_index:
        return ["", *names]
    raise source.error(
        header.line,
        f"{len(names)} names stand above rows of {shape.width} cells; "
        "if the first cell of each row is its name, pass --set index=true",
    )


def _ragged_row_error(source: DelimitedFile, row: Record, width: int) -> InputError:
    if len(row.cells) < width:
        cause = f"the row ends after column {len(row.cells)} of {width}: is it cut short?"
    else:
        cause = (
            f"the row has {row.filled_length} cells, and the table {width} columns: does a cell need quotes?"
        )
    return source.error(row.line, f"{cause} To leave the line out, pass --set skip={row.line}")


def _split_into_columns(
    source: DelimitedFile, body: Iterable[Record], width: int
) -> tuple[list[int], list[list[str]]]:
    """The line of each row, and the cells of each column."""
    lines, cells = [], []
    for row in body:
        if len(row.cells) < width or any(row.cells[width:]):
            raise _ragged_row_error(source, row, width)
        lines.append(row.line)
        cells += row.cells[:width]
    return lines, [cells[j::width] for j in range(width)]


def _refuse_summary_row(source: DelimitedFile, first: Column, last_line: int) -> None:
    """A last row that alone starts with a word such as "Total" is no data."""
    *above, word = first.cells
    if word.casefold().rstrip(":") in _SUMMARY_WORDS - set(above):
        raise source.error(
            last_line, f"{word!r} looks like a summary of the rows; pass --set skip={last_line}"
        )


def read_table(path: Path, options: Options) -> Table:
    """The file's cells by column, without titles, empty rows and empty margins."""
    source = DelimitedFile(path, options)
    records = source.records()
    rows = list(itertools.islice(records, SAMPLE_ROWS))
    if not rows:
        raise InputError(f"{path}: the file holds no table")
    if not (with_numbers := [row for row in rows if any(map(is_number, row.cells))]):
        raise source.error(rows[-1].line, "no row of data up to here: none has a cell that is a number")
    shape = _DataShape(with_numbers)
    header, start = _find_header(source, rows, shape, options.get("header"))
    if not (body := rows[start:]):
        raise source.error(rows[-1].line, "there are no rows below the header")
    names = _column_names(source, header, body, shape, options) if header else [""] * shape.width
    lines, cells = _split_into_columns(source, itertools.chain(body, records), len(names))
    columns = [
        Column(j + 1, name, column)
        for j, (name, column) in enumerate(zip(names, cells, strict=True))
        if name or any(column) or (not header and j >= shape.margin)
    ]
    _refuse_summary_row(source, columns[0], lines[-1])
    return Table(path, columns, lines, header is not None, source.separator, options)
