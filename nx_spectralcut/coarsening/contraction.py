"""The graph of clusters. Contraction keeps every cut and volume, and so every MNCut."""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.record import INDEX, Graph, Indices, row_blocks
from nx_spectralcut.graph.tally import (
    Tally,
    is_scattered,
    prefetch_by_label,
    prefetch_labels,
    prefetch_row,
    tally_neighbours,
)
from nx_spectralcut.runtime import memory
from nx_spectralcut.runtime.kernel import kernel
from nx_spectralcut.runtime.prefetch import expect_short_loops, prefetch
from nx_spectralcut.runtime.threads import Spares, map_parallel

_BYTES_PER_ENTRY = 12
_SAMPLED = 1000


class _Groups(NamedTuple):
    labels: Indices
    starts: Indices  # Cluster c's nodes are nodes[starts[c]:starts[c + 1]].
    nodes: Indices


def contract(graph: Graph, clusters: Indices, count: int) -> Graph:
    """Merge the nodes of each of `count` clusters into one."""
    if _BYTES_PER_ENTRY * graph.entry_count > memory.ALWAYS_FITS:
        _require_room(graph, clusters)
    groups = _Groups(clusters, np.zeros(count + 2, INDEX), np.empty(graph.node_count, INDEX))
    # There is room for every fine entry; the pages that are never written cost nothing.
    coarse = Graph(
        starts=np.zeros(count + 1, INDEX),
        neighbours=np.empty(graph.entry_count, INDEX),
        weights=np.empty(graph.entry_count),
        degrees=np.empty(count),
        volumes=np.empty(count),
        sizes=np.empty(count, INDEX),
        pins=np.empty(count, INDEX),
    )
    _group_nodes(graph, groups, coarse)
    starts, neighbours, weights = coarse.starts, coarse.neighbours, coarse.weights
    blocks = [(first, stop, int(starts[first])) for first, stop in row_blocks(starts)]
    # Signed weights that cancel can list a cluster once for each entry.
    most_listed = int((starts[1:] - starts[:-1]).max(initial=0))
    tallies = Spares(lambda: Tally(np.zeros(count), np.empty(most_listed + 1, INDEX)))

    def merge(block: tuple[int, int, int]) -> int:
        end = _merge_rows(graph, groups, tally := tallies.take(), coarse, *block)
        tallies.append(tally)
        return end

    ends = map_parallel(merge, blocks)
    filled = ends[0]
    for (first, stop, offset), end in zip(blocks[1:], ends[1:], strict=True):
        neighbours[filled : filled + end - offset] = neighbours[offset:end]
        weights[filled : filled + end - offset] = weights[offset:end]
        starts[first:stop] -= INDEX(offset - filled)
        filled += end - offset
    starts[count] = filled
    neighbours.resize(filled, refcheck=False)
    weights.resize(filled, refcheck=False)
    return coarse


def _require_room(graph: Graph, clusters: Indices) -> None:
    """How much of a graph survives contraction cannot be known any sooner."""
    entries = np.arange(0, graph.entry_count, 1 + graph.entry_count // _SAMPLED, dtype=INDEX)
    nodes = np.searchsorted(graph.starts, entries, side="right") - 1
    crossing = np.mean(clusters[nodes] != clusters[graph.neighbours[entries]])
    most = min(crossing * graph.entry_count, (int(clusters.max()) + 1) ** 2)
    memory.require_more_memory(
        _BYTES_PER_ENTRY * most,
        f"coarsening a graph of {graph.entry_count // 2:,} edges",
        "use a machine with more memory, or pass the edges as a Dask table",
    )


@kernel
def _group_nodes(graph: Graph, groups: _Groups, coarse: Graph) -> None:
    """Sort nodes by cluster, and reserve room for each cluster's row."""
    for node in range(len(groups.labels)):
        cluster = groups.labels[node]
        groups.starts[cluster + 2] += 1
        coarse.starts[cluster + 1] += graph.starts[node + 1] - graph.starts[node]
    for cluster in range(len(coarse.volumes)):
        groups.starts[cluster + 2] += groups.starts[cluster + 1]
        coarse.starts[cluster + 1] += coarse.starts[cluster]
    for node in range(len(groups.labels)):
        cursor = groups.labels[node] + 1
        groups.nodes[groups.starts[cursor]] = node
        groups.starts[cursor] += 1


@kernel
def _merge_rows(
    graph: Graph, groups: _Groups, tally: Tally, coarse: Graph, first: int, stop: int, entry: int
) -> int:
    """Write the rows of a range of clusters from `entry` on, and return where they end."""
    expect_short_loops()
    for cluster in range(first, stop):
        found, volume, size, pins = 0, 0.0, 0, 0
        for member in range(groups.starts[cluster], groups.starts[cluster + 1]):
            node = groups.nodes[member]
            if member + 8 < len(groups.nodes):
                prefetch(graph.starts, groups.nodes[member + 8])
                coming = groups.nodes[member + 4]
                prefetch_row(graph, coming)
                prefetch(graph.volumes, coming)
                prefetch(graph.sizes, coming)
                prefetch(graph.pins, coming)
            if member + 8 < len(groups.nodes) and is_scattered(graph, node):
                prefetch_labels(graph, groups.nodes[member + 2], groups.labels)
                prefetch_by_label(graph, groups.nodes[member + 1], groups.labels, tally.weights)
            found = tally_neighbours(graph, node, groups.labels, tally, found)
            volume += graph.volumes[node]
            size += graph.sizes[node]
            pins += graph.pins[node]
        coarse.volumes[cluster], coarse.sizes[cluster], coarse.pins[cluster] = volume, size, pins
        coarse.starts[cluster] = entry
        degree = 0.0
        for slot in range(found):
            other = tally.labels[slot]
            if other != cluster and tally.weights[other]:
                coarse.neighbours[entry] = other
                coarse.weights[entry] = tally.weights[other]
                degree += tally.weights[other]
                entry += 1
            tally.weights[other] = 0.0
        coarse.degrees[cluster] = degree
    return entry
