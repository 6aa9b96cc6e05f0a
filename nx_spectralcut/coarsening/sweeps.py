"""Sweeps of moves over all nodes, in rounds of blocks."""

from collections.abc import Iterator

import numpy as np

from nx_spectralcut.coarsening.moves import DUE, Clusters, Moves, commit, empty_moves
from nx_spectralcut.coarsening.objective import Objective
from nx_spectralcut.coarsening.proposals import propose, scratch_maker, shuffled_run
from nx_spectralcut.graph.record import Array, Graph
from nx_spectralcut.graph.rounds import dealt, sweep_blocks
from nx_spectralcut.runtime.threads import Spares, checkpoint, map_parallel, thread_count

# Entries that repay waking another thread, and those beside which a task's overhead is nothing.
_SMALLEST_TASK, _AMPLE_TASK = 2**13, 2**16


class Sweeper:
    """Moves nodes between clusters, of which it empties at most `spare`.

    This reads no edges. A subclass gets the proposals from wherever those are.
    """

    def __init__(self, graph: Graph, objective: Objective, spare: int) -> None:
        self.graph, self.objective, self._spare = graph, objective, spare

    def sweep(self, clusters: Clusters) -> float:
        """Return the objective's gain."""
        gained, setting = 0.0, (self.graph, self.objective, clusters)
        for moves, blocks in self.proposals(clusters):
            self._spare, gain = commit(*setting, moves, blocks, self._spare)
            gained += gain
        return gained

    def proposals(self, clusters: Clusters) -> Iterator[tuple[Moves, Array]]:
        """What `propose` finds in each round, once the last round's moves are made."""
        raise NotImplementedError


class ThreadSweeper(Sweeper):
    def __init__(
        self,
        graph: Graph,
        objective: Objective,
        clusters: Clusters,
        rng: np.random.Generator,
        spare: int,
    ) -> None:
        super().__init__(graph, objective, spare)
        self._rng, self._run = rng, shuffled_run(graph.node_count, rng)
        bounds, self._width = sweep_blocks(graph)
        self._blocks = np.empty((len(bounds) - 1, 4), np.int64)
        self._blocks[:, 0] = self._blocks[:, 2] = bounds[:-1]
        self._blocks[:, 1] = bounds[1:]
        self._moves, nodes = empty_moves(graph.node_count), graph.node_count
        if self._width > 1:
            nodes = int(np.diff(bounds).max())
        self._scratch = Spares(scratch_maker(graph, clusters, nodes))

    def proposals(self, clusters: Clusters) -> Iterator[tuple[Moves, Array]]:
        def share(task: int) -> None:
            propose(*setting, scratch := self._scratch.take(), blocks, task, tasks)
            self._scratch.append(scratch)

        setting = self.graph, 0, self.objective, clusters, self._run, self._moves
        blocks, tasks = self._blocks, 1
        if self._width == 1:
            checkpoint()
            share(0)
            yield self._moves, blocks
            return
        due, woken = clusters.pending.reshape(2, -1)
        due_share = np.count_nonzero(due == DUE) / len(due) if len(due) else 1.0
        # Where most nodes rest, few neighbours can miss each other.
        deals = dealt(len(blocks), self._width * (1 if due_share > 0.5 else 2), self._rng)
        entries = int(due_share * self.graph.entry_count) // len(deals)
        tasks = min(entries // _SMALLEST_TASK + 1, thread_count())
        tasks = min(max(tasks, entries // _AMPLE_TASK), len(deals[0]))
        for chosen in deals:
            blocks = self._blocks[chosen]
            map_parallel(share, range(tasks))
            yield self._moves, blocks
            due |= woken
            woken.fill(0)
