"""Exactly k connected communities, none of them a crumb.

In the labels here, k itself marks the nodes of components that are left over.
"""

import math
from functools import partial

import numpy as np

from nx_spectralcut.coarsening.contraction import contract
from nx_spectralcut.coarsening.levels import restrict
from nx_spectralcut.communities.ladder import FINE_RESOLUTION, Level
from nx_spectralcut.communities.passes import Grouping, improve
from nx_spectralcut.communities.pieces import pieces
from nx_spectralcut.communities.scales import find_scales, from_vectors, outdoes, shared_cores
from nx_spectralcut.communities.spectral import regularised_vectors
from nx_spectralcut.communities.study import Study
from nx_spectralcut.graph.components import connected_components
from nx_spectralcut.graph.labels import compact, overlay_cells
from nx_spectralcut.graph.parts import measure
from nx_spectralcut.graph.record import INDEX, Array, Floats, Graph, Indices
from nx_spectralcut.graph.support import support
from nx_spectralcut.partition.refinement.goal import Goal
from nx_spectralcut.partition.refinement.merging import merge_down

# A community with less than this share of the mean size is a crumb, unless it stands by itself.
CRUMB = 0.15
_MORE_CANDIDATES = 3
# Where the levels may be noise, beliefs take this many times as long to settle.
_PATIENCE = 3


def with_count(
    study: Study, k: int, start: Grouping | None, regularization: float | None
) -> Indices:
    """The labels. They continue `start`, if that has enough communities."""
    graph = study.graph
    if np.count_nonzero(graph.degrees) <= k:
        singles = np.full(graph.node_count, k, INDEX)
        singles[np.lexsort((graph.degrees == 0, -graph.sizes.astype(int)))[:k]] = np.arange(k)
        return singles
    count, components = connected_components(graph)
    least = least_size(np.bincount(components, graph.sizes).astype(int), k)
    if k == 1:
        return merged_to(graph, (components, count), k, least)
    if start:
        # What the user has as a community is no crumb, however small.
        smallest = np.sort(_sizes(graph, start[0]))[-min(k, start[1])]
        if (
            labels := _connected(graph, start[0], k, max(min(least, int(smallest)), 2))
        ) is not None:
            return labels
    if regularization is not None:
        vectors = regularised_vectors(graph, k, regularization, study.rng)
        if (labels := _from_vectors(study, vectors, k, least)) is not None:
            return labels
    scales = find_scales(study, k, finest=max(FINE_RESOLUTION, k))
    level = _from_levels(study, scales.levels, k, least, _PATIENCE if scales.spectrum else 1)
    standing, vectors = scales.spectrum or (0, np.empty((0, 0)))
    if max(standing, k) < vectors.shape[1]:
        labels = _from_vectors(study, vectors[:, :k], k, least)
        if labels is not None and outdoes(study, compact(labels), level):
            return labels
    return level.labels


def least_size(component_sizes: Array, k: int) -> int:
    """The fewest nodes that are no crumb. Components with as many have `k` nodes in all."""
    sizes = np.sort(component_sizes)[::-1]
    totals = np.cumsum(sizes)
    sizeable = int(np.count_nonzero(sizes >= np.maximum(CRUMB * totals / k, 2)))
    last = max(sizeable - 1, int(totals.searchsorted(k)))
    mean = float(totals[last] / k)
    return min(max(math.ceil(CRUMB * mean), min(int(mean), 2)), int(sizes[last]))


def merged_to(graph: Graph, grouping: Grouping, k: int, least: int) -> Indices:
    """Merge connected clusters down to `k`: those under `least` nodes, then the worst separated.

    Components under `least` nodes are left over, as are the smallest if there are more than `k`.
    """
    labels, count = grouping
    coarse = contract(graph, labels, count)
    components = connected_components(coarse)[1]
    sizes = np.bincount(components, coarse.sizes * (coarse.volumes > 0))
    is_kept = np.zeros(len(sizes), bool)
    is_kept[np.argsort(-sizes, kind="stable")[:k]] = True
    kept = np.flatnonzero((is_kept & (sizes >= least))[components])
    numbers = np.full(count, k, INDEX)
    numbers[kept] = merged(coarse if len(kept) == count else coarse.subgraph(kept), k, Goal(least))
    return numbers.take(labels)


def merged(clusters: Graph, k: int, goal: Goal) -> Indices:
    """Labels of `k` parts, or more if no more of the `clusters` are adjacent."""
    count = clusters.node_count
    return merge_down(
        clusters, measure(clusters, np.arange(count, dtype=INDEX), count), goal, k
    ).labels


def _from_levels(study: Study, levels: list[Level], k: int, least: int, patience: int) -> Level:
    """Of the coarsest levels that can be merged to `k` sizeable communities, the most typical."""
    graph = study.graph
    sizes = [_sizes(graph, level.labels) for level in levels]
    enough = [level for level, own in zip(levels, sizes, strict=True) if (own >= least).sum() >= k]
    found = _all_reduced(study, enough[-study.effort.runs - _MORE_CANDIDATES :], k, least)
    if found:
        crossings = np.array([study.sample.crossing(level.labels) for level in found])
        agreements = [study.sample.agreement(crossings, own).mean() for own in crossings]
        best = found[np.argmax(np.multiply(agreements, [level.modularity for level in found]))]
    else:
        best = _from_finest(study, levels[0], k, least)

    exact = [
        (level, smallest)
        for level, own in zip(levels, sizes, strict=True)
        if level.stable_modularity > best.stable_modularity
        and 0 < (smallest := _smallest_of_exactly(graph, level, own, k)) < least
    ]
    if exact:
        level, smallest = max(exact, key=lambda pair: pair[0].stable_modularity)
        best = max(
            [best, *_all_reduced(study, [level], k, smallest)],
            key=lambda each: each.stable_modularity,
        )

    least = min(least, int(np.bincount(best.labels)[:k].min()))
    network = study.network.at(enough[-1].resolution if enough else best.resolution)
    cycles = [partial(improve, network, rng=study.rng)] * study.effort.cycles * (not exact)
    for step in [*cycles, partial(study.likeliest, patience=patience)]:
        moved = step(best.grouping)[0]
        if (labels := _connected(graph, moved, k, least)) is None:
            labels = _connected(graph, _restored(graph, moved, best.labels, least), k, least)
        if labels is not None:
            best = best._replace(labels=labels, k=int(labels.max()) + 1)
    return best


def _restored(graph: Graph, labels: Indices, before: Indices, least: int) -> Indices:
    """The pieces of `labels`, and each community of `before` that leads no sizeable piece."""
    parts, count = pieces(graph, labels)
    new, old, shared = overlay_cells(parts, before)
    order, sources = np.argsort(shared, kind="stable"), np.empty(count, np.intp)
    sources[new[order]] = old[order]
    lives_on = np.isin(before, sources[_sizes(graph, parts) >= least])
    return compact(np.where(lives_on, parts, before + np.int64(count)))[0]


def _all_reduced(study: Study, levels: list[Level], k: int, least: int) -> list[Level]:
    """The levels merged to `k`. That is quicker on the graph of the cores that they share."""
    if not levels:
        return []
    cores, count = pieces(study.graph, shared_cores([level.labels for level in levels]))
    network = study.network.contracted(cores, count)
    graph = contract(study.graph, cores, count) if network.is_signed else network.graph
    found = []
    for level in levels:
        if (
            labels := _connected(graph, restrict(level.labels, cores, count), k, least)
        ) is not None:
            total = int(labels.max()) + 1
            found.append(
                Level(
                    level.resolution,
                    labels.take(cores),
                    total,
                    network.quality_of((labels, total)),
                    level.stability,
                )
            )
    return found


def _from_finest(study: Study, level: Level, k: int, least: int) -> Level:
    """For a `k` that no level reaches, as in a clique or a star."""
    graph = study.graph
    labels = merged_to(graph, pieces(graph, level.labels), k, least)
    if np.bincount(labels, minlength=k)[:k].min() < least:
        labels = merged_to(graph, _even_clusters(graph, k), k, least)
    count = int(labels.max()) + 1
    return Level(level.resolution, labels, count, study.modularity((labels, count)))


def _even_clusters(graph: Graph, k: int) -> Grouping:
    """Connected clusters of the linked nodes, halved in number until `k` is near.

    Merging in one go would grow one cluster and leave single nodes, as all are equally near.
    """
    inner = support(graph)
    coarse, labels = inner.graph, np.arange(inner.graph.node_count, dtype=INDEX)
    components = connected_components(coarse)[0]
    while coarse.node_count > k + components - 1:
        target = max(coarse.node_count // 2, k + components - 1)
        mean = len(labels) / target
        clusters = merged(coarse, target, Goal(int(mean), math.ceil(mean)))
        labels, coarse = clusters.take(labels), contract(coarse, clusters, target)
    labels = inner.spread(labels, 0)
    labels[~inner.present] = coarse.node_count + np.arange(
        graph.node_count - inner.graph.node_count
    )
    return labels, int(labels.max()) + 1


def _smallest_of_exactly(graph: Graph, level: Level, sizes: Array, k: int) -> int:
    """The size of the `k`-th community, if just the `k` largest have more edges than nodes."""
    if level.k < k:
        return 0
    is_solid = np.bincount(level.labels, np.diff(graph.starts)) > 2 * sizes
    smallest = int(sizes[is_solid].min(initial=graph.node_count))
    return smallest if is_solid.sum() == k == (sizes >= smallest).sum() else 0


def _from_vectors(study: Study, vectors: Floats, k: int, least: int) -> Indices | None:
    labels, count = from_vectors(study, vectors)
    # What the eigenvectors single out is no crumb, however small.
    sizes = np.sort(_sizes(study.graph, pieces(study.graph, labels)[0]))
    if count < k or sizes[-k] < min(least, 3):
        return None
    return _connected(study.graph, labels, k, min(least, max(int(sizes[-k]), 1)))


def _sizes(graph: Graph, labels: Indices) -> Array:
    """Each cluster's nodes. An isolated one is never a community while others could be."""
    return np.bincount(labels, graph.sizes * (graph.volumes > 0))


def _connected(graph: Graph, labels: Indices, k: int, least: int) -> Indices | None:
    """`k` communities from the pieces of `labels`, if that many have `least` nodes."""
    grouping = pieces(graph, labels)
    if np.count_nonzero(_sizes(graph, grouping[0]) >= least) < k:
        return None
    return merged_to(graph, grouping, k, least)
