"""Fixed nodes and limits on size."""

from functools import partial

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import (
    EXTREME_WEIGHTS,
    allow_fringe,
    as_sets,
    assert_partition,
    blocks,
    chained_cliques,
    each,
    graphs_with_labels,
    labels_of,
)
from scipy.spatial import Delaunay

import nx_spectralcut as sc
from nx_spectralcut.graph.parts import measure
from nx_spectralcut.partition.refinement.balancing import balance
from nx_spectralcut.partition.refinement.goal import Goal

pytestmark = allow_fringe

METHODS = {
    "multilevel": sc.multiway_ncut,
    "qr": partial(sc.multiway_ncut, method="qr"),
    "communities": sc.spectral_communities,
    "refine": lambda G, k, **limits: sc.refine_partition(G, np.arange(len(G)) % k, **limits),
}


@st.composite
def feasible_requests(draw):
    """Constraints read off a partition, which proves that they can be met."""
    G, labels = draw(graphs_with_labels(most=40) | graphs_with_labels(weights=EXTREME_WEIGHTS))
    sizes = np.unique(labels, return_counts=True)[1]
    fixed = {node: f"label {labels[node]}" for node in draw(st.sets(st.sampled_from(list(G))))}
    limits = {
        "fixed": draw(st.sampled_from([None, fixed])),
        "min_size": draw(st.sampled_from([None, sizes.min()])),
        "max_size": draw(st.sampled_from([None, sizes.max()])),
    }
    return G, labels, limits


def assert_met(G, parts, fixed, min_size, max_size):
    assert (min_size or 1) <= len(parts[-1]) <= len(parts[0]) <= (max_size or len(G))
    labels, fixed = labels_of(G, parts), fixed or {}
    pairs = {(label, labels[node]) for node, label in fixed.items()}
    assert len(pairs) == len(set(fixed.values())) == len({part for _, part in pairs})


@each(METHODS)
@given(feasible_requests())
def test_feasible_requests_are_met(method, case):
    G, labels, limits = case
    parts = method(G, len(set(labels)), **limits)
    assert_partition(G, parts, len(set(labels)))
    assert_met(G, parts, **limits)


@given(feasible_requests())
def test_constraints_without_k(case):
    G, _, limits = case
    assert_met(G, sc.spectral_communities(G, **limits), **limits)


@given(feasible_requests())
def test_refining_a_partition_that_meets_them_never_raises_its_cut(case):
    G, labels, limits = case
    parts = sc.refine_partition(G, labels, **limits)
    assert_met(G, parts, **limits)
    assert sc.mncut(G, parts) <= sc.mncut(G, labels) * (1 + 1e-12)


@each(METHODS)
def test_min_size_trades_the_fringe_for_the_blocks(method):
    G = nx.planted_partition_graph(2, 100, 0.2, 0.02, seed=0)
    nx.add_path(G, [0, *"abcdefghijkl"])
    G.add_edges_from(["xy"])
    parts = method(G, 2, min_size=30)
    assert as_sets(part & set(range(200)) for part in parts) == blocks(2, 100)


@each(METHODS)
def test_fixed_nodes_take_their_clusters_along(method):
    parts = method(
        chained_cliques(4, 10), 2, fixed={3: "ends", 36: "ends", 15: "middle", 25: "middle"}
    )
    assert as_sets(parts) == as_sets([[*range(10), *range(30, 40)], range(10, 30)])


@each({name: METHODS[name] for name in ("multilevel", "qr")})
def test_exact_balance_on_a_mesh_stays_compact(method):
    G = nx.grid_2d_graph(40, 40)
    parts = method(G, 4, min_size=400, max_size=400)
    quadrants = {node: (node[0] // 20, node[1] // 20) for node in G}
    assert sc.mncut(G, parts) < 1.3 * sc.mncut(G, quadrants)


@each({name: METHODS[name] for name in ("multilevel", "qr", "refine")})
@pytest.mark.parametrize("seed", range(10, 14))
@pytest.mark.parametrize("min_size", [None, 47])
def test_limits_leave_parts_connected(method, seed, min_size):
    G = nx.random_geometric_graph(1500, 0.045, seed=seed)
    G = nx.Graph(G.subgraph(max(nx.connected_components(G), key=len)))
    parts = method(G, 30, min_size=min_size, max_size=53)
    assert_met(G, parts, None, min_size, 53)
    assert all(nx.is_connected(G.subgraph(part)) for part in parts)


def streets(seed):
    """A spanning tree of a triangulation, and some of its shorter edges."""
    rng = np.random.default_rng(seed)
    points, full = rng.random((1500, 2)), nx.Graph()
    corners = Delaunay(points).simplices
    ends = corners.ravel(), np.roll(corners, 1, 1).ravel()
    lengths = np.linalg.norm(points[ends[0]] - points[ends[1]], axis=1)
    full.add_weighted_edges_from(zip(*ends, lengths, strict=True), "length")
    G = nx.minimum_spanning_tree(full, "length")
    G.add_edges_from(e for *e, d in full.edges(data="length") if d < 0.045 and rng.random() < 0.3)
    return G


@pytest.mark.parametrize("seed", range(5))
def test_streets_and_hubs_are_cut_into_connected_parts(seed):
    for G in streets(seed), nx.dual_barabasi_albert_graph(1500, 1, 4, 0.3, seed=seed):
        for limits in {"max_size": 52}, {"imbalance": 0.05}:
            parts = sc.multiway_ncut(G, 30, weight=None, **limits)
            assert len(parts[0]) <= 52
            assert all(nx.is_connected(G.subgraph(part)) for part in parts)


def test_excess_flows_through_full_parts():
    graph = sc.SpectralGraph(nx.path_graph(200)).similarity
    for sizes, goal in [
        ([17, *[10] * 18, 3], Goal(max_size=10)),
        ([3, *[10] * 18, 17], Goal(min_size=10)),
    ]:
        parts = measure(graph, np.arange(20, dtype=np.uint32).repeat(sizes), 20)
        balance(graph, parts, goal)
        assert np.array_equal(parts.labels, np.arange(200) // 10)


def test_a_part_may_gather_components():
    G = nx.disjoint_union_all([nx.grid_2d_graph(10, 10), *[nx.path_graph(5)] * 20])
    assert sc.mncut(G, sc.multiway_ncut(G, 2, max_size=100)) == 0


@each(METHODS)
@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({"min_size": 4}, "need 12 nodes, and the graph has 10"),
        ({"max_size": 3}, "cannot hold 10 nodes"),
        ({"min_size": 3, "max_size": 2}, "more than max_size"),
        ({"min_size": 2.5}, "min_size must be an integer"),
        ({"fixed": dict(enumerate("abcd"))}, "4 labels"),
        ({"fixed": dict.fromkeys(range(5), "a"), "max_size": 4}, "5 nodes are fixed to one label"),
        ({"fixed": dict.fromkeys(range(9), "a")}, "with the fixed nodes together"),
        ({"fixed": {"stranger": 1}}, "unknown node 'stranger'"),
        ({"fixed": [1, 2]}, "must be a dict"),
    ],
)
def test_impossible_requests_say_why(method, limits, message):
    with pytest.raises(nx.NetworkXError, match=message):
        method(nx.path_graph(10), 3, **limits)
