"""Exactly k connected communities, none of them a crumb.

In the labels here, k itself marks the nodes of components that are left over.
"""

import math
from collections.abc import Callable
from functools import partial
from itertools import islice
from operator import attrgetter

import numpy as np

from nx_spectralcut.coarsening.contraction import contract
from nx_spectralcut.coarsening.levels import restrict
from nx_spectralcut.communities.judge import Verdict
from nx_spectralcut.communities.ladder import FINE_RESOLUTION, descend
from nx_spectralcut.communities.passes import Grouping, improve
from nx_spectralcut.communities.pieces import pieces
from nx_spectralcut.communities.scales import CLEARLY, shared_cores
from nx_spectralcut.communities.spectral import MOST_VECTORS, from_vectors, leading_vectors
from nx_spectralcut.communities.stability import agreement
from nx_spectralcut.communities.study import Study
from nx_spectralcut.communities.survey import Level, Survey
from nx_spectralcut.graph.components import connected_components
from nx_spectralcut.graph.labels import compact, overlay_cells
from nx_spectralcut.graph.parts import measure
from nx_spectralcut.graph.record import INDEX, Array, Graph, Indices
from nx_spectralcut.graph.support import support
from nx_spectralcut.partition.refinement.goal import Goal
from nx_spectralcut.partition.refinement.merging import merge_down

# A community with less than this share of the mean size is a crumb, unless it stands by itself.
CRUMB = 0.15
_MORE_CANDIDATES = 2
# Where the levels may be noise, beliefs take this many times as long to settle.
_PATIENCE = 3


def with_count(study: Study, k: int, own: Grouping, found: Survey) -> Indices:
    """The likeliest labels that can be made of a network's `own` communities, or of its levels."""
    graph = study.graph
    if np.count_nonzero(graph.volumes) <= k:
        singles = np.full(graph.node_count, k, INDEX)
        singles[np.lexsort((graph.volumes == 0, -graph.sizes.astype(int)))[:k]] = np.arange(k)
        return singles
    count, components = connected_components(graph)
    least = least_size(np.bincount(components, graph.sizes).astype(int), k)
    if k == 1:
        return merged_to(graph, (components, count), k, least)
    levels = _with_enough(study, found.levels, k, least)
    if found.levels and not levels and k > FINE_RESOLUTION:
        finer = [Level(rung.grouping, rung.resolution, 0.0) for rung in descend(study, 1, k).rungs]
        levels = _with_enough(study, finer, k, least)
    sources = [own, *(level.grouping for level in levels)]
    # What is a community without k may be one with it, however small.
    smallest = int(np.sort(_sizes(graph, own[0]))[-min(k, own[1])])
    floors = {least, min(least, max(smallest, 2))}
    proposals = _reduced(study, sources, k, floors)
    if count >= k and (whole := _connected(graph, components, k, 2)) is not None:
        proposals.append(study.judge(compact(whole)).logged("the components"))
    if found.scale.is_faint and k < MOST_VECTORS:
        vectors = leading_vectors(study.network, k, k + 1, study.rng).vectors[:, :k]
        proposals += _reduced(study, [from_vectors(study, vectors)], k, {least})
    if not proposals:
        return merged_to(graph, _even_clusters(graph, k), k, least)
    # Crumbs cost little to name, so here only the evidence counts.
    # Any run would find components again, but not its patches of a cloud of points.
    best = max(proposals, key=lambda each: each.evidence * CLEARLY**each.cuts_nothing)
    if not levels or best.cuts_nothing:
        return best.grouping[0]
    network = study.network.at(levels[0].resolution)
    for _ in range(study.effort.cycles):
        moved = _kept_to(graph, best.grouping, k, least, partial(improve, network, rng=study.rng))
        best = max(best, study.judge(moved).logged("refinement"), key=attrgetter("saved"))
    patience = _PATIENCE if found.scale.is_faint else 1
    return _kept_to(graph, best.grouping, k, least, partial(study.likeliest, patience=patience))[0]


def with_leftovers(labels: Indices, k: int) -> tuple[Indices, Array]:
    """The nodes that are labelled `k` join the largest community. Also return those nodes."""
    strays = np.flatnonzero(labels == k)
    labels[strays] = np.bincount(labels)[:k].argmax()
    return labels, strays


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


def _with_enough(study: Study, levels: list[Level], k: int, least: int) -> list[Level]:
    """The coarsest few that have `k` communities of `least` nodes, the very coarsest first."""
    enough = (
        level
        for level in reversed(levels)
        if level.k >= k and (_sizes(study.graph, level.grouping[0]) >= least).sum() >= k
    )
    return list(islice(enough, study.effort.runs + _MORE_CANDIDATES))


def _reduced(study: Study, sources: list[Grouping], k: int, floors: set[int]) -> list[Verdict]:
    """For each floor on size, the best source merged to `k`, on the cores that they all share."""
    cores, count = pieces(study.graph, shared_cores([labels for labels, _ in sources]))
    judge, bests = study.judge.contracted(cores, count), []
    for least in sorted(floors):
        coarse = (restrict(labels, cores, count) for labels, _ in sources)
        reduced = (_connected(judge.layers[0].graph, labels, k, least) for labels in coarse)
        verdicts = [judge(compact(each)).logged("merging") for each in reduced if each is not None]
        if verdicts:
            # As without k, only the evidence that the other sources bear out counts.
            shared = [sum(agreement(a.grouping, b.grouping) for b in verdicts) for a in verdicts]
            best = verdicts[np.argmax(np.multiply(shared, [each.evidence for each in verdicts]))]
            bests.append(best._replace(grouping=(best.grouping[0].take(cores), best.k)))
    return bests


def _kept_to(
    graph: Graph, before: Grouping, k: int, least: int, step: Callable[[Grouping], Grouping]
) -> Grouping:
    """A step that may dissolve communities, with as many of those restored as `k` needs."""
    moved, least = step(before)[0], min(least, int(_sizes(graph, before[0])[:k].min()))
    if (labels := _connected(graph, moved, k, least)) is None:
        labels = _connected(graph, _restored(graph, moved, before[0], least), k, least)
    return before if labels is None else (labels, int(labels.max()) + 1)


def _restored(graph: Graph, labels: Indices, before: Indices, least: int) -> Indices:
    """The pieces of `labels`, and each community of `before` that leads no sizeable piece."""
    parts, count = pieces(graph, labels)
    new, old, shared = overlay_cells(parts, before)
    order, sources = np.argsort(shared, kind="stable"), np.empty(count, np.intp)
    sources[new[order]] = old[order]
    lives_on = np.isin(before, sources[_sizes(graph, parts) >= least])
    return compact(np.where(lives_on, parts, before + np.int64(count)))[0]


def _even_clusters(graph: Graph, k: int) -> Grouping:
    """For a `k` that no level reaches, as in a clique: clusters, halved in number until near it.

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


def _sizes(graph: Graph, labels: Indices) -> Array:
    """Each cluster's nodes. An isolated one is never a community while others could be."""
    return np.bincount(labels, graph.sizes * (graph.volumes > 0))


def _connected(graph: Graph, labels: Indices, k: int, least: int) -> Indices | None:
    """`k` communities from the pieces of `labels`, if that many have `least` nodes."""
    grouping = pieces(graph, labels)
    if np.count_nonzero(_sizes(graph, grouping[0]) >= least) < k:
        return None
    return merged_to(graph, grouping, k, least)
