"""The optimum of a tiny graph, by dynamic programming over its subsets."""

from functools import cache

import numpy as np

from nx_spectralcut.graph.components import connected_components
from nx_spectralcut.graph.record import INDEX, Array, Graph, Indices

# The work is 3^n, which up to here is less than the multilevel solver's.
MAX_NODES = 10


def exact_cut(graph: Graph, k: int) -> Indices:
    """The `k` parts of lowest MNCut among those in which no part spans two components."""
    contains, wholes, pieces, starts = _tables(graph.node_count)
    crosses = contains[:, graph.rows()] & ~contains[:, graph.neighbours]
    volumes = (contains * graph.volumes).sum(axis=1)
    volumes[0] = 1.0
    costs = (crosses * graph.weights).sum(axis=1) / volumes
    count, components = connected_components(graph)
    costs[(contains @ (components[:, None] == np.arange(count))).sum(axis=1) != 1] = np.inf

    # totals[j][i] is the best cost of cutting wholes[i] into pieces[i] and j + 1 more parts.
    totals, best = [], costs
    for _ in range(k - 1):
        totals.append(costs[pieces] + best[wholes ^ pieces])
        best = np.minimum.reduceat(totals[-1], starts[:-1])
    labels, rest = np.zeros(graph.node_count, INDEX), len(costs) - 1
    for label, total in enumerate(reversed(totals), 1):
        piece = pieces[starts[rest] + total[starts[rest] : starts[rest + 1]].argmin()]
        labels[contains[piece]] = label
        rest ^= piece
    return labels


@cache
def _tables(node_count: int) -> tuple[Array, Array, Array, Array]:
    """Subsets as bit masks: the nodes of each, and all pairs of a set and a piece, by set."""
    subsets = np.arange(2**node_count, dtype=np.int16)
    # A piece holds its set's lowest node, so each way to cut the set appears once.
    lowest = (subsets & -subsets)[:, None]
    wholes, pieces = np.nonzero(
        (subsets[:, None] & subsets == subsets) & (subsets & lowest == lowest)
    )
    contains = subsets[:, None] >> np.arange(node_count) & 1 == 1
    return contains, wholes, pieces, np.searchsorted(wholes, np.arange(len(subsets) + 1))
