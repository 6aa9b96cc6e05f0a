"""The multilevel MNCut solver: coarsen, agglomerate, refine, and combine several such answers."""

import logging
from typing import NamedTuple

import numpy as np

from nx_spectralcut.coarsening.levels import HUGE_ENTRIES, coarsen, map_runs
from nx_spectralcut.graph.parts import Parts
from nx_spectralcut.graph.record import Graph, Indices
from nx_spectralcut.partition import exact, restarts
from nx_spectralcut.partition.refinement.cycle import Style, recombine, uncoarsen
from nx_spectralcut.partition.refinement.goal import Goal
from nx_spectralcut.partition.refinement.merging import agglomerate
from nx_spectralcut.partition.refinement.search import Reach
from nx_spectralcut.runtime.progress import report_step

logger = logging.getLogger(__name__)

_LEAST_COARSE_NODES = 16
# On smaller graphs, even the default effort takes only milliseconds.
_FAST_ENTRIES = 2**11
# Generations without a gain before the search ends.
_PATIENCE = 4
_RESTARTS = 7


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
    if graph.node_count <= restarts.MAX_NODES:
        count = _RESTARTS * effort.generations
        return min(restarts.restarts(graph, k, goal, rng, count), key=goal.rank).labels
    # A huge graph's runs take turns, so it gets fewer.
    copies = 1 if graph.entry_count > HUGE_ENTRIES else 2
    growths = effort.growths[: 2 * copies]

    def fresh(growth: float, own_rng: np.random.Generator) -> Parts:
        return _one_pass(graph, k, goal, effort.style._replace(growth=growth), own_rng)

    def combined(candidates: list[Parts], own_rng: np.random.Generator) -> Parts:
        return recombine(graph, candidates, goal, effort.style, own_rng)

    bests: list[Parts] = []
    for generation in range(effort.generations):
        pool = sorted(bests[-1:] + map_runs(graph, fresh, growths, rng), key=goal.rank)
        if len(pool) > 1:
            # All boundaries together offer the most; two answers leave the larger clusters.
            pool = map_runs(graph, combined, [pool, pool[:2]][:copies], rng)
        bests = [*bests[-_PATIENCE:], min(pool, key=goal.rank)]
        logger.debug("generation %d: MNCut %.6g", generation, bests[-1].mncut())
        report_step("combining")
        if len(bests) > _PATIENCE and goal.rank(bests[0]) == goal.rank(bests[-1]):
            break
    return bests[-1].labels


def _one_pass(graph: Graph, k: int, goal: Goal, style: Style, rng: np.random.Generator) -> Parts:
    """Coarsen, agglomerate the coarsest graph into `k` parts, and refine on the way back."""
    nodes_per_part = 8 if goal.limits_sizes else 2
    hierarchy = coarsen(
        graph, max(nodes_per_part * k, _LEAST_COARSE_NODES), rng, growth=style.growth
    )
    return uncoarsen(hierarchy, agglomerate(hierarchy.coarsest, k, goal), goal, style)
