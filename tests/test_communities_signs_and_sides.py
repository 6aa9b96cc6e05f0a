"""Signed and bipartite networks, and the objectives behind them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import (
    allow_strays,
    assert_connected,
    assert_partition,
    graphs_with_labels,
    labels_of,
    planted,
    similarity,
)
from scipy import sparse
from sklearn.metrics import adjusted_rand_score as ari

import nx_spectralcut as sc
from nx_spectralcut.communities.network import as_network
from nx_spectralcut.communities.passes import climb
from nx_spectralcut.graph.labels import compact

SIGNED = graphs_with_labels(weights=st.integers(-2, 2) | st.floats(0.01, 9) | st.floats(-9, -0.01))


def dense_modularity(A, labels):
    surplus = A - np.outer(A.sum(axis=1), A.sum(axis=0)) / (A.sum() or 1)
    return surplus[labels[:, None] == labels].sum()


@given(SIGNED)
def test_the_signed_objective_against_a_dense_matrix(case):
    S, grouping = similarity(case[0]), compact(case[1])
    np.fill_diagonal(S, 0)
    S[np.abs(S) < 1e-9] = 0
    positive, negative = np.maximum(S, 0), np.maximum(-S, 0)
    if not positive.any():
        return
    network = as_network(sc.SpectralGraph(S).signed, None, tempered=False)
    friends, enemies = (dense_modularity(A, case[1]) for A in (positive, negative))
    camps = network.for_camps().quality_of(grouping)
    assert camps == pytest.approx((friends - enemies) / positive.sum(), abs=1e-9)
    expected = (friends - negative[case[1][:, None] == case[1]].sum()) / positive.sum()
    assert network.quality_of(grouping) == pytest.approx(expected, abs=1e-9)
    assert network.contracted(*grouping).quality() == pytest.approx(expected, abs=1e-9)
    assert network.quality_of(climb(network, np.random.default_rng(0))) >= network.quality() - 1e-9


def test_the_bipartite_objective_is_barbers():
    rng = np.random.default_rng(0)
    B, labels = rng.poisson(0.4, (20, 30)), rng.integers(3, size=50)
    snapshot = sc.SpectralGraph.from_biadjacency(B)
    network = as_network(snapshot.signed, snapshot.sides, tempered=False)
    arcs = np.block([[np.zeros((20, 20)), B], [np.zeros((30, 50))]])
    assert network.quality_of(compact(labels)) == pytest.approx(
        dense_modularity(arcs, labels) / B.sum()
    )


@allow_strays
@given(SIGNED)
def test_signed_answers_keep_the_conventions(case):
    G, labels = case
    k = len(set(labels))
    for options in {}, {"resolution": 2}, {"initial": labels}:
        assert_connected(similarity(G), labels_of(G, sc.spectral_communities(G, **options)))
    assert_partition(G, sc.spectral_communities(G, k), k)
    assert_partition(G, sc.community_hierarchy(G).cut(k), k)
    assert len(sc.spectral_communities(G, max_size=3, fixed={0: "a"})[0]) <= 3


@pytest.mark.parametrize(("camps", "size"), [(2, 30), (2, 1000), (3, 300), (4, 200)])
def test_camps_that_only_the_signs_reveal(camps, size):
    """Friendships ignore the camps, and enmities run between them."""
    truth = np.repeat(np.arange(camps), size)
    friends, enemies = (
        planted([len(truth)], d, 0, seed)[0] for seed, d in enumerate([5 * camps, 12 * camps])
    )
    enemies = sparse.coo_array(enemies)
    enemies.data[truth[enemies.row] == truth[enemies.col]] = 0
    for k in None, camps:
        labels = sc.spectral_communities(friends - enemies, k)
        assert ari(truth, labels) > 0.8


@pytest.mark.parametrize("camps", [2, 5])
@pytest.mark.parametrize("flipped", [0, 0.1])
def test_camps_in_a_random_graph(camps, flipped):
    truth, edges = np.repeat(np.arange(camps), 200), sparse.triu(planted([200 * camps], 30, 0)[0])
    is_flipped = np.random.default_rng(1).random(edges.nnz) < flipped
    edges.data[(truth[edges.row] != truth[edges.col]) != is_flipped] = -1
    assert ari(truth, sc.spectral_communities(edges + edges.T)) > 0.93


@pytest.mark.parametrize("market", [0, 1])
def test_a_correlation_matrix_as_it_is(market):
    rng, truth = np.random.default_rng(0), np.repeat(np.arange(6), 25)
    factors = rng.normal(size=(3, 300))
    series = np.vstack([factors, -factors])[truth] + market * rng.normal(size=300)
    correlations = np.corrcoef(series + rng.normal(size=(150, 300)))
    for k in None, 6:
        assert ari(truth, sc.spectral_communities(correlations, k)) == 1


@pytest.mark.parametrize("shape", [(60, 60), (20, 400)])
def test_rows_and_columns_cluster_together(shape):
    rows, columns = (np.repeat(np.arange(4), count) for count in shape)
    chances = np.where(rows[:, None] == columns, 10, 0.6) / min(shape)
    snapshot = sc.SpectralGraph.from_biadjacency(
        np.random.default_rng(0).random(chances.shape) < chances
    )
    for k in None, 4:
        assert ari(np.append(rows, columns), sc.spectral_communities(snapshot, k)) > 0.97
