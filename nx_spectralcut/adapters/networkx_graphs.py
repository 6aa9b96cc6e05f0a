"""NetworkX graphs and views, of all four classes."""

from collections.abc import Hashable, Iterable
from itertools import chain, repeat
from typing import Any

import numpy as np

from nx_spectralcut.adapters.converted import Adjacency, two_sides
from nx_spectralcut.adapters.terms import Terms, record_columns
from nx_spectralcut.adapters.weights import check_weight_name, graph_weight
from nx_spectralcut.graph.record import Floats
from nx_spectralcut.graph.validation import Rows, as_floats


def read(G: Any, weight: Hashable | None) -> Adjacency:
    check_weight_name(weight)
    rows, terms = convert(G, weight, is_literal=False)
    try:
        sides = two_sides(G._node[node]["bipartite"] for node in G)
    except KeyError:
        sides = None
    return Adjacency(terms, rows, G.is_directed(), sides, is_matrix=False)


def convert(G: Any, weight: Hashable | None, is_literal: bool = True) -> tuple[Rows, Terms]:
    """The rows of `G`'s adjacency matrix, with an entry for each parallel edge.

    A literal `weight` is read as NetworkX's own functions read it: as 1 wherever it is absent.
    """
    terms = Terms(list(G))
    adjacency = _plain(map(G._adj.__getitem__, terms.nodes))
    starts = np.zeros(len(adjacency) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, adjacency), np.int64, len(adjacency)), out=starts[1:])
    neighbours, count = chain.from_iterable(adjacency), int(starts[-1])
    if set(map(type, terms.nodes)) == {int} and terms.nodes == list(range(len(adjacency))):
        columns = np.fromiter(neighbours, np.int32, count)
    else:
        columns = terms.locate(neighbours, count)
    if G.is_multigraph():
        adjacency = _plain(_values(adjacency))
        multiplicities = np.fromiter(map(len, adjacency), np.int64, count)
        starts = np.concatenate([[0], np.cumsum(multiplicities)])[starts]
        columns = np.repeat(columns, multiplicities)
    has_attributes = weight is not None and any(_values(adjacency))
    if not is_literal:
        weight = graph_weight(weight, _values(adjacency) if has_attributes else [{}][:count])
    if weight is None or not has_attributes:
        return Rows(starts, columns, np.ones(len(columns))), terms
    return Rows(starts, columns, _weights(G, adjacency, weight)), terms


def node_columns(G: Any) -> dict[Hashable, Iterable[Any]]:
    return record_columns(dict(enumerate(map(G._node.__getitem__, G))), len(G))


def _plain(mappings: Iterable[Any]) -> list[dict[Any, Any]]:
    """Real dictionaries let every loop over them run in C; views and other mappings do not."""
    found = list(mappings)
    return found if set(map(type, found)) <= {dict} else [dict(each.items()) for each in found]


def _values(mappings: list[dict[Any, Any]]) -> Iterable[Any]:
    return chain.from_iterable(map(dict.values, mappings))


def _weights(G: Any, edges: list[dict[Any, Any]], weight: Hashable) -> Floats:
    named = G.edges(data=weight, default=1.0)
    try:
        return as_floats(map(dict.get, _values(edges), repeat(weight), repeat(1.0)), named)
    except TypeError:
        # No weight is at fault: this graph class keeps attributes in another kind of mapping.
        return np.array([attributes.get(weight, 1.0) for attributes in _values(edges)], float)
