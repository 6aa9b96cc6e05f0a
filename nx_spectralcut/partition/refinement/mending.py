"""Making parts connected again, where meeting limits on size has left them in pieces.

Stray pieces join their neighbours, which breaks the limits. They are then met by moves that keep
every part connected, as a node takes along whatever hangs from it. Such moves are lumpy, so they
are annealed, and a part pays more for its excess the longer it has one.
"""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.components import connected_components
from nx_spectralcut.graph.parts import Parts, measure
from nx_spectralcut.graph.record import INDEX, Array, Floats, Graph, Indices
from nx_spectralcut.partition.refinement.cycle import Style, cycle
from nx_spectralcut.partition.refinement.goal import Goal, Limits
from nx_spectralcut.partition.refinement.merging import merge_down
from nx_spectralcut.partition.refinement.moves import apply_move, move_gain
from nx_spectralcut.runtime.kernel import kernel, subroutine
from nx_spectralcut.runtime.threads import checkpoint

# Connected parts are worth these factors in MNCut and in the edge cut. Where they cost more, the
# lowest cut really is in pieces.
_MOST_COST, _MOST_EDGE_COST = 1.25, 2.0
# Connected parts within this factor of the first cut end the search.
_CLOSE_ENOUGH = 1.01
# The entries that may be read to find connected parts, and then to lower their cut.
_SWEEPS, _LEAST_READ, _READ_PER_ENTRY = 2000, 2**24, 20
_LEAST_POLISHING, _POLISHING_PER_ENTRY = 2**19, 4
# A piece that takes more entries to explore is taken for the body of its part.
_LARGEST_BRANCH = 512
# The temperature is in usual edges. A fine is the share of its edges that a usual node costs.
_TEMPERATURE, _FIRST_FINE, _LEAST_FINE, _MOST_FINE = 0.3, 0.3, 0.01, 1e9
_RISE, _FALL = 1.2, 0.97
_CYCLES, _STYLE = 2, Style(30.0, hasty=True)


class _Annealer(NamedTuple):
    limits: Limits
    fines: Floats  # By part.
    unit: float  # The cost of cutting a usual edge.
    draws: Floats  # Two for each node on a boundary.
    marks: Array  # By node: the last exploration that met it. The last item counts them.
    branch: Indices


def mend(graph: Graph, parts: Parts, goal: Goal, rng: np.random.Generator) -> Parts:
    """Connected parts within the limits if they are found at little cost, and else `parts`."""
    if not goal.limits_sizes or (whole := _without_strays(graph, parts)) is parts:
        return parts
    best, parts = measure(graph, parts.labels, parts.k), whole
    excess, cut = goal.rank(best)
    best_rank = excess, cut * (_MOST_EDGE_COST if goal.is_edge_cut else _MOST_COST)
    for _ in range(_CYCLES):
        # An excess that outweighs all the boundaries needs moves of whole clusters.
        if goal.excess(parts) > graph.sizes[parts.outside > 0].sum():
            parts = _without_strays(graph, cycle(graph, parts, parts.labels, goal, _STYLE, rng))
    marks, branch = np.zeros(graph.node_count + 1, np.int64), np.empty(graph.node_count, INDEX)
    fines, budget = np.full(parts.k, _FIRST_FINE), _LEAST_READ + _READ_PER_ENTRY * graph.entry_count
    mean_weight, entries_per_size = graph.weights.mean(), graph.entry_count / parts.sizes.sum()
    polishing = _LEAST_POLISHING + _POLISHING_PER_ENTRY * graph.entry_count
    fall = 1.0  # Until the limits are met once, no fine falls.
    for _ in range(_SWEEPS):
        checkpoint()
        # Running totals drift, so a partition is measured afresh before it is believed.
        if goal.rank(parts) < best_rank:
            parts = measure(graph, parts.labels, parts.k)
            if goal.rank(parts) < best_rank:
                best, best_rank = measure(graph, parts.labels.copy(), parts.k), goal.rank(parts)
        if not goal.excess(parts):
            budget, fall = min(budget, polishing), _FALL
        if budget < 0 or best_rank <= (0, _CLOSE_ENOUGH * cut):
            break
        limits = goal.limits(parts.sizes)
        offends = parts.sizes != parts.sizes.clip(*limits)
        fines = np.clip(fines * np.where(offends, _RISE, fall), _LEAST_FINE, _MOST_FINE)
        nodes = rng.permutation(np.flatnonzero(parts.outside > 0)).astype(INDEX)
        with goal.as_mncut(parts), np.errstate(all="ignore"):
            unit = 2 * mean_weight / parts.volumes.mean()
            prices = fines * (unit * entries_per_size)
            annealer = _Annealer(limits, prices, unit, rng.random(2 * len(nodes)), marks, branch)
            budget -= _anneal(graph, parts, annealer, nodes) + graph.node_count // 16
    return best


def _main_pieces(parts: Parts, pieces: Parts) -> Array:
    """Whether each piece is its part's pinned one or, failing that, its largest."""
    owners, is_main = np.empty(pieces.k, INDEX), np.zeros(pieces.k, bool)
    owners[pieces.labels] = parts.labels
    order = np.lexsort((-pieces.sizes, -pieces.pins))
    is_main[order[np.unique(owners[order], return_index=True)[1]]] = True
    return is_main


def _without_strays(graph: Graph, parts: Parts) -> Parts:
    """With every piece merged into a main one that it can reach, or `parts` if none can be."""
    count, labels = connected_components(graph, parts.labels)
    if count == parts.k:
        return parts
    pieces = measure(graph, labels, count)
    is_main = _main_pieces(parts, pieces)
    # A piece that is a whole component has nowhere better to go.
    if not pieces.cuts[~is_main].any():
        return parts
    in_main = is_main[pieces.labels]
    pieces.pins[is_main] = 1
    merged = merge_down(graph, pieces, Goal(), parts.k)
    homes = np.empty(merged.k, INDEX)
    homes[merged.labels] = parts.labels
    homes[merged.labels[in_main]] = parts.labels[in_main]
    return measure(graph, homes.take(merged.labels), parts.k, merged.outside)


@subroutine
def _find_branch(graph: Graph, parts: Parts, annealer: _Annealer, node: int) -> tuple[int, int]:
    """List `node` and all that it alone ties to the body of its part.

    Return their number, which is 0 unless just one body remains, and the entries read.
    """
    marks, branch, own = annealer.marks, annealer.branch, parts.labels[node]
    first_mark = marks[-1] = marks[-1] + 1
    marks[node], branch[0] = first_mark, node
    count, bodies, read, ties = 1, 0, 0, 0
    for other in graph.neighbours[graph.starts[node] : graph.starts[node + 1]]:
        ties += parts.labels[other] == own
    if ties == 1:
        return 1, 0
    for start in graph.neighbours[graph.starts[node] : graph.starts[node + 1]]:
        if parts.labels[start] != own or marks[start] >= first_mark:
            continue
        marks[start] = marks[-1] = marks[-1] + 1
        branch[count] = start
        done, found, size, meets_body = count, count + 1, 0, False
        most_read = read + _LARGEST_BRANCH
        while done < found and 2 * size < parts.sizes[own] and read < most_read and not meets_body:
            member = branch[done]
            done, size = done + 1, size + graph.sizes[member]
            for other in graph.neighbours[graph.starts[member] : graph.starts[member + 1]]:
                read += 1
                if parts.labels[other] == own and marks[other] < first_mark:
                    marks[other], branch[found] = marks[-1], other
                    found += 1
                elif first_mark < marks[other] < marks[-1]:
                    meets_body = True
                    break
        if done == found and 2 * size < parts.sizes[own] and not meets_body:
            count = found
        elif not meets_body:
            bodies += 1
            if bodies > 1:
                break
    return count * (bodies == 1), read


@subroutine
def _fine(annealer: _Annealer, part: int, size: int) -> float:
    limits = annealer.limits
    return annealer.fines[part] * max(size - limits.max_sizes[part], limits.min_size - size, 0)


@subroutine
def _fined_gain(graph: Graph, parts: Parts, annealer: _Annealer, node: int, target: int) -> float:
    own, size, to_target = parts.labels[node], graph.sizes[node], 0.0
    for entry in range(graph.starts[node], graph.starts[node + 1]):
        to_target += graph.weights[entry] * (parts.labels[graph.neighbours[entry]] == target)
    return (
        move_gain(graph, parts, node, target, to_target)
        + _fine(annealer, own, parts.sizes[own])
        - _fine(annealer, own, parts.sizes[own] - size)
        + _fine(annealer, target, parts.sizes[target])
        - _fine(annealer, target, parts.sizes[target] + size)
    )


@kernel
def _anneal(graph: Graph, parts: Parts, annealer: _Annealer, nodes: Indices) -> int:
    """Offer each node, with its branch, to a random neighbour's part. Return the entries read."""
    read = 0
    for turn in range(len(nodes)):
        node = nodes[turn]
        first, length = graph.starts[node], graph.starts[node + 1] - graph.starts[node]
        own = parts.labels[node]
        target = parts.labels[graph.neighbours[first + int(annealer.draws[2 * turn] * length)]]
        if target == own:
            continue
        least = _TEMPERATURE * annealer.unit * np.log(annealer.draws[2 * turn + 1])
        read += length
        # Finding the branch is the costly step, and it seldom saves more than an edge.
        if not _fined_gain(graph, parts, annealer, node, target) + annealer.unit > least:
            continue
        count, entries = _find_branch(graph, parts, annealer, node)
        read, gain = read + entries, 0.0
        for member in annealer.branch[:count]:
            gain += _fined_gain(graph, parts, annealer, member, target)
            apply_move(graph, parts, member, target)
        if not gain > least:
            for member in annealer.branch[:count]:
                apply_move(graph, parts, member, own)
    return read
