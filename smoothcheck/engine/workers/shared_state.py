"""Memory that a worker shares with its parent, so that the parent can tell what a dead worker was doing."""

import io
import mmap
import pickle
import time
from typing import Any

from smoothcheck.core.errors import InputError

_HEADER = 64
_PAGE = 64 << 20
"""The room for notes on each of the two pages. The file is sparse, so unused room costs nothing."""
_TURN = 2 << 20
"""The other page is wiped and used once this one holds so many bytes."""
SIZE = _HEADER + 2 * _PAGE
_SERIAL, _LIMIT, _SET_UP, _COMPILING, _CURRENT, _USED = range(6)


class SharedState:
    """The running call's number and limit, the worker's overhead, and a journal of the latest notes."""

    def __init__(self, descriptor: int) -> None:
        self._memory = mmap.mmap(descriptor, SIZE)
        self._fields = memoryview(self._memory)[:_HEADER].cast("d")

    def begin(self, limit: float) -> None:
        """Marks the start of a call, or with a limit of 0 its end."""
        self._fields[_LIMIT] = limit
        self._fields[_SERIAL] += 1

    @property
    def call(self) -> tuple[float, float]:
        return self._fields[_SERIAL], self._fields[_LIMIT]

    def overhead(self) -> float:
        """The seconds that the worker has spent compiling and setting up, up to this moment."""
        return self.compiling + self._fields[_SET_UP]

    def add_set_up(self, seconds: float) -> None:
        self._fields[_SET_UP] += seconds

    @property
    def compiling(self) -> float:
        """The seconds that the worker has spent in numba's compiler, up to this moment."""
        stopwatch = self._fields[_COMPILING]
        return stopwatch + time.perf_counter() if stopwatch < 0 else stopwatch

    def set_compiling(self, running: bool) -> None:
        """Starts or stops that stopwatch. It is one number, negative while it runs, so no read is torn."""
        self._fields[_COMPILING] = self.compiling - (time.perf_counter() if running else 0.0)

    def note(self, item: Any) -> None:
        data, fields = pickle.dumps(item, pickle.HIGHEST_PROTOCOL), self._fields
        page = int(fields[_CURRENT])
        used = int(fields[_USED + page])
        if used > _TURN:
            page, used = 1 - page, 0
            fields[_USED + page], fields[_CURRENT] = 0, page
        if len(data) > _PAGE - _TURN:
            raise InputError(
                f"an instance takes {len(data) >> 20} MB; the limit is {(_PAGE - _TURN) >> 20} MB"
            )
        start = _HEADER + page * _PAGE + used
        self._memory[start : start + len(data)] = data
        fields[_USED + page] = used + len(data)

    def journal(self) -> bytes:
        """The latest notes, oldest first, for `read_notes`."""
        current = int(self._fields[_CURRENT])
        spans = [(_HEADER + page * _PAGE, int(self._fields[_USED + page])) for page in (1 - current, current)]
        return b"".join(self._memory[start : start + used] for start, used in spans)


def read_notes(journal: bytes) -> list[Any]:
    stream, notes = io.BytesIO(journal), []
    while stream.tell() < len(journal):
        notes.append(pickle.load(stream))
    return notes
