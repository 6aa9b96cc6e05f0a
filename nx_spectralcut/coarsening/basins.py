"""One quick level of coarsening: the basins of a random landscape.

Each node gets a random height, and follows a strong edge to a higher neighbour. The nodes that end
at one peak are a cluster. That is blind to the graph's structure, but so are local moves on meshes,
roads and trees, whose rows are too short to show any. It takes a fraction of their time, and leaves
half as many nodes.
"""

import numpy as np

from nx_spectralcut.graph.record import INDEX, Graph, Indices, row_blocks
from nx_spectralcut.runtime.kernel import kernel, subroutine
from nx_spectralcut.runtime.threads import map_parallel


def find_basins(graph: Graph, rng: np.random.Generator, zones: Indices) -> tuple[Indices, int]:
    """Each node's cluster, and their number. No cluster spans two `zones` or holds two pins."""
    uphill, labels = np.empty(graph.node_count, INDEX), np.empty(graph.node_count, INDEX)
    salt = int(rng.integers(2**31))
    map_parallel(
        lambda block: _look_uphill(graph, zones, salt, uphill, *block), row_blocks(graph.starts)
    )
    return labels, _number_basins(uphill, labels)


@subroutine
def _height(node: int, salt: int) -> float:
    """From 1 to 2, so that no node follows an edge of under half its heaviest one's weight."""
    digest = np.uint64(node + salt) * np.uint64(0x9E3779B97F4A7C15)
    digest = (digest ^ (digest >> np.uint64(32))) * np.uint64(0xBF58476D1CE4E5B9)
    return 1.0 + np.int64(digest >> np.uint64(40)) * 2.0**-24


@kernel
def _look_uphill(
    graph: Graph, zones: Indices, salt: int, uphill: Indices, first: int, stop: int
) -> None:
    for node in range(first, stop):
        best, best_pull, heaviest = node, 0.0, 0.0
        for entry in range(graph.starts[node], graph.starts[node + 1]):
            other, weight = graph.neighbours[entry], graph.weights[entry]
            if len(zones):
                weight *= zones[other] == zones[node]
            pull = weight * _height(other, salt)
            best = other if pull > best_pull else best
            best_pull = pull if pull > best_pull else best_pull
            heaviest = weight if weight > heaviest else heaviest
        # Only a higher node can pull harder than this, so the paths have no cycle.
        climbs = (best_pull > heaviest * _height(node, salt)) & (graph.pins[node] == 0)
        uphill[node] = best if climbs else node


@kernel
def _number_basins(uphill: Indices, labels: Indices) -> int:
    count = 0
    for node in range(len(uphill)):
        labels[node] = count
        count += uphill[node] == node
    for node in range(len(uphill)):
        # Most paths are this short, and steps past the peak cost less than a wrong guess.
        peak = uphill[uphill[uphill[node]]]
        while uphill[peak] != peak:
            peak = uphill[peak]
        labels[node] = labels[peak]
    return count
