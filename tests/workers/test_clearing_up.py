"""However a run ends, it leaves no process and no scratch file."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from smoothcheck.engine.workers.worker import Died
from tests.support import ROOT

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it has no such signals")
linux = pytest.mark.skipif(sys.platform != "linux", reason="only there can a process adopt orphans")

MESSY = """
import pathlib, subprocess, tempfile, time

def messy(values):
    tempfile.mkdtemp()
    subprocess.Popen(["sleep", "77"])
    subprocess.Popen(["sleep", "77"], start_new_session=True)
    pathlib.Path("started").touch()
    time.sleep(77)
"""
SORTING = "tests.engine.variants:sorting"
COMMAND = ["-m", "smoothcheck", "fuzz", SORTING, "--jobs", "1", "--json"]
SCRIPT = ["-c", f"import smoothcheck; smoothcheck.check({SORTING!r}, 'mine.py:messy', jobs=1)"]


def survivors(processes):
    def lives(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 20
    while (alive := list(filter(lives, processes))) and time.monotonic() < deadline:
        time.sleep(0.02)
    return alive


@pytest.fixture
def stop(tmp_path):
    """Signals a run once a file appears, checks that nothing is left, and gives its code and output."""

    def run(arguments, sign, *signals):
        (tmp_path / "mine.py").write_text(MESSY)
        (scratch := tmp_path / ("long" * 25)).mkdir()  # Too long for the path of a socket.
        environment = os.environ | {"PYTHONPATH": str(ROOT), "TMPDIR": str(scratch)}
        with subprocess.Popen(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, stdout=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
        ) as process:  # fmt: skip
            while not list(tmp_path.glob(sign)):
                assert process.poll() is None
                time.sleep(0.02)
            time.sleep(0.2)
            descendants = psutil.Process(process.pid).children(recursive=True)
            for number in signals:
                process.send_signal(number)
                time.sleep(0.002)
            out, _ = process.communicate(timeout=60)
        assert descendants
        assert (survivors(descendants), list(scratch.iterdir())) == ([], [])
        return process.returncode, out

    return run


@pytest.mark.parametrize("names", ["SIGTERM", "SIGHUP SIGTERM SIGTERM"])
def test_a_signal_ends_a_command_as_ctrl_c_does(stop, names):
    code, out = stop(
        [*COMMAND, "mine.py:messy"], "started", *(signal.Signals[name] for name in names.split())
    )
    assert (code, json.loads(out)["interrupted"]) == (130, True)


def test_what_was_found_before_sigterm_is_printed(stop):
    search = ["tests.engine.variants:drops_duplicates", "--keep-going", "--seconds", "100"]
    code, out = stop([*COMMAND, *search], ".smoothcheck/**/*.json", signal.SIGTERM)
    assert (code, len(json.loads(out)["findings"])) == (1, 1)


@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_nothing_outlives_a_killed_script(stop, either_start, name):
    assert stop(SCRIPT, "started", signal.Signals[name])[0] == -signal.Signals[name]


def start_a_daemon(_):
    start = "s.Popen(['sleep', '77'], start_new_session=True, stdout=s.DEVNULL)"
    script = f"import subprocess as s; print({start}.pid)"
    return int(subprocess.check_output([sys.executable, "-c", script]))


@linux
def test_a_daemon_lives_as_long_as_its_worker(either_start, pool):
    pool.warm(id)
    first, second = pool.take(), pool.take()
    daemons = [first.run(start_a_daemon), second.run(start_a_daemon)]
    with pytest.raises(Died, match="status 7"):
        first.run(lambda _: os._exit(7))
    assert list(map(psutil.pid_exists, daemons)) == [False, True]
    pool.close()
    assert not psutil.pid_exists(daemons[1])


def test_a_warm_worker_outlives_its_template(pool):
    pool.warm(id)
    worker = pool.take()
    with pytest.raises(Died):
        pool.warm(lambda _: os._exit(1))
    with pytest.raises(Died, match="status 7"):
        worker.run(lambda _: os._exit(7))


def test_the_pool_goes_on_after_a_task_kills_its_parent(pool):
    with contextlib.suppress(Died):
        pool.fresh().run(lambda _: os.kill(os.getppid(), signal.SIGKILL))
    assert pool.run(lambda _: 7) == 7
