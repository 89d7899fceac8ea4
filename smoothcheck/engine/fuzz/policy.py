"""Every number by which a search shares out its time."""

from dataclasses import dataclass, fields

from smoothcheck.core.inputs import as_number


@dataclass(frozen=True)
class Policy:
    """The weights and limits of the `Schedule`. A band of small sizes weighs 1, and a family its `weight`.

    A rule belongs here only if faults are lost without it. To try one out, run the corpus with
    `python -m benchmarks.power faulty --searcher smoothcheck --policy NAME=VALUE`.
    """

    large_size: int = 32
    large_weight: float = 0.5
    """The weight of a band past `large_size`. Most faults show on small instances."""

    constructions_weight: float = 5.0
    """The published constructions get the time of so many bands, until each has been served."""
    construction_sizes: int = 4
    """The most sizes at which a construction is served in one band."""

    near_miss_share: float = 0.06
    many_steps_share: float = 0.18
    """The time of each local search in a band, as a share of what the families there get together."""

    hypothesis_share: float = 0.05
    """Hypothesis' time, as a share of what all the bands get together."""
    hypothesis_largest: int = 8
    """Past this size it draws no entries of its own, and has nothing to add."""

    shortest_batch: float = 0.004
    longest_batch: float = 0.05
    """In seconds. A shorter batch is mostly its round trip, and a longer one delays the others."""
    longest_call: float = 0.5
    """A timed search keeps to instances that should take at most so many seconds."""
    steepest_growth: float = 8.0
    """The most by which a cost is expected to grow from one band to the next. Expecting growth at all keeps
    an exponential variant from sizes on which it would be cut off."""
    longest_guess: float = 0.02
    """A family may skip a band for a case that should take at most so many seconds. Otherwise it would
    reach the large sizes only after waiting for its turn in each band below."""
    easing: float = 16.0
    """After a call that was too slow, its source keeps to instances that are so many times less hard."""

    def __post_init__(self) -> None:
        for field in fields(self):
            as_number(field.name, getattr(self, field.name), 0)


DEFAULT = Policy()
