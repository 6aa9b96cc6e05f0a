"""The ladder's levels made to nest around the chosen one, and any number of communities between."""

import math
from typing import NamedTuple

import numpy as np

from nx_spectralcut.coarsening.contraction import contract
from nx_spectralcut.coarsening.levels import restrict
from nx_spectralcut.communities.counts import CRUMB, merged
from nx_spectralcut.communities.ladder import Level
from nx_spectralcut.communities.passes import Grouping, climb, gather, settle
from nx_spectralcut.communities.pieces import connected, pieces
from nx_spectralcut.communities.scales import chosen, find_scales
from nx_spectralcut.communities.study import Study
from nx_spectralcut.graph.labels import compact, overlay
from nx_spectralcut.graph.parts import measure
from nx_spectralcut.graph.record import INDEX, Graph, Indices, from_rows
from nx_spectralcut.partition.refinement.goal import Goal
from nx_spectralcut.partition.refinement.merging import pack
from nx_spectralcut.runtime.progress import report_step

MOST_LEVELS = 20
_FINEST_RESOLUTION = 16.0
# A finer level would be mostly single nodes.
_LEAST_MEAN_SIZE = 2


class Nest(NamedTuple):
    levels: list[Level]  # Coarsest first.
    chosen: int


def nest(study: Study) -> Nest:
    graph, rng = study.graph, study.rng
    if not graph.entry_count:
        singles = np.arange(graph.node_count, dtype=INDEX)
        return Nest([Level(1.0, singles, graph.node_count, 0.0, 1.0)], 0)
    scales = find_scales(study, 2, finest=_FINEST_RESOLUTION)
    grouping, resolution = chosen(study, scales)
    grouping = connected(study.network.at(resolution), grouping, rng)
    rungs, position = scales.levels, scales.best
    if not resolution:  # The spectrum's answer stands at the nearest rung.
        position = int(np.argmin([abs(math.log(rung.k / grouping[1])) for rung in rungs]))
    anchor = _level(study, rungs[position], grouping)
    coarser = _coarser(study, anchor, rungs[position + 1 :])
    levels = [*coarser[::-1], anchor, *_finer(study, anchor, rungs[:position][::-1])]
    while len(levels) > MOST_LEVELS:
        # Drop the level that its neighbours miss least, and the less stable for choice.
        spans = {
            at: math.log(levels[at + 1].k / levels[at - 1].k) * (1 + levels[at].stability)
            for at in range(1, len(levels) - 1)
            if levels[at] is not anchor
        }
        del levels[min(spans, key=spans.__getitem__)]
    return Nest(levels, [level.k for level in levels].index(anchor.k))


def cut(graph: Graph, levels: list[Level], k: int) -> Indices:
    """`k` communities that nest with the levels, and with those for every other `k`."""
    count = graph.node_count
    singles = np.arange(count, dtype=INDEX), count
    labels, count = next((level.grouping for level in levels if level.k >= k), singles)
    if count == k:
        return labels
    clusters, coarser = contract(graph, labels, count), [each for each in levels if each.k < k]
    if coarser:
        clusters = _within(clusters, restrict(coarser[-1].labels, labels, count))
    # The goal does not depend on k, so the merges for one k go on to those for the next.
    goal = Goal(math.ceil(CRUMB * graph.node_count / (coarser[-1].k + 1 if coarser else 2)))
    parts = measure(clusters, *compact(merged(clusters, k, goal)))
    return pack(clusters, parts, Goal(), k).labels.take(labels)


def _coarser(study: Study, anchor: Level, rungs: list[Level]) -> list[Level]:
    """Modularity says how many clusters remain at each rung, and the worst separated merge.

    It would itself pair them off by size, and so join small, distinct groups first.
    """
    levels, (labels, count) = [], anchor.grouping
    coarse = study.network.contracted(labels, count)
    for rung in rungs:
        clusters = coarse.attraction()
        joined, remaining = pieces(clusters, climb(coarse.at(rung.resolution), study.rng)[0])
        if 1 < remaining < count and not coarse.is_signed:
            is_linked = clusters.degrees > 0
            mean = clusters.sizes[is_linked].sum() / (remaining - np.count_nonzero(~is_linked))
            joined, remaining = compact(merged(clusters, remaining, Goal(math.ceil(CRUMB * mean))))
        if 1 < remaining < count:
            labels, count, coarse = (
                joined.take(labels),
                remaining,
                coarse.contracted(joined, remaining),
            )
            levels.append(Level(rung.resolution, labels, count, coarse.quality(), rung.stability))
        elif remaining == count and levels:
            levels[-1] = levels[-1]._replace(stability=max(levels[-1].stability, rung.stability))
    return levels


def _finer(study: Study, anchor: Level, rungs: list[Level]) -> list[Level]:
    levels, linked = [anchor], np.count_nonzero(study.graph.degrees)
    for rung in rungs:
        last, network = levels[-1], study.network.at(rung.resolution)
        if (rung.k - study.graph.node_count + linked) * _LEAST_MEAN_SIZE > linked:
            break
        # Where the two disagree, their overlay has slivers, which join the larger cells.
        cells, count = overlay(last.labels, rung.labels)
        zones = restrict(last.labels, cells, count)
        joined, count = gather(network.contracted(cells, count), study.rng, zones)
        labels, _ = settle(network, (joined.take(cells), count), study.rng, last.labels)
        grouping = pieces(study.graph, labels)
        if grouping[1] > last.k:
            levels.append(_level(study, rung, grouping))
        elif last is not anchor:
            levels[-1] = last._replace(stability=max(last.stability, rung.stability))
        report_step("nesting")
    return levels[1:]


def _level(study: Study, rung: Level, grouping: Grouping) -> Level:
    return Level(rung.resolution, *grouping, study.modularity(grouping), rung.stability)


def _within(graph: Graph, zones: Indices) -> Graph:
    """The graph without the edges between zones."""
    matrix = graph.matrix().copy()
    matrix.data[zones[graph.rows()] != zones[graph.neighbours]] = 0.0
    matrix.eliminate_zeros()
    inner = from_rows(matrix.indptr, matrix.indices, matrix.data, graph.loops)
    return inner._replace(sizes=graph.sizes)
