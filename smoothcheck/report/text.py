"""Small pieces of terminal text. Users' words go in as `Text`, never as markup."""

import re
from typing import Any

import numpy as np
from rich.text import Text

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_MOST_ENTRIES, _MOST_ROWS = 48, 16


def printable(text: str) -> str:
    """The text with control characters spelt out, so that it can't steer a terminal or break XML."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def plural(count: int, noun: str) -> str:
    """`noun` is the plural: "1 point", "2 points"."""
    return f"{count:,} {noun.removesuffix('s') if count == 1 else noun}"


def _clipped(entry: str) -> str:
    """An exact certificate's fractions can have thousands of digits. `--json` has them all."""
    return entry if len(entry) <= 40 else f"{entry[:16]}...{entry[-8:]}"


def value(item: Any, whole: bool = False) -> str:
    """A number, vector or matrix with every digit that it needs. A large one is cut short unless `whole`."""
    if isinstance(item, np.ndarray | np.generic):
        item = item.tolist()
    if isinstance(item, float):
        return repr(item).removesuffix(".0")
    if isinstance(item, tuple) and hasattr(item, "_asdict"):
        item = item._asdict()
    if isinstance(item, dict):
        return ", ".join(f"{key} = {value(entry, whole)}" for key, entry in item.items())
    if not isinstance(item, list | tuple):
        return str(item)
    item = [entry.tolist() if isinstance(entry, np.ndarray) else entry for entry in item]
    nested = any(isinstance(entry, list | tuple) for entry in item)
    shown = item if whole else item[: _MOST_ROWS if nested else _MOST_ENTRIES]
    parts = [_part(entry, whole) for entry in shown]
    joint = "\n" if nested and sum(map(len, parts)) > 90 else " "
    return joint.join(parts + [f"... ({len(item):,} in all)"] * (len(parts) < len(item)))


def _part(entry: Any, whole: bool) -> str:
    """An entry of a vector, or in brackets a row of a matrix."""
    if not isinstance(entry, list | tuple):
        return value(entry, whole) if whole else _clipped(value(entry))
    shown = entry if whole else entry[:_MOST_ROWS]
    return f"({', '.join(_part(part, whole) for part in shown)}{', ...' if len(shown) < len(entry) else ''})"


def labelled(rows: list[tuple[str, str]]) -> Text:
    """Indented rows of a label and a text, aligned."""
    width, block = max((len(name) for name, _ in rows), default=0) + 2, Text()
    for name, content in rows:
        block.append(f"  {printable(name):{width}}", style="cyan")
        block.append(printable(content).rstrip("\n").replace("\n", "\n" + " " * (width + 2)) + "\n")
    return block
