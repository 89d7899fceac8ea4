"""Findings are small, say what noise does to them, and replay."""

import json
import os
import shutil
import warnings
from pathlib import Path

import numba
import numpy as np
import pytest

import smoothcheck
from smoothcheck import InputError
from smoothcheck.engine.results import NoiseLevel, NoiseSweep
from smoothcheck.formats import saved as saved_files
from smoothcheck.formats.text import write_atomically
from smoothcheck.report import fuzz_text

SAMPLE = Path(__file__).parent / "finding-v1.json"


def test_a_tie_fault_shrinks_to_the_tie_and_noise_hides_it(fuzz):
    result = fuzz("drops_duplicates", size=(40, 60))
    (finding,) = result.findings
    assert finding.found_size >= 40
    assert finding.instance["values"].tolist() in ([0, 0], [1, 1])
    assert finding.noise[0].survives is None
    assert "noise hides it: 0 of " in fuzz_text.render(result).plain


def test_a_real_fault_survives_noise_and_has_short_numbers(fuzz):
    result = fuzz("wrong_from_seven", size=(100, 200), family="uniform")
    (finding,) = result.findings
    assert finding.size == 7
    assert all(len(repr(value)) <= 5 for value in finding.instance["values"].tolist())
    assert finding.noise[0].survives[0] == 0.1
    assert "perturbations at sigma = 0.1" in fuzz_text.render(result).plain


def test_the_noise_line_gives_counts_and_names_no_cause():
    few = NoiseSweep("box", [NoiseLevel(1e-12, 2, 2), NoiseLevel(0.1, 2, 2)])
    assert few.survives is None
    assert fuzz_text.noise_words([few]) == (
        "too few tries to tell: 4 of 4 perturbations failed, at sigma = 1e-12 to 0.1"
    )
    lasting = NoiseSweep("gaussian", [NoiseLevel(1e-12, 20, 20), NoiseLevel(0.1, 9, 20)])
    assert fuzz_text.noise_words([few, lasting]) == (
        "still fails on 9 of 20 perturbations at sigma = 0.1 (gaussian noise)"
    )


def test_it_says_when_shrinking_ran_out_of_time(fuzz):
    for seconds, late in ((0, True), (30, False)):
        result = fuzz("wrong_from_seven", size=100, shrink_seconds=seconds)
        assert ("shrinking ran out of time" in fuzz_text.render(result).plain) == late


@pytest.mark.parametrize(
    ("answer", "ending"),
    [
        (list(range(300)), "298 299"),
        (([1, 2], list(range(300))), "298, 299)"),
        ({"order": [1], "why": "x" * 300 + "end"}, "xend"),
    ],
)
def test_the_whole_answer_is_shown(fuzz, answer, ending):
    assert f"{ending}\n  but" in fuzz_text.render(fuzz(lambda values: answer, shrink_seconds=0)).plain


def test_a_recursion_error_is_an_exception_wherever_it_is_run_from(fuzz):
    def descends(depth):
        return depth and descends(depth - 1)

    (finding,) = fuzz(lambda values: descends(5 * len(values)) or sorted(values), size=250).findings
    assert (finding.check, len(finding.calls), 190 < finding.size <= 200) == ("exception", 1, True)
    assert "RecursionError" in finding.message


def test_warnings_and_the_end_of_standard_error_are_shown(fuzz):
    def complains(values):
        warnings.warn("matrix is singular", stacklevel=1)
        os.write(2, b"early\n" * 1000 + b"pivot 7 failed\n")
        return []

    result = fuzz(complains, shrink_seconds=0)
    text = fuzz_text.render(result).plain
    assert (text.count("UserWarning: matrix is singular"), text.count("pivot 7 failed")) == (1, 1)
    assert text.count("early") < 20


def test_a_finding_that_cannot_be_saved_is_still_reported_whole(fuzz, tmp_path):
    (tmp_path / "file").touch()
    nowhere = tmp_path / "file" / "folder"
    result = fuzz(lambda values: [], size=60, shrink_seconds=0, out=nowhere, report=nowhere / "page.html")
    text = fuzz_text.render(result).plain
    assert (result.verdict, result.findings[0].replay) == ("fail", None)
    assert "not saved" in text
    assert "page.html" in text
    assert "in all)" not in text


def test_a_mended_variant_passes_the_replay(fuzz, replay):
    (finding,) = fuzz("drops_duplicates").findings
    assert not replay("drops_duplicates", finding.replay).ok
    assert (replay("right", finding.replay).ok, replay("right", finding.replay).cases) == (True, 1)


def test_a_traceback_has_the_users_frames_alone(fuzz):
    result = fuzz("raises")
    frames = result.findings[0].evidence["traceback"]
    assert "in raises" in frames
    assert "in _helper" in frames
    assert "smoothcheck/engine" not in frames


def test_stale_state_is_saved_as_the_shortest_sequence(fuzz, replay):
    (finding,) = fuzz("stale").findings
    assert (finding.check, [len(case.instance["values"]) for case in finding.calls]) == ("wrong", [2, 1])
    assert not replay("stale", finding.replay).ok


def test_global_generators_are_seeded_for_each_call(fuzz, replay):
    (finding,) = fuzz("unlucky").findings
    assert (finding.check, len(finding.calls)) == ("wrong", 1)
    assert not any(replay("unlucky", finding.replay).ok for _ in range(3))


def test_numbas_generator_is_seeded_too(fuzz):
    draw = numba.njit(lambda: np.random.random())
    (finding,) = fuzz(lambda values: [] if draw() < 0.02 else sorted(values)).findings
    assert (finding.check, len(finding.calls)) == ("wrong", 1)


def test_what_cannot_be_repeated_is_flaky(fuzz):
    def once(values):
        return sorted(values) if len(values) < 30 or not _first_time(marker) else []

    marker = fuzz("drops_duplicates").findings[0].replay.with_name("marker")
    (finding,) = fuzz(once).findings
    assert finding.check == "flaky"


def _first_time(marker):
    first = not marker.exists()
    marker.touch()
    return first


def test_a_generators_states_are_copied_as_they_come(fuzz):
    def spoils_afterwards(values):
        yield values
        values.sort()
        yield values
        values[:] = 0

    result = fuzz(spoils_afterwards)
    assert (result.ok, result.most_steps.amount) == (True, 1)


def test_a_shrunk_instance_must_suit_the_reference(tmp_path):
    """With no `repair`, the reference is what keeps the shrinker from blaming an invalid input."""
    problem = smoothcheck.Problem(
        name="third",
        families=[smoothcheck.Family("any", lambda rng, n: {"values": rng.random(n)}, sizes=range(3, 50))],
        check=lambda instance, answer: len(instance["values"]) > 2 and answer == instance["values"][2],
        reference=lambda values: values[2],
    )
    (finding,) = smoothcheck.fuzz(problem, lambda values: values[0], cases=50, out=tmp_path).findings
    assert finding.size == 3


def test_arrays_are_saved_to_the_bit(tmp_path):
    values = np.array([[-0.0, 5e-324], [0.1 + 0.2, np.nextafter(1, 2)]])
    write_atomically(tmp_path / "f", saved_files.dumps("sample", 1, {"values": values, "n": np.arange(2)}))
    loaded = saved_files.load(tmp_path / "f", "sample", 1, {})
    assert loaded["values"].tobytes() == values.tobytes()
    assert loaded["n"].dtype == np.int64


def test_a_failed_write_keeps_the_old_file_and_leaves_no_other(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "f").write_text("old")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(InputError, match="No space left"):
        write_atomically(tmp_path / "f", "new")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("f", "old")]


def test_a_version_1_finding_still_opens_whole(replay):
    (finding,) = replay("stale", SAMPLE).findings
    assert [case.instance["values"].tolist() for case in finding.calls] == [[0.25, 0.1], [0.5]]
    assert [case.seed for case in finding.calls] == [11, 12]


def _spoil(body, key, value):
    target = body
    *path, last = key
    for part in path:
        target = target[part]
    target[last] = value
    return json.dumps(body)


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        (["version"], 2, "newer"),
        (["format"], "smoothcheck measurement", "not a smoothcheck finding"),
        (["problem"], "lp", "a finding for 'lp'"),
        (["calls"], [], "damaged"),
        (["calls"], None, "damaged"),
        (["limit"], -1.0, "damaged"),
        (["calls", 0], 3, "damaged"),
        (["calls", 0, "seed"], "x", "damaged"),
        (["calls", 0, "instance"], {}, "lacks 'values'"),
        (["calls", 0, "instance", "values"], "text", "wrong type"),
        (["calls", 0, "instance", "values", "shape"], [3], "damaged"),
        (["calls", 0, "instance", "values", "dtype"], "object", "damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_by_name(replay, tmp_path, key, value, words):
    (tmp_path / "bad.json").write_text(_spoil(json.loads(SAMPLE.read_text()), key, value))
    with pytest.raises(InputError, match=rf"bad\.json.*{words}"):
        replay("right", tmp_path / "bad.json")


def test_a_truncated_file_is_refused_by_name(replay, tmp_path):
    path = Path(shutil.copy(SAMPLE, tmp_path / "cut.json"))
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(InputError, match=r"cut\.json: damaged"):
        replay("right", path)


def test_a_picture_that_fails_costs_neither_the_finding_nor_the_report(tmp_path):
    def draw(axes, instance, answer, evidence):
        raise ValueError("<b>no room</b>")

    families = {"zeros": lambda rng, n: {"values": np.zeros(n)}}
    problem = smoothcheck.Problem(name="never", families=families, check=lambda *_: False, draw=draw)
    page = tmp_path / "page.html"
    assert smoothcheck.fuzz(problem, lambda values: 0, cases=5, out=tmp_path, report=page).findings
    assert "could not be drawn: ValueError: &lt;b&gt;no room" in page.read_text()
