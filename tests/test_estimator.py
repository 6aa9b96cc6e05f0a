"""SpectralCut, against scikit-learn's checks and its own estimator."""

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.cluster import SpectralClustering
from sklearn.datasets import load_digits, make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score, pairwise_distances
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


@pytest.mark.parametrize("dimensions", [2, 10, 50])
@pytest.mark.parametrize("affinity", ["nearest_neighbors", "rbf"])
def test_auto_finds_one_cluster(dimensions, affinity):
    X = np.random.default_rng(0).normal(size=(300, dimensions))
    model = SpectralCut("auto", affinity=affinity).fit(X)
    assert (model.n_clusters_, model.labels_.max(), model.mncut_) == (1, 0, 0)


def test_auto_finds_about_ten_digits():
    assert 9 <= SpectralCut("auto").fit(load_digits().data).n_clusters_ <= 12


@pytest.mark.parametrize(("copies", "jitter"), [(12, 1e-6), (12, 1e-2), (50, 1e-3)])
def test_near_copies_are_no_cluster(copies, jitter):
    X, y = make_blobs(600, centers=[[0, 0], [5, 0], [2, 5]], random_state=0)
    clump = np.random.default_rng(0).normal(X[0], jitter, (copies, 2))
    labels = SpectralCut(3).fit_predict(np.vstack([X, clump]))
    assert adjusted_rand_score(np.append(y, [y[0]] * copies), labels) > 0.9


@pytest.mark.parametrize("spread", [0, 1e-6, 1e-2])
def test_a_cluster_may_be_as_tight_as_copies(spread):
    centers = [[0, 0], [5, 0], [2, 4.5]]
    X, y = make_blobs(600, centers=centers, cluster_std=[1, 1, spread], random_state=0)
    assert adjusted_rand_score(y, SpectralCut(3).fit_predict(X)) > 0.9


@pytest.mark.parametrize("k", [2, 3, 8, 20])
@pytest.mark.parametrize("mean", [0.7, 2])
def test_equal_rows_stay_together(k, mean):
    X = np.random.default_rng(0).poisson(mean, (500, 3))
    labels = SpectralCut(k).fit_predict(X)
    assert len(np.unique(np.column_stack([X, labels]), axis=0)) == len(np.unique(X, axis=0))
    sizes = np.bincount(labels).tolist()
    assert (len(sizes), sizes) == (k, sorted(sizes, reverse=True))


def test_fewer_distinct_rows_than_clusters():
    X = np.eye(3).repeat(20, axis=0)
    assert len(set(SpectralCut(5).fit_predict(X))) == 5
    assert SpectralCut("auto").fit(X).n_clusters_ == 3
    assert SpectralCut("auto").fit(X[:20]).n_clusters_ == 1


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cosine", "manhattan"])
@pytest.mark.parametrize("data", [MOONS, BLOBS])
def test_distances_are_told_from_similarities(metric, data):
    distances = pairwise_distances(data[0][:250], metric=metric)
    model = SpectralCut(1, affinity="precomputed")
    with pytest.warns(UserWarning, match="looks like distances"):
        model.fit(distances)
    # Warnings are errors here.
    model.fit(np.exp(-distances / distances.mean()) - np.eye(250))


@pytest.mark.parametrize("G", [nx.complete_graph(20), nx.complete_bipartite_graph(10, 10)])
def test_dense_graphs_are_not_taken_for_distances(G):
    assert len(SpectralCut(1, affinity="precomputed").fit_predict(nx.to_numpy_array(G))) == 20


@pytest.mark.parametrize("data", [MOONS, CIRCLES, BLOBS])
@pytest.mark.parametrize("options", [{}, {"gamma": 1.0}])
def test_predict(data, options):
    X, y = data
    model = SpectralCut(len(set(y)), **options).fit(X[:-50])
    labels = model.predict(X)
    assert (labels[:-50] == model.labels_).all()
    assert adjusted_rand_score(y[-50:], labels[-50:]) > 0.9


def test_predict_is_the_heaviest_cluster_among_the_neighbours():
    rng = np.random.default_rng(0)
    X, new = rng.normal(size=(200, 12)), rng.normal(size=(80, 12))
    model = SpectralCut(4).fit(X)
    distances, own = pairwise_distances(new, X), np.sort(pairwise_distances(X))[:, 7]
    weights = np.exp(-(distances**2) / np.outer(np.sort(distances)[:, 6], own))
    weights *= distances.argsort().argsort() < 10
    assert (model.predict(new) == (weights @ np.eye(4)[model.labels_]).argmax(axis=1)).all()


def test_predict_far_away():
    X, _ = make_blobs(100, centers=[[0, 0], [9, 0]], random_state=0)
    model = SpectralCut(2, gamma=1.0).fit(X)
    assert (model.predict([[-1e4, 0], [1e4, 0]]) == model.predict([[0, 0], [9, 0]])).all()
    assert model.predict([[1e300, 0]]).shape == (1,)


def test_predict_by_cosine_and_from_similarities():
    X, y = BLOBS
    lengths = np.geomspace(1e-3, 1e3, len(X))[:, None]
    model = SpectralCut(5, metric="cosine").fit(csr_matrix(X * lengths)[:300])
    assert adjusted_rand_score(y, model.predict(X)) > 0.95
    kernel = rbf_kernel(X, X[:300], gamma=0.2)
    model = SpectralCut(5, affinity="precomputed").fit(kernel[:300])
    assert adjusted_rand_score(y, model.predict(kernel)) > 0.95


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
        ({"metric": "city"}, "metric must be one of"),
        ({"n_neighbors": 0}, "n_neighbors"),
        ({"gamma": 0}, "gamma"),
        ({"gamma": 1e12}, "underflows"),
    ],
)
def test_bad_parameters_are_value_errors(options, message):
    with pytest.raises(ValueError, match=message):
        SpectralCut(**options).fit(np.abs(MOONS[0]))
