"""Approximate neighbours: k-means divides the points into cells, and each point searches a few."""

import math

import numpy as np

from nx_spectralcut.builders.screening import Frame, Targets, as_targets, new_search, scan
from nx_spectralcut.graph.labels import compact, indicators, members
from nx_spectralcut.graph.record import Array, Floats
from nx_spectralcut.runtime.blas import single_threaded_blas
from nx_spectralcut.runtime.threads import map_parallel

# Rough cells serve about as well as converged ones.
_TRAINING_POINTS_PER_CELL, _TRAINING_ROUNDS = 40, 6
# Enough queries that those which share a cell fill its tiles.
_BLOCK_ROWS = 32_768
_ASSIGNED_ROWS = 4096
_CENTRE_SAMPLE = 9


@single_threaded_blas()
def by_cells(
    points: Floats,
    frame: Frame,
    checked: Array,
    truth: Array,
    recall: float,
    rng: np.random.Generator,
) -> tuple[Floats, Array]:
    """Most of each point's nearest, itself included. Unfilled places are at infinity.

    `truth` holds the exact neighbours of the rows `checked`. Points search as many cells as hold
    the share `recall` of those.
    """
    centroids = _centroids(points, frame, rng)
    ranks = _nearest_cells(points[checked], centroids, frame, len(centroids)).argsort(axis=1)
    true_cells = _nearest_cells(points[truth.ravel()], centroids, frame, 1).reshape(truth.shape)
    needs = np.take_along_axis(ranks, true_cells, axis=1)
    probe_count = 1 + int(np.quantile(needs, recall, method="higher"))
    probes = _nearest_cells(points, centroids, frame, probe_count)

    cells = members(probes[:, 0], len(centroids))
    order = np.concatenate(cells).astype(np.int32)
    points = points.take(order, axis=0)
    starts = np.cumsum([0, *map(len, cells)]).tolist()
    search = new_search(points, points, truth.shape[1] + 1)

    def prepare(cell: int) -> Targets:
        own = points[starts[cell] : starts[cell + 1]]
        centre = np.median(own[:_CENTRE_SAMPLE], axis=0) if len(own) else frame.centre
        return as_targets(own, Frame(centre, frame.unit), starts[cell])

    def search_block(block: slice) -> None:
        # Its own cell comes first, since that leaves a point few candidates in the others.
        for wanted in np.hsplit(probes[order[block]], [1]):
            for cell, places in zip(targets, members(wanted.ravel(), len(cells)), strict=True):
                scan(search, block.start + places // wanted.shape[1], cell)

    targets = map_parallel(prepare, range(len(cells)))
    blocks = [slice(first, first + _BLOCK_ROWS) for first in range(0, len(points), _BLOCK_ROWS)]
    map_parallel(search_block, blocks)
    places = order.argsort()
    return search.squares.take(places, axis=0), order.take(search.rows).take(places, axis=0)


def _centroids(points: Floats, frame: Frame, rng: np.random.Generator) -> Floats:
    """A few rounds of k-means on a sample."""
    # This balances the search for cells against the search in them.
    count = min(round(2 * math.sqrt(len(points))), len(points))
    sample = points[rng.permutation(len(points))[: _TRAINING_POINTS_PER_CELL * count]]
    centroids = sample[:count]
    for _ in range(_TRAINING_ROUNDS):
        cells, count = compact(_nearest_cells(sample, centroids, frame, 1).ravel())
        centroids = indicators(cells, count).T @ sample / np.bincount(cells)[:, None]
    return centroids


def _nearest_cells(queries: Floats, centroids: Floats, frame: Frame, count: int) -> Array:
    targets = as_targets(centroids, frame)

    def search_block(first: int) -> Array:
        search = new_search(queries[first : first + _ASSIGNED_ROWS], centroids, count)
        scan(search, np.arange(len(search.queries)), targets)
        return search.rows.astype(np.min_scalar_type(len(centroids)))

    return np.vstack(map_parallel(search_block, range(0, len(queries), _ASSIGNED_ROWS)))
