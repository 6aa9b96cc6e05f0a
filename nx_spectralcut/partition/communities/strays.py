"""Communities of a whole graph: stray components set aside, and the user's constraints met."""

import numpy as np

from nx_spectralcut.graph.components import connected_components, split_components
from nx_spectralcut.graph.parts import measure
from nx_spectralcut.graph.record import INDEX, Graph, Indices
from nx_spectralcut.graph.support import support
from nx_spectralcut.partition.communities.detection import choosing_k, given_k
from nx_spectralcut.partition.communities.ensemble import GREEDY
from nx_spectralcut.partition.communities.model import fit, modularity_goal
from nx_spectralcut.partition.communities.weights import tempered
from nx_spectralcut.partition.constraints import Constraints
from nx_spectralcut.partition.conventions import components_first, with_isolated_nodes
from nx_spectralcut.partition.refinement.cycle import recombine
from nx_spectralcut.partition.refinement.goal import Goal

# A component is stray if it has under this share of a community's expected size.
_STRAY_SHARE = 0.1
# Too few nodes for two communities to stand out.
_INDIVISIBLE = 5


def find_communities(
    graph: Graph,
    k: int | None,
    constraints: Constraints,
    regularization: float | None,
    rng: np.random.Generator,
) -> Indices:
    """Each node's community. Stray components and isolated nodes join the largest."""
    graph = tempered(graph)
    counts = constraints.feasible_counts(graph.node_count, k)
    if k is None:
        labels = _choose(graph, regularization, rng)
        k = int(labels.max()) + 1
        if constraints.allow(measure(graph, labels, k)):
            return labels
        # As many as are large enough to stay, and more for those that are too large.
        sizes, goal = np.bincount(labels), constraints.goal
        k = int((-(-sizes // goal.max_size))[sizes >= goal.min_size].sum())
        k = min(max(k, counts[0]), counts[-1])

    def method(inner: Graph, count: int, goal: Goal) -> Indices:
        return _with_k(inner, count, goal, regularization, rng)

    return constraints.solve(
        graph, lambda merged, _: with_isolated_nodes(merged, k, constraints.goal, method)
    )


def _choose(graph: Graph, regularization: float | None, rng: np.random.Generator) -> Indices:
    """Each component by itself, so that none changes the answer for another."""
    inner = support(graph)
    if not inner.graph.node_count:
        return np.zeros(graph.node_count, INDEX)
    unplaced = graph.node_count
    labels, count, largest = np.full(inner.graph.node_count, unplaced, INDEX), 0, 0
    for nodes, component in split_components(inner.graph):
        largest = max(largest, len(nodes))
        # The small components of a random graph have one cycle at most.
        if len(nodes) < _STRAY_SHARE * largest and component.entry_count <= 2 * len(nodes):
            continue
        own = choosing_k(component, regularization, rng) if len(nodes) > _INDIVISIBLE else 0
        labels[nodes] = count + own
        count += int(np.max(own)) + 1
    labels = inner.spread(labels, unplaced)
    labels[labels == unplaced] = np.bincount(labels[labels != unplaced]).argmax()
    return labels


def _with_k(
    graph: Graph, k: int, limits: Goal, regularization: float | None, rng: np.random.Generator
) -> Indices:
    count, components = connected_components(graph)
    whole = measure(graph, components, count)
    least = min(max(_STRAY_SHARE * whole.sizes.sum() / k, limits.min_size), whole.sizes.max())
    is_main = ((whole.sizes >= least) | (whole.pins > 0))[components]
    if np.count_nonzero(is_main) <= k:
        is_main[:] = True
    main = graph if is_main.all() else graph.subgraph(np.flatnonzero(is_main))
    solve = components_first(lambda *_: given_k(main, k, limits, regularization, rng).labels)
    found = solve(main, k, limits)
    labels = np.full(graph.node_count, np.bincount(found, main.sizes).argmax(), INDEX)
    labels[is_main] = found
    parts = measure(graph, labels, k)
    if limits.excess(parts):
        goal = modularity_goal(graph, fit(parts).resolution, limits)
        parts = recombine(graph, [parts], goal, GREEDY, rng)
    return parts.labels
