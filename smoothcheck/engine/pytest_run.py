"""What `check` and the pytest plugin tell each other. Every pytest run imports it, so it is light."""

import os
from pathlib import Path

FOLDER = ".smoothcheck"
"""Where findings are saved by default."""

started_in: Path | None = None
"""The working directory at the start of pytest's run."""
folders: set[str] = set()
"""The folders in which the running test has looked for saved findings."""
claimed: set[str] = set()
"""The saved findings that it has run or written."""


def test_name(node_id: str) -> str:
    """A test's id without its folders, which depend on where pytest was started."""
    file, colons, rest = node_id.partition("::")
    return f"{Path(file).name}{colons}{rest}"


def current_test() -> str:
    """Empty outside pytest."""
    return test_name(os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")[0])
