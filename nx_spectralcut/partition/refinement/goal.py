"""What refinement minimises, and the limits that it keeps."""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.parts import Parts
from nx_spectralcut.graph.validation import MAX_COUNT
from nx_spectralcut.runtime.kernel import subroutine


class Goal(NamedTuple):
    """The lowest MNCut among the partitions whose parts have this many nodes."""

    min_size: int = 1
    max_size: int = MAX_COUNT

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

    def rank(self, parts: Parts) -> tuple[int, float]:
        """Lower is better: the limits come first, then MNCut."""
        return self.excess(parts), float((parts.cuts / parts.volumes).sum())


@subroutine
def size_penalty(goal: Goal, size: int) -> int:
    """Squared, so that an excess spreads through full parts to those with room."""
    short, over = goal.min_size - size, size - goal.max_size
    return (short > 0) * short * short + (over > 0) * over * over
