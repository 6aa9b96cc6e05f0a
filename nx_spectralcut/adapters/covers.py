"""Groupings in which a node may have no group, or several."""

from collections.abc import Hashable, Iterator, Mapping, Sequence, Set, ValuesView
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from nx_spectralcut.adapters.columns import named_columns
from nx_spectralcut.adapters.libraries import is_a, is_missing, is_table
from nx_spectralcut.adapters.other_nodes import Named, on_shared_nodes
from nx_spectralcut.adapters.partitions import read_labelling
from nx_spectralcut.graph.labels import indicators


class Cover(NamedTuple):
    members: Any  # A sparse matrix of nodes by groups.
    names: Sequence[Hashable]  # What the user calls each group.


class _Several(tuple[Hashable, ...]):
    """A node's groups as one label, by which a cover passes for a partition."""


def shared_covers(a: Any, b: Any) -> tuple[Cover, Cover]:
    """The groups of the nodes that have one on both sides."""
    first, second = on_shared_nodes(_as_partition(a), _as_partition(b))
    return _as_cover(first), _as_cover(second)


def _as_partition(parts: Any) -> Any:
    """`parts` with one label for each node that has any. What is no grouping is left as it is."""
    if is_a(parts, "pandas", "Series"):
        return parts.dropna()
    if isinstance(parts, Mapping):
        return {node: label for node, label in parts.items() if not is_missing(label)}
    if is_table(parts) and (columns := named_columns(parts)).keys() == {"node", "community"}:
        return _grouped(zip(columns["node"].tolist(), columns["community"].tolist(), strict=True))
    if is_a(parts, "igraph", "VertexCover"):
        vertices = parts.graph.vs
        names = vertices["name"] if "name" in vertices.attributes() else vertices.indices
        parts = [[names[vertex] for vertex in group] for group in parts]
    elif hasattr(parts, "null_count") and not is_table(parts):  # A column of Polars or Arrow.
        parts = np.asarray(parts)
    if isinstance(parts, np.ndarray) and parts.ndim == 1 and parts.dtype.kind in "fO":
        parts = parts.tolist()
    if not isinstance(parts, list | tuple | Set | Iterator | ValuesView):
        return parts
    items = [list(item) if isinstance(item, Iterator) else item for item in parts]
    if any(map(is_missing, items)):
        return _as_partition(dict(enumerate(items)))
    nodes, labels, names = read_labelling(items)
    try:
        if nodes is None or len(set(nodes)) == len(nodes):
            return items
    except TypeError:
        return items
    return _grouped(zip(nodes, map(names.__getitem__, labels.tolist()), strict=True))


def _grouped(memberships: Iterator[tuple[Hashable, Hashable]]) -> dict[Hashable, _Several]:
    groups: dict[Hashable, dict[Hashable, None]] = {}
    for node, label in memberships:
        if not is_missing(label):
            groups.setdefault(node, {})[label] = None
    return {node: _Several(own) for node, own in groups.items()}


def _as_cover(named: Named) -> Cover:
    from scipy.sparse import csr_array

    each = [name if isinstance(name, _Several) else (name,) for name in named.names]
    numbers = {name: number for number, name in enumerate(dict.fromkeys(chain(*each)))}
    columns = np.fromiter(map(numbers.__getitem__, chain(*each)), np.int64)
    rows = np.ones(len(columns)), columns, np.cumsum([0, *map(len, each)])
    groups = csr_array(rows, (len(each), len(numbers)))
    return Cover(indicators(named.labels, len(each)) @ groups, list(numbers))
