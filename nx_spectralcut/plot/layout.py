"""Where parts and their nodes go: a disc for each part, filled evenly with its nodes.

The unit of length gives each node an area of pi. Points are complex numbers.
"""

import numpy as np

from nx_spectralcut.graph.labels import members
from nx_spectralcut.graph.record import Array, Floats, Graph

_GRID_SIDE = 241
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_SEATING_ROUNDS = 6
_LARGEST_ASSIGNMENT = 64
_RIM = 0.7  # Room for the outermost nodes.
# The area of the rows at the foot, beside that of the discs above them.
_SHELF_SHARE = 0.4


def place_discs(radii: Floats, links: Floats, aspect: float) -> Array:
    """Centres of discs that do not overlap, each near those with which it has heavy `links`.

    Together they are about `aspect` times as wide as they are tall.
    """
    from scipy.sparse.csgraph import connected_components

    # Discs that links connect go in together, or a stranger would take the middle from them.
    groups = connected_components(links > 0, directed=False)[1]
    order = np.lexsort((-radii, groups, -np.bincount(groups, radii**2)[groups]))
    # The discs gather in the middle of this square, and cover under a fifth of it.
    side = np.linspace(-2, 2, _GRID_SIDE) * np.linalg.norm(radii)
    spots = (side + 1j * side[:, None]).ravel()
    outlying = (spots.real / aspect) ** 2 + (spots.imag * aspect) ** 2
    clearance = np.full(len(spots), np.inf)
    centres, placed = np.zeros(len(radii), complex), np.zeros(len(radii))
    for disc in order:
        pulls = links[disc] * placed
        target = pulls @ centres / pulls.sum() if pulls.any() else 0.0
        free = np.flatnonzero(clearance >= min(radii[disc], clearance.max()))
        costs = np.abs(spots[free] - target) ** 2 + outlying[free]
        centres[disc], placed[disc] = spots[free[costs.argmin()]], 1.0
        np.minimum(clearance, np.abs(spots - centres[disc]) - radii[disc], out=clearance)
    return centres


def arrange_parts(
    sizes: Array, placed: Array, links: Floats, aspect: float
) -> tuple[Array, Floats, Floats]:
    """Each part's centre and radius, and the radius that each of its nodes has to itself.

    The parts that are `placed` gather by their `links`. The others stand in rows below them, and
    shrink if they would take much of the picture.
    """
    radii, units = np.sqrt(sizes) + _RIM, np.ones(len(sizes))
    spacing = 0.2 * np.sqrt(sizes[placed].sum() / max(len(placed), 25))
    reach, shelved = radii[placed] + spacing, np.setdiff1d(np.arange(len(sizes)), placed)
    if len(placed) and len(shelved):
        share = (radii[shelved] @ radii[shelved]) / (reach @ reach)
        # Never by more than half, or their nodes would vanish.
        units[shelved] = np.clip(np.sqrt(_SHELF_SHARE / share), 0.5, 1.0)
        widening = np.sqrt(1 + min(share, _SHELF_SHARE))
    else:
        widening = 1.0
    radii *= units
    centres = np.empty(len(sizes), complex)
    centres[placed] = place_discs(reach, links, aspect * widening)
    centres[shelved] = _shelve(radii[shelved], centres[placed], reach, aspect)
    return centres, radii, units


def _shelve(radii: Floats, above: Array, above_radii: Floats, aspect: float) -> Array:
    """Centres of discs in rows, from the largest to the smallest, under the discs `above`."""
    left = (above.real - above_radii).min(initial=0.0)
    right = (above.real + above_radii).max(initial=0.0)
    top = (above.imag - above_radii).min(initial=0.0) - radii.max(initial=0.0) / 2
    half = aspect * ((above.imag + above_radii).max(initial=0.0) - top) / 2
    # The width at which both groups together have the shape of the axes.
    width = max(right - left, half + np.sqrt(half**2 + 4 * aspect * radii @ radii))
    centres, waiting = np.empty(len(radii), complex), np.argsort(-radii, kind="stable")
    while len(waiting):
        ends = np.cumsum(2 * radii[waiting])
        row, waiting = np.split(waiting, [max(int(np.searchsorted(ends, width)), 1)])
        across = ends[: len(row)] - radii[row] + (left + right - ends[len(row) - 1]) / 2
        centres[row] = across + 1j * (top - radii[row[0]])
        top -= 2 * radii[row[0]]
    return centres


def seat_nodes(graph: Graph, labels: Array, centres: Array, units: Floats) -> Array:
    """A point for each node, on a sunflower spiral in its part's disc and near its neighbours."""
    sizes, order = np.bincount(labels), np.lexsort((-graph.degrees, labels))
    turns = np.empty(graph.node_count)
    turns[order] = np.arange(graph.node_count) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    seats = np.sqrt(turns + 0.5) * np.exp(1j * _GOLDEN_ANGLE * turns)
    means = (np.bincount(labels, seats.real) + 1j * np.bincount(labels, seats.imag)) / sizes
    points = centres[labels] + units[labels] * (seats - means[labels])
    groups = [nodes for nodes in members(labels, len(sizes)) if len(nodes) > 3]
    matrix, has_edges = graph.matrix(), graph.degrees > 0
    for _ in range(_SEATING_ROUNDS):
        # A node's own seat counts too, or neighbours would swap places for ever.
        pulls = (matrix @ points) / np.where(has_edges, graph.degrees, 1.0)
        wishes = np.where(has_edges, (2 * pulls + points) / 3, points)
        for nodes in groups:
            points[nodes] = _nearest_seats(wishes[nodes], points[nodes])
    return points


def _nearest_seats(wishes: Array, seats: Array) -> Array:
    """A different seat for each wish. Assignment takes cubic time, so crowds are halved."""
    from scipy.optimize import linear_sum_assignment

    if len(seats) <= _LARGEST_ASSIGNMENT:
        return seats[linear_sum_assignment(np.abs(wishes[:, None] - seats) ** 2)[1]]
    along = np.real if np.ptp(seats.real) > np.ptp(seats.imag) else np.imag
    halves = (np.array_split(np.argsort(along(points)), 2) for points in (wishes, seats))
    chosen = np.empty_like(seats)
    for some_wishes, some_seats in zip(*halves, strict=True):
        chosen[some_wishes] = _nearest_seats(wishes[some_wishes], seats[some_seats])
    return chosen
