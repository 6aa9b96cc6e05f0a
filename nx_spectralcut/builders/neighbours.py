"""Nearest neighbours, by the search that suits the points."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from nx_spectralcut.builders.cells import by_cells
from nx_spectralcut.builders.screening import (
    TILE_ROWS,
    Frame,
    as_targets,
    new_search,
    rounding_error,
    scan,
)
from nx_spectralcut.graph.record import Array, Floats
from nx_spectralcut.runtime.blas import single_threaded_blas
from nx_spectralcut.runtime.threads import map_parallel, thread_count

_PROBES = 16
# A k-d tree beats matrix products while the share of points that it visits, times the number of
# dimensions, is below about this.
_TREE_BUDGET = 0.15
_TREE_DIMENSIONS = 3
# A frame serves as far out as its rounding error stays below this share of a neighbour's
# squared distance. Beyond, ever more pairs would have to be measured exactly.
_FRAME_ERROR = 0.01
# With fewer points, the exact search is as quick as the approximate one.
_LEAST_APPROXIMATED = 20_000
# The approximate search is set by the exact neighbours of this many points.
_CHECKED = 400


class Neighbours(NamedTuple):
    squares: Floats  # For each query, its squared distances, ascending,
    rows: Array  # and their points.


class _Survey(NamedTuple):
    probes: Floats
    spacing: float  # The typical distance to the last neighbour.
    visited: float  # The share of points within twice that: few, on a curve or a sheet.


def nearest_neighbours(
    points: Floats, count: int, rng: np.random.Generator | None = None, recall: float = 0.95
) -> Neighbours:
    """Each point's `count` nearest others. With `rng`, only the share `recall` need be right."""
    return without_self(_search(points, points, count + 1, rng, recall), np.arange(len(points)))


def nearest_to(queries: Floats, points: Floats, count: int) -> Neighbours:
    """The `count` of `points` that are nearest to each query."""
    return _search(queries, points, count, None, 1.0)


def without_self(found: Neighbours, own: Array) -> Neighbours:
    """The lists less their first places, and less each query's `own` row."""
    # Among copies of a point, the point itself need not come first, or at all.
    rows = np.where(found.rows[:, 1:] == own[:, None], found.rows[:, :1], found.rows[:, 1:])
    return Neighbours(found.squares[:, 1:].copy(), rows)


def _search(
    queries: Floats, points: Floats, count: int, rng: np.random.Generator | None, recall: float
) -> Neighbours:
    if points.shape[1] <= _TREE_DIMENSIONS:
        return _by_tree(queries, points, count)
    survey = _survey(points, count)
    if survey.visited * points.shape[1] < _TREE_BUDGET and rng is None:
        return _by_tree(queries, points, count)
    if rng is None or len(points) < _LEAST_APPROXIMATED:
        return _by_products(queries, points, count, survey)
    checked = rng.integers(len(points), size=_CHECKED)
    truth = _by_products(points[checked], points, count, survey).rows[:, 1:]
    frame = Frame(np.median(survey.probes, axis=0), survey.spacing)
    found = Neighbours(*by_cells(points, frame, checked, truth, recall, rng))
    if len(short := np.flatnonzero(np.isinf(found.squares[:, -1]))):
        found.squares[short], found.rows[short] = _by_products(points[short], points, count, survey)
    return found


def _survey(points: Floats, count: int) -> _Survey:
    from scipy.spatial.distance import cdist

    def look_around(probe: Floats) -> tuple[float, float]:
        distances = cdist(probe[None], points)[0]
        spacing = np.partition(distances, count - 1)[count - 1]
        return spacing, np.mean(distances <= 2 * spacing)

    probes = points[:: 1 + len(points) // _PROBES].copy()
    spacings, visited = np.transpose(map_parallel(look_around, list(probes)))
    return _Survey(probes, float(np.median(spacings)) or 1.0, float(visited.mean()))


def _by_tree(queries: Floats, points: Floats, count: int) -> Neighbours:
    from scipy.spatial import KDTree

    # In the order of a tree's leaves, points that are compared are also close in memory.
    in_leaves = partial(KDTree, leafsize=64, balanced_tree=False)
    order = in_leaves(points).indices
    asking = order if queries is points else in_leaves(queries).indices
    tree = KDTree(points.take(order, axis=0), leafsize=16, balanced_tree=False)
    ranks = range(1, count + 1)
    distances, rows = tree.query(queries.take(asking, axis=0), ranks, workers=thread_count())
    found = Neighbours(np.empty(rows.shape), np.empty(rows.shape, np.int32))
    found.squares[asking], found.rows[asking] = distances**2, order.take(rows)
    return found


def _by_products(queries: Floats, points: Floats, count: int, survey: _Survey) -> Neighbours:
    """Screen all pairs, in a frame about the first probe in reach of a query, or the nearest."""
    from scipy.spatial.distance import cdist

    # In a random order, few points are ever the nearest so far.
    order = np.random.default_rng(0).permutation(len(points)).astype(np.int32)
    search = new_search(queries, points.take(order, axis=0), count)
    reach = survey.spacing * math.sqrt(_FRAME_ERROR / rounding_error(points))
    homes = np.maximum(cdist(queries, survey.probes), reach).argmin(axis=1)
    for home in np.unique(homes):
        askers = np.flatnonzero(homes == home)
        targets = as_targets(search.points, Frame(survey.probes[home], survey.spacing))
        blocks = np.split(askers, range(TILE_ROWS, len(askers), TILE_ROWS))
        with single_threaded_blas():
            map_parallel(partial(scan, search, targets=targets), blocks)
    return Neighbours(search.squares, order.take(search.rows))
