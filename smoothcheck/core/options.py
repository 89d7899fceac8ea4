"""A problem's `--set` options, and the setting in which one run takes place."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from smoothcheck.core.errors import InputError, unknown

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_KINDS = {bool: "true or false", int: "a whole number", float: "a finite number", str: "text"}


@dataclass(frozen=True)
class Option:
    """One `--set name=value`. `kind` is bool, int, float, str, or a tuple of the allowed words."""

    kind: type | tuple[str, ...]
    summary: str
    default: Any = None

    @property
    def expects(self) -> str:
        return " | ".join(self.kind) if isinstance(self.kind, tuple) else _KINDS[self.kind]

    def parse(self, name: str, value: Any) -> Any:
        """The value, given as text or as itself, in the option's own type."""
        word = str(value).strip().lower()
        if isinstance(self.kind, tuple):
            for choice in self.kind:
                if choice.lower() == word:
                    return choice
            raise unknown(name, value, self.kind)
        if self.kind is str:
            return str(value)
        try:
            if self.kind is bool:
                return _TRUTH[word]
            number = float(word)
            if math.isfinite(number) and (self.kind is float or number.is_integer()):
                return self.kind(number)
        except (KeyError, ValueError):
            pass
        raise InputError(f"option {name} must be {self.expects}, not {value!r}")


@dataclass(frozen=True)
class Setting:
    """What stays fixed during a run. `Problem.setting` makes one."""

    options: Mapping[str, Any]
    """Every option of the problem: the user's value, or else its default."""
    takes: frozenset[str]
    """The inputs that the variant under test names; all of them when there is no variant."""
    tol: float
    skip: frozenset[str] = frozenset()
    """Checks that the user turned off. A contract goes on to its other promises."""
    tol_stated: bool = False
    """The user chose `tol`, so any miss above it is gross."""
