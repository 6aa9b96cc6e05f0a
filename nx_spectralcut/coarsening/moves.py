"""Clusters, and moves of nodes between them.

Moves form the clusters of every hierarchy, for cuts, for the eigensolver and for communities. They
are proposed side by side, on threads or on Dask's workers, and then one thread commits them.
"""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.coarsening.objective import Objective, unit_prices
from nx_spectralcut.graph.labels import looked_up
from nx_spectralcut.graph.record import INDEX, Array, Floats, Graph, Indices
from nx_spectralcut.runtime.kernel import kernel, subroutine
from nx_spectralcut.runtime.prefetch import prefetch

NO_ZONES = np.empty(0, INDEX)
NO_CUTS = np.empty(0)
EVERY_NODE = np.empty(0, np.uint8)
# Marks of pending nodes. One with neither has all its neighbours in its own cluster.
DUE, ON_BORDER = 1, 2

# Gains that differ by less than this share are tied, whatever rounding has done to the totals.
_TIED = 1e-12
_AHEAD = 12


class Clusters(NamedTuple):
    """Each node's cluster, each cluster's running totals, and the rules that moves must keep."""

    labels: Indices
    populations: Indices  # The sum of its nodes' sizes.
    masses: Floats
    second_masses: Floats
    cuts: Floats  # If not empty, moves spare low cuts, and the masses must be volumes.
    zones: Indices  # If not empty, each cluster's zone, which all its nodes share.
    # If not empty, only nodes that are due in its first half move. A move makes its neighbours due:
    # in the second half if they are in another block, which may be reading the first.
    pending: Array = EVERY_NODE
    inertia: float = _TIED  # A move must gain this share of the weight that the node leaves.

    def all_due(self) -> "Clusters":
        pending = np.zeros(2 * len(self.labels), np.uint8)
        pending[: len(self.labels)] = DUE
        return Clusters(*self[:6], pending, self.inertia)

    def numbered(self) -> tuple[Indices, int]:
        """Labels from 0 without gaps, and their count. This uses the populations up."""
        count = _number_used(self.populations)
        return looked_up(self.populations, self.labels), count


class Moves(NamedTuple):
    nodes: Indices
    targets: Indices
    left: Floats  # The node's weight into its own cluster,
    joined: Floats  # and into the target.


def singletons(
    graph: Graph, objective: Objective, zones: Indices = NO_ZONES, cuts: Floats = NO_CUTS
) -> Clusters:
    """Each node as a cluster of its own."""
    totals = graph.sizes.copy(), objective.masses.copy(), objective.second_masses.copy()
    return Clusters(np.arange(graph.node_count, dtype=INDEX), *totals, cuts.copy(), zones)


def empty_moves(count: int) -> Moves:
    return Moves(np.empty(count, INDEX), np.empty(count, INDEX), np.empty(count), np.empty(count))


@subroutine
def shift(totals: Floats, source: int, target: int, leaving: float, arriving: float) -> None:
    totals[np.uint32(source)] -= leaving
    totals[np.uint32(target)] += arriving


@kernel
def commit(
    graph: Graph,
    objective: Objective,
    clusters: Clusters,
    moves: Moves,
    blocks: Array,
    spare: int,
) -> tuple[int, float]:
    """Make the moves that gain under the true totals, emptying at most `spare` clusters.

    Return how many more may be emptied, and the objective's gain.
    """
    gained, masses, seconds = 0.0, clusters.masses, clusters.second_masses
    for block in range(len(blocks)):
        stop = np.uint32(blocks[block, 3])
        for move in range(np.uint32(blocks[block, 2]), stop):
            if move + _AHEAD < stop:
                node, target = moves.nodes[move + _AHEAD], moves.targets[move + _AHEAD]
                prefetch(clusters.labels, node)
                prefetch(graph.sizes, node)
                prefetch(objective.masses, node)
                prefetch(masses, target)
                prefetch(clusters.populations, target)
            node, target = moves.nodes[move], moves.targets[move]
            own, left, joined = clusters.labels[node], moves.left[move], moves.joined[move]
            price, second_price = unit_prices(objective, node)
            mass, second = objective.masses[node], 0.0
            gain = joined - left - price * (masses[target] - (masses[own] - mass))
            if len(seconds):
                second = objective.second_masses[node]
                gain -= second_price * (seconds[target] - (seconds[own] - second))
            # Two nodes that made for each other would swap, but the second finds nobody there.
            if not (gain > 0.0 and clusters.populations[target] and spare):
                if len(clusters.pending):
                    clusters.pending[node] = DUE
                continue
            gained += gain
            clusters.labels[node] = target
            clusters.populations[target] += graph.sizes[node]
            clusters.populations[own] -= graph.sizes[node]
            spare -= clusters.populations[own] == 0
            shift(masses, own, target, mass, mass)
            if len(seconds):
                shift(seconds, own, target, second, second)
            if len(clusters.cuts):
                degree = graph.degrees[node]
                shift(clusters.cuts, own, target, degree - 2.0 * left, degree - 2.0 * joined)
    return spare, gained


@kernel
def _number_used(populations: Indices) -> int:
    count = 0
    for cluster in range(len(populations)):
        is_used = populations[cluster] > 0
        populations[cluster] = count
        count += is_used
    return count
