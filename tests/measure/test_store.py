"""The folder that `--out` names: resuming, refusing, and the stored formats."""

import csv
import functools
import json
import os
import subprocess
import time
from pathlib import Path

import psutil
import pytest

import smoothcheck
from smoothcheck.engine.measure.context import GridPoint
from smoothcheck.engine.measure.store import read_cells
from smoothcheck.engine.sealed import checksum
from tests.measure import toy
from tests.measure.toy import measure

SAMPLE = Path(__file__).parent / "sample-v1"
CELL = "cells/size-8-sigma-0.0.json"
WAITING = """
import os, time

def variant(values):
    with open("calls", "a") as log:
        print(len(values), file=log)
    while len(values) == 6 and os.path.exists("wait"):
        time.sleep(0.01)
    yield from values[values > 0.5]
    yield
"""


def figures(measurement):
    return [cell | {"centre_file": None} for cell in measurement["cells"]]


def test_a_killed_run_resumes_with_no_cell_lost_or_repeated(tmp_path):
    (tmp_path / "waits.py").write_text(WAITING)
    (tmp_path / "wait").touch()
    arguments = [toy.SPEC, "waits.py:variant", "--size", "4,5,6,7", "--sigma", "0.1", "--json"]
    arguments += ["--samples", "9", "--search-evals", "5", "--limit", "200", "--jobs", "1"]
    calls = tmp_path / "calls"
    with subprocess.Popen([*toy.COMMAND, *arguments, "--out", "out"], cwd=tmp_path) as process:
        try:
            while process.poll() is None and not (calls.exists() and "6" in calls.read_text()):
                time.sleep(0.05)
            workers = psutil.Process(process.pid).children(recursive=True)
        finally:
            process.kill()
    _, left = psutil.wait_procs(workers, timeout=3)
    assert workers and all(worker.status() == psutil.STATUS_ZOMBIE for worker in left)
    (tmp_path / "wait").unlink()
    calls.unlink()
    resumed = json.loads(toy.command(tmp_path, *arguments, "--out", "out").stdout)
    sizes = calls.read_text().split()
    assert resumed["resumed"] == 2
    assert (sizes.count("4"), sizes.count("5")) == (1, 0)  # The one is the warm-up.
    assert figures(resumed) == figures(json.loads(toy.command(tmp_path, *arguments).stdout))


def test_a_finished_run_comes_back_as_it_was(tmp_path):
    first, again = (measure("counted", toy.raises_when_high, sigma=0.3, out=tmp_path) for _ in range(2))
    assert first.failures and first.comparisons
    assert first.to_json() | {"resumed": 2} == again.to_json()
    assert first.cells[0].worst["values"].tobytes() == again.cells[0].worst["values"].tobytes()


@pytest.mark.parametrize(
    "change", [{"seed": 1}, {"samples": 21}, {"sigma": (0, 1)}, {"family": "uniform"}, {"cost": "time"}]
)
def test_other_settings_are_refused(tmp_path, change):
    measure(out=tmp_path)
    with pytest.raises(smoothcheck.InputError, match=f"other settings \\({next(iter(change))[:5]}"):
        measure(out=tmp_path, **change)


@pytest.mark.parametrize("edited", ["measured.py", "measured_helper.py"])
def test_changed_code_is_refused_even_in_a_file_imported_late(tmp_path, edited):
    (tmp_path / "measured.py").write_text("def f(values):\n    import measured_helper\n")
    (tmp_path / "measured_helper.py").write_text("LIMIT = 1\n")
    run = functools.partial(measure, f"{tmp_path}/measured.py:f", out=tmp_path / "out")
    assert [run().resumed, run().resumed] == [0, 1]
    with (tmp_path / edited).open("a") as file:
        file.write("LIMIT = 2\n")
    with pytest.raises(smoothcheck.InputError, match="other code"):
        run()


def test_a_closure_over_another_value_is_other_code(tmp_path):
    def taking(steps):
        return lambda values: (yield from range(steps))

    assert [measure(taking(3), out=tmp_path).resumed for _ in range(2)] == [0, 1]
    with pytest.raises(smoothcheck.InputError, match="other code"):
        measure(taking(4), out=tmp_path)


def test_an_edited_instance_is_refused(tmp_path):
    path = tmp_path / "mine.json"
    path.write_text('{"values": [1, 0]}')
    measure(around=path, size=None, out=tmp_path)
    path.write_text('{"values": [0, 1]}')
    with pytest.raises(smoothcheck.InputError, match="other instances"):
        measure(around=path, size=None, out=tmp_path)


@pytest.mark.parametrize("name", ["run.json", CELL])
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: "[1]", "not a smoothcheck"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "newer"),
        (lambda text: text.replace('"samples": 20', '"samples": 19'), "checksum"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_by_name(tmp_path, name, spoil, message):
    measure(out=tmp_path)
    (tmp_path / name).write_text(spoil((tmp_path / name).read_text()))
    with pytest.raises(smoothcheck.InputError, match=f"{name}.*{message}"):
        measure(out=tmp_path)


def test_a_cell_copied_from_another_run_is_refused(tmp_path):
    measure(out=tmp_path / "a"), measure(out=tmp_path / "b", seed=1)
    (tmp_path / "a" / CELL).replace(tmp_path / "b" / CELL)
    with pytest.raises(smoothcheck.InputError, match="from a run with other settings"):
        measure(out=tmp_path / "b", seed=1)


@pytest.mark.parametrize("name", ["run.json", "cells.csv", "measurement.json", "centres", "report.html"])
def test_nothing_of_the_users_is_overwritten(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(smoothcheck.InputError, match=name):
        measure(out=tmp_path, report=tmp_path / "report.html")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "mine")]


def test_a_full_disk_leaves_no_half_file_and_the_run_resumes(tmp_path, monkeypatch):
    def fill_the_disk(*_):
        def full(_):
            raise OSError(28, "No space left on device")

        monkeypatch.setattr(os, "fsync", full)

    with pytest.raises(smoothcheck.InputError, match="No space left"):
        measure(sigma=(0, 1), out=tmp_path, progress=fill_the_disk)
    monkeypatch.undo()
    assert list((tmp_path / "cells").iterdir()) == [tmp_path / "cells/size-8-sigma-1.0.json"]
    assert measure(sigma=(0, 1), out=tmp_path).resumed == 1


def test_a_saved_centre_is_reused_bit_for_bit(tmp_path):
    [found] = measure(family="uniform", sigma=0.1, search_evals=30, out=tmp_path).cells
    [again] = measure(around=found.centre_file, sigma=0.1).cells
    assert again.centre["values"].tobytes() == found.centre["values"].tobytes()
    assert again.costs.tolist() == found.costs.tolist()
    with pytest.raises(smoothcheck.InputError, match="a centre for 'toy', not for 'other'"):
        measure(problem=smoothcheck.Problem(**toy.FIELDS | {"name": "other"}), around=found.centre_file)


def test_the_csv_is_tidy_and_a_name_stays_text(tmp_path):
    def variant(values):
        pass

    variant.__qualname__ = '=1+2,"../x"\ny'
    result = measure(variant, sigma=(0, 1), out=tmp_path)
    with (tmp_path / "cells.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    expected = [(f"'{variant.__qualname__}", cell.sigma, cell.mean) for cell in result.cells]
    assert [(row["target"], float(row["sigma"]), float(row["mean"])) for row in rows] == expected
    assert {Path(cell.centre_file).parent for cell in result.cells} == {tmp_path / "centres"}


def test_the_sample_of_version_1_is_still_read_and_written(tmp_path):
    run = json.loads((SAMPLE / "run.json").read_text())
    identity = checksum({key: run[key] for key in ("settings", "instances", "code")})
    [cell] = read_cells(SAMPLE / "cells" / "size-4-sigma-0.5.json", identity, GridPoint(4, 0.5)).cells
    assert cell.mean == cell.costs.mean() and toy.inversions(cell.worst["values"]) == cell.maximum
    [centre] = (SAMPLE / "centres").iterdir()
    assert measure(around=centre, size=None).cells[0].mean == 6
    measure(family="descending", size=4, sigma=0.5, samples=5, out=tmp_path)
    for stored in SAMPLE.rglob("*.json"):
        now = json.loads((tmp_path / stored.relative_to(SAMPLE)).read_text())
        assert now.keys() >= json.loads(stored.read_text()).keys()
    headers = {(folder / "cells.csv").read_text().splitlines()[0] for folder in (SAMPLE, tmp_path)}
    assert len(headers) == 1
