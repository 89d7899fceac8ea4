"""The things that a person waits for, as arguments to a fresh Python."""

import os
import subprocess
import sys
from pathlib import Path

from . import installed  # noqa: TID252

IMPORT = ("-c", "import smoothcheck")
HELP = ("-m", "smoothcheck", "--help")
VERIFY = ("-m", "smoothcheck", "verify", "--seed", "0")


def write_template(problem: str, folder: Path) -> str:
    """Saves the correct variant that `smoothcheck list` offers, and returns it as a target."""
    file = folder / f"my_{problem.replace('-', '_')}.py"
    file.write_text(installed.of_problem(problem, "PROBLEM").template, encoding="utf-8")
    return f"{file}:solve"


def first_case(problem: str, target: str) -> tuple[str, ...]:
    return ("-m", "smoothcheck", "fuzz", problem, target, "--cases", "1", "--seed", "0")


def python(arguments: tuple[str, ...], folder: Path, cache: Path | None = None) -> str:
    """Runs in `folder`, and returns what was printed. Compiled code goes to `cache`: cold, if it is new."""
    environment = os.environ | ({"NUMBA_CACHE_DIR": str(cache)} if cache else {})
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    if done.returncode:
        raise RuntimeError(
            f"python {' '.join(arguments)} exited {done.returncode}\n{done.stdout}{done.stderr}"
        )
    return done.stdout
