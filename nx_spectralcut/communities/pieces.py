"""Making every community connected."""

import numpy as np

from nx_spectralcut.coarsening.levels import restrict
from nx_spectralcut.communities.network import Network
from nx_spectralcut.communities.passes import Grouping, gather
from nx_spectralcut.graph.components import connected_components
from nx_spectralcut.graph.labels import looked_up
from nx_spectralcut.graph.record import INDEX, Graph, Indices


def pieces(graph: Graph, labels: Indices) -> Grouping:
    """The connected pieces of each community."""
    return connected_components(graph, labels)[::-1]


def connected(network: Network, grouping: Grouping, rng: np.random.Generator) -> Grouping:
    """Each community keeps its largest piece. The others join a neighbour, if that gains."""
    labels, count = grouping
    parts, part_count = pieces(network.attraction(), labels)
    if part_count == count:
        return grouping
    coarse = network.contracted(parts, part_count)
    order = np.argsort(coarse.graph.sizes, kind="stable").astype(INDEX)
    coarse.graph.pins[restrict(order, restrict(labels, parts, part_count)[order], count)] = 1
    while coarse.graph.entry_count:
        # A piece may join another that then moves on, so the clusters are checked in turn.
        joined, remaining = pieces(coarse.attraction(), gather(coarse, rng)[0])
        if remaining == part_count:
            break
        parts, part_count, coarse = (
            looked_up(joined, parts),
            remaining,
            coarse.contracted(joined, remaining),
        )
    return parts, part_count
