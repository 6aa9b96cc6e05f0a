"""Partitions in every form that users hold them, to and from arrays of labels."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from itertools import chain
from numbers import Integral
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
from networkx.algorithms.community.quality import NotAPartition

from nx_spectralcut.adapters.columns import named_columns
from nx_spectralcut.adapters.graph_tool_graphs import VertexTerms
from nx_spectralcut.adapters.inputs import adapter
from nx_spectralcut.adapters.libraries import is_table, refuse_dask
from nx_spectralcut.adapters.terms import Terms
from nx_spectralcut.graph.labels import compact
from nx_spectralcut.graph.record import INDEX, Array, Indices


class InvalidPartition(NotAPartition):
    """NetworkX's error, with a message that names the node instead of printing the graph."""

    def __init__(self, reason: str) -> None:
        nx.NetworkXError.__init__(self, reason)


def to_labels(parts: Any, terms: Terms) -> Indices:
    """Each node's part, numbered from 0 without gaps. Empty parts are ignored."""
    return to_named_labels(parts, terms)[0]


def to_named_labels(parts: Any, terms: Terms) -> tuple[Indices, Sequence[Hashable]]:
    """`to_labels`, and what the user calls each part: its label, or its place in a list."""
    labelling, terms = read_for(parts, terms)
    if isinstance(terms, VertexTerms) and terms.is_filtered:
        labelling = _without_hidden(labelling, terms)
    return _positioned(labelling.nodes, labelling.labels, terms), labelling.names


def to_label_pair(first: Any, second: Any) -> tuple[Indices, Indices]:
    """The labels of two partitions of the same nodes, in one order."""
    (nodes, labels, _), (other_nodes, other_labels, _) = read_pair(first, second)
    terms = Terms(range(len(labels)) if nodes is None else list(dict.fromkeys(nodes)))
    return _positioned(nodes, labels, terms), _positioned(other_nodes, other_labels, terms)


def from_labels(labels: Array, terms: Terms) -> Any:
    """The partition in the input's own terms: largest part first, ties in order of first node."""
    sizes = np.bincount(labels)
    first_nodes = np.full(len(sizes), len(labels))
    # A part's first node starts a run of equal labels, and there are usually few runs.
    run_starts = np.flatnonzero(np.concatenate([[True], labels[1:] != labels[:-1]])[: len(labels)])
    np.minimum.at(first_nodes, labels[run_starts], run_starts)
    ranks = np.empty(len(sizes), np.int64)
    ranks[np.lexsort((first_nodes, -sizes))] = np.arange(len(sizes))
    return terms.partition(ranks.take(labels))


class Labelling(NamedTuple):
    nodes: list[Hashable] | Array | None  # Without nodes, the labels are in the graph's own order.
    labels: Indices
    names: Sequence[Hashable]  # What the user calls each part.


def read_for(parts: Any, terms: Terms) -> tuple[Labelling, Terms]:
    """A partition and the terms to place it in: by name, where vertices have names."""
    labelling, owner = read_labelling(parts), _owner(parts)
    nodes, graphs = labelling.nodes, (owner, getattr(terms, "graph", None))
    theirs, own = (getattr(G, "base", G) for G in graphs)  # graph-tool's views share a base.
    has_text = isinstance(nodes, list) and nodes and isinstance(nodes[0], str)
    if has_text or (owner is not None and theirs is not own):
        named = terms.by_name
        labelling = _renamed(labelling, _vertex_names(owner), named.nodes, named is not terms)
        terms = named if isinstance(labelling.nodes, list) else terms
    if labelling.nodes is None and not terms.is_ordered:
        raise InvalidPartition(
            "a list of edges gives its nodes no order, so nothing says whose these labels are; "
            "pass a pandas Series indexed by node, a node-to-label dict or sets of nodes"
        )
    return labelling, terms


def read_pair(first: Any, second: Any) -> tuple[Labelling, Labelling]:
    """Two partitions, whose vertices go by name if the other's nodes do."""
    one, other = read_labelling(first), read_labelling(second)
    names, other_names = _vertex_names(_owner(first)), _vertex_names(_owner(second))
    if names == other_names:
        return one, other
    return (
        _renamed(one, names, other_names or other.nodes, bool(other_names)),
        _renamed(other, other_names, names or one.nodes, bool(names)),
    )


def _renamed(labelling: Labelling, names: Any, others: Any, are_names: bool) -> Labelling:
    if names and isinstance(others, list) and (are_names or not set(names).isdisjoint(others)):
        return labelling._replace(nodes=names)
    return labelling


def _owner(parts: Any) -> Any:
    """The graph that a property map or a clustering belongs to."""
    if hasattr(parts, "get_graph"):
        return parts.get_graph()
    return parts.graph if hasattr(parts, "as_cover") and hasattr(parts, "graph") else None


def _vertex_names(G: Any) -> list[Any] | None:
    return None if G is None else adapter(G).vertex_names(G)


def read_labelling(parts: Any) -> Labelling:
    refuse_dask(parts)
    if hasattr(parts, "get_graph"):  # A graph-tool property map.
        if parts.key_type() != "v" or (owner := parts.get_graph()) is None:
            raise InvalidPartition("a property map of parts must label a living graph's vertices")
        labels, names = _numbered(list(parts) if parts.a is None else np.asarray(parts.fa))
        is_whole = len(labels) == owner.num_vertices(ignore_filter=True)
        return Labelling(None if is_whole else owner.get_vertices(), labels, names)
    if hasattr(parts, "as_cover"):  # An igraph clustering.
        return Labelling(None, *_numbered(parts.membership))
    if is_table(parts):
        return _read_table(named_columns(parts))
    if hasattr(parts, "iloc"):
        return _read_series(parts)
    if isinstance(parts, Mapping):
        return Labelling(list(parts), *_numbered(list(parts.values())))
    if isinstance(parts, np.ndarray) and parts.ndim == 1 and parts.dtype != object:
        return Labelling(None, *_numbered(parts))
    if isinstance(parts, str) or not isinstance(parts, Iterable):
        raise InvalidPartition(
            "a partition is a collection of sets of nodes, a node-to-label dict or an array of "
            f"labels, not {type(parts).__name__}"
        )
    items = parts.to_pylist() if hasattr(parts, "to_pylist") else list(parts)
    are_groups = {issubclass(kind, Iterable) and kind is not str for kind in set(map(type, items))}
    if True not in are_groups:
        return Labelling(None, *_numbered(items))
    if False in are_groups:
        raise InvalidPartition("the partition mixes sets of nodes with single values")
    groups = [group if isinstance(group, Collection) else list(group) for group in items]
    sizes = {number: len(group) for number, group in enumerate(groups) if len(group)}
    labels = np.repeat(np.arange(len(sizes), dtype=INDEX), list(sizes.values()))
    return Labelling(list(chain.from_iterable(groups)), labels, list(sizes))


def _read_table(columns: dict[Hashable, Array]) -> Labelling:
    if not {"node", "community"} <= columns.keys():
        raise InvalidPartition(
            "a partition is one column of labels, or a table of 'node' and 'community'"
        )
    nodes = columns["node"].tolist()
    if "side" in columns:
        nodes = list(zip(columns["side"].tolist(), nodes, strict=True))
    return Labelling(nodes, *_numbered(columns["community"]))


def _read_series(series: Any) -> Labelling:
    nodes = series.index.tolist()
    if (is_missing := series.isna().to_numpy()).any():
        if series.dtype != object:  # Among objects, None is a label like any other.
            node = nodes[is_missing.argmax()]
            raise InvalidPartition(f"the label of node {node!r} is NaN; every node needs a part")
    elif hasattr(series, "cat"):
        labels, used = _numbered(series.cat.codes.to_numpy())
        return Labelling(nodes, labels, series.cat.categories[used].tolist())
    return Labelling(nodes, *_numbered(series.to_numpy()))


def _numbered(values: Any) -> tuple[Indices, list[Any]]:
    """A number for each label, and the labels: integers ascending, others as they first appear."""
    if isinstance(values, np.ndarray):
        if values.dtype.kind in "iu":
            labels, count = compact(values)
            distinct = np.empty(count, values.dtype)
            distinct[labels] = values
            return labels, distinct.tolist()
        values = values.tolist()
    try:
        names = list(dict.fromkeys(values))
    except TypeError as error:
        raise InvalidPartition(f"a dict must map each node to one label: {error}") from None
    if all(issubclass(kind, Integral) for kind in set(map(type, names))):
        names.sort()
    elif any(name != name for name in names):
        raise InvalidPartition("a label is NaN; every node needs a part")
    numbers = dict(zip(names, range(len(names)), strict=True))
    return np.fromiter(map(numbers.__getitem__, values), INDEX, len(values)), names


def _without_hidden(labelling: Labelling, terms: VertexTerms) -> Labelling:
    """As in graph-tool, labels for the underlying graph serve any view of it."""
    nodes, labels, names = labelling
    if nodes is None and len(labels) == len(terms.position_of):
        nodes = np.arange(len(labels))
    if not isinstance(nodes, np.ndarray):
        return labelling
    shown = terms.shows(nodes)
    labels, used = _numbered(labels[shown])
    return Labelling(nodes[shown], labels, [names[number] for number in used])


def _positioned(nodes: list[Hashable] | Array | None, labels: Indices, terms: Terms) -> Indices:
    node_count = len(terms.nodes)
    if nodes is None:
        if len(labels) != node_count:
            raise InvalidPartition(f"there are {len(labels)} labels for {node_count} nodes")
        return labels
    # Quick, and the only way to place the labels of an AnnData whose names repeat.
    if isinstance(nodes, list) and nodes == terms.nodes:
        return labels
    try:
        positions = terms.locate(nodes, len(nodes))
    except KeyError as error:
        raise InvalidPartition(f"the partition has an unknown node {error.args[0]!r}") from None
    except TypeError as error:
        raise InvalidPartition(f"the partition holds something that is no node: {error}") from None
    placed = np.full(node_count, node_count, INDEX)
    placed[positions] = labels
    if len(nodes) != node_count or (placed == node_count).any():
        refuse_repeats(nodes)
        raise InvalidPartition(
            f"node {terms.nodes[int(placed.argmax())]!r} is missing from the partition"
        )
    return placed


def refuse_repeats(nodes: Iterable[Hashable]) -> None:
    for node, count in Counter(list(nodes)).most_common(1):
        if count > 1:
            raise InvalidPartition(f"node {node!r} appears more than once in the partition")
