"""Several graphs on one numbering of all their nodes."""

from collections.abc import Hashable, Sequence

import numpy as np

from nx_spectralcut.adapters.terms import ArrayTerms, SeriesTerms, TableTerms, Terms
from nx_spectralcut.graph.record import Array


def united(terms: Sequence[Terms]) -> tuple[list[Hashable], list[Array]]:
    """All nodes in order of first appearance, and where each graph's are among them.

    Nodes are matched by name. A bare matrix as large as the first graph follows that one's order.
    """
    numbers: dict[Hashable, int] = {}
    places: list[Array] = []
    for own in terms:
        if (
            places
            and isinstance(own, ArrayTerms)
            and terms[0].is_ordered
            and len(own.nodes) == len(places[0])
        ):
            places.append(places[0])
        else:
            found = [numbers.setdefault(node, len(numbers)) for node in own.by_name.positions]
            places.append(np.array(found, np.int32))
    return list(numbers), places


def extended(terms: Terms, nodes: list[Hashable]) -> Terms:
    """Terms of the same kind for more `nodes`, or else those that answer in sets."""
    if len(nodes) == len(terms.nodes):
        return terms
    if isinstance(terms, TableTerms):
        return terms.with_nodes(nodes)
    if isinstance(terms, SeriesTerms):
        return type(terms)(Terms(nodes).to_index())
    if isinstance(terms, ArrayTerms) and nodes == list(range(len(nodes))):
        return ArrayTerms(len(nodes))
    return Terms(nodes)
