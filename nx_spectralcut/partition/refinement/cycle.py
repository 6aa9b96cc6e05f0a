"""Refinement through a hierarchy, from its coarsest graph to its finest. Every method shares it."""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.coarsening.levels import Coarsening, coarsen
from nx_spectralcut.graph.parts import Parts, measure, project
from nx_spectralcut.graph.record import Graph, Indices
from nx_spectralcut.partition.refinement.balancing import balance
from nx_spectralcut.partition.refinement.goal import Goal
from nx_spectralcut.partition.refinement.merging import merge_down
from nx_spectralcut.partition.refinement.search import Reach, search
from nx_spectralcut.partition.refinement.splitting import cheapest_splits, split_off
from nx_spectralcut.runtime.progress import report_step

# Under tight limits no single move is allowed, so a search first gets this share of slack.
_SLACK_SHARE = 0.1
# On larger graphs, one round then finds nearly all that the tight limits still allow.
_SMALL_ENTRIES = 2**14


class Style(NamedTuple):
    """How one pass coarsens and refines."""

    growth: float = 12.0  # See `find_clusters`.
    reach: Reach = Reach(rounds=4, patience=20, first_loss=0.5, total_loss=2.0, budget=1.0)
    # A cluster is tried as a part if its cut / volume is under this many times the worst part's.
    split_ceiling: float = 1.3
    # If not zero, this many more clusters are tried, and all are refined before they are judged.
    extra_splits: int = 0
    hasty: bool = False  # See `coarsen`.


def uncoarsen(hierarchy: Coarsening, parts: Parts, goal: Goal, style: Style) -> Parts:
    """Refine `parts` of the coarsest graph on each level in turn.

    Running totals can drift by rounding, so `measure` the answer before comparing it.
    """
    coarser = len(hierarchy.parents)
    for level, graph in reversed(hierarchy.kept.items()):
        if level < coarser:
            parents = hierarchy.ancestors(level, coarser)
            parts, coarser = project(hierarchy.kept[coarser], parts, graph, parents), level
        # Coarse nodes are too large to meet limits exactly; finer levels make up the difference.
        slack = int(graph.sizes.mean()) if level and goal.limits_sizes else 0
        refine_level(graph, parts, goal.loosened(slack), style.reach)
        # With weights of very different sizes, running totals can round to nothing. NaN then loses
        # every comparison, and the next level measures afresh.
        with np.errstate(all="ignore"):
            if not goal.is_edge_cut:
                parts = _exchange_parts(graph, parts, goal.loosened(slack), style)
        report_step("refining")
    return parts


def cycle(
    graph: Graph, parts: Parts, zones: Indices, goal: Goal, style: Style, rng: np.random.Generator
) -> Parts:
    """Refine `parts` on a new hierarchy, whose clusters lie inside `zones` that lie inside them.

    The answer is never worse than `parts`.
    """
    hierarchy = coarsen(graph, parts.k, rng, zones=zones, growth=style.growth, hasty=style.hasty)
    start = measure(hierarchy.coarsest, hierarchy.restrict(parts.labels), parts.k)
    refined = measure(graph, uncoarsen(hierarchy, start, goal, style).labels, parts.k)
    return min(parts, refined, key=goal.rank)


def refine_level(graph: Graph, parts: Parts, goal: Goal, reach: Reach) -> None:
    """Meet the limits on size if possible, and lower the cut, in place."""
    if goal.limits_sizes:
        loose = goal.loosened(1 + int(_SLACK_SHARE * parts.sizes.mean()))
        balance(graph, parts, loose)
        search(graph, parts, loose, reach)
        balance(graph, parts, goal)
        if graph.entry_count > _SMALL_ENTRIES:
            reach = reach._replace(rounds=1)
    search(graph, parts, goal, reach)


def _exchange_parts(graph: Graph, parts: Parts, goal: Goal, style: Style) -> Parts:
    """Split promising nodes off, merge back down to as many parts, and keep the better."""
    ceiling = min(style.split_ceiling * float((parts.cuts / parts.volumes).max()), 2.0)
    count = parts.k + 1 + style.extra_splits
    nodes = cheapest_splits(graph, parts, count, ceiling, goal.min_size)
    if not len(nodes):
        return parts
    trial = split_off(graph, parts, nodes)
    if style.extra_splits:
        search(graph, trial, goal, style.reach)
    trial = merge_down(graph, trial, goal, parts.k)
    if trial.k != parts.k or not goal.rank(trial) < goal.rank(parts):
        return parts
    search(graph, trial, goal, style.reach)
    return trial
