"""Adding up a node's edge weights by its neighbours' labels: the inner loop of most kernels."""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.record import INDEX, Floats, Graph, Indices
from nx_spectralcut.runtime.kernel import subroutine
from nx_spectralcut.runtime.prefetch import expect_short_loops, prefetch

# Nodes whose numbers differ by more than this are unlikely to be in the cache together.
_NEAR = 2**18


class Tally(NamedTuple):
    """Scratch space. Whoever reads `weights` sets them back to zero."""

    weights: Floats  # By label.
    labels: Indices  # The labels with a weight, in the order first met.


def empty_tally(label_count: int) -> Tally:
    return Tally(np.zeros(label_count), np.empty(label_count + 1, INDEX))


@subroutine
def tally_neighbours(graph: Graph, node: int, labels: Indices, tally: Tally, found: int) -> int:
    """Add `node`'s edges to a tally that holds `found` labels, and return its new count."""
    expect_short_loops()
    for entry in range(graph.starts[node], graph.starts[node + 1]):
        label = labels[graph.neighbours[entry]]
        # Writing first and counting afterwards avoids a branch that cannot be predicted.
        tally.labels[np.uint32(found)] = label
        found += tally.weights[label] == 0.0
        tally.weights[label] += graph.weights[entry]
    return found


@subroutine
def is_scattered(graph: Graph, node: int) -> bool:
    """Whether `node`'s neighbours seem too far away in memory to be in the cache."""
    first = graph.starts[node]
    return first < graph.starts[node + 1] and abs(node - int(graph.neighbours[first])) > _NEAR


@subroutine
def prefetch_row(graph: Graph, node: int) -> None:
    """The first of three stages, each some nodes ahead, that hide a tally's waits for memory."""
    for offset in (0, 8, 16):
        prefetch(graph.neighbours, graph.starts[node] + offset)
        prefetch(graph.weights, graph.starts[node] + offset)


@subroutine
def prefetch_labels(graph: Graph, node: int, labels: Indices) -> None:
    expect_short_loops()
    for entry in range(graph.starts[node], graph.starts[node + 1]):
        prefetch(labels, graph.neighbours[entry])


@subroutine
def prefetch_by_label(graph: Graph, node: int, labels: Indices, values: Floats) -> None:
    expect_short_loops()
    for entry in range(graph.starts[node], graph.starts[node + 1]):
        prefetch(values, labels[graph.neighbours[entry]])
