"""`Problem`: all that the engine knows about any problem, built in or a user's.

Its fields are flat keywords, and are documented with the role that they play:

    Shape       shape.py       what an instance consists of
    Adversary   adversary.py   families and noise
    Contract    contract.py    how an answer is judged
    Solvers     below          implementations that come with the problem
    Files       below          users' files and pictures
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from smoothcheck.core.adversary import Adversary
from smoothcheck.core.claims import Claim
from smoothcheck.core.contract import Contract
from smoothcheck.core.errors import unknown
from smoothcheck.core.inputs import as_number
from smoothcheck.core.options import Option, Setting
from smoothcheck.core.types import Instance, Result

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy
    from matplotlib.axes import Axes


@dataclass(frozen=True, kw_only=True, eq=False)
class Solvers:
    """The fields of a `Problem` that hold implementations of its own."""

    reference: Callable[..., Any] | None = None
    """A trusted variant. `verify` tests it, and `measure` runs it when there are no `solvers`."""
    template: str = ""
    """The source of a correct variant named `solve`, to start from."""
    solvers: Mapping[str, Callable[[Instance, Setting], Result]] = field(default_factory=dict)
    """`run(instance, setting)` for each built-in rule. The steps of the first one are what `measure`
    counts by default, and what `fuzz` tries to raise when the variant doesn't tell its own."""
    solver_option: str = ""
    """The option that picks one of `solvers`."""
    bound: Callable[[str, Instance, float], float | None] | None = None
    """`bound(solver, centre, sigma)`: a proven bound on the mean steps under the default noise."""
    showcase: Mapping[str, Any] = field(default_factory=dict)
    """Defaults for `measure` that give a telling picture quickly: `size`, `sigma`, `family`, `samples`."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Files:
    """The fields of a `Problem` that read and write the field's own formats."""

    solve_file: Callable[[Path, Setting, int], dict[str, Any]] | None = None
    """`solve_file(path, setting, seed)`: status, objective, steps, answer and more, as plain data."""
    read: Callable[[Path, Setting], Instance] | None = None
    """`read(path, setting)`: a user's file as a valid instance, for `--around`."""
    export: Callable[[Instance], Mapping[str, str]] | None = None
    """`export(instance)`: the instance as {suffix: text}, which is saved beside a finding."""
    draw: "Callable[[Axes, Instance, Any, Mapping[str, Any]], None] | None" = None
    """`draw(axes, instance, answer, evidence)`. The answer is None or has passed as well-formed."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Problem(Files, Solvers, Contract, Adversary):
    """A contract, an adversary and a noise model. Only `name`, `families` and `check` are required."""

    summary: str = ""
    """One line, for `smoothcheck list`."""
    options: Mapping[str, Option] = field(default_factory=dict)
    """What `--set` may name. The hooks find the values in their setting."""
    claims: Sequence[Claim] | Callable[[], Sequence[Claim]] = ()
    """The claims, or a function that imports and returns them."""

    def load_claims(self) -> Sequence[Claim]:
        return self.claims() if callable(self.claims) else self.claims

    def setting(
        self,
        options: Mapping[str, Any] | None = None,
        *,
        takes: Iterable[str] | None = None,
        tol: float | None = None,
        skip: Iterable[str] = (),
    ) -> Setting:
        """Checks the user's options and fills in the defaults."""
        values = {name: option.default for name, option in self.options.items()}
        for name, value in (options or {}).items():
            if name not in self.options:
                raise unknown(f"{self.name} option", name, self.options)
            if value is not None:
                values[name] = self.options[name].parse(name, value)
        return Setting(
            values,
            frozenset(self.input_names if takes is None else takes),
            self.tol if tol is None else as_number("tol", tol, 0),
            frozenset(skip),
            tol is not None,
        )

    def instances(
        self,
        size: int | tuple[int, int] | None = None,
        sigma: float | tuple[float, float] = (0, 0.1),
        family: str | Sequence[str] = (),
        **options: Any,
    ) -> "SearchStrategy[Instance]":
        """A Hypothesis strategy of valid instances: dicts whose keys are attributes too."""
        from smoothcheck.core.strategies import instances

        return instances(self, self.setting(options), size, sigma, family)


def template_beside(file: str) -> str:
    """The text of the `template.py` in a file's folder."""
    return Path(file).with_name("template.py").read_text(encoding="utf-8")
