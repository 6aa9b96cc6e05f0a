"""Raising the lowest eigenvalues by rounds of routing.

A unit of flow between two nodes adds their squared distance in the lowest eigenvectors to the
eigenvalues' sum. So each round finds those vectors roughly, looks for paths that are worth more
than the capacity that they take, and shares the capacity out again.
"""

import logging
import math
from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.components import connected_components
from nx_spectralcut.graph.record import INDEX, Floats, Graph
from nx_spectralcut.quality.routing.embedding import Coordinates, embed
from nx_spectralcut.quality.routing.market import Market
from nx_spectralcut.quality.routing.paths import list_edges
from nx_spectralcut.quality.routing.proof import proved_graph, shortcut_graph
from nx_spectralcut.quality.routing.walks import Terrain, Walked, walk
from nx_spectralcut.runtime.lanes import WIDTH
from nx_spectralcut.runtime.memory import require_memory
from nx_spectralcut.runtime.progress import report_step
from nx_spectralcut.runtime.seeds import spawn
from nx_spectralcut.runtime.threads import map_parallel
from nx_spectralcut.spectrum.eigenpairs import Eigenpairs, lowest_eigenpairs

logger = logging.getLogger(__name__)

# With its margin, this costs the bound 0.2% at most.
_TOLERANCE = 2e-4
# Rough vectors guide better than exact ones, as they mix in the many that are nearly as low.
_GUIDING_TOLERANCE = 0.2
# But walks follow the graph's own vectors, where a false peak would cut a long walk short.
_COMPASS_TOLERANCE = 1e-4
# Once in this many rounds, walks follow the latest vectors instead, which show what is still low.
_COMPASS_PERIOD = 3
_LEAST_EXTRA_VECTORS = 4
# How sharply a vector's weight falls as its eigenvalue passes the k lowest.
_SHARPNESS = 10
# A step's appeal counts this share of the capacity that other paths have taken.
_APPEAL_WHEN_FULL = 0.3
# Few enough entries in a batch of walks for a prompt Ctrl-C.
_WORK_PER_BATCH = 2**23
# The number of rounds, at these binary logarithms of the number of entries. It keeps small graphs
# to a few seconds, and large ones to some tens of times the cost of a cut.
_ROUNDS_AT, _ROUNDS = (14, 17.5), (24, 12)
# The entries that a round's walks may read. The ceiling holds all paths to about 2 GB.
_BASE_WORK, _WORK_PER_ENTRY, _MOST_WORK_PER_ENTRY, _MOST_WORK = 10**6, 10, 400, 2**26
# Where walks are shorter than this, few are needed, and more would only slow the eigensolver.
_WORK_PER_WALK = 500
_BYTES_PER_ENTRY, _BYTES_PER_NODE_AND_VECTOR, _BYTES_PER_WORK = 150, 40, 4


class _Effort(NamedTuple):
    rounds: int
    work: int  # In each round: the entries that the walks may read,
    walks: int  # and how many there may be.


def routed_eigenpairs(graph: Graph, k: int, rng: np.random.Generator) -> Eigenpairs | None:
    """The lowest `k` + 1 of a routed graph. None where the spectral bound is already exact."""
    if not connected_components(graph)[0] < k < graph.node_count:
        return None
    routed = routed_graph(graph, k, rng)
    # From noise: the guiding vectors could be blind to one that the routing has let fall.
    return lowest_eigenpairs(routed, k + 1, rng=rng, tolerance=_TOLERANCE, masses=graph.volumes)


def routed_graph(graph: Graph, k: int, rng: np.random.Generator) -> Graph:
    """A graph on the same nodes in which no set has a higher cut, checked to be so.

    Its `k` lowest eigenvalues, under `graph`'s volumes, are as high as could be found. `graph`
    must have fewer than `k` components and more than `k` nodes.
    """
    node_count, effort = graph.node_count, _effort(graph.entry_count)
    # The eigensolver works on whole panels, of which it keeps a few columns for itself.
    count = min(WIDTH * math.ceil((k + _LEAST_EXTRA_VECTORS + 2) / WIDTH) - 2, node_count)
    require_memory(
        _BYTES_PER_ENTRY * graph.entry_count
        + _BYTES_PER_NODE_AND_VECTOR * node_count * count
        + _BYTES_PER_WORK * effort.work * effort.rounds,
        f"the routed bound for {k:,} parts of {node_count:,} nodes",
        "use bound='spectral', or a smaller k",
    )
    edges = list_edges(graph)

    def guide(routed: Graph, guesses: Floats | None) -> tuple[Floats, Coordinates]:
        pairs = lowest_eigenpairs(
            routed,
            count,
            rng=rng,
            tolerance=_COMPASS_TOLERANCE if guesses is None else _GUIDING_TOLERANCE,
            masses=graph.volumes,
            guesses=guesses,
        )
        logger.debug("routing: the eigenvalues add up to at most %.4g", pairs.values[:k].sum())
        return pairs.vectors, _weighted(pairs, k, graph)

    vectors, worth = guide(graph, None)
    market, own_compass = Market(edges, worth), worth
    for done in range(effort.rounds):
        if done:
            routed = shortcut_graph(edges, market.spare, market.paths, market.flows, node_count)
            vectors, worth = guide(routed, vectors)
            market.revalue(worth)
        compass = own_compass if (done + 1) % _COMPASS_PERIOD else worth.smoothed(graph)
        market.admit(_explore(graph, market, compass, worth, effort, rng), worth)
        market.settle()
        report_step("routing")
    return proved_graph(edges, market.paths, market.mean_flows, node_count)


def _effort(entries: int) -> _Effort:
    rounds = round(float(np.interp(math.log2(entries), _ROUNDS_AT, _ROUNDS)))
    work = min(_MOST_WORK_PER_ENTRY * entries, _BASE_WORK + _WORK_PER_ENTRY * entries, _MOST_WORK)
    return _Effort(rounds, work, work // _WORK_PER_WALK)


def _weighted(pairs: Eigenpairs, k: int, graph: Graph) -> Coordinates:
    """The vectors, each scaled by the root of its weight in a softened sum of the `k` lowest."""
    logs = np.log(np.maximum(pairs.values, np.finfo(float).tiny))
    weights = (1 - np.tanh(_SHARPNESS / 2 * (logs - logs[k - 1 : k + 1].mean()))) / 2
    return embed(pairs.vectors, np.sqrt(weights * graph.volumes.sum()))


def _explore(
    graph: Graph,
    market: Market,
    compass: Coordinates,
    worth: Coordinates,
    effort: _Effort,
    rng: np.random.Generator,
) -> list[Walked]:
    """Walk from edges in proportion to what is spent on them: that is where the cuts are."""
    edges = market.edges
    appeals = market.spare + _APPEAL_WHEN_FULL * (edges.capacities - market.spare)
    terrain = Terrain(graph, edges, market.prices, appeals[edges.of_entries], compass, worth)
    spending = np.cumsum(market.prices * edges.capacities)
    batch_count = 2 * math.ceil(effort.work / (2 * _WORK_PER_BATCH))

    def batch(own_rng: np.random.Generator) -> Walked:
        # Steps of the golden ratio cover the edges evenly, however early the work runs out.
        shares = own_rng.random() + np.arange(effort.walks // batch_count) * (math.sqrt(5) - 1) / 2
        first_edges = np.searchsorted(spending, shares % 1 * spending[-1]).astype(INDEX)
        return walk(terrain, first_edges, effort.work // batch_count, own_rng)

    return map_parallel(batch, spawn(rng, batch_count))
