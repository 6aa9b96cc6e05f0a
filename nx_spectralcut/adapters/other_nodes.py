"""Partitions whose nodes need not be those of the graph, or of each other."""

from collections.abc import Hashable, Sequence
from itertools import repeat
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.partitions import InvalidPartition, read_for, read_pair, refuse_repeats
from nx_spectralcut.adapters.terms import Terms
from nx_spectralcut.graph.record import Array


class Named(NamedTuple):
    labels: Array
    names: Sequence[Hashable]  # What the user calls each part.


def to_partial_labels(parts: Any, terms: Terms) -> Named:
    """Each of the graph's nodes' parts, or -1. Nodes that the graph lacks are ignored."""
    (nodes, labels, names), terms = read_for(parts, terms)
    count = len(terms.nodes)
    if (nodes is None and len(labels) == count) or (type(nodes) is list and nodes == terms.nodes):
        return Named(labels.astype(np.int64), names)
    if nodes is None and not isinstance(terms.nodes, range):
        raise InvalidPartition(
            f"there are {len(labels)} labels for {count} nodes, and nothing says whose they are; "
            "give sets of nodes or a node-to-label dict"
        )
    placed = _placed(nodes, labels, terms)
    if count and placed.max() < 0:
        raise InvalidPartition("the partition has none of the graph's nodes")
    return Named(placed, names)


def on_shared_nodes(first: Any, second: Any) -> tuple[Named, Named]:
    """The labels of the nodes that two partitions both have. An array labels 0, 1, 2, ..."""
    (nodes, labels, names), (other_nodes, other_labels, other_names) = read_pair(first, second)
    placed = _placed(other_nodes, other_labels, _as_terms(nodes, len(labels)))
    is_shared = placed >= 0
    return Named(labels[is_shared], names), Named(placed[is_shared], other_names)


def _placed(nodes: Any, labels: Array, terms: Terms) -> Array:
    own, count = _as_terms(nodes, len(labels)), len(terms.nodes)
    if nodes is None and terms.nodes == range(count):
        positions = np.where(np.arange(count) < len(labels), np.arange(count), -1)
    else:
        positions = np.fromiter(map(own.positions.get, terms.nodes, repeat(-1)), np.intp, count)
    return np.append(labels.astype(np.int64), -1)[positions]


def _as_terms(nodes: Any, count: int) -> Terms:
    if nodes is None:
        return Terms(range(count))
    terms = Terms(nodes.tolist() if isinstance(nodes, np.ndarray) else nodes)
    try:
        _ = terms.positions
    except nx.NetworkXError:
        refuse_repeats(terms.nodes)
    except TypeError as error:
        raise InvalidPartition(f"the partition holds something that is no node: {error}") from None
    return terms
