"""`--scheduler`, on a real Dask cluster of two worker processes on loopback."""

import socket
import time

import numpy as np
import psutil
import pytest

import smoothcheck
from smoothcheck.engine.measure import cluster as module
from tests.measure import toy
from tests.measure.toy import measure

distributed = pytest.importorskip("distributed")

VARIANT = """
from shipped_helper import steps

def variant(values):
    yield from range(steps(values))
    while len(values) == 4 and values[0] > 0.5:
        pass
"""
HELPER = """
import os, pathlib, time

def steps(values):
    folder = pathlib.Path({folder!r})
    if len(values) == 6 and (folder / "wait").exists():
        (folder / "waiting").write_text(str(os.getpid()))
        while (folder / "wait").exists():
            time.sleep(0.01)
    return 1 + int(100 * abs(values[1]))
"""


@pytest.fixture(scope="module")
def cluster():
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs=50,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as running:  # fmt: skip
        yield running


def test_a_cluster_gives_the_local_results_despite_hangs_and_a_killed_worker(cluster, tmp_path):
    """The variant's files are not on the workers' path, so it and its helper must be shipped."""
    (tmp_path / "shipped.py").write_text(VARIANT)
    (tmp_path / "shipped_helper.py").write_text(HELPER.format(folder=str(tmp_path)))
    targets = "counted", f"{tmp_path}/shipped.py:variant"
    settings = {"size": (5, 6, 7), "sigma": 0.1, "samples": 10, "search_evals": 20, "limit": 200}
    local, killed = measure(*targets, **settings), []

    def kill_the_waiting_worker(*_):
        if not killed:
            deadline, waiting = time.monotonic() + 100, tmp_path / "waiting"
            while not (waiting.exists() and waiting.read_text()) and time.monotonic() < deadline:
                time.sleep(0.05)
            dask_workers = [nanny.pid for nanny in cluster.workers.values()]
            killed.extend(
                p for p in psutil.Process(int(waiting.read_text())).parents() if p.pid in dask_workers
            )
            killed[0].kill()
            (tmp_path / "wait").unlink()

    (tmp_path / "wait").touch()
    address = cluster.scheduler_address
    remote = measure(*targets, scheduler=address, progress=kill_the_waiting_worker, **settings)
    assert killed and remote.to_json() == local.to_json()

    hanging = {"size": 4, "family": "uniform", "samples": 8, "limit": 0.05}
    remote = measure(targets[1], scheduler=address, **hanging)
    assert remote.cells[0].censored and remote.to_json() == measure(targets[1], **hanging).to_json()


def test_a_cluster_seeds_the_worst_case_and_audits_the_cost_as_this_machine_does(cluster):
    def all_pairs(values):
        yield from range(2 + (values[0] > values[1]))
        yield np.empty((len(values), len(values)))

    settings = {"size": (32, 128), "sigma": (0, 1), "family": "ascending", "max_exponent": 1.5}
    remote = measure(all_pairs, scheduler=cluster.scheduler_address, **settings)
    assert remote.verdict == "inconclusive" and [cell.mean for cell in remote.select(sigma=0)] == [3, 3]
    assert remote.to_json() == measure(all_pairs, **settings).to_json()


def test_a_refusal_on_a_worker_reaches_the_user(cluster):
    with pytest.raises(smoothcheck.InputError, match="no steps to count"):
        measure(lambda values: 0, problem=toy.SPEC, cost="steps", scheduler=cluster.scheduler_address)


def test_workers_with_other_code_are_refused(cluster, monkeypatch):
    monkeypatch.setattr(module, "own_digest", lambda: "another")
    with pytest.raises(smoothcheck.InputError, match="another version of smoothcheck"):
        measure(scheduler=cluster.scheduler_address)


def test_an_address_with_no_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(module, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(smoothcheck.InputError, match=f"cannot reach a Dask scheduler at {address}"):
            measure(scheduler=address)
