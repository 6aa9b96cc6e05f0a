import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from oracles import (
    EXTREME_WEIGHTS,
    as_sets,
    assert_partition,
    blocks,
    graphs,
    graphs_with_k,
    labels_of,
    weighted,
)
from sklearn.metrics import adjusted_mutual_info_score as ami

import nx_spectralcut as sc


def block_model(sizes, inside, outside, seed):
    chances = np.where(np.eye(len(sizes)), inside / np.array(sizes), outside / sum(sizes))
    G = nx.stochastic_block_model(sizes, chances.tolist(), seed=seed)
    return G, np.array([G.nodes[node]["block"] for node in G])


@given(graphs_with_k(most=40))
def test_exactly_k(case):
    G, k = case
    assert_partition(G, sc.spectral_communities(G, k), k)
    assert_partition(G, sc.spectral_communities(G, k, regularization=0.2), k)


@given(graphs(most=40) | graphs(weights=EXTREME_WEIGHTS))
def test_chosen_k_is_a_partition(G):
    parts = sc.spectral_communities(G)
    assert_partition(G, parts, len(parts))


@pytest.mark.parametrize(
    ("sizes", "inside", "outside"),
    [([600] * 2, 4.5, 1.2), ([100, 200, 400, 800], 9, 4), ([40] * 50, 10, 10)],
)
def test_planted_blocks_are_counted_and_beat_louvain(sizes, inside, outside):
    G, truth = block_model(sizes, inside, outside, seed=1)
    louvain = ami(truth, labels_of(G, nx.community.louvain_communities(G, seed=0)))
    for k in (None, len(sizes)):
        parts = sc.spectral_communities(G, k)
        assert len(parts) == len(sizes)
        assert ami(truth, labels_of(G, parts)) > louvain


@pytest.mark.parametrize("seed", range(3))
def test_random_graphs_are_one_community(seed):
    degrees = 2 * np.random.default_rng(seed).zipf(2.5, 1000).clip(max=30)
    for G in nx.gnm_random_graph(1000, 1500, seed=seed), nx.configuration_model(degrees, seed=seed):
        assert len(sc.spectral_communities(G)) == 1


@pytest.mark.parametrize(("count", "size"), [(2, 4), (3, 5), (30, 5), (100, 5)])
def test_no_resolution_limit_on_cliques(count, size):
    assert as_sets(
        sc.spectral_communities(
            nx.ring_of_cliques(count, size) if count > 2 else nx.barbell_graph(size, 0)
        )
    ) == blocks(count, size)


@pytest.mark.parametrize("weight", ["weight", None])
def test_karate_club_splits(weight):
    G = nx.karate_club_graph()
    clubs = [G.nodes[node]["club"] for node in G]
    for k in (None, 2):
        assert ami(clubs, labels_of(G, sc.spectral_communities(G, k, weight=weight))) > 0.6


def test_weights_that_are_noise_are_set_aside():
    G, truth = block_model([150] * 4, 11, 4, seed=0)
    G = weighted(G, lambda draw: draw.lognormvariate(0, 1.5))
    for k in (None, 4):
        assert ami(truth, labels_of(G, sc.spectral_communities(G, k))) > 0.85


def test_weights_decide_where_the_edges_alone_would_not():
    G = nx.grid_2d_graph(20, 20)
    is_left = {(row, column): column < 8 + 3 * np.sin(row / 2) for row, column in G}
    for u, v, data in G.edges(data=True):
        data["weight"] = 1.0 if is_left[u] == is_left[v] else 0.05
    assert ami(list(is_left.values()), labels_of(G, sc.spectral_communities(G, 2))) == 1


def test_both_sides_of_a_bipartite_graph_cluster_together():
    G = nx.disjoint_union_all(nx.bipartite.random_graph(30, 50, 0.25, seed=s) for s in range(3))
    G.add_edges_from(
        (i, (i + 110) % 240) for start in (0, 80, 160) for i in range(start, start + 20)
    )
    assert nx.is_bipartite(G)
    assert as_sets(sc.spectral_communities(G)) == blocks(3, 80)


@pytest.mark.parametrize("k", [None, 4])
def test_strays_do_not_change_the_rest(k):
    G, _ = block_model([100] * 4, 12, 3, seed=0)
    whole = nx.disjoint_union_all(
        [G, nx.caveman_graph(100, 2), nx.path_graph(6), nx.empty_graph(50)]
    )
    parts = sc.spectral_communities(whole, k)
    assert as_sets(part & set(G) for part in parts) == as_sets(sc.spectral_communities(G, k))


@pytest.mark.parametrize("bad", [-1, float("nan"), "auto", True])
def test_bad_regularization(bad):
    with pytest.raises(nx.NetworkXError, match="regularization must be"):
        sc.spectral_communities(nx.path_graph(5), 2, regularization=bad)
