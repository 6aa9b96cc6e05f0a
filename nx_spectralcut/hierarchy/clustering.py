"""One level of coarsening: small, dense clusters, found by local moves on modularity.

Matching would stall on hubs, whose leaves cannot pair up; here they all join at once.
"""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.record import INDEX, Floats, Graph, Indices
from nx_spectralcut.graph.tally import Tally, empty_tally, tally_neighbours
from nx_spectralcut.runtime.kernel import kernel
from nx_spectralcut.runtime.threads import checkpoint

NO_ZONES = np.empty(0, INDEX)

_SAMPLED_NODES = 128
# The second sweep lets nodes correct a choice that they made among singletons.
_SWEEPS = 2
# A node may raise a cluster's cut / volume by this factor at most. Modularity alone would send
# nodes of the core into the small, well-separated clusters that the lowest cuts are made of.
_MOST_HARM = 2.0
# Nodes are visited in shuffled runs of consecutive ones, which keeps memory access local.
_RUN_LENGTH = 64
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
) -> tuple[Indices, int]:
    """Each node's cluster, and their number, which is at least `fewest`.

    No cluster spans two `zones` or holds two pins. A larger `growth` gives larger clusters,
    but none forms that would lower modularity at `least_resolution`, which is per unit of volume.
    """
    node_count = graph.node_count
    order = _visiting_order(node_count, rng)
    affinities = np.empty(min(node_count, _SAMPLED_NODES))
    sample = order[:: node_count // len(affinities)].copy()
    found = _best_affinities(graph, zones, sample, affinities)
    # Reading the resolution off the graph lets most nodes merge, whatever the weights are.
    affinities[:found].sort()
    resolution = max(affinities[found // 2] / growth if found else 0.0, least_resolution)

    labels = np.arange(node_count, dtype=INDEX)
    clusters = _Clusters(
        labels, graph.degrees.copy(), graph.volumes.copy(), np.ones(node_count, INDEX)
    )
    tally, spare = empty_tally(node_count), node_count - fewest
    step = node_count // (1 + graph.entry_count // _ENTRIES_PER_CALL) + 1
    for _ in range(_SWEEPS):
        for first in range(0, node_count, step):
            checkpoint()
            nodes = order[first : first + step]
            spare = _move_nodes(graph, zones, resolution, nodes, spare, clusters, tally)
    return labels, _renumber(clusters)


def _visiting_order(node_count: int, rng: np.random.Generator) -> Indices:
    if node_count <= _RUN_LENGTH**2:
        order = np.arange(node_count, dtype=INDEX)
        rng.shuffle(order)
        return order
    runs = rng.permutation(-(-node_count // _RUN_LENGTH)).astype(INDEX) * INDEX(_RUN_LENGTH)
    order = np.add.outer(runs, rng.permutation(_RUN_LENGTH).astype(INDEX)).ravel()
    return order[order < node_count]


@kernel
def _best_affinities(graph: Graph, zones: Indices, nodes: Indices, affinities: Floats) -> int:
    """For each node that can merge, the highest resolution at which it would."""
    found = 0
    for position in range(len(affinities)):
        node = nodes[position]
        best = 0.0
        for entry in range(graph.starts[node], graph.starts[node + 1]):
            other = graph.neighbours[entry]
            affinity = graph.weights[entry] / graph.volumes[node] / graph.volumes[other]
            if affinity > best and (len(zones) == 0 or zones[other] == zones[node]):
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
            if gain > best_gain and (len(zones) == 0 or zones[cluster] == zones[node]):
                cut, joint = clusters.cuts[cluster], clusters.volumes[cluster] + volume
                if (cut + degree - 2.0 * weight) / joint <= _MOST_HARM * cut / clusters.volumes[
                    cluster
                ]:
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
