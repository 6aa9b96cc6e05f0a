"""Exact neighbours from single-precision matrix products, which rule out most pairs."""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.record import Array, Floats
from nx_spectralcut.runtime.kernel import kernel, subroutine
from nx_spectralcut.runtime.threads import checkpoint

# A tile of products stays in the second-level cache.
TILE_ROWS, _TILE_COLUMNS = 256, 512
# Estimates are passed over this many at a time.
_RUN = 32
# Clipping brings no two points further apart, and keeps their products finite.
_FARTHEST = 2.0**40
# More than all that can underflow in a single-precision product of small coordinates.
_UNDERFLOW = 1e-30


class Search(NamedTuple):
    queries: Floats
    points: Floats
    squares: Floats  # For each query, the lowest squared distances so far, ascending,
    rows: Array  # and their points.


class Frame(NamedTuple):
    """Single precision tells points apart near `centre`. `unit` is a typical short distance."""

    centre: Floats
    unit: float

    def place(self, points: Floats) -> tuple[Array, Floats]:
        """Single-precision coordinates followed by a 1, and their squared norms, rounded down."""
        placed = np.empty((len(points), points.shape[1] + 1), np.float32)
        _place(points, self.centre, 1 / self.unit, placed)
        norms = np.einsum("ij,ij->i", placed[:, :-1], placed[:, :-1]).astype(float)
        # Shrinking the norms by the worst rounding error makes each estimate a lower bound.
        return placed, (1 - rounding_error(points)) * norms


class Targets(NamedTuple):
    """A run of points, such that a product with a placed query is a distance less its norm."""

    frame: Frame
    factors: Array
    start: int


def rounding_error(points: Floats) -> float:
    """The most that a squared distance can be off, as a share of both ends' squared norms."""
    return 3 * (points.shape[1] + 4) * float(np.finfo(np.float32).eps)


def new_search(queries: Floats, points: Floats, count: int) -> Search:
    shape = len(queries), count
    return Search(queries, points, np.full(shape, np.inf), np.zeros(shape, np.int32))


def as_targets(points: Floats, frame: Frame, start: int = 0) -> Targets:
    factors, norms = frame.place(points)
    factors *= -2
    factors[:, -1] = norms
    return Targets(frame, factors, start)


def scan(search: Search, askers: Array, targets: Targets) -> None:
    """Bring the lists of the queries numbered `askers` up to date with `targets`."""
    for first in range(0, len(askers), TILE_ROWS):
        own = askers[first : first + TILE_ROWS]
        placed, norms = targets.frame.place(search.queries.take(own, axis=0))
        for start in range(0, len(targets.factors), _TILE_COLUMNS):
            checkpoint()
            tile = placed @ targets.factors[start : start + _TILE_COLUMNS].T
            _admit(search, tile, own, norms, targets.start + start, targets.frame.unit)


@kernel
def _place(points: Floats, centre: Floats, factor: float, placed: Array) -> None:
    for row in range(len(points)):
        point, own = points[row], placed[row]
        for axis in range(len(point)):
            own[axis] = min(max((point[axis] - centre[axis]) * factor, -_FARTHEST), _FARTHEST)
        own[-1] = 1.0


@subroutine
def _squared_distance(here: Floats, there: Floats) -> float:
    # Two sums, so that one addition need not wait for the last.
    even = odd = 0.0
    for axis in range(1, len(here), 2):
        even += (here[axis - 1] - there[axis - 1]) ** 2
        odd += (here[axis] - there[axis]) ** 2
    return even + odd + (len(here) % 2) * (here[-1] - there[-1]) ** 2


@subroutine
def _any_within(estimates: Array, limit: float) -> bool:
    # This loop has no branch, so it is vectorised.
    found, rounded = False, np.float32(limit)
    for column in range(len(estimates)):
        found |= estimates[column] <= rounded
    return found


@subroutine
def _insert(nearest: Floats, names: Array, square: float, point: int) -> None:
    place = len(nearest) - 1
    if square < nearest[place]:
        while place and nearest[place - 1] > square:
            nearest[place], names[place] = nearest[place - 1], names[place - 1]
            place -= 1
        nearest[place], names[place] = square, point


@kernel
def _admit(
    search: Search, tile: Array, askers: Array, norms: Floats, start: int, unit: float
) -> None:
    """Insert a tile's nearer points in the sorted lists. A row's norm completes its estimates."""
    for row in range(len(tile)):
        query, estimates = search.queries[askers[row]], tile[row]
        nearest, names = search.squares[askers[row]], search.rows[askers[row]]
        limit = nearest[-1] / unit / unit - norms[row] + _UNDERFLOW
        if not _any_within(estimates, limit):
            continue
        for first in range(0, len(estimates), _RUN):
            run = estimates[first : first + _RUN]
            if not _any_within(run, limit):
                continue
            for column in range(len(run)):
                if run[column] <= limit:
                    point = start + first + column
                    _insert(nearest, names, _squared_distance(query, search.points[point]), point)
                    limit = nearest[-1] / unit / unit - norms[row] + _UNDERFLOW
