"""The cuts and volumes of a partition's parts, and its MNCut."""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.record import INDEX, Array, Floats, Graph, Indices, row_blocks
from nx_spectralcut.runtime.kernel import kernel
from nx_spectralcut.runtime.prefetch import expect_short_loops
from nx_spectralcut.runtime.threads import map_parallel

# Each block has totals of its own, so many parts make for few blocks.
_ENTRIES_PER_TOTAL = 32


class Parts(NamedTuple):
    """A partition, with the running totals that make a move's effect known in constant time."""

    labels: Indices
    outside: Floats  # Each node's weight to other parts.
    cuts: Floats
    volumes: Floats
    sizes: Array
    pins: Array

    @property
    def k(self) -> int:
        return len(self.cuts)

    def mncut(self) -> float:
        """The sum of cut / volume over the parts that have volume."""
        has_volume = self.volumes > 0
        return float((self.cuts[has_volume] / self.volumes[has_volume]).sum())


def measure(graph: Graph, labels: Indices, k: int, suspects: Floats | None = None) -> Parts:
    """Total up the `k` parts. The result shares `labels`.

    `suspects`, if given, is positive at every node that may have an edge to another part. It is
    overwritten.
    """
    outside = np.empty(len(labels)) if suspects is None else suspects
    blocks = row_blocks(graph.starts, graph.entry_count // (_ENTRIES_PER_TOTAL * k or 1))

    def totals_in(block: tuple[int, int]) -> Parts:
        counts = np.zeros(k, np.int64), np.zeros(k, np.int64)
        _add_up(
            graph,
            parts := Parts(labels, outside, np.zeros(k), np.zeros(k), *counts),
            suspects is None,
            *block,
        )
        return parts

    parts, *others = map_parallel(totals_in, blocks)
    for other in others:
        for total, more in zip(parts[2:], other[2:], strict=True):
            total += more
    return parts


def project(coarse: Graph, parts: Parts, graph: Graph, parents: Indices) -> Parts:
    """The `parts` of a `coarse` graph, on the graph whose nodes have these `parents` in it.

    Running totals drift by rounding, so the cuts and volumes are added up afresh.
    """
    volumes: Array = np.bincount(parts.labels, coarse.volumes, parts.k)
    labels, outside = np.empty(graph.node_count, INDEX), np.zeros(graph.node_count)
    fine = parts._replace(labels=labels, outside=outside, volumes=volumes)

    def cuts_in(block: tuple[int, int]) -> Floats:
        cuts = np.zeros(parts.k)
        _inherit(graph, parents, parts, fine._replace(cuts=cuts), *block)
        return cuts

    return fine._replace(cuts=np.sum(map_parallel(cuts_in, row_blocks(graph.starts)), axis=0))


@kernel
def _inherit(
    graph: Graph, parents: Indices, coarse: Parts, fine: Parts, first: int, stop: int
) -> None:
    expect_short_loops()
    for node in range(first, stop):
        part = fine.labels[node] = coarse.labels[parents[node]]
        if coarse.outside[parents[node]] > 0.0:
            outside = 0.0
            for entry in range(graph.starts[node], graph.starts[node + 1]):
                crosses = coarse.labels[parents[graph.neighbours[entry]]] != part
                outside += graph.weights[entry] * crosses
            fine.outside[node] = outside
            fine.cuts[part] += outside


@kernel
def _add_up(graph: Graph, parts: Parts, suspects_all: bool, first: int, stop: int) -> None:
    expect_short_loops()
    for node in range(first, stop):
        part, outside = parts.labels[node], 0.0
        if suspects_all or parts.outside[node] > 0.0:
            for entry in range(graph.starts[node], graph.starts[node + 1]):
                outside += graph.weights[entry] * (parts.labels[graph.neighbours[entry]] != part)
        parts.outside[node] = outside
        parts.cuts[part] += outside
        parts.volumes[part] += graph.volumes[node]
        parts.sizes[part] += graph.sizes[node]
        parts.pins[part] += graph.pins[node]
