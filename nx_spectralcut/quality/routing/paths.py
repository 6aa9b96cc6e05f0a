"""Paths through a graph, stored so that they share their common steps."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.record import INDEX, Array, Floats, Graph, Indices
from nx_spectralcut.runtime.kernel import kernel
from nx_spectralcut.runtime.threads import Result, map_parallel, map_serial

# Forests are joined up to this many stops, which is enough to repay a thread.
_STOPS_PER_FOREST = 2**17
# Loads are added up in this many arrays, whatever the number of threads.
_TALLIES = 4


class NumberedEdges(NamedTuple):
    """A graph's edges, each once."""

    tails: Indices
    heads: Indices
    capacities: Floats
    of_entries: Indices  # The edge that each of the graph's entries stands for.


def list_edges(graph: Graph) -> NumberedEdges:
    rows = graph.rows()
    low, high = np.minimum(rows, graph.neighbours), np.maximum(rows, graph.neighbours)
    # An edge's two entries have the same key, and so end up side by side.
    order = np.argsort(low.astype(np.int64) * graph.node_count + high, kind="stable")
    of_entries, once = np.empty(graph.entry_count, INDEX), order[::2]
    of_entries[order] = np.arange(graph.entry_count) // 2
    return NumberedEdges(low[once], high[once], graph.weights[once], of_entries)


class Forest(NamedTuple):
    """Each path climbs from its source to the root of a tree, and descends to its target.

    The trees' nodes are called stops, as a node of the graph may be in many trees. A stop comes
    after its parent, and a root is its own parent.
    """

    nodes: Indices  # For each stop: its node,
    parents: Indices  # the stop above it,
    edges: Indices  # and the edge between the two.
    sources: Indices  # For each path: its two stops.
    targets: Indices

    def only(self, kept: Array | slice) -> "Forest":
        """The paths that are `kept`, without the stops that they do not use."""
        sources, targets = self.sources[kept], self.targets[kept]
        numbers = np.zeros(len(self.nodes), INDEX)
        numbers[sources] = numbers[targets] = 1
        pruned = empty_forest(_mark_ancestors(self.parents, numbers), 0)
        _copy_marked(self, numbers, pruned)
        return pruned._replace(sources=numbers[sources], targets=numbers[targets])

    def joined(self, other: "Forest") -> "Forest":
        shift = INDEX(len(self.nodes))
        shifted = other._replace(
            parents=other.parents + shift,
            sources=other.sources + shift,
            targets=other.targets + shift,
        )
        return Forest(*map(np.concatenate, zip(self, shifted, strict=True)))


def empty_forest(stop_count: int, path_count: int) -> Forest:
    return Forest(*(np.empty(count, INDEX) for count in [stop_count] * 3 + [path_count] * 2))


class Paths:
    """The paths of several forests, numbered in order. Threads share the forests out."""

    def __init__(self, forests: Sequence[Forest] = ()) -> None:
        self.forests = [empty_forest(0, 0)]
        for forest in forests:
            if len(self.forests[-1].nodes) + len(forest.nodes) <= _STOPS_PER_FOREST:
                self.forests[-1] = self.forests[-1].joined(forest)
            else:
                self.forests.append(forest)

    def ends(self) -> tuple[Indices, Indices]:
        """The two nodes that each path joins."""
        return (
            np.concatenate([forest.nodes[forest.sources] for forest in self.forests]),
            np.concatenate([forest.nodes[forest.targets] for forest in self.forests]),
        )

    def sums(self, values: Floats) -> Floats:
        """The sum of the edges' `values` along each path."""
        return self._along(_sum_along, values)

    def maxima(self, values: Floats) -> Floats:
        """The largest of the edges' `values` along each path."""
        return self._along(_max_along, values)

    def loads(self, flows: Floats, edge_count: int) -> Floats:
        """The total of the paths' `flows` on each edge."""
        shares = self._by_forest(flows)

        def tally(first: int) -> Floats:
            loads = np.zeros(edge_count)
            map_serial(
                lambda share: _add_loads(*share, np.zeros(len(share[0].nodes)), loads),
                shares[first::_TALLIES],
            )
            return loads

        total, *others = map_parallel(tally, range(min(_TALLIES, len(shares))))
        for loads in others:
            total += loads
        return total

    def only(self, kept: Array) -> "Paths":
        return Paths(map_parallel(lambda share: share[0].only(share[1]), self._by_forest(kept)))

    def each(self, function: Callable[[Forest], Result]) -> list[Result]:
        return map_parallel(function, self.forests)

    def _along(self, combine: Callable[..., None], values: Floats) -> Floats:
        def along(forest: Forest) -> Floats:
            combined = np.empty(len(forest.sources))
            combine(forest, values, np.empty(len(forest.nodes)), combined)
            return combined

        return np.concatenate(self.each(along))

    def _by_forest(self, values: Array) -> list[tuple[Forest, Array]]:
        ends = np.cumsum([len(forest.sources) for forest in self.forests])
        return list(zip(self.forests, np.split(values, ends[:-1]), strict=True))


@kernel
def _sum_along(forest: Forest, values: Floats, to_root: Floats, sums: Floats) -> None:
    for stop in range(len(to_root)):
        parent = forest.parents[stop]
        to_root[stop] = 0.0 if parent == stop else to_root[parent] + values[forest.edges[stop]]
    for path in range(len(sums)):
        sums[path] = to_root[forest.sources[path]] + to_root[forest.targets[path]]


@kernel
def _max_along(forest: Forest, values: Floats, to_root: Floats, maxima: Floats) -> None:
    for stop in range(len(to_root)):
        parent = forest.parents[stop]
        to_root[stop] = 0.0 if parent == stop else max(to_root[parent], values[forest.edges[stop]])
    for path in range(len(maxima)):
        maxima[path] = max(to_root[forest.sources[path]], to_root[forest.targets[path]])


@kernel
def _add_loads(forest: Forest, flows: Floats, passing: Floats, loads: Floats) -> None:
    """Nothing is subtracted, so a light edge's load is as accurate as a heavy one's."""
    for path in range(len(flows)):
        passing[forest.sources[path]] += flows[path]
        passing[forest.targets[path]] += flows[path]
    for steps_back in range(len(passing)):
        stop = np.uint32(len(passing) - 1 - steps_back)
        if forest.parents[stop] != stop:
            passing[forest.parents[stop]] += passing[stop]
            loads[forest.edges[stop]] += passing[stop]


@kernel
def _mark_ancestors(parents: Indices, marks: Indices) -> int:
    """Spread marks of 1 up the trees, and count them."""
    count = 0
    for steps_back in range(len(marks)):
        stop = np.uint32(len(marks) - 1 - steps_back)
        marks[parents[stop]] |= marks[stop]
        count += marks[stop]
    return count


@kernel
def _copy_marked(forest: Forest, numbers: Indices, pruned: Forest) -> None:
    """Each mark in `numbers` is replaced by its stop's place in `pruned`."""
    count = 0
    for stop in range(len(numbers)):
        if numbers[stop]:
            numbers[stop] = count
            pruned.nodes[count], pruned.edges[count] = forest.nodes[stop], forest.edges[stop]
            pruned.parents[count] = numbers[forest.parents[stop]]
            count += 1
