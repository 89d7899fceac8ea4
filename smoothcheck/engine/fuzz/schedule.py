"""Decides which batch runs next.

Time is shared out twice: between bands of sizes, and between families. So a search meets many small
instances of every kind, and as many large ones as the variant's speed allows. A timed search uses
measured costs. A counted one uses nominal costs, so that no clock steers it unless a call is cut off.
"""

import bisect
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from smoothcheck.core.adversary import Family
from smoothcheck.core.problem import Problem
from smoothcheck.engine.fuzz.batches import Batch, Brood, Drawn, Recipes, StepBrood, Tally, nominal_seconds
from smoothcheck.engine.fuzz.pace import SLOW, band
from smoothcheck.engine.results import Case

_HELPERS = {Brood.name: (0.06, 0.2), StepBrood.name: (0.18, 0.1), Drawn.name: (0.05, 0.7)}
"""For each source that is no family: its time as a share of theirs, and the seconds before it joins in."""
_PROMISING, _PROMISING_SHARE = 0.01, 0.25
"""Once an answer has used this much of the tolerance, breeding toward violations gets this share."""
_HYPOTHESIS_LARGEST = 8
_CONSTRUCTIONS = 5.0
"""Until each has been served, the verbatim constructions get the time of so many bands."""
_VERBATIM_SIZES = 4
"""The most sizes of a construction that are served verbatim in one band."""
_HEAVY = 0.02
"""Cases that cost more seconds have an account of their own in each band, so they can't starve the rest."""
_THRIFT = 5
"""How strongly a band prefers the families that are cheap in it. Those that it hasn't met come first."""
_LARGE = 32
"""Most faults show on small instances, so bands past this size get half the time."""
_LONGEST_BATCH = 0.05


@dataclass(eq=False)
class Arm:
    """One source of cases at some sizes."""

    name: str
    sizes: Sequence[int]
    smaller: "Arm | None" = None
    """The same source at the sizes below."""
    once: bool = False
    """It is one verbatim instance."""
    spent: float = 0.0
    cost: float | None = None
    """The seconds that a case has taken."""
    running: int = 0
    best: tuple[float, Case] | None = None


@dataclass(eq=False)
class _Band:
    families: list[Arm] = field(default_factory=list)
    others: dict[str, Arm] = field(default_factory=dict)
    weight: float = 1.0
    spent: dict[bool, float] = field(default_factory=lambda: {False: 0.0, True: 0.0})
    """On light cases, and on heavy ones."""
    cases: int = 0
    """Counted in a timed search. After thousands a band has less left to show, and yields time to others."""

    def had(self, heavy: bool) -> float:
        """Heavy cases count a little against light ones: where they occur, light ones turn out heavy too."""
        light = self.spent[False] * math.sqrt(1 + self.cases / 500)
        return self.spent[True] if heavy else light + self.spent[True] / 3


def _split(sizes: Sequence[int]) -> Iterator[tuple[int, Sequence[int]]]:
    """Each band's number and sizes."""
    while sizes:
        end = bisect.bisect_right(sizes, band(sizes[0]), key=band)
        yield band(sizes[0]), sizes[:end]
        sizes = sizes[end:]


def _bands(families: list[Family], sizes: tuple[int, int], helpers: list[str]) -> list[_Band]:
    """The constructions, then the bands in ascending order."""
    constructions, bands = _Band(weight=_CONSTRUCTIONS), defaultdict[int, _Band](_Band)
    for family in families:
        arm = plain = None
        for number, part in _split(family.within(*sizes)):
            bands[number].families.append(arm := Arm(family.name, part, arm))
            spread = part[:: -math.ceil(len(part) / _VERBATIM_SIZES)][::-1]
            for size in spread if family.verbatim else ():
                constructions.families.append(plain := Arm(family.name, [size], plain, once=True))
    for group in bands.values():
        span = range(min(a.sizes[0] for a in group.families), max(a.sizes[-1] for a in group.families) + 1)
        names = [name for name in helpers if name != Drawn.name or span[-1] <= _HYPOTHESIS_LARGEST]
        group.others = {name: Arm(name, span) for name in names}
        group.weight = 0.5 if span[0] > _LARGE else 1.0
    return [constructions, *(bands[number] for number in sorted(bands))]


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
        self.own_steps = False
        """The variant has told its number of steps."""
        self._problem, self._seed, self._timed = problem, seed, seconds is not None
        self._patience = SLOW / 2 if seconds else SLOW
        """The longest that a call should take."""
        self._hardest: dict[str, float] = defaultdict(lambda: math.inf)
        self._slow_sizes: dict[str, int] = {}
        self._too_large = math.inf
        self._issued: dict[int, tuple[_Band, Arm, float, float]] = {}
        self._index = 0
        # Breeding and Hypothesis wander out of a family, so they stay out when the user chose families.
        everything = families == [family for family in problem.family.values() if family.within(*sizes)]
        helpers = [Brood.name, StepBrood.name, *[Drawn.name] * self._timed] if everything else []
        self._bands = _bands(families, sizes, helpers)
        self._shares = {name: share * len(families) for name, (share, _) in _HELPERS.items()}
        self._shares |= {family.name: family.weight for family in families}
        self._families = len(families)
        self._spent: dict[str, float] = defaultdict(float)
        """By each source, in all bands."""

    def expect(self, seconds: float) -> None:
        """Even the smallest instances take this long."""
        self._patience = max(self._patience, 2 * seconds)

    def _cost(self, arm: Arm) -> float:
        """The seconds that a case should take; infinite while too little is known of smaller ones."""
        if arm.cost is not None:
            return arm.cost
        if not self._timed:
            return nominal_seconds(arm.sizes[0])
        if (smaller := arm.smaller) is None:
            return 1e-4
        growth = ((arm.sizes[0] + 4) / (smaller.sizes[0] + 4)) ** 2
        if smaller.cost is None:
            guess = smaller.smaller.cost * growth**3 if smaller.smaller and smaller.smaller.cost else math.inf
            return guess if guess < _HEAVY / 4 else math.inf
        if smaller.smaller and smaller.smaller.cost and smaller.cost > _HEAVY / 10:
            growth = max(growth, min(8.0, smaller.cost / smaller.smaller.cost))
        return smaller.cost * growth

    def _is_open(self, arm: Arm) -> bool:
        if (arm.once and arm.spent) or (self._timed and arm.cost is None and arm.running):
            return False
        small_enough = arm.sizes[0] < min(self._slow_sizes.get(arm.name, math.inf), self._too_large)
        return small_enough and self._cost(arm) <= self._patience

    def _candidates(self, group: _Band, ready: set[str]) -> list[Arm]:
        arms = [arm for arm in group.families if self._is_open(arm)]
        for name, arm in group.others.items() if arms else ():
            if name in ready and not (self._timed and arm.running):
                arm.cost = arm.cost or (min(map(self._cost, arms)) if self._timed else None)
                arms += [arm] * self._is_open(arm)
        return arms

    def _choose(self) -> tuple[_Band, Arm] | None:
        """Fair queueing, of bands and of the sources in each: whoever would have had the least goes first."""
        total = sum(self._spent.values())
        ready = {name for name, (_, start) in _HELPERS.items() if total > start}
        ready -= set() if self.own_steps or self._problem.solvers else {StepBrood.name}
        best, soonest = None, math.inf
        for group in sorted(self._bands, key=lambda group: min(group.spent.values()) / group.weight):
            first: dict[bool, tuple[float, float, Arm]] = {}
            for arm in (
                self._candidates(group, ready) if min(group.spent.values()) / group.weight < soonest else ()
            ):
                cost = self._cost(arm)
                had = self._spent[arm.name] if arm.spent or arm.name in group.others else 0.0
                turn, heavy = (had + _THRIFT * cost) / self._shares[arm.name], cost > _HEAVY
                if heavy not in first or turn < first[heavy][0]:
                    first[heavy] = turn, cost, arm
            for heavy, (_, cost, arm) in first.items():
                if (due := (group.had(heavy) + cost) / group.weight) < soonest:
                    best, soonest = (group, arm), due
        return best

    def _fall_back(self) -> tuple[_Band, Arm]:
        """Everything is too slow, or still running: the smallest instances are served all the same."""
        if not self._issued:
            self._hardest.clear()
        return self._bands[1], min(self._bands[1].families, key=lambda arm: arm.spent)

    def next(self, terms: Mapping[str, Any], most: int = 2**31) -> Batch | None:
        """A batch of at most so many cases. None if the turn is a breeder's that awaits its brood.

        `terms` holds the fields of `Batch` that don't depend on what it draws, such as the time limit.
        """
        group, arm = self._choose() or self._fall_back()
        if arm.running and arm.name in group.others:
            return None
        cost = min(self._cost(arm), self._patience)
        share = min(_LONGEST_BATCH, max(arm.spent, 0.004 if self._timed else 2 * cost))
        count = 1 if arm.once else min(most, max(1, int(share / cost)))
        common: dict[str, Any] = {
            "seed": self._seed,
            "index": self._index,
            "count": count,
            "seconds": share,
            "counted": not self._timed,
            "hardest": self._hardest[arm.name],
            **terms,
        }
        self._issued[self._index] = group, arm, cost, count * cost
        self._index += 1
        self._charge(group, arm, cost, count * cost)
        arm.running += 1
        return self._make(group, arm, common)

    def _make(self, group: _Band, arm: Arm, common: dict[str, Any]) -> Batch:
        if arm.name not in group.others:
            return Recipes(family=arm.name, sizes=arm.sizes, verbatim=arm.once, **common)
        if arm.name == Drawn.name:
            common |= {"count": 25, "seconds": 0.1}
            return Drawn(sizes=(arm.sizes[0], arm.sizes[-1]), **common)
        usable = [(a.name, a.sizes) for a in group.families if self._is_open(a)]
        if arm.name == StepBrood.name:
            return StepBrood(families=usable, parent=arm.best, own_steps=self.own_steps, **common)
        return Brood(families=usable, parent=arm.best, **common)

    def _charge(self, group: _Band, arm: Arm, cost: float, seconds: float) -> None:
        group.spent[cost > _HEAVY] += seconds
        arm.spent += seconds
        self._spent[arm.name] += 0.0 if arm.once else seconds

    def record(self, batch: Batch, tally: Tally) -> str:
        """Learns from a finished batch, and returns the name of its source."""
        group, arm = self._settle(batch, tally.seconds, tally.cases + tally.skipped)
        group.cases += tally.cases * self._timed
        self.own_steps |= tally.most_steps is not None
        breeder = arm if isinstance(batch, Brood) else group.others.get(Brood.name, arm)
        if tally.best and (breeder.best is None or tally.best[0] >= breeder.best[0]):
            breeder.best = tally.best
        if breeder.name == Brood.name and breeder.best and breeder.best[0] > _PROMISING:
            self._shares[Brood.name] = _PROMISING_SHARE * self._families
        if self._timed and tally.slowest and (excess := 2 * tally.slowest.amount / self._patience) > 1:
            self._ease(arm.name, tally.slowest_hardness / excess)
        elif tally.slowest and tally.slowest.amount > self._patience:
            self.too_slow(arm.name, tally.slowest.size, tally.slowest_hardness)
        return arm.name

    def withdraw(self, batch: Batch) -> None:
        """Takes back what was charged in advance for a batch."""
        group, arm, expected, advance = self._issued.pop(batch.index)
        arm.running -= 1
        self._charge(group, arm, expected, -advance)

    def source(self, batch: Batch) -> str:
        return self._issued[batch.index][1].name

    def record_death(self, batch: Batch, seconds: float) -> None:
        """With no seconds, the death is not the source's doing, and costs it nothing."""
        if not seconds:
            self.withdraw(batch)
            return
        _, arm = self._settle(batch, seconds if self._timed else nominal_seconds(1, math.inf), 1)
        arm.best = None  # Its children would only die the same way.

    def _settle(self, batch: Batch, seconds: float, calls: int) -> tuple[_Band, Arm]:
        (group, arm, *_), cost = self._issued[batch.index], max(seconds / max(calls, 1), 1e-6)
        self.withdraw(batch)
        self._charge(group, arm, cost, max(seconds, cost))
        arm.cost = cost if arm.cost is None else math.sqrt(arm.cost * cost)
        return group, arm

    def _ease(self, name: str, hardness: float) -> None:
        if self._problem.hardness:
            self._hardest[name] = min(self._hardest[name], max(1.0, hardness))

    def too_slow(self, name: str, size: int, hardness: float) -> None:
        """A call took too long: this source gets easier instances, or else smaller ones."""
        if self._problem.hardness and hardness > 16:
            again = self._hardest[name] < math.inf
            self._ease(name, hardness / 16)
            if self._timed or not again:
                return
        floor = bisect.bisect_left(range(size), band(size), key=band)
        self._slow_sizes[name] = min(self._slow_sizes.get(name, size), floor)
        # With no measured costs to go by, a counted search would otherwise wait for every family in turn.
        if not self._timed and len(self._slow_sizes) > 2:
            self._too_large = sorted(self._slow_sizes.values())[2]
