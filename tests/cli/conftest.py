import os
import signal
import subprocess
import sys

import pytest

from tests.support import ROOT


def _as_in_a_terminal():
    """A shell's background job ignores Ctrl-C, and hands that on to all that it starts."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.fixture
def start(tmp_path):
    """Starts the command line in an empty folder."""

    def run(*arguments):
        command = [sys.executable, "-m", "smoothcheck", *map(str, arguments)]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        return subprocess.Popen(
            command, cwd=tmp_path, env=environment, text=True, preexec_fn=_as_in_a_terminal, **pipes
        )

    return run


@pytest.fixture
def cli(start):
    def run(*arguments):
        with start(*arguments) as process:
            out, err = process.communicate(timeout=300)
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    return run
