"""Greedy agglomeration: merge the adjacent parts whose union lowers MNCut most."""

import heapq
from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.parts import Parts, measure
from nx_spectralcut.graph.record import INDEX, Array, Floats, Graph, Indices
from nx_spectralcut.graph.tally import Tally, empty_tally, tally_neighbours
from nx_spectralcut.partition.refinement.goal import Goal, Limits
from nx_spectralcut.partition.refinement.heap import Heap, drop_top, empty_heap, push
from nx_spectralcut.runtime.kernel import kernel, subroutine

_END = -1
# Gains differ by less than this, so adding it ranks one kind of merge above another.
_PRIORITY = 4.0
# A part this many times its best partner's volume waits with this much less gain.
_GIANT = 8.0
_DEFERENCE = 0.25
# Each merge into a hub lowers all its neighbours' gains a little. To keep them from queueing again
# every time, a part may be this share short of the best gain, and twice that after each wait.
_LENIENCE = 1e-3


class _Merger(NamedTuple):
    """Each part's boundary nodes as a linked list, which is all that a merge must read."""

    heads: Array
    links: Array
    numbers: Indices  # At the end, the new label of each old part.
    absorbed: Indices  # The parts that were merged away, in order.
    leniences: Floats
    heap: Heap
    tally: Tally


def merge_down(graph: Graph, parts: Parts, goal: Goal, k: int) -> Parts:
    """Merge until `k` parts remain, or no adjacent ones may. This uses `parts` up."""
    merger = _Merger(
        np.full(parts.k, _END, np.int32),
        np.empty(graph.node_count, np.int32),
        np.empty(parts.k, INDEX),
        np.empty(parts.k, INDEX),
        np.full(parts.k, _LENIENCE),
        empty_heap(parts.k),
        empty_tally(parts.k),
    )
    limits = Limits(goal.min_size, np.full(parts.k, goal.max_size, np.int64))
    remaining = _merge(graph, parts, limits, k, merger)
    return measure(graph, merger.numbers.take(parts.labels), remaining, parts.outside)


def agglomerate(graph: Graph, k: int, goal: Goal) -> Parts:
    """Exactly `k` parts, merged from single nodes."""

    def down_to(count: int) -> Parts:
        singletons = measure(graph, np.arange(graph.node_count, dtype=INDEX), graph.node_count)
        return pack(graph, merge_down(graph, singletons, goal, count), goal, k)

    # Stray components may be too small to serve as parts, so try the rest without them too.
    strays = graph.node_count - int(np.count_nonzero(graph.degrees)) if goal.limits_sizes else 0
    return min(down_to(k), down_to(k + strays), key=goal.rank) if strays else down_to(k)


def pack(graph: Graph, parts: Parts, goal: Goal, k: int) -> Parts:
    """Merge parts that share no edge until `k` remain, keeping pinned and large ones apart.

    The others join the largest part or, under limits on size, whichever then has most room.
    """
    if parts.k <= k:
        return parts
    order = np.lexsort((-parts.volumes, -parts.sizes, -parts.pins))
    numbers = np.full(parts.k, parts.sizes[order[:k]].argmax(), INDEX)
    numbers[order[:k]] = np.arange(k)
    if goal.limits_sizes:
        sizes = parts.sizes[order[:k]]
        bins = sorted(zip((sizes - goal.limits(sizes).max_sizes).tolist(), range(k), strict=True))
        for part in order[k:].tolist():
            size, numbers[part] = bins[0]
            heapq.heapreplace(bins, (size + int(parts.sizes[part]), bins[0][1]))
    return measure(graph, numbers.take(parts.labels), k)


@subroutine
def _best_partner(
    graph: Graph, parts: Parts, limits: Limits, part: int, merger: _Merger
) -> tuple[float, int, float]:
    """The gain of `part`'s best merge, the partner, and the weight between the two."""
    tally, found, node = merger.tally, 0, merger.heads[part]
    while node != _END:
        found = tally_neighbours(graph, node, parts.labels, tally, found)
        node = merger.links[node]
    best_gain, best, best_weight = -np.inf, part, 0.0
    for slot in range(found):
        other = tally.labels[slot]
        weight = tally.weights[other]
        tally.weights[other] = 0.0
        # Inner nodes keep the label of an absorbed part, which has no size.
        if other == part or parts.sizes[other] == 0 or parts.pins[part] + parts.pins[other] > 1:
            continue
        cut, other_cut = parts.cuts[part], parts.cuts[other]
        volume, other_volume = parts.volumes[part], parts.volumes[other]
        joint = (cut + other_cut - 2.0 * weight) / (volume + other_volume)
        gain = cut / volume + other_cut / other_volume - joint
        gain += _PRIORITY * (parts.sizes[part] < limits.min_size)
        gain -= _PRIORITY * (parts.sizes[part] + parts.sizes[other] > limits.max_sizes[part])
        if gain > best_gain:
            best_gain, best, best_weight = gain, other, weight
    return best_gain, best, best_weight


@kernel
def _merge(graph: Graph, parts: Parts, limits: Limits, k: int, merger: _Merger) -> int:
    """Parts are queued by their last known gain, and looked at afresh when they reach the top."""
    heap, count, queued, merges = merger.heap, len(parts.cuts), 0, 0
    for node in range(len(parts.labels)):
        if parts.outside[node] > 0.0:
            merger.links[node] = merger.heads[parts.labels[node]]
            merger.heads[parts.labels[node]] = node
    for first in range(count):
        queued = push(heap, queued, np.inf, first)
    while queued and count - merges > k:
        part = heap.items[0]
        queued = drop_top(heap, queued)
        if parts.sizes[part] == 0:
            continue
        gain, partner, weight = _best_partner(graph, parts, limits, part, merger)
        if partner == part:
            continue
        is_giant = parts.volumes[part] > _GIANT * parts.volumes[partner]
        # The small partner will find the same merge, and for far less reading.
        key = gain - _DEFERENCE * abs(gain) * is_giant
        if queued and key + merger.leniences[part] * abs(gain) * (not is_giant) < heap.keys[0]:
            merger.leniences[part] *= 2.0
            queued = push(heap, queued, key, part)
            continue
        if is_giant:
            queued = push(heap, queued, key, part)
            part, partner = partner, part
        _absorb(parts, part, partner, weight, merger)
        merger.absorbed[merges] = part
        merges += 1

    remaining = 0
    for survivor in range(count):
        if parts.sizes[survivor]:
            merger.numbers[survivor] = remaining
            remaining += 1
    while merges:
        merges -= 1
        part = merger.absorbed[merges]
        merger.numbers[part] = merger.numbers[merger.numbers[part]]
    return remaining


@subroutine
def _absorb(parts: Parts, part: int, partner: int, weight: float, merger: _Merger) -> None:
    node = merger.heads[part]
    while node != _END:
        following = merger.links[node]
        parts.labels[node] = partner
        merger.links[node], merger.heads[partner] = merger.heads[partner], node
        node = following
    parts.cuts[partner] += parts.cuts[part] - 2.0 * weight
    parts.volumes[partner] += parts.volumes[part]
    parts.sizes[partner] += parts.sizes[part]
    parts.pins[partner] += parts.pins[part]
    merger.leniences[partner] = _LENIENCE
    parts.sizes[part], merger.numbers[part] = 0, partner
