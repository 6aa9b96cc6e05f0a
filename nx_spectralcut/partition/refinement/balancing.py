"""Bringing the sizes of parts within their limits, by the cheapest moves that help."""

import numpy as np

from nx_spectralcut.graph.parts import Parts
from nx_spectralcut.graph.record import Graph
from nx_spectralcut.graph.tally import Tally, empty_tally
from nx_spectralcut.partition.refinement.goal import Goal
from nx_spectralcut.partition.refinement.heap import Heap, drop_top, empty_heap, push
from nx_spectralcut.partition.refinement.moves import apply_move, best_move, move_gain, size_relief
from nx_spectralcut.runtime.kernel import kernel, subroutine
from nx_spectralcut.runtime.threads import checkpoint

_NO_REFUGE = -1
# Every move shifts every other gain a little; re-queueing for that would take quadratic time.
_NEAR_ENOUGH = 0.05
_ADJACENT_ROUNDS = 4


def balance(graph: Graph, parts: Parts, goal: Goal) -> None:
    """Meet the limits in place. On single nodes this always succeeds, if the limits can be met."""
    if not goal.excess(parts):
        return
    heap, tally = empty_heap(2 * graph.node_count), empty_tally(parts.k)
    for _ in range(_ADJACENT_ROUNDS):
        if not goal.excess(parts) or not _relieve(graph, parts, goal, _NO_REFUGE, heap, tally):
            break
    # Each round takes the sizes strictly closer to their limits.
    while goal.excess(parts) and _relieve(
        graph, parts, goal, int(parts.sizes.argmin()), heap, tally
    ):
        checkpoint()


@subroutine
def _best_relief(
    graph: Graph, parts: Parts, goal: Goal, node: int, refuge: int, tally: Tally
) -> tuple[float, int]:
    """The best gain for each node moved, into an adjacent part or else into the `refuge`."""
    gain, target = best_move(graph, parts, goal, node, 1, tally)
    if gain == -np.inf and refuge != _NO_REFUGE and refuge != parts.labels[node]:
        target = refuge
        if size_relief(graph, parts, goal, node, target) > 0 and not graph.pins[node]:
            # The limits must be met even where the cost cannot be computed.
            gain = max(move_gain(graph, parts, goal, node, target, 0.0), -2.0)
    return gain / graph.sizes[node], target


@kernel
def _relieve(graph: Graph, parts: Parts, goal: Goal, refuge: int, heap: Heap, tally: Tally) -> int:
    queued, moves = 0, 0
    for first in range(len(parts.labels)):
        if parts.outside[first] > 0.0 or refuge != _NO_REFUGE:
            gain, _ = _best_relief(graph, parts, goal, first, refuge, tally)
            if gain > -np.inf:
                queued = push(heap, queued, gain, first)
    while queued:
        node = heap.items[0]
        queued = drop_top(heap, queued)
        gain, target = _best_relief(graph, parts, goal, node, refuge, tally)
        if not gain > -np.inf:
            continue
        if queued and gain < heap.keys[0] - _NEAR_ENOUGH * abs(gain):
            queued = push(heap, queued, gain, node)
            continue
        apply_move(graph, parts, node, target)
        moves += 1
        for entry in range(graph.starts[node], graph.starts[node + 1]):
            other = graph.neighbours[entry]
            if parts.labels[other] != target and size_relief(graph, parts, goal, other, target) > 0:
                hope = move_gain(graph, parts, goal, other, target, parts.outside[other])
                queued = push(heap, queued, hope / graph.sizes[other], other)
    return moves
