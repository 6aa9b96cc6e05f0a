"""The sums of edge weights that NetworkX's scores are made of, over a NetworkX graph.

One pass over the rows that a score needs costs less than converting the graph would, and it
keeps Python's own arithmetic, so integers, fractions and negative weights add up as in NetworkX.
"""

from collections.abc import Collection, Hashable, Iterable, Sequence
from itertools import chain
from typing import Any, Protocol

Nodes = Collection[Hashable]


class Totals(Protocol):
    """Sums over sets of the graph's nodes, by NetworkX's conventions."""

    def unweighted(self) -> "Totals":
        """The same sums, with every edge counted as 1."""

    def known(self, nodes: Iterable[Hashable]) -> list[Hashable]:
        """Those of `nodes` that are in the graph. NetworkX passes over the others."""

    def between(self, sources: Nodes, targets: Nodes) -> Any:
        """The weight of the adjacency matrix's entries from `sources` to `targets`."""

    def leaving(self, sources: Nodes) -> Any:
        """The weight of the entries from `sources` to all other nodes."""

    def inside(self, groups: Sequence[Nodes]) -> Any:
        """The weight of the edges with both ends in one of the disjoint `groups`, each once."""

    def volumes(self, groups: Sequence[Nodes]) -> list[Any]:
        """Each group's sum of out-degrees, in which an undirected self-loop counts twice."""


class AdjacencyTotals:
    """`Totals` read from the adjacency dictionaries as they are now."""

    def __init__(self, G: Any, weight: Hashable | None) -> None:
        self._graph, self._rows, self._weight = G, G._adj, weight
        self._is_directed, self._is_multigraph = G.is_directed(), G.is_multigraph()
        self._counts_neighbours = weight is None and not self._is_multigraph

    def unweighted(self) -> Totals:
        return AdjacencyTotals(self._graph, None)

    def known(self, nodes: Iterable[Hashable]) -> list[Hashable]:
        return list(filter(self._rows.__contains__, nodes))

    def between(self, sources: Nodes, targets: Nodes) -> Any:
        rows = map(self._rows.__getitem__, sources)
        if self._counts_neighbours:
            return sum(map(targets.__contains__, chain.from_iterable(rows)))
        return self._sum([edge for row in rows for end, edge in row.items() if end in targets])

    def leaving(self, sources: Nodes) -> Any:
        rows = map(self._rows.__getitem__, sources)
        return self._sum([edge for row in rows for end, edge in row.items() if end not in sources])

    def inside(self, groups: Sequence[Nodes]) -> Any:
        entries = sum(self.between(group, group) for group in groups)
        if self._is_directed:
            return entries
        return (entries + self._sum(self._loops(chain.from_iterable(groups)))) / 2

    def volumes(self, groups: Sequence[Nodes]) -> list[Any]:
        return [self._volume(group) for group in groups]

    def _volume(self, nodes: Nodes) -> Any:
        rows = map(self._rows.__getitem__, nodes)
        loops = [] if self._is_directed else self._loops(nodes)
        if self._counts_neighbours:
            return sum(map(len, rows)) + len(loops)
        return self._sum(chain(chain.from_iterable(row.values() for row in rows), loops))

    def _loops(self, nodes: Iterable[Hashable]) -> list[Any]:
        rows = self._rows
        return [rows[node][node] for node in nodes if node in rows[node]]

    def _sum(self, edges: Iterable[Any]) -> Any:
        if self._is_multigraph:
            edges = [edge for bundle in edges for edge in bundle.values()]
        if (weight := self._weight) is None:
            return len(list(edges))
        return sum([edge.get(weight, 1) for edge in edges])
