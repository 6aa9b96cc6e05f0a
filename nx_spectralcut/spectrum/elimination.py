"""Gaussian elimination of a Laplacian, for graphs with small separators such as roads and trees.

Eliminating a node joins its neighbours by new edges, and leaves another Laplacian. Pivots are
sums of weights, so nothing cancels. SciPy's SuperLU takes several times as long on these graphs,
and cannot be stopped when one turns out to fill in.
"""

from typing import Any, NamedTuple

import numpy as np

from nx_spectralcut.graph.record import INDEX, Array, Floats, Graph, Indices
from nx_spectralcut.runtime.kernel import kernel, subroutine
from nx_spectralcut.runtime.threads import checkpoint

# Each elimination reads its neighbours' rows, so their mean length must be small.
_MOST_NEIGHBOUR_DEGREE = 12
# Nodes of at most this degree go at little cost. What is left then tells whether to go on.
_FIRST_DEGREE = 4
# With small separators, the work to come is about the remaining entries to the power 1.5.
_MOST_WORK_PER_NODE = 1400
# Room for rows and for the factor, per entry of the graph. Unwritten pages cost nothing.
_ROOM, _SPARE_ROOM = 6, 2**18
_STEPS_PER_CALL = 2**17
_END = -1


class Factor(NamedTuple):
    """In step i, node order[i] passes shares[starts[i]:starts[i + 1]] on to those `heirs`."""

    order: Indices
    pivots: Floats
    starts: Indices
    heirs: Indices
    shares: Floats


class _Rows(NamedTuple):
    """The graph that is left. A row that outgrows its room moves to the end of the arrays."""

    starts: Indices
    lengths: Indices
    rooms: Indices
    neighbours: Indices
    weights: Floats
    leaks: Floats
    slots: Array  # Scratch: each node's place among the current heirs,
    is_joined: Array  # and for each place, whether the current row already has it.


class _Queue(NamedTuple):
    """A doubly linked list of the nodes of each degree."""

    heads: Array
    before: Array
    after: Array


def factorise(graph: Graph, leaks: Floats) -> Factor | None:
    """Eliminate L + diag(`leaks`), lowest degree first. None if iteration would be quicker."""
    count, lengths = graph.node_count, np.diff(graph.starts)
    if np.square(lengths, dtype=float).sum() > _MOST_NEIGHBOUR_DEGREE * graph.entry_count:
        return None
    used, room = graph.entry_count, _ROOM * graph.entry_count + _SPARE_ROOM
    rows = _Rows(
        *(graph.starts[:-1].copy(), lengths, lengths.copy()),
        *(np.empty(room, INDEX), np.empty(room), leaks.copy()),
        *(np.full(count, _END, np.int32), np.zeros(count, bool)),
    )
    rows.neighbours[:used], rows.weights[:used] = graph.neighbours, graph.weights
    queue = _Queue(*np.full((3, count), _END, np.int32))
    _enqueue_all(queue, lengths)
    factor = Factor(
        *(np.empty(count, INDEX), np.empty(count), np.zeros(count + 1, INDEX)),
        *(np.empty(room, INDEX), np.empty(room)),
    )
    step, degree = 0, _FIRST_DEGREE
    while step < count:
        checkpoint()
        stop = min(step + _STEPS_PER_CALL * _FIRST_DEGREE // degree, count)
        step, used = _eliminate(rows, queue, factor, step, stop, degree, used)
        if used > room:
            return None
        if step < stop:
            if float(rows.lengths.sum()) ** 1.5 > _MOST_WORK_PER_NODE * count:
                return None
            degree *= 2
    return factor


@subroutine
def _enqueue(queue: _Queue, node: int, degree: int) -> None:
    head = queue.heads[degree]
    queue.before[node], queue.after[node], queue.heads[degree] = _END, head, node
    if head != _END:
        queue.before[head] = node


@subroutine
def _dequeue(queue: _Queue, node: int, degree: int) -> None:
    before, after = queue.before[node], queue.after[node]
    if before == _END:
        queue.heads[degree] = after
    else:
        queue.after[before] = after
    if after != _END:
        queue.before[after] = before


@kernel
def _enqueue_all(queue: _Queue, degrees: Indices) -> None:
    for node in range(len(degrees)):
        _enqueue(queue, node, degrees[node])


@kernel
def _eliminate(
    rows: _Rows, queue: _Queue, factor: Factor, step: int, stop: int, most_degree: int, used: int
) -> tuple[int, int]:
    """Take steps while degrees are low. Return the next step, and the room used or wanted."""
    degree = 0
    while step < stop:
        while queue.heads[degree] == _END:
            degree += 1
        if degree > most_degree:
            break
        node, first = queue.heads[degree], factor.starts[step]
        _dequeue(queue, node, degree)
        if first + degree > len(factor.heirs):
            return step, first + degree
        heirs, shares = factor.heirs[first : first + degree], factor.shares[first : first + degree]
        pivot, own = rows.leaks[node], rows.starts[node]
        for slot in range(degree):
            pivot += rows.weights[own + slot]
        for slot in range(degree):
            heirs[slot], shares[slot] = (
                rows.neighbours[own + slot],
                rows.weights[own + slot] / pivot,
            )
            rows.slots[heirs[slot]] = slot
        for slot in range(degree):
            heir = heirs[slot]
            _dequeue(queue, heir, rows.lengths[heir])
            used = _inherit(rows, heir, node, rows.weights[own + slot], heirs, shares, used)
            if used > len(rows.weights):
                return step, used
            rows.leaks[heir] += shares[slot] * rows.leaks[node]
            _enqueue(queue, heir, rows.lengths[heir])
        for slot in range(degree):
            rows.slots[heirs[slot]] = _END
        rows.lengths[node], factor.order[step], factor.pivots[step] = 0, node, pivot
        step += 1
        factor.starts[step] = first + degree
        # No neighbour has lost more than the one edge.
        degree -= degree > 0
    return step, used


@subroutine
def _inherit(
    rows: _Rows, heir: int, node: int, weight: float, heirs: Indices, shares: Floats, used: int
) -> int:
    """Replace `heir`'s edge to `node` by edges to the other heirs. Return the room used."""
    start, one = np.uint64(rows.starts[heir]), np.uint64(1)
    end, length = start + rows.lengths[heir], rows.lengths[heir] + len(heirs) - 2
    gone: Any = start
    for entry in range(start, end):
        slot = rows.slots[rows.neighbours[entry]]
        if slot != _END:
            rows.weights[entry] += weight * shares[np.uint32(slot)]
            rows.is_joined[np.uint32(slot)] = True
            length -= 1
        elif rows.neighbours[entry] == node:
            gone = entry
    end -= one
    rows.neighbours[gone], rows.weights[gone] = rows.neighbours[end], rows.weights[end]
    if length > rows.rooms[heir]:
        moved, used = np.uint64(used), used + 2 * length
        if used > len(rows.weights):
            return used
        rows.starts[heir], rows.rooms[heir] = moved, 2 * length
        for entry in range(start, end):
            rows.neighbours[moved], rows.weights[moved] = (
                rows.neighbours[entry],
                rows.weights[entry],
            )
            moved += one
        end = moved
    for place in range(len(heirs)):
        if not rows.is_joined[place] and heirs[place] != heir:
            rows.neighbours[end], rows.weights[end] = heirs[place], weight * shares[place]
            end += one
        rows.is_joined[place] = False
    rows.lengths[heir] = length
    return used
