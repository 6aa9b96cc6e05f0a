"""The move kernel: each node picks the neighbouring cluster that raises an objective most.

It changes no cluster, so blocks of nodes can run side by side. Each block adds its own moves to
what it reads.
"""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.coarsening.moves import DUE, ON_BORDER, Clusters, Moves, shift
from nx_spectralcut.coarsening.objective import Objective, unit_prices
from nx_spectralcut.graph.hashing import RowTally, claim, release, row_tally, table_mask
from nx_spectralcut.graph.record import INDEX, Array, Floats, Graph, Indices, Unsigned
from nx_spectralcut.graph.tally import is_scattered, prefetch_labels, prefetch_row
from nx_spectralcut.runtime.kernel import kernel, subroutine
from nx_spectralcut.runtime.prefetch import expect_short_loops, prefetch

# A node may raise a cluster's cut / volume by this factor at most. Modularity alone would send
# nodes of the core into the small, well-separated clusters that the lowest cuts are made of.
_MOST_HARM = 2.0
# A node joins no cluster by less than this share of its mean edge. That would hide a low cut from
# all coarser levels, and the eigensolver could miss its eigenvalue.
_WEAKEST_SHARE = 0.05
_RUN_LENGTH, _AHEAD = 256, 8
# A block follows the totals of at least so many clusters. Where there are few, each move matters.
_FOLLOWED = 2**12


class Scratch(NamedTuple):
    """One thread's. It starts with the labels and totals as a block sees them after its own moves.

    One that is long enough is a copy. Otherwise it holds the changes to a range, and then a 0.
    """

    labels: Indices  # The changes are bits to flip, for the block's nodes.
    masses: Floats  # The changes are to the clusters that began in the block.
    second_masses: Floats
    cuts: Floats
    visits: Indices
    tally: RowTally


def empty_scratch(count: int, nodes: int, longest_row: int) -> Scratch:
    """For `count` clusters, and blocks of at most so many `nodes`."""
    followed = min(max(nodes, _FOLLOWED), count) + 1
    return Scratch(
        np.zeros(nodes + 1, INDEX),
        np.zeros(followed),
        np.zeros(followed),
        np.zeros(followed),
        np.empty(_RUN_LENGTH + 1, INDEX),
        row_tally(count, longest_row),
    )


def shuffled_run(node_count: int, rng: np.random.Generator) -> Indices:
    """The order of visits in each run of consecutive nodes. Runs keep memory access local."""
    run = np.arange(min(node_count, _RUN_LENGTH) or 1, dtype=INDEX)
    rng.shuffle(run)
    return run


@subroutine
def is_strong(graph: Graph, node: int, weight: float) -> bool:
    """Whether a tie of this `weight` may hold `node` in a cluster that spares low cuts."""
    edges = graph.starts[node + 1] - graph.starts[node]
    return weight * edges > _WEAKEST_SHARE * graph.degrees[node]


@subroutine
def _place(offset: int, last: int) -> Unsigned:
    """`offset` if it is from 0 to `last`, or else `last`. A branch would be unpredictable."""
    return np.uint64(offset) if np.uint64(offset) < np.uint64(last) else np.uint64(last)


@subroutine
def _begin(values: Array, seen: Array) -> None:
    is_copy = len(seen) > len(values)
    for place in range(len(values) if is_copy else len(seen)):
        seen[place] = values[place] if is_copy else 0


@subroutine
def _label(labels: Indices, seen: Indices, node: int, first: int) -> Unsigned:
    if len(seen) > len(labels):
        return np.uint32(seen[np.uint32(node)])
    return np.uint32(labels[np.uint32(node)] ^ seen[_place(node - first, len(seen) - 1)])


@subroutine
def _total(totals: Floats, seen: Floats, cluster: int, origin: int) -> float:
    if len(seen) > len(totals):
        return seen[np.uint32(cluster)]
    return totals[np.uint32(cluster)] + seen[_place(cluster - origin, len(seen) - 1)]


@subroutine
def _follow(seen: Floats, source: int, target: int, leaving: float, arriving: float) -> None:
    last = len(seen) - 1
    shift(seen, _place(source, last), _place(target, last), leaving, arriving)
    seen[last] = 0.0


@kernel
def propose(
    graph: Graph,
    base: int,
    objective: Objective,
    clusters: Clusters,
    run: Indices,
    moves: Moves,
    scratch: Scratch,
    blocks: Array,
    thread: int,
    threads: int,
) -> None:
    """List the moves of one thread's share of the `blocks`. Pinned nodes stay.

    A block is its first node, its stop, where its `moves` are to start, and where they then stop.
    The rows of `graph` and `objective` start at the node `base`.
    """
    expect_short_loops()
    labels, pending = clusters.labels, clusters.pending
    masses, seconds, cuts = clusters.masses, clusters.second_masses, clusters.cuts
    tally, sums, met = scratch.tally, scratch.tally.sums, scratch.tally.met
    for block in range(thread, len(blocks), threads):
        first, stop, listed = blocks[block, 0], blocks[block, 1], blocks[block, 2]
        beyond = len(masses) + 1 - len(scratch.masses)
        origin: Unsigned = 0 if beyond < 0 else first if first < beyond else beyond
        _begin(labels, scratch.labels)
        _begin(masses, scratch.masses)
        _begin(seconds, scratch.second_masses)
        _begin(cuts, scratch.cuts)
        for start in range(first, stop, len(run)):
            due = 0
            for position in range(len(run)):
                node: Unsigned = np.uint32(start + run[position])
                scratch.visits[np.uint32(due)] = node - base
                if node < stop:
                    due += int(pending[node] & DUE) if len(pending) else 1
            for position in range(due):
                row = scratch.visits[position]
                node = np.uint32(row + base)
                if position + _AHEAD < due:
                    prefetch_row(graph, scratch.visits[position + _AHEAD])
                    if is_scattered(graph, row):
                        prefetch_labels(graph, scratch.visits[position + _AHEAD // 2], labels)
                # The shuffle keeps the processor from fetching the next run by itself.
                coming = start + len(run) + (position * 8 & _RUN_LENGTH - 1)
                prefetch(labels, coming)
                prefetch(masses, coming)
                prefetch(objective.masses, coming - base)
                prefetch(graph.starts, coming - base)
                prefetch(graph.degrees, coming - base)
                prefetch(graph.pins, coming - base)

                own: Unsigned = labels[node]
                mask, count = table_mask(graph.starts[row + 1] - graph.starts[row]), 0
                for entry in range(graph.starts[row], graph.starts[row + 1]):
                    label = _label(labels, scratch.labels, graph.neighbours[entry], first)
                    slot = met[np.uint32(count)] = claim(tally, label, mask, masses)
                    count += sums[slot] == 0.0
                    sums[slot] += graph.weights[entry]
                own_slot = claim(tally, own, mask, masses)
                left = float(sums[own_slot])
                if len(pending):
                    pending[node] = ON_BORDER * (count > (left != 0.0))
                price, second_price = unit_prices(objective, row)
                mass, second = objective.masses[row], 0.0
                best_gain = left + clusters.inertia * abs(left)
                best_gain -= price * (_total(masses, scratch.masses, own, origin) - mass)
                if len(seconds):
                    second = objective.second_masses[row]
                    others = _total(seconds, scratch.second_masses, own, origin) - second
                    best_gain -= second_price * others

                best, joined, degree = own, left, graph.degrees[row]
                for found in range(count):
                    slot = met[found]
                    cluster, weight = release(tally, slot), float(sums[slot])
                    sums[slot] = 0.0
                    total = _total(masses, scratch.masses, cluster, origin)
                    gain = weight - price * total
                    if len(seconds):
                        gain -= second_price * _total(
                            seconds, scratch.second_masses, cluster, origin
                        )
                    if not (gain > best_gain and weight) or cluster == own or graph.pins[row]:
                        continue
                    # Only where chance expects a negative weight may one hold a node.
                    if weight < 0.0 and not weight > price * total:
                        continue
                    if len(clusters.zones) and clusters.zones[cluster] != clusters.zones[own]:
                        continue
                    if len(cuts):
                        cut = _total(cuts, scratch.cuts, cluster, origin)
                        joint = (cut + degree - 2.0 * weight) / (total + mass)
                        is_harmless = joint <= _MOST_HARM * cut / total
                        if not (is_harmless and is_strong(graph, row, weight)):
                            continue
                    best, joined, best_gain = cluster, weight, gain
                release(tally, own_slot)
                if best == own:
                    continue

                moves.nodes[listed], moves.targets[listed] = node, best
                moves.left[listed], moves.joined[listed] = left, joined
                listed += 1
                place = node if len(scratch.labels) > len(labels) else np.uint32(node - first)
                scratch.labels[place] ^= own ^ best
                source, target = own - origin, best - origin
                _follow(scratch.masses, source, target, mass, mass)
                if len(seconds):
                    _follow(scratch.second_masses, source, target, second, second)
                if len(cuts):
                    leaving, arriving = degree - 2.0 * left, degree - 2.0 * joined
                    _follow(scratch.cuts, source, target, leaving, arriving)
                if len(pending):
                    _wake_neighbours(graph, clusters, scratch.labels, row, node, best, first, stop)
        blocks[block, 3] = listed


@subroutine
def _wake_neighbours(
    graph: Graph,
    clusters: Clusters,
    seen: Indices,
    row: int,
    node: int,
    target: int,
    first: int,
    stop: int,
) -> None:
    """Make those due that are not in the `target`. For the others, `node` itself is written."""
    expect_short_loops()
    for entry in range(graph.starts[row], graph.starts[row + 1]):
        other = graph.neighbours[entry]
        label = _label(clusters.labels, seen, other, first)
        mark = other + len(clusters.labels) * ((other < first) | (other >= stop))
        clusters.pending[np.uint32(node + (mark - node) * (label != target))] = DUE
    clusters.pending[node] = ON_BORDER
