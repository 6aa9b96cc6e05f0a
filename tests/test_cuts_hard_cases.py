"""Kinds of input on which cuts, certificates and the choice of k have been wrong."""

from fractions import Fraction

import networkx as nx
import numpy as np
import oracles
import pytest
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import adjusted_mutual_info_score

import nx_spectralcut as sc


def cosines(points):
    points = points / np.linalg.norm(points, axis=1, keepdims=True)
    return np.maximum(np.triu(points @ points.T, 1) + np.triu(points @ points.T, 1).T, 0)


@pytest.mark.parametrize(
    "edges",
    [
        [(0, 1, 1e170), (2, 3, 1e-170), (3, 4, 1e-200)],
        [(0, 1, 1e170), (2, 3, 1e-170), (3, 4, 1e-170)],
        [(0, 1, 1e200), (2, 3, 1e200), (0, 4, 1e-200), (4, 2, 1e-190)],
        [(0, 1, 1e200), (2, 3, 1e200), (1, 2, 1e-200), (4, 5, 1e200)],
    ],
)
def test_certificates_hold_in_exact_arithmetic(edges):
    def exact_mncut(labels):
        cuts, volumes = [0] * k, [0] * k
        for *ends, weight in edges:
            for part in labels[ends]:
                volumes[part] += Fraction(weight)
                cuts[part] += Fraction(weight) * int(labels[ends[0]] != labels[ends[1]])
        return sum(cut / volume for cut, volume in zip(cuts, volumes, strict=True))

    G = nx.empty_graph(1 + max(max(edge[:2]) for edge in edges))
    G.add_weighted_edges_from(edges)
    snapshot = sc.SpectralGraph(G)
    for k in 2, 3:
        partitions = oracles.all_partitions(len(G), k)
        cuts = list(map(exact_mncut, partitions))
        for labels, cut in zip(partitions, cuts, strict=True):
            certificate = sc.certify_partition(snapshot, labels)
            assert certificate.ratio > 1 or cut == min(cuts)
            assert certificate.max_distance != 0 or sum(other <= cut for other in cuts) == 1


@pytest.mark.parametrize("seed", range(5))
def test_quiet_groups_are_not_swallowed(seed):
    rng, truth = (
        np.random.default_rng(seed),
        np.repeat(range(8), [300, 150, 80, 60, 40, 30, 20, 15]),
    )
    S = cosines(rng.normal(size=(8, 64))[truth] + 0.6 * rng.normal(size=(len(truth), 64)))
    labels = sc.SpectralCut(8, affinity="precomputed").fit_predict(S)
    assert sc.mncut(S, labels) <= sc.mncut(S, truth) * (1 + 1e-9)


def documents(topic_count, rng):
    """Each mixes its topic's words with other topics' and with common ones."""
    truth, common = np.arange(500) % topic_count, 1 / np.arange(1, 2001)
    topics = rng.dirichlet(np.full(2000, 0.05), topic_count)
    mixtures = rng.dirichlet(np.full(topic_count, 0.5), 500) + np.eye(topic_count)[truth] / 2
    odds = rng.uniform(0.1, 1.0, (500, 1)) * mixtures @ topics + common / common.sum()
    counts = rng.multinomial(150, odds / odds.sum(axis=1, keepdims=True))
    return cosines(TfidfTransformer().fit_transform(counts).toarray()), mixtures.argmax(axis=1)


@pytest.mark.parametrize("topic_count", [4, 6])
def test_topics_are_counted_though_they_overlap(topic_count):
    S, truth = documents(topic_count, np.random.default_rng(0))
    selection = sc.select_k(S, 12)
    assert abs(selection.k - topic_count) <= 2
    assert adjusted_mutual_info_score(truth, selection.partition) > 0.2
    assert selection.criteria["mncut"][selection.k - 1] == sc.mncut(S, selection.partition)
    assert sc.select_k(S, 2).k == 2


@pytest.mark.parametrize("dimension", [3, 30, 300])
def test_a_full_matrix_of_one_cloud_has_no_topics(dimension):
    rng = np.random.default_rng(dimension)
    assert sc.select_k(cosines(rng.normal(size=(400, dimension))), 12).k == 1
    assert sc.select_k(documents(1, rng)[0], 12).k == 1


def test_refinement_that_undoes_communities_says_what_to_call():
    G = nx.planted_partition_graph(2, 100, 0.2, 0.05, seed=0)
    nx.add_path(G, [0, *range(200, 206)])
    camps = np.arange(206) // 100 % 2
    with pytest.warns(sc.FringeCutWarning, match="spectral_communities as initial"):
        sc.refine_partition(G, camps)
    assert min(map(len, sc.spectral_communities(G, 2, initial=camps))) >= 95


@pytest.mark.parametrize("sides", [(60, 75), (16, 20, 25)])
def test_a_lattice_is_bisected_straight_across(sides):
    A = nx.to_scipy_sparse_array(nx.grid_graph(sides))
    best = sc.mncut(A, 2 * (np.arange(A.shape[0]) * sides[-1] // A.shape[0]) >= sides[-1])
    for seed in range(5):
        assert sc.mncut(A, sc.multiway_ncut(A, 2, seed=seed)) < 1.02 * best
