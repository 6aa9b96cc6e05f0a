"""graph-tool graphs and views. They arrive as objects, so graph-tool is never imported here."""

from array import array
from collections.abc import Hashable, Iterable
from operator import index
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.converted import Edges, two_sides
from nx_spectralcut.adapters.terms import Terms
from nx_spectralcut.adapters.weights import graph_weight
from nx_spectralcut.graph.record import Array

# The position, and the label, of a vertex that a filter hides.
_HIDDEN = -1


class VertexTerms(Terms):
    """Nodes are vertex indices, and a partition is a vertex property map."""

    def __init__(self, G: Any) -> None:
        self.graph = G
        self.vertices = G.get_vertices().astype(np.int64, copy=False)
        self.position_of = np.full(G.num_vertices(ignore_filter=True), _HIDDEN, np.int32)
        self.position_of[self.vertices] = np.arange(len(self.vertices))
        self.is_filtered = len(self.vertices) < len(self.position_of)
        # Both yield Python integers without storing one for each vertex.
        super().__init__(
            array("q", self.vertices.tobytes()) if self.is_filtered else range(len(self.vertices))
        )

    def locate(self, nodes: Iterable[Hashable], count: int) -> Array:
        vertices = nodes if isinstance(nodes, np.ndarray) else np.array(list(map(_index, nodes)))
        known = (vertices >= 0) & (vertices < len(self.position_of))
        positions = np.full(count, _HIDDEN, np.int32)
        positions[known] = self.position_of[vertices[known].astype(np.intp)]
        if (positions == _HIDDEN).any():
            raise KeyError(int(vertices[positions.argmin()]))
        return positions

    def vertex_names(self) -> list[Any] | None:
        return vertex_names(self.graph)

    def shows(self, vertices: Array) -> Array:
        """False for each of `vertices` that is in the underlying graph, but filtered out."""
        return ~np.isin(vertices, np.flatnonzero(self.position_of == _HIDDEN))

    def partition(self, labels: Array) -> Any:
        parts = self.graph.new_vertex_property("int32_t")
        if len(parts.a) < len(self.position_of):
            raise nx.NetworkXError(
                "vertices were removed from the graph after this SpectralGraph was made, "
                "which renumbers them; make another"
            )
        parts.a[:] = _HIDDEN
        parts.a[self.vertices] = labels
        # A map refers to its graph weakly, and would lose the filter of a view passed inline.
        parts._graph_kept_alive = self.graph
        return parts


def read(G: Any, weight: Any) -> Edges:
    terms = VertexTerms(G)
    values = _weights_by_edge_index(G, weight)
    # Asking for the weights themselves would turn the vertex indices into floats too.
    edges = G.get_edges([] if values is None else [G.edge_index])
    weights = np.ones(len(edges)) if values is None else values[edges[:, 2]]
    sources, targets = (
        terms.position_of[ends] if terms.is_filtered else ends.astype(np.int32)
        for ends in edges.T[:2]
    )
    weights, sides = weights.astype(np.float64, copy=False), two_sides(G.vp.get("bipartite", ()))
    return Edges(terms, sources, targets, weights, G.is_directed(), sides)


def vertex_names(G: Any) -> list[Any] | None:
    return list(G.vp["name"]) if "name" in G.vp else None


def node_columns(G: Any) -> dict[str, Any]:
    return dict(G.vertex_properties.items())


def _weights_by_edge_index(G: Any, weight: Any) -> Array | None:
    if isinstance(weight, str):
        examples = {
            name: None if values.a is None or values.value_type() == "bool" else 0
            for name, values in G.edge_properties.items()
        }
        name = graph_weight(weight, [examples])
        weight = None if name is None else G.edge_properties[name]
    if weight is None:
        return None
    if not hasattr(weight, "key_type") or weight.key_type() != "e":
        raise nx.NetworkXError(
            f"weight must be an edge property map, its name or None, not {type(weight).__name__}"
        )
    if (owner := weight.get_graph()) is None or owner.base is not G.base:
        raise nx.NetworkXError("the weight property map belongs to another graph")
    if weight.a is None:
        raise nx.NetworkXError(
            f"weights must be stored numbers, not a property map of type {weight.value_type()!r}"
        )
    return np.asarray(weight.a)


def _index(node: Any) -> int:
    # A Vertex converts to its index, and so would text and floats, which are no vertices.
    return int(node) if hasattr(node, "out_edges") else index(node)
