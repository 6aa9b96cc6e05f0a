"""Exactly k connected communities, none of them a crumb.

In the labels here, k itself marks the nodes of components that are left over.
"""

import math

import numpy as np

from nx_spectralcut.coarsening.contraction import contract
from nx_spectralcut.communities.ladder import FINE_RESOLUTION, Level
from nx_spectralcut.communities.passes import Grouping
from nx_spectralcut.communities.pieces import pieces
from nx_spectralcut.communities.scales import find_scales, from_vectors, outdoes
from nx_spectralcut.communities.spectral import regularised_vectors
from nx_spectralcut.communities.study import Study
from nx_spectralcut.graph.components import connected_components
from nx_spectralcut.graph.labels import compact
from nx_spectralcut.graph.parts import measure
from nx_spectralcut.graph.record import INDEX, Array, Floats, Graph, Indices
from nx_spectralcut.graph.support import support
from nx_spectralcut.partition.refinement.goal import Goal
from nx_spectralcut.partition.refinement.merging import merge_down

# A community with less than this share of the mean size is a crumb, unless it stands by itself.
_CRUMB = 0.15


def with_count(study: Study, k: int, regularization: float | None) -> Indices:
    graph = study.graph
    if np.count_nonzero(graph.degrees) <= k:
        singles = np.full(graph.node_count, k, INDEX)
        singles[np.argsort(graph.degrees == 0, kind="stable")[:k]] = np.arange(k)
        return singles
    count, components = connected_components(graph)
    least = least_size(np.bincount(components), k)
    if k == 1:
        return merged_to(graph, (components, count), k, least)
    if regularization is not None:
        vectors = regularised_vectors(graph, k, regularization, study.rng)
        if (labels := _from_vectors(study, vectors, k, least)) is not None:
            return labels
    scales = find_scales(study, k, finest=max(FINE_RESOLUTION, k))
    level = _from_levels(study, scales.levels, k, least)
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
    sizeable = int(np.count_nonzero(sizes >= np.maximum(_CRUMB * totals / k, 2)))
    last = max(sizeable - 1, int(totals.searchsorted(k)))
    mean = float(totals[last] / k)
    return min(max(math.ceil(_CRUMB * mean), min(int(mean), 2)), int(sizes[last]))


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


def _from_levels(study: Study, levels: list[Level], k: int, least: int) -> Level:
    """The best of the coarsest levels that have `k` sizeable communities, once merged to `k`."""
    graph = study.graph

    def reduced(level: Level, least: int) -> Level | None:
        labels = _connected(graph, level.labels, k, least)
        if labels is None:
            return None
        count = int(labels.max()) + 1
        return level._replace(labels=labels, k=count, modularity=study.modularity((labels, count)))

    sizes = [_sizes(graph, level.labels) for level in levels]
    enough = [level for level, own in zip(levels, sizes, strict=True) if (own >= least).sum() >= k]
    found = list(
        filter(None, (reduced(level, least) for level in enough[-study.effort.runs - 1 :]))
    )
    best = (
        max(found, key=lambda level: level.merit)
        if found
        else _from_finest(study, levels[0], k, least)
    )

    exact = [
        (level, smallest)
        for level, own in zip(levels, sizes, strict=True)
        if level.stable_modularity > best.stable_modularity
        and 0 < (smallest := _smallest_of_exactly(graph, level, own, k)) < least
    ]
    if exact:
        level, smallest = max(exact, key=lambda pair: pair[0].stable_modularity)
        best = max(best, reduced(level, smallest) or best, key=lambda each: each.stable_modularity)

    least = min(least, int(np.bincount(best.labels)[:k].min()))
    return reduced(best._replace(labels=study.likeliest(best.grouping)[0]), least) or best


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
    return np.bincount(labels, graph.degrees > 0)


def _connected(graph: Graph, labels: Indices, k: int, least: int) -> Indices | None:
    """`k` communities from the pieces of `labels`, if that many have `least` nodes."""
    grouping = pieces(graph, labels)
    if np.count_nonzero(_sizes(graph, grouping[0]) >= least) < k:
        return None
    return merged_to(graph, grouping, k, least)
