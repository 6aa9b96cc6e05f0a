"""The terms in which a kind of input names its nodes and receives a partition."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from importlib import import_module
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.graph.labels import members
from nx_spectralcut.graph.record import Array


def record_columns(records: Any, count: int) -> dict[Hashable, Iterable[Any]]:
    """The attributes in a mapping from positions to records. Each is read only if it is used."""

    def column(name: Hashable) -> Iterable[Any]:
        return (records.get(position, {}).get(name) for position in range(count))

    return {name: column(name) for name in set().union(*records.values())}


class Terms:
    """How a kind of input names its nodes and holds a partition: here, as a list of sets."""

    records: Mapping[int, Mapping[Any, Any]] = {}  # A file's attributes of nodes, by position.
    is_ordered = True  # Not so if the nodes merely come as an edge list happens to mention them.

    def __init__(self, nodes: Sequence[Hashable]) -> None:
        self.nodes = nodes

    @cached_property
    def positions(self) -> dict[Hashable, int]:
        positions = dict(zip(self.nodes, range(len(self.nodes)), strict=True))
        if len(positions) < len(self.nodes):
            name = next(node for at, node in enumerate(self.nodes) if positions[node] != at)
            raise nx.NetworkXError(f"the name {name!r} appears more than once; make names unique")
        return positions

    def vertex_names(self) -> list[Any] | None:
        """What a graph whose nodes are indices calls them besides."""
        return None

    @property
    def by_name(self) -> "Terms":
        return Terms(names) if (names := self.vertex_names()) else self

    def locate(self, nodes: Iterable[Hashable], count: int) -> Array:
        """The positions of `count` nodes. Raises `KeyError` for the first unknown one."""
        return np.fromiter(map(self.positions.__getitem__, nodes), np.int32, count)

    def partition(self, labels: Array) -> Any:
        """The partition to return, given labels that number the parts from 0."""
        groups = members(labels, int(labels.max(initial=-1)) + 1)
        return [set(map(self.nodes.__getitem__, group.tolist())) for group in groups]

    def to_index(self) -> Any:
        """The nodes as the index of a pandas table."""
        import pandas as pd

        # Left to itself, pandas makes tuples into levels, and 1 and 2.5 into floats.
        nodes, kinds = self.nodes, set(map(type, self.nodes))
        kind = None if len(kinds) == 1 else object
        return pd.Index(nodes, kind, name="node", tupleize_cols=False)


class ArrayTerms(Terms):
    """Nodes are row numbers, and a partition is an array of labels."""

    def __init__(self, node_count: int) -> None:
        super().__init__(range(node_count))

    def partition(self, labels: Array) -> Any:
        return labels


class SeriesTerms(Terms):
    """Nodes are the labels of a pandas index, and a partition is a Series of labels on it."""

    def __init__(self, index: Any) -> None:
        super().__init__(index.tolist())
        self.index = index

    def partition(self, labels: Any) -> Any:
        import pandas as pd

        return pd.Series(labels, self.to_index(), name="community")

    def to_index(self) -> Any:
        return self.index.copy()


class TableTerms(Terms):
    """Nodes are the ids in a table of edges, and a partition is of that table's `library`."""

    is_ordered = False

    def __init__(
        self, nodes: Sequence[Any], library: str, id_type: Any = None, has_sides: bool = False
    ) -> None:
        """`id_type` is Arrow's. With `has_sides`, a node is a pair of its side and its id."""
        super().__init__(nodes)
        self.library, self.id_type, self.has_sides = library, id_type, has_sides

    def with_nodes(self, nodes: Sequence[Hashable]) -> "TableTerms":
        return TableTerms(nodes, self.library, self.id_type, self.has_sides)

    def partition(self, labels: Array) -> Any:
        library = import_module(self.library)
        if self.library == "pandas":
            return library.Series(labels, self.to_index(), name="community")
        import pyarrow

        *sides, ids = self._levels()
        columns = dict(zip(["side"], sides, strict=False))
        columns |= {"node": pyarrow.array(ids, self.id_type), "community": labels}
        table = pyarrow.table(columns)
        return library.from_arrow(table) if self.library == "polars" else table

    def to_index(self) -> Any:
        if not self.has_sides:
            return super().to_index()
        import pandas as pd

        levels = [Terms(list(dict.fromkeys(level))) for level in self._levels()]
        pairs = zip(levels, self._levels(), strict=True)
        codes = [terms.locate(level, len(level)) for terms, level in pairs]
        return pd.MultiIndex([terms.to_index() for terms in levels], codes, names=["side", "node"])

    def _levels(self) -> list[Any]:
        nodes: Any = self.nodes
        return [[node[at] for node in nodes] for at in (0, 1)] if self.has_sides else [nodes]


def two_sided_terms(
    *sides: list[Any], titles: Sequence[Hashable], library: str = "pandas", id_type: Any = None
) -> TableTerms:
    """The nodes of one side, then of the other. User 1 is not item 1."""
    if set(sides[0]).isdisjoint(sides[1]):
        return TableTerms(sides[0] + sides[1], library, id_type)
    pairs = [(title, node) for title, side in zip(titles, sides, strict=True) for node in side]
    return TableTerms(pairs, library, id_type, has_sides=True)
