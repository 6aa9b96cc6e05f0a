"""Sweeps, totals and components in blocks, which small graphs get here as the limits are shrunk."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import planted
from scipy import sparse

import nx_spectralcut as sc
from nx_spectralcut.coarsening import levels, sweeps
from nx_spectralcut.coarsening.clustering import find_clusters
from nx_spectralcut.coarsening.moves import singletons
from nx_spectralcut.coarsening.objective import modularity, two_way_modularity
from nx_spectralcut.communities.beliefs import propagate
from nx_spectralcut.communities.network import Network
from nx_spectralcut.communities.passes import climb, improve
from nx_spectralcut.communities.stability import sample_edges
from nx_spectralcut.graph import hashing, labels, record, rounds
from nx_spectralcut.graph.components import connected_components
from nx_spectralcut.graph.parts import measure

LARGE = [
    (record, "_SMALLEST_BLOCK", 16),
    (rounds, "_SMALLEST_BLOCK", 16),
    (rounds, "_LARGEST_BLOCK", 128),
    (rounds, "_LARGE_ENTRIES", 0),
    (hashing, "_MOST_UNHASHED", 100),
    (sweeps, "_SMALLEST_TASK", 1),
    (labels, "MANY", 50),
    (levels, "MANY", 50),
]
GRAPHS = {
    "blocks": planted([100] * 12, 8, 3)[0],
    "mesh": nx.grid_2d_graph(30, 40),
    "hubs": nx.powerlaw_cluster_graph(1500, 3, 0.5, seed=0),
    "star": nx.star_graph(700),
}
rng_of = np.random.default_rng


def shrink(patch, limits=LARGE):
    for limit in limits:
        patch.setattr(*limit)


@pytest.fixture(params=GRAPHS)
def graph(request):
    return sc.SpectralGraph(GRAPHS[request.param]).similarity


def network_of(graph):
    return Network(graph, modularity(graph.volumes), graph.volumes.sum())


def test_blocks_lose_no_modularity_and_give_one_answer(graph, monkeypatch):
    def mean_quality():
        return np.mean([network.quality_of(climb(network, rng_of(seed))) for seed in range(4)])

    network, answers = network_of(graph), []
    alone = mean_quality()
    shrink(monkeypatch)
    assert mean_quality() > alone - 0.01
    for threads in 1, 2, 5:
        with sc.limit_threads(threads):
            answers.append(improve(network, climb(network, rng_of(0)), rng_of(1))[0].tolist())
    assert answers[0] == answers[1] == answers[2]


@pytest.mark.parametrize("signs", [[1.0], [1.0, 1.0, -1.0]])
def test_hashing_changes_nothing(graph, signs, monkeypatch):
    turns = (graph.rows() + graph.neighbours) % len(signs)
    network = network_of(graph)._replace(
        graph=graph.reweighted(np.take(signs, turns)), is_signed=True
    )
    expected = climb(network, rng_of(0))[0]
    monkeypatch.setattr(hashing, "_MOST_UNHASHED", 0)
    assert np.array_equal(climb(network, rng_of(0))[0], expected)


@pytest.mark.parametrize("limits", [[], LARGE], ids=["alone", "in blocks"])
def test_the_totals_stay_true(graph, limits, monkeypatch):
    shrink(monkeypatch, limits)
    leaving = graph.volumes * rng_of(0).random(graph.node_count)
    objective = two_way_modularity(leaving, graph.volumes - leaving)
    setting = graph, objective, singletons(graph, objective)
    clusters = sweeps.swept(*setting, sweeps.proposer_here(*setting, rng_of(0)), negligible=1e-9)
    totals = objective.summed(clusters.labels, graph.node_count)
    assert np.allclose([clusters.masses, clusters.second_masses], totals[:2])
    assert np.array_equal(clusters.populations, np.bincount(clusters.labels, None, len(leaving)))
    alone = Network(graph, objective, graph.volumes.sum())
    assert alone.quality_of(clusters.numbered()) > alone.quality() + 0.1


@pytest.mark.parametrize("fewest", [1, 500])
def test_blocks_keep_zones_and_pins_apart_and_enough_clusters(graph, fewest, monkeypatch):
    shrink(monkeypatch)
    zones, pins = (rng_of(0).random((2, graph.node_count)) < [[0.5], [0.1]]).astype(record.INDEX)
    found, count = find_clusters(graph._replace(pins=pins), rng_of(0), zones, fewest, 100.0)
    assert fewest <= count == len(set(zip(found, zones, strict=True))) < graph.node_count
    assert np.bincount(found, pins).max() == 1


@given(st.integers(1, 400), st.integers(1, 4), st.integers(0, 999))
def test_components_and_totals_on_threads(count, k, seed):
    A = nx.to_scipy_sparse_array(nx.gnm_random_graph(count, 2 * count, seed))
    parts = rng_of(seed).integers(k, size=count, dtype=record.INDEX)
    inside = A.toarray() * (parts[:, None] == parts)
    with pytest.MonkeyPatch.context() as patch, sc.limit_threads(4):
        shrink(patch)
        graph = sc.SpectralGraph(A).similarity
        found, totals = connected_components(graph, parts)[1], measure(graph, parts, k)
    assert np.array_equal(found, sparse.csgraph.connected_components(inside)[1])
    assert np.array_equal(totals.cuts, np.bincount(parts, (A - inside).sum(axis=1), k))
    assert np.array_equal(totals.sizes, np.bincount(parts, minlength=k))


def test_beliefs_in_blocks_are_as_right_and_the_same_on_any_threads(monkeypatch):
    def believed():
        return propagate(graph, (start.copy(), 4), sample, 6, learn=True).labels[:, 0]

    A, truth = planted([500] * 4, 6, 4)
    graph, noise = sc.SpectralGraph(A).similarity, rng_of(0).integers(12, size=len(truth))
    start = np.where(noise < 4, noise, truth).astype(record.INDEX)
    sample = sample_edges(graph, rng_of(0))
    alone = np.mean(believed() == truth)
    shrink(monkeypatch)
    with sc.limit_threads(3):
        found = believed()
    assert np.mean(found == truth) > alone - 0.01 > np.mean(start == truth) + 0.1
    with sc.limit_threads(1):
        assert np.array_equal(believed(), found)
