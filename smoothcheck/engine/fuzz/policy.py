"""Every number by which a search shares out its time."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Policy:
    large_size: int = 32
    large_weight: float = 0.5
    constructions_weight: float = 5.0
    construction_sizes: int = 4
    near_miss_share: float = 0.06
    promising_closeness: float = 0.01
    promising_share: float = 0.25
    many_steps_share: float = 0.18
    hypothesis_share: float = 0.15
    hypothesis_largest: int = 8
    hypothesis_after: float = 0.7
    shortest_batch: float = 0.004
    longest_batch: float = 0.05
    longest_call: float = 0.5
    steepest_growth: float = 8.0
    easing: float = 16.0
    # experiments
    saturation: float = math.inf
    heavy: float = math.inf
    thrift: float = 1.0
    ease_early: bool = True


DEFAULT = Policy()
