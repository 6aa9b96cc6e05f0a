"""Connected components across shards."""

import numpy as np

from nx_spectralcut.graph.components import connected_components, joined_by_pairs
from nx_spectralcut.graph.record import INDEX, Array, Indices
from nx_spectralcut.runtime.progress import report_step
from nx_spectralcut.sharded.engine import each, results
from nx_spectralcut.sharded.shards import Shard, Sharded
from nx_spectralcut.sharded.views import view


def pieces(graph: Sharded, parts: Array | None = None) -> tuple[Indices, int]:
    """Each node's connected piece of its part, or else of the graph, and their number.

    In each round, every shard links its nodes' pieces to the lowest one that it sees them reach.
    """
    labels, count = np.arange(graph.node_count, dtype=INDEX), graph.node_count
    parts = np.zeros(count, np.uint8) if parts is None else parts
    while True:
        finer_count, finer = count, parts
        count, joined = joined_by_pairs(count, results(each(_links, graph.shards, labels, parts)))
        if count == finer_count:
            return labels, count
        labels, parts = joined.take(labels), np.empty(count, parts.dtype)
        parts[joined] = finer
        report_step("connecting")


def _links(shard: Shard, labels: Indices, parts: Array) -> tuple[Indices, Indices]:
    """`parts` has the part of each piece."""
    seen = view(shard, labels, len(parts))
    within = parts.take(seen.clusters).astype(INDEX).take(seen.labels)
    count, components = connected_components(seen.graph, within)
    lowest = np.full(count, len(parts), INDEX)
    np.minimum.at(lowest, components, seen.clusters.take(seen.labels))
    own, reached = labels[shard.nodes], lowest.take(components[seen.own])
    return own[own != reached], reached[own != reached]
