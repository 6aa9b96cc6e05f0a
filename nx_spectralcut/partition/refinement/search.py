"""Localised Fiduccia-Mattheyses search.

From each boundary node in turn, follow the best moves nearby, through losses if need be, then
undo the moves made after the best state met. Separate searches matter for MNCut, as gains in
small and large parts differ by orders of magnitude and would starve each other in one queue.
"""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.parts import Parts
from nx_spectralcut.graph.record import INDEX, Array, Graph, Indices, row_blocks
from nx_spectralcut.graph.tally import Tally, empty_tally
from nx_spectralcut.partition.refinement.goal import Goal, Limits
from nx_spectralcut.partition.refinement.heap import Heap, drop_top, empty_heap, push
from nx_spectralcut.partition.refinement.moves import apply_move, best_move, move_gain
from nx_spectralcut.runtime.kernel import kernel, subroutine
from nx_spectralcut.runtime.threads import checkpoint, map_parallel

# A node that a search has moved starts none of its own, but may still take a plain gain.
_PENDING, _VISITED, _DONE, _LOCKED = 0, 1, 2, 3
# One search's limits, in moves and in entries. Only dense graphs reach the second.
_LONGEST_SEARCH = 2**13
_MOST_READ = 2**17
# Gains below this share of the cost of cutting the seed's edges are rounding error.
_NEGLIGIBLE = 1e-9
# A move that changes the cut by less than this share takes this little patience: on a lattice, a
# step in a boundary must be pushed all the way to the border before it gains anything.
# With more parts, boundaries are short, and this would only use up the budget.
_LEVEL, _LEVEL_WAIT, _FEW_PARTS = 0.01, 0.02, 4
_GREEDY_ROUNDS = 16
_ENTRIES_PER_CALL = 2**22
# Each round may always read this many entries, whatever the graph's size.
_LEAST_BUDGET = 2**14
# Larger graphs are searched in blocks. More blocks would leave fewer nodes inside them.
_SHARED_ENTRIES, _BLOCKS = 2**19, 8


class Reach(NamedTuple):
    """How hard to search. Losses are measured against the cost of cutting all the seed's edges."""

    rounds: int  # Passes over the boundary.
    patience: int  # Moves without a new best before a search ends.
    first_loss: float  # A seed whose own move loses more starts no search.
    total_loss: float  # A search ends once it is this far below its best.
    budget: float  # Entries that a round may read in searches, per entry of the graph.
    settled: float = 1e-4  # Rounds stop when one gains less than this share of MNCut.


class _Workspace(NamedTuple):
    states: Array
    moved: Indices  # The current search's nodes, in order,
    origins: Indices  # and the parts that they came from.
    heap: Heap
    tally: Tally
    first: int  # Only nodes whose neighbours all lie in this range may move.
    stop: int


class _Extremes(NamedTuple):
    """Over all parts, as a round begins. They bound what a node can gain by joining any."""

    ratio: float  # The highest cut / volume.
    least_volume: float
    most_volume: float


def search(graph: Graph, parts: Parts, goal: Goal, reach: Reach) -> None:
    """Lower the cut of `parts` in place, without taking sizes further from their limits."""
    states, limits = np.empty(graph.node_count, np.uint8), goal.limits(parts.sizes)
    whole = _workspace(graph, parts.k, states, 0, graph.node_count)

    def one_round(parts: Parts, work: _Workspace, budget: int) -> tuple[int, float]:
        """Return the budget that is left, and the gain."""
        with np.errstate(all="ignore"):  # Before NumPy 2, each thread has its own setting.
            ratio = (parts.cuts / parts.volumes).max()
        extremes = _Extremes(ratio, parts.volumes.min(), parts.volumes.max())
        seed, gained = work.first, 0.0
        while seed < work.stop:
            checkpoint()
            seed, budget, gain = _search_from_seeds(
                graph, parts, limits, reach, extremes, work, seed, budget
            )
            gained += gain
        return budget, gained

    def inside_blocks(budget: int) -> tuple[int, float]:
        """`one_round` on threads, for the nodes whose neighbours all lie in their own block."""
        blocks = row_blocks(graph.starts, _BLOCKS)
        # Each block has its own totals, and so small a share of the sizes that no part can empty.
        before = parts.cuts.copy(), parts.volumes.copy(), (parts.sizes - 1) // len(blocks) + 1

        def one(block: tuple[int, int]) -> tuple[Parts, int, float]:
            cuts, volumes, sizes = map(np.copy, before)
            own = parts._replace(cuts=cuts, volumes=volumes, sizes=sizes)
            work = _workspace(graph, parts.k, states, *block)
            return own, *one_round(own, work, budget // len(blocks))

        owns, budgets, gains = zip(*map_parallel(one, blocks), strict=True)
        for own in owns:
            for total, old, new in zip(parts[2:5], before, own[2:5], strict=True):
                total += new - old
        return sum(budgets), sum(gains)

    def sweep(rounds: int, budget: int, is_shared: bool = False) -> None:
        states.fill(_PENDING)
        for done in range(rounds):
            settled = reach.settled * (parts.cuts / parts.volumes).sum()
            left, gained = inside_blocks(budget) if is_shared and not done else (budget, 0.0)
            if not gained + one_round(parts, whole, left)[1] > settled:
                break

    # A running total may have rounded to nothing.
    with goal.as_mncut(parts), np.errstate(all="ignore"):
        # Where much is wrong, plain gains are the quickest cure, and searches would only wander.
        if graph.entry_count >= _LEAST_BUDGET or not reach.rounds:
            sweep(_GREEDY_ROUNDS, 0)
        is_shared = graph.entry_count > _SHARED_ENTRIES and not goal.limits_sizes
        sweep(reach.rounds, int(_LEAST_BUDGET + reach.budget * graph.entry_count), is_shared)


def _workspace(graph: Graph, k: int, states: Array, first: int, stop: int) -> _Workspace:
    moved, origins = np.empty((2, min(graph.node_count, _LONGEST_SEARCH)), INDEX)
    heap = empty_heap(min(graph.entry_count + 1, 16 * _LONGEST_SEARCH))
    return _Workspace(states, moved, origins, heap, empty_tally(k), first, stop)


@kernel
def _search_from_seeds(
    graph: Graph,
    parts: Parts,
    limits: Limits,
    reach: Reach,
    extremes: _Extremes,
    work: _Workspace,
    seed: int,
    budget: int,
) -> tuple[int, int, float]:
    """Search from the pending nodes, for a while. Return the next seed, the budget and the gain."""
    gained, read = 0.0, 0
    while seed < work.stop and read < _ENTRIES_PER_CALL:
        if parts.outside[seed] > 0.0 and work.states[seed] != _DONE and _owns(graph, work, seed):
            patience = reach.patience if budget > 0 and work.states[seed] == _PENDING else 0
            if patience or _may_gain(graph, parts, extremes, seed):
                gain, entries = _search_from(graph, parts, limits, reach, work, seed, patience)
                gained += gain
                read += entries
                budget -= entries
            work.states[seed] = _DONE
        seed += 1
    return seed, budget, gained


@subroutine
def _may_gain(graph: Graph, parts: Parts, extremes: _Extremes, node: int) -> bool:
    """False for most nodes that are well inside their parts, without reading their edges."""
    own, volume = parts.labels[node], graph.volumes[node]
    balance = 2.0 * parts.outside[node] - graph.degrees[node]
    ratio = parts.cuts[own] / parts.volumes[own]
    leaving = (balance - ratio * volume) / (parts.volumes[own] - volume)
    joining = balance + extremes.ratio * volume
    joining /= volume + (extremes.least_volume if joining > 0.0 else extremes.most_volume)
    return leaving + joining > 0.0


@subroutine
def _search_from(
    graph: Graph,
    parts: Parts,
    limits: Limits,
    reach: Reach,
    work: _Workspace,
    seed: int,
    patience: int,
) -> tuple[float, int]:
    """One search. Return its gain, and how many entries it read."""
    heap = work.heap
    queued = push(heap, 0, 0.0, seed)
    moves = kept = read = 0
    gained = best = unit = floor = waited = 0.0
    while queued and waited <= patience and moves < len(work.moved) and read < _MOST_READ:
        node = heap.items[0]
        queued = drop_top(heap, queued)
        if work.states[node] == _LOCKED or not _owns(graph, work, node):
            continue
        gain, target = best_move(graph, parts, limits, node, work.tally)
        origin = parts.labels[node]
        if moves == 0:
            unit = graph.degrees[node] * (1.0 / parts.volumes[origin] + 1.0 / parts.volumes[target])
            floor = -reach.first_loss * unit if patience else 0.0
        read = read + graph.starts[node + 1] - graph.starts[node]
        if not gained + gain >= floor:
            continue
        if queued and gain < heap.keys[0] - _NEGLIGIBLE * unit:
            queued = push(heap, queued, gain, node)
            continue
        apply_move(graph, parts, node, target)
        work.states[node], work.moved[moves], work.origins[moves] = _LOCKED, node, origin
        moves += 1
        gained += gain
        is_level = abs(gain) * graph.degrees[seed] < _LEVEL * unit * graph.degrees[node]
        waited += _LEVEL_WAIT if is_level and len(parts.cuts) <= _FEW_PARTS else 1.0
        if gained > best + _NEGLIGIBLE * unit:
            best, kept, waited = gained, moves, 0.0
        if not patience:
            break
        floor = best - reach.total_loss * unit
        for entry in range(graph.starts[node], graph.starts[node + 1]):
            other = graph.neighbours[entry]
            if parts.labels[other] != target and work.states[other] != _LOCKED:
                # As if all its outside edges led to the target: a bound that takes no scan.
                hope = move_gain(graph, parts, other, target, parts.outside[other])
                if gained + hope >= floor:
                    queued = push(heap, queued, hope, other)
    _keep_moves(graph, parts, work, kept, moves)
    return best, read


@subroutine
def _keep_moves(graph: Graph, parts: Parts, work: _Workspace, kept: int, moves: int) -> None:
    """Undo all but the first `kept` moves, and have the neighbours of those searched again."""
    while moves:
        moves -= 1
        node = work.moved[moves]
        work.states[node] = _VISITED
        if moves >= kept:
            apply_move(graph, parts, node, work.origins[moves])
        else:
            for entry in range(graph.starts[node], graph.starts[node + 1]):
                work.states[graph.neighbours[entry]] = _PENDING


@subroutine
def _owns(graph: Graph, work: _Workspace, node: int) -> bool:
    if work.stop - work.first < len(work.states):
        for entry in range(graph.starts[node], graph.starts[node + 1]):
            if not work.first <= graph.neighbours[entry] < work.stop:
                return False
    return True
