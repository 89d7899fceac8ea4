"""The check and the watcher accept what is right, and name what is wrong."""

import numpy as np
import pytest
from matplotlib.figure import Figure

from smoothcheck.core.errors import InputError, Violation
from smoothcheck.problems.two_opt import PROBLEM, Step

SETTING = PROBLEM.setting()


def instance_of(points, tour=None, metric="l1"):
    start = np.arange(len(points)) if tour is None else np.array(tour)
    return {"points": np.array(points, dtype=float), "tour": start, "metric": metric}


CROSSED = instance_of([(0, 0), (1, 0), (0, 1), (1, 1)], metric="l2")
HEXAGON = instance_of([(0.25, 0), (0.75, 0), (1, 0.5), (0.75, 1), (0.25, 1), (0, 0.5)], metric="l2")


def violation(instance, answer, setting=SETTING):
    with pytest.raises(Violation) as caught:
        PROBLEM.judge(instance, answer, setting)
    return caught.value


@pytest.mark.parametrize(
    "answer",
    [[0, 1, 3, 2], (3, 1, 0, 2), np.array([2.0, 0, 1, 3]), np.uint8([1, 3, 2, 0]), Step([0, 1, 3, 2], 1)],
)
def test_any_rotation_direction_or_type_passes(answer):
    assert PROBLEM.judge(CROSSED, answer, SETTING) == 0


@pytest.mark.parametrize(
    ("answer", "check", "message"),
    [
        ([0, 1, 2, 3], "improving-swap", "replacing edges 1-2 and 3-0 gains 0.828"),
        ([0, 1, 1, 3], "permutation", "repeats point 1 and never visits point 2"),
        ([0, 0, 4, 3], "malformed", "entry 2 of the tour is 4, outside 0 to 3"),
        ([0, 1, 9, 3], "malformed", "entry 2 of the tour is 9"),
        ([0, 1, 3, -2], "malformed", "entry 3 of the tour is -2"),
        ([0, 1, 3, 2, 0], "malformed", "expected 4 numbers"),
        (None, "malformed", "got None"),
    ],
)
def test_a_wrong_answer_is_named(answer, check, message):
    found = violation(CROSSED, answer)
    assert found.check == check
    assert message in found.message


def test_the_tolerance_is_exact():
    """The gain is 2^-29 exactly."""
    small = instance_of(CROSSED["points"] * 2.0**-30)
    assert PROBLEM.judge(small, [0, 1, 2, 3], PROBLEM.setting(tol=2.0**-29)) == 1
    assert PROBLEM.judge(small, [0, 1, 2, 3], PROBLEM.setting(tol=2.0**-28)) == 0.5
    assert (
        violation(small, [0, 1, 2, 3], PROBLEM.setting(tol=np.nextafter(2.0**-29, 0))).check
        == "improving-swap"
    )


@pytest.mark.parametrize("side", [1, 1e9])
def test_the_tolerance_and_the_terms_are_those_of_the_edges_removed(side):
    """A thin rectangle that is crossed gains twice its height, on edges of about twice its side."""

    def thin(height):
        return instance_of(CROSSED["points"][:, ::-1] * [side, side * height], [0, 3, 2, 1])

    assert PROBLEM.judge(thin(0.9e-9), [0, 3, 2, 1], SETTING) == pytest.approx(0.9, rel=1e-5)
    assert violation(thin(1.1e-9), [0, 3, 2, 1]).miss.grossness < 1
    assert violation(thin(1e-2), [0, 3, 2, 1]).miss.grossness > 1


def test_a_far_point_buys_no_tolerance_for_short_edges():
    """The largest gain, 200, is within the tolerance of its edges."""
    far = instance_of([(-50, 0), (0, 0), (1, 1), (1, 0), (0, 1), (50, 0), (-50, 1e12), (50, 1e12)])
    assert max(violation(far, np.arange(8)).evidence["swap"]) < 6


@pytest.mark.parametrize(
    ("points", "takes", "names"),
    [
        ([(0, 0), (0, 0), (1, 1)], ["points"], []),
        ([(0.5, 0.5)], ["distances"], []),
        ([(0, 1e-9), (1, 1)], ["distances"], []),
        ([(0, 1e-9), (1, 1)], ["points"], ["an entry"]),
        ([(0.5, 0.5), (0.5, 0.50001), (1, 1)], ["points"], ["a distance"]),
        ([(0, 0), (1e7, 0)], ["distances"], ["a distance"]),
    ],
)
def test_what_is_ordinary_depends_on_what_the_variant_takes(points, takes, names):
    scales = PROBLEM.scales(instance_of(points), PROBLEM.setting(takes=takes))
    assert [scale.name for scale in scales if scale.excess] == names


def test_a_rounded_tie_is_no_gain_even_with_no_tolerance():
    tied = instance_of([(0.2, 0), (0, 0.1), (0, 0.2), (0, 0)])
    assert PROBLEM.judge(tied, [0, 1, 2, 3], PROBLEM.setting(tol=0)) == 0


def test_only_a_variant_that_takes_the_start_must_beat_it():
    skip = ["improving-swap"]
    assert violation(HEXAGON, [0, 2, 1, 3, 4, 5], PROBLEM.setting(skip=skip)).check == "longer"
    assert PROBLEM.judge(HEXAGON, [0, 2, 1, 3, 4, 5], PROBLEM.setting(skip=skip, takes=["distances"])) == 0


def watch(instance, states, setting=SETTING):
    see = PROBLEM.watch(instance, setting)
    try:
        for state in states:
            see(state)
    except Violation as found:
        return found.check
    return None


GAIN = 2 * 2**0.5 - 2


@pytest.mark.parametrize(
    ("instance", "states", "check"),
    [
        (CROSSED, [[0, 1, 2, 3], Step([2, 3, 1, 0], GAIN), Step([0, 1, 3, 2], 0)], None),
        (CROSSED, [[0, 1, 2, 3], Step([0, 1, 3, 2], -GAIN)], "step-gain"),
        (CROSSED, [[0, 1, 2, 3], Step([0, 1, 3, 2], GAIN + 1e-8)], "step-gain"),
        (CROSSED, [[0, 1, 2, 3], Step([0, 1, 3, 2], np.nan)], "step-gain"),
        (CROSSED, [[0, 1, 2, 3], Step([0, 1, 3, 2], "much")], "malformed"),
        (CROSSED, [[0, 1, 3, 2], [0, 1, 2, 3]], "step-longer"),
        (CROSSED, [[0, 1, 2, 3], [0, 1, 3, 3]], "permutation"),
        (HEXAGON, [[0, 3, 1, 2, 4, 5], [0, 1, 2, 3, 4, 5]], "step-swap"),
    ],
)
def test_steps_are_checked_one_by_one(instance, states, check):
    assert watch(instance, states) == check
    assert watch(instance, states, PROBLEM.setting(skip=[check])) == (check if check == "malformed" else None)


def test_a_variant_that_cannot_know_the_metric_needs_the_option():
    rng = np.random.default_rng(0)
    with pytest.raises(InputError, match="--set metric=l1"):
        PROBLEM.build("uniform", 5, PROBLEM.setting(takes=["points", "tour"]), rng)
    for setting, metrics in (
        (PROBLEM.setting({"metric": "l2"}, takes=["points"]), {"l2"}),
        (PROBLEM.setting(takes=["distances"]), {"l1", "l2"}),
    ):
        assert {PROBLEM.build("uniform", 5, setting, rng)["metric"] for _ in range(30)} == metrics


def test_the_picture_shows_the_edges_of_the_swap():
    axes = Figure().subplots()
    PROBLEM.draw(axes, CROSSED, [0, 1, 2, 3], violation(CROSSED, [0, 1, 2, 3]).evidence)
    lines = {line.get_label(): line.get_xydata() for line in axes.lines}
    assert len(lines["answer"]) == 5
    assert lines["edges to add"][[0, 1, 3, 4]].tolist() == [[1, 0], [1, 1], [0, 1], [0, 0]]


def test_a_gain_is_confirmed_in_the_instances_own_metric():
    """In l1, all corners of a diamond are equally far apart."""
    diamond = [(0.5, 0), (0.5, 1), (0, 0.5), (1, 0.5)]
    assert PROBLEM.judge(instance_of(diamond), [0, 1, 2, 3], SETTING) == 0
    assert "gains 0.586" in violation(instance_of(diamond, metric="l2"), [0, 1, 2, 3]).message


@pytest.mark.parametrize(("share", "passes"), [(0.99, True), (1.01, False)])
def test_lengths_and_reported_gains_may_be_off_by_the_tolerance(share, passes):
    off, good, crossed = share * 1e-9, [0, 1, 3, 2], [0, 1, 2, 3]
    assert watch(CROSSED, [crossed, Step(good, GAIN + off * 8**0.5)]) == (None if passes else "step-gain")
    tiny = instance_of(CROSSED["points"] * off / 2, good)
    assert watch(tiny, [good, crossed]) == (None if passes else "step-longer")
    only_length = PROBLEM.setting(skip=["improving-swap"])
    if passes:
        assert PROBLEM.judge(tiny, crossed, only_length) == 0
    else:
        assert violation(tiny, crossed, only_length).check == "longer"


def test_with_no_tolerance_a_gain_may_carry_the_rounding_of_two_whole_lengths():
    """A length of 6 on 4 points makes 24 units, and the check's own sums may take 8 more."""
    square, strict = instance_of(CROSSED["points"]), PROBLEM.setting(tol=0)
    for units, check in ((31, None), (33, "step-gain")):
        assert watch(square, [[0, 1, 2, 3], Step([0, 1, 3, 2], 2 + units * 2.0**-50)], strict) == check


def test_where_larger_moves_are_allowed_their_gain_counts_every_edge():
    def length(tour):
        return np.linalg.norm(HEXAGON["points"][tour] - HEXAGON["points"][np.roll(tour, 1)], axis=1).sum()

    before, after, free = [0, 3, 1, 2, 4, 5], [0, 1, 2, 3, 4, 5], PROBLEM.setting(skip=["step-swap"])
    assert watch(HEXAGON, [before, Step(after, length(before) - length(after))], free) is None
    assert watch(HEXAGON, [after, before], free) == "step-longer"


def test_a_finding_says_which_step_and_how_much_longer():
    good, crossed = [0, 1, 3, 2], [0, 1, 2, 3]
    upright = instance_of([(0, 0), (0, 1), (1, 0), (1, 1)], good)
    found = violation(upright, crossed, PROBLEM.setting(skip=["improving-swap"]))
    assert found.message == "the tour is 6 long, 2 more than the start"
    see = PROBLEM.watch(upright, SETTING)
    see(crossed)
    see(good)
    with pytest.raises(Violation, match=r"step 2 makes the tour longer by 2$"):
        see(crossed)
