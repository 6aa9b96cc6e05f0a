"""Sweeps whose blocks are shards. Workers propose the moves, and the caller commits them."""

from collections.abc import Iterator

import numpy as np

from nx_spectralcut.coarsening.moves import EVERY_NODE, NO_ZONES, Clusters, Moves, empty_moves
from nx_spectralcut.coarsening.objective import one_mass
from nx_spectralcut.coarsening.proposals import propose, scratch_maker, shuffled_run
from nx_spectralcut.coarsening.sweeps import Sweeper
from nx_spectralcut.graph.record import Array, Graph, Indices
from nx_spectralcut.graph.rounds import ROUNDS, dealt
from nx_spectralcut.runtime.progress import report_step
from nx_spectralcut.sharded.engine import each, results
from nx_spectralcut.sharded.shards import Shard, Sharded


class ShardSweeper(Sweeper):
    """Raises modularity at this `price`. `nodes` is the graph without its edges."""

    def __init__(
        self, graph: Sharded, nodes: Graph, price: float, rng: np.random.Generator, spare: int
    ) -> None:
        super().__init__(nodes, one_mass(graph.volumes, price), spare)
        self._shards, self._rng, self._run = graph.shards, rng, shuffled_run(graph.node_count, rng)

    def proposals(self, clusters: Clusters) -> Iterator[tuple[Moves, Array]]:
        count, price = len(self._shards), self.objective.first_price
        for chosen in dealt(count, -(-count // ROUNDS), self._rng):
            # These go to every worker in every round. The totals only guide, so they are narrowed.
            sent = clusters._replace(
                populations=NO_ZONES,
                masses=clusters.masses.astype(np.float32),
                cuts=clusters.cuts.astype(np.float32),
                pending=EVERY_NODE,
            )
            shards = [self._shards[position] for position in chosen]
            for moves in results(each(_propose, shards, sent, price, self._run)):
                yield moves, np.array([[0, 0, 0, len(moves.nodes)]])
            report_step("moving")


def _propose(shard: Shard, clusters: Clusters, price: float, run: Indices) -> Moves:
    rows = shard.rows()
    moves, scratch = empty_moves(rows.node_count), scratch_maker(rows, clusters, rows.node_count)()
    blocks, objective = (
        np.array([[shard.first, shard.nodes.stop, 0, 0]]),
        one_mass(rows.volumes, price),
    )
    propose(rows, shard.first, objective, clusters, run, moves, scratch, blocks, 0, 1)
    return Moves(*(values[: blocks[0, 3]] for values in moves))
