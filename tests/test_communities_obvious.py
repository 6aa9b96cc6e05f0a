"""Relations that must hold wherever the answer is obvious, on inputs drawn afresh for each seed."""

import logging

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from oracles import allow_strays, as_sets, assert_connected, blocks, planted
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score as ari

import nx_spectralcut as sc


def uneven(rng, smallest, largest):
    sizes = np.geomspace(smallest, largest, rng.integers(3, 7)).astype(int)
    return np.arange(len(sizes)).repeat(sizes)


def symmetric(matrix):
    return np.triu(matrix, 1) + np.triu(matrix, 1).T


def dense_blocks(rng):
    truth = uneven(rng, 8, 200)
    chances = np.where(truth[:, None] == truth, 0.85, 0.005)
    A = symmetric(1.0 * (rng.random(chances.shape) < chances))
    firsts = np.unique(truth, return_index=True)[1]
    A[firsts[1:], firsts[:-1]] = A[firsts[:-1], firsts[1:]] = 1
    return A, truth


def counts_of_contacts(rng):
    truth = uneven(rng, 20, 120)
    rates = np.where(truth[:, None] == truth, 1.5, 0.01)
    return symmetric(1.0 * rng.poisson(rates)), truth


def chained_cliques(rng):
    sizes = rng.integers(5, 20, rng.integers(5, 40))
    G = nx.disjoint_union_all(map(nx.complete_graph, sizes))
    nx.add_path(G, np.cumsum(sizes) - 1)
    return nx.to_numpy_array(G), np.arange(len(sizes)).repeat(sizes)


def kernel(rng):
    truth = uneven(rng, 20, 150)
    points = rng.normal(size=(truth.max() + 1, 150))[truth] + rng.normal(size=(len(truth), 150))
    return np.exp(-squareform(pdist(points, "sqeuclidean")) / 600), truth


def shares_with_a_market(rng):
    truth = uneven(rng, 15, 100)
    returns = rng.normal(size=(truth.max() + 1, 400))[truth] + rng.normal(size=400)
    return np.corrcoef(returns + 1.3 * rng.normal(size=returns.shape)), truth


def hostile_camps(rng):
    truth = np.repeat([0, 1, 2], [200, 30, 30])
    is_friendly = (truth[:, None] == truth) ^ (rng.random((260, 260)) < 0.04)
    return symmetric((2.0 * is_friendly - 1) * (rng.random((260, 260)) < 0.35)), truth


FAMILIES = [
    dense_blocks,
    counts_of_contacts,
    chained_cliques,
    kernel,
    shares_with_a_market,
    hostile_camps,
]


@pytest.fixture(params=[(family, seed) for family in FAMILIES for seed in range(3)])
def case(request):
    family, seed = request.param
    A, truth = family(rng := np.random.default_rng(seed))
    order = rng.permutation(len(A))
    return A[order][:, order], truth[order]


def assert_same(truth, labels):
    assert len(set(labels)) == len(set(truth))
    assert ari(truth, labels) > 0.98


def test_the_answer_is_the_same_however_it_is_asked_for(case):
    A, truth = case
    labels, hierarchy = sc.spectral_communities(A), sc.community_hierarchy(A)
    assert_same(truth, labels)
    assert_same(truth, sc.spectral_communities(A, seed=1))
    assert np.array_equal(sc.spectral_communities(A, truth.max() + 1), labels)
    assert np.array_equal(hierarchy.levels[hierarchy.chosen], labels)
    assert np.array_equal(sc.spectral_communities(A, initial=3 * labels + 5), 3 * labels + 5)


def test_small_components_change_nothing(case):
    dust = [np.ones((size, size)) for size in [1, 2, 3, 4] * 20]
    dusty = sparse.block_diag([case[0], *dust]).tocsr()
    labels = sc.spectral_communities(dusty)
    assert ari(sc.spectral_communities(case[0]), labels[: len(case[1])]) == 1
    assert labels.max() == case[1].max() + len(dust)
    assert np.array_equal(sc.spectral_communities(dusty, labels.max() + 1), labels)


@allow_strays
def test_limits_only_split_and_merge(case):
    A, truth = case
    sizes = np.bincount(truth)
    capped = sc.spectral_communities(A, max_size=sizes.max() // 2)
    assert np.bincount(capped).max() <= sizes.max() // 2
    assert_connected(A, capped)
    assert pd.crosstab(capped, truth).max(axis=1).sum() > 0.98 * len(truth)
    floored = np.bincount(sc.spectral_communities(A, min_size=sizes.min() + 1))
    assert floored.min() > sizes.min()
    assert len(floored) >= np.count_nonzero(sizes > sizes.min())


def test_fewer_communities_of_a_full_matrix_join_the_most_alike():
    truth = np.repeat(range(4), 30)
    noise = symmetric(np.random.default_rng(0).random((120, 120)))
    S = (truth[:, None] == truth) + 0.3 * (truth[:, None] // 2 == truth // 2) + 0.05 * noise
    assert_same(truth, sc.spectral_communities(S))
    assert_same(truth // 2, sc.spectral_communities(S, 2))


@pytest.mark.parametrize("seed", range(4))
def test_noise_is_one_community_whatever_its_weights(seed):
    rng, edges = np.random.default_rng(seed), sparse.triu(planted([1000], 10, 0, seed)[0])
    edges.data = rng.lognormal(size=edges.nnz)
    assert np.bincount(sc.spectral_communities(edges + edges.T))[0] > 995
    assert not sc.spectral_communities(np.corrcoef(rng.normal(size=(150, 1000)))).any()


def test_distances_get_a_warning():
    correlations = shares_with_a_market(np.random.default_rng(0))[0]
    for function in sc.spectral_communities, sc.community_hierarchy:
        with pytest.warns(UserWarning, match="look like distances"):
            function(1 - correlations)


@pytest.mark.parametrize(
    ("G", "fewest", "most"),
    [
        (nx.les_miserables_graph(), 5, 6),
        (nx.davis_southern_women_graph(), 2, 4),
        (nx.path_graph(30), 4, 7),
    ],
)
def test_small_classics_get_one_scale_from_any_seed(G, fewest, most):
    assert all(fewest <= len(sc.spectral_communities(G, seed=seed)) <= most for seed in range(8))


def test_min_size_merges_no_more_than_it_must():
    assert 40 <= len(sc.spectral_communities(nx.ring_of_cliques(100, 5), min_size=6)) <= 50


@pytest.mark.parametrize("max_size", [None, 25])
def test_small_components_are_pooled_last(max_size):
    G = nx.disjoint_union(nx.ring_of_cliques(4, 8), nx.caveman_graph(20, 2))
    with pytest.warns(sc.StrayNodesWarning, match="^40 of the 72 nodes.*pooled last"):
        parts = sc.spectral_communities(G, min_size=5, max_size=max_size)
    assert as_sets(parts[:4]) == blocks(4, 8)
    assert len(parts) == (6 if max_size else 5)


@pytest.mark.parametrize("G", [nx.star_graph(300), nx.complete_graph(120), nx.path_graph(500)])
def test_what_modularity_cannot_divide_still_keeps_max_size(G):
    parts = sc.spectral_communities(G, max_size=7, fixed=pd.Series({1: "a", 50: "b", 60: None}))
    assert 1 < len(parts[0]) <= 7
    assert all(nx.is_connected(G.subgraph(part)) for part in parts)


def test_every_proposal_is_logged_with_its_score(caplog):
    with caplog.at_level(logging.DEBUG, "nx_spectralcut"):
        sc.spectral_communities(nx.ring_of_cliques(6, 5))
    proposals = [message for message in caplog.messages if "are saved" in message]
    assert any(message.startswith("modularity at 1 proposes 6") for message in proposals)
    assert any(message.startswith("the judge's mosaic proposes 6") for message in proposals)


@pytest.mark.parametrize("sizes", [[100, 100], [165, 30], [500, 100, 50]])
def test_far_clouds_are_not_cut_into_patches(sizes):
    truth = np.repeat(range(len(sizes)), sizes)
    points = 20 * truth[:, None] + np.random.default_rng(0).normal(size=(len(truth), 2))
    assert_same(truth, sc.spectral_communities(np.exp(-squareform(pdist(points) ** 2) / 50)))


@pytest.mark.parametrize("kept", [0.2, 0.45, 0.55])
def test_a_threshold_does_not_hide_the_groups(kept):
    rng, truth = np.random.default_rng(0), np.repeat(range(8), 40)
    S = np.corrcoef(rng.normal(size=(8, 60))[truth] + 0.7 * rng.normal(size=(320, 60))) + 1
    assert_same(truth, sc.spectral_communities(S * (np.quantile(S, 1 - kept) < S)))


def test_one_nodes_community_in_a_full_matrix():
    S, truth = kernel(np.random.default_rng(0))
    assert sc.local_community(S, [0]).tolist() == np.flatnonzero(truth == 0).tolist()


@pytest.mark.parametrize("seed", range(8))
def test_small_camps_beside_a_large_one_with_few_edges(seed):
    rng, truth = np.random.default_rng(seed), np.repeat(range(3), [200, 20, 20])
    signs = np.where(truth[:, None] == truth, 1, -1) * rng.choice(
        [1, -1], (240, 240), p=[0.95, 0.05]
    )
    A = symmetric(1.0 * signs * (rng.random((240, 240)) < 0.2))
    assert ari(truth, sc.spectral_communities(A)) > 0.9
