"""Makes a damaged or unwritable numba cache mean a recompile, and nothing worse."""

import contextlib
import hashlib
import pickle
from typing import Any

from numba.core.serialize import dumps


class Forgiving:
    """Stands in for the object that reads and writes one function's cache files."""

    def __init__(self, files: Any) -> None:
        self._files = files

    def __getattr__(self, name: str) -> Any:
        return getattr(self._files, name)

    def _open(self, key: Any, entry: Any) -> Any:
        return entry

    def _wrap(self, key: Any, data: Any) -> Any:
        return data

    def load(self, key: Any) -> Any:
        try:
            return self._open(key, self._files.load(key))
        except Exception:
            return None

    def save(self, key: Any, data: Any) -> None:
        entry = self._wrap(key, data)
        try:
            self._files.save(key, entry)
        except Exception:
            with contextlib.suppress(Exception):
                self._files.flush()  # Saving begins by reading the index, which may be what is damaged.
                self._files.save(key, entry)


class Checked(Forgiving):
    """Also notices damage within the machine code, and an entry that a racing process has overwritten."""

    def _wrap(self, key: Any, data: Any) -> Any:
        pickled = dumps(data)
        return key, hashlib.sha256(pickled).digest(), pickled

    def _open(self, key: Any, entry: Any) -> Any:
        saved_key, digest, pickled = entry
        return (
            pickle.loads(pickled) if (saved_key, digest) == (key, hashlib.sha256(pickled).digest()) else None
        )


def protect(cache: Any, files: type[Forgiving]) -> None:
    """Changes one of numba's `Cache` objects in place."""
    save = cache.save_overload

    def save_if_possible(*arguments: Any) -> None:
        with contextlib.suppress(OSError):  # Its folder cannot be made or written.
            save(*arguments)

    cache._cache_file, cache.save_overload = files(cache._cache_file), save_if_possible
