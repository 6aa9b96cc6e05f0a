"""igraph's graphs. They arrive as objects, so igraph is loaded."""

from itertools import chain
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.terms import Terms
from nx_spectralcut.adapters.weights import DEFAULT_WEIGHT, unknown_weight
from nx_spectralcut.graph.record import Array
from nx_spectralcut.graph.validation import check_size


class ClusteringTerms(Terms):
    """Nodes are vertex indices, and a partition is a `VertexClustering`."""

    def __init__(self, G: Any, weight: str | None) -> None:
        super().__init__(range(G.vcount()))
        self.graph, self.weight = G, weight

    def partition(self, labels: Array) -> Any:
        from igraph import VertexClustering

        if self.graph.vcount() != len(labels):
            raise nx.NetworkXError(
                "the graph's vertices changed after this SpectralGraph was made; make another"
            )
        options = {"weights": self.weight}
        return VertexClustering(self.graph, labels.tolist(), modularity_params=options)


def convert(G: Any, weight: Any) -> tuple[Terms, Array, Array, Any, bool]:
    """`G`'s terms, the positions of each edge's two ends, its weight, and whether it is an arc."""
    check_size(G.vcount(), 2 * G.ecount())
    if weight not in G.edge_attributes():
        if weight not in (None, DEFAULT_WEIGHT) and G.ecount():
            raise unknown_weight(weight, G.edge_attributes())
        weight = None
    ends = np.fromiter(chain.from_iterable(G.get_edgelist()), np.int32, 2 * G.ecount())
    weights = np.ones(G.ecount()) if weight is None else G.es[weight]
    return ClusteringTerms(G, weight), ends[::2], ends[1::2], weights, G.is_directed()


def side_marks(G: Any) -> list[Any] | None:
    """The attribute in which igraph keeps a bipartite graph's sides."""
    return G.vs["type"] if "type" in G.vertex_attributes() else None


def node_columns(G: Any) -> dict[str, Any]:
    return {name: G.vs[name] for name in G.vertex_attributes()}
