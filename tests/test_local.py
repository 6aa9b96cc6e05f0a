"""`local_community`: obvious answers, its guarantees, its locality, and every kind of input."""

import tracemalloc

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from nx_spectralcut import SpectralGraph
from nx_spectralcut.api.local import local_community
from nx_spectralcut.communities import local


def f1(found, truth):
    return 2 * len(set(found) & set(truth)) / (len(found) + len(truth))


@pytest.mark.parametrize(("count", "size"), [(2, 4), (20, 3), (100, 4), (5, 70)])
def test_a_clique_in_a_ring_is_found_from_each_of_its_nodes(count, size):
    S = SpectralGraph(nx.ring_of_cliques(count, size))
    for source in range(size, 2 * size):
        assert local_community(S, [source]) == set(range(size, 2 * size))


def test_a_star_in_a_row_is_found_from_its_hub_and_from_a_leaf():
    G = nx.disjoint_union_all([nx.star_graph(19)] * 12)
    nx.add_path(G, range(0, 240, 20))
    assert local_community(G, [100]) == local_community(G, [105]) == set(range(100, 120))


@pytest.mark.parametrize(
    "G",
    [
        nx.complete_graph(2),
        nx.complete_graph(60),
        nx.star_graph(5000),
        nx.gnp_random_graph(200, 0.1, seed=0),
    ],
)
def test_where_nothing_stands_out_the_answer_is_the_component(G):
    assert local_community(G, [0]) == local_community(G, [1]) == set(G)


@pytest.mark.parametrize(("count", "size", "inside"), [(2, 50, 16), (10, 60, 20), (4, 1000, 12)])
def test_planted_blocks_are_found_with_and_without_triangles(count, size, inside):
    G = nx.planted_partition_graph(count, size, inside / size, 1.5 / (count * size), seed=1)
    S = SpectralGraph(G)
    scores = [f1(local_community(S, [source]), range(size)) for source in range(9)]
    assert np.median(scores) > 0.95


def test_lfr_communities_are_found():
    sizes = {"min_degree": 10, "max_degree": 40, "min_community": 20, "max_community": 100}
    G = nx.LFR_benchmark_graph(600, 2.5, 1.5, 0.15, **sizes, seed=3)
    S = SpectralGraph(G)
    assert min(f1(local_community(S, [v]), G.nodes[v]["community"]) for v in range(30)) > 0.9


@pytest.mark.parametrize("seed", [10, 11])
def test_sparse_communities_are_found_whole_and_not_as_twigs(seed):
    rng = np.random.default_rng(seed)
    topics = [nx.dual_barabasi_albert_graph(50, 1, 3, 0.6, seed=rng) for _ in range(10)]
    G = nx.disjoint_union_all(topics)
    G.add_edges_from(rng.integers(500, size=(60, 2)).tolist())
    S = SpectralGraph(G)
    scores = [f1(local_community(S, v), range(v - v % 50, v - v % 50 + 50)) for v in range(500)]
    assert np.mean(scores) > 0.75


def test_the_seed_picks_the_neighbours_that_are_compared():
    S = SpectralGraph(nx.random_geometric_graph(1500, 0.1, seed=0))
    assert any(local_community(S, v, seed=0) != local_community(S, v, seed=1) for v in range(20))


def test_on_a_grid_the_answer_is_a_compact_patch():
    found = local_community(nx.grid_2d_graph(60, 60), (30, 30))
    assert 9 <= len(found) <= 100
    assert np.abs(np.array(list(found)) - 30).max() <= 6


@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
def test_weights_alone_can_make_the_community(unit):
    A = unit * np.kron(0.1 + 0.9 * np.eye(4), np.ones((25, 25)))
    assert local_community(A, [30]).tolist() == list(range(25, 50))
    assert len(local_community(A, [30], weight=None)) == 100


def test_a_signed_network_is_read_on_its_positive_edges():
    G = nx.les_miserables_graph()
    signed = G.copy()
    signed.add_edges_from(list(nx.non_edges(G))[::3], weight=-5)
    S = SpectralGraph(signed)
    for source in list(G)[::7]:
        assert local_community(S, [source]) == local_community(G, [source])


def test_isolated_and_distant_sources_each_keep_their_own():
    G = nx.ring_of_cliques(20, 5)
    G.add_edge("alone", "alone")
    assert local_community(G, ["alone"]) == {"alone"}
    assert local_community(G, ["alone", 2, 52]) == {"alone", *range(5), *range(50, 55)}
    assert local_community(nx.empty_graph(3), [0, 2]) == {0, 2}


@given(st.integers(1, 40), st.integers(0, 120), st.integers(0, 999), st.data())
def test_the_answer_holds_the_sources_and_is_connected_to_them(nodes, edges, seed, data):
    G, rng = nx.gnm_random_graph(nodes, edges, seed=seed), np.random.default_rng(seed)
    nx.set_edge_attributes(G, {edge: 10 ** rng.uniform(-9, 9) for edge in G.edges}, "weight")
    sources = data.draw(st.lists(st.integers(0, nodes - 1), min_size=1, max_size=4))
    found = local_community(G, sources)
    assert found >= set(sources)
    assert all(piece & set(sources) for piece in nx.connected_components(G.subgraph(found)))
    assert local_community(G, reversed(sources)) == found


def test_pausing_and_making_room_do_not_change_the_answer(monkeypatch):
    S = SpectralGraph(nx.planted_partition_graph(6, 10, 0.7, 0.05, seed=0))
    expected = [local_community(S, [source]) for source in S]
    monkeypatch.setattr(local, "_FIRST_ROOM", 32)
    assert [local_community(S, [source]) for source in S] == expected


def test_a_search_longer_than_one_kernel_call_goes_on():
    count = local._ENTRIES_PER_CALL // 2 + 1000
    star = sparse.coo_array((np.ones(count), ([0] * count, range(1, count + 1))), (count + 1,) * 2)
    assert len(local_community(star, [5])) == count + 1


@pytest.mark.parametrize("sign", [1, -1])
def test_a_call_on_a_snapshot_touches_nothing_as_long_as_the_graph_or_a_hub(sign):
    cliques = sparse.kron(sparse.eye(40_000), np.ones((5, 5)))
    spokes = np.ones((1, 200_000))
    spokes[0, -1] = sign
    S = SpectralGraph(sparse.bmat([[cliques, spokes.T], [spokes, None]]))
    local_community(S, [0])
    tracemalloc.start()
    try:
        found = local_community(S, [12])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert found.tolist() == [10, 11, 12, 13, 14]
    assert peak < 2 * len(S)


def test_each_kind_of_input_is_answered_in_its_own_terms():
    G = nx.barbell_graph(4, 0)
    named = nx.relabel_nodes(G, dict(enumerate("abcdefgh")))
    graphs = nx.DiGraph(named), nx.MultiGraph(named), SpectralGraph(named)
    for form in (*graphs, nx.to_pandas_adjacency(named), nx.to_pandas_edgelist(named)):
        assert local_community(form, pd.Series(["g"])) == set("efgh")
    for form in nx.to_numpy_array(G), nx.to_scipy_sparse_array(G):
        assert local_community(form, np.array([6])).tolist() == [4, 5, 6, 7]
    assert local_community(named, "g") == set("efgh")


def test_igraph_vertices_are_indices():
    igraph = pytest.importorskip("igraph")
    assert local_community(igraph.Graph(list(nx.barbell_graph(4, 0).edges)), 6) == {4, 5, 6, 7}


def test_graph_tool_vertices_keep_their_indices_under_a_filter():
    graph_tool = pytest.importorskip("graph_tool")
    G = graph_tool.Graph(list(nx.barbell_graph(5, 0).edges), directed=False)
    view = graph_tool.GraphView(G, vfilt=np.arange(10) > 0)
    assert local_community(G, G.vertex(7)) == local_community(view, [7]) == {5, 6, 7, 8, 9}
    with pytest.raises(nx.NetworkXError, match="source 0 is not a node"):
        local_community(view, [0])


@pytest.mark.parametrize("form", [nx.Graph, nx.to_numpy_array])
@pytest.mark.parametrize(
    ("sources", "message"),
    [
        ([], "sources is empty"),
        ([1, 8], "source 8 is not"),
        (-1, "source -1 is not"),
        ("Ada", "source 'Ada' is not"),
        (None, "source None is not"),
        ([1.5], "source 1.5 is not"),
        ([[0, 1]], r"source \[0, 1\] is not"),
        ([True, False], "source True is not"),
    ],
)
def test_bad_sources_are_named(form, sources, message):
    with pytest.raises(nx.NetworkXError, match=message):
        local_community(form(nx.path_graph(8)), sources)


def test_no_node_is_left_outside_with_all_its_neighbours_inside():
    G = nx.les_miserables_graph()
    for source in G:
        found = local_community(G, [source])
        assert not [node for node in G.nodes - found if found.issuperset(G[node])]
