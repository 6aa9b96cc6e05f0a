"""Turning single nodes into parts of their own.

On a coarse graph a node is a whole cluster, so this finds the small, well-separated groups that
no sequence of boundary moves would reach.
"""

import numpy as np

from nx_spectralcut.graph.labels import compact
from nx_spectralcut.graph.parts import Parts, measure
from nx_spectralcut.graph.record import Array, Graph


def cheapest_splits(graph: Graph, parts: Parts, count: int, ceiling: float, min_size: int) -> Array:
    """Up to `count` nodes whose splitting off raises MNCut least, and by less than `ceiling`."""
    if graph.volumes is graph.degrees and ceiling <= 1:  # No node holds any of its own volume.
        return graph.starts[:0]
    nodes = (graph.degrees < ceiling * graph.volumes).nonzero()[0]
    own = parts.labels[nodes]
    remainders = parts.volumes[own] - graph.volumes[nodes]
    sizes = graph.sizes[nodes]
    allowed = (sizes < parts.sizes[own]) & (sizes >= min_size) & (remainders > 0)
    if not allowed.any():
        return nodes[:0]
    nodes, own, remainders = nodes[allowed], own[allowed], remainders[allowed]
    degrees, cuts = graph.degrees[nodes], parts.cuts[own]
    remaining_cuts = np.minimum(cuts + degrees - 2 * parts.outside[nodes], remainders)
    rises = degrees / graph.volumes[nodes] + remaining_cuts / remainders - cuts / parts.volumes[own]
    cheapest = rises.argsort(kind="stable")[:count]
    return nodes[cheapest[rises[cheapest] < ceiling]]


def split_off(graph: Graph, parts: Parts, nodes: Array) -> Parts:
    """A new partition in which each of `nodes` is a part."""
    labels, k = parts.labels.copy(), parts.k + len(nodes)
    labels[nodes] = np.arange(parts.k, k)
    split = measure(graph, labels, k)
    return split if split.sizes.all() else measure(graph, *compact(labels))


def fill_up(graph: Graph, parts: Parts, k: int) -> Parts:
    """Reach `k` parts by splitting off the nodes that are least bound to their own."""
    if parts.k == k:
        return parts
    binding = (graph.degrees - parts.outside) / graph.volumes
    # One node of each part must stay.
    binding[np.unique(parts.labels, return_index=True)[1]] = np.inf
    return split_off(graph, parts, binding.argsort(kind="stable")[: k - parts.k])
