"""Is an optimiser right, does it stop, and does its bad case survive noise?

The public names are imported on first use, so that `import smoothcheck` costs nothing.
"""

import importlib

TYPE_CHECKING = False  # Importing `typing` would take longer than all the rest.
if TYPE_CHECKING:
    from smoothcheck.api.fuzz import check, fuzz, replay
    from smoothcheck.api.measure import measure
    from smoothcheck.api.verify import verify
    from smoothcheck.core.adversary import Family
    from smoothcheck.core.claims import Claim, Evidence, claim
    from smoothcheck.core.errors import InputError, LimitWarning, Skip, Violation
    from smoothcheck.core.grades import Miss, Scale
    from smoothcheck.core.options import Option, Setting
    from smoothcheck.core.problem import Problem
    from smoothcheck.core.trial import for_all, instances
    from smoothcheck.problems.two_opt import Step

_HOMES = {
    "api.fuzz": ("check", "fuzz", "replay"),
    "api.measure": ("measure",),
    "api.verify": ("verify",),
    "core.adversary": ("Family",),
    "core.claims": ("Claim", "Evidence", "claim"),
    "core.errors": ("InputError", "LimitWarning", "Skip", "Violation"),
    "core.grades": ("Miss", "Scale"),
    "core.options": ("Option", "Setting"),
    "core.problem": ("Problem",),
    "core.trial": ("for_all", "instances"),
    "problems.two_opt": ("Step",),
}
__all__ = [
    "Claim", "Evidence", "Family", "InputError", "LimitWarning", "Miss", "Option", "Problem", "Scale",
    "Setting", "Skip", "Step", "Violation", "check", "claim", "for_all", "fuzz", "instances", "measure",
    "replay", "verify",
]  # fmt: skip


def __getattr__(name: str) -> object:
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version(__name__)
    for home, names in _HOMES.items():
        if name in names:
            value = globals()[name] = getattr(importlib.import_module(f"{__name__}.{home}"), name)
            return value
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*globals(), *__all__]
