"""Communities of a sharded graph: the usual method, on the clusters that workers gather."""

import numpy as np

from nx_spectralcut.coarsening.levels import restrict
from nx_spectralcut.coarsening.sweeps import swept
from nx_spectralcut.communities.detection import Communities, Request, answer, find_communities
from nx_spectralcut.communities.judge import Judge
from nx_spectralcut.communities.ladder import FINE_RESOLUTION
from nx_spectralcut.communities.network import in_range, network_of
from nx_spectralcut.communities.passes import as_clusters
from nx_spectralcut.communities.pieces import connected
from nx_spectralcut.communities.scales import Scale
from nx_spectralcut.communities.stability import agreement
from nx_spectralcut.communities.study import Study
from nx_spectralcut.communities.survey import Survey
from nx_spectralcut.graph.labels import compact, overlay_cells
from nx_spectralcut.graph.record import Indices, edgeless
from nx_spectralcut.sharded.coarsening import clusters_of, coarsen, contracted, gathered_with_sizes
from nx_spectralcut.sharded.components import pieces
from nx_spectralcut.sharded.engine import each, results
from nx_spectralcut.sharded.shards import Shard, Sharded, from_shards
from nx_spectralcut.sharded.sweeps import proposer_on_shards

_NODES_PER_COMMUNITY = 20
# Moves of single nodes leave a few of even the clearest communities in two.
_ALIKE = 0.95
# Patches of a map are formed less closely than this from another run's clusters.
_FORMED = 0.9
_NO_STRAYS = np.empty(0, np.intp)


def sharded_communities(graph: Sharded, request: Request, rng: np.random.Generator) -> Communities:
    """The `request` has no constraints, regularization or initial partition."""
    if graph.fits:
        return find_communities(graph.gathered(), None, request, rng)
    graph = _prepared(graph, tempered=request.plain_resolution is None)
    request = request._replace(edge_weight=(unit := float(graph.volumes.sum()) / graph.entry_count))
    rough, resolution = _from_clusters(graph, request, rng)
    labels = _settled(graph, rough.copy(), resolution, rng)
    if request.k is not None and not np.bincount(labels, minlength=request.k).all():
        labels = rough
    parts, count = pieces(graph, labels)
    near = contracted(graph, parts, count, min(count**2, graph.entry_count))
    if request.k is None and not near.fits:
        return Communities(parts, _NO_STRAYS)
    network, own = (
        network_of(gathered_with_sizes(near, parts), None),
        restrict(labels, parts, count),
    )
    scale = Scale(connected(network.at(resolution), compact(own), rng), resolution, 0.0)
    study = Study(network, Judge([network], [unit]), request.effort, rng)
    labels, strays, _ = answer(study, Survey(scale, []), request)
    return Communities(labels.take(parts), np.flatnonzero(np.isin(parts, strays)))


def _from_clusters(
    graph: Sharded, request: Request, rng: np.random.Generator
) -> tuple[Indices, float]:
    """Each node's community, and a resolution that suits them."""
    k, resolution = request.k, request.plain_resolution
    finest = max(FINE_RESOLUTION * (resolution or 1.0), k or 0)
    fewest = _NODES_PER_COMMUNITY * (k or 1)
    levels = coarsen(graph, fewest, rng, resolution=finest)
    found = find_communities(levels.coarsest, None, request, rng)
    labels = levels.project(found.labels)
    # Any run would find whole components again, so they prove nothing.
    is_open = levels.project(levels.coarsest.degrees > 0)
    if k or resolution or not (levels.parents and is_open.any()):
        return labels, resolution or 1.0
    # All runs on the coarsest graph share its clusters, so only others can bear out a fine scale.
    first, again = levels.parents[0], clusters_of(graph, fewest, rng, finest)[0][is_open]
    if agreement(compact(first[is_open]), compact(again)) >= _ALIKE:
        judge = Judge([network_of(levels.coarsest, None)], [request.edge_weight or 1.0])
        clusters = compact(np.arange(levels.coarsest.node_count))
        if len(levels.parents) > 1 or judge(clusters).saved > judge(compact(found.labels)).saved:
            return first, finest
    elif found.resolution > 1 and not _can_form(again, labels[is_open]):
        found = find_communities(levels.coarsest, None, request._replace(resolution=1.0), rng)
    return levels.project(found.labels), found.resolution or 1.0


def _can_form(clusters: Indices, labels: Indices) -> bool:
    """Whether the communities stay much the same if each cluster goes where most of it is."""
    own, other, shared = overlay_cells(clusters, labels)
    order = np.argsort(shared, kind="stable")
    homes = restrict(other[order], own[order], int(clusters.max()) + 1)
    return agreement(compact(labels), compact(homes.take(clusters))) >= _FORMED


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


def _settled(
    graph: Sharded, labels: Indices, resolution: float, rng: np.random.Generator
) -> Indices:
    network = network_of(edgeless(graph.volumes), None).at(resolution)
    proposer = proposer_on_shards(graph, network.objective.first_price, rng)
    clusters = as_clusters(network, (labels, int(labels.max()) + 1)).all_due()
    negligible = network.tolerance * network.total
    return swept(network.graph, network.objective, clusters, proposer, negligible=negligible).labels
