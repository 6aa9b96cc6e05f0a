"""The survey's levels made to nest around the chosen one, and any number of communities between."""

import math
from copy import deepcopy

import numpy as np

from nx_spectralcut.coarsening.contraction import contract
from nx_spectralcut.coarsening.levels import restrict
from nx_spectralcut.communities.counts import CRUMB, least_size, merged
from nx_spectralcut.communities.limits import subdivided
from nx_spectralcut.communities.network import within
from nx_spectralcut.communities.passes import Grouping, climb, gather, settle
from nx_spectralcut.communities.pieces import pieces
from nx_spectralcut.communities.stability import agreement
from nx_spectralcut.communities.study import Study
from nx_spectralcut.communities.survey import Level, Survey
from nx_spectralcut.graph.components import connected_components
from nx_spectralcut.graph.labels import compact, overlay
from nx_spectralcut.graph.parts import measure
from nx_spectralcut.graph.record import INDEX, Array, Graph, Indices
from nx_spectralcut.partition.refinement.goal import Goal
from nx_spectralcut.partition.refinement.merging import pack
from nx_spectralcut.runtime.progress import report_step

MOST_LEVELS = 20
# A finer level would be mostly single nodes.
_LEAST_MEAN_SIZE = 2
# The resolutions of the coarser levels, over that of the chosen one.
_COARSER = 0.5 ** np.arange(0.5, 20, 0.5)


def nest(
    study: Study, found: Survey, chosen: Grouping, max_size: int | None, guides: list[Array]
) -> tuple[list[Level], int]:
    """The levels, coarsest first, and the position of the `chosen` one.

    With `max_size`, finer levels divide only what is too large, each as its earlier guide did.
    """
    misses = [abs(math.log(level.k / chosen[1])) for level in found.levels]
    nearest = np.flatnonzero(misses == np.min(misses))
    position = int(nearest[len(nearest) // 2])
    is_cut = measure(study.graph, *chosen).cuts.any()
    anchor = Level(
        chosen, found.levels[position].resolution, found.scale.stability if is_cut else 1.0
    )
    # With draws of their own, the coarser levels neither depend on the guides nor disturb them.
    aside = study._replace(rng=deepcopy(study.rng))
    coarser = _coarser(aside, anchor, found.levels[position].grouping)
    if max_size is None:
        finer = _finer(study, anchor, found.levels[:position][::-1])
    else:
        finer = _bounded(study, anchor, max_size, guides)
    levels = [*coarser[::-1], anchor, *finer]
    while len(levels) > MOST_LEVELS:
        # Drop the level that its neighbours miss least, and the less stable for choice.
        spans = {
            at: math.log(levels[at + 1].k / levels[at - 1].k) * (1 + levels[at].stability)
            for at in range(1, len(levels) - 1)
            if levels[at] is not anchor
        }
        del levels[min(spans, key=spans.__getitem__)]
    return levels, [level.k for level in levels].index(anchor.k)


def cut(graph: Graph, levels: list[Grouping], k: int) -> Indices:
    """`k` communities that nest with the levels. Components too small for one get the label `k`."""
    components = connected_components(graph)[1]
    sizes = np.bincount(components)
    kept = np.flatnonzero((sizes >= least_size(sizes, k))[components])
    labels = np.full(graph.node_count, k, INDEX)
    groupings = [compact(own[kept]) for own, _ in levels]
    labels[kept] = _between(graph.subgraph(kept), groupings, k)
    return labels


def _between(graph: Graph, levels: list[Grouping], k: int) -> Indices:
    singles = np.arange(graph.node_count, dtype=INDEX), graph.node_count
    labels, count = next((level for level in levels if level[1] >= k), singles)
    clusters, coarser = contract(graph, labels, count), [each for each in levels if each[1] < k]
    if coarser:
        clusters = within(clusters, restrict(coarser[-1][0], labels, count))
    # The goal does not depend on k, so the merges for one k go on to those for the next.
    goal = Goal(math.ceil(CRUMB * graph.node_count / (coarser[-1][1] + 1 if coarser else 2)))
    parts = measure(clusters, *compact(merged(clusters, k, goal)))
    return pack(clusters, parts, Goal(), k).labels.take(labels)


def _coarser(study: Study, anchor: Level, witness: Grouping) -> list[Level]:
    """Modularity says how many clusters remain at each resolution, and the worst separated merge.

    It would itself pair them off by size, and so join small, distinct groups first. A level is
    stable if a single run's `witness` merges to the same at two resolutions running.
    """
    levels, theirs, before = [anchor], study.network.contracted(*witness), witness
    coarse = study.network.contracted(*anchor.grouping)
    for resolution in (anchor.resolution * _COARSER).tolist():
        clusters = coarse.attraction()
        joined, count = pieces(clusters, climb(coarse.at(resolution), study.rng)[0])
        if count == 1 or not clusters.entry_count:
            break
        if count < levels[-1].k:
            is_linked = clusters.degrees > 0
            mean = clusters.sizes[is_linked].sum() / (count - np.count_nonzero(~is_linked))
            if not coarse.is_signed:
                joined, count = compact(merged(clusters, count, Goal(math.ceil(CRUMB * mean))))
            coarse = coarse.contracted(joined, count)
            grouping = joined.take(levels[-1].grouping[0]), count
            levels.append(Level(grouping, resolution, float(not coarse.attraction().entry_count)))
        other = compact(climb(theirs.at(resolution), study.rng)[0].take(witness[0]))
        shared = np.mean([agreement(levels[-1].grouping, each) for each in (before, other)])
        levels[-1] = levels[-1]._replace(stability=max(levels[-1].stability, float(shared)))
        before = other
    return levels[1:]


def _finer(study: Study, anchor: Level, proposals: list[Level]) -> list[Level]:
    levels, linked = [anchor], np.count_nonzero(study.graph.degrees)
    for proposal in proposals:
        last, network = levels[-1], study.network.at(proposal.resolution)
        if (proposal.k - study.graph.node_count + linked) * _LEAST_MEAN_SIZE > linked:
            break
        # Where the two disagree, their overlay has slivers, which join the larger cells.
        cells, count = overlay(last.grouping[0], proposal.grouping[0])
        zones = restrict(last.grouping[0], cells, count)
        joined, count = gather(network.contracted(cells, count), study.rng, zones)
        labels, _ = settle(network, (joined.take(cells), count), study.rng, last.grouping[0])
        grouping = pieces(study.graph, labels)
        if grouping[1] > last.k and proposal.resolution > last.resolution:
            levels.append(proposal._replace(grouping=grouping))
        elif last is not anchor:
            levels[-1] = last._replace(stability=max(last.stability, proposal.stability))
        report_step("nesting")
    return levels[1:]


def _bounded(study: Study, anchor: Level, max_size: int, guides: list[Array]) -> list[Level]:
    levels, graph, earlier = [anchor], study.graph, iter(guides)
    # The answer's draws come first, so that they are those of `spectral_communities`.
    while (
        labels := subdivided(
            graph, levels[-1].grouping[0], max_size, next(earlier, None), study.rng
        )
    ) is not None:
        resolution = levels[-1].resolution * (labels.max() + 1) / levels[-1].k
        levels.append(Level(compact(labels), float(resolution), 0.0))
    for position, level in enumerate(levels[1:], 1):
        again = subdivided(graph, levels[position - 1].grouping[0], max_size, None, study.rng)
        assert again is not None
        levels[position] = level._replace(stability=agreement(level.grouping, compact(again)))
    return levels[1:]
