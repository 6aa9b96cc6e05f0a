"""Bringing the sizes of parts within their limits, by the cheapest moves that help.

Nodes flow across boundaries, through full parts if need be, towards the parts that have room.
Only what cannot flow is sent to a part that it does not touch.
"""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.parts import Parts
from nx_spectralcut.graph.record import INDEX, Array, Graph, Indices
from nx_spectralcut.graph.tally import Tally, empty_tally, tally_neighbours
from nx_spectralcut.partition.refinement.goal import Goal, Limits
from nx_spectralcut.partition.refinement.heap import Heap, drop_top, empty_heap, push
from nx_spectralcut.partition.refinement.moves import apply_move, move_gain, size_relief
from nx_spectralcut.runtime.kernel import kernel, subroutine
from nx_spectralcut.runtime.threads import checkpoint

_END = -1
_FAR = 2**30
# Every move shifts every other gain a little; re-queueing for that would take quadratic time.
_NEAR_ENOUGH = 0.05
# A node is read again once this share of its neighbours has moved, so that hubs are read seldom.
_NEWS = 1 / 16
# Each round takes the excess one part further. Small graphs can afford to take it any distance.
_ROUNDS, _AFFORDABLE_ENTRIES = 32, 2**22
# Flow ends if, given the time to reach room, it leaves more than this share of the excess.
_PROGRESS = 0.9
# No move costs more. The limits must be met even where rounding hides the cost.
_LEAST_GAIN = -2.0


class _Flow(NamedTuple):
    """One round. It drains the parts that are too large or, if there are none, fills the small."""

    drains: bool
    grain: int  # The size of a usual node. Less room than this is none.
    # Nodes move only to a lower part. Those with room, or with nodes to spare, are at zero.
    heights: Array
    refuges: Indices  # Parts that nodes may join without touching them, one after another.
    news: Indices  # For each node, the neighbours that have moved since it was queued.
    heap: Heap
    tally: Tally


def balance(graph: Graph, parts: Parts, goal: Goal) -> None:
    """Meet the limits in place. On nodes of size 1 this always succeeds, if it can."""
    if not goal.excess(parts):
        return
    scratch = (
        np.zeros(graph.node_count, INDEX),
        empty_heap(2 * graph.node_count),
        empty_tally(parts.k),
    )
    with goal.as_mncut(parts):
        _flow_across_boundaries(graph, parts, goal, scratch)
        for drains in (True, False):
            limits = goal.limits(parts.sizes)
            if (rooms := _rooms(parts, limits, drains)).min() < 0:
                heights = (rooms <= 0).astype(np.int32)
                takers = np.flatnonzero(rooms > 0 if drains else rooms < 0)
                refuges = takers[np.argsort(-abs(rooms[takers]), kind="stable")].astype(INDEX)
                flow = _Flow(drains, 1, heights if drains else -heights, refuges, *scratch)
                _relieve(graph, parts, limits, flow)


def _flow_across_boundaries(
    graph: Graph, parts: Parts, goal: Goal, scratch: tuple[Indices, Heap, Tally]
) -> None:
    links, queue = np.empty(graph.node_count, np.int32), np.empty(parts.k, INDEX)
    aim, patience = float(goal.excess(parts)), 0
    mean_size = -(-int(parts.sizes.sum()) // graph.node_count)
    for _ in range(max(_ROUNDS, _AFFORDABLE_ENTRIES // (graph.entry_count + 1))):
        checkpoint()
        limits = goal.limits(parts.sizes)
        excess, drains = goal.excess(parts), bool((parts.sizes > limits.max_sizes).any())
        if not excess or (excess > aim and not patience):
            return
        rooms = _rooms(parts, limits, drains)
        grain = max(min(mean_size, int(rooms.max())), 1)
        heights = np.where(rooms >= grain, np.int32(0), np.int32(_FAR))
        _find_heights(graph, parts, heights, np.full(parts.k, _END, np.int32), links, queue)
        if excess <= aim:
            aim, patience = (
                _PROGRESS * excess,
                2 + int(heights.max(where=heights < _FAR, initial=0)),
            )
        patience -= 1
        flow = _Flow(drains, grain, heights if drains else -heights, queue[:0], *scratch)
        if not _relieve(graph, parts, limits, flow):
            return


def _rooms(parts: Parts, limits: Limits, drains: bool) -> Array:
    """How many nodes each part can take or, when filling, give. Negative past the limit."""
    return limits.max_sizes - parts.sizes if drains else parts.sizes - limits.min_size


@kernel
def _find_heights(
    graph: Graph, parts: Parts, heights: Array, heads: Array, links: Array, queue: Indices
) -> None:
    """Each part's distance from those at zero, by a breadth-first search along the boundaries."""
    for member in range(len(parts.labels)):
        if parts.outside[member] > 0.0:
            links[member], heads[parts.labels[member]] = heads[parts.labels[member]], member
    done = queued = 0
    for lowest in range(len(heights)):
        queue[queued] = lowest
        queued += heights[lowest] == 0
    while done < queued < len(heights):
        part, node = queue[done], heads[queue[done]]
        done += 1
        while node != _END and queued < len(heights):
            for entry in range(graph.starts[node], graph.starts[node + 1]):
                other = parts.labels[graph.neighbours[entry]]
                if heights[other] == _FAR:
                    heights[other], queue[queued] = heights[part] + 1, other
                    queued += 1
            node = links[node]


@subroutine
def _is_over(parts: Parts, limits: Limits, part: int) -> bool:
    return parts.sizes[part] > limits.max_sizes[part]


@subroutine
def _helps(graph: Graph, parts: Parts, limits: Limits, flow: _Flow, node: int, target: int) -> bool:
    """Whether a move would lessen an excess, or pass it on to a part that is nearer to room."""
    own, size = parts.labels[node], graph.sizes[node]
    if flow.drains:
        excess, is_passage = parts.sizes[own] - limits.max_sizes[own], flow.heights[target] > 0
        room = limits.max_sizes[target] - parts.sizes[target]
    else:
        excess, is_passage = limits.min_size - parts.sizes[target], flow.heights[own] < 0
        room = parts.sizes[own] - limits.min_size
    if excess <= 0 or flow.heights[target] >= flow.heights[own] or graph.pins[node]:
        return False
    if is_passage:
        return size < excess + flow.grain and size < parts.sizes[own]
    return size <= room and size_relief(graph, parts, limits, node, target) > 0


@subroutine
def _best_relief(
    graph: Graph, parts: Parts, limits: Limits, flow: _Flow, node: int, refuge: int
) -> tuple[float, int]:
    """The best gain for each node moved, into an adjacent part or else into the refuge."""
    tally, best_gain, best = flow.tally, -np.inf, parts.labels[node]
    found = tally_neighbours(graph, node, parts.labels, tally, 0)
    for slot in range(found + (refuge < len(flow.refuges))):
        target = tally.labels[slot] if slot < found else flow.refuges[refuge]
        if (slot < found or best_gain == -np.inf) and _helps(
            graph, parts, limits, flow, node, target
        ):
            gain = move_gain(graph, parts, node, target, tally.weights[target])
            gain = gain if gain > _LEAST_GAIN else _LEAST_GAIN
            if gain > best_gain:
                best_gain, best = gain, target
        tally.weights[target] = 0.0
    return best_gain / graph.sizes[node], best


@kernel
def _relieve(graph: Graph, parts: Parts, limits: Limits, flow: _Flow) -> int:
    """Make the moves that help, cheapest first, and count them."""
    heap, queued, moves, refuge = flow.heap, 0, 0, 0
    for first in range(len(parts.labels)):
        may_give = not flow.drains or _is_over(parts, limits, parts.labels[first])
        if may_give and (parts.outside[first] > 0.0 or len(flow.refuges)):
            gain, _ = _best_relief(graph, parts, limits, flow, first, refuge)
            if gain > -np.inf:
                queued = push(heap, queued, gain, first)
    while queued:
        node = heap.items[0]
        queued = drop_top(heap, queued)
        if flow.drains and not _is_over(parts, limits, parts.labels[node]):
            continue
        gain, target = _best_relief(graph, parts, limits, flow, node, refuge)
        if not gain > -np.inf:
            continue
        if queued and gain < heap.keys[0] - _NEAR_ENOUGH * abs(gain):
            queued = push(heap, queued, gain, node)
            continue
        apply_move(graph, parts, node, target)
        moves += 1
        while refuge < len(flow.refuges):
            taker = flow.refuges[refuge]
            if parts.sizes[taker] < (limits.max_sizes[taker] if flow.drains else limits.min_size):
                break
            refuge += 1
        for entry in range(graph.starts[node], graph.starts[node + 1]):
            other = graph.neighbours[entry]
            flow.news[other] += 1
            is_due = flow.news[other] >= _NEWS * (graph.starts[other + 1] - graph.starts[other])
            if is_due and _helps(graph, parts, limits, flow, other, target):
                flow.news[other] = 0
                hope = move_gain(graph, parts, other, target, parts.outside[other])
                queued = push(heap, queued, hope / graph.sizes[other], other)
    return moves
