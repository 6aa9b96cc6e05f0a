"""Continuing an earlier partition."""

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
    graphs_with_labels,
    labels_of,
    planted,
    similarity,
)
from sklearn.metrics import adjusted_rand_score as ari

import nx_spectralcut as sc


@allow_strays
@given(graphs_with_labels() | graphs_with_labels(weights=EXTREME_WEIGHTS), st.data())
def test_any_start_gives_an_answer_under_the_conventions(case, data):
    G, labels = case
    initial = {node: labels[node] for node in G if node % 3 < 2} | {"gone": 0}
    for resolution in None, 1:
        parts = sc.spectral_communities(G, initial=initial, resolution=resolution)
        assert_connected(similarity(G), labels_of(G, parts))
    k = data.draw(st.integers(1, len(G)))
    parts = sc.spectral_communities(G, k, initial=initial)
    assert_partition(G, sorted(filter(None, parts), key=len, reverse=True), k)


@allow_strays
@pytest.mark.parametrize("options", [{}, {"k": 6}, {"resolution": 2}, {"effort": "fast"}])
@pytest.mark.parametrize(
    "G",
    [
        nx.powerlaw_cluster_graph(3000, 4, 0.7, seed=0),
        nx.random_geometric_graph(2000, 0.05, seed=0),
        nx.Graph(planted([500] * 6, 6, 5)[0]),
    ],
    ids=["hubs", "geometric", "blocks"],
)
def test_a_small_change_keeps_the_communities(G, options):
    before, changed = sc.spectral_communities(G, **options), G.copy()
    nx.double_edge_swap(changed, G.number_of_edges() // 200, max_tries=10**6, seed=0)
    after = sc.spectral_communities(changed, initial=before, seed=1, **options)
    matching = sc.compare_partitions(before, after).matching
    assert sum(len(after[new] & before[old]) for new, old in matching.items()) >= 0.97 * len(G)


@pytest.mark.parametrize(("count", "inside", "anywhere"), [(3, 12, 2), (6, 10, 5), (30, 12, 3)])
def test_a_real_merge_and_a_real_split_are_found(count, inside, anywhere):
    apart = planted([200] * count, inside, anywhere)
    together = planted([400] + [200] * (count - 2), inside, anywhere)
    for (_, before), (A, after) in (apart, together), (together, apart):
        labels = sc.spectral_communities(A, initial=before)
        assert len(set(labels)) == len(set(after))
        assert ari(after, labels) > 0.97


def test_newcomers_join_their_neighbours_or_form_a_community():
    initial = [set(range(6)), set(range(8, 15)), {*range(16, 24), "gone"}]
    parts = sc.spectral_communities(nx.ring_of_cliques(4, 8), initial=initial)
    assert as_sets(parts) == blocks(4, 8)


def test_one_earlier_community_sets_no_scale():
    G = nx.ring_of_cliques(4, 8)
    assert as_sets(sc.spectral_communities(G, initial=[set(G)])) == blocks(4, 8)


@pytest.mark.parametrize(
    ("initial", "message"),
    [
        ([{"x"}], "none of the graph's nodes"),
        (np.zeros(2, int), "2 labels for 3 nodes"),
        (5, "not int"),
    ],
)
def test_bad_start(initial, message):
    with pytest.raises(nx.NetworkXError, match=message):
        sc.spectral_communities(nx.path_graph("abc"), initial=initial)


@allow_strays
@pytest.mark.parametrize(
    "options",
    [{}, {"k": 5}, {"max_size": 12}, {"min_size": 60}, {"min_size": 4, "max_size": 30}],
)
def test_an_unchanged_graph_gives_an_unchanged_answer(options):
    G = nx.powerlaw_cluster_graph(800, 2, 0.7, seed=0)
    before = sc.spectral_communities(G, **options)[::-1]
    assert sc.spectral_communities(G, initial=before, **options) == before


def test_limited_communities_outlast_a_small_change():
    G = nx.powerlaw_cluster_graph(2000, 3, 0.7, seed=0)
    before = sc.spectral_communities(G, max_size=20)
    nx.double_edge_swap(G, 10, seed=0)
    after = sc.spectral_communities(G, initial=before, max_size=20, seed=1)
    assert max(map(len, after)) <= 20
    assert sum(len(old & new) for old, new in zip(before, after, strict=False)) > 0.9 * len(G)


def test_the_living_keep_their_numbers_and_the_new_take_unused_ones():
    G, (a, b, c, d) = nx.ring_of_cliques(4, 8), (set(range(8 * i, 8 * i + 8)) for i in range(4))
    assert sc.spectral_communities(G, initial=[c, {"gone"}, a, d]) == [c, set(), a, d, b]
    labels = sc.spectral_communities(nx.to_numpy_array(G), initial=np.repeat([7, 2, 2, 40], 8))
    assert sorted(labels[8:24:8]) == [2, 41]
    assert labels[::24].tolist() == [7, 40]


@pytest.mark.parametrize("seed", range(3))
def test_groups_that_arrive_in_batches_keep_no_early_mistake(seed):
    A, truth = planted([30] * 24, 16, 1, seed)
    G, parts, order = nx.Graph(A), None, np.random.default_rng(seed).permutation(720).tolist()
    for count in range(72, 721, 72):
        parts = sc.spectral_communities(G.subgraph(order[:count]), initial=parts)
    assert ari(truth, labels_of(G, parts)) > 0.99
