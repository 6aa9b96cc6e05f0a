"""Community detection."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from nx_spectralcut.adapters.partitions import from_labels
from nx_spectralcut.adapters.snapshot import as_snapshot
from nx_spectralcut.api.arguments import check_k, check_regularization, read_constraints, solving
from nx_spectralcut.api.dispatch import dispatchable
from nx_spectralcut.graph.record import INDEX
from nx_spectralcut.partition.communities.strays import find_communities
from nx_spectralcut.runtime.seeds import as_generator


@dispatchable
def spectral_communities(
    G: Any,
    k: int | None = None,
    *,
    fixed: Mapping[Any, Hashable] | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    regularization: float | None = None,
    weight: Any = "weight",
    seed: Any = 0,
    progress: bool = False,
) -> Any:
    """Find the communities of `G`: groups that are denser than chance.

    Regularised eigenvectors show how many communities stand out from a random graph's noise,
    and where they are. Where a network has more structure than that, several clusterings by
    modularity vote instead. Belief propagation in a block model then settles each node. Unlike
    the lowest cut, the answer is not drawn to dangling groups.

    Parameters
    ----------
    G : NetworkX graph, graph-tool graph, SciPy or NumPy matrix, or SpectralGraph
        A directed graph is treated as ``A + A.T``. Self-loops are ignored.
    k : int, optional
        The number of communities. By default it is chosen, and is 1 for a random graph.
    fixed : dict, optional
        Labels for some nodes. Nodes with the same label end together, others apart.
    min_size, max_size : int, optional
        Limits on each community's number of nodes.
    regularization : float, optional
        Start from the eigenvectors that `spectral_embedding` gives with this regularization.
        By default it follows from the degrees. No eigenvectors are used with `fixed` nodes.
    weight : hashable or None
        The edge attribute that holds the weights. A missing weight is 1.
    seed : int, random generator or None
        The same input and seed give the same answer.
    progress : bool
        Whether to show a progress bar.

    Returns
    -------
    partition
        Largest community first: a list of sets for a NetworkX graph, an array of labels for a
        matrix, a vertex property map for graph-tool. Isolated nodes and tiny stray components
        join the largest community.

    Raises
    ------
    NetworkXError
        If no partition can meet `fixed`, `min_size` and `max_size`.

    Examples
    --------
    >>> import networkx as nx
    >>> [len(part) for part in nx.community.spectral_communities(nx.ring_of_cliques(4, 6))]
    [6, 6, 6, 6]
    >>> len(nx.community.spectral_communities(nx.gnp_random_graph(150, 0.1, seed=1)))
    1
    """
    snapshot, rng = as_snapshot(G, weight), as_generator(seed)
    k = None if k is None else check_k(k, snapshot)
    share = None if regularization is None else check_regularization(regularization)
    constraints = read_constraints(snapshot, fixed, min_size, max_size)
    labels = np.empty(0, INDEX)
    if len(snapshot):
        with solving("spectral_communities", progress):
            labels = find_communities(snapshot.similarity, k, constraints, share, rng)
    return from_labels(labels, snapshot.terms)
