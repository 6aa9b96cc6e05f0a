"""Where parts and their nodes go: a disc for each part, filled evenly with its nodes.

The unit of length gives each node an area of pi. Points are complex numbers.
"""

import numpy as np

from nx_spectralcut.graph.labels import members
from nx_spectralcut.graph.record import Array, Floats, Graph

_GRID_SIDE = 201
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
# Figures are wider than tall, so a step up costs more than a step sideways.
_HEIGHT_COST = 1.8
_SEATING_ROUNDS = 8
_LARGEST_ASSIGNMENT = 100


def place_discs(radii: Floats, links: Floats) -> Array:
    """Centres of discs that do not overlap, each near those with which it has heavy `links`."""
    # A disc is barred from at most 4 times the area of the larger ones, so this square has room.
    side = np.linspace(-2, 2, _GRID_SIDE) * np.linalg.norm(radii)
    spots = (side + 1j * side[:, None]).ravel()
    outlying = spots.real**2 + (_HEIGHT_COST * spots.imag) ** 2
    clearance = np.full(len(spots), np.inf)
    centres, placed = np.zeros(len(radii), complex), np.zeros(len(radii))
    for disc in np.argsort(-radii, kind="stable"):
        pulls = links[disc] * placed
        target = pulls @ centres / pulls.sum() if pulls.any() else 0.0
        free = np.flatnonzero(clearance >= radii[disc])
        costs = np.abs(spots[free] - target) ** 2 + outlying[free]
        centres[disc], placed[disc] = spots[free[costs.argmin()]], 1.0
        np.minimum(clearance, np.abs(spots - centres[disc]) - radii[disc], out=clearance)
    return centres


def seat_nodes(graph: Graph, labels: Array, centres: Array) -> Array:
    """A point for each node, on a sunflower spiral in its part's disc and near its neighbours."""
    groups, matrix = members(labels, len(centres)), graph.matrix()
    points = np.empty(graph.node_count, complex)
    for nodes, centre in zip(groups, centres, strict=True):
        turns = np.arange(len(nodes))
        seats = np.sqrt(turns + 0.5) * np.exp(1j * _GOLDEN_ANGLE * turns)
        points[nodes[np.argsort(-graph.degrees[nodes])]] = centre + seats - seats.mean()
    for _ in range(_SEATING_ROUNDS):
        # A node's own seat counts too, or neighbours would swap places for ever.
        pulls = (matrix @ points) / np.where(graph.degrees > 0, graph.degrees, 1.0)
        targets = np.where(graph.degrees > 0, (2 * pulls + points) / 3, points)
        for nodes in groups:
            points[nodes] = _nearest_seats(targets[nodes], points[nodes])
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
