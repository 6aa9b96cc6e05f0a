"""Changing communities as little as it takes to meet `fixed`, `min_size` and `max_size`.

Communities are found without them first, so a demand that they already meet can do no harm.
"""

import numpy as np

from nx_spectralcut.coarsening.contraction import contract
from nx_spectralcut.communities.counts import merged
from nx_spectralcut.communities.passes import gather
from nx_spectralcut.communities.study import Study
from nx_spectralcut.graph.labels import compact
from nx_spectralcut.graph.parts import measure
from nx_spectralcut.graph.ranges import row_entries
from nx_spectralcut.graph.record import INDEX, Array, Graph, Indices
from nx_spectralcut.partition.constraints import Constraints
from nx_spectralcut.partition.refinement.balancing import balance
from nx_spectralcut.partition.refinement.merging import pack

# The volume that stands in for none, as a share of the smallest.
_TOKEN_VOLUME = 1e-6
_MOST_DOUBLINGS = 12


def meeting(
    study: Study, labels: Indices, constraints: Constraints, *, keep_count: bool
) -> Indices:
    count = int(labels.max()) + 1
    if constraints.allow(measure(study.graph, labels, count)):
        return labels
    pins = np.zeros(len(labels), INDEX)
    pins[constraints.fixed_nodes] = 1
    study = study._replace(graph=study.graph._replace(pins=pins))
    if len(constraints.fixed_nodes):
        # Either some fixed nodes were misplaced, or a community must be divided between them.
        options = [_regrouped(study, labels, constraints, keep_count, limited=False)]
        if (moved := _rehomed(study.graph, labels, constraints, keep_count)) is not None:
            options.insert(0, moved)
        for position, option in enumerate(options):
            grouping = compact(option)
            likeliest = study.likeliest(grouping)
            options[position] = likeliest[0] if likeliest[1] == grouping[1] else grouping[0]
        labels = max(options, key=lambda option: study.describe(compact(option)).saved)
    if constraints.goal.excess(measure(study.graph, *compact(labels))):
        labels = _regrouped(study, labels, constraints, keep_count, limited=True)
    return labels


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
    study: Study, labels: Indices, constraints: Constraints, keep_count: bool, *, limited: bool
) -> Indices:
    """Break up the communities that offend, and merge the fragments as the demands allow."""
    graph, goal = _with_volumes(study.graph), constraints.goal if limited else Constraints().goal
    nodes, groups, sizes = constraints.fixed_nodes, constraints.fixed_groups, np.bincount(labels)
    hosts = np.unique(groups * len(sizes) + labels[nodes]) % len(sizes)
    needs = np.maximum(np.bincount(hosts, minlength=len(sizes)), -(-sizes // goal.max_size))
    k = len(sizes)
    if not keep_count:
        feasible = constraints._replace(goal=goal).feasible_counts(len(labels))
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
        cores, _ = gather(study.network.at(resolution * 2**doubling), study.rng, labels)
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


def _with_volumes(graph: Graph) -> Graph:
    """Merging and balancing divide by volumes, which isolated nodes lack."""
    token = _TOKEN_VOLUME * graph.volumes.min(where=graph.volumes > 0, initial=1.0)
    return graph._replace(volumes=np.maximum(graph.volumes, token))
