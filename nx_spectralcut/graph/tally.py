"""Adding up a node's edge weights by its neighbours' labels: the inner loop of most kernels."""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.record import INDEX, Floats, Graph, Indices
from nx_spectralcut.runtime.kernel import subroutine


class Tally(NamedTuple):
    """Scratch space. Whoever reads `weights` sets them back to zero."""

    weights: Floats  # By label.
    labels: Indices  # The labels with a weight, in the order first met.


def empty_tally(label_count: int) -> Tally:
    return Tally(np.zeros(label_count), np.empty(label_count + 1, INDEX))


@subroutine
def tally_neighbours(graph: Graph, node: int, labels: Indices, tally: Tally, found: int) -> int:
    """Add `node`'s edges to a tally that holds `found` labels, and return its new count."""
    for entry in range(graph.starts[node], graph.starts[node + 1]):
        label = labels[graph.neighbours[entry]]
        # Writing first and counting afterwards avoids a branch that cannot be predicted.
        tally.labels[np.uint32(found)] = label
        found += tally.weights[label] == 0.0
        tally.weights[label] += graph.weights[entry]
    return found
