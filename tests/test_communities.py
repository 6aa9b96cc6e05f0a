import warnings

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import (
    EXTREME_WEIGHTS,
    allow_strays,
    as_sets,
    assert_connected,
    assert_partition,
    blocks,
    graphs,
    graphs_with_k,
    labels_of,
    similarity,
    weighted,
)
from sklearn.metrics import adjusted_mutual_info_score as ami

import nx_spectralcut as sc


def block_model(sizes, inside, outside, seed):
    chances = np.where(np.eye(len(sizes)), inside / np.array(sizes), outside / sum(sizes))
    G = nx.stochastic_block_model(sizes, chances.tolist(), seed=seed)
    return G, np.array([G.nodes[node]["block"] for node in G])


@allow_strays
@given(graphs_with_k(most=40) | graphs_with_k(weights=EXTREME_WEIGHTS))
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
    G = G.subgraph(max(nx.connected_components(G), key=len))
    truth = truth[list(G)]
    louvain = ami(truth, labels_of(G, nx.community.louvain_communities(G, seed=0)))
    for k in (None, len(sizes)):
        parts = sc.spectral_communities(G, k)
        assert len(parts) == len(sizes)
        assert ami(truth, labels_of(G, parts)) > louvain


@pytest.mark.parametrize("seed", range(3))
def test_random_graphs_are_one_community(seed):
    degrees = 2 * np.random.default_rng(seed).zipf(2.5, 1000).clip(max=30)
    for G in nx.gnm_random_graph(1000, 1500, seed=seed), nx.configuration_model(degrees, seed=seed):
        assert as_sets(sc.spectral_communities(G)) == as_sets(nx.connected_components(G))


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
    assert ami(clubs, labels_of(G, sc.spectral_communities(G, 2, weight=weight))) > 0.6
    parts = sc.spectral_communities(G, weight=weight)
    assert 2 <= len(parts) <= 4
    assert ami(clubs, labels_of(G, parts)) > 0.5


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


@pytest.mark.parametrize("bad", [-1, float("nan"), "auto", True])
def test_bad_regularization(bad):
    with pytest.raises(nx.NetworkXError, match="regularization must be"):
        sc.spectral_communities(nx.path_graph(5), 2, regularization=bad)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        *(({"resolution": bad}, "resolution must be") for bad in (0, -1, np.nan, "1", True)),
        ({"effort": "quick"}, "effort must be one of 'fast'"),
        ({"k": 2, "resolution": 1}, "not both"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(nx.NetworkXError, match=message):
        sc.spectral_communities(nx.path_graph(5), **arguments)


@pytest.mark.parametrize("effort", ["fast", "default", "thorough"])
@given(graphs(most=40) | graphs(weights=EXTREME_WEIGHTS), st.sampled_from([None, 0.3, 5]))
def test_communities_are_connected(effort, G, resolution):
    S = similarity(G)
    assert_connected(
        S, labels_of(G, sc.spectral_communities(G, resolution=resolution, effort=effort))
    )


@given(graphs_with_k(most=40), st.sampled_from(["fast", "default"]))
def test_with_k_only_the_largest_holds_strays_and_a_warning_counts_them(case, effort):
    G, k = case
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        parts = sc.spectral_communities(G, k, effort=effort)
    simple = nx.from_numpy_array(similarity(G))
    pieces = [list(nx.connected_components(simple.subgraph(part))) for part in parts]
    assert all(len(own) == 1 for own in pieces[1:])
    strays = len(parts[0]) - max(map(len, pieces[0]))
    assert [str(each.message).split()[0] for each in caught] == [str(strays)] * (strays > 0)


@pytest.mark.parametrize("effort", ["fast", "default", "thorough"])
@pytest.mark.parametrize("resolution", [0.5, 1, 3])
def test_resolution_is_that_of_modularity(resolution, effort):
    G = weighted(nx.powerlaw_cluster_graph(600, 3, 0.5, seed=0), lambda draw: draw.paretovariate(2))
    ours = sc.spectral_communities(G, resolution=resolution, effort=effort)
    theirs = nx.community.louvain_communities(G, resolution=resolution, seed=0)
    scores = [nx.community.modularity(G, parts, resolution=resolution) for parts in (ours, theirs)]
    assert scores[0] > scores[1] * (0.98 if effort == "fast" else 1)
