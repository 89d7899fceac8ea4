"""asv itself, as a person first runs it."""

import json
import os
import shutil
import subprocess
import sys

import platformdirs
import pytest

from tests.support import ROOT


@pytest.fixture
def run(tmp_path):
    """Runs a command in a new repository, with a home that asv has never seen."""
    project = tmp_path / "project"
    cache = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("smoothcheck")
    environment = os.environ | {"HOME": str(tmp_path), "NUMBA_CACHE_DIR": cache}

    def run(*command):
        done = subprocess.run(
            command, cwd=project, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr

    return run


def benchmark(run, project, *options):
    """Commits the project, runs asv on it, and returns each benchmark's values."""
    run("git", "init")
    run("git", "add", ".")
    run("git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "-m", "Start")
    run(sys.executable, "-m", "asv", "run", "--show-stderr", "--set-commit-hash", "HEAD", *options)
    [saved] = project.glob(".asv/results/*/*-existing*.json")
    return {name: row[0] for name, row in json.loads(saved.read_text())["results"].items()}


def test_the_suites_run_without_a_prompt(run, tmp_path):
    project = tmp_path / "project"
    shutil.copytree(ROOT / "benchmarks", project / "benchmarks")
    shutil.copy(ROOT / "asv.conf.json", project)
    results = benchmark(run, project, "--quick", "--python=same", "--bench", "PerceptronSmall.time.*cyclic")
    jitted, reference, *_ = results["solvers.PerceptronSmall.time_solve"]
    assert reference > 0
    assert jitted > 0


def test_the_template_tracks_a_variant(run, tmp_path):
    project = tmp_path / "project"
    shutil.copytree(ROOT / "docs/examples/asv-template", project)
    run(sys.executable, "-m", "asv", "machine", "--yes")
    results = benchmark(run, project, "--bench", r"0\.1\)")
    assert results["variant.Smoothed.track_steps"][1] > 1
    assert results["variant.Smoothed.track_time"][1] > 0
    run(sys.executable, "-m", "asv", "publish")
    assert (project / ".asv/html/graphs/summary/variant.Smoothed.track_steps.json").is_file()
