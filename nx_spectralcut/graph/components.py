"""Connected components."""

from collections.abc import Iterable, Iterator

import numpy as np

from nx_spectralcut.graph.labels import members
from nx_spectralcut.graph.record import INDEX, Array, Graph, Indices, as_indices, row_blocks
from nx_spectralcut.runtime.kernel import kernel, subroutine

_ANYWHERE = np.empty(0, INDEX)


def connected_components(graph: Graph, within: Indices = _ANYWHERE) -> tuple[int, Indices]:
    """The number of components, isolated nodes included, and each node's component.

    With the labels `within`, these are the pieces of parts: edges between parts do not count.
    """
    parents = np.arange(graph.node_count, dtype=INDEX)
    for first, stop in row_blocks(graph.starts):
        _join_neighbours(graph, within, parents, first, stop)
    return _number_trees(parents), parents


def joined_by_pairs(count: int, batches: Iterable[tuple[Indices, Indices]]) -> tuple[int, Indices]:
    """`connected_components` of `count` nodes, whose edges come as batches of their two ends."""
    parents = np.arange(count, dtype=INDEX)
    for some, others in batches:
        _join_pairs(parents, as_indices(some), as_indices(others))
    return _number_trees(parents), parents


def split_components(graph: Graph) -> Iterator[tuple[Array, Graph]]:
    """The nodes and the graph of each component, from the most nodes to the fewest."""
    count, labels = connected_components(graph)
    if count == 1:
        yield np.arange(graph.node_count), graph
        return
    groups = sorted(members(labels, count), key=len, reverse=True)
    ordered, first = graph.subgraph(np.concatenate(groups)), 0
    for nodes in groups:
        yield nodes, ordered.closed_range(first, first + len(nodes))
        first += len(nodes)


@subroutine
def _root(parents: Indices, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@kernel
def _join_neighbours(
    graph: Graph, within: Indices, parents: Indices, first: int, stop: int
) -> None:
    """Union-find in which a parent is never greater than its child."""
    for node in range(first, stop):
        root = node
        for entry in range(graph.starts[node], graph.starts[node + 1]):
            neighbour = graph.neighbours[entry]
            if neighbour < node and (len(within) == 0 or within[neighbour] == within[node]):
                other = _root(parents, neighbour)
                if other < root:
                    root, other = other, root
                parents[other] = root


@kernel
def _join_pairs(parents: Indices, some: Indices, others: Indices) -> None:
    for pair in range(len(some)):
        one, other = _root(parents, some[pair]), _root(parents, others[pair])
        parents[max(one, other)] = min(one, other)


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
