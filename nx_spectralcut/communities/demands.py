"""Changing communities as little as it takes to meet `fixed`, `min_size` and `max_size`.

Communities are found without them first, so a demand that they already meet can do no harm.
"""

import numpy as np

from nx_spectralcut.coarsening.contraction import contract
from nx_spectralcut.coarsening.levels import restrict
from nx_spectralcut.communities.counts import merged
from nx_spectralcut.communities.limits import subdivided, without_small
from nx_spectralcut.communities.network import network_of
from nx_spectralcut.communities.passes import gather
from nx_spectralcut.communities.study import Study
from nx_spectralcut.graph.components import connected_components
from nx_spectralcut.graph.labels import compact
from nx_spectralcut.graph.parts import measure
from nx_spectralcut.graph.ranges import row_entries
from nx_spectralcut.graph.record import INDEX, Array, Graph, Indices
from nx_spectralcut.partition.constraints import Constraints
from nx_spectralcut.partition.conventions import with_token_volumes
from nx_spectralcut.partition.refinement.balancing import balance
from nx_spectralcut.partition.refinement.goal import Goal
from nx_spectralcut.partition.refinement.merging import pack

_MOST_DOUBLINGS = 12


def meeting(
    study: Study,
    labels: Indices,
    strays: Array,
    constraints: Constraints,
    k: int | None,
    guide: Array | None,
) -> tuple[Indices, Array]:
    """The labels, and the nodes that have no community. Splits follow the earlier `guide`."""
    graph, goal, rng = study.graph, constraints.goal, study.rng
    if not constraints._replace(goal=Goal()).allow(measure(graph, *compact(labels))):
        labels = _keeping_fixed(study, labels, constraints, k)
    if not goal.excess(measure(graph, *compact(labels))):
        return labels, strays
    if k is not None:
        return _regrouped(graph, labels, constraints, k, rng), strays

    components = connected_components(graph)[1]
    sizes = np.bincount(components)
    is_pooled = sizes < goal.min_size
    is_pooled[components[constraints.fixed_nodes]] = False
    # No component is split, and a pool is closed while the next would still fit.
    pooled = sizes * is_pooled
    pools = (np.cumsum(pooled) - pooled) // (goal.max_size - goal.min_size + 2)

    def solve(pinned: Graph, parents: Indices) -> Indices:
        count = pinned.node_count
        found = compact(restrict(labels, parents, count))[0]
        own = None if guide is None else restrict(guide + 1, parents, count).astype(int) - 1
        while (finer := subdivided(pinned, found, goal.max_size, own, rng)) is not None:
            found = finer
        return without_small(pinned, found, goal)

    is_stray = is_pooled[components]
    found = constraints.solve(graph, solve)
    labels, count = compact(np.where(is_stray, pools[components] + len(labels), found))
    if goal.excess(measure(graph, labels, count)):
        # A pool is too small itself, or the two limits leave no room for connected communities.
        labels = _regrouped(graph, labels, constraints, None, rng)
    return labels, np.flatnonzero(is_stray)


def _keeping_fixed(
    study: Study, labels: Indices, constraints: Constraints, k: int | None
) -> Indices:
    """Either some fixed nodes were misplaced, or a community must be divided between them."""
    graph, pinned = study.graph, _pinned(study.network.graph, constraints)
    study = study._replace(network=study.network._replace(graph=pinned))
    options = [_regrouped(graph, labels, constraints._replace(goal=Goal()), k, study.rng)]
    if (moved := _rehomed(graph, labels, constraints, k is not None)) is not None:
        options.insert(0, moved)
    verdicts = []
    for grouping in map(compact, options):
        likeliest = study.likeliest(grouping, patience=3)
        verdicts.append(study.judge(likeliest if likeliest[1] == grouping[1] else grouping))
    return max(verdicts, key=lambda verdict: verdict.saved).grouping[0]


def _rehomed(
    graph: Graph, labels: Indices, constraints: Constraints, among_strangers: bool
) -> Indices | None:
    """Each fixed group in a different community, where it has most weight, if that can be."""
    nodes, groups, count = constraints.fixed_nodes, constraints.fixed_groups, int(labels.max()) + 1
    group_count = len(constraints.group_sizes)
    if group_count > count:
        return None
    entries, lengths = row_entries(graph, nodes)
    pairs = groups.repeat(lengths) * count + labels[graph.neighbours[entries]]
    pairs, numbers = np.unique(
        np.append(pairs, groups * count + labels[nodes]), return_inverse=True
    )
    weights = np.bincount(numbers, np.append(graph.weights[entries], graph.degrees[nodes]))
    homes, is_free = np.full(group_count, -1), np.ones(count, bool)
    for pair in pairs[np.argsort(-weights, kind="stable")].tolist():
        group, community = divmod(pair, count)
        if homes[group] < 0 and is_free[community]:
            homes[group], is_free[community] = community, False
    if homes.min() < 0 and not among_strangers:
        return None
    homes[homes < 0] = np.flatnonzero(is_free)[: np.count_nonzero(homes < 0)]
    moved = labels.copy()
    moved[nodes] = homes[groups]
    return moved if np.bincount(moved, minlength=count).all() else None


def _regrouped(
    graph: Graph, labels: Indices, constraints: Constraints, k: int | None, rng: np.random.Generator
) -> Indices:
    """Break up the communities that offend, and merge the fragments as the demands allow."""
    graph = _pinned(graph, constraints)
    network, graph, goal = network_of(graph, None), with_token_volumes(graph), constraints.goal
    nodes, groups, sizes = constraints.fixed_nodes, constraints.fixed_groups, np.bincount(labels)
    hosts = np.unique(groups * len(sizes) + labels[nodes]) % len(sizes)
    needs = np.maximum(np.bincount(hosts, minlength=len(sizes)), -(-sizes // goal.max_size))
    if k is None:
        feasible = constraints.feasible_counts(len(labels))
        k = min(max(int(needs[sizes >= goal.min_size].sum()), feasible[0]), feasible[-1])

    def with_groups(clusters: Array) -> tuple[Indices, int]:
        clusters = clusters.astype(np.int64) + len(groups)
        clusters[nodes] = groups
        return compact(clusters)

    # If too few communities are large enough, any of them may have to make up the count.
    offends = (needs > 1) | (needs[sizes >= goal.min_size].sum() < k)
    # The first resolution divides the largest as modularity would if it were the whole graph.
    volumes = np.bincount(labels, graph.volumes)
    resolution = volumes.sum() / volumes[offends].max(initial=volumes.min())
    for doubling in range(_MOST_DOUBLINGS):
        cores, _ = gather(network.at(resolution * 2**doubling), rng, labels)
        cores, count = compact(np.where(offends[labels], cores + INDEX(len(sizes)), labels))
        if count >= max(k, needs.sum()) and np.bincount(cores).max() <= goal.max_size:
            break
    clusters, count = with_groups(cores)
    if count < k:
        clusters, count = with_groups(np.arange(len(labels)))
    coarse = contract(graph, clusters, count)
    np.minimum(coarse.pins, 1, out=coarse.pins)
    # Whole components that are too small cannot merge, and must not count as communities.
    strays = np.count_nonzero(
        (coarse.degrees == 0) & (coarse.sizes < goal.min_size) & (coarse.pins == 0)
    )
    parts = measure(coarse, *compact(merged(coarse, k + int(strays), goal)))
    labels = pack(coarse, parts, goal, k).labels.take(clusters)
    balance(graph, measure(graph, labels, k), goal)
    return labels


def _pinned(graph: Graph, constraints: Constraints) -> Graph:
    pins = np.zeros(graph.node_count, INDEX)
    pins[constraints.fixed_nodes] = 1
    return graph._replace(pins=pins)
