"""The functions that minimise MNCut."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.libraries import is_dask_table
from nx_spectralcut.adapters.partitions import from_labels, to_labels
from nx_spectralcut.adapters.snapshot import SpectralGraph, as_snapshot
from nx_spectralcut.api.arguments import check_choice, check_k, on_dask, read_constraints, solving
from nx_spectralcut.api.balance import read_balance
from nx_spectralcut.api.dispatch import dispatchable
from nx_spectralcut.api.steps import ReweightingStep, step_reporter
from nx_spectralcut.graph.parts import Parts
from nx_spectralcut.graph.record import Array, Graph, Indices
from nx_spectralcut.partition.classical.methods import CLASSICAL_METHODS, classical_cut
from nx_spectralcut.partition.constraints import Constraints
from nx_spectralcut.partition.conventions import Method, components_first, with_isolated_nodes
from nx_spectralcut.partition.improvement import refine_labels, refine_parts
from nx_spectralcut.partition.multilevel import EFFORTS, multilevel_cut
from nx_spectralcut.partition.refinement.goal import Goal
from nx_spectralcut.partition.reweighting.iteration import spectral_rounding_cut
from nx_spectralcut.partition.reweighting.schemes import SCHEMES
from nx_spectralcut.runtime.caller import warn_caller
from nx_spectralcut.runtime.seeds import as_generator

_FRINGE_SHARE = 0.95
_FIND_COMMUNITIES = "For communities, call spectral_communities"
_KEEP_COMMUNITIES = "To improve communities, pass them to spectral_communities as initial"


class FringeCutWarning(UserWarning):
    """The lowest cut only trims the graph's fringe: one part holds over 95% of the nodes."""


@dispatchable
def spectral_rounding(
    G: Any,
    k: int,
    *,
    scheme: str = "offset",
    refine: bool = True,
    callback: Callable[[ReweightingStep], object] | None = None,
    weight: Any = "weight",
    seed: Any = 0,
    progress: bool = False,
) -> Any:
    r"""Cut `G` into `k` parts of low MNCut by reweighting its edges until it falls apart.

    Each step computes the `k` lowest eigenvectors and weakens the edges across which they change
    fastest, halving the step until the eigenvalues fall [1]_. Every iterate is scored on the
    original weights, and the best is kept. For communities, call `spectral_communities`.

    Parameters
    ----------
    G : graph
        Any kind that `SpectralGraph` takes, or a Dask DataFrame of edges. A directed graph is cut
        as ``A + A.T``.
    k : int
        The number of parts, from 1 to the number of nodes.
    scheme : {"offset", "fractional-average", "inverse-fractional", "factored"}
        The reweighting function: the paper's equation 4.28, 4.9, 4.23 or 4.40.
    refine : bool
        Whether to improve the answer as `refine_partition` does. Without that, each iterate is
        still split at its severed edges, and the pieces are merged into `k` parts by MNCut.
    callback : callable, optional
        Called with a `ReweightingStep` for the starting point and for each step. It is not
        called if components or a trivial `k` settle the answer.
    weight : hashable or None
        The edge attribute that holds the weights. A missing weight is 1.
    seed : int, random generator or None
        The same input and seed give the same answer.
    progress : bool
        Whether to show a progress bar.

    Returns
    -------
    partition
        Exactly `k` non-empty parts, largest first: a list of sets for a NetworkX graph, an array
        of labels for a matrix, a vertex property map for graph-tool.

    Warns
    -----
    FringeCutWarning
        If one part holds over 95% of the nodes.

    See Also
    --------
    multiway_ncut : Cuts as low, in a fraction of the time.

    Notes
    -----
    With :math:`f_u` for a node's row of the eigenvectors, a step of the default scheme is

    .. math:: w_{uv} \leftarrow w_{uv} \frac{r^2}{1 + r^2}, \qquad
       r = \lambda_k \frac{\lVert f_u \rVert^2 + \lVert f_v \rVert^2}{\lVert f_u - f_v \rVert^2}

    The reweighting improves much on rounding the first eigenvectors, but the final cut owes most
    to the refinement, which does nearly as well from any start.

    References
    ----------
    .. [1] D. Tolliver and G. L. Miller, "Graph Partitioning by Spectral Rounding", 2006.

    Examples
    --------
    >>> import networkx as nx
    >>> nx.community.spectral_rounding(nx.barbell_graph(4, 0), 2)
    [{0, 1, 2, 3}, {4, 5, 6, 7}]
    """
    check_choice("scheme", scheme, SCHEMES)
    rng = as_generator(seed)

    def solve(graph: Graph, k: int, snapshot: SpectralGraph | None = None) -> Indices:
        def cut(inner: Graph, k: int) -> Parts:
            observe = None
            if snapshot is not None and callback is not None:
                observe = step_reporter(snapshot, inner, callback)
            return spectral_rounding_cut(inner, k, SCHEMES[scheme], rng, observe)

        return with_isolated_nodes(graph, k, Goal(), _spectral(cut, refine, rng))

    if is_dask_table(G):
        unsupported = {"callback": callback is not None}
        with on_dask().reading(G, weight, "spectral_rounding", progress, **unsupported) as table:
            labels = on_dask().cut(table, k, solve, refine, rng)
        return table.partition(_checked_for_fringe(labels))
    snapshot = as_snapshot(G, weight)
    k = check_k(k, snapshot)
    with solving("spectral_rounding", progress):
        labels = solve(snapshot.similarity, k, snapshot)
    return _answer(labels, snapshot)


@dispatchable
def multiway_ncut(
    G: Any,
    k: int,
    *,
    method: str = "multilevel",
    effort: str = "default",
    refine: bool = True,
    fixed: Mapping[Any, Hashable] | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    node_weight: Any = None,
    imbalance: float | None = None,
    shares: Sequence[float] | None = None,
    weight: Any = "weight",
    seed: Any = 0,
    progress: bool = False,
) -> Any:
    r"""Cut `G` into the `k` parts of lowest MNCut that can be found.

    .. math:: \operatorname{MNCut} = \sum_C \operatorname{cut}(C) / \operatorname{vol}(C)

    That is the weight that leaves each part, as a share of all the weight at its nodes [1]_.
    The default method contracts dense clusters, cuts the small graph that remains, and refines
    the cut on the way back. For communities, call `spectral_communities`.

    Parameters
    ----------
    G : graph
        Any kind that `SpectralGraph` takes, or a Dask DataFrame of edges. A directed graph is cut
        as ``A + A.T``.
    k : int
        The number of parts, from 1 to the number of nodes.
    method : {"multilevel", "meila-shi", "ng-jordan-weiss", "yu-shi", "qr", "shi-malik"}
        All but the first are classical spectral methods.
    effort : {"fast", "default", "thorough"}
        How long the multilevel method searches.
    refine : bool
        Whether to improve a classical method's answer as `refine_partition` does. False gives
        the method as published. The multilevel method always refines.
    fixed : dict, optional
        Labels for some nodes. Nodes with the same label end together, others apart.
    min_size, max_size : int, optional
        Limits on each part's number of nodes. Parts stay connected where that can be had for
        at most a quarter more MNCut.
    node_weight : str, dict, Series or array, optional
        Each node's weight, 0 or more, or the node attribute that holds it. The default is 1.
    imbalance : float, optional
        Part i weighs at most ``(1 + imbalance) * shares[i]`` of the total. The default is 0.03.
        This argument, `node_weight` or `shares` asks for a balanced partition in METIS's terms:
        the goal is then the least weight of edges between parts, which stay connected if they can.
    shares : sequence of k numbers, optional
        Equal by default, and scaled down if they add up to more than 1. Part i of the answer is
        the one for ``shares[i]``, whatever its size.
    weight : hashable or None
        The edge attribute that holds the weights. A missing weight is 1.
    seed : int, random generator or None
        The same input and seed give the same answer.
    progress : bool
        Whether to show a progress bar.

    Returns
    -------
    partition
        Exactly `k` non-empty parts, largest first: a list of sets for a NetworkX graph, an array
        of labels for a matrix, a vertex property map for graph-tool.

    Raises
    ------
    NetworkXError
        If no partition can meet `fixed` and the limits.

    Warns
    -----
    FringeCutWarning
        If one part holds over 95% of the nodes.

    See Also
    --------
    certify_partition : How near the cut is to the best possible.
    refine_partition : Improve a partition from elsewhere.
    spectral_rounding : The same goal, by reweighting edges.

    Notes
    -----
    The fast effort makes one pass, and the others combine several. If their cuts are high and
    have little in common, the passes have fitted noise, and a few eigenvectors give another
    start. Otherwise none is computed, and memory does not grow with `k`.

    References
    ----------
    .. [1] M. Meila and L. Xu, "Multiway Cuts and Spectral Clustering", 2003.

    Examples
    --------
    >>> import networkx as nx
    >>> G = nx.path_graph(6)
    >>> nx.community.multiway_ncut(G, 2)
    [{0, 1, 2}, {3, 4, 5}]
    >>> nx.community.multiway_ncut(G, 2, fixed={1: "left", 2: "right"})
    [{2, 3, 4, 5}, {0, 1}]
    >>> nx.community.multiway_ncut(G, 2, node_weight=[1, 1, 1, 1, 2, 6], shares=[1, 2])
    [{0, 1, 2, 3}, {4, 5}]
    """
    check_choice("method", method, ("multilevel", *CLASSICAL_METHODS))
    check_choice("effort", effort, EFFORTS)
    rng, constraints = as_generator(seed), Constraints()
    balancing = {"node_weight": node_weight, "imbalance": imbalance, "shares": shares}

    def solve(graph: Graph, k: int) -> Indices:
        if method == "multilevel":
            cut: Method = partial(multilevel_cut, effort=EFFORTS[effort], rng=rng)
            return constraints.solve(
                graph, lambda merged, _: with_isolated_nodes(merged, k, constraints.goal, cut)
            )
        cut = _spectral(lambda inner, k: classical_cut(inner, k, method, rng), refine, rng)
        labels = with_isolated_nodes(snapshot.similarity, k, Goal(), cut)
        return refine_labels(graph, labels, constraints, rng) if constraints.apply else labels

    if is_dask_table(G):
        given = {"fixed": fixed, "min_size": min_size, "max_size": max_size} | balancing
        unsupported = {name: value is not None for name, value in given.items()}
        unsupported["method"] = method != "multilevel"
        with on_dask().reading(G, weight, "multiway_ncut", progress, **unsupported) as table:
            labels = on_dask().cut(table, k, solve, True, rng)
        return table.partition(_checked_for_fringe(labels))
    snapshot = as_snapshot(G, weight)
    graph, k = snapshot.similarity, check_k(k, snapshot)
    constraints = read_constraints(snapshot, fixed, min_size, max_size)
    constraints.feasible_counts(graph.node_count, k)
    balance = None
    if any(value is not None for value in balancing.values()):
        balance = read_balance(G, snapshot, k, constraints, **balancing)
        graph = graph._replace(sizes=balance.sizes)
        constraints = constraints._replace(goal=balance.goal)
    if method != "multilevel" and constraints.apply and not refine:
        raise nx.NetworkXError("fixed nodes and limits are met by refinement: use refine=True")
    with solving("multiway_ncut", progress):
        labels = solve(graph, k)
    if balance is None:
        return _answer(labels, snapshot)
    if shares is None:
        return from_labels(labels, snapshot.terms)
    return snapshot.terms.partition(balance.numbered(labels))


@dispatchable
def refine_partition(
    G: Any,
    parts: Any,
    *,
    fixed: Mapping[Any, Hashable] | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    weight: Any = "weight",
    seed: Any = 0,
    progress: bool = False,
) -> Any:
    r"""Improve anyone's partition: as many parts, with an MNCut no higher.

    It moves nodes and whole clusters between parts, and may merge two parts to free one for a
    better-separated cluster. So it may trade communities for fringe: to improve those, pass them
    to `spectral_communities` as `initial`.

    Parameters
    ----------
    G : graph
        Any kind that `SpectralGraph` takes. A directed graph is cut as ``A + A.T``.
    parts : sets of nodes, node-to-label dict, label array or vertex property map
        The partition to start from. It is not changed.
    fixed, min_size, max_size : optional
        As in `multiway_ncut`. The answer meets them, at a higher MNCut if `parts` does not.
    weight, seed, progress
        As in `multiway_ncut`.

    Returns
    -------
    partition
        In the form that `multiway_ncut` returns for `G`.

    Warns
    -----
    FringeCutWarning
        If one part holds over 95% of the nodes.

    See Also
    --------
    multiway_ncut : A cut from scratch, which is usually as low.

    Notes
    -----
    Moving a node of degree :math:`d` into a part :math:`C`, to which it has the weight :math:`w`,
    changes that part's term of MNCut to

    .. math:: (\operatorname{cut}(C) + d - 2w) / (\operatorname{vol}(C) + d).

    Short sequences of moves may pass through losses, and are rolled back to their best state [1]_.
    The same search runs on ever finer clusters, so that large pieces can move too.

    References
    ----------
    .. [1] C. M. Fiduccia and R. M. Mattheyses, "A linear-time heuristic for improving network
       partitions", 19th Design Automation Conference, 1982.

    Examples
    --------
    >>> import networkx as nx
    >>> nx.community.refine_partition(nx.barbell_graph(4, 0), [{0, 1, 7}, {2, 3, 4, 5, 6}])
    [{0, 1, 2, 3}, {4, 5, 6, 7}]
    """
    snapshot, rng = as_snapshot(G, weight), as_generator(seed)
    labels = to_labels(parts, snapshot.terms)
    constraints = read_constraints(snapshot, fixed, min_size, max_size)
    if len(labels):
        constraints.feasible_counts(len(labels), int(labels.max()) + 1)
        with solving("refine_partition", progress):
            labels = refine_labels(snapshot.similarity, labels, constraints, rng)
    return from_labels(_checked_for_fringe(labels, _KEEP_COMMUNITIES), snapshot.terms)


def _spectral(cut: Callable[[Graph, int], Parts], refine: bool, rng: np.random.Generator) -> Method:
    def solve(graph: Graph, k: int, goal: Goal) -> Indices:
        parts = cut(graph, k)
        return (refine_parts(graph, parts, goal, rng) if refine else parts).labels

    return components_first(solve)


def _answer(labels: Array, snapshot: SpectralGraph) -> Any:
    return from_labels(_checked_for_fringe(labels), snapshot.terms)


def _checked_for_fringe(labels: Array, advice: str = _FIND_COMMUNITIES) -> Array:
    labels = labels.astype(np.intp)  # NumPy would convert them for each count and look-up.
    sizes = np.bincount(labels)
    if len(sizes) > 1 and sizes.max() > _FRINGE_SHARE * len(labels):
        warn_caller(
            f"one part holds {sizes.max():,} of the {len(labels):,} nodes: this graph's lowest "
            f"cut only trims its fringe. {advice}",
            FringeCutWarning,
        )
    return labels
