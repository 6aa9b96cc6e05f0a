"""One level of coarsening: small, dense clusters, found by local moves on modularity.

Matching would stall on hubs, whose leaves cannot pair up; here they all join at once.
"""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.record import INDEX, Floats, Graph, Indices, row_blocks
from nx_spectralcut.graph.tally import (
    Tally,
    is_scattered,
    prefetch_by_label,
    prefetch_labels,
    prefetch_row,
    tally_neighbours,
)
from nx_spectralcut.runtime.kernel import kernel, subroutine
from nx_spectralcut.runtime.seeds import paired
from nx_spectralcut.runtime.threads import checkpoint, map_parallel

NO_ZONES = np.empty(0, INDEX)

_SAMPLED_NODES = 128
# A node may raise a cluster's cut / volume by this factor at most. Modularity alone would send
# nodes of the core into the small, well-separated clusters that the lowest cuts are made of.
_MOST_HARM = 2.0
# A node joins no cluster by less than this share of its mean edge. That would hide a low cut from
# all coarser levels, and the eigensolver could miss its eigenvalue.
_WEAKEST_SHARE = 0.05
_RUN_LENGTH = 256
_ENTRIES_PER_CALL = 2**23


class _Clusters(NamedTuple):
    """Clusters are named after the node that began them, and so share its zone."""

    labels: Indices
    cuts: Floats
    volumes: Floats
    populations: Indices


def find_clusters(
    graph: Graph,
    rng: np.random.Generator,
    zones: Indices,
    fewest: int,
    growth: float,
    least_resolution: float = 0.0,
    sweeps: int = 2,
) -> tuple[Indices, int]:
    """Each node's cluster, and their number, which is at least `fewest`.

    No cluster spans two `zones` or holds two pins. A larger `growth` gives larger clusters,
    but none forms that would lower modularity at `least_resolution`, which is per unit of volume.
    A second sweep lets nodes correct a choice that they made among singletons.
    """
    node_count = graph.node_count
    resolution = max(_resolution(graph, zones, growth), least_resolution)
    labels, populations = np.arange(node_count, dtype=INDEX), np.ones(node_count, INDEX)
    clusters = _Clusters(labels, graph.degrees.copy(), graph.volumes.copy(), populations)
    tallied = np.zeros(node_count)

    def sweep(nodes: Indices, spare: int) -> int:
        tally = Tally(tallied, np.empty(node_count + 1, INDEX))
        step = node_count // (1 + graph.entry_count // _ENTRIES_PER_CALL) + 1
        for first in [*range(0, len(nodes), step)] * sweeps:
            checkpoint()
            some = nodes[first : first + step]
            spare = _move_nodes(graph, zones, resolution, some, spare, clusters, tally)
        return spare

    def sweep_interior(task: tuple[tuple[int, int], np.random.Generator]) -> tuple[Indices, int]:
        (first, stop), own_rng = task
        nodes, border = _visiting_order(first, stop, own_rng), np.empty(stop - first, INDEX)
        inside = _set_border_aside(graph, first, stop, nodes, border)
        share = (node_count - fewest) * inside // node_count
        return border[: len(nodes) - inside], share - sweep(nodes[:inside], share)

    blocks = row_blocks(graph.starts)
    if len(blocks) == 1:
        sweep(_visiting_order(0, node_count, rng), node_count - fewest)
    else:
        # Nodes whose neighbours all lie in their own block cannot disturb another block's.
        done = map_parallel(sweep_interior, paired(rng, blocks))
        borders, merges = zip(*done, strict=True)
        sweep(np.concatenate(borders), node_count - fewest - sum(merges))
    return labels, _renumber(clusters)


def _resolution(graph: Graph, zones: Indices, growth: float) -> float:
    """Read off the graph, so that most nodes can merge whatever the weights are."""
    affinities = np.empty(min(graph.node_count, _SAMPLED_NODES))
    found = _best_affinities(graph, zones, affinities)
    if not found:
        return 0.0
    affinities[:found].sort()
    return float(affinities[found // 2]) / growth


def _visiting_order(first: int, stop: int, rng: np.random.Generator) -> Indices:
    """Each run of consecutive nodes in the same shuffled order, to keep memory access local."""
    run = np.arange(min(stop - first, _RUN_LENGTH), dtype=INDEX)
    rng.shuffle(run)
    order = np.add.outer(np.arange(first, stop, len(run), dtype=INDEX), run).ravel()
    return order[order < stop]


@kernel
def _set_border_aside(graph: Graph, first: int, stop: int, nodes: Indices, border: Indices) -> int:
    """Move the nodes with a neighbour outside the range to `border`. Return how many remain."""
    inside = 0
    for position in range(len(nodes)):
        node = nodes[position]
        entry, end = graph.starts[node] + 0, graph.starts[node + 1]
        while entry < end and first <= graph.neighbours[entry] < stop:
            entry += 1
        nodes[inside] = border[position - inside] = node
        inside += entry == end
    return inside


@subroutine
def _may_join(graph: Graph, zones: Indices, node: int, other: int, weight: float) -> bool:
    edges = graph.starts[node + 1] - graph.starts[node]
    is_strong = weight * edges > _WEAKEST_SHARE * graph.degrees[node]
    return is_strong and (len(zones) == 0 or zones[other] == zones[node])


@kernel
def _best_affinities(graph: Graph, zones: Indices, affinities: Floats) -> int:
    """For evenly spaced nodes that can merge, the highest resolution at which it would."""
    found = 0
    for position in range(len(affinities)):
        node = position * len(graph.volumes) // len(affinities)
        best = 0.0
        for entry in range(graph.starts[node], graph.starts[node + 1]):
            other = graph.neighbours[entry]
            affinity = graph.weights[entry] / graph.volumes[node] / graph.volumes[other]
            if affinity > best and _may_join(graph, zones, node, other, graph.weights[entry]):
                best = affinity
        affinities[found] = best
        found += best > 0.0
    return found


@kernel
def _move_nodes(
    graph: Graph,
    zones: Indices,
    resolution: float,
    nodes: Indices,
    spare: int,
    clusters: _Clusters,
    tally: Tally,
) -> int:
    """Move each node to its best cluster, emptying at most `spare` clusters. Return the rest."""
    for position in range(len(nodes)):
        node = nodes[position]
        if position + 4 < len(nodes) and is_scattered(graph, node):
            prefetch_row(graph, nodes[position + 4])
            prefetch_labels(graph, nodes[position + 2], clusters.labels)
            prefetch_by_label(graph, nodes[position + 1], clusters.labels, tally.weights)
            prefetch_by_label(graph, nodes[position + 1], clusters.labels, clusters.volumes)
        if spare == 0 or graph.pins[node]:
            continue
        own, degree, volume = clusters.labels[node], graph.degrees[node], graph.volumes[node]
        found = tally_neighbours(graph, node, clusters.labels, tally, 0)
        best, best_weight, best_gain = own, tally.weights[own], 0.0
        clusters.cuts[own] += 2.0 * best_weight - degree
        clusters.volumes[own] -= volume
        price = resolution * volume
        for slot in range(found):
            cluster = tally.labels[slot]
            weight = tally.weights[cluster]
            tally.weights[cluster] = 0.0
            gain = weight - price * clusters.volumes[cluster]
            if gain > best_gain and _may_join(graph, zones, node, cluster, weight):
                cut, joint = clusters.cuts[cluster], clusters.volumes[cluster] + volume
                limit = _MOST_HARM * cut / clusters.volumes[cluster]
                if (cut + degree - 2.0 * weight) / joint <= limit:
                    best, best_weight, best_gain = cluster, weight, gain
        clusters.labels[node] = best
        clusters.cuts[best] += degree - 2.0 * best_weight
        clusters.volumes[best] += volume
        clusters.populations[best] += 1
        clusters.populations[own] -= 1
        spare -= clusters.populations[own] == 0
    return spare


@kernel
def _renumber(clusters: _Clusters) -> int:
    numbers, count = clusters.populations, 0
    for cluster in range(len(numbers)):
        is_used = numbers[cluster] > 0
        numbers[cluster] = count
        count += is_used
    for node in range(len(numbers)):
        clusters.labels[node] = numbers[clusters.labels[node]]
    return count
