"""The community around some nodes: grow a set from them, and cut where its conductance is low.

Nothing here is as long as the graph, and only members' rows are read in full.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from nx_spectralcut.graph.ranges import row_entries
from nx_spectralcut.graph.record import INDEX, Array, Floats, Graph, Indices
from nx_spectralcut.partition.refinement.heap import Heap, drop_top, push
from nx_spectralcut.runtime.kernel import kernel, subroutine

# A set is the answer if none is better before the search has this many times its entries, and
# at least so many. Few edges leave a twig, only because it has few.
_LOOK_AHEAD, _LEAST_ENTRIES = 6, 2000
# From this conductance up, a set counts only if growing on raised the conductance by `_RISE`.
# Otherwise it is a chance dip, on the way through a community that is large and sparse.
_WEAK = 0.5
_RISE = 0.08
# What e times as many nodes must take off the conductance. Without a price, a set would take in
# every fringe, and on a mesh it would never stop.
_PRICE = 0.08
# What is added to the conductance of a tree, which is as easy to cut inside as to cut off. It
# falls quickly as cycles knit a set together.
_TREE_PENALTY = 0.6
# The rest of the graph is no more than fringe to a set that has this share of all edges.
_MOST_OF_GRAPH = 0.9
# Shared neighbours are counted among this many, so that an edge to a hub costs what any does.
_SAMPLE = 32
_FIRST_ROOM = 2**11
_ENTRIES_PER_CALL = 2**20
_NOBODY = np.iinfo(INDEX).max

_TOTALS = np.dtype(
    [
        ("met", np.int64),  # Nodes that are members, or next to one.
        ("queued", np.int64),
        ("size", np.int64),
        ("entries", np.int64),  # In the members' rows.
        ("inner_edges", np.int64),
        ("volume", float),
        ("inside", float),  # The part of the volume that leads to members.
        ("best_size", np.int64),
        ("best_entries", np.int64),
        ("best_conductance", float),
        ("best_score", float),
        ("is_confirmed", bool),
    ],
    align=True,
)


class _Search(NamedTuple):
    """Each node that is met gets the next slot."""

    table: Indices  # A hash table of slots.
    nodes: Indices  # By slot, as are the next three.
    pulls: Floats
    ties: Floats  # Strength of the edges from members.
    ranks: Indices  # 1 for the first member, and so on; 0 for other nodes.
    queue: Heap  # Slots, by pull.
    marks: Indices  # The neighbours of the newest member, by their lowest bits.


def grow_community(graph: Graph, sources: Indices, seed: int) -> Indices:
    """The ascending nodes of the community around distinct `sources`. Weights are positive."""
    record = np.zeros(1, _TOTALS)
    totals, count = record[0], len(sources)
    totals["met"] = totals["queued"] = count
    queue = Heap(np.full(count, math.inf), np.arange(count, dtype=INDEX))
    empty = np.empty(0, INDEX)
    search = _Search(empty, sources, np.ones(count), np.empty(0), empty, queue, empty)
    needed = max(count, _FIRST_ROOM)
    while needed:
        if needed >= len(search.queue.keys):
            search = _enlarged(search, needed, graph.node_count, int(totals["met"]))
        needed = _grow(graph, search, record, count, seed % 2**31)
    size = totals["best_size"] if totals["is_confirmed"] else totals["size"]
    return _with_dependants(graph, search.nodes[(search.ranks > 0) & (search.ranks <= size)])


def _with_dependants(graph: Graph, members: Indices) -> Indices:
    """With the nodes whose every edge leads to a member. They can belong nowhere else."""
    entries, _ = row_entries(graph, members)
    nodes, counts = np.unique(graph.neighbours[entries], return_counts=True)
    return np.union1d(members, nodes[counts == graph.starts[nodes + 1] - graph.starts[nodes]])


def _enlarged(search: _Search, needed: int, node_count: int, met: int) -> _Search:
    """The same search, with room to queue more than `needed` nodes."""

    def padded(values: Array, length: int) -> Array:
        longer = np.zeros(length, values.dtype)
        longer[: len(values)] = values
        return longer

    room = 1 << needed.bit_length()
    slots = min(room, 1 << node_count.bit_length())
    nodes, pulls, ties, ranks = (padded(values, slots) for values in search[1:5])
    queue = Heap(*(padded(values, room) for values in search.queue))
    table, marks = np.full((2, 2 * slots), _NOBODY, INDEX)
    search = _Search(table, nodes, pulls, ties, ranks, queue, marks)
    _fill_table(search, met)
    return search


@subroutine
def _cell(search: _Search, node: int) -> int:
    """Where the table has the slot of `node`, or is to have it."""
    mask = len(search.table) - 1
    cell = (node * 0x9E3779B97F4A7C1 >> 28) & mask
    while search.table[cell] != _NOBODY and search.nodes[search.table[cell]] != node:
        cell = (cell + 1) & mask
    return cell


@kernel
def _fill_table(search: _Search, met: int) -> None:
    for slot in range(met):
        search.table[_cell(search, search.nodes[slot])] = slot


@subroutine
def _edge_count(graph: Graph, node: int) -> int:
    return int(graph.starts[node + 1]) - int(graph.starts[node])


@subroutine
def _similarity(graph: Graph, marks: Indices, node: int, other: int, seed: int) -> float:
    """The share of the smaller of two neighbourhoods that is in both. The first is marked."""
    own, count = _edge_count(graph, node), _edge_count(graph, other)
    first, step, mask = int(graph.starts[other]), 1, len(marks) - 1
    if count > _SAMPLE:
        step = (count - 1) // _SAMPLE + 1
        first += (seed + node) % step
    shared = 0
    for entry in range(first, graph.starts[other + 1], step):
        neighbour = graph.neighbours[np.uint32(entry)]
        shared += marks[np.uint32(neighbour & mask)] == neighbour
    # Each of the two is in its own neighbourhood, and in the other's.
    return min((shared * step + 2) / (min(own, count) + 1), 1.0)


@subroutine
def _admit(
    graph: Graph, search: _Search, totals: Any, slot: int, source_count: int, seed: int
) -> None:
    """Make a node a member. It pulls on its neighbours by the root of the pull that brought it."""
    node, mask = search.nodes[slot], len(search.marks) - 1
    row = range(graph.starts[node], graph.starts[node + 1])
    totals.size += 1
    totals.entries += _edge_count(graph, node)
    totals.inside += search.ties[slot]
    search.ranks[slot] = totals.size
    force = math.sqrt(search.pulls[slot])
    for entry in row:
        search.marks[graph.neighbours[entry] & mask] = graph.neighbours[entry]
    for entry in row:
        other = graph.neighbours[entry]
        strength = graph.weights[entry] * _similarity(graph, search.marks, node, other, seed)
        totals.volume += strength
        cell = _cell(search, other)
        if search.table[cell] == _NOBODY:
            search.table[cell], search.nodes[totals.met] = totals.met, other
            totals.met += 1
        slot = search.table[cell]
        if search.ranks[slot]:
            totals.inside += strength
            totals.inner_edges += 1
            continue
        search.ties[slot] += strength
        if slot >= source_count:
            # Dividing by the whole degree would draw in strangers that have few edges.
            inertia = graph.degrees[other] / math.sqrt(_edge_count(graph, other))
            search.pulls[slot] += force * strength / inertia
            totals.queued = push(search.queue, totals.queued, search.pulls[slot], slot)
    for entry in row:
        search.marks[graph.neighbours[entry] & mask] = _NOBODY


@subroutine
def _judge(totals: Any, share: float) -> None:
    """Compare the members, who have this `share` of the graph's edges, with the best set so far."""
    # Dividing by the rest's share keeps a set from looking good only for being most of the graph.
    conductance = (1.0 - totals.inside / totals.volume) / (1.0 - share)
    cycles = max(totals.inner_edges - totals.size + 1, 0)
    score = conductance + _TREE_PENALTY / (1 + cycles / max(totals.size - 1, 1)) ** 3
    growth = totals.size / max(totals.best_size, 1)
    is_better = score + _PRICE * math.log(growth) < totals.best_score
    has_lapsed = totals.entries > _LOOK_AHEAD * totals.best_entries and not totals.is_confirmed
    if is_better or has_lapsed or not totals.best_size:
        totals.best_size, totals.best_entries = totals.size, totals.entries
        totals.best_conductance, totals.best_score = conductance, score
        totals.is_confirmed = conductance < _WEAK
    elif conductance > totals.best_conductance + _RISE:
        totals.is_confirmed = True


@kernel
def _grow(graph: Graph, search: _Search, record: Array, source_count: int, seed: int) -> int:
    """Admit nodes for a while. Return the room that the queue needs next, or 0 at the end."""
    totals = record[0]
    pause = totals.entries + _ENTRIES_PER_CALL
    while totals.queued:
        slot = search.queue.items[0]
        if search.ranks[slot]:
            totals.queued = drop_top(search.queue, totals.queued)
            continue
        entries = totals.entries + _edge_count(graph, search.nodes[slot])
        if totals.is_confirmed and entries > max(_LOOK_AHEAD * totals.best_entries, _LEAST_ENTRIES):
            break
        if source_count + entries >= len(search.queue.keys) or totals.entries > pause:
            return source_count + entries
        totals.queued = drop_top(search.queue, totals.queued)
        _admit(graph, search, totals, slot, source_count, seed)
        if totals.size >= source_count and 0 < entries < _MOST_OF_GRAPH * len(graph.neighbours):
            _judge(totals, entries / len(graph.neighbours))
    return 0
