"""The recovery experiment as a terminal table and as a picture."""

import contextlib
import io
import itertools
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Group
from rich.table import Column, Table
from rich.text import Text

from smoothcheck.core.errors import InputError
from smoothcheck.formats.text import write_atomically
from smoothcheck.report.page import PALETTE
from smoothcheck.report.text import plural, printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Tally = dict[str, Any]

_SIGNATURE = "smoothcheck recovery"
"""The title in a picture's metadata, by which a later run knows that it may replace the file."""
_MARKERS = "osD^vx"


def _setting(tally: Tally) -> str:
    trials = plural(tally["trials"], "trials")
    return f"D = {tally['columns']}, S = {tally['s']}, noise {tally['noise']:g}, {trials} a point"


def _by_method(tally: Tally) -> dict[str, list[dict[str, Any]]]:
    return {name: list(cells) for name, cells in itertools.groupby(tally["cells"], lambda c: c["method"])}


def render(tally: Tally, picture: Path) -> Group:
    sizes = [Column(f"M = {rows}", justify="center") for rows in tally["rows"]]
    table = Table(Column("method"), *sizes, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for method, cells in _by_method(tally).items():
        table.add_row(
            method, *(f"{cell['probability']:.2f}{'*' * bool(cell['undecided'])}" for cell in cells)
        )
        table.add_row(
            "", *(f"{cell['low']:.2f}-{cell['high']:.2f}".replace("0.", ".") for cell in cells), style="dim"
        )
    notes = [f"{tally['confidence']:.0%} intervals. An oracle picks LASSO's lambda. Seed {tally['seed']}."]
    if undecided := sum(cell["undecided"] for cell in tally["cells"]):
        notes.append(
            f"* {plural(undecided, 'runs')} stopped at a limit, and counted by the best answer seen."
        )
    notes.append(f"Picture: {printable(str(picture))}")
    return Group(Text(f"Exact support recovery: {_setting(tally)}", "bold"), table, Text("\n".join(notes)))


def draw(axes: "Axes", tally: Tally) -> None:
    """A line for each method. They are set a little apart sideways, as several lie on one another."""
    methods = _by_method(tally)
    step = 0.006 * (tally["rows"][-1] - tally["rows"][0])
    for index, (method, cells) in enumerate(methods.items()):
        rates = [cell["probability"] for cell in cells]
        axes.errorbar(
            [cell["rows"] + step * (index - (len(methods) - 1) / 2) for cell in cells],
            rates,
            [[abs(cell[end] - cell["probability"]) for cell in cells] for end in ("low", "high")],
            label=method, color=PALETTE[index], marker=_MARKERS[index], markersize=4, linewidth=1.4,
            elinewidth=0.9,
        )  # fmt: skip
    axes.set_title(f"{_setting(tally)}, {tally['confidence']:.0%} intervals", fontsize=10)
    axes.set(xlabel="M, the number of rows", ylabel="probability of the exact support", ylim=(-0.03, 1.03))
    axes.set_xticks(tally["rows"])
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="0.92")
    axes.legend(frameon=False, fontsize=9)


def check_destination(path: Path) -> None:
    """Refuses a path that holds anything but an earlier picture. Call it before the run, too."""
    if path.suffix.lower() not in (".png", ".svg"):
        raise InputError(f"{path}: the picture's name must end in .png or .svg")
    with contextlib.suppress(OSError):  # If it cannot be written either, the writing says why.
        if path.exists() and not (path.is_file() and _SIGNATURE.encode() in path.read_bytes()[:1024]):
            raise InputError(f"{path} exists and is not a picture from this command: name another with --out")


def save(tally: Tally, path: Path) -> None:
    from matplotlib.figure import Figure

    check_destination(path)
    figure, content = Figure(figsize=(6.6, 4), layout="constrained"), io.BytesIO()
    draw(figure.add_subplot(), tally)
    figure.savefig(content, format=path.suffix[1:].lower(), dpi=110, metadata={"Title": _SIGNATURE})
    write_atomically(path, content.getvalue())
