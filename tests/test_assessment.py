"""`assess_communities`, and the random graphs behind it."""

from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import graphs_with_labels
from scipy import stats

import nx_spectralcut as sc
from nx_spectralcut.communities.assessment import significance
from nx_spectralcut.communities.rewiring import rewired, wiring_of, with_shuffled_weights


@pytest.mark.parametrize("G", [nx.les_miserables_graph(), nx.davis_southern_women_graph()])
def test_rewiring_keeps_degrees_sides_and_weights(G):
    S, rng = sc.SpectralGraph(G), np.random.default_rng(0)
    random = with_shuffled_weights(S.signed, rewired(wiring_of(S.signed, S.sides), rng), rng)
    A, B = S.signed.matrix().toarray(), random.matrix().toarray()
    assert (B == B.T).all()
    assert not B.diagonal().any()
    assert ((A > 0).sum(axis=1) == (B > 0).sum(axis=1)).all()
    assert sorted(A.ravel()) == sorted(B.ravel())
    assert (A * B > 0).sum() < 0.8 * (A > 0).sum()
    assert S.sides is None or not B[S.sides][:, S.sides].any()


def test_every_graph_with_the_same_degrees_is_as_likely():
    wiring, seen = wiring_of(sc.SpectralGraph(nx.cycle_graph(6)).signed, None), Counter()
    rng = np.random.default_rng(0)
    for step in range(6000):
        wiring = rewired(wiring, rng)
        seen[frozenset(zip(wiring.rows, wiring.neighbours, strict=True))] += step % 3 == 0
    assert len(seen) == 70  # 60 hexagons and 10 pairs of triangles.
    assert stats.chisquare(list(seen.values())).pvalue > 0.001


@pytest.mark.parametrize("spread", [0, 1.5])
def test_random_graphs_are_seldom_significant_however_well_they_are_divided(spread):
    rng, p_values = np.random.default_rng(0), []
    for seed in range(40):
        G = nx.gnm_random_graph(80, 200, seed=seed)
        nx.set_edge_attributes(G, {edge: rng.lognormal(0, spread) for edge in G.edges}, "weight")
        labels = sc.spectral_communities(
            nx.to_scipy_sparse_array(G), resolution=1, effort="thorough"
        )
        grouping = labels.astype(np.uint32), labels.max() + 1
        p_values.append(significance(sc.SpectralGraph(G).signed, None, grouping, 8, rng).p_value)
    assert np.sum(np.array(p_values) < 0.05) <= 5
    assert np.mean(p_values) > 0.3


def test_the_partition_is_tested_and_not_only_the_graph():
    G = nx.ring_of_cliques(4, 8)
    good, bad = (sc.assess_communities(G, labels) for labels in (np.arange(32) // 8, [0, 1] * 16))
    assert good.p_value < 0.001 < 0.5 < bad.p_value
    assert good.modularity == pytest.approx(nx.community.modularity(G, np.split(np.arange(32), 4)))
    assert bad.stability.max() < 0.5
    assert "is clearer than chance" in repr(good)
    assert "is no clearer than chance" in bad._repr_html_()


def test_two_real_halves_are_not_held_against_many_random_parts():
    G = nx.planted_partition_graph(2, 300, 0.01, 0.0005, seed=0)
    found = sc.assess_communities(G, G.graph["partition"], samples=5)
    assert found.p_value < 0.01
    assert len(found.random_modularities) == 5


@pytest.mark.parametrize("between", [0.3, -1])
def test_weights_or_signs_alone_can_make_communities_real(between):
    A = np.kron(between + (1 - between) * np.eye(3), np.ones((8, 8)))
    assert sc.assess_communities(A, np.arange(24) // 8).p_value < 0.001
    assert sc.assess_communities(A, np.arange(24) // 8, weight=None).p_value == 1


def test_a_few_heavy_edges_between_hubs_do_not_hide_real_communities():
    G = nx.planted_partition_graph(4, 50, 0.2, 0.03, seed=0)
    G.add_edges_from(nx.complete_graph(range(0, 200, 10)).edges, weight=1000)
    assert sc.assess_communities(G, G.graph["partition"], samples=4).p_value < 0.01


def test_a_bipartite_graph_is_compared_with_bipartite_ones():
    S = sc.SpectralGraph.from_biadjacency(np.ones((6, 6)))
    assert sc.assess_communities(S, [0, 1] * 6).random_modularities == pytest.approx(0)


def test_a_node_between_two_communities_wavers_and_whole_components_do_not():
    G = nx.disjoint_union_all([nx.complete_graph(8)] * 2 + [nx.path_graph(30), nx.empty_graph(1)])
    G.add_edges_from([("between", 0), ("between", 8)])
    parts = dict.fromkeys(G, "a") | dict.fromkeys(range(8, 16), "b") | {46: "alone"}
    found = sc.assess_communities(G, parts | dict.fromkeys(range(16, 46), "path"), samples=20)
    assert 0.1 < found.node_stability["between"] < 0.9
    assert (found.node_stability.drop("between") == 1).all()
    assert found.stability["a"] == pytest.approx((8 + found.node_stability["between"]) / 9)
    assert found.stability["path"] == found.stability["alone"] == 1
    _, apart, stable, nodes = found.statements()
    assert apart == "2 of the 4 communities touch no other."
    assert "2 of the other 2 communities hold" in stable
    assert nodes.startswith("94% of the nodes of those 2 stay")


def test_a_scale_that_we_would_not_choose_is_judged_at_that_scale():
    G = nx.disjoint_union_all([nx.ring_of_cliques(4, 6)] * 2)
    G.add_edge(3, 27)
    for size in 6, 24:
        assert sc.assess_communities(G, np.arange(48) // size, samples=3).stability.min() == 1


def test_small_but_clear_differences_in_a_full_matrix_are_stable():
    noise = np.random.default_rng(0).uniform(0, 0.01, (60, 60))
    A = np.kron(0.9 + 0.05 * np.eye(3), np.ones((20, 20))) + noise + noise.T
    assert sc.assess_communities(A, np.arange(60) // 20, samples=3).stability.min() == 1


def test_the_seed_decides_and_the_default_is_our_own_answer():
    G = nx.les_miserables_graph()
    parts = sc.spectral_communities(G, seed=1)
    own, given, other = (
        sc.assess_communities(G, some, samples=3, seed=seed)
        for some, seed in [(None, 1), (parts, 1), (parts, 2)]
    )
    assert own.p_value == given.p_value != other.p_value
    assert own.node_stability.equals(given.node_stability)


@settings(max_examples=30)
@given(graphs_with_labels(weights=st.integers(-2, 4)))
def test_any_partition_of_any_graph(case):
    found = sc.assess_communities(*case, samples=2)
    assert 0 <= found.p_value <= 1
    assert found.stability.between(0, 1).all()
    assert found.node_stability.between(0, 1).all()
    assert found.statements()[0] in repr(found)


def test_progress_and_bad_input(capsys):
    G = nx.barbell_graph(4, 0)
    assert "not divided" in repr(sc.assess_communities(G, [set(G)], progress=True))
    assert "assess_communities" in capsys.readouterr().err
    with pytest.raises(nx.NetworkXError, match="samples must be"):
        sc.assess_communities(G, samples=1)
    with pytest.raises(nx.NetworkXError, match="no nodes"):
        sc.assess_communities(nx.Graph())
