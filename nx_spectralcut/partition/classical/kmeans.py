"""k-means with restarts, which are tried on a weighted sample when there are many points."""

import numpy as np

from nx_spectralcut.graph.record import Array, Floats, Indices
from nx_spectralcut.partition.classical.centres import Assignment, assign, pivot_rows

_SAMPLE_PER_CENTRE = 100
_LEAST_SAMPLE = 2000
_MAX_ITERATIONS = 100
# Lloyd's iteration stops once it lowers the distortion by less than this share.
_SETTLED = 1e-3


def kmeans(points: Array, k: int, rng: np.random.Generator, starts: int) -> Indices:
    """Labels of at most `k` clusters: the best of one start from pivots and others at random."""
    weights = np.ones(len(points))
    sample, sample_weights = _sample(points, max(_SAMPLE_PER_CENTRE * k, _LEAST_SAMPLE), rng)
    beginnings = [sample[pivot_rows(sample, k)]]
    beginnings += [_spread_centres(sample, sample_weights, k, rng) for _ in range(starts - 1)]
    runs = [_lloyd(sample, sample_weights, centres) for centres in beginnings]
    _, centres, best = min(runs, key=lambda run: run[0])
    return best.labels if sample is points else _lloyd(points, weights, centres)[2].labels


def _sample(points: Array, size: int, rng: np.random.Generator) -> tuple[Array, Floats]:
    """Half drawn evenly and half by distance from the mean, to keep tiny, distant clusters."""
    if len(points) <= 2 * size:
        return points, np.ones(len(points))
    mean = points[:: len(points) // size].mean(axis=0, keepdims=True)
    squares = assign(points, mean, np.ones(len(points))).distances.astype(float)
    chances = np.minimum(size / 2 * (1 / len(points) + squares / (squares.sum() or 1.0)), 1.0)
    chosen = rng.random(len(points)) < chances
    return points[chosen], 1 / chances[chosen]


def _spread_centres(points: Array, weights: Floats, k: int, rng: np.random.Generator) -> Array:
    """Greedy k-means++: of a few points drawn by squared distance, keep the most useful."""
    norms = np.einsum("ij,ij->i", points, points)
    nearest = np.full(len(points), 4 * norms.max())
    chosen: list[int] = []
    for draws in rng.random((k, 2 + int(np.log(k)))):
        shares = np.cumsum(weights * nearest)
        trials = shares.searchsorted(draws * shares[-1])
        squares = norms[trials, None] - 2 * points[trials] @ points.T + norms
        squares = np.minimum(np.maximum(squares, 0), nearest)
        best = (squares @ weights).argmin() if chosen else 0
        chosen.append(trials[best])
        nearest = squares[best]
    return points[chosen]


def _lloyd(points: Array, weights: Floats, centres: Array) -> tuple[float, Array, Assignment]:
    previous = np.inf
    for _ in range(_MAX_ITERATIONS):
        assignment = assign(points, centres, weights)
        totals = assignment.sums[:, -1:]
        centres = assignment.sums[:, :-1] / np.where(totals > 0, totals, 1.0)
        if len(empty := np.flatnonzero(totals == 0)):
            centres[empty] = points[np.argsort(assignment.distances, kind="stable")[-len(empty) :]]
        distortion = float(assignment.distances @ weights)
        if distortion >= (1 - _SETTLED) * previous:
            break
        previous = distortion
    return distortion, centres, assignment
