"""What every method promises about isolated nodes, components and the number of parts."""

from collections.abc import Callable

import numpy as np

from nx_spectralcut.graph.components import connected_components
from nx_spectralcut.graph.labels import overlay
from nx_spectralcut.graph.parts import Parts, measure
from nx_spectralcut.graph.record import INDEX, Array, Graph, Indices
from nx_spectralcut.graph.support import support
from nx_spectralcut.partition.packing import packed
from nx_spectralcut.partition.refinement.balancing import balance
from nx_spectralcut.partition.refinement.goal import Goal
from nx_spectralcut.partition.refinement.merging import merge_down, pack
from nx_spectralcut.partition.refinement.splitting import fill_up

# Takes a graph in which every node has volume, and a k between 2 and its nodes less one.
Method = Callable[[Graph, int, Goal], Indices]

# The volume that stands in for none, as a share of the smallest: too little to sway a cut.
_TOKEN_VOLUME = 1e-6


def with_isolated_nodes(graph: Graph, k: int, goal: Goal, method: Method) -> Indices:
    """Run `method` on the nodes that have volume or a pin, then place the others."""
    inner = support(with_token_volumes(graph, graph.pins > 0) if graph.pins.any() else graph)
    count = inner.graph.node_count
    inner_goal = goal
    if not inner.is_whole and goal.min_size > 1:
        # Isolated nodes can fill the parts up.
        shortfall = -(-int(graph.sizes[~inner.present].sum()) // k)
        inner_goal = goal._replace(min_size=max(goal.min_size - shortfall, 1))
    if k >= count:
        labels = np.arange(count, dtype=INDEX)
    else:
        labels = np.zeros(count, INDEX) if k == 1 else method(inner.graph, k, inner_goal)
    if not inner.is_whole:
        sizes = np.bincount(labels, inner.graph.sizes, k).astype(np.int64)
        labels = inner.spread(labels, 0)
        labels[~inner.present] = _places(sizes, graph.sizes[~inner.present], goal)
        if goal.limits_sizes:
            filled = with_token_volumes(graph)
            balance(filled, measure(filled, labels, k), goal)
    return packed(graph, labels, k, goal) if goal.is_edge_cut else labels


def whole_components(graph: Graph, k: int, goal: Goal) -> Parts | None:
    """`k` parts that split no component, and so cost nothing, if there are such parts."""
    count, components = connected_components(graph)
    if count < k or (whole := measure(graph, components, count)).pins.max() > 1:
        return None
    packed = pack(graph, whole, goal, k)
    return None if goal.excess(packed) else packed


def components_first(method: Method) -> Method:
    """`method`, except where whole components can be the parts."""

    def solve(graph: Graph, k: int, goal: Goal) -> Indices:
        whole = whole_components(graph, k, goal)
        return whole.labels if whole else method(graph, k, goal)

    return solve


def exactly(k: int, graph: Graph, labels: Array, components: Indices) -> Parts:
    """The nearest partition with `k` parts of which none spans two of the fewer `components`."""
    parts = measure(graph, *overlay(labels, components))
    return merge_down(graph, parts, Goal(), k) if parts.k > k else fill_up(graph, parts, k)


def _places(sizes: Array, isolated: Indices, goal: Goal) -> Array:
    """Parts for nodes of these sizes: those that are too small, then the largest with room."""
    order = np.argsort(-sizes, kind="stable")
    needs = np.maximum(goal.min_size - sizes[order], 0)
    rooms = np.maximum((goal.limits(sizes).max_sizes - sizes)[order] - needs, 0)
    filled = np.cumsum(np.concatenate([needs, rooms]))[:-1]
    return np.tile(order, 2)[np.searchsorted(filled, np.cumsum(isolated, dtype=np.int64))]


def with_token_volumes(graph: Graph, where: Array | bool = True) -> Graph:
    """Merging and balancing divide by volumes, which isolated nodes lack."""
    token = _TOKEN_VOLUME * graph.volumes.min(where=graph.volumes > 0, initial=1.0)
    return graph._replace(volumes=np.where(where & (graph.volumes == 0), token, graph.volumes))
