"""The three verdicts: what passes `--max-exponent`, what fails it, and what is too little to say."""

import itertools
import json
import random
from types import SimpleNamespace

import numpy as np
import pytest

import smoothcheck
from smoothcheck.engine.measure import audit
from tests.measure import toy
from tests.measure.toy import measure


def gate(*targets, **settings):
    usual = {"size": (8, 16, 32, 64), "sigma": 1, "samples": 10, "max_exponent": 1.5}
    return measure(*targets, **usual | settings)


def ticking(steps):
    """A generator that takes `steps(values)` steps, or declines where that is None."""

    def variant(values):
        if (count := steps(values)) is None:
            raise smoothcheck.Skip
        yield from itertools.repeat(None, count + 1)

    return variant


def loops(values):
    return {value: place for place, value in enumerate(sorted(values.tolist()))}


def yields_its_state(values):
    items = values.tolist()
    for _ in items:
        yield items


@pytest.mark.parametrize("size", [(8, 16, 32, 64), (64, 256, 1024)])
@pytest.mark.parametrize("variant", [loops, yields_its_state, lambda values: np.sort(values).cumsum()])
def test_honest_code_passes(variant, size):
    result = gate(variant, size=size, sigma=(0, 1))
    assert (result.verdict, result.ok, result.doubts) == ("pass", True, [])


def test_rare_costly_runs_count_as_they_do_in_the_mean():
    result = gate(
        ticking(lambda v: len(v) ** (3 if random.random() < 0.04 else 1)), size=(8, 32), samples=300
    )
    assert result.verdict == "fail" and all(cell.median == cell.size for cell in result.cells)
    assert [fit.statistic for fit in result.fits] == ["mean"]


def gives_up_at_an_iteration_limit(values):
    yield from values
    if random.random() < 0.1:
        yield from np.tile(values, 3)
        raise smoothcheck.Skip


def hangs_when_large(values):
    yield from values
    while len(values) > 32:
        pass


@pytest.mark.parametrize(
    ("variant", "settings", "reason"),
    [
        (ticking(lambda v: len(v) if len(v) <= 16 else None), {}, "every instance of size 32, 64"),
        (ticking(lambda v: None), {}, "every instance of size 8, 16, 32, 64"),
        (ticking(lambda v: len(v) if random.random() < 0.4 else None), {"samples": 40}, "of 40 instances"),
        (
            ticking(lambda v: None if len(v) > 32 and random.random() < 0.2 else len(v)),
            {"samples": 60},
            "more often from size 64",
        ),
        (
            ticking(lambda v: None if len(v) > 16 and all(np.diff(v) < 0) else len(v)),
            {"sigma": 0},
            "all of descending at size 32",
        ),
        (gives_up_at_an_iteration_limit, {"samples": 40}, "gave up on an instance"),
        (ticking(len), {"cap": 40}, "size 64 were cut short"),
        (hangs_when_large, {"limit": 0.05, "samples": 2}, "size 64 were cut short"),
        ("giving-up", {}, "cut short"),
        (ticking(lambda v: 9 * (len(v) > 32)), {}, "only the largest size"),
        (ticking(lambda v: len(v) * random.randint(1, 9)), {"max_exponent": 1}, "too near 1"),
        (
            ticking(lambda v: 999 if random.random() < 0.03 else 1),
            {"samples": 40, "max_exponent": 9},
            "a few costly runs",
        ),
    ],
)
def test_too_little_is_inconclusive(variant, settings, reason):
    result = gate(variant, **settings)
    assert (result.verdict, result.ok, result.breaches) == ("inconclusive", False, [])
    assert reason in result.doubts[0]


@pytest.mark.parametrize(
    "declines", [lambda values: random.random() < 0.1, lambda values: all(np.diff(values) < 0)]
)
def test_input_that_is_declined_alike_at_every_size_does_no_harm(declines):
    assert gate(ticking(lambda v: None if declines(v) else len(v)), sigma=0, samples=40).verdict == "pass"


@pytest.mark.parametrize(
    ("steps", "settings", "reason"),
    [
        (lambda v: len(v) ** 3, {"cap": 4000, "size": (8, 16)}, "at least 2.97"),
        (lambda v: len(v) ** 2 if len(v) < 64 else None, {}, "is 2.00"),
        (lambda v: len(v) ** 2, {"cap": 300}, "is 2.00"),
    ],
)
def test_what_was_measured_can_fail_whatever_is_missing(steps, settings, reason):
    result = gate(ticking(steps), **settings)
    assert result.verdict == "fail" and reason in result.breaches[0]


def test_a_crash_fails():
    assert gate(toy.crashes_when_high, size=(2, 4), samples=2, sigma=0).verdict == "fail"


def all_pairs(values):
    return np.abs(values[:, None] - values).sum()


def all_pairs_between_yields(values):
    yield from values
    yield all_pairs(values)


def all_pairs_if_descending(values):
    return all_pairs(values[: len(values) * (values[0] == 1)])


@pytest.mark.parametrize("variant", [all_pairs, all_pairs_between_yields, all_pairs_if_descending])
def test_memory_shows_work_that_the_count_misses(variant):
    result = gate(variant, size=(32, 64, 128), sigma=0)
    assert result.verdict == "inconclusive" and "its memory grows" in result.doubts[0]
    assert gate(variant, size=(32, 64, 128), sigma=0, max_exponent=3).verdict == "pass"


def test_a_step_that_the_problem_defines_may_scan_all_pairs():
    def scans(values):
        for _ in values:
            yield all_pairs(values)

    watched = smoothcheck.Problem(**toy.FIELDS, watch=lambda instance, setting: lambda state: None)
    verdicts = [gate(scans, problem=one, size=(32, 128), samples=2).verdict for one in (watched, toy.PROBLEM)]
    assert verdicts == ["pass", "inconclusive"]


def test_time_shows_work_that_takes_no_memory():
    """Seconds are made up, so that no clock decides the test."""

    def outgrowth(*seconds):
        cells = [SimpleNamespace(size=size) for size in (8, 16, 32)]
        return audit._outgrowth(cells, [audit.Effort(one, 1, 1) for one in seconds], 1.5)

    assert outgrowth(1e-3, 4e-3, 16e-3) == "from size 8 to 32 its CPU time grows 16 times"
    assert outgrowth(1e-3, 2e-3, 8e-3) == outgrowth(1e-6, 4e-6, 16e-6) == ""


def test_compiled_work_is_timed():
    """The work grows 2,187 times where 8 would be allowed, which no load on the machine can hide."""
    result = gate(lambda values: sum(range(len(values) ** 7)), size=(2, 6), samples=2, family="uniform")
    assert result.verdict == "inconclusive" and "its CPU time grows" in result.doubts[0]


@pytest.mark.parametrize(
    ("targets", "reason"),
    [(["counted", ticking(lambda v: None)], "declined every instance"), (["giving-up"], "finished no run")],
)
def test_without_a_gate_to_measure_nothing_is_no_success(targets, reason):
    result = measure(*targets, family="descending")
    assert result.verdict == "inconclusive" and reason in result.doubts[0]


@pytest.mark.parametrize(
    ("body", "verdict", "code"),
    [
        ("yield from values", "pass", 0),
        ("yield from range(len(values) ** 2)", "fail", 1),
        ("raise smoothcheck.Skip; yield", "inconclusive", 4),
    ],
)
def test_every_output_gives_the_same_verdict(tmp_path, body, verdict, code):
    (tmp_path / "mine.py").write_text(f"import smoothcheck\ndef f(values):\n    {body}\n")
    arguments = [toy.SPEC, "mine.py:f", "--size", "4,8", "--sigma", "1", "--samples", "3", "--search", "0"]
    done = toy.command(tmp_path, *arguments, "--max-exponent", "1.5", "--out", "out", "--jobs", "1")
    stored = json.loads((tmp_path / "out" / "measurement.json").read_text())
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert (done.returncode, stored["verdict"], stored["ok"]) == (code, verdict, code == 0)
    for shown in (" ".join(done.stdout.split()), page):
        assert [word for word in ("PASS", "FAIL", "INCONCLUSIVE") if word in shown] == [verdict.upper()]
        assert all(reason in shown for reason in stored["breaches"] + stored["doubts"])
