"""Similarity graphs of points."""

import math
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np

from nx_spectralcut.api.arguments import check_count
from nx_spectralcut.builders.checks import check_positive, finite_array, normalise
from nx_spectralcut.builders.neighbours import nearest_neighbours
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
_BYTES_PER_COORDINATE, _BYTES_PER_NEIGHBOUR, _BYTES_PER_PAIR = 32, 80, 13
_BLOCK_ROWS = 32


def graph_from_points(
    points: Any, *, n_neighbors: int | None = 10, scale: float | None = None
) -> "csr_array":
    """Join each point to its nearest neighbours, with weights that fall with distance.

    By default, points at Euclidean distance ``d`` get the weight ``exp(-d**2 / (s_i * s_j))``,
    and at least 1e-8, where a point's own scale ``s_i`` is the distance to its seventh neighbour
    (with over ten neighbours, to the one 70% of the way along them).
    That needs no tuning, ignores the data's units, and suits clusters of different densities.

    Parameters
    ----------
    points : array_like or SciPy sparse matrix
        A row for each point. A flat array holds points on a line. Sparse rows are made dense.
    n_neighbors : int or None
        Two points are joined if either is among this many nearest to the other. None joins all
        pairs, which takes memory in proportion to the square of their number. Copies of a point
        count as one neighbour, and are joined to the first of them with weight 1.
    scale : float, optional
        One width for all points: the weights are then ``exp(-d**2 / (2 * scale**2))``.

    Returns
    -------
    scipy.sparse.csr_array
        Symmetric, with no self-loops.

    Raises
    ------
    NetworkXError
        If `scale` is so small that most points are left without an edge.

    Examples
    --------
    >>> from nx_spectralcut import graph_from_points, multiway_ncut
    >>> points = [[0, 0], [0, 1], [1, 0], [1, 1], [8, 8], [8, 9], [9, 8]]
    >>> multiway_ncut(graph_from_points(points, n_neighbors=2), 2)
    array([0, 0, 0, 0, 1, 1, 1])
    """
    from scipy.sparse import csr_array

    if n_neighbors is not None:
        n_neighbors = check_count("n_neighbors", n_neighbors, 1, MAX_COUNT)
    if scale is not None:
        scale = check_positive("scale", scale)
    points = _as_rows(points)
    if len(points) == 1:
        return csr_array((1, 1))
    with np.errstate(under="ignore", over="ignore"):
        exponent = normalise(points)
        width = None if scale is None else float(np.ldexp(math.sqrt(2) * scale, -exponent))
        graph = (
            _all_pairs(points, width) if n_neighbors is None else _near(points, n_neighbors, width)
        )
    graph.eliminate_zeros()
    if 2 * (stranded := np.count_nonzero(np.diff(graph.indptr) == 0)) > len(points):
        raise nx.NetworkXError(
            f"at scale {scale:g}, every weight of {stranded:,} of the {len(points):,} points "
            "underflows to zero; use a wider kernel, or the self-tuned default"
        )
    return graph


def _as_rows(points: Any) -> Floats:
    from scipy.sparse import issparse

    if issparse(points):
        size = _BYTES_PER_COORDINATE * math.prod(points.shape)
        require_memory(size, f"dense points of shape {points.shape}", "reduce their dimension")
        points = points.toarray()
    rows = finite_array("points", points)
    if rows.ndim not in (1, 2) or not rows.size:
        raise nx.NetworkXError(
            f"points must have shape (count, dimensions), with neither zero, not {rows.shape}"
        )
    return np.ascontiguousarray(rows.reshape(len(rows), -1))


def _near(points: Floats, n_neighbors: int, width: float | None) -> "csr_array":
    from scipy.sparse import csr_array

    size, (firsts, originals) = len(points), _distinct(points)
    count = min(n_neighbors, len(firsts) - 1)
    purpose = f"{count:,} neighbours for each of {size:,} points"
    require_memory(_BYTES_PER_NEIGHBOUR * size * count, purpose, "lower n_neighbors")
    check_size(size, 2 * size * (count + 1))
    squares, neighbours = nearest_neighbours(points.take(firsts, axis=0), count)
    widths = _widths(squares, width)
    _to_weights(squares, widths[:, None] * widths.take(neighbours), width)
    weights = squares
    if len(firsts) < size:
        # A copy is joined to its original, and to the original's neighbours.
        is_copy = firsts[originals] != np.arange(size)
        weights = np.column_stack([weights[originals], is_copy])
        neighbours = firsts[np.column_stack([neighbours[originals], originals])]
    starts = np.arange(size + 1, dtype=np.int32) * np.int32(weights.shape[1])
    arcs = csr_array((weights.ravel(), neighbours.ravel(), starts), shape=(size, size))
    arcs.sort_indices()
    return arcs.maximum(arcs.T)


def _all_pairs(points: Floats, width: float | None) -> "csr_array":
    from scipy.sparse import csr_array

    size, (firsts, originals) = len(points), _distinct(points)
    require_memory(_BYTES_PER_PAIR * size**2, f"all pairs of {size:,} points", "give n_neighbors")
    check_size(size, size**2)
    count = min(_SCALE_NEIGHBOUR, len(firsts) - 1) if width is None else 0
    widths = _widths(nearest_neighbours(points[firsts], count)[0], width)[originals]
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
    columns = np.tile(np.arange(size, dtype=np.int32), size)
    starts = np.arange(size + 1, dtype=np.int32) * np.int32(size)
    return csr_array((weights.ravel(), columns, starts), shape=(size, size))


def _distinct(points: Floats) -> tuple[Array, Array]:
    """The first row of each distinct point, and for each row, which of those it equals.

    Copies do not count as neighbours, or rounded data would fall into a component for each value.
    """
    firsts = originals = np.arange(len(points))
    if not np.diff(np.sort(points[:, 0])).all():
        # Rows compare quickly as bytes. Adding zero turns -0.0 into 0.0.
        keys = (points + 0.0).view(f"V{points[0].nbytes}").ravel()
        _, found, which = np.unique(keys, return_index=True, return_inverse=True)
        firsts = np.sort(found)
        originals = np.searchsorted(firsts, found)[which]
    return firsts.astype(np.int32), originals


def _widths(squares: Floats, width: float | None) -> Floats:
    """Each point's scale: `width`, or its own, from the squared distances to its neighbours."""
    if width is None:
        rank = max(_SCALE_NEIGHBOUR, round(_SCALE_SHARE * squares.shape[1]))
        return np.sqrt(squares[:, :rank].max(axis=1, initial=0.0))
    return np.full(len(squares), width)


def _to_weights(squares: Floats, products: Floats, width: float | None) -> None:
    """Turn squared distances into weights in place, given the `products` of both ends' scales."""
    squares /= -np.maximum(products, np.finfo(float).tiny)
    np.exp(squares, out=squares)
    np.clip(squares, _LEAST_WEIGHT if width is None else 0.0, 1.0, out=squares)
