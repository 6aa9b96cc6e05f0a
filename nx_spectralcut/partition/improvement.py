"""Refinement of a partition that came from elsewhere: a user, or a spectral method."""

import numpy as np

from nx_spectralcut.coarsening.levels import restrict
from nx_spectralcut.graph.labels import compact
from nx_spectralcut.graph.parts import Parts, measure
from nx_spectralcut.graph.record import Graph, Indices
from nx_spectralcut.partition import restarts
from nx_spectralcut.partition.constraints import Constraints, pin_homes
from nx_spectralcut.partition.conventions import with_isolated_nodes
from nx_spectralcut.partition.refinement.cycle import Style, cycle
from nx_spectralcut.partition.refinement.goal import Goal
from nx_spectralcut.partition.refinement.mending import mend
from nx_spectralcut.partition.refinement.splitting import fill_up

_STYLE = Style(split_ceiling=2.0, extra_splits=2)
_RESTARTS = 1
_MOST_CYCLES = 3
# Another cycle is run only after one that gained this share.
_WORTHWHILE = 0.01


def refine_parts(graph: Graph, parts: Parts, goal: Goal, rng: np.random.Generator) -> Parts:
    """As many parts, and no worse unless mended, for a graph in which every node has volume."""
    if graph.node_count <= restarts.MAX_NODES:
        moved = restarts.refined(graph, parts.labels.copy(), parts.k, goal)
        nearby = restarts.restarts(graph, parts.k, goal, rng, _RESTARTS, near=moved.labels)
        return mend(graph, min(parts, moved, *nearby, key=goal.rank), goal, rng)
    for done in range(_MOST_CYCLES):
        before = goal.rank(parts)
        parts = cycle(graph, parts, parts.labels, goal, _STYLE, rng)
        after = goal.rank(parts)
        if done and after[0] == before[0] and after[1] >= (1 - _WORTHWHILE) * before[1]:
            break
    return mend(graph, parts, goal, rng)


def refine_labels(
    graph: Graph, labels: Indices, constraints: Constraints, rng: np.random.Generator
) -> Indices:
    """Refine a user's partition. Its MNCut rises only if it breaks the constraints."""
    k, goal = int(labels.max()) + 1, constraints.goal
    given = measure(graph, labels, k)
    nodes, groups = constraints.fixed_nodes, constraints.fixed_groups
    is_allowed = constraints.allow(given)
    if is_allowed and not given.volumes.all() and not goal.is_edge_cut:
        return _refine_beside_empty_parts(graph, given, constraints, rng)

    def solve(merged: Graph, parents: Indices) -> Indices:
        start = restrict(labels, parents, merged.node_count)
        if len(nodes):
            start[merged.pins > 0] = pin_homes(labels[nodes], groups, k)
        start = start[(merged.volumes > 0) | (merged.pins > 0)]

        def method(inner: Graph, k: int, goal: Goal) -> Indices:
            parts = fill_up(inner, measure(inner, *compact(start)), k)
            return refine_parts(inner, parts, goal, rng).labels

        return with_isolated_nodes(merged, k, goal, method)

    refined = constraints.solve(graph, solve)
    is_lower = goal.cut(measure(graph, refined, k)) < goal.cut(given)
    return refined if is_lower or not is_allowed else labels


def _refine_beside_empty_parts(
    graph: Graph, given: Parts, constraints: Constraints, rng: np.random.Generator
) -> Indices:
    """Parts of isolated nodes cost nothing, so they stay as they are."""
    is_free = given.volumes[given.labels] > 0
    if not is_free.any():
        return given.labels
    stays = is_free[constraints.fixed_nodes]
    inner = constraints._replace(
        fixed_nodes=(np.cumsum(is_free) - 1)[constraints.fixed_nodes[stays]],
        fixed_groups=compact(constraints.fixed_groups[stays])[0].astype(np.intp),
    )
    labels = given.labels + given.k
    subgraph = graph.subgraph(np.flatnonzero(is_free))
    labels[is_free] = refine_labels(subgraph, compact(labels[is_free])[0], inner, rng)
    return compact(labels)[0]
