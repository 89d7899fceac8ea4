"""Saved findings as regression cases: where a project keeps them, and which of them a check runs."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from smoothcheck.engine import pytest_run, saved
from smoothcheck.engine.fuzz.subject import Subject
from smoothcheck.engine.origins import is_users
from smoothcheck.engine.pytest_run import FOLDER
from smoothcheck.engine.results import Finding

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", ".git")


def folders_for(test_file: str | None) -> list[Path]:
    """The folders of findings that a test reads, whatever the working directory. The first takes new ones.

    They are those between the test and its project's root, or else a new one at that root.
    """
    here = Path.cwd().resolve()
    if not test_file or not is_users(test_file):
        return [here / FOLDER]
    parents = list(Path(test_file).resolve().parents)
    root = next((one for one in parents if any((one / name).exists() for name in _PROJECT_FILES)), None)
    inside = parents[: parents.index(root) + 1] if root else parents
    folders = [parent / FOLDER for parent in inside if (parent / FOLDER).is_dir()]
    has_moved = pytest_run.started_in is not None and pytest_run.started_in.resolve() != here
    # A test that changes folder wants its files there. With no root, a folder far above may be another's.
    if has_moved or (root is None and here in parents):
        folders.insert(0, here / FOLDER)
    folders = folders or [(root or parents[0]) / FOLDER]
    return list(dict.fromkeys([*folders, here / FOLDER]))


@dataclass(frozen=True)
class Regressions:
    """The saved findings of one variant."""

    subject: Subject
    folders: list[Path]
    """The first takes new ones."""
    sizes: tuple[int, int]
    only: list[str]
    but: list[str]
    """The families that the search keeps to, and those that it leaves out."""
    around: str | Path | None
    timeout: float | None

    def _owner(self, folder: Path) -> str:
        return self.subject.variant.identity(folder.resolve().parent, pytest_run.current_test())

    def save(self, finding: Finding) -> None:
        subject, folder = self.subject, self.folders[0]
        origin = {
            "variant": self._owner(folder),
            "test": pytest_run.current_test(),
            "around": subject.around is not None,
            "timeout": self.timeout,
        }
        here = Path.cwd().resolve()
        shown = folder.relative_to(here) if folder.name == FOLDER and folder.is_relative_to(here) else folder
        saved.save(finding, subject.problem, subject.setting, shown, origin)
        if finding.replay:
            pytest_run.claimed.add(str(finding.replay.resolve()))

    def load(self) -> Iterator[saved.Saved]:
        """All that were saved for the variant under any settings, fitted to the present ones."""
        problem = self.subject.problem
        for folder in self.folders:
            pytest_run.folders.add(str(folder.resolve()))
            own = saved.stem(problem, self._owner(folder))
            for path in saved.listed(problem, folder):
                if path.name.startswith(own) or path.name.startswith(self._stems_by_settings(path)):
                    file = saved.load(path, problem)
                    if self._is_for_this_test(file):
                        pytest_run.claimed.add(str(path.resolve()))
                        yield self._refitted(file)

    def _stems_by_settings(self, path: Path) -> tuple[str, ...]:
        """A file that names no variant has a digest of all its settings, retired options too, as its name."""
        variant, setting, problem = self.subject.variant, self.subject.setting, self.subject.problem
        if (retired := saved.retired_options(path, problem)) is None:
            return ()
        options = list(setting.options.items())
        orders = [dict([*options[:k], *retired.items(), *options[k:]]) for k in range(len(options) + 1)]
        scope = self.sizes, self.only, self.but, str(self.around)
        return tuple(
            saved.stem(problem, repr((name, variant.takes, order, setting.tol, *scope)))
            for name in (variant.name, self._owner(path.parent))
            for order in orders
        )

    def _is_for_this_test(self, file: saved.Saved) -> bool:
        """What another test saved is left to it, if this one keeps away from such instances."""
        if not (test := pytest_run.current_test()) or file.test in ("", test):
            return True
        case = file.calls[-1]
        in_range = self.sizes[0] <= self.subject.problem.size_of(case.instance) <= self.sizes[1]
        return in_range and case.family not in self.but and (not self.only or case.family in self.only)

    def _refitted(self, file: saved.Saved) -> saved.Saved:
        """An instance carries options such as its metric, which the user may have fixed otherwise since."""
        problem, setting = self.subject.problem, self.subject.setting
        fixed = {
            name: value for name, value in setting.options.items() if value != problem.options[name].default
        }
        unchanged = all(file.options.get(name) == value for name, value in fixed.items())
        if not problem.dress or (unchanged and file.takes in (None, setting.takes)):
            return file
        rng = np.random.default_rng(0)
        calls = [
            dataclasses.replace(case, instance=problem.dress(case.instance, setting, rng))
            for case in file.calls
        ]
        return dataclasses.replace(file, calls=calls)
