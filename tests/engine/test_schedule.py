"""The schedule on its own: batches are not run, but answered with made-up costs."""

import dataclasses
from collections import Counter

import pytest

from smoothcheck import Family, InputError, Problem
from smoothcheck.engine.fuzz.batches import BatchResult
from smoothcheck.engine.fuzz.policy import Policy
from smoothcheck.engine.fuzz.schedule import Schedule
from smoothcheck.engine.fuzz.sources import HypothesisBatch, ManyStepsSearch, NearMissSearch
from smoothcheck.engine.fuzz.timings import band
from smoothcheck.engine.local_search import Scored
from smoothcheck.engine.results import CaseCost

FAMILIES_ALONE = Policy(near_miss_share=0, many_steps_share=0, hypothesis_share=0)
PLAIN = [Family("a", print), Family("b", print)]


def schedule(families=PLAIN, sizes=(1, 300), policy=FAMILIES_ALONE, timed=True, **fields):
    problem = Problem(name="toy", families=families, check=print, **fields)
    return Schedule(problem, families, sizes, 0, timed, policy)


def run(schedule, seconds, cost=lambda source, size: 1e-4, **seen):
    """Each batch with its source and its seconds."""
    served = []
    while seconds > 0:
        batch = schedule.next(None)
        source = schedule.source(batch)
        spent = batch.count * cost(source, getattr(batch, "sizes", [1])[0])
        schedule.record(batch, BatchResult(cases=batch.count, seconds=spent, **seen))
        served.append((batch, source, spent))
        seconds -= spent
    return served


def seconds_by(key, served):
    totals = Counter()
    for batch, source, spent in served:
        totals[key(batch, source)] += spent
    return totals


def by_source(served):
    return seconds_by(lambda batch, source: source, served)


def test_families_share_the_time_by_their_weights_whatever_their_cases_cost():
    families = [Family("quick", print), Family("slow", print), Family("double", print, weight=2)]
    served = run(schedule(families, (1, 4)), 40, lambda source, size: 5e-3 if source == "slow" else 1e-5)
    assert by_source(served) == pytest.approx({"quick": 10, "slow": 10, "double": 20}, rel=0.03)


def test_bands_share_it_equally_and_large_ones_get_half():
    served = run(schedule(), 60, lambda source, size: 1e-5 * size)
    totals = seconds_by(lambda batch, source: band(batch.sizes[0]), served)
    small = totals[band(1)]
    assert totals == pytest.approx(
        {band(n): small if n <= 32 else small / 2 for n in range(1, 301)}, rel=0.05
    )


def test_every_family_meets_every_band_within_two_seconds():
    served = run(schedule([Family(name, print) for name in "abcdefgh"]), 2)
    assert len({(source, band(batch.sizes[0])) for batch, source, _ in served}) == 8 * band(300)


def test_each_construction_is_served_once_without_noise_and_early():
    families = [*PLAIN, Family("cube", print, sizes=(2, 4, 8, 16), verbatim=True)]
    served = run(schedule(families), 5)
    verbatim = [(turn, batch.sizes) for turn, (batch, _, _) in enumerate(served) if batch.verbatim]
    assert [sizes for _, sizes in verbatim] == [[2], [4], [8], [16]]
    assert verbatim[-1][0] < 2 * band(300)


@pytest.mark.parametrize("cost", [lambda size: 1e-6 * size**3, lambda size: 1e-6 * 1.5**size])
def test_a_steep_variant_gets_large_sizes_but_not_those_that_would_be_cut_off(cost):
    served = run(schedule(), 30, lambda source, size: cost(size))
    assert 0.02 < max(cost(batch.sizes[0]) for batch, _, _ in served) < 1


def test_a_slow_call_costs_only_its_own_source_the_larger_sizes():
    plan = schedule()
    plan.too_slow("a", 20, 1.0)
    served = run(plan, 3)
    largest = {name: max(batch.sizes[-1] for batch, source, _ in served if source == name) for name in "ab"}
    assert largest == {"a": 16, "b": 300}


def test_where_the_problem_tells_hardness_a_slow_call_costs_only_the_hard_instances():
    plan = schedule(hardness=print)
    plan.too_slow("a", 20, 1600.0)
    batches = [batch for batch, source, _ in run(plan, 3) if source == "a"]
    assert {batch.hardest for batch in batches} == {100} and max(b.sizes[-1] for b in batches) == 300


def test_when_all_is_too_slow_the_smallest_instances_still_come():
    assert {batch.sizes[0] for batch, _, _ in run(schedule(), 100, lambda source, size: 5.0)} == {1}


def test_a_near_miss_starts_a_local_search_that_gets_its_share():
    near, policy = Scored(0.5, {}), dataclasses.replace(FAMILIES_ALONE, near_miss_share=0.06)
    served = run(schedule(sizes=(5, 5), policy=policy), 30, nearest_miss=near)
    totals = by_source(served)
    assert totals[NearMissSearch.name] == pytest.approx(0.06 * (totals["a"] + totals["b"]), rel=0.05)
    assert all(batch.start is near for batch, source, _ in served if source == NearMissSearch.name)


def test_steps_are_searched_only_if_something_counts_them():
    assert ManyStepsSearch.name not in by_source(run(schedule(policy=Policy()), 2))
    told = run(schedule(policy=Policy()), 2, most_steps=CaseCost("a", 1, 3))
    assert ManyStepsSearch.name in by_source(told)


def test_hypothesis_joins_a_timed_search_after_the_first_half_second_and_keeps_to_small_sizes():
    plan = schedule(policy=Policy())
    early, later = (run(plan, seconds, lambda source, size: 1e-3) for seconds in (0.5, 30))
    assert HypothesisBatch.name not in by_source(early)
    assert by_source(later)[HypothesisBatch.name] == pytest.approx(0.05 * 30, rel=0.1)
    assert {batch.sizes for batch, _, _ in later if isinstance(batch, HypothesisBatch)} == {(1, 8)}
    assert HypothesisBatch.name not in by_source(run(schedule(policy=Policy(), timed=False), 5))


def test_a_counted_search_plans_no_further_than_a_running_local_search():
    plan = schedule(sizes=(5, 5), policy=Policy(), timed=False)
    planned = [plan.next(None) for _ in range(100)]
    assert planned[-1] is None
    assert sum(isinstance(batch, NearMissSearch) for batch in planned) == 1


def test_a_withdrawn_batch_costs_nothing():
    plan = schedule(sizes=(1, 1))
    for _ in range(5):
        batch = plan.next(None)
        assert batch.family == "a"
        plan.withdraw(batch)


def test_a_negative_weight_is_refused():
    with pytest.raises(InputError, match="large_weight"):
        Policy(large_weight=-1)
