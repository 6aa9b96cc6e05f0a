"""Sweeps of moves over all nodes, in rounds of blocks."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from threading import get_ident

import numpy as np

from nx_spectralcut.coarsening.moves import DUE, Clusters, Moves, commit, empty_moves
from nx_spectralcut.coarsening.objective import Objective
from nx_spectralcut.coarsening.proposals import Scratch, empty_scratch, propose, shuffled_run
from nx_spectralcut.graph.record import Array, Graph
from nx_spectralcut.graph.rounds import dealt, is_large, sweep_blocks
from nx_spectralcut.runtime.threads import Spares, checkpoint, map_parallel, thread_count

# What `propose` finds in each round of a sweep, once the last round's moves are made.
Proposer = Callable[[Clusters], Iterable[tuple[Moves, Array]]]

# Entries that repay waking another thread, and those beside which a task's overhead is nothing.
_SMALLEST_TASK, _AMPLE_TASK = 2**13, 2**16
_TINY = 256
MOST_SWEEPS = 32
_STEADY = 0.9


def swept(
    graph: Graph,
    objective: Objective,
    clusters: Clusters,
    proposer: Proposer,
    *,
    negligible: float = 0.0,
    most: int = MOST_SWEEPS,
    spare: int = -1,
) -> Clusters:
    """The `clusters` after `most` sweeps, or once the weight still to be gained seems `negligible`.

    At most `spare` are emptied, unless that is negative. Only the `proposer` reads edges.
    """
    gained = 0.0
    for turn in range(most):
        if turn and negligible and not len(clusters.pending):
            # Nearly every node moves in the first sweep, so marking neighbours would be waste.
            clusters = clusters.all_due()
        before, gained = gained, 0.0
        for moves, blocks in proposer(clusters):
            spare, gain = commit(graph, objective, clusters, moves, blocks, spare)
            gained += gain
        # Faint communities grow from a few seeds, so gains that are small but steady count in full.
        to_come = gained / (1 - min(gained / before, _STEADY)) if before > 0 else gained
        if not 2 * to_come > (negligible if len(clusters.pending) else 0):
            break
    return clusters


def proposer_here(
    graph: Graph, objective: Objective, clusters: Clusters, rng: np.random.Generator
) -> Proposer:
    """For a graph in this process. A small one is a single block."""
    if is_large(graph):
        return _on_threads(graph, objective, clusters, rng)
    run, blocks = shuffled_run(graph.node_count, rng), np.array([[0, graph.node_count, 0, 0]])
    count = max(graph.node_count, len(clusters.masses))
    moves, scratch = _kept_space(get_ident()) if count <= _TINY else _space(count)

    def proposer(clusters: Clusters) -> list[tuple[Moves, Array]]:
        checkpoint()
        propose(graph, 0, objective, clusters, run, moves, scratch, blocks, 0, 1)
        return [(moves, blocks)]

    return proposer


def _space(node_count: int) -> tuple[Moves, Scratch]:
    return empty_moves(node_count), empty_scratch(node_count, node_count, node_count)


@lru_cache
def _kept_space(thread: int) -> tuple[Moves, Scratch]:
    """Making it anew would take longer than the sweeps of a tiny graph."""
    return _space(_TINY)


def _on_threads(
    graph: Graph, objective: Objective, clusters: Clusters, rng: np.random.Generator
) -> Proposer:
    bounds, width = sweep_blocks(graph)
    every_block = np.column_stack([bounds[:-1], bounds[1:]] * 2).astype(np.int64)
    run, moves = shuffled_run(graph.node_count, rng), empty_moves(graph.node_count)
    nodes, longest_row = (int(np.diff(each).max()) for each in (bounds, graph.starts))
    spares = Spares(lambda: empty_scratch(len(clusters.masses), nodes, longest_row))

    def proposer(clusters: Clusters) -> Iterator[tuple[Moves, Array]]:
        def share(task: int) -> None:
            scratch = spares.take()
            propose(graph, 0, objective, clusters, run, moves, scratch, blocks, task, tasks)
            spares.append(scratch)

        due, woken = clusters.pending.reshape(2, -1)
        due_share = np.count_nonzero(due == DUE) / len(due) if len(due) else 1.0
        # Where most nodes rest, few neighbours can miss each other.
        deals = dealt(len(every_block), width * (1 if due_share > 0.5 else 2), rng)
        entries = int(due_share * graph.entry_count) // len(deals)
        tasks = min(entries // _SMALLEST_TASK + 1, thread_count())
        tasks = min(max(tasks, entries // _AMPLE_TASK), len(deals[0]))
        for chosen in deals:
            blocks = every_block[chosen]
            map_parallel(share, range(tasks))
            yield moves, blocks
            due |= woken
            woken.fill(0)

    return proposer
