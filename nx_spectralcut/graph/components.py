"""Connected components."""

import numpy as np

from nx_spectralcut.graph.record import INDEX, Array, Graph, Indices, row_blocks
from nx_spectralcut.runtime.kernel import kernel, subroutine


def connected_components(graph: Graph) -> tuple[int, Indices]:
    """The number of components, isolated nodes included, and each node's component."""
    parents = np.arange(graph.node_count, dtype=INDEX)
    for first, stop in row_blocks(graph.starts):
        _join_neighbours(graph, parents, first, stop)
    return _number_trees(parents), parents


def members(labels: Array, count: int) -> list[Array]:
    """The ascending nodes of each label."""
    # NumPy sorts 16-bit keys in linear time.
    order = np.argsort(labels.astype(np.uint16) if count <= 2**16 else labels, kind="stable")
    stops = np.cumsum(np.bincount(labels, minlength=count)).tolist()
    return [order[start:stop] for start, stop in zip([0, *stops], stops, strict=False)]


@subroutine
def _root(parents: Indices, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@kernel
def _join_neighbours(graph: Graph, parents: Indices, first: int, stop: int) -> None:
    """Union-find in which a parent is never greater than its child."""
    for node in range(first, stop):
        root = node
        for entry in range(graph.starts[node], graph.starts[node + 1]):
            if graph.neighbours[entry] < node:
                other = _root(parents, graph.neighbours[entry] + 0)
                if other < root:
                    root, other = other, root
                parents[other] = root


@kernel
def _number_trees(parents: Indices) -> int:
    count = 0
    for node in range(len(parents)):
        if parents[node] == node:
            parents[node] = count
            count += 1
        else:
            parents[node] = parents[parents[node]]
    return count
