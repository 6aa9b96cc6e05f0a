"""Four ways from the k lowest eigenvectors, as rows of points, to at most k clusters."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.record import INDEX, Array, Floats, Indices
from nx_spectralcut.partition.classical.centres import as_points, assign, pivot_rows
from nx_spectralcut.partition.classical.kmeans import kmeans

_MAX_ROTATIONS = 100
# Yu and Shi's iteration stops once its objective rises by less than this share.
_SETTLED = 1e-5


class Rounding(NamedTuple):
    """A mapping of eigenvectors to points, and a way to cluster them with some random starts."""

    unit_columns: bool  # Whether eigenvectors get unit length, and not unit length under volumes.
    unit_rows: bool
    cluster: Callable[[Array, int, np.random.Generator, int], Indices]
    runs: int = 1  # For a method whose own objective is a poor guide among its random starts.

    def points(self, vectors: Floats) -> Array:
        if self.unit_columns:
            vectors = vectors / np.sqrt(np.einsum("ij,ij->j", vectors, vectors))
        return as_points(vectors, unit_length=self.unit_rows)


def pivoted_qr(points: Array, k: int, *_: object) -> Indices:
    """Damle, Minden and Ying: rotate the pivots onto the axes, and take each largest coordinate."""
    axes = _nearest_rotation(points[pivot_rows(points, k)])
    coordinates = points @ axes.T.astype(points.dtype)
    return np.abs(coordinates, out=coordinates).argmax(axis=1).astype(INDEX)


def _yu_shi(points: Array, k: int, rng: np.random.Generator, _: int) -> Indices:
    """Alternate between the nearest indicator matrix and the rotation that best fits it."""
    chosen, alignment = [int(rng.integers(len(points)))], np.zeros(len(points), points.dtype)
    while len(chosen) < k:
        alignment += np.abs(points @ points[chosen[-1]])
        chosen.append(int(alignment.argmin()))
    axes, weights, previous = points[chosen], np.ones(len(points)), 0.0
    for _ in range(_MAX_ROTATIONS):
        # Among unit vectors, the nearest is the one with the largest inner product.
        assignment = assign(points, axes, weights)
        axes = _nearest_rotation(assignment.sums[:, :-1])
        fit = (axes * assignment.sums[:, :-1]).sum()
        if fit <= (1 + _SETTLED) * previous:
            break
        previous = fit
    return assignment.labels


def _nearest_rotation(matrix: Array) -> Floats:
    left, _, right = np.linalg.svd(matrix.astype(float))
    return left @ right


ROUNDINGS = {
    "meila-shi": Rounding(unit_columns=True, unit_rows=False, cluster=kmeans),
    "ng-jordan-weiss": Rounding(unit_columns=False, unit_rows=True, cluster=kmeans),
    "yu-shi": Rounding(unit_columns=True, unit_rows=True, cluster=_yu_shi, runs=3),
    "qr": Rounding(unit_columns=False, unit_rows=False, cluster=pivoted_qr),
}
