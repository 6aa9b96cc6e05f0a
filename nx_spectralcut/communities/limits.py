"""Limits on size, where the number of communities is free: the large split, and the small merge."""

import numpy as np

from nx_spectralcut.coarsening.contraction import contract
from nx_spectralcut.communities.network import by_zone
from nx_spectralcut.communities.pieces import pieces
from nx_spectralcut.communities.updating import with_newcomers
from nx_spectralcut.graph.labels import compact, overlay, overlay_cells
from nx_spectralcut.graph.record import Array, Graph, Indices
from nx_spectralcut.partition.refinement.goal import Goal


def subdivided(
    graph: Graph, labels: Indices, max_size: int, guide: Array | None, rng: np.random.Generator
) -> Indices | None:
    """Each community over `max_size` divided into connected ones. None if all fit.

    It is divided as modularity would if it were the whole graph, or as the earlier communities
    of the `guide` were.
    """
    nodes = np.flatnonzero((np.bincount(labels, graph.sizes) > max_size)[labels])
    if not len(nodes):
        return None
    zones = compact(labels[nodes])[0]
    network = by_zone(graph.subgraph(nodes), zones)
    inner = network.graph
    start = np.full(len(nodes), -1) if guide is None else _dividing(guide[nodes], zones)
    parts = pieces(inner, with_newcomers(network, start, rng)[0])[0]
    # Modularity leaves only the likes of cliques and stars whole, where any division will do.
    is_whole = np.bincount(overlay_cells(zones, parts)[0]) == 1
    parts = overlay(parts, _even_shares(inner, zones, max_size) * is_whole[zones])[0]
    divided = labels.astype(np.int64)
    divided[nodes] = pieces(inner, parts)[0] + np.int64(labels.max()) + 1
    return compact(divided)[0]


def _even_shares(graph: Graph, zones: Indices, max_size: int) -> Array:
    """Each node's share of its zone, cut into the fewest of `max_size`. Hubs come first."""
    order, totals = np.lexsort((-graph.degrees, zones)), np.bincount(zones, graph.sizes)
    middles = np.empty(len(zones))
    middles[order] = np.cumsum(graph.sizes[order]) - graph.sizes[order] / 2
    middles -= (np.cumsum(totals) - totals)[zones]
    return (middles * (np.ceil(totals / max_size) / totals)[zones]).astype(int)


def _dividing(guide: Array, zones: Indices) -> Array:
    """The earlier communities, each in the zone that has most of it, where that has several."""
    names, homes, shared = overlay_cells(guide + 1, zones)
    order, home = np.argsort(shared, kind="stable"), np.full(names.max() + 1, -1)
    home[names[order]] = homes[order]
    home[0] = -1
    has_several = np.bincount(home[home >= 0], minlength=int(zones.max()) + 1) > 1
    return np.where((home[guide + 1] == zones) & has_several[zones], guide, -1)


def without_small(graph: Graph, labels: Indices, goal: Goal) -> Indices:
    """Each community under `min_size` joins the neighbour with room that modularity favours."""
    count, total = int(labels.max()) + 1, graph.volumes.sum()
    coarse = contract(graph, labels, count)
    while True:
        sizes, volumes, pins = coarse.sizes.astype(int), coarse.volumes.copy(), coarse.pins.copy()
        homes, has_grown = np.arange(count), np.zeros(count, bool)
        for small in np.argsort(sizes, kind="stable")[: np.count_nonzero(sizes < goal.min_size)]:
            row = slice(coarse.starts[small], coarse.starts[small + 1])
            others = homes[coarse.neighbours[row]]
            fits = (sizes[others] + sizes[small] <= goal.max_size) & (
                pins[others] * pins[small] == 0
            )
            if fits.any() and not has_grown[small]:
                gains = coarse.weights[row] - volumes[small] * (volumes[others] / total)
                homes[small] = home = others[fits][gains[fits].argmax()]
                for totals in sizes, volumes, pins:
                    totals[home] += totals[small]
                has_grown[home] = True
        if not has_grown.any():
            return labels
        joined, count = compact(homes)
        labels, coarse = joined.take(labels), contract(coarse, joined, count)
