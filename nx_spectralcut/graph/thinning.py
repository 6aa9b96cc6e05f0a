"""A full matrix of similarities as a sparse graph.

Where all pairs have a weight, most of it is background: the many weak similarities to other groups
outweigh the few strong ones to a node's own. What tells is which of its weights stand out.
"""

import math

import numpy as np

from nx_spectralcut.graph.components import connected_components
from nx_spectralcut.graph.labels import indicators, members
from nx_spectralcut.graph.record import Floats, Graph, from_rows

# In fewer nodes there is no crowd to stand out from.
_FEWEST_NODES = 16
# Enough to say which pieces are nearest, and too little to move a node.
_FAINT = 1e-4


def thinned(graph: Graph, fullness: float = 0.5) -> Graph:
    """The graph with each full component thinned, or `graph` itself if it has none.

    A component is full if it joins over this share of its pairs, by weights that differ. Each of
    its n nodes keeps the excess of its weights over the sqrt(n) + 1-th heaviest, scaled to sum 1.
    """
    if not is_thinnable(graph):
        return graph
    lengths = np.diff(graph.starts)
    count, components = connected_components(graph)
    sizes = np.bincount(components).astype(float)
    is_full = (np.bincount(components, lengths) > fullness * sizes**2) & (sizes >= _FEWEST_NODES)
    if not is_full.any():
        return graph
    kept, groups = graph.matrix().copy(), members(components, count)
    for nodes in (groups[number] for number in np.flatnonzero(is_full)):
        rows = [kept.data[graph.starts[node] : graph.starts[node + 1]] for node in nodes]
        if _differ(np.concatenate(rows)):
            for row in rows:
                _keep_excess(row, math.isqrt(len(nodes)))
    if np.array_equal(kept.data, graph.weights):
        return graph
    kept.eliminate_zeros()
    kept = (kept + kept.T) / 2
    sparse = from_rows(kept.indptr, kept.indices, kept.data, None)
    return sparse._replace(sizes=graph.sizes, pins=graph.pins)


def is_thinnable(graph: Graph) -> bool:
    """Whether it has the long rows and the differing weights that a full component would."""
    return 2 * np.diff(graph.starts).max(initial=0) >= _FEWEST_NODES and _differ(graph.weights)


def bridged(sparse: Graph, graph: Graph) -> Graph:
    """The thinned graph, with a faint edge for the mean similarity of any two of its pieces."""
    from scipy.sparse import coo_array

    count, pieces = connected_components(sparse)
    means = indicators(pieces, count)
    means.data /= np.bincount(pieces)[pieces]
    between = (means.T @ graph.matrix().maximum(0) @ means).tocoo()
    is_bridge, firsts = between.row != between.col, np.unique(pieces, return_index=True)[1]
    ends = firsts[between.row[is_bridge]], firsts[between.col[is_bridge]]
    weights = _FAINT * between.data[is_bridge] / graph.weights.max()
    matrix = sparse.matrix() + coo_array((weights, ends), (graph.node_count,) * 2).tocsr()
    return from_rows(matrix.indptr, matrix.indices, matrix.data, None)


def _differ(weights: Floats) -> bool:
    return bool(weights.min(initial=np.inf, where=weights > 0) < weights.max(initial=0.0))


def _keep_excess(row: Floats, count: int) -> None:
    """In place. If more than `count` weights tie for the heaviest, all of those are kept."""
    floor = np.partition(row, -count - 1)[-count - 1] if len(row) > count else 0.0
    lighter = row.max(initial=0.0, where=row < row.max())
    np.maximum(row - np.clip(floor, 0.0, lighter), 0.0, out=row)
    row /= row.sum() or 1.0
