"""Similarity graphs of points."""

import math
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np

from nx_spectralcut.api.arguments import check_count
from nx_spectralcut.builders.checks import check_positive, finite_array, normalise
from nx_spectralcut.builders.neighbours import nearest_neighbours
from nx_spectralcut.graph.record import Floats
from nx_spectralcut.graph.validation import MAX_COUNT, check_size
from nx_spectralcut.runtime.blas import single_threaded_blas
from nx_spectralcut.runtime.memory import require_memory

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Zelnik-Manor and Perona's choice of the neighbour whose distance is a point's own scale.
_SCALE_NEIGHBOUR = 7
# A self-tuned weight is at least this, so that an outlier stays joined to its neighbours.
_LEAST_WEIGHT = 1e-8
_BYTES_PER_COORDINATE, _BYTES_PER_NEIGHBOUR, _BYTES_PER_PAIR = 32, 80, 13
_BLOCK_ROWS = 32


def graph_from_points(
    points: Any, *, n_neighbors: int | None = 10, scale: float | None = None
) -> "csr_array":
    """Join each point to its nearest neighbours, with weights that fall with distance.

    By default, points at Euclidean distance ``d`` get the weight ``exp(-d**2 / (s_i * s_j))``,
    and at least 1e-8, where a point's own scale ``s_i`` is the distance to its seventh neighbour.
    That needs no tuning, ignores the data's units, and suits clusters of different densities.

    Parameters
    ----------
    points : array_like or SciPy sparse matrix
        A row for each point. A flat array holds points on a line. Sparse rows are made dense.
    n_neighbors : int or None
        Two points are joined if either is among this many nearest to the other. None joins all
        pairs, which takes memory in proportion to the square of their number.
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
        widths = None
        if scale is not None:
            widths = np.full(len(points), np.ldexp(math.sqrt(2) * scale, -exponent))
        graph = (
            _all_pairs(points, widths)
            if n_neighbors is None
            else _near(points, n_neighbors, widths)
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


def _near(points: Floats, n_neighbors: int, widths: Floats | None) -> "csr_array":
    from scipy.sparse import csr_array

    size, count = len(points), min(n_neighbors, len(points) - 1)
    purpose = f"{count:,} neighbours for each of {size:,} points"
    require_memory(_BYTES_PER_NEIGHBOUR * size * count, purpose, "lower n_neighbors")
    check_size(size, 2 * size * count)
    squares, neighbours = nearest_neighbours(points, count)
    least = _LEAST_WEIGHT if widths is None else 0.0
    widths = _own_scales(squares) if widths is None else widths
    _to_weights(squares, widths[:, None] * widths.take(neighbours), least)
    starts = np.arange(size + 1, dtype=np.int32) * np.int32(count)
    arcs = csr_array((squares.ravel(), neighbours.ravel(), starts), shape=(size, size))
    arcs.sort_indices()
    return arcs.maximum(arcs.T)


def _all_pairs(points: Floats, widths: Floats | None) -> "csr_array":
    from scipy.sparse import csr_array

    size = len(points)
    require_memory(_BYTES_PER_PAIR * size**2, f"all pairs of {size:,} points", "give n_neighbors")
    check_size(size, size**2)
    least = _LEAST_WEIGHT if widths is None else 0.0
    if widths is None:
        widths = _own_scales(nearest_neighbours(points, min(_SCALE_NEIGHBOUR, size - 1))[0])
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
        _to_weights(squares, widths[rows, None] * widths, least)
    np.fill_diagonal(weights, 0)
    columns = np.tile(np.arange(size, dtype=np.int32), size)
    starts = np.arange(size + 1, dtype=np.int32) * np.int32(size)
    return csr_array((weights.ravel(), columns, starts), shape=(size, size))


def _own_scales(squares: Floats) -> Floats:
    """Each point's scale. A point whose neighbours are all its copies takes the typical one."""
    scales = np.sqrt(squares[:, :_SCALE_NEIGHBOUR][:, -1])
    if scales.any() and not scales.all():
        scales[scales == 0] = np.median(scales[scales > 0])
    return scales


def _to_weights(squares: Floats, widths: Floats, least: float) -> None:
    """Turn squared distances into weights, in place. `widths` are squared too."""
    squares /= -np.maximum(widths, np.finfo(float).tiny)
    np.exp(squares, out=squares)
    np.clip(squares, least, 1.0, out=squares)
