"""Shi and Malik's recursive bisection, with the best sweep cut of each Fiedler vector."""

import heapq

import numpy as np

from nx_spectralcut.graph.components import connected_components
from nx_spectralcut.graph.labels import members
from nx_spectralcut.graph.record import INDEX, Array, Graph, Indices, row_sums
from nx_spectralcut.spectrum.eigenpairs import lowest_eigenpairs


def recursive_bisection(
    graph: Graph, k: int, tolerance: float, rng: np.random.Generator
) -> Indices:
    """Split the part with the lowest two-way normalized cut of its own, until there are `k`."""
    count, labels = connected_components(graph)
    queue: list[tuple[float, int, Array, Array]] = []
    fresh = list(enumerate(members(labels, count)))
    for new_label in range(count, k):
        for label, nodes in fresh:
            if len(nodes) > 1:
                cut, side = bisect(graph.subgraph(nodes), tolerance, rng)
                heapq.heappush(queue, (cut, label, nodes[~side], nodes[side]))
        _, label, staying, leaving = heapq.heappop(queue)
        labels[leaving] = new_label
        fresh = [(label, staying), (new_label, leaving)]
    return labels


def bisect(graph: Graph, tolerance: float, rng: np.random.Generator) -> tuple[float, Array]:
    """The lowest two-way cut along the Fiedler vector, and whether each node is beyond it."""
    count, components = connected_components(graph)
    if count > 1:
        return 0.0, components == np.bincount(components).argmax()
    fiedler = lowest_eigenpairs(graph, 2, rng=rng, tolerance=tolerance).vectors[:, 1]
    order = fiedler.argsort(kind="stable")
    ranks = np.empty(len(order), INDEX)
    ranks[order] = np.arange(len(order))
    backward = row_sums(
        graph.starts, graph.weights * (ranks[graph.neighbours] < ranks[graph.rows()])
    )
    changes, volumes = (graph.degrees - 2 * backward)[order], graph.volumes[order]
    below, above = np.cumsum(volumes)[:-1], np.cumsum(volumes[::-1])[-2::-1]
    # Each cut is summed from its lighter side, where rounding is small beside the volume.
    cuts = np.where(below < above, np.cumsum(changes)[:-1], -np.cumsum(changes[::-1])[-2::-1])
    scores = np.maximum(cuts, 0) / below + np.maximum(cuts, 0) / above
    return float(scores.min()), ranks > scores.argmin()
