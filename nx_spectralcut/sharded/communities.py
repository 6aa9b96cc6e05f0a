"""Communities of a sharded graph: those of the coarsest graph, settled on the shards."""

import numpy as np

from nx_spectralcut.coarsening.levels import restrict
from nx_spectralcut.coarsening.objective import modularity
from nx_spectralcut.coarsening.sweeps import swept
from nx_spectralcut.communities.counts import least_size, merged_to, with_leftovers
from nx_spectralcut.communities.detection import Communities, Request, find_communities
from nx_spectralcut.communities.ladder import FINE_RESOLUTION
from nx_spectralcut.communities.network import Network, in_range
from nx_spectralcut.communities.passes import as_clusters
from nx_spectralcut.communities.pieces import connected
from nx_spectralcut.graph.components import connected_components
from nx_spectralcut.graph.labels import compact
from nx_spectralcut.graph.record import INDEX, Array, Graph, Indices, edgeless
from nx_spectralcut.sharded.coarsening import coarsen, contracted, gathered_with_sizes
from nx_spectralcut.sharded.components import pieces
from nx_spectralcut.sharded.engine import each, results
from nx_spectralcut.sharded.shards import Shard, Sharded, from_shards
from nx_spectralcut.sharded.sweeps import proposer_on_shards

_NODES_PER_COMMUNITY = 20
# In modularity.
_SETTLED = 2e-3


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
        return Communities(
            *with_leftovers(_merged(gathered_with_sizes(near, parts), k).take(parts), k)
        )
    if not near.fits:
        return Communities(parts, np.empty(0, np.intp))
    network = _network(gathered_with_sizes(near, parts)).at(resolution)
    joined, _ = connected(network, compact(restrict(labels, parts, count)), rng)
    return Communities(joined.take(parts), np.empty(0, np.intp))


def _on_coarse_levels(
    graph: Sharded, request: Request, rng: np.random.Generator
) -> tuple[Array, float]:
    """Each node's community, and a resolution that suits them."""
    k, resolution = request.k, request.plain_resolution
    finest = max(FINE_RESOLUTION * (resolution or 1.0), k or 0)
    fewest = _NODES_PER_COMMUNITY * (k or 1)
    levels = coarsen(graph, fewest, rng, least_resolution=finest, spares_cuts=False)
    request = request._replace(edge_weight=float(graph.volumes.sum()) / graph.entry_count)
    found = find_communities(levels.coarsest, None, request, rng)
    return levels.project(found.labels), found.resolution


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
