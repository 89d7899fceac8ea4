"""Decides which batch runs next.

Each band of sizes gets the same time, and within a band so does each family, so a search meets many
small instances and as many large ones as the variant's speed allows. A timed search uses measured
costs. A counted one uses a nominal cost, so that no clock steers it unless a call is cut off.
"""

import bisect
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from smoothcheck.core.findings import Case
from smoothcheck.core.problem import Family, Problem
from smoothcheck.engine.fuzz.batches import Batch, Brood, Drawn, Recipes, StepBrood, Tally
from smoothcheck.engine.fuzz.pace import MARGIN, SECOND, Pace, band

_BREEDING = 0.2
"""The time for each of the two breeding goals, as a share of the time for families."""
_BREEDING_STARTS = 0.01
_HYPOTHESIS_STARTS = 0.15
"""Seconds that a band has had before breeding, or Hypothesis with its slow import, joins in."""
_HYPOTHESIS_LARGEST = 8
_LONGEST_BATCH = 0.05


@dataclass(eq=False)
class Arm:
    """One source of cases in one band of sizes."""

    name: str
    sizes: Sequence[int]
    smaller: "Arm | None" = None
    """The same source in the band below."""
    weight: float = 1.0
    spent: float = 0.0
    served: int = 0
    cost: float | None = None
    """Seconds a case."""
    running: int = 0
    best: tuple[float, Case] | None = None


@dataclass(eq=False)
class _Band:
    families: list[Arm] = field(default_factory=list)
    others: dict[str, Arm] = field(default_factory=dict)
    spent: float = 0.0


def _split(sizes: Sequence[int]) -> dict[int, Sequence[int]]:
    """The sizes of each band."""
    bands = {}
    while sizes:
        number = band(sizes[0])
        end = bisect.bisect_right(sizes, number, key=band)
        bands[number], sizes = sizes[:end], sizes[end:]
    return bands


class Schedule:
    def __init__(
        self,
        problem: Problem,
        families: list[Family],
        sizes: tuple[int, int],
        seed: int,
        seconds: float | None,
    ) -> None:
        """`seconds` is None for a counted search."""
        self.pace, self.known = Pace(), frozenset[tuple[str, str]]()
        self.own_steps = False
        """The variant has told its number of steps."""
        self._problem, self._seed, self._timed = problem, seed, seconds is not None
        self._patience = min(5.0, max(SECOND, (seconds or 0) / 8))
        """The longest that a call should take, and half the longest that it is given."""
        self._hardest: dict[str, float] = defaultdict(lambda: math.inf)
        self._slow_sizes: dict[str, int] = {}
        self._issued: dict[int, tuple[_Band, Arm, float]] = {}
        self._index = 0
        self._bands: dict[int, _Band] = defaultdict(_Band)
        for family in families:
            arm = None
            for number, part in _split(family.within(*sizes)).items():
                self._bands[number].families.append(arm := Arm(family.name, part, arm))
        self._bands = dict(sorted(self._bands.items()))
        everything = families == [family for family in problem.family.values() if family.within(*sizes)]
        self._families = {family.name: family for family in families}
        for group in self._bands.values():
            span = range(
                min(a.sizes[0] for a in group.families), max(a.sizes[-1] for a in group.families) + 1
            )
            weight = _BREEDING * len(group.families)
            # Breeding and Hypothesis wander out of a family, so they stay out when the user chose families.
            names = [Brood.name, StepBrood.name] if everything else []
            if self._timed and everything and span[-1] <= _HYPOTHESIS_LARGEST:
                names.append(Drawn.name)
            group.others = {name: Arm(name, span, weight=weight) for name in names}

    def _cost(self, arm: Arm) -> float:
        """The seconds that a case should take; infinite while nothing smaller has been tried."""
        if not self._timed:
            return 1e-4 * (1 + arm.sizes[0] / 8) ** 1.3
        if arm.cost is not None:
            return arm.cost
        if (smaller := arm.smaller) is None:
            return 1e-4
        if smaller.cost is None:
            return math.inf
        growth = (arm.sizes[0] / smaller.sizes[0]) ** 2
        if smaller.smaller and smaller.smaller.cost and smaller.cost > 0.003:
            growth = max(growth, (smaller.cost / smaller.smaller.cost) ** 1.2)
        return smaller.cost * growth

    def _is_open(self, arm: Arm) -> bool:
        slow = sorted(self._slow_sizes.values())
        too_large = min(self._slow_sizes.get(arm.name, math.inf), slow[2] if len(slow) > 2 else math.inf)
        untried = self._timed and arm.cost is None and arm.running
        return not untried and arm.sizes[0] < too_large and self._cost(arm) <= self._patience

    def _candidates(self, group: _Band) -> list[Arm]:
        arms = [arm for arm in group.families if self._is_open(arm)]
        if not arms or group.spent < _BREEDING_STARTS:
            return arms
        for name, arm in group.others.items():
            ready = {
                StepBrood.name: self.own_steps or bool(self._problem.solvers),
                Drawn.name: group.spent > _HYPOTHESIS_STARTS,
            }.get(name, True)
            if self._timed and arm.cost is None:
                arm.cost = min(self._cost(family) for family in arms)
            if ready and not (self._timed and arm.running) and self._is_open(arm):
                arms.append(arm)
        return arms

    def _choose(self) -> tuple[_Band, Arm] | None:
        """Fair queueing: whoever would have had the least after its next case goes first."""
        best, soonest = None, math.inf
        for group in sorted(self._bands.values(), key=lambda group: group.spent):
            if group.spent >= soonest:
                break
            if arms := self._candidates(group):
                arm = min(arms, key=lambda arm: (arm.spent + self._cost(arm)) / arm.weight)
                if (due := group.spent + self._cost(arm)) < soonest:
                    best, soonest = (group, arm), due
        return best

    def _fall_back(self) -> tuple[_Band, Arm]:
        """Everything is too slow, or still running: wait longer for the smallest instances."""
        if not self._issued:
            self._patience = min(2 * self._patience, 300.0)
            self._hardest.clear()
        group = next(iter(self._bands.values()))
        return group, min(group.families, key=lambda arm: arm.spent)

    def next(self, most: int = 2**31) -> Batch | None:
        """A batch of at most so many cases. None if the turn is a breeder's that awaits its brood."""
        group, arm = self._choose() or self._fall_back()
        if arm.running and arm.name in group.others:
            return None
        cost = min(self._cost(arm), self._patience)
        share = min(_LONGEST_BATCH, max(arm.spent / 2, 0.002 if self._timed else 0.0))
        count = 1 if self._timed and arm.cost is None else min(most, max(1, int(share / cost)))
        common: dict[str, Any] = {
            "seed": self._seed,
            "index": self._index,
            "count": count,
            "limit": self._limit(arm),
            "seconds": 2 * share if self._timed else math.inf,
            "hardest": self._hardest[arm.name],
            "known": self.known,
        }
        batch = self._make(group, arm, common)
        self._issued[self._index] = group, arm, count * cost
        self._index += 1
        self._charge(group, arm, count * cost)
        arm.running += 1
        arm.served += count
        return batch

    def _limit(self, arm: Arm) -> float:
        if not self.pace:
            return 2 * self._patience
        size = arm.sizes[-1]
        if ("hang", "") in self.known:
            return self.pace.cut_off(size, math.inf)
        if not self._timed:
            return 2 * self._patience
        return min(2 * self._patience, max(self._patience / 4, MARGIN * self.pace.usual(size)[0]))

    def _make(self, group: _Band, arm: Arm, common: dict[str, Any]) -> Batch:
        if arm.name in self._families:
            first = arm.sizes[arm.served :][:20] if self._families[arm.name].verbatim else ()
            return Recipes(family=arm.name, sizes=arm.sizes, verbatim=first, **common)
        if arm.name == Drawn.name:
            common |= {"count": 25, "seconds": 0.1}
            return Drawn(sizes=(arm.sizes[0], arm.sizes[-1]), **common)
        usable = [(a.name, a.sizes) for a in group.families if self._is_open(a)]
        if arm.name == StepBrood.name:
            return StepBrood(families=usable, parent=arm.best, own_steps=self.own_steps, **common)
        return Brood(families=usable, parent=arm.best, **common)

    @staticmethod
    def _charge(group: _Band, arm: Arm, seconds: float) -> None:
        group.spent += seconds
        arm.spent += seconds

    def record(self, batch: Batch, tally: Tally) -> str:
        """Learns from a finished batch, and returns the name of its source."""
        group, arm = self._settle(batch, tally.seconds, tally.cases + tally.skipped)
        self.pace.merge(tally.pace)
        self.own_steps |= tally.most_steps is not None
        breeder = arm if isinstance(batch, Brood) else group.others.get(Brood.name, arm)
        if tally.best and (breeder.best is None or tally.best[0] >= breeder.best[0]):
            breeder.best = tally.best
        if self._timed and tally.slowest and (excess := 4 * tally.slowest.amount / self._patience) > 1:
            self._ease(arm.name, tally.slowest_hardness / excess)
        return arm.name

    def record_death(self, batch: Batch, seconds: float) -> str:
        return self._settle(batch, seconds, 1)[1].name

    def _settle(self, batch: Batch, seconds: float, calls: int) -> tuple[_Band, Arm]:
        group, arm, advance = self._issued.pop(batch.index)
        arm.running -= 1
        if self._timed:
            self._charge(group, arm, seconds - advance)
            cost = max(seconds / max(calls, 1), 1e-6)
            arm.cost = cost if arm.cost is None else (arm.cost + cost) / 2
        return group, arm

    def _ease(self, name: str, hardness: float) -> None:
        if self._problem.hardness:
            self._hardest[name] = min(self._hardest[name], max(1.0, hardness))

    def too_slow(self, name: str, size: int, hardness: float) -> None:
        """A call was cut off and is no hang: this source gets easier instances, or else smaller ones."""
        if self._problem.hardness and hardness > 16:
            again = self._hardest[name] < math.inf
            self._ease(name, hardness / 16)
            if self._timed or not again:
                return
        self._slow_sizes[name] = min(
            self._slow_sizes.get(name, size), _split(range(1, size + 1))[band(size)][0]
        )
