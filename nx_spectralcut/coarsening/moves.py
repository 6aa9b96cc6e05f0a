"""The move kernel: each node joins the neighbouring cluster that raises an objective most.

It forms the clusters of every hierarchy, for cuts, for the eigensolver and for communities.
"""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.coarsening.objective import Objective, unit_prices
from nx_spectralcut.graph.record import INDEX, Array, Floats, Graph, Indices
from nx_spectralcut.graph.tally import (
    Tally,
    is_scattered,
    prefetch_by_label,
    prefetch_labels,
    prefetch_row,
    tally_neighbours,
)
from nx_spectralcut.runtime.kernel import kernel, subroutine

NO_ZONES = np.empty(0, INDEX)
NO_CUTS = np.empty(0)
EVERY_NODE = np.empty(0, np.uint8)

# A node may raise a cluster's cut / volume by this factor at most. Modularity alone would send
# nodes of the core into the small, well-separated clusters that the lowest cuts are made of.
_MOST_HARM = 2.0
# A node joins no cluster by less than this share of its mean edge. That would hide a low cut from
# all coarser levels, and the eigensolver could miss its eigenvalue.
_WEAKEST_SHARE = 0.05
# Gains that differ by less than this share are tied, whatever rounding has done to the totals.
_TIED = 1e-12
_RUN_LENGTH = 256


class Clusters(NamedTuple):
    """Each node's cluster, each cluster's running totals, and the rules that moves must keep."""

    labels: Indices
    populations: Indices
    masses: Floats
    second_masses: Floats
    cuts: Floats  # If not empty, moves spare low cuts, and the masses must be volumes.
    zones: Indices  # If not empty, each cluster's zone, which all its nodes share.
    pending: Array  # If not empty, only nodes marked here move, and a move marks its neighbours.
    inertia: float = _TIED  # A move must gain this share of the weight that the node leaves.


def singletons(objective: Objective, zones: Indices = NO_ZONES, cuts: Floats = NO_CUTS) -> Clusters:
    """Each node as a cluster of its own."""
    count = len(objective.masses)
    labels, populations = np.arange(count, dtype=INDEX), np.ones(count, INDEX)
    masses = objective.masses.copy(), objective.second_masses.copy()
    return Clusters(labels, populations, *masses, cuts.copy(), zones, EVERY_NODE)


def visiting_order(first: int, stop: int, rng: np.random.Generator) -> Indices:
    """Each run of consecutive nodes in the same shuffled order, to keep memory access local."""
    run = np.arange(min(stop - first, _RUN_LENGTH), dtype=INDEX)
    rng.shuffle(run)
    if len(run) == stop - first:
        return run + INDEX(first)
    order = np.add.outer(np.arange(first, stop, len(run), dtype=INDEX), run).ravel()
    return order[order < stop]


@subroutine
def is_strong(graph: Graph, node: int, weight: float) -> bool:
    """Whether a tie of this `weight` may hold `node` in a cluster that spares low cuts."""
    edges = graph.starts[node + 1] - graph.starts[node]
    return weight * edges > _WEAKEST_SHARE * graph.degrees[node]


@subroutine
def _may_join(graph: Graph, clusters: Clusters, node: int, cluster: int, weight: float) -> bool:
    if len(clusters.zones) and clusters.zones[cluster] != clusters.zones[clusters.labels[node]]:
        return False
    if not len(clusters.cuts):
        return weight > 0.0
    cut, volume = clusters.cuts[cluster], clusters.masses[cluster]
    joint = (cut + graph.degrees[node] - 2.0 * weight) / (volume + graph.volumes[node])
    return joint <= _MOST_HARM * cut / volume and is_strong(graph, node, weight)


@subroutine
def _add(
    graph: Graph,
    objective: Objective,
    clusters: Clusters,
    node: int,
    cluster: int,
    weight: float,
    sign: float,
) -> None:
    """Add `node`, which has `weight` into `cluster`, to that cluster's totals, or take it off."""
    clusters.masses[cluster] += sign * objective.masses[node]
    if len(clusters.second_masses):
        clusters.second_masses[cluster] += sign * objective.second_masses[node]
    if len(clusters.cuts):
        clusters.cuts[cluster] += sign * (graph.degrees[node] - 2.0 * weight)


@kernel
def move_nodes(
    graph: Graph, objective: Objective, nodes: Indices, spare: int, clusters: Clusters, tally: Tally
) -> tuple[int, float]:
    """Move each of `nodes` to its best cluster, emptying at most `spare` clusters.

    Return how many more may be emptied, and the objective's gain. Pinned nodes stay.
    """
    gained, is_selective = 0.0, len(clusters.pending) > 0
    for position in range(len(nodes)):
        node = nodes[position]
        if is_selective:
            if not clusters.pending[node]:
                continue
            clusters.pending[node] = 0
        if position + 4 < len(nodes) and is_scattered(graph, node):
            prefetch_row(graph, nodes[position + 4])
            prefetch_labels(graph, nodes[position + 2], clusters.labels)
            prefetch_by_label(graph, nodes[position + 1], clusters.labels, tally.weights)
            prefetch_by_label(graph, nodes[position + 1], clusters.labels, clusters.masses)
        if spare == 0 or graph.pins[node]:
            continue
        own = best = clusters.labels[node]
        found = tally_neighbours(graph, node, clusters.labels, tally, 0)
        best_weight = tally.weights[own]
        _add(graph, objective, clusters, node, own, best_weight, -1.0)
        price, second_price = unit_prices(objective, node)
        staying = best_weight - price * clusters.masses[own]
        if len(clusters.second_masses):
            staying -= second_price * clusters.second_masses[own]
        best_gain = staying + clusters.inertia * abs(best_weight)
        for slot in range(found):
            cluster = tally.labels[slot]
            weight = tally.weights[cluster]
            tally.weights[cluster] = 0.0
            gain = weight - price * clusters.masses[cluster]
            if len(clusters.second_masses):
                gain -= second_price * clusters.second_masses[cluster]
            if gain > best_gain and _may_join(graph, clusters, node, cluster, weight):
                best, best_weight, best_gain = cluster, weight, gain
        _add(graph, objective, clusters, node, best, best_weight, 1.0)
        if best == own:
            continue
        gained += best_gain - staying
        clusters.labels[node] = best
        clusters.populations[best] += 1
        clusters.populations[own] -= 1
        spare -= clusters.populations[own] == 0
        if is_selective:
            for entry in range(graph.starts[node], graph.starts[node + 1]):
                other = graph.neighbours[entry]
                clusters.pending[other] |= clusters.labels[other] != best
    return spare, gained


@kernel
def renumber(clusters: Clusters) -> int:
    """Number the clusters that have nodes from 0, and count them. This uses the totals up."""
    numbers, count = clusters.populations, 0
    for cluster in range(len(numbers)):
        is_used = numbers[cluster] > 0
        numbers[cluster] = count
        count += is_used
    for node in range(len(clusters.labels)):
        clusters.labels[node] = numbers[clusters.labels[node]]
    return count
