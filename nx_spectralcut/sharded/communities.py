"""Communities of a sharded graph: those of the coarsest graph, settled on the shards."""

from itertools import pairwise

import numpy as np

from nx_spectralcut.coarsening.levels import restrict
from nx_spectralcut.coarsening.objective import modularity
from nx_spectralcut.coarsening.sweeps import swept
from nx_spectralcut.communities.counts import least_size, merged_to, with_count
from nx_spectralcut.communities.detection import (
    Communities,
    Request,
    best_of_runs,
    find_communities,
    with_leftovers,
    without_count,
)
from nx_spectralcut.communities.ladder import FINE_RESOLUTION
from nx_spectralcut.communities.model import describe_counts
from nx_spectralcut.communities.network import Network, as_network, in_range
from nx_spectralcut.communities.passes import as_clusters
from nx_spectralcut.communities.pieces import connected
from nx_spectralcut.communities.study import Effort, study_of
from nx_spectralcut.graph.components import connected_components
from nx_spectralcut.graph.labels import compact
from nx_spectralcut.graph.parts import Parts, measure
from nx_spectralcut.graph.record import INDEX, Array, Graph, Indices, edgeless
from nx_spectralcut.sharded.coarsening import Levels, coarsen, contracted, gathered_with_sizes
from nx_spectralcut.sharded.components import pieces
from nx_spectralcut.sharded.engine import each, results
from nx_spectralcut.sharded.shards import Shard, Sharded, from_shards
from nx_spectralcut.sharded.sweeps import proposer_on_shards

_NODES_PER_COMMUNITY = 20
# In modularity.
_SETTLED = 2e-3
# Merges that leave this share of the cut were between strangers.
_POINTLESS = 0.9


def sharded_communities(graph: Sharded, request: Request, rng: np.random.Generator) -> Communities:
    """The `request` has no constraints, regularization or initial partition."""
    if graph.fits:
        return find_communities(graph.gathered(), None, request, rng)
    k, graph = request.k, _prepared(graph, tempered=request.plain_resolution is None)
    rough, resolution = _on_coarse_levels(graph, request, rng)
    rough = rough.astype(np.min_scalar_type(rough.max()))
    labels = _settled(graph, rough.copy(), resolution, rng)
    # Shards that move side by side could empty one of the k communities.
    if k is not None and not np.bincount(labels, minlength=k)[:k].all():
        labels = rough
    parts, count = pieces(graph, labels)
    near = contracted(graph, parts, count, min(count**2, graph.entry_count))
    if k is not None:
        return with_leftovers(_merged(gathered_with_sizes(near, parts), k).take(parts), k)
    if not near.fits:
        return Communities(parts, 0)
    network = _network(gathered_with_sizes(near, parts)).at(resolution)
    joined, _ = connected(network, compact(restrict(labels, parts, count)), rng)
    return Communities(joined.take(parts), 0)


def _on_coarse_levels(
    graph: Sharded, request: Request, rng: np.random.Generator
) -> tuple[Array, float]:
    """Each node's community, and a resolution that suits them."""
    k, resolution = request.k, request.plain_resolution
    finest = max(FINE_RESOLUTION * (resolution or 1.0), k or 0)
    fewest = _NODES_PER_COMMUNITY * (k or 1)
    levels = coarsen(graph, fewest, rng, least_resolution=finest, spares_cuts=False)
    if k is None and resolution is None:
        return _at_chosen_scale(graph, levels, request.effort, rng)
    network = _network(levels.coarsest)
    if k is None:
        labels = best_of_runs(network.at(resolution or 1.0), request.effort, rng)[0]
    else:
        labels = with_count(study_of(network, request.effort, rng), k, None, None)
    return levels.project(labels), resolution or 1.0


def _at_chosen_scale(
    graph: Sharded, levels: Levels, effort: Effort, rng: np.random.Generator
) -> tuple[Array, float]:
    """All runs on the coarsest graph share its clusters, so their agreement proves little."""
    coarsest, top = levels.coarsest, len(levels.parents)
    labels, count = best_of_runs(_network(coarsest), effort, rng)
    # Communities can be so many that coarsening, or modularity, merges some that are strangers.
    cuts = [*levels.cuts[1:], measure(coarsest, labels, count).cuts.sum()]
    for level, (cut, coarser_cut) in enumerate(pairwise(cuts), 1):
        if coarser_cut > _POINTLESS * cut and _are_evidence(graph, levels, level):
            return levels.ancestors(level), 1.0
    if _are_evidence(graph, levels, top):
        return levels.project(labels), 1.0
    # What the moves put inside the clusters may be noise, so only the edges between them count.
    network = as_network(
        coarsest._replace(sizes=np.ones_like(coarsest.sizes)), None, tempered=False
    )
    (labels, _), resolution = without_count(study_of(network, effort, rng), None, None, None)
    return levels.project(labels), resolution


def _are_evidence(graph: Sharded, levels: Levels, level: int) -> bool:
    """Whether the clusters of a level hold far more than moves could make of a random graph."""
    labels, total = levels.ancestors(level), graph.volumes.sum()
    volumes: Array = np.bincount(labels, graph.volumes)
    sizes = np.bincount(labels).astype(INDEX)
    clusters = edgeless(volumes)._replace(sizes=sizes)
    # Only the cuts' sum matters.
    cuts, own = volumes * (levels.cuts[level] / total), np.arange(len(sizes), dtype=INDEX)
    parts = Parts(own, cuts, cuts, volumes, sizes, clusters.pins)
    return describe_counts(clusters, parts, total / graph.entry_count).is_ample


def _prepared(graph: Sharded, *, tempered: bool) -> Sharded:
    """Without self-loops, and with its weights as `as_network` would leave them."""
    lightest, heaviest, total = np.transpose(results(each(_survey, graph.shards)))
    is_even = lightest.min() == heaviest.max()
    scale = None if is_even else (heaviest.max(), total.sum() / graph.entry_count)
    if is_even and np.array_equal(graph.volumes, graph.lengths * heaviest.max()):
        return graph
    return from_shards(each(_prepare, graph.shards, scale, tempered))


def _survey(shard: Shard) -> tuple[float, float, float]:
    weights = shard.weights.astype(float)
    return weights.min(initial=np.inf), weights.max(initial=0.0), weights.sum()


def _prepare(shard: Shard, scale: tuple[float, float] | None, tempered: bool) -> Shard:
    weights = shard.weights
    if scale:
        weights = in_range(weights.astype(float), *scale, tempered=tempered).astype(np.float32)
    return shard._replace(weights=weights, loops=np.zeros(len(shard.loops), np.uint8))


def _network(graph: Graph) -> Network:
    """Here a self-loop is the weight inside a cluster, so it counts."""
    return Network(graph, modularity(graph.volumes), float(graph.volumes.sum()))


def _settled(graph: Sharded, labels: Array, resolution: float, rng: np.random.Generator) -> Array:
    network = _network(edgeless(graph.volumes)).at(resolution)
    proposer = proposer_on_shards(graph, network.objective.first_price, rng)
    clusters = as_clusters(network, (labels.astype(INDEX), int(labels.max()) + 1)).all_due()
    return swept(*network[:2], clusters, proposer, negligible=_SETTLED * network.total).labels


def _merged(near: Graph, k: int) -> Indices:
    """`k` connected communities, from the graph of their pieces."""
    sizes = np.bincount(connected_components(near)[1], near.sizes).astype(int)
    # What the coarsest graph had as a community is no crumb, however small.
    least = min(least_size(sizes, k), int(np.sort(near.sizes * (near.volumes > 0))[-k]))
    return merged_to(near, (np.arange(near.node_count, dtype=INDEX), near.node_count), k, least)
