"""The harness, on a clock that the racers move themselves."""

import operator
from types import SimpleNamespace

import pytest

from benchmarks.peers import harness, standings
from benchmarks.peers.harness import GAVE_UP, Race


@pytest.fixture
def racer(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(harness, "time", SimpleNamespace(process_time=lambda: clock.now))

    def make(seconds, answer=1, compiling=0.0):
        def call():
            clock.now += seconds + (0 if call.calls else compiling)
            call.calls += 1
            return answer

        call.calls = 0
        return call

    return make


def race(ours, peers, size=1, **fields):
    return Race(job="job", kind="uniform", size=size, ours=ours, peers=peers, agree=operator.eq, **fields)


def rows(*races):
    return standings.rows(harness.run(races, rounds=3))


def not_installed():
    raise ModuleNotFoundError


def test_the_fastest_peer_counts_and_compile_time_does_not(racer):
    peers = {"slow": racer(0.008), "fast": racer(0.004, compiling=30), "absent": not_installed}
    [row] = rows(race(racer(0.001, compiling=9), peers, target=3))
    assert (row.peer, standings.ratio(row), standings.verdict(row)) == ("fast", pytest.approx(4), "met")
    assert "not installed: absent" in standings.table([row])


@pytest.mark.parametrize(
    ("seconds", "answer", "target", "verdict"),
    [
        (0.02, 1, 3, "MISSED"),
        (0.005, 1, 3, "BEHIND"),
        (0.005, 1, None, "BEHIND"),
        (0.02, 1, None, "ahead"),
        (0.5, 2, 3, "DISAGREES with peer"),
    ],
)
def test_losses_and_disagreements_are_shown(racer, seconds, answer, target, verdict):
    assert verdict in standings.table(
        rows(race(racer(0.01), {"peer": racer(seconds, answer)}, target=target))
    )


def test_a_race_without_a_peer_is_skipped(racer):
    [row] = rows(race(racer(0.01), {"absent": not_installed}, target=2))
    assert standings.verdict(row) == "skipped"


def test_a_slow_peer_runs_once_when_warm_and_giving_up_is_a_lower_bound(racer):
    first, second = racer(5), racer(10, GAVE_UP)
    table = standings.table(rows(race(racer(0.1), {"p": first}), race(racer(0.1), {"p": second}, size=2)))
    assert (first.calls, second.calls) == (2, 1)
    assert "> 100x" in table
    assert "DISAGREES" not in table


def test_a_geometric_mean_has_the_target_and_each_row_the_floor(racer):
    goal = {"target": 3, "aggregate": "geometric mean", "floor": 2.5}
    found = rows(
        race(racer(0.01), {"p": racer(0.01)}, size=1, **goal),
        race(racer(0.01), {"p": racer(0.04)}, size=1, **goal),
        race(racer(0.01), {"p": racer(0.08)}, size=2, **goal),
    )
    assert [standings.ratio(row) for row in found] == pytest.approx([2, 8, 4])
    assert [standings.verdict(row) for row in found] == ["MISSED", "met", "met"]
