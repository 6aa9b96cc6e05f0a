"""The scikit-learn estimator."""

import math
from typing import Any

import networkx as nx
import numpy as np
from scipy import sparse

from nx_spectralcut.adapters.snapshot import SpectralGraph
from nx_spectralcut.api.arguments import check_choice, check_count
from nx_spectralcut.api.cuts import multiway_ncut
from nx_spectralcut.api.scores import mncut, mncut_lower_bound
from nx_spectralcut.api.selection import select_k
from nx_spectralcut.builders.checks import check_positive
from nx_spectralcut.builders.points import graph_from_points
from nx_spectralcut.graph.validation import MAX_COUNT
from nx_spectralcut.runtime.extras import import_extra

_base = import_extra("sklearn.base", "sklearn")
_validation = import_extra("sklearn.utils.validation", "sklearn")


class SpectralCut(_base.ClusterMixin, _base.BaseEstimator):  # type: ignore[name-defined]
    """Clustering by the lowest normalized cut, in place of scikit-learn's ``SpectralClustering``.

    It builds a graph with `graph_from_points`, and cuts it with `multiway_ncut`.

    Parameters
    ----------
    n_clusters : int or "auto"
        ``"auto"`` chooses, from 1 to `max_clusters`, as `select_k` does.
    affinity : {"nearest_neighbors", "rbf", "precomputed"}
        Whether to join each sample to its `n_neighbors` nearest, to join all pairs, or to take
        `X` as the similarity matrix. Its diagonal is then ignored.
    n_neighbors : int
        Used by ``"nearest_neighbors"``. A sample is not its own neighbour.
    gamma : float, optional
        Samples at distance ``d`` get the weight ``exp(-gamma * d**2)``. By default each sample
        has a scale of its own, taken from its neighbours.
    max_clusters : int
        The most that ``"auto"`` considers.
    random_state : int, numpy.random.RandomState or None
        The same data and integer give the same labels.

    Attributes
    ----------
    labels_ : numpy.ndarray
        Each sample's cluster. Cluster 0 is the largest.
    n_clusters_ : int
        The number of clusters, none of which is empty.
    mncut_ : float
        Their normalized cut.
    lower_bound_ : float
        No partition into as many clusters has a lower one.
    affinity_matrix_ : scipy.sparse.csr_array
        The graph that was cut.
    n_features_in_, feature_names_in_
        As in every scikit-learn estimator.

    Examples
    --------
    >>> from sklearn.datasets import make_circles
    >>> from sklearn.metrics import adjusted_rand_score
    >>> from nx_spectralcut import SpectralCut
    >>> X, y = make_circles(500, noise=0.05, factor=0.5, random_state=0)
    >>> adjusted_rand_score(y, SpectralCut(2).fit_predict(X))
    1.0
    """

    def __init__(
        self,
        n_clusters: int | str = 8,
        *,
        affinity: str = "nearest_neighbors",
        n_neighbors: int = 10,
        gamma: float | None = None,
        max_clusters: int = 20,
        random_state: Any = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.affinity = affinity
        self.n_neighbors = n_neighbors
        self.gamma = gamma
        self.max_clusters = max_clusters
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> "SpectralCut":
        """Cluster the rows of `X`, and return this estimator. `y` is ignored."""
        X = _validation.validate_data(self, X, accept_sparse="csr", ensure_min_samples=2)
        seed = _validation.check_random_state(self.random_state).randint(2**31 - 1)
        try:
            if self.n_clusters != "auto":
                why = " (the number of samples) or 'auto'"
                check_count("n_clusters", self.n_clusters, 1, X.shape[0], why)
            G = SpectralGraph(self._similarities(X))
            k = self._choose_k(G, seed) if self.n_clusters == "auto" else int(self.n_clusters)
            self.labels_ = multiway_ncut(G, k, seed=seed)
        except nx.NetworkXError as error:
            raise ValueError(str(error)) from error
        self.n_clusters_ = k
        self.mncut_ = mncut(G, self.labels_)
        self.lower_bound_ = min(mncut_lower_bound(G, k, seed=seed), self.mncut_)
        self.affinity_matrix_ = G.to_scipy_sparse_array()
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.affinity == "precomputed"
        return tags

    def _similarities(self, X: Any) -> Any:
        check_choice("affinity", self.affinity, ("nearest_neighbors", "rbf", "precomputed"))
        if self.affinity == "precomputed":
            _validation.check_non_negative(X, "SpectralCut")
            # As in scikit-learn. A kernel's diagonal would make each outlier a free cluster.
            matrix = sparse.csr_array(X, dtype=float)
            return sparse.csr_array(sparse.triu(matrix, 1) + sparse.tril(matrix, -1))
        scale = None if self.gamma is None else math.sqrt(0.5 / check_positive("gamma", self.gamma))
        n_neighbors = None if self.affinity == "rbf" else self.n_neighbors
        return graph_from_points(X, n_neighbors=n_neighbors, scale=scale)

    def _choose_k(self, G: SpectralGraph, seed: int) -> int:
        most = check_count("max_clusters", self.max_clusters, 2, MAX_COUNT)
        if not G.similarity.entry_count:
            raise ValueError("no two samples are similar, so n_clusters cannot be chosen")
        # With more clusters than this, some would be single samples.
        most = min(most, max(int(np.count_nonzero(G.similarity.volumes)) // 2, 2))
        return int(select_k(G, most, seed=seed).k)
