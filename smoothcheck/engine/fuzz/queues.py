"""The queues of a search: one for each source of cases in each band of sizes."""

import bisect
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from smoothcheck.core.adversary import Family
from smoothcheck.engine.fuzz.policy import Policy
from smoothcheck.engine.fuzz.sources import HypothesisBatch
from smoothcheck.engine.fuzz.timings import band
from smoothcheck.engine.local_search import Scored


@dataclass(eq=False)
class Queue:
    source: str
    """A family, a local search or Hypothesis."""
    sizes: Sequence[int]
    weight: float
    smaller: "Queue | None" = None
    """The same family at the sizes below."""
    once: bool = False
    """It is a single construction, without noise."""
    spent: float = 0.0
    cost: float | None = None
    """The seconds that a case has taken."""
    running: int = 0
    position: Scored | None = None
    """Where its local search stands."""


@dataclass(eq=False)
class Band:
    """A range of sizes. The constructions count as one more, and so does Hypothesis."""

    weight: float = 1.0
    families: list[Queue] = field(default_factory=list)
    searches: dict[str, Queue] = field(default_factory=dict)
    """The local searches, by name."""
    spent: float = 0.0


def _split(sizes: Sequence[int]) -> Iterator[tuple[int, Sequence[int]]]:
    """Each band's number and sizes."""
    while sizes:
        end = bisect.bisect_right(sizes, band(sizes[0]), key=band)
        yield band(sizes[0]), sizes[:end]
        sizes = sizes[end:]


def constructions(families: Sequence[Family], sizes: tuple[int, int], policy: Policy) -> Band:
    """The published constructions, at a spread of sizes that includes the largest of each band."""
    found = Band(policy.constructions_weight)
    for family in (family for family in families if family.verbatim):
        queue = None
        for _, part in _split(family.within(*sizes)):
            stride = math.ceil(len(part) / policy.construction_sizes)
            for size in reversed(part[::-stride]):
                queue = Queue(family.name, [size], family.weight, smaller=queue, once=True)
                found.families.append(queue)
    return found


def size_bands(
    families: Sequence[Family], sizes: tuple[int, int], shares: Mapping[str, float], policy: Policy
) -> list[Band]:
    """In ascending order. `shares` has those of the local searches."""
    bands = defaultdict[int, Band](Band)
    for family in families:
        queue = None
        for number, part in _split(family.within(*sizes)):
            queue = Queue(family.name, part, family.weight, smaller=queue)
            bands[number].families.append(queue)
    for one in bands.values():
        low, high = min(q.sizes[0] for q in one.families), max(q.sizes[-1] for q in one.families)
        one.weight = policy.large_weight if low > policy.large_size else 1.0
        together = sum(queue.weight for queue in one.families)
        for source, share in shares.items():
            if share:
                one.searches[source] = Queue(source, range(low, high + 1), share * together)
    return [bands[number] for number in sorted(bands)]


def hypothesis(bands: Sequence[Band], policy: Policy) -> Band:
    """One queue for the small sizes of these bands, if they have any."""
    found = Band(policy.hypothesis_share * sum(one.weight for one in bands))
    sizes = [size for one in bands for queue in one.families for size in (queue.sizes[0], queue.sizes[-1])]
    if found.weight and (small := range(min(sizes), min(max(sizes), policy.hypothesis_largest) + 1)):
        # Its batches come whole, so its first turn waits until it is owed the time of one.
        found.families.append(Queue(HypothesisBatch.name, small, 1.0, cost=policy.longest_batch))
    return found
