"""Louvain and Leiden on the backend, scored by NetworkX's own code."""

from functools import partial
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nx_spectralcut import SpectralGraph
from nx_spectralcut.backend import leiden, louvain

CLASSES = nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph
modularity = partial(nx.community.modularity, backend="networkx")
louvain_communities = partial(nx.community.louvain_communities, backend="spectralcut")
# Each form of Leiden is tested whichever one the installed NetworkX declares.
METHODS = {
    "louvain": (louvain.louvain_communities, louvain.louvain_partitions),
    "leiden 3.5": (leiden._modularity_communities, leiden._modularity_partitions),
    "leiden 3.7": tuple(
        partial(call, metric="modularity") for call in (leiden._communities, leiden._partitions)
    ),
    "potts": (leiden._communities, leiden._partitions),
}


def potts(G, parts, resolution):
    inside = sum(G.subgraph(part).size("weight") for part in parts)
    pairs = sum(len(part) ** 2 for part in parts) / (1 if G.is_directed() else 2)
    return inside - resolution * pairs


def random_graph(kind, nodes, edges, seed, lightest=0.5):
    """Weighted, with self-loops, and with parallel edges if `kind` has them."""
    rng, G = np.random.default_rng(seed), nx.empty_graph(nodes, kind)
    for source, target in rng.integers(nodes, size=(edges, 2)).tolist():
        G.add_edge(source, target, weight=rng.uniform(lightest, 4))
    return G


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=settings().max_examples // 2)
@given(
    st.sampled_from(CLASSES), st.integers(1, 60), st.integers(1, 90), st.integers(0, 999), st.data()
)
def test_levels_are_nested_connected_and_ever_better(method, kind, nodes, edges, seed, data):
    G = random_graph(kind, nodes, edges, seed)
    resolution = data.draw(st.sampled_from([0, 0.2, 1, 3]))
    communities, partitions = (
        partial(call, G, resolution=resolution, seed=seed) for call in METHODS[method]
    )
    score = partial(potts if method == "potts" else modularity, G, resolution=resolution)
    levels, undirected = list(partitions()), nx.Graph(G)
    for fine, coarse in pairwise([[{node} for node in G], *levels]):
        assert nx.community.is_partition(G, coarse)
        assert all(any(part <= whole for whole in coarse) for part in fine)
        assert all(nx.is_connected(undirected.subgraph(part)) for part in coarse)
        assert fine == coarse or score(coarse) > score(fine)
    assert communities() == communities(max_level=len(levels) + 1) == levels[-1]
    assert [communities(max_level=1 + level) for level in range(len(levels))] == levels


@pytest.mark.parametrize("method", ["louvain", "potts"])
@pytest.mark.parametrize("kind", CLASSES)
@pytest.mark.parametrize("lightest", [0.5, -1])
def test_two_nodes_join_exactly_where_networkx_scores_that_higher(method, kind, lightest):
    for seed in range(8):
        G = random_graph(kind, 2, 5, seed, lightest)
        G.add_edge(0, 1, weight=9)
        score = partial(potts if method == "potts" else modularity, G)
        # The gain is linear in the resolution.
        at_0, at_1 = (
            score([{0, 1}], resolution=value) - score([{0}, {1}], resolution=value)
            for value in (0, 1)
        )
        tie = at_0 / (at_0 - at_1)
        assert len(METHODS[method][0](G, resolution=0.999 * tie)) == 1
        assert len(METHODS[method][0](G, resolution=1.001 * tie)) == 2


def test_a_tie_with_the_potts_resolution_joins_nothing():
    for heaviest in range(4, 30):
        G = nx.Graph([(0, 1, {"weight": 3}), (2, 3, {"weight": heaviest})])
        assert leiden._communities(G, resolution=3) == [{0}, {1}, {2, 3}]


@pytest.mark.parametrize(
    "G",
    [
        nx.les_miserables_graph(),
        nx.powerlaw_cluster_graph(400, 3, 0.3, seed=0),
        nx.grid_2d_graph(20, 20),
        nx.scale_free_graph(1500, seed=0),
        random_graph(nx.MultiDiGraph, 300, 900, 0),
        random_graph(nx.Graph, 300, 900, 0, lightest=-1),
    ],
)
def test_modularity_is_no_lower_than_networkxs(G):
    def mean(call):
        return np.mean([modularity(G, call(G, seed=seed)) for seed in range(3)])

    theirs = mean(partial(nx.community.louvain_communities, backend="networkx"))
    assert mean(louvain_communities) >= theirs - 1e-12
    assert mean(leiden._modularity_communities) >= theirs - 1e-12


def test_small_signed_graphs_lose_nothing_to_networkx_but_for_connection():
    compared = 0
    for seed in range(30):
        G = random_graph(nx.Graph, 8, 14, seed, lightest=-3)
        theirs = nx.community.louvain_communities(G, seed=0, backend="networkx")
        if all(nx.is_connected(G.subgraph(part)) for part in theirs):
            compared += 1
            assert modularity(G, louvain_communities(G, seed=0)) >= modularity(G, theirs) - 1e-9
    assert compared > 20


@pytest.mark.parametrize("G", [nx.grid_2d_graph(20, 20), nx.powerlaw_cluster_graph(500, 3, 0.3, 0)])
def test_the_first_level_is_about_networkxs(G):
    ours, theirs = (
        nx.community.louvain_communities(G, max_level=1, seed=0, backend=backend)
        for backend in ("spectralcut", "networkx")
    )
    assert len(ours) == pytest.approx(len(theirs), rel=0.2)
    assert modularity(G, ours) == pytest.approx(modularity(G, theirs), abs=0.07)


def test_leiden_refines_what_louvain_finds():
    G = nx.random_regular_graph(3, 6000, seed=0)
    plain, refined = (
        modularity(G, call(G, seed=0))
        for call in (louvain_communities, leiden._modularity_communities)
    )
    assert refined > plain + 0.005


def test_a_graph_too_large_for_several_runs_is_divided_too():
    G = nx.ring_of_cliques(40, 50)
    assert sorted(map(len, louvain_communities(G, seed=0))) == [50] * 40


def test_the_threshold_stops_at_the_first_level_that_gains_too_little():
    G = nx.path_graph(300)
    levels = list(nx.community.louvain_partitions(G, seed=0, backend="spectralcut"))
    gain = modularity(G, levels[1]) - modularity(G, levels[0])
    assert len(levels) > 3
    assert louvain_communities(G, threshold=1.001 * gain, seed=0) == levels[1]
    assert louvain_communities(G, threshold=0.999 * gain, seed=0) == levels[2]


def test_weights_are_read_as_networkx_reads_them():
    G = nx.les_miserables_graph()
    weighted, plain = (louvain_communities(G, weight, seed=0) for weight in ("weight", None))
    assert louvain_communities(G, "on no edge", seed=0) == plain != weighted
    for *_, attributes in G.edges(data=True):
        attributes["negated"] = -attributes["weight"]
    assert louvain_communities(G, "negated", seed=0) == weighted


@pytest.mark.parametrize("form", [nx.Graph, nx.to_numpy_array])
def test_a_snapshot_needs_no_keyword_and_gives_sets(form):
    parts = nx.community.louvain_communities(SpectralGraph(form(nx.barbell_graph(3, 0))))
    assert parts == [{0, 1, 2}, {3, 4, 5}]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("nodes", [0, 3])
def test_a_graph_without_edges_has_one_level(method, nodes):
    assert list(METHODS[method][1](nx.empty_graph(nodes))) == [[{node} for node in range(nodes)]]


def test_bad_arguments_are_refused():
    G = nx.path_graph(3)
    for communities, _ in METHODS.values():
        with pytest.raises(ValueError, match="max_level"):
            communities(G, max_level=0)
    with pytest.raises(nx.NetworkXError, match="Got: surprise"):
        leiden._communities(G, metric="surprise")
    G[0][1]["weight"] = -1
    with pytest.raises(nx.NetworkXError, match="add up to 0"):
        louvain_communities(G)
    G[0][1]["weight"] = float("nan")
    with pytest.raises(nx.NetworkXError, match=r"edge \(0, 1\) has weight nan"):
        louvain_communities(G)
