"""The multilevel MNCut solver: coarsen, agglomerate, refine, and combine several such answers."""

import logging
from functools import partial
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
from nx_spectralcut.runtime.seeds import spawn
from nx_spectralcut.runtime.threads import map_parallel, map_serial

logger = logging.getLogger(__name__)

_LEAST_COARSE_NODES = 16
# On smaller graphs, threads would only wait for the interpreter.
_PARALLEL_ENTRIES = 2**13


class Effort(NamedTuple):
    style: Style
    passes: int  # Independent answers,
    recombinations: int  # and rounds of combining them.


EFFORTS = {
    "fast": Effort(Style(growth=30.0), passes=1, recombinations=0),
    "default": Effort(Style(), passes=2, recombinations=1),
    "thorough": Effort(Style(reach=Reach(8, 100, 0.5, 2.0, 4.0)), passes=16, recombinations=4),
}


def multilevel_cut(
    graph: Graph, k: int, goal: Goal, effort: Effort, rng: np.random.Generator
) -> Indices:
    """The labels of `k` parts of low MNCut, for a graph in which every node has volume."""
    if graph.node_count <= exact.MAX_NODES and not (goal.limits_sizes or graph.pins.any()):
        return exact.exact_cut(graph, k)
    run = map_parallel if graph.entry_count > _PARALLEL_ENTRIES else map_serial
    style = effort.style
    pool = run(lambda own: one_pass(graph, k, goal, style, own), spawn(rng, effort.passes))
    for _ in range(effort.recombinations):
        logger.debug("MNCut so far: %s", [parts.mncut() for parts in pool])
        pool = run(partial(recombine, graph, pool, goal, style), spawn(rng, 2))
    return min(pool, key=goal.rank).labels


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
