"""A sequence of ever smaller graphs."""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.record import INDEX, Graph, Indices
from nx_spectralcut.hierarchy.clustering import NO_ZONES, find_clusters
from nx_spectralcut.hierarchy.contraction import contract
from nx_spectralcut.runtime.progress import report_step

# Bounds the loop. A graph of 2^31 nodes needs about 25 levels.
_MAX_LEVELS = 100


class Hierarchy(NamedTuple):
    graphs: list[Graph]  # Finest first.
    parents: list[Indices]  # parents[i] maps the nodes of graphs[i] to those of graphs[i + 1].

    def restrict(self, labels: Indices) -> Indices:
        """Carry labels that no cluster straddles from the finest graph to the coarsest."""
        for parents, coarse in zip(self.parents, self.graphs[1:], strict=True):
            labels = restrict(labels, parents, coarse.node_count)
        return labels


def restrict(labels: Indices, parents: Indices, count: int) -> Indices:
    """The label of each of `count` clusters, whose nodes all share one."""
    coarse = np.empty(count, INDEX)
    coarse[parents] = labels
    return coarse


def coarsen(
    graph: Graph,
    size: int,
    rng: np.random.Generator,
    *,
    zones: Indices = NO_ZONES,
    growth: float,
    least_resolution: float = 0.0,
) -> Hierarchy:
    """Contract clusters until between `size` and twice as many nodes remain, or none can merge.

    No cluster spans two `zones`.
    """
    hierarchy = Hierarchy([graph], [])
    while len(hierarchy.parents) < _MAX_LEVELS:
        # Whole components that have shrunk to one node do not count.
        finished = graph.node_count - int(np.count_nonzero(graph.degrees))
        if graph.node_count - finished <= 2 * size:
            break
        # Single edges say little, so a second look at them would cost more than it gains.
        sweeps = 2 if hierarchy.parents else 1
        clusters, count = find_clusters(
            graph, rng, zones, size + finished, growth, least_resolution, sweeps
        )
        if count == graph.node_count:
            break
        graph = contract(graph, clusters, count)
        if len(zones):
            zones = restrict(zones, clusters, count)
        hierarchy.graphs.append(graph)
        hierarchy.parents.append(clusters)
        report_step("coarsening")
    return hierarchy
