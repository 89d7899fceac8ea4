"""Lets a folder that release 0.1.0 wrote resume, as long as the user's own code is unchanged.

That release took one digest of the user's code and its own together. `release-0.1.0.json` records its
share: the hashes of its files, the fields of its classes, and its description of each built-in problem and
public function. With that, the digest that it would have written can be computed for the user's code
as it is today.
"""

import dataclasses
import functools
import json
import sys
import types
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from smoothcheck.core.import_graph import hashes
from smoothcheck.engine.measure.context import Context
from smoothcheck.engine.measure.provenance import Describer, imports, seal
from smoothcheck.engine.origins import PACKAGE, is_users, under


@functools.cache
def _release() -> Any:
    return json.loads(Path(__file__).with_name("release-0.1.0.json").read_text(encoding="utf-8"))


def _record(context: Context) -> Any:
    """The record of the context's problem if it was built into that release, or None."""
    built_in = (context.named.spec or "").startswith("smoothcheck.")
    return _release()["problems"].get(context.problem.name) if built_in else None


class _Verbatim(str):
    """A description that was recorded as its `repr`."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)


class _ReleasedDescriber(Describer):
    """Describes smoothcheck's classes and public functions as they were, wherever they have moved since."""

    def __init__(self) -> None:
        super().__init__()
        self.public_functions: set[str] = set()
        """Those that it has met, named as `two_opt.solve`."""

    def describe(self, value: Any) -> Any:
        if isinstance(value, types.FunctionType) and str(value.__module__).startswith(
            "smoothcheck.problems."
        ):
            name = f"{value.__module__.split('.')[2]}.{value.__qualname__}"
            if record := _release()["functions"].get(name):
                is_new = name not in self.public_functions
                self.public_functions.add(name)
                return _Verbatim(record["description"]) if is_new else None
        return super().describe(value)

    def fields(self, value: Any) -> Iterable[str]:
        ours = type(value).__module__.startswith("smoothcheck.")
        return (ours and _release()["fields"].get(type(value).__name__)) or super().fields(value)


def _released_hash(file: Path) -> str:
    name = file.relative_to(PACKAGE).as_posix() if file.is_relative_to(PACKAGE) else None
    return str(_release()["files"].get(name) or hashes([file])[0])


def _followed(checkouts: Sequence[Path], mistaken: Sequence[Path], file: Path) -> bool:
    return under(file, mistaken) or (is_users(file) and not under(file, checkouts))


def released_digests(context: Context, functions: Sequence[Any]) -> Iterator[str]:
    """What that release's `digest` may have given for this problem and these targets.

    If another checkout of smoothcheck was on its path, it took that for code which the user imports.
    """
    describer, known = _ReleasedDescriber(), set[str]()
    problem, public = describer.describe(context.problem), _release()["functions"]
    if record := _record(context):
        problem, known = _Verbatim(record["description"]), set(record["files"])
        describer.files.clear()
        describer.public_functions.clear()
    description = [problem, *map(describer.describe, functions)]
    known |= {_released_hash(file) for file in describer.files if not is_users(file)}
    known |= {_release()["files"][public[name]["file"]] for name in describer.public_functions}
    packages = (Path(entry, PACKAGE.name).resolve() for entry in sys.path)
    checkouts = [package for package in packages if (package / "__init__.py").is_file()]
    for mistaken in ([], *([checkout] for checkout in checkouts)):
        users = imports(describer.files, functools.partial(_followed, checkouts, mistaken))
        yield seal(description, sorted([*known, *hashes(users)]), _release()["own_digest"])


def as_released(context: Context, settings: Mapping[str, Any]) -> tuple[Context, dict[str, Any]]:
    """The context and a stored run's settings, rid of the differences that only the upgrade made.

    A run on all the families keeps to those that there were. An option that has gone is dropped, and
    one that has come counts at its default.
    """
    if not (record := _record(context)):
        return context, dict(settings)
    problem, plan = context.problem, context.plan
    if plan.families == tuple(problem.family) and settings.get("families") == record["families"]:
        plan = dataclasses.replace(plan, families=tuple(f for f in record["families"] if f in problem.family))
    kept = {name: value for name, value in settings.get("options", {}).items() if name in problem.options}
    new = {name: option.default for name, option in problem.options.items() if name not in record["options"]}
    options = kept | {name: default for name, default in new.items() if default is not None}
    return dataclasses.replace(context, plan=plan), {**settings, "options": options}
