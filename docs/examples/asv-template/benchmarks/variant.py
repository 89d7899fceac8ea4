"""Tracks a variant from commit to commit. Put your own in PROBLEM and TARGET."""

import json
import subprocess
import sys
from pathlib import Path

PROBLEM = "two-opt"
TARGET = "my_tsp.py:solve"


def _mean(cost, size, sigma):
    """With a seed and a count of samples, every commit meets the same instances."""
    command = [sys.executable, "-m", "smoothcheck", "measure", PROBLEM, TARGET, "--json"]
    command += ["--cost", cost, "--size", str(size), "--sigma", str(sigma), "--family", "lattice"]
    command += ["--samples", "20", "--seed", "0", "--jobs", "1"]
    printed = subprocess.check_output(command, cwd=Path(__file__).parents[1])
    [cell] = json.loads(printed)["cells"]
    return cell["mean"]


class Smoothed:
    params = ([30], [0.001, 0.1])
    param_names = ("size", "sigma")
    timeout = 300

    def track_steps(self, size, sigma):
        return _mean("steps", size, sigma)

    def track_time(self, size, sigma):
        return _mean("time", size, sigma)

    track_steps.unit = "steps"
    track_time.unit = "seconds"
