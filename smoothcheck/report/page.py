"""What every HTML report shares: one offline file, escaped text, and figures as inline SVG.

A report's template extends `base.html` and fills its blocks `title`, `lead` and `body`.
"""

import functools
import io
import re
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

if TYPE_CHECKING:
    from jinja2 import Environment
    from matplotlib.axes import Axes

PALETTE = ("#2563a8", "#d9631e", "#1b8a6b", "#b03a78", "#7a5cc2", "#a68a0d", "#3a9cc4", "#6b7280")
MUTED = "#667085"

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "smoothcheck",
    "font.size": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#98a2b3",
    "axes.labelcolor": "#344054",
    "axes.axisbelow": True,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "grid.color": "#eaecf0",
    "legend.frameon": False,
    "legend.fontsize": 9,
    "lines.linewidth": 1.8,
    "lines.markersize": 4,
}


def svg(draw: Callable[["Axes"], object], width: float = 5.4, height: float = 3.6) -> Markup:
    """What `draw(axes)` draws, as an `<svg>` element. Sizes are in inches.

    Give `parse_math=False` to any text that holds a user's name, or `$...$` in it is typeset.
    """
    import matplotlib.style
    from matplotlib.figure import Figure
    from matplotlib.rcsetup import cycler

    style = _STYLE | {"axes.prop_cycle": cycler(color=PALETTE)}
    with matplotlib.style.context(["default", style]), warnings.catch_warnings():
        # The browser sets the text, in its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(width, height), layout="constrained")
        draw(figure.add_subplot())
        buffer = io.StringIO()
        figure.savefig(buffer, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    text = _CONTROL.sub("", buffer.getvalue())
    # Group ids would repeat from one figure to the next, and nothing refers to them.
    return Markup(re.sub(r'<g id="[^"]*"', "<g", text[text.index("<svg") :]))


def svg_of_instance(draw: Callable[..., object], *arguments: Any) -> Markup:
    """What a problem's own `draw(axes, *arguments)` draws. If that fails, it costs only the picture."""
    try:
        return svg(lambda axes: draw(axes, *arguments))
    except Exception as error:
        return Markup("<p>It could not be drawn: {}</p>").format(f"{type(error).__name__}: {error}")


@functools.cache
def _environment() -> "Environment":
    import jinja2

    return jinja2.Environment(
        loader=jinja2.PackageLoader("smoothcheck.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def render(template: str, **context: Any) -> str:
    """The page made from a file in `templates/`. Everything but `svg`'s output is escaped."""
    return _environment().get_template(template).render(context)
