"""Where reports may be written: over nothing but an earlier report of the same kind."""

import contextlib
from dataclasses import dataclass
from pathlib import Path

from smoothcheck.core.errors import InputError
from smoothcheck.formats.text import write_atomically

PICTURE_TITLE = "smoothcheck recovery"
"""It stands in a picture's metadata."""


@dataclass(frozen=True)
class Destination:
    what: str
    signature: bytes
    """What every such report holds within its first kilobyte."""

    def check(self, path: str | Path | None) -> None:
        """Refuses a path that holds anything else. Call it before a long run, too."""
        if not path:
            return
        with contextlib.suppress(OSError):  # If it cannot be written either, the writing says why.
            if (path := Path(path)).is_dir():
                raise InputError(f"{path} is a folder: name a file for the {self.what}")
            if path.exists() and not path.is_file():
                raise InputError(f"{path} is not a regular file: name another file for the {self.what}")
            with path.open("rb") as file:
                if (start := file.read(1024)) and self.signature not in start:
                    raise InputError(f"{path} exists and is not a {self.what}: name another file")

    def write(self, path: Path, content: str | bytes) -> None:
        self.check(path)
        write_atomically(path, content)


PAGE = Destination("smoothcheck report", b'<meta name="generator" content="smoothcheck">')
JUNIT = Destination("JUnit report", b"<testsuite")
PICTURE = Destination("picture from this command", PICTURE_TITLE.encode())
