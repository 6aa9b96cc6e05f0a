"""The scikit-learn estimator."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import networkx as nx
import numpy as np
from scipy import sparse

from nx_spectralcut.adapters.partitions import from_labels
from nx_spectralcut.adapters.snapshot import SpectralGraph
from nx_spectralcut.api.arguments import check_choice, check_count
from nx_spectralcut.api.cuts import multiway_ncut
from nx_spectralcut.api.scores import mncut, mncut_lower_bound
from nx_spectralcut.api.selection import select_k
from nx_spectralcut.builders.checks import check_positive, looks_like_distances
from nx_spectralcut.builders.cloud import Cloud, attach, connect
from nx_spectralcut.graph.labels import indicators, overlay
from nx_spectralcut.graph.record import Array
from nx_spectralcut.graph.validation import MAX_COUNT
from nx_spectralcut.runtime.extras import import_extra
from nx_spectralcut.runtime.seeds import as_generator

_base = import_extra("sklearn.base", "sklearn")
_validation = import_extra("sklearn.utils.validation", "sklearn")

_DISTANCES = (
    "X looks like distances, but affinity='precomputed' takes similarities, so the clusters will "
    "join the samples that are furthest apart. Pass np.exp(-(X / width) ** 2). If X does hold "
    "similarities, put its largest value on the diagonal, which is otherwise ignored"
)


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
    metric : {"euclidean", "cosine", "correlation"}
        The distance between samples, as in `graph_from_points`.
    n_neighbors : int
        Used by ``"nearest_neighbors"`` and by `predict`. A sample is not its own neighbour.
    approximate : bool
        Whether to settle for most of the true neighbours, as in `graph_from_points`.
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

    Warns
    -----
    UserWarning
        If a precomputed matrix looks like distances.

    See Also
    --------
    graph_from_points, multiway_ncut, select_k

    Notes
    -----
    Equal rows get the same label, unless there are fewer distinct rows than clusters.

    Examples
    --------
    >>> from sklearn.datasets import make_circles
    >>> from sklearn.metrics import adjusted_rand_score
    >>> from nx_spectralcut import SpectralCut
    >>> X, y = make_circles(500, noise=0.05, factor=0.5, random_state=0)
    >>> model = SpectralCut("auto").fit(X)
    >>> model.n_clusters_, adjusted_rand_score(y, model.labels_)
    (2, 1.0)
    >>> inner, outer = model.predict([[0.5, 0], [0, 1]])
    >>> bool(inner == outer)
    False
    """

    # For an estimator that was pickled without them.
    metric: str = "euclidean"
    approximate: bool = False

    def __init__(
        self,
        n_clusters: int | str = 8,
        *,
        affinity: str = "nearest_neighbors",
        metric: str = "euclidean",
        n_neighbors: int = 10,
        approximate: bool = False,
        gamma: float | None = None,
        max_clusters: int = 20,
        random_state: Any = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.affinity = affinity
        self.metric = metric
        self.n_neighbors = n_neighbors
        self.approximate = approximate
        self.gamma = gamma
        self.max_clusters = max_clusters
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> "SpectralCut":
        """Cluster the rows of `X`, and return this estimator. `y` is ignored."""
        X = _validation.validate_data(self, X, accept_sparse="csr", ensure_min_samples=2)
        seed = _validation.check_random_state(self.random_state).randint(2**31 - 1)
        with _value_errors():
            if self.n_clusters != "auto":
                why = " (the number of samples) or 'auto'"
                check_count("n_clusters", self.n_clusters, 1, X.shape[0], why)
            matrix, cloud = self._similarities(X, seed)
            G = SpectralGraph(matrix)
            groups = np.arange(len(G)) if cloud is None else cloud.groups
            is_chosen = self.n_clusters == "auto"
            k = self._choose_k(G, groups, seed) if is_chosen else int(self.n_clusters)
            self.labels_ = _cut_between_groups(G, k, groups, seed)
        self._cloud = cloud
        self.n_clusters_ = k
        self.mncut_ = mncut(G, self.labels_)
        self.lower_bound_ = min(mncut_lower_bound(G, k, seed=seed), self.mncut_)
        self.affinity_matrix_ = G.to_scipy_sparse_array()
        return self

    def predict(self, X: Any) -> Array:
        """The cluster of each new sample: the one to which its edges would weigh most.

        A new sample gets edges to its `n_neighbors` nearest fitted samples, with the weights
        that `fit` uses. A fitted sample keeps its label, and the clusters do not change.

        Parameters
        ----------
        X : array_like or SciPy sparse matrix
            A row for each new sample. With ``affinity="precomputed"``, it holds the similarities
            to the fitted samples, and a row of zeros gets cluster 0.

        Returns
        -------
        numpy.ndarray
        """
        _validation.check_is_fitted(self, "_cloud")
        X = _validation.validate_data(self, X, accept_sparse="csr", reset=False)
        if self._cloud is None:
            _validation.check_non_negative(X, "SpectralCut")
            weights = sparse.csr_array(X, dtype=float)
        else:
            with _value_errors():
                weights = attach(self._cloud, X, self.n_neighbors)
        votes = weights @ indicators(self.labels_, int(self.labels_.max()) + 1)
        votes.sort_indices()
        return np.ravel(votes.argmax(axis=1)).astype(self.labels_.dtype)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.affinity == "precomputed"
        return tags

    def _similarities(self, X: Any, seed: int) -> tuple[Any, Cloud | None]:
        check_choice("affinity", self.affinity, ("nearest_neighbors", "rbf", "precomputed"))
        if self.affinity == "precomputed":
            _validation.check_non_negative(X, "SpectralCut")
            matrix = sparse.csr_array(X, dtype=float)
            if looks_like_distances(matrix):
                warnings.warn(_DISTANCES, stacklevel=3)
            # As in scikit-learn. A kernel's diagonal would make each outlier a free cluster.
            return sparse.csr_array(sparse.triu(matrix, 1) + sparse.tril(matrix, -1)), None
        scale = None if self.gamma is None else math.sqrt(0.5 / check_positive("gamma", self.gamma))
        n_neighbors = None if self.affinity == "rbf" else self.n_neighbors
        rng = as_generator(seed) if self.approximate else None
        return connect(X, n_neighbors, scale, self.metric, rng)

    def _choose_k(self, G: SpectralGraph, groups: Array, seed: int) -> int:
        most = check_count("max_clusters", self.max_clusters, 2, MAX_COUNT)
        if not G.similarity.entry_count:
            raise ValueError("no two samples are similar, so n_clusters cannot be chosen")
        # With more clusters than this, some would be single samples, or would part copies.
        most = min(most, int(np.count_nonzero(G.similarity.volumes)) // 2, int(groups.max()) + 1)
        return int(select_k(G, most, seed=seed).k)


def _cut_between_groups(G: SpectralGraph, k: int, groups: Array, seed: int) -> Array:
    """A low cut that keeps each group whole, if there are `k` groups or more."""
    labels = multiway_ncut(G, k, seed=seed)
    if k <= int(groups.max()) + 1 < overlay(groups, labels)[1]:
        # With a group's own edges as a loop, each cut between groups keeps its MNCut.
        membership = indicators(groups, int(groups.max()) + 1)
        merged = membership.T @ G.to_scipy_sparse_array() @ membership
        labels = multiway_ncut((merged + merged.T) / 2, k, seed=seed)[groups]
        labels = from_labels(labels, G.terms)
    return labels


@contextmanager
def _value_errors() -> Iterator[None]:
    try:
        yield
    except nx.NetworkXError as error:
        raise ValueError(str(error)) from error
