"""How well each part holds together, and how firmly each node sits in its part."""

import numpy as np

from nx_spectralcut.graph.components import connected_components
from nx_spectralcut.graph.labels import indicators
from nx_spectralcut.graph.record import Array, Floats, Graph, Indices, from_rows, row_sums


def within_parts(graph: Graph, labels: Indices) -> Graph:
    """The same nodes, with only the edges that stay in a part. Self-loops are dropped."""
    stays = labels.take(graph.neighbours) == labels.repeat(np.diff(graph.starts))
    kept = np.flatnonzero(stays)
    starts = np.searchsorted(kept, graph.starts)
    return from_rows(starts, graph.neighbours.take(kept), graph.weights.take(kept), None)


def piece_counts(inner: Graph, labels: Indices) -> Array:
    """The number of components in each part, given the graph `within_parts`."""
    count, pieces = connected_components(inner)
    owners = np.empty(count, np.intp)
    owners[pieces] = labels
    return np.bincount(owners)


def densities(inner: Graph, labels: Indices, sides: Array | None) -> Floats:
    """The share of each part's possible edges that exist. With `sides`, those must cross."""
    sizes = np.bincount(labels).astype(float)
    if sides is None:
        possible = sizes * (sizes - 1) / 2
    else:
        second = np.bincount(labels, sides)
        possible = second * (sizes - second)
    return shares(np.bincount(labels, np.diff(inner.starts)) / 2, possible)


def conductances(cuts: Floats, volumes: Floats) -> Floats:
    """Each part's cut over its own volume or that of the rest, whichever is less."""
    rest = volumes.sum() - volumes
    if len(volumes):  # Subtraction would lose a rest that is tiny beside this part.
        rest[volumes.argmax()] = np.delete(volumes, volumes.argmax()).sum()
    return shares(cuts, np.minimum(volumes, rest))


def participations(graph: Graph, labels: Indices) -> Floats:
    """The chance that two of a node's edges, drawn by weight, lead to different parts."""
    by_part = graph.matrix() @ indicators(labels, int(labels.max(initial=0)) + 1)
    totals = row_sums(by_part.indptr, by_part.data)
    chances = by_part.data / totals.repeat(np.diff(by_part.indptr))
    return row_sums(by_part.indptr, chances * (1 - chances))


def leading_members(graph: Graph, inner: Graph, labels: Indices, count: int) -> list[list[int]]:
    """Up to `count` nodes of each part, by falling weight inside it, and then by degree."""
    order, sizes = np.lexsort((-graph.degrees, -inner.degrees, labels)), np.bincount(labels)
    starts = np.cumsum(sizes) - sizes
    stops = starts + np.minimum(sizes, count)
    return [order[start:stop].tolist() for start, stop in zip(starts, stops, strict=True)]


def shares(amounts: Array, wholes: Array) -> Floats:
    """Each amount over its whole, and 0 where that is 0."""
    return np.divide(amounts, wholes, out=np.zeros(len(amounts)), where=wholes > 0)
