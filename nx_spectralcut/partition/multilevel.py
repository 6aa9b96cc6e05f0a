"""The multilevel MNCut solver: coarsen, agglomerate, refine, and combine several such answers."""

import logging
from functools import reduce
from typing import NamedTuple

import numpy as np

from nx_spectralcut.coarsening.levels import coarsen, is_huge, map_runs
from nx_spectralcut.graph.labels import overlay
from nx_spectralcut.graph.parts import Parts, measure
from nx_spectralcut.graph.record import INDEX, Graph, Indices
from nx_spectralcut.partition import exact, restarts
from nx_spectralcut.partition.classical.bisection import bisect
from nx_spectralcut.partition.conventions import whole_components
from nx_spectralcut.partition.faint import cut_kappa, may_be_noise, spectral_start
from nx_spectralcut.partition.refinement.cycle import Style, cycle, uncoarsen
from nx_spectralcut.partition.refinement.goal import Goal
from nx_spectralcut.partition.refinement.mending import mend
from nx_spectralcut.partition.refinement.merging import agglomerate
from nx_spectralcut.partition.refinement.search import Reach
from nx_spectralcut.runtime.progress import report_step
from nx_spectralcut.spectrum.eigenpairs import DENSE_NODES

logger = logging.getLogger(__name__)

_LEAST_COARSE_NODES = 16
# On smaller graphs, even the default effort takes only milliseconds.
_FAST_ENTRIES = 2**11
# On larger graphs, further passes and unhurried ones gain under 1% for twice the time.
_LEISURELY_ENTRIES, _LEISURELY_BALANCED_ENTRIES = 2**17, 2**14
# Independent answers that agree this well have left nothing to combine.
_SAME = 0.99
# Generations without a gain before the search ends.
_PATIENCE = 4
_RESTARTS = 7
# For balanced parts, first cuts are tried until they have this many parts in all.
_FIRST_PARTS = 10
_DENSE_SHARE, _LEAST_DENSE_ENTRIES = 1 / 16, 2**14


class Schedule(NamedTuple):
    """Each generation makes independent answers, and combines them with the best so far."""

    style: Style
    growths: tuple[float, ...]  # One answer with each. Different clusters reveal different cuts.
    generations: int = 1
    combinations: int = 2  # Side by side, in each generation.


_DEFAULT_STYLE = Style(30.0, Reach(3, 20, 0.5, 2.0, 0.3))
EFFORTS = {
    "fast": Schedule(Style(reach=Reach(2, 15, 0.5, 2.0, 0.1), hasty=True), (100.0,)),
    "default": Schedule(_DEFAULT_STYLE, (30.0, 60.0, 100.0, 300.0)),
    "thorough": Schedule(
        Style(8.0, Reach(4, 100, 0.5, 3.0, 1.0), 3.0, 4), (3.0, 10.0, 30.0, 100.0), 10
    ),
}
_DEFAULT_WHEN_LARGE = Schedule(_DEFAULT_STYLE._replace(hasty=True), (60.0, 200.0))
# Parts of even size have long boundaries, along which searches cost much and gain little.
_DEFAULT_WHEN_LARGE_AND_LIMITED = Schedule(
    Style(30.0, Reach(3, 20, 0.25, 2.0, 0.1, 2e-3), hasty=True), (60.0, 200.0), combinations=1
)
# Where most pairs are joined, large clusters swallow quiet groups, which must be split off again.
_DEFAULT_WHEN_DENSE = _DEFAULT_WHEN_LARGE._replace(style=_DEFAULT_STYLE._replace(extra_splits=2))


def multilevel_cut(
    graph: Graph, k: int, goal: Goal, effort: Schedule, rng: np.random.Generator
) -> Indices:
    """The labels of `k` parts of low MNCut, for a graph in which every node has volume."""
    leisurely = _LEISURELY_BALANCED_ENTRIES if goal.is_edge_cut else _LEISURELY_ENTRIES
    if effort is EFFORTS["fast"] and graph.entry_count < _FAST_ENTRIES:
        effort = EFFORTS["default"]
    elif effort is EFFORTS["default"] and _is_dense(graph):
        effort = _DEFAULT_WHEN_DENSE
    elif effort is EFFORTS["default"] and graph.entry_count > leisurely:
        effort = _DEFAULT_WHEN_LARGE_AND_LIMITED if goal.limits_sizes else _DEFAULT_WHEN_LARGE
    if graph.node_count > restarts.MAX_NODES:
        best = _evolve(graph, k, goal, effort, rng)
    elif whole := whole_components(graph, k, goal):
        return whole.labels
    elif graph.node_count <= exact.MAX_NODES and not (goal.limits_sizes or graph.pins.any()):
        return exact.exact_cut(graph, k)
    else:
        count = _RESTARTS * effort.generations
        best = min(restarts.restarts(graph, k, goal, rng, count), key=goal.rank)
    return mend(graph, best, goal, rng).labels


def _is_dense(graph: Graph) -> bool:
    return graph.entry_count > max(_DENSE_SHARE * graph.node_count**2, _LEAST_DENSE_ENTRIES)


def _evolve(graph: Graph, k: int, goal: Goal, effort: Schedule, rng: np.random.Generator) -> Parts:
    style = effort.style
    if len(effort.growths) == 1:
        return _one_pass(graph, k, goal, style._replace(growth=effort.growths[0]), rng)
    if is_huge(graph):  # Its runs take turns, so it gets fewer.
        effort = effort._replace(growths=effort.growths[:2], combinations=1)

    def fresh(growth: float, own_rng: np.random.Generator) -> Parts:
        # Merging settles the direction of a cut by chance. An eigenvector sees the whole shape.
        bisects = k == 2 and growth == effort.growths[0] and not graph.pins.any()
        parts = _one_pass(graph, k, goal, style._replace(growth=growth), own_rng, bisects)
        return measure(graph, parts.labels, k)

    def combined(zones: Indices, own_rng: np.random.Generator) -> Parts:
        """The best answer, refined where it can adopt the pieces of others."""
        return cycle(graph, pool[0], zones, goal, style, own_rng)

    bests: list[Parts] = []
    for generation in range(effort.generations):
        pool = bests[-1:] + map_runs(graph, fresh, effort.growths, rng)
        pool.sort(key=goal.rank)
        of_two = _zones(pool[:2])
        if not generation:
            shared = cut_kappa(graph, pool[0], pool[1], of_two)
            if may_be_noise(graph, pool[0], shared) and (
                start := spectral_start(graph, k, goal, style.reach, rng)
            ):
                logger.debug("agreement %.2f: a spectral start has %.6g", shared, start.mncut())
                pool.append(cycle(graph, start, start.labels, goal, style, rng))
                pool.sort(key=goal.rank)
                of_two = _zones(pool[:2])
            elif style.hasty and shared > _SAME:
                return pool[0]
        # All boundaries together offer the most; two answers leave the larger clusters.
        of_all = _zones(pool) if len(pool) > 2 else of_two
        pool = map_runs(graph, combined, [of_all, of_two][: effort.combinations], rng)
        bests = [*bests[-_PATIENCE:], min(pool, key=goal.rank)]
        logger.debug("generation %d: MNCut %.6g", generation, bests[-1].mncut())
        report_step("combining")
        if len(bests) > _PATIENCE and goal.rank(bests[0]) == goal.rank(bests[-1]):
            break
    return bests[-1]


def _zones(answers: list[Parts]) -> Indices:
    """The pieces that none of the `answers` cuts."""
    return reduce(lambda a, b: overlay(a, b)[0], (parts.labels for parts in answers))


def _one_pass(
    graph: Graph, k: int, goal: Goal, style: Style, rng: np.random.Generator, bisects: bool = False
) -> Parts:
    """Coarsen, cut the coarsest graph into `k` parts, and refine on the way back."""
    size = max((8 if goal.limits_sizes else 2) * k, _LEAST_COARSE_NODES)
    if bisects or goal.is_edge_cut:
        size = max(size, DENSE_NODES // 2)
    hierarchy = coarsen(graph, size, rng, growth=style.growth, hasty=style.hasty)
    # Contraction keeps the components, and they cost far less to find here.
    top = hierarchy.coarsest
    start = whole_components(top, k, goal) or _first_cut(top, k, goal, rng, bisects)
    return uncoarsen(hierarchy, start, goal, style)


def _first_cut(graph: Graph, k: int, goal: Goal, rng: np.random.Generator, bisects: bool) -> Parts:
    if bisects and graph.node_count <= DENSE_NODES:
        first = measure(graph, bisect(graph, 0.0, rng)[1].astype(INDEX), k)
    else:
        first = agglomerate(graph, k, goal)
    if not goal.is_edge_cut or k > _FIRST_PARTS // 2:
        return first
    # Merging seldom ends near the limits, and among few parts one poor boundary is the whole cut.
    loose = goal.loosened(int(graph.sizes.mean() / 3))
    others = restarts.restarts(graph, k, loose, rng, _FIRST_PARTS // k)
    return min(restarts.refined(graph, first.labels, k, loose), *others, key=loose.rank)
