"""The cores and memory that this process may use. A container's limits count, as cgroups state them."""

import contextlib
import math
import os
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import psutil

_ROOT = Path("/")


def _folders(controller: str) -> Iterator[Path]:
    """The folders of this process's cgroup and of those above it, in version 1 and in version 2."""
    try:
        lines = (_ROOT / "proc/self/cgroup").read_text().splitlines()
    except OSError:
        return
    for line in lines:
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            # In a container the path may be the host's, and the group's own files are then at the top.
            group = PurePosixPath(path.lstrip("/"))
            for folder in (group, *group.parents):
                yield _ROOT / "sys/fs/cgroup" / (controller if controllers else "") / folder


def _limits(controller: str, *choices: tuple[str, ...]) -> Iterator[list[int]]:
    """The numbers in each choice of files, wherever they set a limit. "max" and -1 set none."""
    for folder in _folders(controller):
        for names in choices:
            with contextlib.suppress(OSError, ValueError):
                numbers = [int(word) for name in names for word in (folder / name).read_text().split()]
                if min(numbers) > 0:
                    yield numbers


def cores() -> int:
    visible = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    shares = _limits("cpu", ("cpu.max",), ("cpu.cfs_quota_us", "cpu.cfs_period_us"))
    return min([visible, *(math.ceil(quota / period) for quota, period in shares)])


def memory() -> int:
    """In bytes."""
    limits = _limits("memory", ("memory.max",), ("memory.limit_in_bytes",))
    return min([int(psutil.virtual_memory().total), *(limit for (limit,) in limits)])
