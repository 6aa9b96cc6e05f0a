"""Raising a network's objective at one resolution: moves of nodes, then of whole clusters."""

import numpy as np

from nx_spectralcut.coarsening.levels import restrict
from nx_spectralcut.coarsening.moves import (
    NO_CUTS,
    NO_ZONES,
    Clusters,
    move_nodes,
    renumber,
    singletons,
    visiting_order,
)
from nx_spectralcut.communities.network import Network
from nx_spectralcut.graph.labels import compact
from nx_spectralcut.graph.record import INDEX, Indices
from nx_spectralcut.graph.tally import Tally
from nx_spectralcut.runtime.threads import checkpoint

# Each node's cluster, numbered from 0 without gaps, and the number of clusters.
Grouping = tuple[Indices, int]

_MOST_SWEEPS = 16
_STEADY = 0.9
_ENTRIES_PER_CALL = 2**23


def gather(network: Network, rng: np.random.Generator, zones: Indices = NO_ZONES) -> Grouping:
    """The clusters that single nodes form, none of which spans two `zones`."""
    return _sweep(network, singletons(network.objective, zones), rng)


def settle(
    network: Network,
    grouping: Grouping,
    rng: np.random.Generator,
    zones: Indices = NO_ZONES,
    *,
    inertia: float = 0.0,
) -> Grouping:
    """Move single nodes between existing clusters. This uses `grouping` up."""
    labels, count = grouping
    totals = network.objective.summed(labels, count)
    populations = np.bincount(labels, minlength=count).astype(INDEX)
    pending = np.ones(len(labels), np.uint8)
    own_zones = restrict(zones, labels, count) if len(zones) else zones
    clusters = Clusters(labels, populations, *totals[:2], NO_CUTS, own_zones, pending)
    return _sweep(network, clusters._replace(inertia=inertia) if inertia else clusters, rng)


def climb(network: Network, rng: np.random.Generator, zones: Indices = NO_ZONES) -> Grouping:
    """Louvain's method, with the nodes of each level settled again on the way back."""
    labels, count = gather(network, rng, zones)
    if count in (1, len(labels)):
        return labels, count
    coarse_zones = restrict(zones, labels, count) if len(zones) else zones
    merged, remaining = climb(network.contracted(labels, count), rng, coarse_zones)
    if remaining == count:
        return labels, count
    return settle(network, (merged.take(labels), remaining), rng, zones)


def cores_of(network: Network, labels: Indices, rng: np.random.Generator) -> Grouping:
    """Small, tight groups inside each cluster. One sweep is enough, as they only carry moves."""
    return _sweep(network, singletons(network.objective, labels), rng, 1)


def improve(
    network: Network,
    grouping: Grouping,
    rng: np.random.Generator,
    cores: Indices | None = None,
    *,
    splits: bool = False,
) -> Grouping:
    """Break the clusters into cores, and move those between them, level by level.

    This is the refinement of Leiden's method. The first `cores` may be given. With `splits`, the
    largest cores are clustered afresh, so that a cluster of two fused communities comes apart.
    """
    labels, count = grouping
    cores, core_count = cores_of(network, labels, rng) if cores is None else compact(cores)
    if core_count < len(labels):
        coarse = restrict(labels, cores, core_count), count
        labels, count = improve(network.contracted(cores, core_count), coarse, rng, splits=splits)
        labels = labels.take(cores)
    elif splits:
        return climb(network, rng)
    return settle(network, (labels.copy(), count), rng)


def _sweep(
    network: Network, clusters: Clusters, rng: np.random.Generator, most: int = _MOST_SWEEPS
) -> Grouping:
    graph, count = network.graph, len(clusters.masses)
    node_count = graph.node_count
    # Signed weights that cancel can list a cluster once for each neighbour.
    tally = Tally(np.zeros(count), np.empty(node_count + 1, INDEX))
    order = visiting_order(0, node_count, rng)
    step = node_count // (1 + graph.entry_count // _ENTRIES_PER_CALL) + 1
    gained = 0.0
    for _ in range(most):
        before, gained = gained, 0.0
        for first in range(0, node_count, step):
            checkpoint()
            nodes = order[first : first + step]
            gained += move_nodes(graph, network.objective, nodes, node_count, clusters, tally)[1]
        # Faint communities grow from a few seeds, so gains that are small but steady count in full.
        to_come = gained / (1 - min(gained / before, _STEADY)) if before > 0 else gained
        if not 2 * to_come > (network.tolerance * network.total if len(clusters.pending) else 0):
            break
        if not len(clusters.pending):
            # Nearly every node moves in the first sweep, so marking neighbours would be waste.
            clusters = clusters._replace(pending=np.ones(node_count, np.uint8))
    return clusters.labels, renumber(clusters)
