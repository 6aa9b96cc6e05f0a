"""Exact nearest neighbours."""

import numpy as np

from nx_spectralcut.graph.record import Array, Floats
from nx_spectralcut.runtime.blas import single_threaded_blas
from nx_spectralcut.runtime.kernel import kernel, subroutine
from nx_spectralcut.runtime.threads import checkpoint, map_parallel, thread_count

_PROBES = 16
# A k-d tree beats matrix products while the share of points that it visits, times the number of
# dimensions, is below about this.
_TREE_BUDGET = 0.15
# A tile of products stays in the second-level cache.
_TILE_ROWS, _TILE_COLUMNS = 256, 512
# More than all that can underflow in a single-precision product of points within ±2.
_UNDERFLOW = 1e-30


def nearest_neighbours(points: Floats, count: int) -> tuple[Floats, Array]:
    """Each point's squared distances to the `count` nearest others, ascending, and their rows.

    The coordinates must be within ±1.
    """
    if not count:
        return np.empty((len(points), 0)), np.empty((len(points), 0), np.int32)
    order, squares, rows = (_by_tree if _tree_prunes(points, count) else _by_products)(
        points, count
    )
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return squares.take(places, axis=0), rows.astype(np.int32).take(places, axis=0)


def _tree_prunes(points: Floats, count: int) -> bool:
    """Whether few points are within twice the neighbours' distance, as on a curve or a sheet."""
    from scipy.spatial.distance import cdist

    if points.shape[1] <= 3:
        return True
    probes = points[:: 1 + len(points) // _PROBES]
    rows = (cdist(probe[None], points)[0] for probe in probes)
    visited = np.mean([np.mean(row <= 2 * np.partition(row, count)[count]) for row in rows])
    return bool(visited * points.shape[1] < _TREE_BUDGET)


def _by_tree(points: Floats, count: int) -> tuple[Array, Floats, Array]:
    from scipy.spatial import KDTree

    # In the order of a tree's leaves, points that are compared are also close in memory.
    order = KDTree(points, leafsize=64, balanced_tree=False).indices
    points = points.take(order, axis=0)
    tree = KDTree(points, leafsize=16, balanced_tree=False)
    distances, rows = tree.query(points, count + 1, workers=thread_count())
    # Among copies of a point, the point itself need not come first, or at all.
    is_self = rows == np.arange(len(rows))[:, None]
    rows[is_self] = np.broadcast_to(rows[:, :1], rows.shape)[is_self]
    return order, distances[:, 1:] ** 2, order.take(rows[:, 1:])


def _by_products(points: Floats, count: int) -> tuple[Array, Floats, Array]:
    """Rule out most pairs by single-precision matrix products, and measure the rest exactly."""
    # In a random order, few points are ever the nearest so far.
    order = np.random.default_rng(0).permutation(len(points))
    points = points.take(order, axis=0)
    left = np.ones((len(points), points.shape[1] + 1), np.float32)
    np.subtract(points, points.mean(axis=0), out=left[:, :-1], casting="same_kind")
    # Shrinking the norms by the worst rounding error makes each estimate a lower bound.
    error = 2 * (points.shape[1] + 4) * float(np.finfo(np.float32).eps)
    norms = (1 - error) * np.einsum("ij,ij->i", left[:, :-1], left[:, :-1], dtype=float)
    right = -2 * left
    right[:, -1] = norms
    squares, rows = np.full((len(points), count), np.inf), np.zeros((len(points), count), np.intp)

    def search(first: int) -> None:
        for start in range(0, len(points), _TILE_COLUMNS):
            checkpoint()
            tile = left[first : first + _TILE_ROWS] @ right[start : start + _TILE_COLUMNS].T
            _admit(tile, points, norms, squares, rows, first, start)

    with single_threaded_blas():
        map_parallel(search, range(0, len(points), _TILE_ROWS))
    return order, squares, order.take(rows)


@subroutine
def _squared_distance(here: Floats, there: Floats) -> float:
    # Two sums, so that one addition need not wait for the last.
    even = odd = 0.0
    for axis in range(1, len(here), 2):
        even += (here[axis - 1] - there[axis - 1]) ** 2
        odd += (here[axis] - there[axis]) ** 2
    return even + odd + (len(here) % 2) * (here[-1] - there[-1]) ** 2


@kernel
def _admit(
    tile: Array, points: Floats, norms: Floats, squares: Floats, rows: Array, first: int, start: int
) -> None:
    """Insert a tile's nearer points in the sorted lists. A row's norm completes its estimates."""
    for row in range(len(tile)):
        point, estimates = first + row, tile[row]
        nearest, names = squares[point], rows[point]
        limit = nearest[-1] - norms[point] + _UNDERFLOW
        # This loop has no branch, so it is vectorised, and most rows end with it.
        candidates, rounded = 0, np.float32(limit)
        for column in range(len(estimates)):
            candidates += estimates[column] <= rounded
        if not candidates:
            continue
        for column in range(len(estimates)):
            if estimates[column] > limit or start + column == point:
                continue
            square = _squared_distance(points[point], points[start + column])
            place = len(nearest) - 1
            if square < nearest[place]:
                while place and nearest[place - 1] > square:
                    nearest[place], names[place] = nearest[place - 1], names[place - 1]
                    place -= 1
                nearest[place], names[place] = square, start + column
                limit = nearest[-1] - norms[point] + _UNDERFLOW
