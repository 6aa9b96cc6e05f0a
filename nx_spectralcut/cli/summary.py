"""The figures that every command gives for a partition."""

from typing import Any

import numpy as np

import nx_spectralcut as spectralcut
from nx_spectralcut.cli.inputs import GraphFile
from nx_spectralcut.coarsening.objective import signed_modularity
from nx_spectralcut.graph.record import Array, Graph


def summarise(network: GraphFile, parts: Any) -> dict[str, Any]:
    G = network.graph
    return {
        "nodes": len(G),
        "edges": G.number_of_edges(),
        "k": len(parts),
        "sizes": sorted(map(len, parts), reverse=True),
        "modularity": _modularity(G.signed, np.array(network.labels(parts), np.uint32)),
        "mncut": None if G.matrix.negative else spectralcut.mncut(G, parts),
    }


def _modularity(graph: Graph, labels: Array) -> float | None:
    """NetworkX's, in which a self-loop has two ends. Negative weights count against a part."""
    k, loops = int(labels.max()) + 1, 2 * (graph.volumes - graph.degrees)
    owners = labels.take(graph.rows())

    def volumes(sign: int) -> Array:
        by_edges = np.bincount(owners, np.maximum(sign * graph.weights, 0), k)
        return by_edges + np.bincount(labels, np.maximum(sign * loops, 0), k)

    attraction, repulsion = volumes(1), volumes(-1)
    inside = graph.weights[owners == labels[graph.neighbours]].sum() + loops.sum()
    expected = signed_modularity(attraction, repulsion).within().sum()
    total = attraction.sum() + repulsion.sum()
    return float((inside - expected) / total) if total else None
