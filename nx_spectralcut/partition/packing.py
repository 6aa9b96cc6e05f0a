"""The last resort for limits on weight: bin packing, which moves as few nodes as it easily can.

Single moves always meet limits on the number of nodes, but heavy nodes may have to trade places.
"""

from collections.abc import Iterator

import networkx as nx
import numpy as np

from nx_spectralcut.graph.record import Graph, Indices
from nx_spectralcut.partition.refinement.goal import Goal

# Enough to try every packing of a dozen nodes, in about a second.
_MOST_RETREATS = 100_000


def packed(graph: Graph, labels: Indices, k: int, goal: Goal) -> Indices:
    """`labels`, or a partition near them, in which no part is empty or over its capacity."""
    sizes = np.bincount(labels, graph.sizes, k)
    rooms = goal.limits(sizes).max_sizes
    if sizes.all() and (sizes <= rooms).all():
        return labels
    order = np.lexsort((-graph.sizes.astype(np.int64), graph.pins == 0))
    nodes, weights = order.tolist(), graph.sizes[order].tolist()
    counts, pinned_count, placed = np.zeros(k, int), np.count_nonzero(graph.pins), labels.copy()

    def places(step: int, stays: bool) -> Iterator[int]:
        """Put one node in each part that can take it, in turn."""
        node, weight, home = nodes[step], weights[step], labels[nodes[step]]
        fits = rooms >= weight
        if step < pinned_count or len(nodes) - step == np.count_nonzero(counts == 0):
            fits &= counts == 0
        parts = np.flatnonzero(fits)
        for part in parts[np.lexsort((-rooms[parts], (parts != home) & stays))].tolist():
            placed[node], rooms[part], counts[part] = part, rooms[part] - weight, counts[part] + 1
            yield part
            rooms[part], counts[part] = rooms[part] + weight, counts[part] - 1

    for stays in True, False:
        rooms[:], counts[:] = goal.limits(sizes).max_sizes, 0
        trail, retreats = [places(0, stays)], 0
        while trail and retreats < _MOST_RETREATS:
            if next(trail[-1], None) is None:
                trail.pop()
                retreats += 1
            elif len(trail) == len(nodes):
                return placed
            else:
                trail.append(places(len(trail), stays))
    raise nx.NetworkXError(
        f"no way was found to pack nodes of these weights into {k} parts so evenly: raise imbalance"
    )
