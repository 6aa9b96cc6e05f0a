"""NetworkX graphs and views, of all four classes."""

from array import array
from collections.abc import Hashable, Iterable
from itertools import chain, repeat
from operator import methodcaller
from typing import Any

import numpy as np

from nx_spectralcut.adapters.terms import Terms
from nx_spectralcut.graph.record import Floats
from nx_spectralcut.graph.validation import InvalidWeight, Rows


def convert(G: Any, weight: Hashable | None) -> tuple[Rows, Terms]:
    """The rows of `G`'s adjacency matrix, with an entry for each parallel edge."""
    terms = Terms(list(G))
    # The raw dictionaries let every loop below run in C; the public views do not.
    adjacency = list(map(G._adj.__getitem__, terms.nodes))
    if not set(map(type, adjacency)) <= {dict}:
        adjacency = [dict(neighbours.items()) for neighbours in adjacency]
    starts = np.zeros(len(adjacency) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, adjacency), np.int64, len(adjacency)), out=starts[1:])
    columns = terms.locate(chain.from_iterable(adjacency), int(starts[-1]))
    attributes: Iterable[Any] = chain.from_iterable(map(dict.values, adjacency))
    if G.is_multigraph():
        bundles = list(attributes)
        multiplicities = np.fromiter(map(len, bundles), np.int64, len(bundles))
        starts = np.concatenate([[0], np.cumsum(multiplicities)])[starts]
        columns = np.repeat(columns, multiplicities)
        attributes = chain.from_iterable(map(methodcaller("values"), bundles))
    weights = np.ones(len(columns)) if weight is None else _weights(G, list(attributes), weight)
    return Rows(starts, columns, weights), terms


def _weights(G: Any, attributes: list[Any], weight: Hashable) -> Floats:
    if not any(attributes):
        return np.ones(len(attributes))
    try:
        values = list(map(dict.get, attributes, repeat(weight), repeat(1.0)))
    except TypeError:  # A graph class that keeps attributes in another kind of mapping.
        values = [mapping.get(weight, 1.0) for mapping in attributes]
    try:
        # Unlike NumPy, array refuses None and text such as "3".
        return np.frombuffer(array("d", values))
    except (TypeError, OverflowError):
        for source, target, value in G.edges(data=weight, default=1.0):
            try:
                array("d", [value])
            except (TypeError, OverflowError):
                raise InvalidWeight(source, target, value) from None
        raise
