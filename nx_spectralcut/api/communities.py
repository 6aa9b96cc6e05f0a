"""Community detection."""

from collections.abc import Hashable, Mapping
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.libraries import is_dask_table
from nx_spectralcut.adapters.other_nodes import to_partial_labels
from nx_spectralcut.adapters.partitions import from_labels
from nx_spectralcut.adapters.snapshot import SpectralGraph, as_snapshot
from nx_spectralcut.api.arguments import (
    check_choice,
    check_k,
    check_regularization,
    on_dask,
    read_constraints,
    solving,
)
from nx_spectralcut.api.dispatch import dispatchable
from nx_spectralcut.api.numbering import numbered
from nx_spectralcut.builders.checks import check_positive, looks_like_distances
from nx_spectralcut.communities.detection import Request, find_communities
from nx_spectralcut.communities.study import EFFORTS
from nx_spectralcut.graph.record import INDEX
from nx_spectralcut.graph.thinning import is_thinnable
from nx_spectralcut.graph.validation import as_csr
from nx_spectralcut.runtime.caller import warn_caller
from nx_spectralcut.runtime.seeds import as_generator


class StrayNodesWarning(UserWarning):
    """To keep to k or `min_size`, some nodes are grouped with others that they have no path to."""


@dispatchable
def spectral_communities(
    G: Any,
    k: int | None = None,
    *,
    resolution: float | None = None,
    effort: str = "default",
    initial: Any = None,
    fixed: Mapping[Any, Hashable] | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    regularization: float | None = None,
    weight: Any = "weight",
    seed: Any = 0,
    progress: bool = False,
) -> Any:
    r"""Find the communities of `G`: connected groups that are denser than chance.

    Several methods propose, and one criterion judges. Two independent runs raise the
    modularity [1]_

    .. math:: Q = \frac{1}{2m} \sum_{ij} \left(A_{ij} - \gamma \frac{d_i d_j}{2m}\right)
              \delta(c_i, c_j)

    at ever lower resolutions :math:`\gamma`. The judge is the description length of a block model.
    It decides where the runs agree on its choice, and elsewhere :math:`\gamma = 1` stands. If that
    could be noise, the spectrum says how many communities there are, perhaps one, and where [2]_.
    Belief propagation then gives each node its most probable community.

    Parameters
    ----------
    G : graph
        Any kind that `SpectralGraph` takes, or a Dask DataFrame of edges. A directed graph is
        treated as ``A + A.T``, and self-loops are ignored. Negative weights push nodes apart.
        A full matrix of similarities or correlations is taken as it is.
    k : int, optional
        The number of communities. By default it is chosen, and is 1 for a random graph.
    resolution : float, optional
        In place of `k`: maximise the modularity at this :math:`\gamma`, as Leiden's method does.
        Higher values give more communities.
    effort : {"fast", "default", "thorough"}
        ``"fast"`` without `k` is one pass at `resolution`, or at 1. It does not choose a scale,
        and divides even a random graph. ``"thorough"`` makes eight runs instead of two.
    initial : partition, optional
        An earlier answer, which may lack some nodes and have others. Its communities are kept,
        with their numbers, unless they have clearly merged or split. New ones get higher numbers.
        In a list, an empty set holds the place of one that has gone.
    fixed : dict or pandas.Series, optional
        Labels for some nodes. Nodes with the same label end together, others apart.
    min_size, max_size : int, optional
        Limits on each community's number of nodes. Without `k`, larger ones are split and smaller
        ones join a neighbour. Whole components under `min_size` are pooled in a last group.
    regularization : float, optional
        Let the eigenvectors that `spectral_embedding` gives with this regularization propose too,
        and with `k`, start from them. By default they are used only where moves find only noise.
    weight : hashable or None
        The edge attribute that holds the weights. A missing weight is 1.
    seed : int, random generator or None
        The same input and seed give the same answer.
    progress : bool
        Whether to show a progress bar.

    Returns
    -------
    partition
        Largest community first, in the terms of `G`: a list of sets for a NetworkX graph, an
        array of labels for a matrix, a vertex property map for graph-tool.

    Raises
    ------
    NetworkXError
        If both `k` and `resolution` are given, or no partition can meet `fixed`, `min_size` and
        `max_size`.

    Warns
    -----
    StrayNodesWarning
        If `k` or `min_size` leaves some components without a community.
    UserWarning
        If a full matrix looks like distances.

    See Also
    --------
    community_hierarchy : Every scale at once.
    community_memberships : How sure each node's community is.
    compare_partitions : Match the communities of two answers.
    multiway_ncut : The lowest cut, which in a social network only trims the fringe.

    Notes
    -----
    Without `k`, no community spans two components, and an isolated node is its own. Only `k`,
    `fixed` and the limits on size can put unconnected nodes together.

    Weights far above the mean level off and full matrices are thinned, unless modularity itself is
    asked for, by `resolution` or ``effort="fast"``. A bipartite graph whose sides are known is
    compared with a random bipartite one.

    References
    ----------
    .. [1] M. E. J. Newman and M. Girvan, "Finding and evaluating community structure in
       networks", Physical Review E 69, 026113, 2004.
    .. [2] A. Saade, F. Krzakala and L. Zdeborová, "Spectral clustering of graphs with the Bethe
       Hessian", Advances in Neural Information Processing Systems 27, 2014.

    Examples
    --------
    Modularity alone would join these cliques in pairs, and would divide a random graph.

    >>> import networkx as nx
    >>> len(nx.community.spectral_communities(nx.ring_of_cliques(30, 5)))
    30
    >>> len(nx.community.spectral_communities(nx.gnp_random_graph(150, 0.1, seed=1)))
    1
    >>> nx.community.spectral_communities(nx.barbell_graph(4, 0), 2)
    [{0, 1, 2, 3}, {4, 5, 6, 7}]
    """
    check_choice("effort", effort, EFFORTS)
    if k is not None and resolution is not None:
        raise nx.NetworkXError("give k or resolution, not both: each sets the scale")
    rng = as_generator(seed)
    resolution = None if resolution is None else check_positive("resolution", resolution)
    request = Request(k, resolution, EFFORTS[effort])
    if is_dask_table(G):
        given = {"initial": initial, "fixed": fixed, "regularization": regularization}
        given |= {"min_size": min_size, "max_size": max_size}
        unsupported = {name: value is not None for name, value in given.items()}
        with on_dask().reading(G, weight, "spectral_communities", progress, **unsupported) as table:
            labels, strays, _ = on_dask().communities(table, request, rng)
        warn_of_strays(len(strays), len(labels), k)
        return table.partition(labels)
    snapshot = as_snapshot(G, weight)
    earlier = None if initial is None else to_partial_labels(initial, snapshot.terms)
    request = request._replace(
        k=None if k is None else check_k(k, snapshot),
        constraints=read_constraints(snapshot, fixed, min_size, max_size),
        regularization=None if regularization is None else check_regularization(regularization),
        initial=None if earlier is None else earlier.labels,
    )
    if not len(snapshot):
        return from_labels(np.empty(0, INDEX), snapshot.terms)
    with solving("spectral_communities", progress):
        warn_of_distances(snapshot)
        labels, strays, _ = find_communities(snapshot.signed, snapshot.sides, request, rng)
    warn_of_strays(len(strays), len(labels), k)
    return snapshot.terms.partition(numbered(labels, earlier, strays if k is None else None))


def warn_of_distances(snapshot: SpectralGraph) -> None:
    graph = snapshot.signed
    is_full = 2 * graph.entry_count > len(snapshot) ** 2 and is_thinnable(graph)
    if is_full and looks_like_distances(as_csr(snapshot.matrix.symmetric)):
        warn_caller(
            "the weights look like distances, but communities need similarities. Pass "
            "np.exp(-(distances / width) ** 2), or the correlations themselves. If they are "
            "similarities, put the largest on the diagonal, which is otherwise ignored",
            UserWarning,
        )


def warn_of_strays(count: int, node_count: int, k: int | None) -> None:
    if not count:
        return
    fate = "are under min_size, and were pooled last. To avoid this, pass"
    if k is not None:
        fate = (
            f"are not among the {k} communities, and joined the largest. "
            "To avoid this, leave k out, or pass"
        )
    warn_caller(
        f"{count:,} of the {node_count:,} nodes lie in components that {fate} only the large "
        "components",
        StrayNodesWarning,
    )
