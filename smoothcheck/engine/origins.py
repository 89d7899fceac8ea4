"""Tells the user's code from Python's, libraries' and smoothcheck's."""

import functools
import os
import site
import sys
import sysconfig
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

from smoothcheck.core.errors import InputError

PACKAGE = Path(__file__).resolve().parents[1]
STANDARD = Path(sysconfig.get_path("stdlib")).resolve()
INSTALLED = [Path(folder).resolve() for folder in (*site.getsitepackages(), site.getusersitepackages())]
_NOT_USERS = tuple(f"{folder}{os.sep}" for folder in (STANDARD, PACKAGE, *INSTALLED))


def under(file: Path, folders: Iterable[Path]) -> bool:
    return any(file.is_relative_to(folder) for folder in folders)


def is_users(filename: str | Path) -> bool:
    """Whether a file is no part of Python, of an installed package or of smoothcheck."""
    # The first test spares most files the cost of resolving links.
    return not str(filename).startswith(_NOT_USERS) and not _resolved(os.path.abspath(filename)).startswith(
        _NOT_USERS
    )


_resolved = functools.cache(os.path.realpath)


def users_modules() -> dict[str, ModuleType]:
    """The imported modules that come from the user's files, by name."""
    found = {}
    for name, module in list(sys.modules.items()):
        # Not `module.__file__`, which would make a lazy module load.
        state = object.__getattribute__(module, "__dict__") if issubclass(type(module), ModuleType) else {}
        if (
            isinstance(file := state.get("__file__"), str)
            and state.get("__name__") == name
            and is_users(file)
        ):
            found[name] = module
    return found


def users_mistake(error: BaseException) -> InputError | None:
    """The error as bad input, if it came out of the user's own problem: a family, noise or a move."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if not f.filename.startswith("<frozen")]
    ours = max((k for k, frame in enumerate(frames) if under(Path(frame.filename), [PACKAGE])), default=0)
    if not (theirs := [f for f in frames[ours + 1 : ours + 2] if is_users(f.filename)]):
        return None
    place = f"{Path(theirs[0].filename).name}, line {theirs[0].lineno}"
    return InputError(f"the problem's own code failed at {place}: {type(error).__name__}: {error}")
