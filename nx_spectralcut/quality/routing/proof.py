"""The check that a routing fits its graph, and the graph of shortcuts that it then gives."""

import numpy as np

from nx_spectralcut.graph.record import INDEX, Floats, Graph, Indices, from_rows
from nx_spectralcut.quality.routing.paths import Forest, NumberedEdges, Paths
from nx_spectralcut.runtime.kernel import kernel

# Covers the rounding of the user's weights when they were rescaled, and of the volumes.
_INPUT_ROUNDING = 1e-9


def proved_graph(edges: NumberedEdges, paths: Paths, flows: Floats, node_count: int) -> Graph:
    """`shortcut_graph`, checked: no set of nodes has a higher cut in it than in `edges`."""
    if not all(paths.each(lambda forest: _is_walkable(forest, edges, np.empty_like(forest.nodes)))):
        raise _unsound("a path does not follow the graph's edges")
    if not (flows >= 0).all():
        raise _unsound("a flow is negative or not a number")
    spare = edges.capacities - paths.loads(flows, len(edges.capacities))
    if not (spare >= 0).all():
        raise _unsound("an edge carries more than its weight")
    # Loads and merged edges are sums of positive terms, each of which adds at most one rounding.
    terms = 4 * len(flows) + sum(len(forest.nodes) for forest in paths.forests)
    share = 1 - _INPUT_ROUNDING - terms * float(np.finfo(float).eps)
    return shortcut_graph(edges, share * spare, paths, share * flows, node_count)


def shortcut_graph(
    edges: NumberedEdges, spare: Floats, paths: Paths, flows: Floats, node_count: int
) -> Graph:
    """An edge between each path's ends, as heavy as its flow, and what is `spare` of `edges`."""
    from scipy.sparse import coo_array

    sources, targets = paths.ends()
    ends = np.concatenate([edges.tails, sources]), np.concatenate([edges.heads, targets])
    weights = np.concatenate([spare, np.where(sources == targets, 0.0, flows)])
    rows, columns = (nodes.view(np.int32) for nodes in ends)
    one_way = coo_array((weights, (rows, columns)), shape=(node_count, node_count)).tocsr()
    both_ways = one_way + one_way.T  # The sum stores no zeros.
    return from_rows(both_ways.indptr, both_ways.indices, both_ways.data, None)


def _unsound(fault: str) -> RuntimeError:
    return RuntimeError(
        f"the routing failed its check, as {fault}. This is a fault in nx-spectralcut; "
        "bound='spectral' is not affected"
    )


@kernel
def _is_walkable(forest: Forest, edges: NumberedEdges, roots: Indices) -> bool:
    """Whether each step takes the edge that it is charged to, and each path's halves meet."""
    for stop in range(len(roots)):
        parent, edge = forest.parents[stop], forest.edges[stop]
        if parent == stop:
            roots[stop] = INDEX(stop)
            continue
        if parent > stop or edge >= len(edges.tails):
            return False
        one, other = forest.nodes[stop], forest.nodes[parent]
        if edges.tails[edge] != min(one, other) or edges.heads[edge] != max(one, other):
            return False
        roots[stop] = roots[parent]
    for path in range(len(forest.sources)):
        source, target = forest.sources[path], forest.targets[path]
        if max(source, target) >= len(roots) or roots[source] != roots[target]:
            return False
    return True
