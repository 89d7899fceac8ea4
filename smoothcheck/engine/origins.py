"""Tells the user's code from Python's, libraries' and smoothcheck's."""

import site
import sysconfig
import traceback
from collections.abc import Iterable
from pathlib import Path

from smoothcheck.core.errors import InputError

PACKAGE = Path(__file__).resolve().parents[1]
STANDARD = Path(sysconfig.get_path("stdlib")).resolve()
INSTALLED = [Path(folder).resolve() for folder in (*site.getsitepackages(), site.getusersitepackages())]


def under(file: Path, folders: Iterable[Path]) -> bool:
    return any(file.is_relative_to(folder) for folder in folders)


def is_users(filename: str | Path) -> bool:
    """Whether a file is no part of Python, of an installed package or of smoothcheck."""
    return not under(Path(filename).resolve(), [STANDARD, PACKAGE, *INSTALLED])


def users_mistake(error: BaseException) -> InputError | None:
    """The error as bad input, if it came out of the user's own problem: a family, noise or a move."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if not f.filename.startswith("<frozen")]
    ours = max((k for k, frame in enumerate(frames) if under(Path(frame.filename), [PACKAGE])), default=0)
    if not (theirs := [f for f in frames[ours + 1 : ours + 2] if is_users(f.filename)]):
        return None
    place = f"{Path(theirs[0].filename).name}, line {theirs[0].lineno}"
    return InputError(f"the problem's own code failed at {place}: {type(error).__name__}: {error}")
