"""The multilevel MNCut solver: coarsen, agglomerate, refine, and combine several such answers."""

import logging
from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.record import INDEX, Graph, Indices
from nx_spectralcut.hierarchy.levels import coarsen
from nx_spectralcut.partition import exact
from nx_spectralcut.partition.refinement.cycle import Style, recombine, uncoarsen
from nx_spectralcut.partition.refinement.goal import Goal
from nx_spectralcut.partition.refinement.merging import merge_down, pack
from nx_spectralcut.partition.refinement.search import Reach
from nx_spectralcut.quality.parts import Parts, measure
from nx_spectralcut.runtime.progress import report_step
from nx_spectralcut.runtime.seeds import paired
from nx_spectralcut.runtime.threads import map_parallel, map_serial

logger = logging.getLogger(__name__)

_LEAST_COARSE_NODES = 16
# On smaller graphs, threads would only wait for the interpreter.
_PARALLEL_ENTRIES = 2**13
# On smaller graphs, even the default effort takes only milliseconds.
_FAST_ENTRIES = 2**11
# Generations without a gain before the search ends.
_PATIENCE = 4


class Effort(NamedTuple):
    """Each generation makes independent answers, and combines them with the best so far."""

    style: Style
    growths: tuple[float, ...]  # One answer with each. Different clusters reveal different cuts.
    generations: int


EFFORTS = {
    "fast": Effort(Style(reach=Reach(2, 15, 0.5, 2.0, 0.1)), (100.0,), 1),
    "default": Effort(Style(30.0, Reach(3, 20, 0.5, 2.0, 0.3)), (30.0, 60.0, 100.0, 300.0), 1),
    "thorough": Effort(
        Style(8.0, Reach(4, 100, 0.5, 3.0, 1.0), 3.0, 4), (3.0, 10.0, 30.0, 100.0), 10
    ),
}


def multilevel_cut(
    graph: Graph, k: int, goal: Goal, effort: Effort, rng: np.random.Generator
) -> Indices:
    """The labels of `k` parts of low MNCut, for a graph in which every node has volume."""
    if graph.node_count <= exact.MAX_NODES and not (goal.limits_sizes or graph.pins.any()):
        return exact.exact_cut(graph, k)
    if effort is EFFORTS["fast"] and graph.entry_count < _FAST_ENTRIES:
        effort = EFFORTS["default"]
    run = map_parallel if graph.entry_count > _PARALLEL_ENTRIES else map_serial

    def fresh(task: tuple[float, np.random.Generator]) -> Parts:
        return one_pass(graph, k, goal, effort.style._replace(growth=task[0]), task[1])

    def combined(task: tuple[list[Parts], np.random.Generator]) -> Parts:
        return recombine(graph, task[0], goal, effort.style, task[1])

    bests: list[Parts] = []
    for generation in range(effort.generations):
        pool = sorted(bests[-1:] + run(fresh, paired(rng, effort.growths)), key=goal.rank)
        if len(pool) > 1:
            # All boundaries together offer the most; two answers leave the larger clusters.
            pool = run(combined, paired(rng, [pool, pool[:2]]))
        bests = [*bests[-_PATIENCE:], min(pool, key=goal.rank)]
        logger.debug("generation %d: MNCut %.6g", generation, bests[-1].mncut())
        report_step("combining")
        if len(bests) > _PATIENCE and goal.rank(bests[0]) == goal.rank(bests[-1]):
            break
    return bests[-1].labels


def one_pass(graph: Graph, k: int, goal: Goal, style: Style, rng: np.random.Generator) -> Parts:
    """Coarsen, agglomerate the coarsest graph into `k` parts, and refine on the way back."""
    nodes_per_part = 8 if goal.limits_sizes else 2
    hierarchy = coarsen(
        graph, max(nodes_per_part * k, _LEAST_COARSE_NODES), rng, growth=style.growth
    )
    return uncoarsen(hierarchy, _agglomerate(hierarchy.graphs[-1], k, goal), goal, style)


def _agglomerate(graph: Graph, k: int, goal: Goal) -> Parts:
    def down_to(count: int) -> Parts:
        singletons = measure(graph, np.arange(graph.node_count, dtype=INDEX), graph.node_count)
        return pack(graph, merge_down(graph, singletons, goal, count), goal, k)

    # Stray components may be too small to serve as parts, so try the rest without them too.
    strays = graph.node_count - int(np.count_nonzero(graph.degrees)) if goal.limits_sizes else 0
    return min(down_to(k), down_to(k + strays), key=goal.rank) if strays else down_to(k)
