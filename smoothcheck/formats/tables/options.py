"""The options that resolve an ambiguous table. One that isn't set is inferred from the file."""

from collections.abc import Mapping
from typing import Any

from smoothcheck.core.options import Option

Options = Mapping[str, Any]

SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": " "}

TABLE_OPTIONS = {
    "separator": Option(tuple(SEPARATORS), "tables: what stands between cells"),
    "decimal": Option(("point", "comma"), "tables: the decimal mark"),
    "header": Option(bool, "tables: whether the first row holds the columns' names"),
    "index": Option(bool, "tables: whether the first column only numbers or names the rows"),
    "ignore": Option(str, "tables: columns to leave out, by name or number from 1, as in id,7"),
    "skip": Option(str, "tables: lines to leave out, as in 1-3,154"),
}
TARGET_OPTIONS = TABLE_OPTIONS | {
    "target": Option(str, "tables: the column to predict, by name or number from 1; by default the last"),
}
LABEL_OPTIONS = TARGET_OPTIONS | {
    "positive": Option(str, "the label of the class +1; by default the one that sorts last"),
}
