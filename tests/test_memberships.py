import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from oracles import EXTREME_WEIGHTS, allow_strays, graphs_with_labels, planted, similarity

import nx_spectralcut as sc
from nx_spectralcut.communities import memberships


@given(graphs_with_labels() | graphs_with_labels(weights=EXTREME_WEIGHTS))
def test_rows_are_probabilities_or_empty(case):
    G, labels = case
    found, S = sc.community_memberships(G, labels), similarity(G)
    np.fill_diagonal(S, 0)
    assert found.probabilities.shape == (len(G), len(set(labels)))
    assert list(found.nodes) == list(G)
    assert (found.probabilities.data > 0).all()
    assert np.allclose(found.probabilities.sum(axis=1), S.any(axis=1))


@allow_strays
@pytest.mark.parametrize("from_truth", [False, True])
@pytest.mark.parametrize(
    ("sizes", "inside", "anywhere"),
    [([1500] * 2, 4.5, 5), ([1000] * 3, 3.5, 3), ([500, 1000, 2000], 6, 6), ([150] * 25, 5, 7)],
)
def test_calibrated_on_planted_blocks(sizes, inside, anywhere, from_truth):
    A, truth = planted(sizes, inside, anywhere, seed=3)
    labels = truth if from_truth else sc.spectral_communities(A, len(sizes))
    blocks = np.array([np.bincount(truth[labels == part]).argmax() for part in range(len(sizes))])
    chances = sc.community_memberships(A, labels).probabilities.toarray()
    claimed, is_right = chances.max(axis=1), blocks[chances.argmax(axis=1)] == truth
    errors = np.bincount((10 * claimed).astype(int), (claimed - is_right) * (claimed > 0))
    assert np.abs(errors).sum() / len(truth) < 0.05
    assert claimed.std() > 0.05


@pytest.mark.parametrize("fitted", [200, memberships._FITTED_NODES])
@pytest.mark.parametrize("homes", [2, 3])
def test_cover_finds_planted_overlaps(monkeypatch, homes, fitted):
    monkeypatch.setattr(memberships, "_FITTED_NODES", fitted)
    rng, belongs = np.random.default_rng(0), np.eye(8).repeat(100, axis=0)
    for node in rng.choice(800, 120, replace=False):
        belongs[node] = np.isin(range(8), rng.choice(8, homes, replace=False)) / homes
    A = np.triu(rng.random((800, 800)) < 0.003 + 0.3 * belongs @ belongs.T, 1)
    cover = sc.community_memberships(A, sc.spectral_communities(A, 8)).cover()
    found = np.array([[node in part for part in cover] for node in range(800)])
    found = found[:, (belongs.T @ found).argmax(axis=1)]
    is_right, overlaps = (found == (belongs > 0)).all(axis=1), belongs.max(axis=1) < 1
    assert is_right[overlaps].mean() > 0.85
    assert is_right[~overlaps].mean() > 0.98


def test_a_misplaced_node_is_found_out():
    labels = np.repeat(range(3), 10)
    labels[5] = 2
    assert sc.community_memberships(nx.ring_of_cliques(3, 10), labels).probabilities[5, 0] > 0.99


def test_the_halves_of_a_random_graph_earn_no_confidence():
    A = planted([300, 300], 0, 6)[0]
    chances = sc.community_memberships(A, sc.multiway_ncut(A, 2, min_size=250)).probabilities
    assert chances.max(axis=1).mean() < 0.65


def test_weight_threshold_and_progress(capsys):
    G = nx.compose(nx.complete_graph("abcdx"), nx.complete_graph("efghx"))
    nx.add_star(G, "xabcd", weight=0.01)
    parts = [set("abcdx"), set("efgh")]
    assert sc.community_memberships(G, parts).cover() == [set("abcd"), set("efghx")]
    found = sc.community_memberships(G, parts, weight=None, progress=True)
    assert (found.cover(0.3)[1], found.cover(0.7)[1]) == (set("efghx"), set("efgh"))
    assert "community_memberships" in capsys.readouterr().err


def test_the_seed_picks_the_edges_to_which_a_large_graphs_model_is_fitted():
    A, truth = planted([1500] * 2, 4, 4)
    first, second = (sc.describe_partition(A, truth, seed=seed).nodes.confidence for seed in (0, 1))
    chances = sc.community_memberships(A, truth, seed=1).probabilities.toarray()
    assert (first - second).abs().max() > 0
    assert (chances[np.arange(3000), truth] == second.fillna(0)).all()


def test_bad_input():
    with pytest.raises(nx.NetworkXError, match="2 is missing"):
        sc.community_memberships(nx.path_graph(3), [{0, 1}])
    for threshold in 0, 1.5, "0.5", np.nan:
        with pytest.raises(nx.NetworkXError, match="threshold must be"):
            sc.community_memberships(nx.path_graph(3), [0, 0, 1]).cover(threshold)
