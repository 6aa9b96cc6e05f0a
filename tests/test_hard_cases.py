"""Small inputs on which other tools fail, in every function that they concern."""

import math
import random

import networkx as nx
import numpy as np
import pytest
from networkx.algorithms.community.quality import NotAPartition
from oracles import (
    CUTTERS,
    EVERY_METHOD,
    PARTITIONERS,
    allow_fringe,
    allow_strays,
    as_sets,
    assert_partition,
    blocks,
    chained_cliques,
    each,
    labels_of,
)

import nx_spectralcut as sc


@each(EVERY_METHOD)
@allow_fringe
def test_expander_returns(method):
    G = nx.random_regular_graph(5, 100, seed=1)
    assert_partition(G, method(G, 2), 2)


@each(EVERY_METHOD)
@allow_strays
def test_sparse_random_graphs_never_fail(method):
    for edges in range(5, 41):
        G = nx.gnm_random_graph(20, edges, seed=edges)
        assert_partition(G, method(G, 2), 2)


@each(CUTTERS)
def test_long_path_is_cut_in_the_middle(method):
    assert as_sets(method(nx.path_graph(3000), 2)) == blocks(2, 1500)


@pytest.fixture(scope="module")
def four_blocks():
    G = nx.planted_partition_graph(4, 2500, 0.0050, 0.0002, seed=0)
    return nx.to_scipy_sparse_array(G, range(10_000))


@each(PARTITIONERS)
def test_blocks_that_fill_in_a_factorisation(method, four_blocks):
    assert sc.variation_of_information(method(four_blocks, 4), np.arange(10_000) // 2500) < 0.05


@each(CUTTERS)
def test_repeated_eigenvalues(method):
    for G, best in (nx.hypercube_graph(6), 1 / 3), (nx.grid_2d_graph(8, 8), 1 / 7):
        assert sc.mncut(G, method(G, 2)) == pytest.approx(best)


@each(EVERY_METHOD)
@allow_fringe
def test_every_k_gives_k_parts(method):
    G = nx.les_miserables_graph()
    snapshot = sc.SpectralGraph(G)
    for k in [*range(1, 10), *range(10, 75, 8), 75, 76, 77]:
        assert_partition(G, method(snapshot, k), k)


@each(CUTTERS)
def test_the_lowest_known_cuts_are_reached(method):
    karate, lesmis = nx.karate_club_graph(), nx.les_miserables_graph()
    assert sc.mncut(karate, method(karate, 2, weight=None), weight=None) <= 10 / 39 + 1e-12
    assert sc.mncut(lesmis, method(lesmis, 10)) <= 3.202


@each(EVERY_METHOD)
def test_separate_cliques(method):
    assert as_sets(method(nx.caveman_graph(12, 5), 12)) == blocks(12, 5)


@each(EVERY_METHOD)
@allow_strays
def test_more_components_than_parts(method):
    G = nx.disjoint_union_all(map(nx.path_graph, [2, 20, 3, 30, 2, 25]))
    parts = method(G, 3)
    assert sc.mncut(G, parts) == 0
    assert len(set(labels_of(G, parts)[[2, 25, 57]])) == 3


@each(EVERY_METHOD)
@allow_strays
def test_isolated_nodes_join_the_largest_part(method):
    G = chained_cliques(2, 8)
    G.add_nodes_from("abc")
    parts = method(G, 2)
    assert as_sets(part - set("abc") for part in parts) == blocks(2, 8)
    assert set("abc") < parts[0]


@pytest.mark.parametrize("k", [3, None])
@allow_strays
def test_communities_ignore_dust(k):
    G = nx.planted_partition_graph(3, 40, 0.3, 0.02, seed=0)
    G.add_edges_from(["ab", "cd", "ef"])
    parts = sc.spectral_communities(G, k)
    assert as_sets(part - set("abcdef") for part in parts[:3]) == blocks(3, 40)
    assert as_sets(parts[3:]) == as_sets([] if k else ["ab", "cd", "ef"])


@pytest.mark.parametrize("seed", range(5))
def test_communities_ignore_dangling_paths(seed):
    G = nx.planted_partition_graph(2, 100, 0.12, 0.02, seed=seed)
    for tail, root in enumerate([3, 50, 150]):
        nx.add_path(G, [root, *range(200 + 8 * tail, 208 + 8 * tail)])
    labels = labels_of(range(200), sc.spectral_communities(G, 2))
    wrong = np.count_nonzero(labels != np.arange(200) // 100)
    assert min(wrong, 200 - wrong) <= 3


@pytest.mark.parametrize("seed", range(5))
def test_no_structure_is_one_community(seed):
    assert len(sc.spectral_communities(nx.gnp_random_graph(150, 0.1, seed=seed))) == 1


@each(EVERY_METHOD)
@pytest.mark.parametrize("scale", [1e-300, 1e-12, 3.7, 1e300])
def test_scale_of_weights(method, scale):
    assert method(chained_cliques(3, 6, scale), 3) == method(chained_cliques(3, 6), 3)
    A = nx.to_scipy_sparse_array(nx.les_miserables_graph())
    assert np.array_equal(method(A * scale, 6), method(A, 6))


@each(EVERY_METHOD)
def test_weights_count(method):
    G = nx.complete_graph(8)
    nx.set_edge_attributes(G, {(u, v): 0.1 if (u + v) % 2 else 10 for u, v in G.edges}, "weight")
    assert as_sets(method(G, 2)) == as_sets([range(0, 8, 2), range(1, 8, 2)])


@each(PARTITIONERS)
def test_node_names_come_back(method):
    names = [(0, 1), (1, 0), 1, "a", "1", 2.5, frozenset({3}), *"bcdefgh"]
    edges = [(names[u], names[v]) for u, v in chained_cliques(2, 7).edges]
    random.Random(0).shuffle(edges)
    assert as_sets(method(nx.Graph(edges), 2)) == as_sets([names[:7], names[7:]])


@each(PARTITIONERS)
@pytest.mark.parametrize("bad", [-math.inf, math.nan, math.inf, None, "heavy", "3", 1j, 10**400])
def test_bad_weight_names_the_edge(method, bad):
    G = nx.path_graph("abcd")
    G["b"]["c"]["weight"] = bad
    with pytest.raises(nx.NetworkXError, match=r"edge \('b', 'c'\) has weight"):
        method(G, 2)


@each(CUTTERS | {"bound": sc.mncut_lower_bound, "embedding": sc.spectral_embedding})
def test_negative_weight_names_the_edge_and_what_to_call(method):
    G = nx.MultiGraph(nx.path_graph("abcd"))
    G.add_edge("b", "c", weight=-0.5)
    for graph in G, sc.SpectralGraph(G):
        with pytest.raises(nx.NetworkXError, match=r"\('b', 'c'\) has weight -0.5.*spectral_comm"):
            method(graph, 2)


@each(PARTITIONERS | {"bound": sc.mncut_lower_bound, "embedding": sc.spectral_embedding})
@pytest.mark.parametrize("k", [0, -1, 6, 2.5, True, "2"])
def test_bad_k_gives_the_range(method, k):
    with pytest.raises(nx.NetworkXError, match="from 1 to 5"):
        method(nx.path_graph(5), k)


def test_self_loop_counts_once():
    G = chained_cliques(2, 3)
    G.add_edge(0, 0, weight=4)
    assert sc.mncut(G, blocks(2, 3)) == pytest.approx(1 / 11 + 1 / 7, rel=1e-12)


def test_part_without_volume_adds_nothing():
    G = chained_cliques(2, 3)
    G.add_node("alone")
    parts = [*blocks(2, 3), {"alone"}]
    assert sc.mncut(G, parts) == pytest.approx(2 / 7)
    assert sc.gap(G, parts) == pytest.approx(sc.gap(chained_cliques(2, 3), blocks(2, 3)))


@pytest.mark.parametrize("function", [sc.mncut, sc.gap, sc.refine_partition, sc.certify_partition])
@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (["ab", "d"], "'c' is missing"),
        (["abc", "cd"], "'c' appears more than once"),
        (["ab", "bd"], "'b' appears more than once"),
        (["ab", "cdx"], "unknown node 'x'"),
    ],
)
def test_not_a_partition_names_the_node(function, parts, message):
    with pytest.raises(NotAPartition, match=message):
        function(nx.path_graph("abcd"), map(set, parts))


def test_unit_of_distance():
    a, b = [{0, 1}, {2, 3}], [{0, 2}, {1, 3}]
    assert sc.variation_of_information(a, b) == pytest.approx(2)
    assert sc.variation_of_information(a, b, base=math.e) == pytest.approx(1.386, abs=1e-3)
