"""Sweeps in which each node reads its neighbours, divided so that many threads can share one.

The blocks of a round run side by side. Each sees its own changes at once, and the others' after the
round. The blocks depend on the graph alone, and so does the answer.
"""

import numpy as np

from nx_spectralcut.graph.record import Array, Graph, row_bounds

# With fewer, so many neighbours miss each other's changes that more sweeps are needed.
ROUNDS = 4
_MOST_SIDE_BY_SIDE = 16
# Blocks cost up to a fifth more work. Only a large graph repays that, and the coarse levels of one,
# which would otherwise take most of the time on many cores.
_LARGE_ENTRIES, _LARGE_SIZE = 2**20, 2**16
# Entries in a block: enough to repay waking a thread, few enough for a prompt Ctrl-C.
_SMALLEST_BLOCK, _LARGEST_BLOCK = 2**13, 2**20


def is_large(graph: Graph) -> bool:
    """Whether this is a large graph, or a coarse level of one."""
    if graph.entry_count < 2 * ROUNDS * _SMALLEST_BLOCK:
        return False
    return graph.entry_count >= _LARGE_ENTRIES or graph.sizes[:_LARGE_SIZE].sum() >= _LARGE_SIZE


def sweep_blocks(graph: Graph) -> tuple[Array, int]:
    """The bounds of the blocks of rows, and how many of them make a round."""
    if not is_large(graph):
        return np.array([0, graph.node_count]), 1
    width = min(graph.entry_count // (ROUNDS * _SMALLEST_BLOCK), _MOST_SIDE_BY_SIDE)
    rounds = max(ROUNDS, graph.entry_count // (width * _LARGEST_BLOCK))
    return row_bounds(graph.starts, width * rounds), width


def dealt(count: int, width: int, rng: np.random.Generator) -> list[Array]:
    """The blocks of each round: one from each of `width` stretches of the graph.

    The deal changes with each sweep, so that no two neighbours go on missing each other.
    """
    rounds = -(-count // width)
    deals = rng.permuted(np.arange(width * rounds).reshape(width, rounds), axis=1).T
    return [blocks[blocks < count] for blocks in deals]
