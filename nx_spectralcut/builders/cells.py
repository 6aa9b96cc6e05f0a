"""Approximate neighbours: Faiss divides the points into cells, and each point searches a few.

The cells are scanned here, a tile at a time, where Faiss's own index takes one query at a time.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from nx_spectralcut.builders.screening import Frame, Targets, as_targets, new_search, scan
from nx_spectralcut.graph.labels import members
from nx_spectralcut.graph.record import Array, Floats
from nx_spectralcut.runtime.blas import single_threaded_blas
from nx_spectralcut.runtime.extras import import_extra
from nx_spectralcut.runtime.threads import map_parallel

# Points search as many cells as hold this share of the checked points' true neighbours.
_RECALL = 0.95
# Rough cells serve about as well as converged ones.
_TRAINING_POINTS_PER_CELL, _TRAINING_ROUNDS = 40, 6
# Enough queries that those which share a cell fill its tiles.
_BLOCK_ROWS = 32_768
_CENTRE_SAMPLE = 9


def by_cells(
    points: Floats, count: int, frame: Frame, checked: Array, truth: Array, rng: np.random.Generator
) -> tuple[Floats, Array]:
    """Most of each point's `count` nearest, itself included. Unfilled places are at infinity.

    `truth` holds the exact neighbours of the rows `checked`.
    """
    centroids = _centroids(points, frame, rng)

    def nearest_cells(queries: Floats, cell_count: int) -> Array:
        with _serial_faiss() as faiss:
            found = faiss.knn(frame.place(queries)[0], centroids, cell_count)[1]
        return found.astype(np.min_scalar_type(len(centroids)))

    ranks = nearest_cells(points[checked], len(centroids)).argsort(axis=1)
    true_cells = nearest_cells(points[truth.ravel()], 1).reshape(truth.shape)
    needs = np.take_along_axis(ranks, true_cells, axis=1)
    probe_count = 1 + int(np.quantile(needs, _RECALL, method="higher"))
    blocks = [slice(first, first + _BLOCK_ROWS) for first in range(0, len(points), _BLOCK_ROWS)]
    probes = np.vstack(map_parallel(lambda rows: nearest_cells(points[rows], probe_count), blocks))

    cells = members(probes[:, 0], len(centroids))
    order = np.concatenate(cells).astype(np.int32)
    points = points.take(order, axis=0)
    starts = np.cumsum([0, *map(len, cells)]).tolist()
    search = new_search(points, points, count)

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
    with single_threaded_blas():
        map_parallel(search_block, blocks)
    places = order.argsort()
    return search.squares.take(places, axis=0), order.take(search.rows).take(places, axis=0)


def _centroids(points: Floats, frame: Frame, rng: np.random.Generator) -> Array:
    # This balances the search for cells against the search in them.
    count = min(round(2 * math.sqrt(len(points))), len(points))
    chosen = rng.permutation(len(points))[: _TRAINING_POINTS_PER_CELL * count]
    sample = frame.place(points[chosen])[0]
    with _serial_faiss() as faiss:
        means = faiss.Kmeans(
            sample.shape[1], count, niter=_TRAINING_ROUNDS, min_points_per_centroid=1
        )
        means.train(sample)
    return means.centroids


@contextmanager
def _serial_faiss() -> Iterator[Any]:
    """Faiss, on the calling thread alone, so that no answer depends on the number of threads."""
    faiss = import_extra("faiss", "neighbors")
    threads = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        yield faiss
    finally:
        faiss.omp_set_num_threads(threads)
