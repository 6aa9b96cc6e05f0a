"""Random relatives of a graph: with its edges swapped, or with its weights resampled."""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.record import INDEX, Array, Floats, Graph, Indices, square_matrix
from nx_spectralcut.runtime.kernel import kernel, subroutine
from nx_spectralcut.runtime.threads import checkpoint

_SWAPS_PER_CALL = 2**16


class Wiring(NamedTuple):
    """A graph's entries, each linked to the same edge's other one. Rows need not be sorted."""

    starts: Indices
    rows: Indices
    neighbours: Indices
    twins: Indices
    sides: Array  # Of each node; all alike unless the graph is bipartite.

    def on_both_entries(self, values: Floats) -> Floats:
        """A value for each entry, from one for each edge."""
        firsts, spread = np.flatnonzero(self.rows < self.neighbours), np.empty(len(self.rows))
        spread[firsts] = spread[self.twins[firsts]] = values
        return spread


def wiring_of(graph: Graph, sides: Array | None) -> Wiring:
    """`graph` has sorted rows, as a user's has."""
    entries = np.arange(graph.entry_count, dtype=INDEX)
    twins = square_matrix(graph.starts, graph.neighbours, entries).tocsc().data
    sides = np.zeros(graph.node_count, bool) if sides is None else sides
    return Wiring(graph.starts, graph.rows(), graph.neighbours, twins, sides)


def rewired(wiring: Wiring, rng: np.random.Generator) -> Wiring:
    """The same degrees and sides, after two tries for each edge to swap its end with another's.

    A swap is as likely as its reverse, so this favours no graph that has these degrees.
    """
    wiring = wiring._replace(neighbours=wiring.neighbours.copy(), twins=wiring.twins.copy())
    count, nodes = len(wiring.rows), len(wiring.sides)
    # Where most pairs are joined, most tries fail, and slowly.
    tries = min(count, 8 * (nodes * (nodes - 1) - count))
    for left in range(tries, 0, -_SWAPS_PER_CALL):
        checkpoint()
        _swap(wiring, rng.integers(count, size=(min(left, _SWAPS_PER_CALL), 2), dtype=INDEX))
    return wiring


def with_shuffled_weights(graph: Graph, wiring: Wiring, rng: np.random.Generator) -> Graph:
    """The weights of `graph`, dealt at random to the edges of `wiring`."""
    weights = graph.weights
    if weights.min() < weights.max():
        weights = wiring.on_both_entries(rng.permutation(weights[wiring.rows < graph.neighbours]))
    # The order of a row breaks ties, so it must not tell these graphs from the user's.
    matrix = square_matrix(graph.starts, wiring.neighbours, weights).tocsc()
    return graph._replace(neighbours=matrix.indices.astype(INDEX)).reweighted(matrix.data)


@subroutine
def _can_join(wiring: Wiring, node: int, other: int) -> bool:
    starts = wiring.starts
    if starts[node + 1] - starts[node] > starts[other + 1] - starts[other]:
        node, other = other, node
    links = 0
    for entry in range(starts[node], starts[node + 1]):
        links += wiring.neighbours[entry] == other
    return node != other and not links


@subroutine
def _join(wiring: Wiring, entry: int, twin: int) -> None:
    wiring.twins[entry], wiring.neighbours[entry] = twin, wiring.rows[twin]
    wiring.twins[twin], wiring.neighbours[twin] = entry, wiring.rows[entry]


@kernel
def _swap(wiring: Wiring, pairs: Indices) -> None:
    """Let each pair of entries exchange their neighbours, unless that makes a loop or a repeat."""
    rows, neighbours, twins = wiring.rows, wiring.neighbours, wiring.twins
    for pair in range(len(pairs)):
        first, second = pairs[pair, 0], pairs[pair, 1]
        if wiring.sides[rows[first]] != wiring.sides[rows[second]]:
            second = twins[second]
        if _can_join(wiring, rows[first], neighbours[second]) and _can_join(
            wiring, rows[second], neighbours[first]
        ):
            first_twin, second_twin = twins[first], twins[second]
            _join(wiring, first, second_twin)
            _join(wiring, second, first_twin)
