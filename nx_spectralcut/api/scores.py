"""Scores of a partition, and the spectral bound on the best one."""

import math
from numbers import Real
from typing import Any

import networkx as nx

from nx_spectralcut.adapters.partitions import to_label_pair, to_labels
from nx_spectralcut.adapters.snapshot import SpectralGraph, as_snapshot
from nx_spectralcut.api.arguments import check_k, solving
from nx_spectralcut.api.dispatch import dispatchable
from nx_spectralcut.api.spectra import remembered_eigenpairs
from nx_spectralcut.graph.labels import compact
from nx_spectralcut.graph.parts import Parts, measure
from nx_spectralcut.graph.record import Graph
from nx_spectralcut.graph.support import support
from nx_spectralcut.quality.certificate import (
    BOUND_TOLERANCE,
    CERTIFICATE_TOLERANCE,
    Certificate,
    certify,
)
from nx_spectralcut.quality.information import variation_in_nats


@dispatchable
def mncut(G: Any, parts: Any, *, weight: Any = "weight") -> float:
    r"""The multiway normalized cut of a partition: lower is better.

    .. math:: \operatorname{MNCut} = \sum_C \operatorname{cut}(C) / \operatorname{vol}(C)

    Each term is the chance that a random walk in part :math:`C` leaves it in one step [1]_.
    A self-loop counts once in a volume, and a part of zero volume adds 0.

    Parameters
    ----------
    G : NetworkX graph, graph-tool graph, SciPy or NumPy matrix, or SpectralGraph
        A directed graph is scored as ``A + A.T``.
    parts : sets of nodes, node-to-label dict, label array or vertex property map
        Every node must be in exactly one part.
    weight : hashable or None
        The edge attribute that holds the weights. A missing weight is 1.

    Raises
    ------
    NotAPartition
        If a node is missing, repeated or unknown.

    References
    ----------
    .. [1] M. Meila and L. Xu, "Multiway Cuts and Spectral Clustering".

    Examples
    --------
    >>> import networkx as nx
    >>> nx.community.mncut(nx.cycle_graph(8), [{0, 1, 2, 3}, {4, 5, 6, 7}])
    0.5
    """
    snapshot = as_snapshot(G, weight)
    labels = to_labels(parts, snapshot.terms)
    return measure(snapshot.similarity, labels, int(labels.max(initial=0)) + 1).mncut()


@dispatchable
def mncut_lower_bound(
    G: Any, k: int, *, weight: Any = "weight", seed: Any = 0, progress: bool = False
) -> float:
    """A number below which the MNCut of no partition into `k` parts can be.

    It is `k` less the sum of the transition matrix's `k` largest eigenvalues, which is the sum of
    the normalized Laplacian's `k` smallest, to a relative error of 1e-6. The estimated error is
    subtracted. Isolated nodes are left out, as parts without volume do not count.

    Parameters
    ----------
    G, weight
        As in `mncut`.
    k : int
        The number of parts, from 1 to the number of nodes.
    seed : int, random generator or None
        Starts the eigensolver.
    progress : bool
        Whether to show a progress bar.

    Examples
    --------
    >>> import networkx as nx
    >>> round(nx.community.mncut_lower_bound(nx.cycle_graph(8), 2), 4)
    0.2929
    """
    snapshot = as_snapshot(G, weight)
    k, graph = check_k(k, snapshot), support(snapshot.similarity).graph
    with solving("mncut_lower_bound", progress):
        return _bound(snapshot, graph, min(k, graph.node_count), seed)


@dispatchable
def gap(
    G: Any, parts: Any, *, weight: Any = "weight", seed: Any = 0, progress: bool = False
) -> float:
    """`mncut` less `mncut_lower_bound`: the most by which any partition could be better.

    It is never negative, and it is 0 exactly when the leading eigenvectors are constant on the
    parts, so Meila and Xu also use it to measure how coherent the parts are.

    Parameters
    ----------
    G, parts, weight
        As in `mncut`.
    seed, progress
        As in `mncut_lower_bound`.

    Examples
    --------
    >>> import networkx as nx
    >>> round(nx.community.gap(nx.cycle_graph(8), [{0, 1, 2, 3}, {4, 5, 6, 7}]), 4)
    0.2071
    """
    snapshot = as_snapshot(G, weight)
    graph, measured = _with_volume(snapshot, parts)
    with solving("gap", progress):
        return max(measured.mncut() - _bound(snapshot, graph, measured.k, seed), 0.0)


@dispatchable
def certify_partition(
    G: Any, parts: Any, *, weight: Any = "weight", seed: Any = 0, progress: bool = False
) -> Certificate:
    """Prove how near a partition is to the best, in its cut and in its nodes.

    When the gap is small beside the eigengap, every partition that is as good must be nearly the
    same one. The partition may come from any tool. Estimated numerical errors are counted
    against the certificate.

    Parameters
    ----------
    G, parts, weight
        As in `mncut`.
    seed, progress
        As in `mncut_lower_bound`.

    Returns
    -------
    Certificate
        With ``mncut``, ``lower_bound``, ``gap``, ``eigengap`` and ``max_distance``.

    Examples
    --------
    No partition of this graph cuts as little and differs on even 1% of the volume, which is less
    than one node. So this is the only optimum.

    >>> import networkx as nx
    >>> G = nx.ring_of_cliques(3, 10)
    >>> certificate = nx.community.certify_partition(G, {node: node // 10 for node in G})
    >>> certificate.max_distance < 0.01
    True
    """
    snapshot = as_snapshot(G, weight)
    graph, measured = _with_volume(snapshot, parts)
    if not measured.k:
        return Certificate(0.0, 0.0, 0.0, 0.0, 0.0)
    count = min(measured.k + 1, graph.node_count)
    with solving("certify_partition", progress):
        pairs = remembered_eigenpairs(snapshot, graph, count, seed, tolerance=CERTIFICATE_TOLERANCE)
        return certify(graph, measured, pairs)


@dispatchable
def variation_of_information(a: Any, b: Any, *, base: float = 2) -> float:
    """The distance ``H(a | b) + H(b | a)`` between two partitions of the same nodes.

    It is a metric, and 0 only if the partitions are the same.

    Parameters
    ----------
    a, b : sets of nodes, node-to-label dict, label array or vertex property map
        An array labels the nodes 0, 1, 2 and so on.
    base : float
        The base of the logarithm: 2 gives bits, ``math.e`` gives nats.

    Examples
    --------
    >>> import networkx as nx
    >>> nx.community.variation_of_information([{0, 1}, {2, 3}], [{0, 2}, {1, 3}])
    2.0
    """
    if not isinstance(base, Real) or not 1 < float(base) < math.inf:
        raise nx.NetworkXError(f"base must be a number above 1, not {base!r}")
    return variation_in_nats(*to_label_pair(a, b)) / math.log(base)


def _with_volume(snapshot: SpectralGraph, parts: Any) -> tuple[Graph, Parts]:
    """The graph and the partition without isolated nodes, and without parts made only of them."""
    graph, present = support(snapshot.similarity)
    return graph, measure(graph, *compact(to_labels(parts, snapshot.terms)[present]))


def _bound(snapshot: SpectralGraph, graph: Graph, k: int, seed: Any) -> float:
    if k < 2:
        return 0.0
    pairs = remembered_eigenpairs(
        snapshot, graph, k, seed, tolerance=BOUND_TOLERANCE, with_vectors=False
    )
    return float(pairs.lower_values().sum())
