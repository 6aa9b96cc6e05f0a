"""Scores of a partition, and the bounds on the best one."""

import math
from numbers import Real
from typing import Any

import networkx as nx

from nx_spectralcut.adapters.libraries import is_dask_table
from nx_spectralcut.adapters.partitions import to_label_pair, to_labels
from nx_spectralcut.adapters.snapshot import SpectralGraph, as_snapshot
from nx_spectralcut.api.arguments import check_choice, check_k, on_dask, solving
from nx_spectralcut.api.dispatch import dispatchable
from nx_spectralcut.api.spectra import remembered_eigenpairs, remembered_routed_eigenpairs
from nx_spectralcut.graph.labels import compact
from nx_spectralcut.graph.parts import Parts, measure
from nx_spectralcut.graph.record import Graph
from nx_spectralcut.graph.support import support
from nx_spectralcut.quality.certificate import (
    BOUND_TOLERANCE,
    CERTIFICATE_TOLERANCE,
    Certificate,
    certify,
    safe_values,
    strengthened,
)
from nx_spectralcut.quality.information import variation_in_nats
from nx_spectralcut.runtime.seeds import as_generator

_BOUNDS = "spectral", "routed"


@dispatchable
def mncut(G: Any, parts: Any, *, weight: Any = "weight") -> float:
    r"""The multiway normalized cut of a partition: lower is better.

    .. math:: \operatorname{MNCut} = \sum_C \operatorname{cut}(C) / \operatorname{vol}(C)

    Each term is the chance that a random walk in part :math:`C` leaves it in one step [1]_.
    A self-loop counts once in a volume, and a part of zero volume adds 0.

    Parameters
    ----------
    G : graph
        Any kind that `SpectralGraph` takes, or a Dask DataFrame of edges. A directed graph is
        scored as ``A + A.T``.
    parts : sets of nodes, node-to-label dict, label array or vertex property map
        Every node must be in exactly one part.
    weight : hashable or None
        The edge attribute that holds the weights. A missing weight is 1.

    Raises
    ------
    NotAPartition
        If a node is missing, repeated or unknown.

    See Also
    --------
    certify_partition : How near this score is to the best possible.

    Notes
    -----
    MNCut lies between 0, for parts that no edge joins, and k. Random labels score about k - 1, so
    compare only partitions that have as many parts. Scaling all weights changes nothing.

    References
    ----------
    .. [1] M. Meila and L. Xu, "Multiway Cuts and Spectral Clustering".

    Examples
    --------
    >>> import networkx as nx
    >>> nx.community.mncut(nx.cycle_graph(8), [{0, 1, 2, 3}, {4, 5, 6, 7}])
    0.5
    """
    if is_dask_table(G):
        with on_dask().reading(G, weight, "mncut", progress=False) as table:
            return on_dask().mncut(table, parts)[0]
    snapshot = as_snapshot(G, weight)
    labels = to_labels(parts, snapshot.terms)
    return measure(snapshot.similarity, labels, int(labels.max(initial=0)) + 1).mncut()


@dispatchable
def mncut_lower_bound(
    G: Any,
    k: int,
    *,
    bound: str = "spectral",
    weight: Any = "weight",
    seed: Any = 0,
    progress: bool = False,
) -> float:
    r"""A number below which the MNCut of no partition into `k` parts can be.

    .. math:: \operatorname{MNCut} \ge \lambda_1 + \dots + \lambda_k,
       \qquad L f = \lambda D f

    :math:`D` holds the nodes' volumes. For the spectral bound [1]_, :math:`L` is the graph's
    Laplacian. For the routed bound it is that of a graph with longer edges, which are routed
    along paths of `G` without overloading any edge, so that none of its cuts is higher.

    Parameters
    ----------
    G, weight
        As in `mncut`.
    k : int
        The number of parts, from 1 to the number of nodes.
    bound : {"spectral", "routed"}
        The spectral bound is quick, but on meshes and roads it is a small fraction of the best
        cut. The routed bound is never lower, is usually near the best cut, and takes longer.
    seed : int, random generator or None
        Starts the eigensolver and the search for paths. Every seed gives a valid bound.
    progress : bool
        Whether to show a progress bar.

    See Also
    --------
    certify_partition : The bound beside a partition's cut, as a plain statement.

    Notes
    -----
    The eigenvalues' estimated errors are subtracted: a relative 1e-6 at most for the spectral
    bound, and 0.2% for the routed one. Every routing is checked against the edges' weights before
    it is used. Isolated nodes are left out, as parts without volume do not count.

    Bounding cuts by flows is the idea of [2]_, and combining flows with eigenvalues that of [3]_.

    References
    ----------
    .. [1] M. Meila and L. Xu, "Multiway Cuts and Spectral Clustering".
    .. [2] T. Leighton and S. Rao, "Multicommodity max-flow min-cut theorems and their use in
       designing approximation algorithms", Journal of the ACM 46(6), 1999.
    .. [3] S. Arora, S. Rao and U. Vazirani, "Expander flows, geometric embeddings and graph
       partitioning", Journal of the ACM 56(2), 2009.

    Examples
    --------
    The best cut of this cycle in two is 0.04.

    >>> import networkx as nx
    >>> G = nx.cycle_graph(100)
    >>> round(nx.community.mncut_lower_bound(G, 2), 3)
    0.002
    >>> 0.03 < nx.community.mncut_lower_bound(G, 2, bound="routed") <= 0.04
    True
    """
    check_choice("bound", bound, _BOUNDS)
    if is_dask_table(G):
        unsupported = {"bound": bound == "routed"}
        with on_dask().reading(G, weight, "mncut_lower_bound", progress, **unsupported) as table:
            return on_dask().bound(table, check_k(k, table), as_generator(seed))
    snapshot = as_snapshot(G, weight)
    k, graph = check_k(k, snapshot), support(snapshot.similarity).graph
    with solving("mncut_lower_bound", progress):
        return _bound(snapshot, graph, min(k, graph.node_count), bound, seed)


@dispatchable
def gap(
    G: Any,
    parts: Any,
    *,
    bound: str = "spectral",
    weight: Any = "weight",
    seed: Any = 0,
    progress: bool = False,
) -> float:
    r"""`mncut` less `mncut_lower_bound`: the most by which any partition could be better.

    .. math:: \operatorname{gap} = \operatorname{MNCut} - (\lambda_1 + \dots + \lambda_k) \ge 0

    Parameters
    ----------
    G, parts, weight
        As in `mncut`.
    bound, seed, progress
        As in `mncut_lower_bound`.

    See Also
    --------
    certify_partition : Also proves how far from this partition a better one can lie.

    Notes
    -----
    With the spectral bound, the gap is 0 exactly when the leading eigenvectors are constant on
    the parts, so [1]_ also uses it to measure how coherent the parts are. A large spectral gap
    does not show that a cut is poor: ``bound="routed"`` is the better test of that.

    References
    ----------
    .. [1] M. Meila and L. Xu, "Multiway Cuts and Spectral Clustering".

    Examples
    --------
    >>> import networkx as nx
    >>> G, halves = nx.cycle_graph(8), [{0, 1, 2, 3}, {4, 5, 6, 7}]
    >>> round(nx.community.gap(G, halves), 4)
    0.2071
    >>> nx.community.gap(G, halves, bound="routed") < 0.1
    True
    """
    check_choice("bound", bound, _BOUNDS)
    if is_dask_table(G):
        with on_dask().reading(G, weight, "gap", progress, bound=bound == "routed") as table:
            cut, k = on_dask().mncut(table, parts)
            return max(cut - on_dask().bound(table, k, as_generator(seed)), 0.0)
    snapshot = as_snapshot(G, weight)
    graph, measured = _with_volume(snapshot, parts)
    with solving("gap", progress):
        return max(measured.mncut() - _bound(snapshot, graph, measured.k, bound, seed), 0.0)


@dispatchable
def certify_partition(
    G: Any,
    parts: Any,
    *,
    bound: str = "spectral",
    weight: Any = "weight",
    seed: Any = 0,
    progress: bool = False,
) -> Certificate:
    r"""Prove how near a partition is to the best, in its cut and in its nodes.

    The cut is at most ``ratio`` times the best possible. And when

    .. math:: \delta = \operatorname{gap} / (\lambda_{k+1} - \lambda_k)

    is small, every partition that is as good lies near the `k` lowest eigenvectors, and so near
    this one [1]_. The partition may come from any tool.

    Parameters
    ----------
    G, parts, weight
        As in `mncut`.
    bound, seed, progress
        As in `mncut_lower_bound`. ``bound="routed"`` proves all that the default does, and
        usually much more.

    Returns
    -------
    Certificate
        With ``mncut``, ``lower_bound``, ``gap``, ``ratio``, ``eigengap`` and ``max_distance``.
        It prints as a plain statement.

    See Also
    --------
    mncut_lower_bound : The bounds, and their references.

    Notes
    -----
    Estimated numerical errors are counted against the certificate. ``max_distance`` needs a cut
    that stands out: where a very different partition is nearly as good, it is None.

    References
    ----------
    .. [1] M. Meila and L. Xu, "Multiway Cuts and Spectral Clustering", 2003.

    Examples
    --------
    >>> import networkx as nx
    >>> G = nx.ring_of_cliques(3, 10)
    >>> print(nx.community.certify_partition(G, {node: node // 10 for node in G}))
    This cut is the best possible, and no other partition is as good.

    A cycle has many best cuts, and only the routed bound shows that this is about as low.

    >>> G, halves = nx.cycle_graph(100), [range(50), range(50, 100)]
    >>> print(nx.community.certify_partition(G, halves))
    This cut is at most 20.3 times the best possible.
    >>> nx.community.certify_partition(G, halves, bound="routed").ratio < 1.3
    True
    """
    check_choice("bound", bound, _BOUNDS)
    snapshot = as_snapshot(G, weight)
    graph, measured = _with_volume(snapshot, parts)
    if not measured.k:
        return Certificate(0.0, 0.0, 0.0, 0.0, 0.0)
    count = min(measured.k + 1, graph.node_count)
    with solving("certify_partition", progress):
        pairs = remembered_eigenpairs(snapshot, graph, count, seed, tolerance=CERTIFICATE_TOLERANCE)
        certificate = certify(graph, measured, pairs)
        if bound == "routed" and (
            routed := remembered_routed_eigenpairs(snapshot, graph, measured.k, seed)
        ):
            return strengthened(certificate, certify(graph, measured, routed))
        return certificate


@dispatchable
def variation_of_information(a: Any, b: Any, *, base: float = 2) -> float:
    r"""The distance between two partitions of the same nodes, in bits.

    .. math:: \operatorname{VI} = H(a \mid b) + H(b \mid a)

    :math:`H(a \mid b)` is what one still has to be told about a random node's part in `a`, once
    its part in `b` is known. The sum is a metric, and 0 only for equal partitions [1]_.

    Parameters
    ----------
    a, b : sets of nodes, node-to-label dict, label array or vertex property map
        An array labels the nodes 0, 1, 2 and so on.
    base : float
        The base of the logarithm: 2 gives bits, ``math.e`` gives nats.

    See Also
    --------
    compare_partitions : More scores, and for partitions whose nodes differ.

    Notes
    -----
    It is not adjusted for chance, and grows with the number of parts: halving every part costs
    one bit.

    References
    ----------
    .. [1] M. Meila, "Comparing clusterings: an information based distance", Journal of
       Multivariate Analysis 98(5), 2007.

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


def _bound(snapshot: SpectralGraph, graph: Graph, k: int, bound: str, seed: Any) -> float:
    if k < 2:
        return 0.0
    pairs = remembered_eigenpairs(
        snapshot, graph, k, seed, tolerance=BOUND_TOLERANCE, with_vectors=False
    )
    spectral = float(pairs.lower_values().sum())
    if bound == "routed" and (routed := remembered_routed_eigenpairs(snapshot, graph, k, seed)):
        return max(spectral, float(safe_values(routed)[0][:k].sum()))
    return spectral
