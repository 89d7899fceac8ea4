"""TSPLIB's symmetric instances and tours (Reinelt, "TSPLIB - A Traveling Salesman Problem Library")."""

import math
import re
import reprlib
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from smoothcheck.core.errors import InputError, unknown
from smoothcheck.core.types import Floats, Ints
from smoothcheck.formats.text import read_text

KINDS = ("EUC_2D", "CEIL_2D", "MAN_2D", "ATT", "GEO", "EXPLICIT")
"""The values of EDGE_WEIGHT_TYPE that can be read."""
MATRIX_KINDS = ("GEO", "EXPLICIT")
"""Those whose distances are held as a matrix."""
MOST_NODES = 2_000_000
MOST_IN_MATRIX = 5000
LARGEST_NUMBER = 1e9
"""Up to here, a float holds the length of every tour of whole weights exactly."""

# A triangle stored by columns lists its entries in the order of the other triangle by rows.
_TRIANGLES = {
    "UPPER_ROW": (np.triu_indices, 1),
    "LOWER_ROW": (np.tril_indices, -1),
    "UPPER_DIAG_ROW": (np.triu_indices, 0),
    "LOWER_DIAG_ROW": (np.tril_indices, 0),
    "UPPER_COL": (np.tril_indices, -1),
    "LOWER_COL": (np.triu_indices, 1),
    "UPPER_DIAG_COL": (np.tril_indices, 0),
    "LOWER_DIAG_COL": (np.triu_indices, 0),
}
_SECTIONS = ("NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION", "DISPLAY_DATA_SECTION", "TOUR_SECTION")
_FIELDS = ("TYPE", "DIMENSION", "EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT")
_KEYWORD = re.compile(r"([A-Za-z_]+)\s*:?\s*(.*)")
_ONLY_IN_TSPLIB = re.compile(
    r"^[ \t]*(?:[A-Z_]+_SECTION[ \t:]*$|EDGE_WEIGHT_TYPE\b)", re.IGNORECASE | re.MULTILINE
)
_PI, _EARTH_RADIUS = 3.141592, 6378.388
"""TSPLIB's own values, on which its published lengths depend."""


@dataclass(frozen=True)
class Cities:
    """A file's instance."""

    kind: str
    """The file's EDGE_WEIGHT_TYPE."""
    values: Floats
    """The coordinates in the order of the nodes' numbers, or for EXPLICIT the distances."""

    def data(self) -> Floats:
        """The matrix of distances for `MATRIX_KINDS`, and the coordinates for the others."""
        return _geo_distances(self.values) if self.kind == "GEO" else self.values


@dataclass
class _Section:
    name: str
    end: int
    """The number of its last line."""
    rows: list[tuple[int, str]] = field(default_factory=list)


class _Document:
    """A file's fields and sections, each with its line."""

    def __init__(self, path: Path) -> None:
        self.path, self.end = path, 1
        self.fields: dict[str, tuple[int, str]] = {}
        self.sections: dict[str, _Section] = {}
        section, ended = None, False
        for line, text in enumerate(map(str.strip, read_text(path).split("\n")), 1):
            if not text:
                continue
            self.end, keyword = line, _KEYWORD.fullmatch(text)
            name = keyword[1].upper() if keyword else ""
            if ended and name != "EOF":
                raise self.error(line, "the file goes on after EOF")
            if name == "EOF":
                ended = True
            elif keyword and (not section or name.endswith("_SECTION") or name in _FIELDS or ":" in text):
                section = self._enter(line, name, keyword[2])
            elif section:
                section.rows.append((line, text))
                section.end = line
            elif not text.startswith("#"):
                raise self.error(line, f"expected a keyword such as {_SECTIONS[0]}, got {reprlib.repr(text)}")

    def _enter(self, line: int, name: str, value: str) -> _Section | None:
        """Records a keyword's line. Returns the section that it opens, if it opens one."""
        if name in self.fields or name in self.sections:
            raise self.error(line, f"a second {name}")
        if name in _FIELDS:
            self.fields[name] = line, value
        if not name.endswith("_SECTION"):
            return None
        if name not in _SECTIONS:
            raise self.error(line, f"{name} is not supported: 2-OPT takes a plain symmetric TSP")
        self.sections[name] = _Section(name, line, [(line, value)] if value else [])
        return self.sections[name]

    def error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {cause}")

    def _require(self, name: str, present: Collection[str]) -> None:
        if name not in present:
            raise self.error(self.end, f"the file ends with no {name}")

    def section(self, name: str) -> _Section:
        self._require(name, self.sections)
        return self.sections[name]

    def choice(self, name: str, known: Collection[str]) -> str:
        """The first word of a field: some files add a remark after it."""
        self._require(name, self.fields)
        line, value = self.fields[name]
        if (word := (value.upper().split() or [""])[0]) not in known:
            raise self.error(line, str(unknown(name, value[:40], known)))
        return word

    def dimension(self, most: int) -> int:
        self._require("DIMENSION", self.fields)
        line, value = self.fields["DIMENSION"]
        if not re.fullmatch(r"[0-9]{1,18}", value) or not 1 <= int(value) <= most:
            raise self.error(line, f"DIMENSION must be from 1 to {most:,}, not {reprlib.repr(value)}")
        return int(value)

    def numbers(self, line: int, text: str) -> list[float]:
        values = []
        for word in text.split():
            try:
                value = math.nan if "_" in word else float(word)
            except ValueError:
                value = math.nan
            if not abs(value) <= LARGEST_NUMBER:
                cause = "is not a number" if math.isnan(value) else f"is beyond {LARGEST_NUMBER:g}"
                hint = "; TSPLIB has decimal points, and spaces between numbers" if "," in word else ""
                raise self.error(line, f"{reprlib.repr(word)} {cause}{hint}")
            values.append(value)
        return values

    def stream(self, section: _Section) -> tuple[Floats, Ints]:
        """A section's numbers, however they are spread over lines, and the line of each."""
        rows = [np.array(self.numbers(line, text)) for line, text in section.rows]
        lines = np.array([line for line, _ in section.rows], np.int64)
        return np.concatenate([np.empty(0), *rows]), lines.repeat([len(row) for row in rows] or 0)

    def require_count(self, section: _Section, lines: Ints, count: int, things: str, because: str) -> None:
        """Refuses a section that has not `count` things. `lines` holds the line of each that it has."""
        if len(lines) != count:
            line, hint = (lines[count], "") if len(lines) > count else (section.end, "; is it cut short?")
            raise self.error(line, f"{section.name} has {len(lines)} {things}, but {because} {count}{hint}")

    def indices(self, nodes: Floats, lines: Ints) -> Ints:
        """Node numbers as a permutation from 0. TSPLIB counts from 1, and some programs from 0."""
        base = 0 if nodes.min() == 0 and nodes.max() == len(nodes) - 1 else 1
        seen: set[float] = set()
        for node, line in zip(nodes.tolist(), lines.tolist(), strict=True):
            if not node.is_integer() or not base <= node < len(nodes) + base:
                raise self.error(line, f"node {node:.15g} is not one of {base} to {len(nodes) + base - 1}")
            if node in seen:
                raise self.error(line, f"node {node:.15g} comes a second time")
            seen.add(node)
        return nodes.astype(np.int64) - base


def is_tsplib(path: Path) -> bool:
    return path.suffix.lower() == ".tsp" or bool(_ONLY_IN_TSPLIB.search(read_text(path)))


def read_cities(path: Path) -> Cities:
    document = _Document(path)
    if "TOUR_SECTION" in document.sections and len(document.sections) == 1:
        raise InputError(f"{path}: this is a tour; give its instance as the file, and this as --set tour=")
    if "TYPE" in document.fields:
        document.choice("TYPE", ["TSP"])
    kind = document.choice("EDGE_WEIGHT_TYPE", KINDS)
    n = document.dimension(MOST_IN_MATRIX if kind in MATRIX_KINDS else MOST_NODES)
    return Cities(kind, _weights(document, n) if kind == "EXPLICIT" else _coordinates(document, n))


def read_tour(path: Path, n: int) -> Ints:
    """The one tour of a file, on n nodes, indexed from 0."""
    document = _Document(path)
    section = document.section("TOUR_SECTION")
    if "DIMENSION" in document.fields and (size := document.dimension(MOST_NODES)) != n:
        raise document.error(
            document.fields["DIMENSION"][0], f"DIMENSION is {size}, but the instance has {n}"
        )
    nodes, lines = document.stream(section)
    closed = np.logical_or.accumulate(nodes == -1)
    if (more := closed & (nodes != -1)).any():
        raise document.error(lines[more.argmax()], "a second tour starts after -1; keep only one")
    nodes, lines = nodes[~closed], lines[~closed]
    document.require_count(section, lines, n, "nodes", "the instance has")
    return document.indices(nodes, lines)


def tour_text(tour: Ints) -> str:
    """The file that `read_tour` reads as this tour."""
    nodes = "".join(f"{point + 1}\n" for point in tour.tolist())
    return f"TYPE : TOUR\nDIMENSION : {len(tour)}\nTOUR_SECTION\n{nodes}-1\nEOF\n"


def _coordinates(document: _Document, n: int) -> Floats:
    section, rows = document.section("NODE_COORD_SECTION"), []
    for line, text in section.rows:
        rows.append(row := document.numbers(line, text))
        if len(row) != 3:
            raise document.error(line, f"expected a node's number, x and y, got {reprlib.repr(text)}")
    lines = np.array([line for line, _ in section.rows], np.int64)
    document.require_count(section, lines, n, "nodes", "DIMENSION is")
    table, points = np.array(rows), np.empty((n, 2))
    points[document.indices(table[:, 0], lines)] = table[:, 1:]
    return points


def _weights(document: _Document, n: int) -> Floats:
    form = document.choice("EDGE_WEIGHT_FORMAT", ["FULL_MATRIX", *_TRIANGLES])
    section = document.section("EDGE_WEIGHT_SECTION")
    weights, lines = document.stream(section)
    count = n * n if form == "FULL_MATRIX" else n * (n + (1 if "DIAG" in form else -1)) // 2
    document.require_count(section, lines, count, "numbers", f"{form} with DIMENSION {n} takes")
    if form == "FULL_MATRIX":
        matrix = weights.reshape(n, n)
        if (uneven := matrix != matrix.T).any():
            a, b = divmod(int(uneven.argmax()), n)
            there_and_back = f"node {a + 1} to {b + 1} is {matrix[a, b]:.15g} and back is {matrix[b, a]:.15g}"
            raise document.error(lines[a * n + b], f"{there_and_back}; 2-OPT needs a symmetric matrix")
    else:
        triangle, offset = _TRIANGLES[form]
        rows, columns = triangle(n, offset)
        matrix = np.empty((n, n))
        matrix[rows, columns] = matrix[columns, rows] = weights
    np.fill_diagonal(matrix, 0)
    return matrix


def degrees(coordinates: Floats) -> Floats:
    """GEO writes 12 degrees 30 minutes as 12.30."""
    whole = np.trunc(coordinates)
    return whole + 5 * (coordinates - whole) / 3


def _geo_distances(coordinates: Floats) -> Floats:
    """The matrix of distances over the globe, in whole kilometres."""
    latitude, longitude = (_PI * degrees(coordinates) / 180).T
    matrix = np.zeros((len(coordinates), len(coordinates)))
    for a in range(len(coordinates)):
        across = np.cos(longitude[a] - longitude[:a])
        difference, total = np.cos(latitude[a] - latitude[:a]), np.cos(latitude[a] + latitude[:a])
        cosine = np.clip(((1 + across) * difference - (1 - across) * total) / 2, -1, 1)
        matrix[a, :a] = matrix[:a, a] = np.floor(_EARTH_RADIUS * np.arccos(cosine) + 1)
    return matrix
