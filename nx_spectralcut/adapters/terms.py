"""The terms in which a kind of input names its nodes and receives a partition."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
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

    def __init__(self, nodes: Sequence[Hashable]) -> None:
        self.nodes = nodes

    @cached_property
    def positions(self) -> dict[Hashable, int]:
        positions = dict(zip(self.nodes, range(len(self.nodes)), strict=True))
        if len(positions) < len(self.nodes):
            name = next(node for at, node in enumerate(self.nodes) if positions[node] != at)
            raise nx.NetworkXError(f"the name {name!r} appears more than once; make names unique")
        return positions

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
        kind = None if kinds in ({int}, {str}) else object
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
