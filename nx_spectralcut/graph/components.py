"""Connected components."""

from collections.abc import Iterable, Iterator

import numpy as np

from nx_spectralcut.graph.labels import members
from nx_spectralcut.graph.record import (
    INDEX,
    Array,
    Graph,
    Indices,
    Unsigned,
    as_indices,
    row_blocks,
)
from nx_spectralcut.runtime.kernel import kernel, subroutine
from nx_spectralcut.runtime.prefetch import exchange_if, expect_short_loops
from nx_spectralcut.runtime.threads import map_parallel

_ANYWHERE = np.empty(0, INDEX)


def connected_components(graph: Graph, within: Indices = _ANYWHERE) -> tuple[int, Indices]:
    """The number of components, isolated nodes included, and each node's component.

    With the labels `within`, these are the pieces of parts: edges between parts do not count.
    """
    parents = np.arange(graph.node_count, dtype=INDEX)
    blocks = row_blocks(graph.starts)
    map_parallel(lambda block: _join_neighbours(graph, within, parents, *block), blocks)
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
def _root(parents: Indices, node: int) -> Unsigned:
    at = np.uint32(node)
    while parents[at] != at:
        parent = parents[at]
        # A write that changed nothing would still take the line from other cores' caches.
        if parents[parent] != parent:
            parents[at] = parents[parent]
        at = parents[parent]
    return np.int64(at)


@subroutine
def _join(parents: Indices, node: int, other: int) -> int:
    """Union-find that threads can share. Return the root.

    A parent is never greater than its child, so the roots do not depend on the order of joins.
    """
    while True:
        node, other = _root(parents, node), _root(parents, other)
        low, high = (node, other) if node < other else (other, node)
        if low == high or exchange_if(parents, high, high, low):
            return low


@kernel
def _join_neighbours(
    graph: Graph, within: Indices, parents: Indices, first: int, stop: int
) -> None:
    expect_short_loops()
    for node in range(first, stop):
        root = node
        for entry in range(graph.starts[node], graph.starts[node + 1]):
            other = graph.neighbours[entry]
            is_new = other < node and parents[other] != root
            if is_new and (len(within) == 0 or within[other] == within[node]):
                root = _join(parents, root, other)


@kernel
def _join_pairs(parents: Indices, some: Indices, others: Indices) -> None:
    for pair in range(len(some)):
        _join(parents, some[pair], others[pair])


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
