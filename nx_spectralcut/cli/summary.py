"""The figures that every command gives for a partition."""

from collections.abc import Sequence
from typing import Any

import networkx as nx
import numpy as np

import nx_spectralcut as spectralcut
from nx_spectralcut.adapters.partitions import to_labels
from nx_spectralcut.cli.inputs import GraphFile
from nx_spectralcut.coarsening.objective import signed_modularity
from nx_spectralcut.graph.record import Array, Floats, Graph


def summarise(network: GraphFile, parts: Any) -> dict[str, Any]:
    G, labels = network.graph, to_labels(parts, network.graph.terms)
    sizes = np.bincount(labels)
    return {
        "nodes": len(G),
        "edges": G.number_of_edges(),
        "k": len(sizes),
        "sizes": sorted(sizes.tolist(), reverse=True),
        "modularity": _modularity(G.signed, labels),
        "mncut": None if G.matrix.negative else spectralcut.mncut(G, parts),
    } | ({"source_weights": [round(share, 4) for share in G.shares]} if G.shares else {})


def balance(
    network: GraphFile, parts: Any, node_weights: Floats | None, shares: Sequence[float] | None
) -> dict[str, Any]:
    """METIS's two figures. The imbalance is the most by which a part is over its share."""
    labels, rows = to_labels(parts, network.graph.terms), network.graph.matrix.symmetric
    crosses = labels.repeat(np.diff(rows.starts)) != labels[rows.columns]
    weights = np.bincount(labels, node_weights)
    if shares is None:
        wanted = np.full(len(weights), 1 / len(weights))
    elif len(shares) != len(weights) or not all(0 < share < np.inf for share in shares):
        raise nx.NetworkXError(f"--shares takes {len(weights)} positive numbers, one for each part")
    else:
        wanted = np.array(shares) / max(sum(shares), 1)
    cut = float(rows.weights[crosses].sum() / 2)
    return {
        "edge_cut": int(cut) if cut.is_integer() and abs(cut) < 2**53 else cut,
        "imbalance": max(float((weights / wanted).max() / (weights.sum() or 1) - 1), 0.0),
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
