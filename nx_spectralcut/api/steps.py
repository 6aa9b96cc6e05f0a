"""Following the iteration of `spectral_rounding`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from nx_spectralcut.adapters.partitions import from_labels
from nx_spectralcut.adapters.snapshot import SpectralGraph
from nx_spectralcut.graph.parts import Parts
from nx_spectralcut.graph.record import Floats, Graph
from nx_spectralcut.partition.conventions import with_isolated_nodes
from nx_spectralcut.partition.refinement.goal import Goal
from nx_spectralcut.partition.reweighting.iteration import State, weight_shares


@dataclass(frozen=True, eq=False)
class ReweightingStep:
    """One iterate of `spectral_rounding`, as its `callback` receives it.

    Attributes
    ----------
    eigenvalues : numpy.ndarray
        The k lowest of the reweighted graph's normalized Laplacian, to a few percent. They are
        all near zero once it has fallen apart.
    weights : scipy.sparse.csr_array
        The reweighted adjacency matrix, in the order of the graph's nodes.
    step_size : float
        1 for a full step, less if it had to be halved, and 0 for the starting point.
    partition
        The k parts read off this iterate.
    mncut : float
        Their MNCut, with the original weights.

    Examples
    --------
    >>> import networkx as nx
    >>> steps = []
    >>> parts = nx.community.spectral_rounding(nx.karate_club_graph(), 2, callback=steps.append)
    >>> bool(steps[-1].eigenvalues[1] < steps[0].eigenvalues[1] / 100)
    True
    """

    eigenvalues: Floats
    weights: Any
    step_size: float
    partition: Any
    mncut: float


def step_reporter(
    snapshot: SpectralGraph, graph: Graph, callback: Callable[[ReweightingStep], object]
) -> Callable[[State, Parts], None]:
    """Pass iterates to `callback` in the user's terms. `graph` lacks the isolated nodes."""
    shares = np.ones(graph.entry_count)

    def observe(state: State, parts: Parts) -> None:
        shares[:] = weight_shares(graph, state, shares)
        weights = snapshot.to_scipy_sparse_array()
        weights.data[weights.indices != weights.tocoo().row] *= shares
        labels = with_isolated_nodes(
            snapshot.similarity, parts.k, Goal(), lambda *_: parts.labels.take(state.parents)
        )
        partition = from_labels(labels, snapshot.terms)
        values = state.pairs.values.copy()
        callback(ReweightingStep(values, weights, state.step_size, partition, parts.mncut()))

    return observe
