"""SpectralCut, against scikit-learn's checks and its own estimator."""

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.cluster import SpectralClustering
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import estimator_checks_generator

from nx_spectralcut import SpectralCut

MOONS = make_moons(400, noise=0.06, random_state=0)
CIRCLES = make_circles(500, noise=0.05, factor=0.5, random_state=0)
BLOBS = make_blobs(400, centers=5 * np.eye(5), random_state=0)


@pytest.mark.parametrize(
    ("estimator", "check"),
    [
        *estimator_checks_generator(SpectralCut()),
        *estimator_checks_generator(SpectralCut("auto", affinity="rbf", max_clusters=4)),
    ],
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("data", [MOONS, CIRCLES, BLOBS])
@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_defaults_find_the_clusters_and_their_number_in_any_unit(data, unit):
    X, y = data
    for n_clusters in len(set(y)), "auto":
        model = SpectralCut(n_clusters).fit(X * unit)
        assert model.n_clusters_ == len(set(y))
        assert adjusted_rand_score(y, model.labels_) > 0.97


def test_the_same_gamma_gives_the_same_graph_and_no_higher_cut():
    X, _ = make_blobs(120, centers=4, cluster_std=2, random_state=1)
    options = {"n_clusters": 4, "affinity": "rbf", "gamma": 0.3, "random_state": 0}
    ours, theirs = SpectralCut(**options).fit(X), SpectralClustering(**options).fit(X)
    S = theirs.affinity_matrix_ - np.eye(len(X))
    np.testing.assert_allclose(ours.affinity_matrix_.toarray(), S, atol=1e-12)
    G = nx.from_numpy_array(ours.affinity_matrix_.toarray())

    def cut(labels):
        return sum(S[labels == c][:, labels != c].sum() / S[labels == c].sum() for c in range(4))

    assert ours.mncut_ == pytest.approx(cut(ours.labels_))
    assert ours.mncut_ <= cut(theirs.labels_) + 1e-9
    assert ours.lower_bound_ == pytest.approx(nx.normalized_laplacian_spectrum(G)[:4].sum())


@pytest.mark.parametrize("form", [np.array, csr_matrix])
def test_a_precomputed_kernels_diagonal_does_not_isolate_an_outlier(form):
    X, y = make_blobs(100, centers=[[0, 0], [5, 0]], cluster_std=0.8, random_state=0)
    kernel = form(rbf_kernel(np.vstack([X, [[0, 9]]]), gamma=0.5))
    labels = SpectralCut(2, affinity="precomputed").fit_predict(kernel)
    assert adjusted_rand_score(y, labels[:-1]) > 0.9
    assert (kernel.diagonal() == 1).all()


def test_auto_with_more_components_than_it_may_choose():
    cliques = nx.to_numpy_array(nx.caveman_graph(6, 4))
    model = SpectralCut("auto", affinity="precomputed", max_clusters=4).fit(cliques)
    assert (model.n_clusters_, model.mncut_) == (4, 0)


def test_in_a_pipeline():
    X, y = BLOBS
    pipeline = make_pipeline(StandardScaler(), SpectralCut(5))
    assert adjusted_rand_score(y, pipeline.fit_predict(X * [1, 10, 100, 1000, 1])) > 0.97


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_clusters": 0}, "n_clusters must be an integer from 1 to 400"),
        ({"n_clusters": "many"}, "or 'auto'"),
        ({"n_clusters": "auto", "max_clusters": 1}, "max_clusters"),
        ({"affinity": "cosine"}, "affinity must be one of"),
        ({"affinity": "precomputed"}, "must be square"),
        ({"n_neighbors": 0}, "n_neighbors"),
        ({"gamma": 0}, "gamma"),
        ({"gamma": 1e12}, "underflows"),
    ],
)
def test_bad_parameters_are_value_errors(options, message):
    with pytest.raises(ValueError, match=message):
        SpectralCut(**options).fit(np.abs(MOONS[0]))
