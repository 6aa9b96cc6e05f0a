"""Sweeps whose blocks are shards. Workers propose the moves, and the caller commits them."""

from collections.abc import Iterator

import numpy as np

from nx_spectralcut.coarsening.moves import EVERY_NODE, NO_ZONES, Clusters, Moves, empty_moves
from nx_spectralcut.coarsening.objective import one_mass
from nx_spectralcut.coarsening.proposals import empty_scratch, propose, shuffled_run
from nx_spectralcut.coarsening.sweeps import Proposer
from nx_spectralcut.graph.record import Array, Indices
from nx_spectralcut.graph.rounds import ROUNDS, dealt
from nx_spectralcut.runtime.progress import report_step
from nx_spectralcut.sharded.engine import each, results
from nx_spectralcut.sharded.shards import Shard, Sharded


def proposer_on_shards(graph: Sharded, price: float, rng: np.random.Generator) -> Proposer:
    """For modularity at this `price`."""
    run, count = shuffled_run(graph.node_count, rng), len(graph.shards)

    def proposer(clusters: Clusters) -> Iterator[tuple[Moves, Array]]:
        for chosen in dealt(count, -(-count // ROUNDS), rng):
            # These go to every worker in every round. The totals only guide, so they are narrowed.
            sent = clusters._replace(
                populations=NO_ZONES,
                masses=clusters.masses.astype(np.float32),
                cuts=clusters.cuts.astype(np.float32),
                pending=EVERY_NODE,
            )
            shards = [graph.shards[position] for position in chosen]
            for moves in results(each(_propose, shards, sent, price, run)):
                yield moves, np.array([[0, 0, 0, len(moves.nodes)]])
            report_step("moving")

    return proposer


def _propose(shard: Shard, clusters: Clusters, price: float, run: Indices) -> Moves:
    rows = shard.rows()
    moves, longest = empty_moves(rows.node_count), int(np.diff(rows.starts).max(initial=0))
    scratch = empty_scratch(len(clusters.masses), rows.node_count, longest)
    blocks, objective = (
        np.array([[shard.first, shard.nodes.stop, 0, 0]]),
        one_mass(rows.volumes, price),
    )
    propose(rows, shard.first, objective, clusters, run, moves, scratch, blocks, 0, 1)
    return Moves._make(values[: blocks[0, 3]] for values in moves)
