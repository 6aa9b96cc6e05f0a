"""Nodes as points, whose coordinates are eigenvectors."""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.record import Array, Floats, Graph, Indices
from nx_spectralcut.runtime.kernel import kernel, subroutine
from nx_spectralcut.runtime.lanes import WIDTH, load, store, zeros_like
from nx_spectralcut.runtime.threads import checkpoint

# Squared distances must stay within single precision.
_FURTHEST = 1e15
_SMOOTHING_STEPS = 6


class Coordinates(NamedTuple):
    rows: Array  # In single precision, `WIDTH` coordinates each.
    rows_per_node: int

    def squared_distances(self, ones: Indices, others: Indices) -> Floats:
        distances = np.empty(len(ones))
        _measure(self, ones, others, np.empty((1, WIDTH), np.float32), distances)
        return distances

    def smoothed(self, graph: Graph) -> "Coordinates":
        """After some steps of a lazy random walk, which level the bumps that would trap a climb."""
        halves = graph.weights / (2 * graph.degrees[graph.rows()])
        step = graph._replace(weights=halves).matrix().astype(np.float32)
        points = self.rows.reshape(graph.node_count, -1)
        for _ in range(_SMOOTHING_STEPS):
            checkpoint()
            points = points / 2 + step @ points
        return self._replace(rows=points.reshape(-1, WIDTH))


def embed(vectors: Floats, scales: Floats) -> Coordinates:
    """The rows of `vectors`, with each column multiplied by its scale."""
    rows_per_node = -(-len(scales) // WIDTH)
    points = np.zeros((len(vectors), rows_per_node * WIDTH), np.float32)
    scaled = vectors * scales
    points[:, : len(scales)] = scaled.clip(-_FURTHEST, _FURTHEST, out=scaled)
    return Coordinates(points.reshape(-1, WIDTH), rows_per_node)


@subroutine
def inner_product(
    embedding: Coordinates, tail: int, head: int, start: int, end: int, scratch: Array
) -> float:
    """That of the step from `tail` to `head` with the step from `start` to `end`."""
    rows, count, products = embedding.rows, embedding.rows_per_node, zeros_like(scratch)
    for row in range(count):
        step = load(rows, head * count + row) - load(rows, tail * count + row)
        products += step * (load(rows, end * count + row) - load(rows, start * count + row))
    store(scratch, 0, products)
    total = 0.0
    for lane in range(WIDTH):
        total += scratch[0, lane]
    return total


@kernel
def _measure(
    embedding: Coordinates, ones: Indices, others: Indices, scratch: Array, distances: Floats
) -> None:
    for pair in range(len(distances)):
        one, other = ones[pair], others[pair]
        distances[pair] = inner_product(embedding, one, other, one, other, scratch)
