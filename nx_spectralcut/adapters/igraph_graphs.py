"""igraph's graphs. They arrive as objects, so igraph is loaded."""

from itertools import chain
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.converted import Edges, two_sides
from nx_spectralcut.adapters.terms import Terms
from nx_spectralcut.adapters.weights import check_weight_name, graph_weight
from nx_spectralcut.graph.record import Array
from nx_spectralcut.graph.validation import check_size


class ClusteringTerms(Terms):
    """Nodes are vertex indices, and a partition is a `VertexClustering`."""

    def __init__(self, G: Any, weight: str | None) -> None:
        super().__init__(range(G.vcount()))
        self.graph, self.weight = G, weight

    def vertex_names(self) -> list[Any] | None:
        return vertex_names(self.graph)

    def partition(self, labels: Array) -> Any:
        from igraph import VertexClustering

        if self.graph.vcount() != len(labels):
            raise nx.NetworkXError(
                "the graph's vertices changed after this SpectralGraph was made; make another"
            )
        options = {"weights": self.weight}
        return VertexClustering(self.graph, labels.tolist(), modularity_params=options)


def read(G: Any, weight: Any) -> Edges:
    check_weight_name(weight)
    check_size(G.vcount(), 2 * G.ecount())
    weight = graph_weight(weight, [_examples(G)] if G.ecount() else [])
    ends = np.fromiter(chain.from_iterable(G.get_edgelist()), np.int32, 2 * G.ecount())
    weights = np.ones(G.ecount()) if weight is None else G.es[weight]
    sides = two_sides(_first_attribute(G, "bipartite", "type") or ())
    return Edges(ClusteringTerms(G, weight), ends[::2], ends[1::2], weights, G.is_directed(), sides)


def vertex_names(G: Any) -> list[Any] | None:
    return _first_attribute(G, "name", "_nx_name")


def node_columns(G: Any) -> dict[str, Any]:
    return {name: G.vs[name] for name in G.vertex_attributes()}


def _first_attribute(G: Any, *names: str) -> list[Any] | None:
    return next((G.vs[name] for name in names if name in G.vertex_attributes()), None)


def _examples(G: Any) -> dict[str, Any]:
    """A value of each edge attribute. An edge on which it was never set has None."""
    examples = G.es[0].attributes()
    for name in [name for name, value in examples.items() if value is None]:
        examples[name] = next((value for value in G.es[name] if value is not None), None)
    return examples
