"""Times our solver and its peers on the same input, interleaved, and cross-checks their answers.

A problem's module, `benchmarks/peers/<problem>.py`, has one generator:

    def races(rng, quick):
        for rows, columns in SIZES[:2] if quick else SIZES:
            A, b, c = uniform(rng, rows, columns)
            yield Race(
                job="LP default",
                kind="uniform",
                size=f"{rows}x{columns}",
                ours=partial(lp.solve, A, b, c),
                peers={"DAQP": partial(with_daqp, A, b, c)},
                agree=lambda ours, theirs: math.isclose(ours.objective, theirs, rel_tol=1e-6),
                target=2,
                aggregate="geometric mean",
            )

Each race is run before the next is drawn. Races with the same job, kind and size make one row, so
yield several to average over instances. Import a peer inside its call: one that isn't installed is
then skipped by name. A peer's module may also be imported by the generator, for instance to tune the
peer before the race; if that fails, the rest of the generator is skipped.
"""

import enum
import gc
import math
import statistics
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Aggregate = Literal["each", "geometric mean"]
Call = Callable[[], Any]

BATCH_SECONDS = 0.02
"""Shorter calls are looped for this long, far above the clock's resolution."""
SLOW_SECONDS = 1.0
"""Longer calls are timed once."""


class Peer(enum.Enum):
    GAVE_UP = enum.auto()


GAVE_UP = Peer.GAVE_UP
"""What a peer's call returns when it hit its time limit. The ratio is then a lower bound."""


@dataclass(frozen=True, kw_only=True)
class Race:
    job: str
    kind: str
    """The kind of input: uniform, clustered, correlated, ..."""
    size: str | int
    ours: Call
    peers: Mapping[str, Call]
    """The fastest one counts."""
    agree: Callable[[Any, Any], bool]
    """`agree(ours, theirs)` on what the two calls returned. A disagreement fails the run."""
    target: float | None = None
    """The least ratio of the peer's time to ours; None only reports it."""
    aggregate: Aggregate = "each"
    """Whether `target` is for each row, or for the geometric mean of all the job's rows."""
    floor: float | None = None
    """With a geometric mean, the least ratio for any one row."""
    note: str | Callable[[Any, float], str] = ""
    """Free text, or `note(our answer, our seconds)`, for example nanoseconds a candidate."""


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """A race's result as plain data. `peer` is None when none of its peers is installed."""

    job: str
    kind: str
    size: str
    seconds: float
    peer: str | None
    peer_seconds: float | None
    gave_up: bool = False
    target: float | None = None
    aggregate: Aggregate = "each"
    floor: float | None = None
    note: str = ""
    disagree: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)


class _Runner:
    """One side of a race. Making it makes the first call, which gives the answer."""

    def __init__(self, call: Call, *, warm: bool) -> None:
        self.call, self.loops = call, 1
        first = self._batch()
        # A first call may import or compile, so it counts only if this code has run before.
        self.times = [first] if warm and first > SLOW_SECONDS else []
        if not self.times and (second := self._batch()) > SLOW_SECONDS:
            self.times = [second]
        elif not self.times:
            self.loops = math.ceil(BATCH_SECONDS / max(second, 1e-6))
        self.slow = bool(self.times)

    def _batch(self) -> float:
        """CPU seconds a call. As in `timeit`, nobody pays for collecting the other side's garbage."""
        gc.disable()
        try:
            start = time.process_time()
            for _ in range(self.loops):
                self.answer = self.call()
            return (time.process_time() - start) / self.loops
        finally:
            gc.enable()

    def lap(self) -> None:
        if not self.slow:
            self.times.append(self._batch())

    @property
    def seconds(self) -> float:
        return statistics.median(self.times)


def _run(race: Race, rounds: int, warm: set[tuple[str, str]]) -> Outcome:
    ours = _Runner(race.ours, warm=False)
    peers, missing = {}, []
    for name, call in race.peers.items():
        try:
            peers[name] = _Runner(call, warm=(race.job, name) in warm)
        except ModuleNotFoundError:
            missing.append(name)
        warm.add((race.job, name))
    for _ in range(rounds):
        for runner in (ours, *peers.values()):
            runner.lap()
    best = min(peers, key=lambda name: peers[name].seconds, default=None)
    return Outcome(
        job=race.job,
        kind=race.kind,
        size=str(race.size),
        seconds=ours.seconds,
        peer=best,
        peer_seconds=peers[best].seconds if best else None,
        gave_up=bool(best and peers[best].answer is GAVE_UP),
        target=race.target,
        aggregate=race.aggregate,
        floor=race.floor,
        note=race.note(ours.answer, ours.seconds) if callable(race.note) else race.note,
        disagree=[
            name
            for name, peer in peers.items()
            if peer.answer is not GAVE_UP and not race.agree(ours.answer, peer.answer)
        ],
        missing=missing,
    )


def run(races: Iterable[Race], rounds: int) -> Iterator[Outcome]:
    """Each side's median CPU time over interleaved rounds."""
    warm: set[tuple[str, str]] = set()
    for race in races:
        yield _run(race, rounds, warm)
