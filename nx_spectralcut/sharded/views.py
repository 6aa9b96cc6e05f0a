"""A shard as a small graph of its own, on which the one-machine kernels run unchanged.

Under any labels, all that a shard's nodes need to know of a neighbour elsewhere is its cluster.
So each such cluster becomes one pinned node, a ghost, which has no row of its own.
"""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.record import INDEX, Array, Graph, Indices, as_indices
from nx_spectralcut.runtime.kernel import kernel
from nx_spectralcut.runtime.prefetch import prefetch
from nx_spectralcut.sharded.shards import Shard

_AHEAD = 16


class View(NamedTuple):
    graph: Graph  # A ghost for each cluster that is met, and then the shard's nodes.
    labels: Indices  # Each of those nodes' cluster, as a position in `clusters`.
    clusters: Indices  # Their labels in the whole graph.

    @property
    def own(self) -> slice:
        return slice(len(self.clusters), None)

    def own_labels(self) -> Indices:
        """The labels of the shard's nodes, in the whole graph's terms."""
        return self.clusters.take(self.labels[self.own])


def view(shard: Shard, labels: Array, count: int) -> View:
    """`labels` has one of `count` clusters for every node of the whole graph."""
    rows = shard.rows()
    met = as_indices(np.concatenate([labels[shard.nodes], labels.take(shard.neighbours)]))
    clusters = np.empty(min(count, len(met)), INDEX)
    ghosts = _number_as_met(met, np.zeros(count, INDEX), clusters)
    own, neighbours = met[: rows.node_count], met[rows.node_count :]
    _keep_own_nodes(as_indices(shard.neighbours), shard.first, len(own), ghosts, neighbours)

    def padded(values: Array, fill: int) -> Array:
        return np.concatenate([np.full(ghosts, fill, values.dtype), values])

    totals = padded(rows.degrees, 0), padded(rows.volumes, 0), padded(rows.sizes, 0)
    graph = Graph(padded(rows.starts, 0), neighbours, rows.weights, *totals, padded(rows.pins, 1))
    return View(graph, np.concatenate([np.arange(ghosts, dtype=INDEX), own]), clusters[:ghosts])


@kernel
def _number_as_met(met: Indices, numbers: Indices, clusters: Indices) -> int:
    """Renumber the labels in `met` from 0, list them in `clusters`, and return their count."""
    count = 0
    for position in range(len(met)):
        if position + _AHEAD < len(met):
            prefetch(numbers, met[position + _AHEAD])
        label = met[position]
        if not numbers[label]:
            clusters[count] = label
            count += 1
            numbers[label] = count
        met[position] = numbers[label] - 1
    return count


@kernel
def _keep_own_nodes(nodes: Indices, first: int, count: int, ghosts: int, seen: Indices) -> None:
    for entry in range(len(nodes)):
        if first <= nodes[entry] < first + count:
            seen[entry] = ghosts + nodes[entry] - first
