"""`SpectralGraph`, through which every input reaches the numerical layers."""

from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters import matrices
from nx_spectralcut.adapters.converted import Adjacency, Edges
from nx_spectralcut.adapters.inputs import adapter
from nx_spectralcut.adapters.terms import Terms
from nx_spectralcut.adapters.weights import DEFAULT_WEIGHT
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
    G : graph, matrix, table or AnnData
        A NetworkX, graph-tool or igraph graph; a square SciPy, NumPy or pandas matrix; a pandas,
        Polars or Arrow table of edges; or an AnnData with ``obsp["connectivities"]``. A directed
        graph is read as ``A + A.T``, and parallel edges add up. Negative weights are kept, for
        the community functions; the others refuse them.
    weight : hashable, graph-tool property map or None
        The edge attribute, column or ``obsp`` key that holds the weights. None gives every edge
        weight 1. The default also finds ``weights`` or ``value``, in any letter case. Any other
        name must be on at least one edge.

    Attributes
    ----------
    shares
        For the result of `fuse`, each source's share of the weight. Otherwise None.

    See Also
    --------
    SpectralGraph.from_edges, SpectralGraph.from_biadjacency

    Notes
    -----
    A graph is bipartite if the node attribute ``bipartite``, or igraph's ``type``, puts
    every node on one of two sides, and every edge joins the two.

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
    shares: Any = None

    def __init__(self, G: Any, *, weight: Any = "weight") -> None:
        vars(self).update(vars(as_snapshot(G, weight, copy=True)))

    @staticmethod
    def from_edges(
        table: Any,
        source: Hashable = "source",
        target: Hashable = "target",
        weight: Hashable | None = "weight",
        bipartite: bool | None = None,
    ) -> "SpectralGraph":
        """A snapshot of a table that has a row for each edge.

        Its partitions are pandas Series of labels, indexed by node, or Polars or Arrow tables of
        ``node`` and ``community``. Rows that repeat a pair of nodes, in either order, add up.

        Parameters
        ----------
        table : pandas, Polars or Arrow table
            The edges. Its columns are chosen as `read_graph` chooses a file's.
        source, target : hashable
            The columns that hold each edge's two nodes.
        weight : hashable or None
            The column that holds the weights. If the default finds none, but other columns hold
            numbers, you are asked to name one or to pass None.
        bipartite : bool, optional
            Whether the two columns hold different kinds of thing, such as users and items. It is
            needed if columns of unlike names share numbers.

        Notes
        -----
        Nodes are in order of first appearance; if `bipartite`, all sources come first. If a name
        is then on both sides, as with user 1 and item 1, every node is a pair of its column's
        name and its own, so that ``labels["user"]`` holds the users' labels.

        Examples
        --------
        >>> import pandas as pd
        >>> from nx_spectralcut import SpectralGraph, multiway_ncut
        >>> calls = pd.DataFrame({"from": list("abc"), "to": list("bcd"), "minutes": [9, 1, 7]})
        >>> S = SpectralGraph.from_edges(calls, "from", "to", weight="minutes")
        >>> multiway_ncut(S, 2).to_dict()
        {'a': 0, 'b': 0, 'c': 1, 'd': 1}
        """
        from nx_spectralcut.adapters import edge_tables

        return _snapshot_of(edge_tables.read(table, weight, (source, target), bipartite), weight)

    @staticmethod
    def from_biadjacency(B: Any) -> "SpectralGraph":
        """A snapshot of the bipartite graph that joins the rows of a matrix to its columns.

        Parameters
        ----------
        B : SciPy sparse matrix, NumPy array or pandas DataFrame
            Of any shape. ``B[i, j]`` is the weight between row i and column j, or 0 for no edge.

        Notes
        -----
        The nodes are the rows, then the columns. A partition is one array of labels in that
        order, or a Series for a DataFrame. If a label is on both of its axes, every node is a
        pair such as ``("row", 1)`` or ``("column", 1)``.

        Examples
        --------
        >>> import numpy as np
        >>> from nx_spectralcut import SpectralGraph, multiway_ncut
        >>> B = np.array([[5, 4, 0], [0, 1, 5]])
        >>> rows, columns = np.split(multiway_ncut(SpectralGraph.from_biadjacency(B), 2), [len(B)])
        >>> rows.tolist(), columns.tolist()
        ([0, 1], [0, 0, 1])
        """
        return _snapshot_of(matrices.read_biadjacency(B), DEFAULT_WEIGHT)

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
        """The same graph as a new ``nx.Graph``.

        Its weights are in ``"weight"``, and also under the name that the snapshot was made with.
        A bipartite graph's sides are in the node attribute ``"bipartite"``.
        """
        from scipy.sparse import triu

        edges, name = triu(self.to_scipy_sparse_array()), self.terms.nodes.__getitem__
        ends = map(name, edges.row.tolist()), map(name, edges.col.tolist())
        G = nx.Graph()
        G.add_nodes_from(self.terms.positions)
        if self.sides is not None:
            marks = zip(self, self.sides.astype(int).tolist(), strict=True)
            nx.set_node_attributes(G, dict(marks), "bipartite")
        attributes = map(partial(dict.fromkeys, _weight_names(self)), edges.data.tolist())
        G.add_edges_from(zip(*ends, attributes, strict=True))
        return G


def as_snapshot(G: Any, weight: Any, *, copy: bool = False) -> SpectralGraph:
    """Convert any supported input. Without `copy`, the result may share a matrix's arrays."""
    if isinstance(G, SpectralGraph):
        is_own = isinstance(weight, Hashable) and weight in _weight_names(G)
        if weight is not G.weight and not is_own:
            raise nx.NetworkXError(
                f"this SpectralGraph was made with weight={G.weight!r}; "
                f"make another for weight={weight!r}"
            )
        return G
    return _snapshot_of(adapter(G).read(G, weight), weight, copy)


def _snapshot_of(found: Edges | Adjacency, weight: Any, copy: bool = False) -> SpectralGraph:
    is_matrix = isinstance(found, Adjacency) and found.is_matrix
    try:
        if isinstance(found, Edges):
            edges = found.sources, found.targets, found.weights
            built = build_from_edges(len(found.terms.nodes), *edges, directed=found.directed)
        else:
            rows = Rows(*map(np.array, found.rows)) if copy and is_matrix else found.rows
            built = build_graph(rows, directed=found.directed)
    except InvalidWeight as error:
        raise _with_names(error, found.terms) from None
    snapshot = _assemble(*built, found.terms, weight, found.sides)
    if weight is None and is_matrix:
        return with_weights(snapshot, np.ones(len(snapshot.matrix.symmetric.columns)))
    return snapshot


def with_weights(snapshot: SpectralGraph, weights: Floats) -> SpectralGraph:
    """The undirected snapshot that has other `weights` in its symmetric matrix."""
    rows = snapshot.matrix.symmetric._replace(weights=weights)
    return snapshot_from_rows(rows, snapshot.terms, snapshot.weight, sides=snapshot.sides)


def with_shares(snapshot: SpectralGraph, shares: Any) -> SpectralGraph:
    """The same graph, as one that was fused from sources with these `shares`."""
    fused = object.__new__(SpectralGraph)
    vars(fused).update(vars(snapshot), shares=shares)
    return fused


def without_negative_edges(snapshot: SpectralGraph) -> SpectralGraph:
    """The edges that hold nodes together."""
    if not snapshot.matrix.negative:
        return snapshot
    return with_weights(snapshot, np.maximum(snapshot.matrix.symmetric.weights, 0.0))


def snapshot_from_edges(
    terms: Terms,
    sources: Array,
    targets: Array,
    weights: Any,
    directed: bool,
    *,
    weight: Any = "weight",
    sides: Array | None = None,
) -> SpectralGraph:
    """A snapshot of edges that are each given once, as positions in ``terms.nodes``.

    `weights` is an array of floats, or any sequence of numbers.
    """
    return _snapshot_of(Edges(terms, sources, targets, weights, directed, sides), weight)


def snapshot_from_rows(
    rows: Rows, terms: Terms, weight: Any, *, directed: bool = False, sides: Array | None = None
) -> SpectralGraph:
    return _snapshot_of(Adjacency(terms, rows, directed, sides, is_matrix=False), weight)


def _assemble(
    matrix: Matrix, graph: Graph, terms: Terms, weight: Any, sides: Array | None = None
) -> SpectralGraph:
    if sides is not None and not _every_edge_crosses(matrix.symmetric, sides):
        sides = None
    snapshot = object.__new__(SpectralGraph)
    vars(snapshot).update(
        matrix=matrix, signed=graph, sides=sides, terms=terms, weight=weight, spectra={}
    )
    return snapshot


def _with_names(error: InvalidWeight, terms: Terms) -> InvalidWeight:
    source, target, weight = error.args
    return type(error)(terms.nodes[source], terms.nodes[target], weight)


def _every_edge_crosses(rows: Rows, sides: Array) -> bool:
    return bool((sides.take(rows.columns) != sides.repeat(np.diff(rows.starts))).all())


def _weight_names(snapshot: SpectralGraph) -> list[Hashable]:
    """The names of a snapshot's weights. Every function's default stands for its own."""
    own = snapshot.weight
    is_name = own is not None and not hasattr(own, "key_type")  # As a property map has.
    return [DEFAULT_WEIGHT, own] if is_name else [DEFAULT_WEIGHT]
