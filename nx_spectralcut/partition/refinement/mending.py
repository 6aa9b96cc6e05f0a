"""Making parts connected again, where meeting limits on size has left them in pieces."""

import numpy as np

from nx_spectralcut.graph.components import connected_components
from nx_spectralcut.graph.parts import Parts, measure
from nx_spectralcut.graph.record import INDEX, Array, Graph
from nx_spectralcut.partition.refinement.balancing import balance
from nx_spectralcut.partition.refinement.cycle import Style, cycle
from nx_spectralcut.partition.refinement.goal import Goal
from nx_spectralcut.partition.refinement.merging import merge_down
from nx_spectralcut.partition.refinement.search import search

# Every graph gets a few tries, and a small one as many as take some tenths of a second.
_FEWEST_TRIES, _MOST_TRIES, _AFFORDABLE_ENTRIES = 5, 24, 2**20
# Connected parts are worth this factor in MNCut. Where they cost more, as around hubs, the lowest
# cut really is in pieces.
_MOST_COST = 1.25
# Connected parts within this factor of the first cut end the tries.
_CLOSE_ENOUGH = 1.05


def mend(graph: Graph, parts: Parts, goal: Goal, style: Style, rng: np.random.Generator) -> Parts:
    """Give stray pieces to their neighbours and meet the limits again, until none is left.

    If that fails, the answer is the lowest cut that was met.
    """
    if not goal.limits_sizes:
        return parts
    tries = min(max(_AFFORDABLE_ENTRIES // (graph.entry_count + 1), _FEWEST_TRIES), _MOST_TRIES)
    best, best_rank, aim = parts, (graph.node_count, np.inf), _CLOSE_ENOUGH * goal.cut(parts)
    for attempt in range(tries + 1):
        count, labels = connected_components(graph, parts.labels)
        if count == parts.k and not attempt:
            break
        pieces = measure(graph, labels, count, parts.outside.copy())
        is_main = _main_pieces(parts, pieces)
        # A piece that is a whole component has nowhere better to go.
        strays = np.count_nonzero(pieces.cuts[~is_main])
        # Under weights of very different sizes, the running totals may have rounded to nothing.
        excess, cost = goal.rank(parts := measure(graph, parts.labels, parts.k))
        if (rank := (excess, cost * _MOST_COST if strays else cost)) < best_rank:
            best, best_rank = parts, rank
        if attempt == tries or strays > parts.k or best_rank <= (0, aim):
            break
        parts = _without_strays(graph, parts, pieces, is_main, goal)
        # The fewest moves are the least likely to cut a piece off. If they keep cutting the same
        # one off, or the cut is now high, moves of whole clusters find another way.
        if strays and attempt % 3 < 2:
            balance(graph, parts, goal)
            search(graph, parts, goal, style.reach)
        else:
            parts = cycle(graph, parts, parts.labels, goal, style, rng)
    return best


def _main_pieces(parts: Parts, pieces: Parts) -> Array:
    """Whether each piece is its part's pinned one or, failing that, its largest."""
    owners, is_main = np.empty(pieces.k, INDEX), np.zeros(pieces.k, bool)
    owners[pieces.labels] = parts.labels
    order = np.lexsort((-pieces.sizes, -pieces.pins))
    is_main[order[np.unique(owners[order], return_index=True)[1]]] = True
    return is_main


def _without_strays(graph: Graph, parts: Parts, pieces: Parts, is_main: Array, goal: Goal) -> Parts:
    """Merge every piece into a main one that it can reach. This uses `pieces` up."""
    in_main = is_main[pieces.labels]
    pieces.pins[is_main] = 1
    merged = merge_down(graph, pieces, goal, parts.k)
    homes = np.empty(merged.k, INDEX)
    homes[merged.labels] = parts.labels
    homes[merged.labels[in_main]] = parts.labels[in_main]
    return measure(graph, homes.take(merged.labels), parts.k, merged.outside)
