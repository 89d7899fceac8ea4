"""From a file to rows of cells: the size limits, the separator, and the lines that are no part of a table."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from smoothcheck.core.errors import InputError
from smoothcheck.formats.tables.numerals import is_number
from smoothcheck.formats.tables.options import SEPARATORS, Options
from smoothcheck.formats.text import read_text

MAX_BYTES = 2**28
MAX_CELLS = 20_000_000
SAMPLE_ROWS = 100
"""The number of rows from which the layout is inferred."""
_SAMPLE_COLUMNS = 100

_SEP_LINE = re.compile(r'"?sep=([\t;|, ])"?[\t;|, ]*', re.IGNORECASE)
"""The first line by which a spreadsheet states its separator."""
_DECORATION = re.compile(r"\s*(#+(\s|$)|```|(?=.*---)[-|:+= ]*$)")
"""Comments, code fences and the rules of a Markdown table."""


class Record(NamedTuple):
    """A row of cells, and the number of the line on which it starts."""

    line: int
    cells: list[str]

    @property
    def filled_length(self) -> int:
        """Its length without the empty cells at its end."""
        return next(n for n in range(len(self.cells), 0, -1) if self.cells[n - 1])


def read_limited(path: Path) -> str:
    """The text of a file of data, unless it is too large."""
    if path.is_file() and (size := path.stat().st_size) > MAX_BYTES:
        raise InputError(f"{path}: {size / 2**20:.0f} MiB is past the limit of {MAX_BYTES >> 20} MiB")
    text = read_text(path)
    if (at := text.find("\0")) >= 0:
        line = text.count("\n", 0, at) + 1
        raise InputError(f"{path}, line {line}: a NUL byte, so not plain text; save the file as UTF-8")
    return text


def _lines_to_skip(spans: str, lines: int) -> Iterator[int]:
    """The line numbers in a list such as 1-3,7."""
    for span in spans.split(","):
        match = re.fullmatch(r"\s*(\d{1,9})\s*(?:-\s*(\d{1,9})\s*)?", span)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]) <= lines:
            raise InputError(f"option skip must list lines from 1 to {lines}, as in 1-3,7, not {spans!r}")
        yield from range(int(match[1]), int(match[2] or match[1]) + 1)


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    if separator == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    ended = (line + "\n" for line in lines)
    return csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=strict)


def _separator_score(lines: list[str], separator: str) -> float:
    """The share of cells that are numbers under this separator; negative if most lines don't split."""
    try:
        rows = [row for line in lines for row in _reader([line], separator)]
    except csv.Error:
        return -1.0
    cells = [cell.strip() for row in rows if len(row) > 1 for cell in row[:_SAMPLE_COLUMNS] if cell.strip()]
    if not cells or 2 * sum(len(row) > 1 for row in rows) < len(rows):
        return -1.0
    return sum(map(is_number, cells)) / len(cells)


def _guess_separator(lines: list[str]) -> str:
    """The separator that yields the greatest share of numbers.

    A space is ruled out if a tab, semicolon or pipe yields any, since cells between those often hold spaces.
    """
    sample = list(itertools.islice((line for line in lines if re.search(r"\d", line)), SAMPLE_ROWS))
    scores = {separator: _separator_score(sample, separator) for separator in SEPARATORS.values()}
    if max(scores["\t"], scores[";"], scores["|"]) > 0:
        del scores[" "]
    return max(scores, key=scores.__getitem__)


class DelimitedFile:
    """A file's lines and its separator. Lines that are left out are blank, so numbering is kept."""

    def __init__(self, path: Path, options: Options) -> None:
        self.path = path
        text = read_limited(path)
        self._refuse_past_limit(text.count("\n"))
        self.lines = text.split("\n")
        for line in _lines_to_skip(options["skip"], len(self.lines)) if options.get("skip") else ():
            self.lines[line - 1] = ""
        if declared := _SEP_LINE.fullmatch(self.lines[0]):
            self.lines[0] = ""
        self._comments = {n: line for n, line in enumerate(self.lines, 1) if _DECORATION.match(line)}
        for line in self._comments:
            self.lines[line - 1] = ""
        if options.get("separator"):
            self.separator = SEPARATORS[options["separator"]]
        else:
            self.separator = declared[1] if declared else _guess_separator(self.lines)

    def _refuse_past_limit(self, cells: int) -> None:
        if cells > MAX_CELLS:
            raise InputError(f"{self.path}: the table is past the limit of {MAX_CELLS:,} cells")

    def error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {cause}")

    def records(self) -> Iterator[Record]:
        """The rows that hold anything, with the cells stripped."""
        if self.separator != " ":
            self._refuse_past_limit(sum(line.count(self.separator) + 1 for line in self.lines if line))
        reader = _reader(self.lines, self.separator, strict=True)
        line, count = 1, 0
        try:
            for row in reader:
                self._refuse_past_limit(count := count + len(row))
                if any(cells := list(map(str.strip, row))):
                    yield Record(line, cells)
                line = reader.line_num + 1
        except csv.Error as error:
            raise self.error(line, f"a quote is misplaced or never closed ({error})") from None

    def comment_at(self, line: int) -> list[str]:
        """The cells of a comment, where `numpy.savetxt` puts the header; none if there is no comment."""
        try:
            row = next(_reader([self._comments.get(line, "").lstrip("# ")], self.separator))
        except csv.Error:
            return []
        return [cell.strip() for cell in row]
