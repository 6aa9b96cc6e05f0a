"""`SpectralGraph`, through which every input reaches the numerical layers."""

import sys
from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters import matrices, networkx_graphs
from nx_spectralcut.adapters.terms import Terms
from nx_spectralcut.graph.record import Array, Floats, Graph
from nx_spectralcut.graph.validation import (
    InvalidWeight,
    Matrix,
    NegativeWeight,
    Rows,
    as_csr,
    build_from_edges,
    build_graph,
)

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class SpectralGraph:
    """An immutable snapshot of a graph, converted once, that keeps the eigenvectors it has needed.

    Every function takes one in place of `G`, and answers as it would for `G`. Use it for
    several calls on a large graph. Later edits to `G` do not reach it. Threads may share one,
    and it can be pickled.

    Parameters
    ----------
    G : NetworkX graph, graph-tool graph, SciPy sparse matrix or NumPy array
        A directed graph is read as ``A + A.T``, and parallel edges add up. Negative weights are
        kept, for the community functions; the others refuse them.
    weight : hashable, graph-tool property map or None
        The edge attribute that holds the weights. None gives every edge weight 1.

    Examples
    --------
    >>> import networkx as nx
    >>> from nx_spectralcut import SpectralGraph
    >>> S = SpectralGraph(nx.les_miserables_graph())
    >>> S
    <SpectralGraph with 77 nodes and 254 edges>
    >>> [len(nx.community.multiway_ncut(S, k)) for k in (3, 4, 5)]
    [3, 4, 5]
    """

    __networkx_backend__ = "spectralcut"

    # The face that the package's other layers use. It is no part of the documented API.
    matrix: Matrix
    signed: Graph  # A + A^T, rescaled. See `similarity`.
    sides: Array | None  # For a bipartite graph, whether each node is on the second side.
    terms: Terms
    weight: Any
    spectra: dict[Any, Any]

    def __init__(self, G: Any, *, weight: Any = "weight") -> None:
        vars(self).update(vars(as_snapshot(G, weight, copy=True)))

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a SpectralGraph is immutable")

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_rows" in state:  # Pickled by version 0.1.
            matrix = Matrix(state["_rows"], None, None)
            state = vars(_assemble(matrix, state["_graph"], state["_terms"], state["_weight"]))
        vars(self).update(state)

    @property
    def similarity(self) -> Graph:
        # The graph for cuts and eigenvectors, which mean nothing under negative weights.
        if self.matrix.negative:
            raise _with_names(NegativeWeight(*self.matrix.negative), self.terms)
        return self.signed

    def __len__(self) -> int:
        return self.signed.node_count

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.terms.nodes)

    def __contains__(self, node: object) -> bool:
        return isinstance(node, Hashable) and node in self.terms.positions

    def __repr__(self) -> str:
        return f"<SpectralGraph with {len(self):,} nodes and {self.number_of_edges():,} edges>"

    @property
    def nodes(self) -> Sequence[Hashable]:
        """The nodes, in the order of the matrix's rows."""
        nodes = self.terms.nodes
        return nodes if isinstance(nodes, range) else tuple(nodes)

    def number_of_nodes(self) -> int:
        """The number of nodes."""
        return len(self)

    def number_of_edges(self) -> int:
        """The number of pairs of nodes with a weight other than 0, self-loops included."""
        return len(self.matrix.symmetric.columns) - self.signed.entry_count // 2

    def is_directed(self) -> bool:
        """Always False."""
        return False

    def is_multigraph(self) -> bool:
        """Always False."""
        return False

    def to_scipy_sparse_array(self) -> "csr_array":
        """A copy of the symmetric similarity matrix."""
        return as_csr(self.matrix.symmetric, copy=True)

    def to_networkx(self) -> Any:
        """The same graph as a new ``nx.Graph``, with its weights in ``"weight"``."""
        from scipy.sparse import triu

        edges, name = triu(self.to_scipy_sparse_array()), self.terms.nodes.__getitem__
        ends = map(name, edges.row.tolist()), map(name, edges.col.tolist())
        G = nx.Graph()
        G.add_nodes_from(self)
        G.add_weighted_edges_from(zip(*ends, edges.data.tolist(), strict=True))
        return G


def as_snapshot(G: Any, weight: Any, *, copy: bool = False) -> SpectralGraph:
    """Convert any supported input. Without `copy`, the result may share a matrix's arrays."""
    if isinstance(G, SpectralGraph):
        # "weight" is every function's default, so it stands for the snapshot's own.
        if weight is not G.weight and not (isinstance(weight, str) and weight in _names(G)):
            raise nx.NetworkXError(
                f"this SpectralGraph was made with weight={G.weight!r}; "
                f"make another for weight={weight!r}"
            )
        return G
    if callable(weight) and not _is_graph_tool(G):
        raise nx.NetworkXError("weight must name an edge attribute or be None, not a function")
    if isinstance(G, nx.Graph):
        return snapshot_from_rows(
            *networkx_graphs.convert(G, weight), weight, directed=G.is_directed()
        )
    if _is_graph_tool(G):
        from nx_spectralcut.adapters import graph_tool_graphs

        return snapshot_from_edges(*graph_tool_graphs.convert(G, weight), weight=weight)
    rows, terms = matrices.convert(G)
    if copy:
        rows = Rows(*(np.array(values) for values in rows))
    snapshot = snapshot_from_rows(rows, terms, weight)
    if weight is None:
        rows = snapshot.matrix.symmetric
        return snapshot_from_rows(rows._replace(weights=np.ones(len(rows.columns))), terms, weight)
    return snapshot


def snapshot_from_edges(
    terms: Terms,
    sources: Array,
    targets: Array,
    weights: Floats,
    directed: bool,
    *,
    weight: Any = "weight",
    sides: Array | None = None,
) -> SpectralGraph:
    """A snapshot of edges that are each given once, as positions in ``terms.nodes``."""
    try:
        built = build_from_edges(len(terms.nodes), sources, targets, weights, directed=directed)
    except InvalidWeight as error:
        raise _with_names(error, terms) from None
    return _assemble(*built, terms, weight, sides)


def snapshot_from_rows(
    rows: Rows, terms: Terms, weight: Any, *, directed: bool = False, sides: Array | None = None
) -> SpectralGraph:
    try:
        built = build_graph(rows, directed=directed)
    except InvalidWeight as error:
        raise _with_names(error, terms) from None
    return _assemble(*built, terms, weight, sides)


def _assemble(
    matrix: Matrix, graph: Graph, terms: Terms, weight: Any, sides: Array | None = None
) -> SpectralGraph:
    snapshot = object.__new__(SpectralGraph)
    vars(snapshot).update(
        matrix=matrix, signed=graph, sides=sides, terms=terms, weight=weight, spectra={}
    )
    return snapshot


def _with_names(error: InvalidWeight, terms: Terms) -> InvalidWeight:
    source, target, weight = error.args
    return type(error)(terms.nodes[source], terms.nodes[target], weight)


def _names(snapshot: SpectralGraph) -> tuple[str, ...]:
    own = snapshot.weight
    return ("weight", own) if isinstance(own, str) else ("weight",)


def _is_graph_tool(G: Any) -> bool:
    graph_tool = sys.modules.get("graph_tool")
    return graph_tool is not None and isinstance(G, graph_tool.Graph)
