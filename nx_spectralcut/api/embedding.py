"""The spectral embedding."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nx_spectralcut.adapters.snapshot import as_snapshot
from nx_spectralcut.api.arguments import check_count, check_regularization, solving
from nx_spectralcut.api.dispatch import dispatchable
from nx_spectralcut.api.spectra import remembered_eigenpairs
from nx_spectralcut.graph.record import Floats
from nx_spectralcut.graph.support import support

# The vectors' error is about the square root of the eigenvalues'.
_TOLERANCE = 1e-12


@dataclass(frozen=True, eq=False)
class Embedding:
    """The result of `spectral_embedding`.

    Attributes
    ----------
    eigenvalues : numpy.ndarray
        The normalized Laplacian's k smallest, ascending. The transition matrix's are 1 less each.
    vectors : numpy.ndarray
        A row for each node and a column for each eigenvalue.
    nodes : sequence
        The node of each row.
    """

    eigenvalues: Floats
    vectors: Floats
    nodes: Sequence[Hashable]


@dispatchable
def spectral_embedding(
    G: Any,
    k: int,
    *,
    regularization: float = 0.0,
    weight: Any = "weight",
    seed: Any = 0,
    progress: bool = False,
) -> Embedding:
    r"""Map each node to a point by the `k` leading eigenvectors of the transition matrix.

    .. math:: (D - A) f = \lambda D f

    :math:`D` holds the nodes' volumes. The vectors of lowest :math:`\lambda` change least along
    the edges, so well-connected nodes get nearby points [1]_.

    Parameters
    ----------
    G, weight
        As in `mncut`.
    k : int
        The number of vectors, at most the number of nodes that are not isolated.
    regularization : float
        This many times the mean degree is added to every degree in ``D``, which keeps the
        vectors from settling on dangling groups and stray components.
    seed, progress
        As in `mncut_lower_bound`.

    Returns
    -------
    Embedding
        With ``eigenvalues``, ``vectors`` and ``nodes``.

    See Also
    --------
    select_k : The number of clusters among these points.
    nx_spectralcut.plot.embedding : A picture of them.

    Notes
    -----
    The vectors are orthonormal under the stationary distribution, :math:`D / \operatorname{tr} D`,
    so on a connected graph the first is all ones. Each has its entry of largest size positive.
    Where eigenvalues repeat, any rotation of their vectors is as good. Isolated nodes lie at the
    origin.

    References
    ----------
    .. [1] M. Meila and L. Xu, "Multiway Cuts and Spectral Clustering", 2003.

    Examples
    --------
    >>> import networkx as nx
    >>> embedding = nx.community.spectral_embedding(nx.cycle_graph(6), 3)
    >>> embedding.eigenvalues.round(6), embedding.vectors.shape
    (array([0. , 0.5, 0.5]), (6, 3))
    """
    share, snapshot = check_regularization(regularization), as_snapshot(G, weight)
    inner = support(snapshot.similarity)
    graph = inner.graph
    k = check_count("k", k, 1, graph.node_count, " (the number of nodes that have an edge)")
    added = share * float(graph.volumes.mean())
    with solving("spectral_embedding", progress):
        pairs = remembered_eigenpairs(
            snapshot, graph, k, seed, tolerance=_TOLERANCE, regularization=added
        )
    signs = np.where(pairs.vectors.max(axis=0) >= -pairs.vectors.min(axis=0), 1.0, -1.0)
    vectors = pairs.vectors * (signs * np.sqrt(graph.volumes.sum() + added * graph.node_count))
    return Embedding(pairs.values.copy(), inner.spread(vectors, 0.0), snapshot.nodes)
