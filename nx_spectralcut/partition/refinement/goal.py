"""What refinement minimises, and the limits that it keeps."""

import math
from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.parts import Parts
from nx_spectralcut.graph.validation import MAX_COUNT
from nx_spectralcut.runtime.kernel import subroutine

# Scales the sum of a few logarithms of floats to less than 2.
_LOG_RANGE = 1000.0


class Goal(NamedTuple):
    """A cost for each part, from its cut and volume, and limits on its size in nodes.

    The cost is cut / volume, whose sum is MNCut, unless `resolution` is positive. Then the sum
    is 1 - modularity at that resolution, in a graph whose volume is `total_volume`.
    """

    min_size: int = 1
    max_size: int = MAX_COUNT
    resolution: float = 0.0
    total_volume: float = 1.0

    @property
    def limits_sizes(self) -> bool:
        return self.min_size > 1 or self.max_size < MAX_COUNT

    def loosened(self, slack: int) -> "Goal":
        """The same goal with `slack` more nodes of room on either side."""
        if not self.limits_sizes:
            return self
        return self._replace(min_size=max(self.min_size - slack, 1), max_size=self.max_size + slack)

    def excess(self, parts: Parts) -> int:
        """The number of nodes by which the parts' sizes miss their limits."""
        if not self.limits_sizes:
            return 0
        return int(np.abs(parts.sizes - parts.sizes.clip(self.min_size, self.max_size)).sum())

    def cost(self, parts: Parts) -> float:
        return float(part_cost.py_func(self, parts.cuts, parts.volumes).sum())  # type: ignore[attr-defined]

    def rank(self, parts: Parts) -> tuple[int, float]:
        """Lower is better: the limits come first, then the cost."""
        return self.excess(parts), self.cost(parts)


@subroutine
def part_cost(goal: Goal, cut: float, volume: float) -> float:
    if goal.resolution > 0.0:
        share = volume / goal.total_volume
        return cut / goal.total_volume + goal.resolution * share * share
    return cut / volume


@subroutine
def cut_price(goal: Goal, volume: float) -> float:
    """What a unit of cut adds to a part's cost."""
    return 1.0 / (goal.total_volume if goal.resolution > 0.0 else volume)


@subroutine
def merge_gain(goal: Goal, parts: Parts, first: int, second: int, weight: float) -> float:
    """How much is to be said for merging two parts with `weight` between them: from -2 to 2."""
    cut, other_cut = parts.cuts[first], parts.cuts[second]
    volume, other_volume = parts.volumes[first], parts.volumes[second]
    if goal.resolution == 0.0:
        joint = (cut + other_cut - 2.0 * weight) / (volume + other_volume)
        return cut / volume + other_cut / other_volume - joint
    # Modularity's own gain would even the volumes out. The density between the parts does not,
    # and dividing by the root of their harmonic volume merges small parts first.
    log_density = math.log(weight / volume) - math.log(other_volume)
    return (log_density + 0.5 * math.log(1.0 / volume + 1.0 / other_volume)) / _LOG_RANGE


@subroutine
def size_penalty(goal: Goal, size: int) -> int:
    """Squared, so that an excess spreads through full parts to those with room."""
    short, over = goal.min_size - size, size - goal.max_size
    return (short > 0) * short * short + (over > 0) * over * over
