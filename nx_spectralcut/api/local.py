"""The community around given nodes."""

from operator import index
from typing import Any
from weakref import WeakKeyDictionary

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.graph_tool_graphs import VertexTerms
from nx_spectralcut.adapters.snapshot import SpectralGraph, as_snapshot, without_negative_edges
from nx_spectralcut.adapters.terms import ArrayTerms, Terms
from nx_spectralcut.api.dispatch import dispatchable
from nx_spectralcut.communities.local import grow_community
from nx_spectralcut.graph.record import INDEX, Graph, Indices
from nx_spectralcut.graph.thinning import thinned
from nx_spectralcut.runtime.seeds import as_integer

# Dropping negative edges and thinning read the whole graph, so they are done once a snapshot.
_positive_graphs: WeakKeyDictionary[SpectralGraph, Graph] = WeakKeyDictionary()


@dispatchable
def local_community(G: Any, sources: Any, *, weight: Any = "weight", seed: Any = 0) -> Any:
    r"""Find the community around some nodes, without dividing the rest of the graph.

    A set :math:`S` grows from the sources, always by the node that its members pull on hardest.
    The answer is the first set on the way whose conductance

    .. math:: \phi(S) = \frac{\operatorname{cut}(S)}{\operatorname{vol}(S)}

    is not clearly bettered while the set grows to a few times its edges [1]_. Twigs are easy
    to cut off, so a set with few cycles is penalised. Each weight is first multiplied by the
    overlap of its two ends' neighbourhoods [2]_, since an edge inside a community closes more
    triangles than one that leaves it. Nodes that have no neighbour outside the set then join it.

    Parameters
    ----------
    G : graph
        Any kind that `SpectralGraph` takes. A directed graph is treated as ``A + A.T``.
        Self-loops and negative edges are ignored.
    sources : node or iterable of nodes
        For a matrix, row numbers. A value that is itself a node, such as a tuple, is one source.
    weight : hashable or None
        The edge attribute that holds the weights. A missing weight is 1.
    seed : int, random generator or None
        Picks the neighbours that are compared, at nodes that have many. The same input and seed
        give the same answer.

    Returns
    -------
    set or numpy.ndarray
        The community's nodes, or for a matrix their ascending row numbers. It holds the sources,
        and each of its nodes has a path to a source inside it.

    Raises
    ------
    NetworkXError
        If there is no source, or one is no node of `G`.

    See Also
    --------
    spectral_communities : Every node's community.

    Notes
    -----
    On a `SpectralGraph` the time depends on the number of edges at the answer's nodes, not on the
    size of the graph. Any other input is converted whole on each call.

    Where no set stands out, as in a clique or a random graph, the answer is the sources' whole
    component. On a mesh it is a patch around them.

    References
    ----------
    .. [1] J. Yang and J. Leskovec, "Defining and evaluating network communities based on
       ground-truth", IEEE International Conference on Data Mining, 2012.
    .. [2] J. Huang, H. Sun, Y. Liu, Q. Song and T. Weninger, "Towards online multiresolution
       community detection in large-scale networks", PLoS ONE 6(8), e23829, 2011.

    Examples
    --------
    >>> import networkx as nx
    >>> from nx_spectralcut import local_community
    >>> G = nx.ring_of_cliques(30, 5)
    >>> sorted(local_community(G, [7]))
    [5, 6, 7, 8, 9]
    >>> local_community(nx.to_scipy_sparse_array(G), [7, 22])
    array([ 5,  6,  7,  8,  9, 20, 21, 22, 23, 24])
    """
    snapshot = as_snapshot(G, weight)
    terms = snapshot.terms
    members = grow_community(_positive(snapshot), _read_sources(sources, terms), as_integer(seed))
    if isinstance(terms, ArrayTerms):
        return members.astype(np.int64)
    return set(map(terms.nodes.__getitem__, members.tolist()))


def _positive(snapshot: SpectralGraph) -> Graph:
    if not snapshot.matrix.negative and 2 * snapshot.signed.entry_count <= len(snapshot) ** 2:
        return snapshot.signed
    if snapshot not in _positive_graphs:
        _positive_graphs[snapshot] = thinned(without_negative_edges(snapshot).signed)
    return _positive_graphs[snapshot]


def _read_sources(sources: Any, terms: Terms) -> Indices:
    """Their distinct positions, in an order that does not depend on how a set iterates."""
    if (position := _position(sources, terms)) is not None:
        return np.array([position], INDEX)
    is_several = np.iterable(sources) and not isinstance(sources, str | bytes)
    positions = set()
    for node in sources if is_several else [sources]:
        if (position := _position(node, terms)) is None:
            raise nx.NetworkXError(f"the source {node!r} is not a node of the graph")
        positions.add(position)
    if not positions:
        raise nx.NetworkXError("sources is empty; give at least one node")
    return np.array(sorted(positions), INDEX)


def _position(node: Any, terms: Terms) -> int | None:
    try:
        # A mask would otherwise pass for the nodes 0 and 1.
        if isinstance(node, bool | np.bool_):
            position = terms.positions[node]
            return position if isinstance(terms.nodes[position], bool | np.bool_) else None
        # Numbered nodes need no dictionary of them all.
        if isinstance(terms.nodes, range) and not isinstance(terms, VertexTerms):
            return terms.nodes.index(index(node))
        return int(terms.locate([node], 1)[0])
    except (KeyError, TypeError, ValueError):
        return None
