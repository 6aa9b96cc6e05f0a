"""NetworkX's cut and partition scores, with NetworkX's signatures, conventions and errors."""

from collections.abc import Hashable, Iterable
from operator import mul
from typing import Any

import networkx as nx
from networkx.algorithms.community.quality import NotAPartition

from nx_spectralcut.backend.totals import AdjacencyTotals, Totals

Nodes = Iterable[Hashable]


def cut_size(G: Any, S: Nodes, T: Nodes | None = None, weight: Hashable | None = None) -> Any:
    totals = _totals_of(G, weight)
    sources = set(totals.known(S))
    if T is not None:
        return _cut(G, totals, sources, set(totals.known(T)))
    arriving = _totals_of(G.reverse(copy=False), weight).leaving(sources) if G.is_directed() else 0
    return totals.leaving(sources) + arriving


def volume(G: Any, S: Nodes | None, weight: Hashable | None = None) -> Any:
    totals = _totals_of(G, weight)
    return totals.volumes([list(G) if S is None else _several(G, totals, S)])[0]


def normalized_cut_size(
    G: Any, S: Nodes, T: Nodes | None = None, weight: Hashable | None = None
) -> Any:
    cut, first, second = _cut_and_volumes(G, S, T, weight)
    return cut * (1 / first + 1 / second)


def conductance(G: Any, S: Nodes, T: Nodes | None = None, weight: Hashable | None = None) -> Any:
    cut, first, second = _cut_and_volumes(G, S, T, weight)
    return cut / min(first, second)


def is_partition(G: Any, communities: Iterable[Any]) -> bool:
    communities = list(communities)
    if sum(map(len, communities)) != len(G):
        return False
    try:
        return set().union(*communities).issuperset(G)
    except TypeError:  # Something unhashable, which is no node.
        return False


def modularity(
    G: Any, communities: Iterable[Any], weight: Hashable | None = "weight", resolution: float = 1
) -> Any:
    communities = list(communities)
    if not is_partition(G, communities):
        raise NotAPartition(G, communities)
    groups, totals = list(map(set, communities)), _totals_of(G, weight)
    outgoing = incoming = totals.volumes(groups)
    if not (total := sum(outgoing)):
        # NetworkX divides by zero here before version 3.7, and returns 0 from then on.
        return nx.community.modularity(nx.empty_graph(1), [{0}], backend="networkx")
    inside = totals.inside(groups)
    if G.is_directed():
        incoming = _totals_of(G.reverse(copy=False), weight).volumes(groups)
    else:
        inside *= 2
    return inside / total - resolution * sum(map(mul, outgoing, incoming)) / total**2


def partition_quality(G: Any, partition: Iterable[Any]) -> tuple[float, float]:
    """NetworkX has called `is_partition` before it dispatches."""
    groups, totals = list(map(set, partition)), _totals_of(G, "weight").unweighted()
    ends_per_edge = 1 if G.is_directed() else 2
    edges, inside = sum(totals.volumes(groups)) / ends_per_edge, totals.inside(groups)
    if G.is_multigraph():
        return inside / edges, -1.0
    pairs = len(G) * (len(G) - 1) // ends_per_edge
    separated_pairs = (len(G) ** 2 - sum(len(group) ** 2 for group in groups)) // ends_per_edge
    return inside / edges, (inside + separated_pairs - (edges - inside)) / pairs


def _totals_of(G: Any, weight: Hashable | None) -> Totals:
    """The totals of a NetworkX graph or a `SpectralGraph`."""
    if isinstance(G, nx.Graph):
        return AdjacencyTotals(G, weight)
    # Imported here, so that scoring a NetworkX graph never waits for NumPy and numba to load.
    from nx_spectralcut.adapters.snapshot import as_snapshot
    from nx_spectralcut.backend.snapshot_totals import SnapshotTotals

    snapshot = as_snapshot(G, weight)
    return SnapshotTotals(snapshot.matrix.symmetric, snapshot.terms)


def _several(G: Any, totals: Totals, nodes: Nodes) -> list[Hashable]:
    # A node that is a tuple or a string would otherwise pass for a set of unknown nodes.
    if nodes in G:
        raise TypeError(f"expected a collection of nodes, not the single node {nodes!r}")
    return totals.known(nodes)


def _cut_and_volumes(G: Any, S: Nodes, T: Nodes | None, weight: Hashable | None) -> list[Any]:
    totals = _totals_of(G, weight)
    first = _several(G, totals, S)
    second = set(G).difference(first) if T is None else _several(G, totals, T)
    return [_cut(G, totals, set(first), set(second)), *totals.volumes([first, second])]


def _cut(G: Any, totals: Totals, first: set[Hashable], second: set[Hashable]) -> Any:
    """The weight between two sets, counted as `nx.edge_boundary` does where they overlap."""
    shared = first & second
    if G.is_directed():
        forward = totals.between(first - shared, second)
        backward = totals.between(second - shared, first)
        return forward + backward + (2 * totals.between(shared, first | second) if shared else 0)
    smaller, larger = sorted((first, second), key=len)
    if not shared:
        return totals.between(smaller, larger)
    across = totals.between(smaller - shared, larger) + totals.between(shared, larger - shared)
    return across + totals.inside([shared])
