"""Clustering and contraction across shards, until the graph fits one machine."""

import logging
from typing import NamedTuple

import networkx as nx
import numpy as np

from nx_spectralcut.coarsening.clustering import merging_price
from nx_spectralcut.coarsening.contraction import contract
from nx_spectralcut.coarsening.moves import NO_ZONES, singletons
from nx_spectralcut.coarsening.objective import modularity, one_mass
from nx_spectralcut.coarsening.sweeps import MOST_SWEEPS, swept
from nx_spectralcut.graph.record import INDEX, Array, Floats, Graph, Indices, edgeless
from nx_spectralcut.sharded import shards
from nx_spectralcut.sharded.engine import each, results
from nx_spectralcut.sharded.shards import Entries, Shard, Sharded, from_entries, shard_count
from nx_spectralcut.sharded.sweeps import proposer_on_shards
from nx_spectralcut.sharded.views import view

logger = logging.getLogger(__name__)

# Larger clusters swallow the dangling groups that the lowest cuts of a network are made of.
_GROWTH = 20.0
_SWEEPS = 2
# In modularity. Clusters need not settle closely, as their nodes move again later.
_ROUGH = 1e-2
_SAMPLED_SHARDS = 3
# The shares of a level's nodes that must merge, to keep the resolution and to go on at all.
_SLUGGISH, _STALLED = 0.5, 0.05
# A graph that cannot shrink is still gathered if it is at most this many times too large.
_OVERSIZE = 4


class Levels(NamedTuple):
    parents: list[Indices]  # parents[i] maps the nodes of level i to those of level i + 1.
    coarsest: Graph
    diagonals: list[tuple[Floats, Floats]]  # If asked for, each finer level's degrees and volumes.

    def project(self, values: Array) -> Array:
        """From the nodes of the coarsest graph to those of the finest."""
        for parents in reversed(self.parents):
            values = values.take(parents)
        return values


def coarsen(
    graph: Sharded,
    fewest: int,
    rng: np.random.Generator,
    *,
    resolution: float = 0.0,
    with_degrees: bool = False,
) -> Levels:
    """Contract clusters until the graph fits, but to no fewer than `fewest` nodes.

    The clusters raise modularity at this `resolution`, or at a lower one if they must. Without
    one, they are small and spare low cuts.
    """
    parents: list[Indices] = []
    diagonals = []
    while not graph.fits:
        labels, count = clusters_of(graph, fewest, rng, resolution)
        merged = (graph.node_count - count) / np.count_nonzero(graph.lengths)
        if merged < _SLUGGISH and resolution > 1:
            # In a dense graph no two clusters are much closer than chance, yet it has to shrink.
            resolution /= 2
            continue
        if merged < _STALLED:
            _refuse_if_large(graph, fewest)
            break
        if with_degrees:
            diagonals.append((graph.degrees(), graph.volumes))
        graph = contracted(graph, labels, count)
        parents.append(labels)
        logger.debug("level %d: %d nodes, %d entries", len(parents), count, graph.entry_count)
    coarsest = graph.gathered()
    if parents:
        sizes: Array = np.bincount(parents[0])
        for labels in parents[1:]:
            sizes = np.bincount(labels, sizes)
        coarsest = coarsest._replace(sizes=sizes.astype(INDEX))
    return Levels(parents, coarsest, diagonals)


def _refuse_if_large(graph: Sharded, fewest: int) -> None:
    if graph.entry_count > _OVERSIZE * shards.GATHERED_ENTRIES:
        raise nx.NetworkXError(
            f"the graph still has {graph.entry_count // 2:,} edges when contracted as far as it "
            f"can be, to {graph.node_count:,} nodes of the {fewest:,} or more that this request "
            "needs. That is too large for one process: use a smaller k"
        )


def contracted(graph: Sharded, labels: Array, count: int, entries: int | None = None) -> Sharded:
    """The graph of `count` clusters, without the components that have the label `count`.

    If it is known to have few `entries`, it gets few shards.
    """
    reach = np.cumsum(np.bincount(labels, graph.lengths, count)[:count])
    shares = np.linspace(0, reach[-1], shard_count(entries or int(reach[-1])) + 1)[1:-1]
    bounds = np.unique([0, *reach.searchsorted(shares), count])
    return from_entries(each(_contract, graph.shards, labels, count), bounds)


def gathered_with_sizes(coarse: Sharded, labels: Array) -> Graph:
    """The graph that `labels` were contracted to."""
    return coarse.gathered()._replace(sizes=np.bincount(labels).astype(INDEX))


def clusters_of(
    graph: Sharded, fewest: int, rng: np.random.Generator, resolution: float
) -> tuple[Indices, int]:
    """What `gather` finds at this `resolution` or, without one, what `find_clusters` does."""
    nodes, spare = edgeless(graph.volumes), max(graph.node_count - fewest, 0)
    if resolution:
        objective = modularity(graph.volumes).at(resolution)
        clusters, most = singletons(nodes, objective), MOST_SWEEPS
    else:
        sampled = graph.shards[:: 1 + len(graph.shards) // _SAMPLED_SHARDS]
        price = np.median(results(each(_merging_price, sampled, graph.volumes))) / _GROWTH
        nodes, objective = nodes._replace(degrees=graph.degrees()), one_mass(graph.volumes, price)
        clusters, most = singletons(nodes, objective, cuts=nodes.degrees), _SWEEPS
    proposer = proposer_on_shards(graph, objective.first_price, rng)
    negligible = _ROUGH * graph.volumes.sum()
    return swept(
        nodes, objective, clusters, proposer, negligible=negligible, most=most, spare=spare
    ).numbered()


def _merging_price(shard: Shard, volumes: Floats) -> float:
    return merging_price(shard.rows(), NO_ZONES, volumes)


def _contract(shard: Shard, labels: Array, count: int) -> Entries:
    seen = view(shard, labels, count + 1)
    # Only the clusters of the shard's own nodes, which were met first, get entries.
    coarse = contract(seen.graph, seen.labels, len(seen.clusters))
    looped = np.flatnonzero(coarse.volumes > coarse.degrees)
    rows = seen.clusters.take(
        np.concatenate([coarse.rows(), looped], dtype=INDEX, casting="unsafe")
    )
    columns = np.concatenate([seen.clusters.take(coarse.neighbours), seen.clusters[looped]])
    entries = rows, columns, np.concatenate([coarse.weights, coarse.loops[looped]])
    is_kept = rows < count
    return Entries(*(entries if is_kept.all() else (values[is_kept] for values in entries)))
