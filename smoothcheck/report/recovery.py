"""The recovery experiment as a terminal table and as a picture."""

import io
import itertools
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Group
from rich.table import Column, Table
from rich.text import Text

from smoothcheck.core.errors import InputError
from smoothcheck.report.destinations import PICTURE, PICTURE_TITLE
from smoothcheck.report.page import PALETTE
from smoothcheck.report.text import plural, printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Recovery = dict[str, Any]

_MARKERS = "osD^vx"


def _setting(recovery: Recovery) -> str:
    trials = plural(recovery["trials"], "trials")
    return f"D = {recovery['columns']}, S = {recovery['s']}, noise {recovery['noise']:g}, {trials} a point"


def _by_method(recovery: Recovery) -> dict[str, list[dict[str, Any]]]:
    return {name: list(cells) for name, cells in itertools.groupby(recovery["cells"], lambda c: c["method"])}


def _probability(cell: dict[str, Any]) -> str:
    return f"{cell['probability']:.2f}" + ("*" if cell["undecided"] else "")


def render(recovery: Recovery, picture: Path) -> Group:
    sizes = [Column(f"M = {rows}", justify="center") for rows in recovery["rows"]]
    table = Table(Column("method"), *sizes, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for method, cells in _by_method(recovery).items():
        table.add_row(method, *map(_probability, cells))
        table.add_row(
            "", *(f"{cell['low']:.2f}-{cell['high']:.2f}".replace("0.", ".") for cell in cells), style="dim"
        )
    notes = [
        f"{recovery['confidence']:.0%} intervals. An oracle picks LASSO's lambda. Seed {recovery['seed']}."
    ]
    if undecided := sum(cell["undecided"] for cell in recovery["cells"]):
        notes.append(
            f"* {plural(undecided, 'runs')} stopped at a limit, and counted by the best answer seen."
        )
    notes.append(f"Picture: {printable(str(picture))}")
    return Group(Text(f"Exact support recovery: {_setting(recovery)}", "bold"), table, Text("\n".join(notes)))


def draw(axes: "Axes", recovery: Recovery) -> None:
    """A line for each method. They are set a little apart sideways, as several lie on one another."""
    methods = _by_method(recovery)
    step = 0.006 * (recovery["rows"][-1] - recovery["rows"][0])
    for index, (method, cells) in enumerate(methods.items()):
        rates = [cell["probability"] for cell in cells]
        axes.errorbar(
            [cell["rows"] + step * (index - (len(methods) - 1) / 2) for cell in cells],
            rates,
            [[abs(cell[end] - cell["probability"]) for cell in cells] for end in ("low", "high")],
            label=method, color=PALETTE[index], marker=_MARKERS[index], markersize=4, linewidth=1.4,
            elinewidth=0.9,
        )  # fmt: skip
    axes.set_title(f"{_setting(recovery)}, {recovery['confidence']:.0%} intervals", fontsize=10)
    axes.set(xlabel="M, the number of rows", ylabel="probability of the exact support", ylim=(-0.03, 1.03))
    axes.set_xticks(recovery["rows"])
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="0.92")
    axes.legend(frameon=False, fontsize=9)


def check_destination(path: Path) -> None:
    """Refuses a path that holds anything but an earlier picture. Call it before the run, too."""
    if path.suffix.lower() not in (".png", ".svg"):
        raise InputError(f"{path}: the picture's name must end in .png or .svg")
    PICTURE.check(path)


def save(recovery: Recovery, path: Path) -> None:
    from matplotlib.figure import Figure

    check_destination(path)
    figure, content = Figure(figsize=(6.6, 4), layout="constrained"), io.BytesIO()
    draw(figure.add_subplot(), recovery)
    figure.savefig(content, format=path.suffix[1:].lower(), dpi=110, metadata={"Title": PICTURE_TITLE})
    PICTURE.write(path, content.getvalue())
