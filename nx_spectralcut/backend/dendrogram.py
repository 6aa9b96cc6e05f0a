"""What Louvain and Leiden share: NetworkX's objectives, the last level, and those before it.

NetworkX's levels are nested, which would forbid correcting an early merge. So the last level is
found first, with every correction, and the others are then formed inside its communities.
"""

from collections import deque
from collections.abc import Hashable, Iterator
from itertools import islice
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters import networkx_graphs
from nx_spectralcut.adapters.snapshot import SpectralGraph, as_snapshot, snapshot_from_rows
from nx_spectralcut.adapters.terms import Terms
from nx_spectralcut.coarsening.levels import restrict
from nx_spectralcut.coarsening.objective import modularity, one_mass, two_way_modularity
from nx_spectralcut.communities.detection import best_of_runs
from nx_spectralcut.communities.network import Network
from nx_spectralcut.communities.passes import Grouping, gather
from nx_spectralcut.communities.pieces import pieces
from nx_spectralcut.communities.study import Effort
from nx_spectralcut.graph.labels import compact
from nx_spectralcut.graph.record import INDEX, Graph, Indices, row_sums
from nx_spectralcut.runtime.seeds import as_generator

Partition = list[set[Hashable]]

# NetworkX's default threshold. Only the last level may gain less, so the default never stops short.
NEGLIGIBLE_GAIN = 1e-7
# On a small graph one unlucky run falls well short, and others cost next to nothing.
_MOST_RUNS = 4
_ENTRIES_IN_ALL_RUNS = 2**16
# Rescaling rounds the weights, which must not turn a tie with the resolution into a gain.
_PAST_ROUNDING = 1 + 1e-12


class Dendrogram:
    """Nested partitions of `G` into connected communities, each better than the one before."""

    def __init__(
        self, G: Any, weight: Any, metric: str, resolution: float, seed: Any, *, refinements: int
    ) -> None:
        snapshot = _read(G, weight)
        self._terms = Terms(snapshot.terms.nodes)
        network = _network(snapshot, G.is_directed(), metric).at(float(resolution))
        self._rng = rng = as_generator(seed)
        self._places = _fewest_edges_first(network.graph, rng)
        self._network = network = network.contracted(self._places, len(snapshot))
        self._last: Grouping = np.arange(len(snapshot), dtype=INDEX), len(snapshot)
        if not network.graph.entry_count:
            return
        run_count = min(_MOST_RUNS, _ENTRIES_IN_ALL_RUNS // network.graph.entry_count)
        # With negative weights, connecting a run's communities can change which run is best.
        runs = [
            best_of_runs(network, Effort(1, refinements, 0), rng) for _ in range(run_count or 1)
        ]
        self._last = max(runs, key=network.quality_of) if len(runs) > 1 else runs[0]

    def partitions(self, threshold: float = NEGLIGIBLE_GAIN) -> Iterator[Partition]:
        """Each level, up to the first that gains no more than `threshold`."""
        return map(self._named, self._levels(threshold))

    def communities(self, max_level: int | None, threshold: float = NEGLIGIBLE_GAIN) -> Partition:
        """The last of the first `max_level` of those."""
        if max_level is None and threshold <= NEGLIGIBLE_GAIN:
            return self._named(self._last)
        return self._named(deque(islice(self._levels(threshold), max_level), maxlen=1).pop())

    def _levels(self, threshold: float) -> Iterator[Grouping]:
        network, (zones, last_count) = self._network, self._last
        labels = np.arange(len(zones), dtype=INDEX)
        reached, highest = network.quality(), network.quality_of(self._last)
        while network.graph.node_count > last_count:
            clusters, count = pieces(network.graph, gather(network, self._rng, zones)[0])
            network, zones = network.contracted(clusters, count), restrict(zones, clusters, count)
            labels, quality = clusters.take(labels), network.quality()
            if count == last_count or not reached + NEGLIGIBLE_GAIN < quality < highest:
                break
            yield labels, count
            if quality <= reached + threshold:
                return
            reached = quality
        yield self._last

    def _named(self, grouping: Grouping) -> Partition:
        """The communities as sets, in the order of their last nodes."""
        labels = grouping[0].take(self._places)
        last_nodes = restrict(np.arange(len(labels), dtype=INDEX), labels, grouping[1])
        return self._terms.partition(compact(last_nodes)[0].view(np.int32).take(labels))


def check_max_level(max_level: int | None) -> None:
    if max_level is not None and max_level <= 0:
        raise ValueError("max_level argument must be a positive integer or None")


def _fewest_edges_first(graph: Graph, rng: np.random.Generator) -> Indices:
    """A new number for each node, as sweeps go roughly by number.

    Many graphs list their hubs first. Those would join each other before they had gathered their
    own neighbours, and no later move parts them.
    """
    order = np.argsort(np.diff(graph.starts) + rng.random(graph.node_count))
    places = np.empty(graph.node_count, INDEX)
    places[order] = np.arange(graph.node_count, dtype=INDEX)
    return places


def _read(G: Any, weight: Any) -> SpectralGraph:
    if not isinstance(G, nx.Graph):
        return as_snapshot(G, weight)
    # Unlike `as_snapshot`, NetworkX takes a name that no edge has for a weight of 1 throughout.
    rows, terms = networkx_graphs.convert(G, weight)
    return snapshot_from_rows(rows, terms, weight, directed=G.is_directed())


def _network(snapshot: SpectralGraph, is_directed: bool, metric: str) -> Network:
    """The objective as NetworkX defines it, in which a negative weight is a number like any."""
    graph, matrix = snapshot.signed, snapshot.matrix
    if not graph.entry_count:
        return Network(graph, modularity(graph.volumes), 1.0)
    arcs = matrix.arcs if is_directed else None
    if arcs is None:
        # NetworkX counts a self-loop at both its ends, as A + A^T does already.
        graph = graph._replace(volumes=2 * graph.volumes - graph.degrees)
    unit = _unit(snapshot)
    if metric == "cpm":
        # Two nodes of a directed graph have room for two arcs.
        price = (2 if is_directed else 1) * _PAST_ROUNDING / unit
        objective = one_mass(np.ones(graph.node_count), price)
        return Network(graph, objective, float(np.abs(graph.weights).sum()))
    total = float(graph.volumes.sum())
    if not total:
        raise nx.NetworkXError("the weights add up to 0, so modularity is not defined")
    if total < 0:  # Modularity is the same with every sign reversed.
        graph = graph._replace(
            weights=-graph.weights, degrees=-graph.degrees, volumes=-graph.volumes
        )
        unit, total = -unit, -total
    if arcs is None:
        return Network(graph, modularity(graph.volumes), total)
    leaving = row_sums(arcs.starts, arcs.weights / unit)
    return Network(graph, two_way_modularity(leaving, graph.volumes - leaving), total)


def _unit(snapshot: SpectralGraph) -> float:
    """The user's weight that is 1 in the snapshot's graph, which must have an edge."""
    graph, (starts, columns, weights) = snapshot.signed, snapshot.matrix.symmetric
    node = int(np.argmax(graph.starts[1:] > 0))
    row = slice(starts[node], starts[node + 1])
    return float(weights[row][columns[row] == graph.neighbours[0]][0] / graph.weights[0])
