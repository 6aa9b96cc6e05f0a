"""Clustering and contraction across shards, until the graph fits one machine."""

import logging
from typing import NamedTuple

import networkx as nx
import numpy as np

from nx_spectralcut.coarsening.clustering import merging_price
from nx_spectralcut.coarsening.contraction import contract
from nx_spectralcut.coarsening.moves import NO_CUTS, NO_ZONES, singletons
from nx_spectralcut.coarsening.objective import one_mass
from nx_spectralcut.coarsening.sweeps import swept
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
_SAMPLED_SHARDS = 3
# The shares of a level's nodes that must merge, to keep the resolution and to go on at all.
_SLUGGISH, _STALLED = 0.5, 0.05
# A graph that cannot shrink is still gathered if it is at most this many times too large.
_OVERSIZE = 4


class Levels(NamedTuple):
    parents: list[Indices]  # parents[i] maps the nodes of level i to those of level i + 1.
    coarsest: Graph
    cuts: list[float]  # The weight between each level's nodes.
    diagonals: list[tuple[Floats, Floats]]  # If asked for, each finer level's degrees and volumes.

    def ancestors(self, level: int) -> Indices:
        """Map the nodes of the finest graph to those of a level."""
        finer = self._replace(parents=self.parents[:level])
        count = len(self.parents[level]) if level < len(self.parents) else self.coarsest.node_count
        return finer.project(np.arange(count, dtype=INDEX))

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
    least_resolution: float = 0.0,
    spares_cuts: bool = True,
    with_degrees: bool = False,
) -> Levels:
    """Contract clusters until the graph fits, but to no fewer than `fewest` nodes.

    No cluster forms that would lower modularity at `least_resolution`, unless some must.
    """
    parents: list[Indices] = []
    cuts, diagonals = [graph.cut], []
    while not graph.fits:
        labels, count = _clusters(graph, fewest, rng, least_resolution, spares_cuts)
        merged = (graph.node_count - count) / np.count_nonzero(graph.lengths)
        if merged < _SLUGGISH and least_resolution > 1:
            # In a dense graph no two clusters are much closer than chance, yet it has to shrink.
            least_resolution /= 2
            continue
        if merged < _STALLED:
            _refuse_if_large(graph, fewest)
            break
        if with_degrees:
            diagonals.append((graph.degrees(), graph.volumes))
        graph = contracted(graph, labels, count)
        parents.append(labels)
        cuts.append(graph.cut)
        logger.debug("level %d: %d nodes, %d entries", len(parents), count, graph.entry_count)
    coarsest = graph.gathered()
    if parents:
        sizes: Array = np.bincount(parents[0])
        for labels in parents[1:]:
            sizes = np.bincount(labels, sizes)
        coarsest = coarsest._replace(sizes=sizes.astype(INDEX))
    return Levels(parents, coarsest, cuts, diagonals)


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


def _clusters(
    graph: Sharded,
    fewest: int,
    rng: np.random.Generator,
    least_resolution: float,
    spares_cuts: bool,
) -> tuple[Indices, int]:
    sampled = graph.shards[:: 1 + len(graph.shards) // _SAMPLED_SHARDS]
    prices = results(each(_merging_price, sampled, graph.volumes))
    price = max(float(np.median(prices)) / _GROWTH, least_resolution / graph.volumes.sum())
    nodes = edgeless(graph.volumes)
    if spares_cuts:
        nodes = nodes._replace(degrees=graph.degrees())
    objective, proposer = one_mass(graph.volumes, price), proposer_on_shards(graph, price, rng)
    clusters = singletons(nodes, objective, cuts=nodes.degrees if spares_cuts else NO_CUTS)
    spare = max(graph.node_count - fewest, 0)
    return swept(nodes, objective, clusters, proposer, most=_SWEEPS, spare=spare).numbered()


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
