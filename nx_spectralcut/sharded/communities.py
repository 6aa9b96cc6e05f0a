"""Communities of a sharded graph: those of the coarsest graph, settled on the shards."""

from collections.abc import Callable

import numpy as np

from nx_spectralcut.coarsening.levels import restrict
from nx_spectralcut.coarsening.objective import modularity
from nx_spectralcut.communities.counts import least_size, merged_to, with_count
from nx_spectralcut.communities.detection import (
    Communities,
    Request,
    find_communities,
    with_leftovers,
    without_count,
)
from nx_spectralcut.communities.ladder import FINE_RESOLUTION
from nx_spectralcut.communities.network import Network, in_range
from nx_spectralcut.communities.passes import Grouping
from nx_spectralcut.communities.pieces import connected
from nx_spectralcut.communities.study import study_of
from nx_spectralcut.graph.components import connected_components
from nx_spectralcut.graph.labels import compact
from nx_spectralcut.graph.record import Array, Graph
from nx_spectralcut.sharded.coarsening import coarsen, gathered_clusters
from nx_spectralcut.sharded.components import pieces
from nx_spectralcut.sharded.engine import each, results
from nx_spectralcut.sharded.shards import Shard, Sharded, from_shards
from nx_spectralcut.sharded.sweeps import Totals, sweep

_NODES_PER_COMMUNITY = 20
_MOST_SWEEPS = 12
# In modularity.
_SETTLED = 2e-3


def sharded_communities(graph: Sharded, request: Request, rng: np.random.Generator) -> Communities:
    """The `request` has no constraints, regularization or initial partition."""
    if graph.fits:
        return find_communities(graph.gathered(), None, request, rng)
    k, resolution = request.k, request.plain_resolution
    graph = _prepared(graph, tempered=resolution is None)
    finest = FINE_RESOLUTION * max(resolution or 1.0, (k or 1) / FINE_RESOLUTION)
    fewest = _NODES_PER_COMMUNITY * (k or 1)
    levels = coarsen(graph, fewest, rng, least_resolution=finest, spares_cuts=False)
    study = study_of(_network(levels.coarsest), request.effort, rng)
    if k is None:
        (coarse, _), resolution = without_count(study, resolution, None, None)
    else:
        coarse, resolution = with_count(study, k, None, None), 1.0
    labels = levels.project(coarse.astype(np.min_scalar_type(coarse.max())))
    del levels, study
    settled = _settled(graph, labels.copy(), resolution, rng)
    if k is None:
        return Communities(
            _by_pieces(
                graph,
                settled,
                lambda near, start: connected(_network(near).at(resolution), start, rng)[0],
            ),
            0,
        )
    is_kept = len(np.unique(settled)) == len(np.unique(coarse))
    return with_leftovers(
        _by_pieces(
            graph, settled if is_kept else labels, lambda near, start: _largest(near, start, k)
        ),
        k,
    )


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
    volumes: Array = np.bincount(labels, graph.volumes)
    total = volumes.sum()
    for _ in range(_MOST_SWEEPS):
        if 2 * sweep(graph, labels, Totals(volumes), resolution / total, rng) < _SETTLED * total:
            break
    return labels


def _by_pieces(graph: Sharded, labels: Array, join: Callable[[Graph, Grouping], Array]) -> Array:
    """Connected communities, which `join` makes on the graph of their pieces."""
    parts, count = pieces(graph, labels)
    near = gathered_clusters(graph, parts, count, min(count**2, graph.entry_count))
    return join(near, compact(restrict(labels, parts, count))).take(parts)


def _largest(near: Graph, grouping: Grouping, k: int) -> Array:
    least = least_size(np.bincount(connected_components(near)[1], near.sizes).astype(int), k)
    singles = np.arange(near.node_count, dtype=np.uint32), near.node_count
    return merged_to(near, singles, k, least)
