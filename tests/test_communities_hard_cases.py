"""Kinds of graph on which community detection goes wrong, each over a range of sizes."""

import random

import networkx as nx
import numpy as np
import pytest
from oracles import allow_strays, as_sets, assert_connected, blocks, labels_of, planted, weighted
from scipy import sparse
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.neighbors import kneighbors_graph

import nx_spectralcut as sc
from nx_spectralcut.communities import scales, stability
from nx_spectralcut.graph import rounds

SEEDS = range(3)


def far_blobs(sizes, dimension, neighbours, seed):
    rng, truth = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    points = 100.0 * truth[:, None] + rng.normal(size=(len(truth), dimension))
    arcs = kneighbors_graph(points, neighbours)
    return arcs.maximum(arcs.T), truth


def with_fringe(seed):
    """A core with communities, from which small cliques hang, beside many small components."""
    G, draw = nx.powerlaw_cluster_graph(1500, 3, 0.7, seed=seed), random.Random(seed)
    for size in [3, 4, 6, 9] * 8:
        first = len(G)
        G.update(nx.complete_graph(range(first, first + size)))
        if draw.random() < 0.5:
            G.add_edge(first, draw.randrange(1500))
    return G


def stars_in_a_row(count, size):
    G = nx.disjoint_union_all([nx.star_graph(size - 1)] * count)
    nx.add_path(G, range(0, count * size, size))
    return G


def assert_found(A, truth, least=1.0):
    for k in None, truth.max() + 1:
        assert ari(truth, sc.spectral_communities(A, k)) >= least


@allow_strays
@pytest.mark.parametrize("k", [2, 3, 8, 32])
@pytest.mark.parametrize("seed", SEEDS)
def test_no_crumbs_to_make_up_k(k, seed):
    G = with_fringe(seed)
    parts = sc.spectral_communities(G, k, seed=seed)
    assert len(parts[-1]) >= 0.1 * 1500 / k
    assert nx.community.modularity(G, parts) > 0.2


@pytest.mark.parametrize("seed", SEEDS)
def test_one_cloud_is_not_halved_in_preference_to_a_small_one_beside_it(seed):
    truth = np.repeat([0, 1], [2000, 300])
    points = np.random.default_rng(seed).normal(size=(2300, 3)) + 3.2 * truth[:, None]
    assert ari(truth, sc.spectral_communities(kneighbors_graph(points, 10), 2)) > 0.9


@pytest.mark.parametrize("seed", range(5))
def test_many_faint_communities_are_found_even_if_one_dissolves_on_the_way(seed):
    A, truth = planted([60] * 60, 5, 12)
    assert ari(truth, sc.spectral_communities(A, 60, seed=seed)) > 0.7


@pytest.mark.parametrize("k", [None, 2, 5, 8])
@pytest.mark.parametrize(
    "G",
    [
        nx.grid_2d_graph(25, 25),
        nx.karate_club_graph(),
        nx.barabasi_albert_graph(2000, 2, seed=0),
        nx.barabasi_albert_graph(500, 1, seed=0),
        nx.complete_graph(40),
        nx.complete_bipartite_graph(20, 30),
    ],
    ids=["grid", "karate", "hubs", "tree", "clique", "biclique"],
)
def test_every_community_is_connected_and_none_is_one_node(G, k):
    parts = sc.spectral_communities(G, k)
    assert all(nx.is_connected(G.subgraph(part)) for part in parts)
    assert len(parts[-1]) > 1


@pytest.mark.parametrize("triangles", [1, 30, 300])
def test_strangers_stay_apart(triangles):
    G = nx.disjoint_union(
        nx.planted_partition_graph(3, 40, 0.7, 0.02, seed=0), nx.caveman_graph(triangles, 3)
    )
    G.add_node("alone")
    parts = sc.spectral_communities(G)
    assert list(map(len, parts)) == [40] * 3 + [3] * triangles + [1]


def test_left_over_nodes_are_counted_in_one_warning():
    G = nx.disjoint_union(nx.ring_of_cliques(3, 20), nx.caveman_graph(4, 2))
    with pytest.warns(sc.StrayNodesWarning, match="^8 of the 68 nodes.*leave k out") as caught:
        assert list(map(len, sc.spectral_communities(G, 3))) == [28, 20, 20]
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("small", [12, 40, 150])
@pytest.mark.parametrize("dimension", [2, 5, 20])
def test_a_small_component_that_is_a_group(small, dimension):
    A, truth = far_blobs([800, 800, 400, small], dimension, 10, seed=dimension)
    assert ari(truth, sc.spectral_communities(A, 4)) == 1


@pytest.mark.parametrize("count", [2, 3, 6])
def test_components_do_not_shatter(count):
    assert_found(*far_blobs([500] * count, 20, 15, seed=count))


@pytest.mark.parametrize(("inside", "between"), [(1e6, 1), (0.8, 0.5), (1, 0.8)])
@pytest.mark.parametrize("sizes", [[25] * 4, [10] * 2, [20, 40, 60], [30] * 12])
def test_dense_weights(sizes, inside, between):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    assert_found(np.where(truth[:, None] == truth, inside, between), truth)


@pytest.mark.parametrize("seed", SEEDS)
def test_absolute_correlations(seed):
    rng, truth = np.random.default_rng(seed), np.repeat(np.arange(6), [10, 15, 20, 20, 30, 40])
    series = rng.normal(size=(6, 200))[truth] + 1.2 * rng.normal(size=(len(truth), 200))
    assert_found(np.abs(np.corrcoef(series)), truth)


def test_complete_multigraph_of_two_teams():
    G = nx.MultiGraph(nx.complete_graph(20))
    G.add_edges_from(nx.caveman_graph(2, 10).edges)
    assert as_sets(sc.spectral_communities(G)) == blocks(2, 10)


@pytest.mark.parametrize(("count", "size"), [(2, 5), (12, 20), (5, 300), (200, 10)])
def test_stars(count, size):
    assert as_sets(sc.spectral_communities(stars_in_a_row(count, size))) == blocks(count, size)


@pytest.mark.parametrize("seed", range(10))
def test_little_evidence_is_not_evidence_of_randomness(seed):
    cycles = nx.disjoint_union_all([nx.cycle_graph(4)] * 3)
    cycles.add_edges_from([(0, 4), (6, 8)])
    assert as_sets(sc.spectral_communities(cycles, seed=seed)) == blocks(3, 4)
    assert len(sc.spectral_communities(nx.florentine_families_graph(), seed=seed)) > 1
    tree = nx.barabasi_albert_graph(30 * (seed + 1), 1, seed=seed)
    assert nx.community.modularity(tree, sc.spectral_communities(tree)) > 0.5


@pytest.mark.parametrize(("count", "size"), [(4, 3), (20, 3), (100, 4), (3000, 5), (7, 40)])
def test_no_resolution_limit(count, size):
    G = nx.ring_of_cliques(count, size)
    for k in None, count:
        assert as_sets(sc.spectral_communities(G, k)) == blocks(count, size)


@pytest.mark.parametrize(("size", "hubs"), [(15000, 1), (2000, 3)])
def test_hubs_joined_to_all(size, hubs):
    A, truth = planted([size] * 4, 4, 0.5)
    spokes = sparse.csr_array(np.ones((hubs, len(truth))))
    A = sparse.bmat([[A, spokes.T], [spokes, None]]).tocsr()
    for k in None, 4:
        assert ari(truth, sc.spectral_communities(A, k)[:-hubs]) > 0.9


@pytest.mark.parametrize("hints", [1, 20, 500])
def test_correct_hints_do_no_harm(hints):
    A, truth = planted([2500] * 4, 6, 6)
    unaided = sc.spectral_communities(A, 4)
    # The hardest hints are those that contradict the unaided answer.
    usual = np.array([np.bincount(unaided[truth == block]).argmax() for block in range(4)])
    order = np.argsort(unaided == usual[truth], kind="stable")
    nodes = np.concatenate([order[truth[order] == block][:hints] for block in range(4)])
    aided = sc.spectral_communities(A, 4, fixed=dict(zip(nodes, truth[nodes], strict=True)))
    assert ari(truth, aided) >= ari(truth, unaided) - 0.005 > 0.86


def test_hints_can_divide_a_community():
    G = nx.ring_of_cliques(4, 30)
    G.add_edges_from(nx.bipartite.random_graph(30, 30, 0.5, seed=0).edges)
    assert len(sc.spectral_communities(G, resolution=0.5)) == 3
    parts = sc.spectral_communities(G, resolution=0.5, fixed={3: "a", 33: "b"})
    assert as_sets(parts) == blocks(4, 30)


@pytest.mark.parametrize("sizes", [[50000, 500, 50], [3000, 300, 30], [2000, 2000, 40]])
def test_the_true_k_finds_uneven_blocks(sizes):
    A, truth = planted(sizes, 16, 1)
    labels = sc.spectral_communities(A, len(sizes))
    assert np.count_nonzero(labels[truth == 2] == 2) > 0.9 * sizes[2]
    assert ari(truth, labels) > 0.97


def test_the_true_k_finds_uneven_cliques():
    G = nx.disjoint_union_all(map(nx.complete_graph, [100, 100, 5]))
    G.add_edges_from([(0, 100), (101, 200)])
    labels = labels_of(G, sc.spectral_communities(G, 3))
    assert ari(np.repeat(range(3), [100, 100, 5]), labels) > 0.98


@pytest.mark.parametrize(("count", "size"), [(5, 2000), (9, 800), (17, 500), (34, 2000), (80, 300)])
def test_no_cliff_in_the_number_of_blocks(count, size):
    assert_found(*planted([size] * count, 8, 8), least=0.9)


@pytest.mark.parametrize(("count", "graph_seed", "k"), [(33, 3, None), (34, 2, 34), (50, 1, 50)])
@pytest.mark.parametrize("seed", range(2))
def test_blocks_that_appear_only_at_a_low_resolution(count, graph_seed, k, seed):
    A, truth = planted([2000] * count, 8, 8, graph_seed)
    assert ari(truth, sc.spectral_communities(A, k, seed=seed)) > 0.9


def test_more_faint_blocks_than_eigenvectors(monkeypatch):
    monkeypatch.setattr(scales, "MOST_VECTORS", 6)
    assert_found(*planted([1000] * 60, 6, 8), least=0.9)


@pytest.mark.parametrize("count", [3, 5, 6, 7, 18])
def test_sparse_blocks_are_counted_on_both_sides_of_each_batch_of_vectors(count):
    A, truth = planted([600] * count, 4, 3)
    labels = sc.spectral_communities(A)
    assert np.count_nonzero(np.bincount(labels) > 10) == count
    assert ari(truth, labels) > 0.55
    assert_connected(A, labels)


@pytest.mark.parametrize(
    ("module", "name", "value"),
    [
        (scales, "MOST_VECTORS", 4),
        (stability, "_COMPARED_EACH", 16),
        (stability, "_MOST", 2**12),
        (rounds, "_LARGE_ENTRIES", 2**12),
    ],
)
def test_routes_for_large_graphs(monkeypatch, module, name, value):
    monkeypatch.setattr(module, name, value)
    assert_found(*planted([400] * 12, 7, 7), least=0.85)


def test_node_order_does_not_pick_the_scale():
    G, counts, scores = nx.powerlaw_cluster_graph(500, 2, 0.6, seed=1), [], []
    for seed in range(10):
        shuffled = nx.empty_graph(random.Random(seed).sample(list(G), len(G)))
        shuffled.add_edges_from(G.edges)
        parts = sc.spectral_communities(shuffled)
        counts.append(len(parts))
        scores.append(nx.community.modularity(G, parts))
    # Its modularity is flat from 10 to 35 communities, and nothing prefers one of those scales.
    assert np.ptp(np.percentile(counts, [20, 80])) < 0.4 * np.median(counts)
    assert np.ptp(scores) < 0.03


@pytest.mark.parametrize("graph_seed", SEEDS)
def test_heavy_tails_leave_modularity_near_louvains_at_every_seed(graph_seed):
    G = nx.powerlaw_cluster_graph(1000, 2, 0.8, seed=graph_seed)
    G = weighted(G, lambda draw: draw.lognormvariate(0, 1))
    louvain = nx.community.modularity(G, nx.community.louvain_communities(G, seed=0))
    for seed in range(4):
        assert nx.community.modularity(G, sc.spectral_communities(G, seed=seed)) > 0.93 * louvain
