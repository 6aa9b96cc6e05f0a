"""Raising a network's objective at one resolution: moves of nodes, then of whole clusters."""

import numpy as np

from nx_spectralcut.coarsening.levels import restrict
from nx_spectralcut.coarsening.moves import DUE, EVERY_NODE, NO_CUTS, NO_ZONES, Clusters, singletons
from nx_spectralcut.coarsening.sweeps import MOST_SWEEPS, proposer_here, swept
from nx_spectralcut.communities.network import Network
from nx_spectralcut.graph.labels import compact, looked_up, totals_by
from nx_spectralcut.graph.record import INDEX, Indices
from nx_spectralcut.graph.rounds import is_large

# Each node's cluster, numbered from 0 without gaps, and the number of clusters.
Grouping = tuple[Indices, int]

# On the way up a large graph. What a level then leaves ungained, it gains sooner on the way back.
_ROUGH_TOLERANCE = 0.02


def gather(network: Network, rng: np.random.Generator, zones: Indices = NO_ZONES) -> Grouping:
    """The clusters that single nodes form, none of which spans two `zones`."""
    return _swept(network, singletons(network.graph, network.objective, zones), rng).numbered()


def settle(
    network: Network,
    grouping: Grouping,
    rng: np.random.Generator,
    zones: Indices = NO_ZONES,
    *,
    inertia: float = 0.0,
) -> Grouping:
    """Move single nodes between existing clusters. This uses `grouping` up."""
    clusters = as_clusters(network, grouping, zones).all_due()
    return _swept(
        network, clusters._replace(inertia=inertia) if inertia else clusters, rng
    ).numbered()


def climb(network: Network, rng: np.random.Generator, zones: Indices = NO_ZONES) -> Grouping:
    """Louvain's method, with the nodes of each level settled again on the way back."""
    return _climbed(network, rng, zones).numbered()


def cores_of(network: Network, labels: Indices, rng: np.random.Generator) -> Grouping:
    """Small, tight groups inside each cluster. One sweep is enough, as they only carry moves."""
    return _swept(
        network, singletons(network.graph, network.objective, labels), rng, most=1
    ).numbered()


def improve(
    network: Network,
    grouping: Grouping,
    rng: np.random.Generator,
    cores: Indices | None = None,
) -> Grouping:
    """Break the clusters into cores, and move those between them, level by level.

    This is the refinement of Leiden's method. The first `cores` may be given.
    """
    return _improved(network, grouping, rng, cores).numbered()


def as_clusters(network: Network, grouping: Grouping, zones: Indices = NO_ZONES) -> Clusters:
    labels, count = grouping
    totals = network.objective.summed(labels, count)
    own_zones = restrict(zones, labels, count) if len(zones) else zones
    populations = totals_by(labels, network.graph.sizes, count).astype(INDEX)
    return Clusters(labels, populations, *totals[:2], NO_CUTS, own_zones)


def _climbed(network: Network, rng: np.random.Generator, zones: Indices) -> Clusters:
    rough = network._replace(tolerance=_ROUGH_TOLERANCE) if is_large(network.graph) else network
    labels, count = grouping = gather(rough, rng, zones)
    if 1 < count < len(labels):
        coarse_zones = restrict(zones, labels, count) if len(zones) else zones
        coarse = _climbed(network.contracted(*grouping), rng, coarse_zones)
        if rough is not network or np.count_nonzero(coarse.populations) < count:
            return _refined(network, coarse, labels, rng)
        return coarse._replace(labels=looked_up(coarse.labels, labels), pending=EVERY_NODE)
    return as_clusters(network, grouping, zones)


def _improved(
    network: Network,
    grouping: Grouping,
    rng: np.random.Generator,
    cores: Indices | None,
) -> Clusters:
    labels, count = grouping
    cores, core_count = cores_of(network, labels, rng) if cores is None else compact(cores)
    if core_count < len(labels):
        coarse = network.contracted(cores, core_count), (restrict(labels, cores, core_count), count)
        return _refined(network, _improved(*coarse, rng, None), cores, rng)
    return _swept(network, as_clusters(network, (labels.copy(), count)).all_due(), rng)


def _refined(
    network: Network, coarse: Clusters, parents: Indices, rng: np.random.Generator
) -> Clusters:
    """The `coarse` clusters, settled on the finer `network`. Only their borders can move."""
    labels = looked_up(coarse.labels, parents)
    clusters = Clusters(labels, *coarse[1:]).all_due()
    if len(coarse.pending) and is_large(network.graph):
        is_due = np.minimum(coarse.pending[: len(coarse.labels)], DUE, dtype=INDEX)
        clusters.pending[: len(labels)] = looked_up(is_due, parents)
    return _swept(network, clusters, rng)


def _swept(
    network: Network, clusters: Clusters, rng: np.random.Generator, most: int = MOST_SWEEPS
) -> Clusters:
    graph, objective, negligible = (
        network.graph,
        network.objective,
        network.tolerance * network.total,
    )
    proposer = proposer_here(graph, objective, clusters, rng)
    return swept(graph, objective, clusters, proposer, negligible=negligible, most=most)
