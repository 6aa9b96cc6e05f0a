"""What refinement minimises, and the limits that it keeps."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.parts import Parts
from nx_spectralcut.graph.record import Array
from nx_spectralcut.graph.validation import MAX_COUNT
from nx_spectralcut.runtime.kernel import subroutine

# With this many times the graph's volume added to each part's, MNCut ranks partitions by their
# edge cut, and volumes only break ties.
_PADDING = 1000.0


class Limits(NamedTuple):
    """A goal's limits on the parts of one partition, as kernels read them."""

    min_size: int
    max_sizes: Array


class Goal(NamedTuple):
    """The lowest cut among the partitions whose parts have these sizes."""

    min_size: int = 1
    max_size: int = MAX_COUNT
    # If not empty, a max_size for each part, ascending. The larger a part, the higher the one that
    # it gets, so parts may be renumbered freely.
    capacities: tuple[int, ...] = ()
    is_edge_cut: bool = False  # Whether the cut is the weight between parts, or else MNCut.

    @property
    def limits_sizes(self) -> bool:
        return self.min_size > 1 or self.max_size < MAX_COUNT

    def loosened(self, slack: int) -> "Goal":
        """The same goal with `slack` more room on either side."""
        if not self.limits_sizes:
            return self
        capacities = tuple(capacity + slack for capacity in self.capacities)
        low, high = max(self.min_size - slack, 1), self.max_size + slack
        return Goal(low, high, capacities, self.is_edge_cut)

    def limits(self, sizes: Array) -> Limits:
        max_sizes = np.full(len(sizes), self.max_size, np.int64)
        if len(self.capacities) == len(sizes):
            max_sizes[sizes.argsort(kind="stable")] = self.capacities
        return Limits(self.min_size, max_sizes)

    def excess(self, parts: Parts) -> int:
        """By how much the parts' sizes miss their limits."""
        if not self.limits_sizes:
            return 0
        sizes = np.sort(parts.sizes)
        over = sizes - (self.capacities if len(self.capacities) == parts.k else self.max_size)
        return int(np.maximum(np.maximum(over, self.min_size - sizes), 0).sum())

    def cut(self, parts: Parts) -> float:
        return float(parts.cuts.sum()) if self.is_edge_cut else parts.mncut()

    def rank(self, parts: Parts) -> tuple[int, float]:
        """Lower is better: the limits come first, then the cut."""
        return self.excess(parts), self.cut(parts)

    @contextmanager
    def as_mncut(self, parts: Parts) -> Iterator[None]:
        """Inside, the moves that lower the MNCut of `parts` are those that lower this cut."""
        padding = _PADDING * parts.volumes.sum() if self.is_edge_cut else 0.0
        parts.volumes[:] += padding
        yield
        parts.volumes[:] -= padding


@subroutine
def size_penalty(limits: Limits, part: int, size: int) -> int:
    """Squared, so that an excess spreads through full parts to those with room."""
    short, over = limits.min_size - size, size - limits.max_sizes[part]
    return (short > 0) * short * short + (over > 0) * over * over
