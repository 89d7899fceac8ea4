"""Keeps the end of what a worker writes to standard error."""

import mmap
import os
import re
from typing import IO

_CHARACTERS = 2000
_BYTES = 32 << 10
_MOST = 1 << 20
"""The file is emptied when it is found to hold more bytes than this."""
_OUR_FRAMES = re.compile(
    r'  File ".*smoothcheck.engine.*", line \d+ in .*\n(  .*\n)*(\s*Extension modules: .*\s*)?\Z'
)
"""The end of faulthandler's dump, which is long enough to push out all that the variant said."""


class Stderr:
    """A file that the worker appends to. Unlike a pipe, it never makes the worker wait for a reader."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._kept = file, b""

    def tail(self) -> str:
        return _OUR_FRAMES.sub("", self._end().decode(errors="replace"))[-_CHARACTERS:]

    def trim(self) -> None:
        if self._size() > _MOST:
            self._kept = self._end()
            self._file.truncate(0)

    def close(self) -> None:
        """Gives up the file. `tail` still answers."""
        self._kept = self._end()
        self._file.close()

    def _size(self) -> int:
        return 0 if self._file.closed else os.fstat(self._file.fileno()).st_size

    def _end(self) -> bytes:
        if not (size := self._size()):
            return self._kept
        # Mapped and not read, as the worker shares the file's position.
        with mmap.mmap(self._file.fileno(), size, access=mmap.ACCESS_READ) as written:
            return (self._kept + written[-_BYTES:])[-_BYTES:]
