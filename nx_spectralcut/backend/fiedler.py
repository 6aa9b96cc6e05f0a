"""NetworkX's Fiedler vector functions, with NetworkX's signatures, conventions and errors.

Those conventions differ from this package's: a weight counts by its absolute value, self-loops
are dropped, and the Laplacian is not normalized unless asked.
"""

from collections.abc import Hashable
from itertools import compress
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters import networkx_graphs
from nx_spectralcut.adapters.snapshot import (
    SpectralGraph,
    as_snapshot,
    snapshot_from_rows,
    with_weights,
)
from nx_spectralcut.api.arguments import solving
from nx_spectralcut.graph.components import connected_components, split_components
from nx_spectralcut.graph.record import Floats, Graph
from nx_spectralcut.runtime.seeds import as_generator
from nx_spectralcut.spectrum.eigenpairs import lowest_eigenpairs

_METHODS = ("tracemin", "tracemin_pcg", "tracemin_lu", "lanczos", "lobpcg")


def algebraic_connectivity(
    G: Any,
    weight: Hashable | None = "weight",
    normalized: bool = False,
    tol: float = 1e-8,
    method: str = "tracemin_pcg",
    seed: Any = None,
) -> float:
    snapshot, graph = _read(G, weight, method, at_least_two=True)
    if connected_components(graph)[0] > 1:
        return 0.0
    value, _ = _fiedler_pair(graph, normalized, tol, as_generator(seed))
    return value if normalized else value * _weight_unit(snapshot)


def fiedler_vector(
    G: Any,
    weight: Hashable | None = "weight",
    normalized: bool = False,
    tol: float = 1e-8,
    method: str = "tracemin_pcg",
    seed: Any = None,
) -> Floats:
    _, graph = _read(G, weight, method, at_least_two=True)
    if connected_components(graph)[0] > 1:
        raise nx.NetworkXError("graph is not connected.")
    if graph.node_count == 2:
        return np.array([1.0, -1.0])
    return _fiedler_pair(graph, normalized, tol**2, as_generator(seed))[1]


def spectral_bisection(
    G: Any,
    weight: Hashable | None = "weight",
    normalized: bool = False,
    tol: float = 1e-8,
    method: str = "tracemin_pcg",
    seed: Any = None,
) -> tuple[set[Hashable], set[Hashable]]:
    if G.is_directed():
        raise nx.NetworkXNotImplemented("not implemented for directed type")
    # NetworkX does this before it dispatches `fiedler_vector`, and the two must agree.
    seed = nx.utils.create_random_state(seed)
    is_negative = fiedler_vector(G, weight, normalized, tol, method, seed) < 0
    return set(compress(G, is_negative.tolist())), set(compress(G, (~is_negative).tolist()))


def spectral_ordering(
    G: Any,
    weight: Hashable | None = "weight",
    normalized: bool = False,
    tol: float = 1e-8,
    method: str = "tracemin_pcg",
    seed: Any = None,
) -> list[Hashable]:
    if len(G) == 0:
        raise nx.NetworkXError("graph is empty.")
    snapshot, graph = _read(G, weight, method, at_least_two=False)
    rng, entries = as_generator(seed), np.zeros(graph.node_count)
    for nodes, component in split_components(graph):
        if len(nodes) <= 2:
            break  # The rest are no larger.
        entries[nodes] = _fiedler_pair(component, normalized, tol**2, rng)[1]
    order = np.lexsort((entries, connected_components(graph)[1]))
    return list(map(snapshot.terms.nodes.__getitem__, order.tolist()))


def _read(
    G: Any, weight: Hashable | None, method: str, *, at_least_two: bool
) -> tuple[SpectralGraph, Graph]:
    """A snapshot with absolute weights, and its graph without self-loops."""
    if at_least_two and len(G) < 2:
        raise nx.NetworkXError("graph has less than two nodes.")
    if method not in _METHODS:
        raise nx.NetworkXError(f"unknown method {method!r}.")
    if isinstance(G, SpectralGraph):
        snapshot = as_snapshot(G, weight)
        if snapshot.matrix.negative:
            snapshot = with_weights(snapshot, np.abs(snapshot.matrix.symmetric.weights))
    else:
        rows, terms = networkx_graphs.convert(G, weight)
        rows = rows._replace(weights=np.abs(rows.weights))
        snapshot = snapshot_from_rows(rows, terms, weight, directed=G.is_directed())
    return snapshot, snapshot.similarity._replace(volumes=snapshot.similarity.degrees)


def _fiedler_pair(
    graph: Graph, normalized: bool, tolerance: float, rng: np.random.Generator
) -> tuple[float, Floats]:
    """A connected graph's second eigenvalue, to a relative `tolerance`, and its unit vector.

    The vector's error is about the square root of the eigenvalue's.
    """
    masses = graph.volumes if normalized else np.ones(graph.node_count)
    with solving("Fiedler vector", progress=False):
        pairs = lowest_eigenpairs(graph, 2, rng=rng, tolerance=tolerance, masses=masses)
    vector = pairs.vectors[:, 1] * np.sqrt(masses)
    # NetworkX's default method also makes the first entry negative.
    return float(pairs.values[1]), -vector if vector[0] > 0 else vector


def _weight_unit(snapshot: SpectralGraph) -> float:
    """The user's weight for a weight of 1 in the rescaled graph."""
    starts, columns, weights = snapshot.matrix.symmetric
    # The first node has a neighbour, and both forms list its neighbours in the same order.
    first_edge = int(columns[starts[0]] == 0)
    return float(weights[first_edge] / snapshot.similarity.weights[0])
