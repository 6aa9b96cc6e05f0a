"""What every method promises about isolated nodes, components and the number of parts."""

from collections.abc import Callable

import numpy as np

from nx_spectralcut.graph.components import connected_components
from nx_spectralcut.graph.labels import overlay
from nx_spectralcut.graph.parts import Parts, measure
from nx_spectralcut.graph.record import INDEX, Array, Graph, Indices
from nx_spectralcut.graph.support import support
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
    inner = support(_with_token_volumes(graph, graph.pins > 0) if graph.pins.any() else graph)
    count = inner.graph.node_count
    inner_goal = goal
    if not inner.is_whole and goal.min_size > 1:
        # Isolated nodes can fill the parts up.
        shortfall = -(-(graph.node_count - count) // k)
        inner_goal = goal._replace(min_size=max(goal.min_size - shortfall, 1))
    if k >= count:
        labels = np.arange(count, dtype=INDEX)
    else:
        labels = np.zeros(count, INDEX) if k == 1 else method(inner.graph, k, inner_goal)
    if inner.is_whole:
        return labels
    sizes = np.bincount(labels, inner.graph.sizes, k).astype(np.int64)
    labels = inner.spread(labels, 0)
    labels[~inner.present] = _places(sizes, graph.node_count - count, goal)
    if goal.limits_sizes:
        filled = _with_token_volumes(graph, graph.volumes == 0)
        balance(filled, measure(filled, labels, k), goal)
    return labels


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


def _places(sizes: Array, count: int, goal: Goal) -> Array:
    """Parts for `count` isolated nodes: those that are too small, then the largest with room."""
    order = np.argsort(-sizes, kind="stable")
    needs = np.maximum(goal.min_size - sizes[order], 0)
    rooms = np.maximum(goal.max_size - sizes[order] - needs, 0)
    filled = np.minimum(np.cumsum(np.concatenate([needs, rooms])), count)
    return np.repeat(np.tile(order, 2), np.diff(filled, prepend=0))


def _with_token_volumes(graph: Graph, where: Array) -> Graph:
    token = _TOKEN_VOLUME * graph.volumes.min(where=graph.volumes > 0, initial=1.0)
    return graph._replace(volumes=np.where(where & (graph.volumes == 0), token, graph.volumes))
