"""The slides' experiment against a table made independently, with 200 trials a cell."""

import json
import subprocess
import sys

import pytest
from rich.console import Console
from scipy.stats import fisher_exact

from smoothcheck.core.errors import InputError
from smoothcheck.problems.smooth_round.recovery import METHODS, Experiment
from smoothcheck.report import recovery as report

D10 = {
    16: {"DIRECT_2": (0.58, 1), "LASSO": (0.06, 0.71), "LASSO top S": (0.31, 1)},
    24: {"DIRECT_2": (0.67, 1), "LASSO": (0.02, 0.64), "LASSO top S": (0.23, 1)},
}
"""The rates at M = 2S and M = 6S."""


@pytest.mark.parametrize("columns", D10)
def test_the_rates_agree_with_the_table_within_sampling_error(columns):
    s, trials = columns // 4, 40
    cells = Experiment(columns, rows=[2 * s, 6 * s], trials=trials).run()["cells"]
    assert not any(cell["undecided"] for cell in cells)
    for method, rates in D10[columns].items():
        counts = [cell["recovered"] for cell in cells if cell["method"] == method]
        for count, rate in zip(counts, rates, strict=True):
            table = [[count, trials - count], [round(200 * rate), round(200 * (1 - rate))]]
            assert fisher_exact(table).pvalue > 1e-3, (method, count, rate)


def test_without_noise_and_with_many_rows_every_method_succeeds():
    cells = Experiment(8, rows=[200], noise=0, trials=10).run()["cells"]
    assert [cell["method"] for cell in cells] == list(METHODS)
    for cell in cells:
        assert (cell["probability"], cell["low"], cell["high"]) == pytest.approx((1, 0.025**0.1, 1))


@pytest.mark.parametrize(
    "bad",
    [{"columns": 0}, {"s": 25}, {"rows": [0]}, {"noise": -1}, {"trials": 0}, {"trials": 10**9}, {"seed": -1}],
)
def test_bad_settings_are_refused(bad):
    with pytest.raises(InputError):
        Experiment(**bad)


def test_the_command_gives_the_same_figures_from_two_workers_and_a_picture(tmp_path):
    arguments = f"recovery --columns 8 --rows 5,4 --trials 20 --seed 1 --jobs 2 --json --out {tmp_path}/r.png"
    done = subprocess.run([sys.executable, "-m", "smoothcheck", *arguments.split()], capture_output=True)
    same, other = (Experiment(8, rows=[4, 5], trials=20, seed=seed).run() for seed in (1, 2))
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["cells"] == same["cells"] != other["cells"]
    assert (tmp_path / "r.png").read_bytes().startswith(b"\x89PNG")


@pytest.fixture(scope="module")
def tally():
    return Experiment(4, rows=[50], noise=0, trials=3).run()


@pytest.mark.parametrize("name", ["r.png", "r.SVG"])
def test_a_picture_replaces_only_an_earlier_one(tally, tmp_path, name):
    report.save(tally, path := tmp_path / name)
    report.save(tally, path)
    path.write_text("mine")
    with pytest.raises(InputError, match="not a picture from this command"):
        report.save(tally, path)
    assert path.read_text() == "mine"
    with pytest.raises(InputError, match="must end in"):
        report.save(tally, tmp_path / "r.doc")


def test_the_table_marks_runs_that_stopped_at_a_limit(tally, capsys):
    cells = [tally["cells"][0] | {"undecided": 2}, *tally["cells"][1:]]
    Console(width=80).print(report.render(tally | {"cells": cells}, "r.png"))
    text = capsys.readouterr().out
    assert (text.count("1.00*"), text.count(".29-1.00")) == (1, len(METHODS))
    assert "2 runs stopped at a limit" in text
