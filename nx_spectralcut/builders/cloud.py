"""Points with their kernel widths: the graph among them, and their weights to new points."""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import networkx as nx
import numpy as np

from nx_spectralcut.api.arguments import check_count
from nx_spectralcut.builders.checks import check_positive
from nx_spectralcut.builders.copies import distinct, exact_originals, near_originals
from nx_spectralcut.builders.neighbours import (
    Neighbours,
    nearest_neighbours,
    nearest_to,
    without_self,
)
from nx_spectralcut.builders.space import Space, fit_space
from nx_spectralcut.graph.record import Array, Floats
from nx_spectralcut.graph.validation import MAX_COUNT, check_size
from nx_spectralcut.runtime.blas import single_threaded_blas
from nx_spectralcut.runtime.memory import require_memory

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Zelnik-Manor and Perona take a point's own scale from its seventh neighbour. With more than ten
# neighbours the scale must widen too, or the extra ones would weigh almost nothing.
_SCALE_NEIGHBOUR, _SCALE_SHARE = 7, 0.7
# A self-tuned weight is at least this, so that an outlier stays joined to its neighbours.
_LEAST_WEIGHT = 1e-8
_BYTES_PER_NEIGHBOUR, _BYTES_PER_PAIR = 80, 13
_BLOCK_ROWS = 32


class Cloud(NamedTuple):
    space: Space
    width: float | None  # Of every point, or None if each has its own.
    points: Floats  # Without exact copies,
    rows: Array  # and where they stood in the input.
    widths: Floats  # For each row of the input,
    groups: Array  # and a number that it shares with its copies, exact or near.


def connect(
    points: Any,
    n_neighbors: int | None,
    scale: float | None,
    metric: str,
    rng: np.random.Generator | None,
) -> tuple["csr_array", Cloud]:
    """The graph of `graph_from_points`, and its cloud. With `rng`, neighbours are approximate."""
    if n_neighbors is not None:
        n_neighbors = check_count("n_neighbors", n_neighbors, 1, MAX_COUNT)
    if scale is not None:
        scale = check_positive("scale", scale)
    space, points = fit_space(points, metric)
    rows, places = distinct(exact_originals(points))
    size, count = len(points), min(n_neighbors or _SCALE_NEIGHBOUR, len(rows) - 1)
    _require_room(size, None if n_neighbors is None else count)
    with np.errstate(under="ignore", over="ignore"):
        width = None if scale is None else float(np.ldexp(math.sqrt(2) * scale, -space.exponent))
        unique = points if len(rows) == size else points.take(rows, axis=0)
        if n_neighbors is None and width is not None:
            groups, widths = places, np.full(len(rows), width)
        else:
            kept, clumps, near = _neighbours_between_clumps(unique, count, width, rng)
            groups = clumps[places]
            widths = _widths(near.squares, width)
        if n_neighbors is None:
            graph = _all_pairs(points, widths[groups], width)
        else:
            graph = _near_pairs(near, widths, width, rows[kept], groups)
    graph.eliminate_zeros()
    if size > 1 and 2 * (stranded := np.count_nonzero(np.diff(graph.indptr) == 0)) > size:
        raise nx.NetworkXError(
            f"at scale {scale:g}, every weight of {stranded:,} of the {size:,} points "
            "underflows to zero; use a wider kernel, or the self-tuned default"
        )
    return graph, Cloud(space, width, unique, rows, widths[groups], groups)


def attach(cloud: Cloud, points: Any, n_neighbors: int) -> "csr_array":
    """For each new point, its weights to the nearest rows of the cloud, over the largest of them.

    A point that is in the cloud is joined to itself alone.
    """
    count = min(check_count("n_neighbors", n_neighbors, 1, MAX_COUNT), len(cloud.points))
    with np.errstate(under="ignore", over="ignore"):
        squares, nearest = nearest_to(cloud.space.place(points), cloud.points, count)
        rows = cloud.rows[nearest]
        products = _widths(squares, cloud.width)[:, None] * cloud.widths[rows]
        exponents = np.minimum(_exponents(squares, products), np.finfo(float).max)
        weights = np.exp(exponents.min(axis=1, keepdims=True) - exponents)
    weights[squares[:, 0] == 0, 1:] = 0.0
    return _arcs(weights, rows, len(cloud.groups))


def _require_room(size: int, count: int | None) -> None:
    if count is None:
        purpose = f"all pairs of {size:,} points"
        require_memory(_BYTES_PER_PAIR * size**2, purpose, "give n_neighbors")
        check_size(size, size**2)
    else:
        purpose = f"{count:,} neighbours for each of {size:,} points"
        require_memory(_BYTES_PER_NEIGHBOUR * size * count, purpose, "lower n_neighbors")
        check_size(size, 2 * size * (count + 1))


def _neighbours_between_clumps(
    points: Floats, count: int, width: float | None, rng: np.random.Generator | None
) -> tuple[Array, Array, Neighbours]:
    """One row for each clump of near copies, each point's clump, and the clumps' neighbours."""
    near = nearest_neighbours(points, count, rng)
    closest = Neighbours(near.squares[:, :_SCALE_NEIGHBOUR], near.rows[:, :_SCALE_NEIGHBOUR])
    kept, clumps = distinct(near_originals(points, closest, width))
    if len(kept) < len(points):
        points, count = points.take(kept, axis=0), min(count, len(kept) - 1)
        squares, rows = near.squares[kept, :count], near.rows[kept, :count]
        stale = np.flatnonzero((kept[clumps[rows]] != rows).any(axis=1))
        near = Neighbours(squares, clumps[rows])
        if len(stale):
            found = without_self(nearest_to(points[stale], points, count + 1), stale)
            near.squares[stale], near.rows[stale] = found
    return kept, clumps, near


def _widths(squares: Floats, width: float | None) -> Floats:
    """Each point's scale: `width`, or its own, from the squared distances to its neighbours."""
    if width is None:
        rank = max(_SCALE_NEIGHBOUR, round(_SCALE_SHARE * squares.shape[1]))
        return np.sqrt(squares[:, :rank].max(axis=1, initial=0.0))
    return np.full(len(squares), width)


def _near_pairs(
    near: Neighbours, widths: Floats, width: float | None, firsts: Array, groups: Array
) -> "csr_array":
    weights, neighbours = near
    _to_weights(weights, widths[:, None] * widths.take(neighbours), width)
    if len(firsts) < len(groups):
        # A copy is joined to its original, and to the original's neighbours.
        is_copy = firsts[groups] != np.arange(len(groups))
        weights = np.column_stack([weights[groups], is_copy])
        neighbours = firsts[np.column_stack([neighbours[groups], groups])]
    arcs = _arcs(weights, neighbours, len(groups))
    arcs.sort_indices()
    return arcs.maximum(arcs.T)


def _all_pairs(points: Floats, widths: Floats, width: float | None) -> "csr_array":
    size = len(points)
    # Centred, so that the squared norms do not swamp the distances.
    points = points - np.median(points[:: 1 + size // 100], axis=0)
    with single_threaded_blas():
        weights = points @ points.T
    norms = weights.diagonal().copy()
    for first in range(0, size, _BLOCK_ROWS):
        rows = slice(first, first + _BLOCK_ROWS)
        squares = weights[rows]
        squares *= -2
        squares += norms[rows, None] + norms
        _to_weights(squares, widths[rows, None] * widths, width)
    np.fill_diagonal(weights, 0)
    return _arcs(weights, np.tile(np.arange(size, dtype=np.int32), size), size)


def _arcs(weights: Floats, columns: Array, column_count: int) -> "csr_array":
    from scipy.sparse import csr_array

    starts = np.arange(len(weights) + 1) * weights.shape[1]
    starts = starts.astype(np.int32 if weights.size < 2**31 else np.int64)
    return csr_array((weights.ravel(), columns.ravel(), starts), (len(weights), column_count))


def _exponents(squares: Floats, products: Floats, out: Floats | None = None) -> Floats:
    return np.divide(squares, np.maximum(products, np.finfo(float).tiny), out=out)


def _to_weights(squares: Floats, products: Floats, width: float | None) -> None:
    """Turn squared distances into weights in place, given the `products` of both ends' scales."""
    np.negative(_exponents(squares, products, out=squares), out=squares)
    np.exp(squares, out=squares)
    np.clip(squares, _LEAST_WEIGHT if width is None else 0.0, 1.0, out=squares)
