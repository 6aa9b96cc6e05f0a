"""The move kernel on shards.

A sweep has a few rounds. In each, some of the shards move their nodes side by side, against the
labels and totals that the last round left.
"""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.coarsening.moves import (
    EVERY_NODE,
    NO_CUTS,
    NO_ZONES,
    Clusters,
    move_nodes,
    visiting_order,
)
from nx_spectralcut.coarsening.objective import one_mass
from nx_spectralcut.graph.record import INDEX, Array, Indices
from nx_spectralcut.graph.tally import empty_tally
from nx_spectralcut.runtime.progress import report_step
from nx_spectralcut.sharded.engine import each, results
from nx_spectralcut.sharded.shards import Shard, Sharded
from nx_spectralcut.sharded.views import view

# In one round, neighbours in different shards would swap clusters instead of meeting.
_ROUNDS = 8


class Totals(NamedTuple):
    """By cluster."""

    volumes: Array
    cuts: Array = NO_CUTS  # If not empty, moves spare low cuts.


class _Moves(NamedTuple):
    nodes: Indices
    labels: Indices
    clusters: Indices  # Those whose cuts have changed,
    changes: Array  # and by how much.
    gain: float


def sweep(
    graph: Sharded, labels: Array, totals: Totals, price: float, rng: np.random.Generator
) -> float:
    """Raise modularity at this `price`, changing `labels` and `totals`. Return the gain."""
    gained = 0.0
    for turn in range(min(_ROUNDS, len(graph.shards))):
        arguments = labels, totals, price, int(rng.integers(2**63))
        for moves in results(each(_move, graph.shards[turn::_ROUNDS], *arguments)):
            volumes = graph.volumes[moves.nodes].astype(totals.volumes.dtype)
            np.subtract.at(totals.volumes, labels[moves.nodes], volumes)
            np.add.at(totals.volumes, moves.labels, volumes)
            totals.cuts[moves.clusters] += moves.changes
            labels[moves.nodes] = moves.labels
            gained += moves.gain
        report_step("moving")
    return gained


def _move(shard: Shard, labels: Array, totals: Totals, price: float, seed: int) -> _Moves:
    seen = view(shard, labels, len(totals.volumes))
    graph, count = seen.graph, len(seen.clusters)
    volumes, cuts = (
        each.take(seen.clusters).astype(float) if len(each) else NO_CUTS for each in totals
    )
    objective, before = one_mass(graph.volumes, price), cuts.copy()
    # No cluster counts as emptied, since it may have nodes elsewhere.
    populations = np.full(count, graph.node_count + 1, INDEX)
    clusters = Clusters(
        seen.labels, populations, volumes, objective.second_masses, cuts, NO_ZONES, EVERY_NODE
    )
    order = visiting_order(count, graph.node_count, np.random.default_rng([seed, shard.first]))
    gain = move_nodes(graph, objective, order, 1, clusters, empty_tally(count))[1]
    moved = np.flatnonzero((found := seen.own_labels()) != labels[shard.nodes])
    changed = np.flatnonzero(cuts != before)
    changes = (cuts[changed] - before[changed]).astype(np.float32)
    nodes = (moved + shard.first).astype(INDEX)
    return _Moves(nodes, found[moved], seen.clusters[changed], changes, gain)
