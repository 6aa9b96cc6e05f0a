"""The shape of a mesh or a road map, recovered from its hop distances (Brandes and Pich's MDS)."""

import numpy as np

from nx_spectralcut.graph.components import connected_components
from nx_spectralcut.graph.record import Array, Graph

_PIVOTS = 24
_SMOOTHING_STEPS = 4
# A mesh is nearly all one component, in which degrees vary little beside their mean,
_CONNECTED_SHARE, _MOST_VARIATION = 0.95, 0.5
# and nodes are hardly fewer hops apart than in a cube of as many.
_HOPS_PER_CUBE_ROOT, _FEWEST_HOPS = 0.7, 5.0
# It is no mere line: it has so many distinct places for each hop of its length. A clique has few.
_LEAST_BREADTH = 5


def mesh_points(graph: Graph) -> Array | None:
    """A complex number for each node, or None if `graph` is no mesh. Strays stand at the foot."""
    components = connected_components(graph)[1]
    inside = components == np.bincount(components).argmax()
    lengths = np.diff(graph.starts)[inside]
    if inside.mean() < _CONNECTED_SHARE or lengths.std() > _MOST_VARIATION * lengths.mean():
        return None
    if (shape := _shape(graph.subgraph(np.flatnonzero(inside)))) is None:
        return None
    points, strays = np.empty(len(inside), complex), np.flatnonzero(~inside)
    points[inside] = shape
    across = np.linspace(shape.real.min(), shape.real.max(), len(strays))
    foot = shape.imag.min() - 0.05 * np.ptp(shape.real)
    points[strays[np.argsort(components[strays], kind="stable")]] = across + 1j * foot
    return points


def _shape(graph: Graph) -> Array | None:
    from scipy.sparse.csgraph import dijkstra

    graph, count = graph.reweighted(np.ones(graph.entry_count)), graph.node_count
    matrix, hops, nearest = graph.matrix(), np.empty((_PIVOTS, count)), np.full(count, np.inf)
    for row in hops:  # Each pivot is as far as can be from the earlier ones.
        row[:] = dijkstra(matrix, indices=nearest.argmax())
        np.minimum(nearest, row, out=nearest)
    if hops.mean() < max(_HOPS_PER_CUBE_ROOT * np.cbrt(count), _FEWEST_HOPS):
        return None
    places = np.unique(np.random.default_rng(0).integers(2**20, size=_PIVOTS) @ hops)
    if len(places) < _LEAST_BREADTH * hops.max():
        return None
    hops **= 2
    hops -= hops.mean(axis=0)
    hops -= hops.mean(axis=1, keepdims=True)
    x, y = np.linalg.eigh(hops @ hops.T)[1][:, [-1, -2]].T @ hops
    # Edges are to be as long across as up.
    x, y = (axis / np.std(axis[graph.rows()] - axis[graph.neighbours]) for axis in (x, y))
    points = x + 1j * y
    for _ in range(_SMOOTHING_STEPS):  # Hops are whole numbers, which leaves the points in bands.
        points = (points + matrix @ points / graph.degrees) / 2
    return points
