"""Partitions in every form that users hold them, to and from arrays of labels."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping
from itertools import chain
from typing import Any, NoReturn

import networkx as nx
import numpy as np
from networkx.algorithms.community.quality import NotAPartition

from nx_spectralcut.adapters.graph_tool_graphs import VertexTerms
from nx_spectralcut.adapters.terms import Terms
from nx_spectralcut.graph.labels import compact
from nx_spectralcut.graph.record import INDEX, Array, Indices


class InvalidPartition(NotAPartition):
    """NetworkX's error, with a message that names the node instead of printing the graph."""

    def __init__(self, reason: str) -> None:
        nx.NetworkXError.__init__(self, reason)


def to_labels(parts: Any, terms: Terms) -> Indices:
    """Each node's part, numbered from 0 without gaps. Empty parts are ignored."""
    return _positioned(*_read(parts), terms)


def to_label_pair(first: Any, second: Any) -> tuple[Indices, Indices]:
    """The labels of two partitions of the same nodes, in one order."""
    nodes, labels = _read(first)
    terms = Terms(range(len(labels)) if nodes is None else list(dict.fromkeys(nodes)))
    return _positioned(nodes, labels, terms), to_labels(second, terms)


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


def _read(parts: Any) -> tuple[list[Hashable] | Array | None, Indices]:
    """Nodes and their labels. Without nodes, the labels are in the graph's own order."""
    if hasattr(parts, "get_graph"):  # A graph-tool property map.
        if parts.key_type() != "v" or (owner := parts.get_graph()) is None:
            raise InvalidPartition("a property map of parts must label a living graph's vertices")
        labels = _numbered(list(parts) if parts.a is None else np.asarray(parts.fa))
        is_whole = len(labels) == owner.num_vertices(ignore_filter=True)
        return None if is_whole else owner.get_vertices(), labels
    if isinstance(parts, Mapping) or hasattr(parts, "iloc"):  # A pandas Series maps too.
        return list(parts.keys()), _numbered([label for _, label in parts.items()])
    if isinstance(parts, np.ndarray) and parts.ndim == 1 and parts.dtype != object:
        return None, _numbered(parts)
    if isinstance(parts, str) or not isinstance(parts, Iterable):
        raise InvalidPartition(
            "a partition is a collection of sets of nodes, a node-to-label dict or an array of "
            f"labels, not {type(parts).__name__}"
        )
    items = list(parts)
    are_groups = {issubclass(kind, Iterable) and kind is not str for kind in set(map(type, items))}
    if True not in are_groups:
        return None, _numbered(items)
    if False in are_groups:
        raise InvalidPartition("the partition mixes sets of nodes with single values")
    groups = [group if isinstance(group, Collection) else list(group) for group in items]
    sizes = [len(group) for group in groups if len(group)]
    return list(chain.from_iterable(groups)), np.repeat(np.arange(len(sizes), dtype=INDEX), sizes)


def _numbered(values: Any) -> Indices:
    if isinstance(values, np.ndarray):
        if values.dtype.kind in "iu":
            return compact(values)[0]
        values = values.tolist()
    try:
        numbers = {label: number for number, label in enumerate(dict.fromkeys(values))}
    except TypeError as error:
        raise InvalidPartition(f"a dict must map each node to one label: {error}") from None
    if any(label != label for label in numbers):
        raise InvalidPartition("a label is NaN; every node needs a part")
    return np.fromiter(map(numbers.__getitem__, values), INDEX, len(values))


def _positioned(nodes: list[Hashable] | Array | None, labels: Indices, terms: Terms) -> Indices:
    node_count = len(terms.nodes)
    if isinstance(terms, VertexTerms) and terms.is_filtered:
        # As in graph-tool, labels for the underlying graph serve any view of it.
        if nodes is None and len(labels) == len(terms.position_of):
            nodes = np.arange(len(labels))
        if isinstance(nodes, np.ndarray):
            shown = terms.shows(nodes)
            nodes, labels = nodes[shown], _numbered(labels[shown])
    if nodes is None:
        if len(labels) != node_count:
            raise InvalidPartition(f"there are {len(labels)} labels for {node_count} nodes")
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
        _explain(list(nodes), terms.nodes[int(placed.argmax())])
    return placed


def _explain(nodes: list[Hashable], unplaced: Hashable) -> NoReturn:
    for node, count in Counter(nodes).most_common(1):
        if count > 1:
            raise InvalidPartition(f"node {node!r} appears more than once in the partition")
    raise InvalidPartition(f"node {unplaced!r} is missing from the partition")
