import os
import subprocess
import sys
import textwrap

import pytest

from smoothcheck.engine.workers.pool import Pool
from tests.support import ROOT


@pytest.fixture
def pool():
    with Pool(None, 1) as pool:
        yield pool


@pytest.fixture(params=["fork", "spawn"])
def either_start(request, monkeypatch):
    monkeypatch.setenv("SMOOTHCHECK_START_METHOD", request.param)


@pytest.fixture
def python(tmp_path):
    """Runs code in a new interpreter in `tmp_path`, and returns the words that it prints."""

    def run(code, **environment):
        environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONDONTWRITEBYTECODE": ""} | environment
        command = [sys.executable, "-c", textwrap.dedent(code)]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=200
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.split()

    return run
