"""Points and their nearest centres: the step that k-means, Yu-Shi and QR rounding all repeat."""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.record import INDEX, Array, Floats, Indices
from nx_spectralcut.runtime.kernel import kernel
from nx_spectralcut.runtime.lanes import WIDTH, load, store, zeros_like
from nx_spectralcut.runtime.threads import map_parallel
from nx_spectralcut.spectrum.panels import row_ranges, write_columns, zero_block


class Assignment(NamedTuple):
    labels: Indices
    distances: Array  # Squared, from each point to its centre.
    sums: Floats  # Of each centre's weighted points; the last column holds their weight.


def as_points(rows: Floats, *, unit_length: bool = False) -> Array:
    """Single-precision points, scaled all alike or else each to length 1."""
    points = np.empty(rows.shape, np.float32)
    if unit_length:
        lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
        return np.divide(rows, np.where(lengths > 0, lengths, 1.0)[:, None], out=points)
    return np.divide(rows, max(rows.max(), -rows.min()), out=points)


def assign(points: Array, centres: Array, weights: Floats) -> Assignment:
    """Give each point to its nearest centre."""
    count, dimension = centres.shape
    panels = zero_block(-(-count // WIDTH), dimension, np.float32)
    write_columns(panels, centres.T)
    labels, distances = np.empty(len(points), INDEX), np.empty(len(points), np.float32)

    def partial(rows: tuple[int, int]) -> Floats:
        result = Assignment(labels, distances, np.zeros((count, dimension + 1)))
        _assign_rows(
            points, weights, panels, np.empty((len(panels), WIDTH), np.float32), result, *rows
        )
        return result.sums

    # A scalar step here costs about as much as a step on eight lanes there.
    ranges = row_ranges(len(points), WIDTH * (len(panels) * dimension + count))
    return Assignment(labels, distances, np.sum(map_parallel(partial, ranges), axis=0))


def pivot_rows(points: Array, count: int) -> list[int]:
    """The pivots of a QR of ``points.T``: each is furthest from the span of those before."""
    remaining = np.einsum("ij,ij->i", points, points)
    axes, pivots = np.zeros((count, points.shape[1]), points.dtype), []
    for axis in axes:
        pivots.append(int(remaining.argmax()))
        novel = points[pivots[-1]] - axes.T @ (axes @ points[pivots[-1]])
        axis[:] = novel / (np.sqrt(novel @ novel) or 1.0)
        remaining -= np.square(points @ axis)
        remaining[pivots[-1]] = -np.inf
    return pivots


@kernel
def _assign_rows(
    points: Array,
    weights: Floats,
    panels: Array,
    squares: Array,
    result: Assignment,
    first: int,
    stop: int,
) -> None:
    dimension = points.shape[1]
    for row in range(first, stop):
        point = points[row]
        for panel in range(len(panels)):
            total = zeros_like(panels)
            for axis in range(dimension):
                offset = load(panels[panel], axis) - point[axis]
                total += offset * offset
            store(squares, panel, total)
        best, least = 0, squares[0, 0]
        for centre in range(len(result.sums)):
            if squares[centre // WIDTH, centre % WIDTH] < least:
                best, least = centre, squares[centre // WIDTH, centre % WIDTH]
        result.labels[row], result.distances[row] = best, least
        sums = result.sums[best]
        for axis in range(dimension):
            sums[axis] += weights[row] * point[axis]
        sums[dimension] += weights[row]
