"""The nodes that have volume: the only ones on which cuts and eigenvectors are defined."""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.labels import looked_up
from nx_spectralcut.graph.record import Array, Graph


class Support(NamedTuple):
    graph: Graph  # Without the isolated nodes.
    present: Array  # For each node of the whole graph, whether it is here.

    @property
    def is_whole(self) -> bool:
        return self.graph.node_count == len(self.present)

    def spread(self, values: Array, fill: float) -> Array:
        """Rows for the whole graph, with `fill` at the isolated nodes."""
        if self.is_whole:
            return values
        spread = np.full((len(self.present), *values.shape[1:]), fill, values.dtype)
        spread[self.present] = values
        return spread


def support(graph: Graph) -> Support:
    present = graph.volumes > 0
    if present.all():
        return Support(graph, present)
    # Isolated nodes have no entries, so only the numbering changes.
    numbers = (np.cumsum(present) - 1).astype(graph.neighbours.dtype)
    inner = Graph(
        graph.starts[np.append(present, True)],
        looked_up(numbers, graph.neighbours),
        graph.weights,
        *graph.of_nodes(present),
    )
    return Support(inner, present)
