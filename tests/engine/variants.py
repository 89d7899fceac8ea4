"""Sorting variants that misbehave in each way that the engine must survive."""

import ctypes
import os
import random
import subprocess
import sys
import time

import numpy as np

from docs.examples.quicksort import sorting  # noqa: F401
from smoothcheck import Skip

_seen = {"longest": 0, "calls": 0}


def spin(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass


def right(values):
    return sorted(values)


def chatty(values):
    print("to Python's stdout")
    os.write(1, b"to the descriptor\n")
    values.sort()
    return values


def drops_duplicates(values):
    return sorted(set(values))


def wrong_from_seven(values):
    return sorted(values[:6]) + list(values[6:])


def _helper(values):
    raise KeyError("[bold]<b>\x1b[31m")


def raises(values):
    return _helper(values) if len(values) > 2 else sorted(values)


def two_faults(values):
    return _helper(values) if len(values) == 7 else drops_duplicates(values)


def returns_nothing(values):
    values.sort()


def spins(values):
    while len(values) >= 5:
        pass
    return sorted(values)


def sleeps(values):
    time.sleep(1000 * (len(values) >= 3))
    return sorted(values)


def exponential(values):
    for _ in range(2 ** len(values)):
        pass
    return sorted(values)


def segfaults(values):
    return ctypes.string_at(0) if len(values) >= 4 else sorted(values)


def exits(values):
    return os._exit(7) if len(values) >= 4 else sorted(values)


def quits(values):
    return sys.exit(0) if len(values) >= 4 else sorted(values)


def asks(values):
    return input()


def eats_memory(values):
    hoard = []
    while len(values) >= 2:
        hoard.append(np.ones(2**20))
    return sorted(values)


def forks(values):
    os.fork()
    return sorted(values)


def leaves_a_child(values):
    if not _seen["calls"]:
        subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)", "left-by-a-variant"])
    _seen["calls"] += 1
    return sorted(values)


def stale(values):
    """Keeps its buffer's length from the longest input so far."""
    _seen["longest"] = max(_seen["longest"], len(values))
    return sorted(values) + [0.0] * (_seen["longest"] - len(values))


def unlucky(values):
    return [] if random.random() < 0.1 and np.random.random() < 0.5 else sorted(values)


def skips_small(values):
    if len(values) < 4:
        raise Skip
    return sorted(values)


def skips_all(values):
    raise Skip
