"""NetworkX's cut and partition scores on the backend, against NetworkX's own code."""

import random
from fractions import Fraction

import networkx as nx
import pytest

from nx_spectralcut import SpectralGraph

CLASSES = [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]
CUT_SCORES = [nx.cut_size, nx.normalized_cut_size, nx.conductance]
NODES = [*range(10), *"abcde", *[(0, column) for column in range(5)]]


def untidy_graph(kind, seed, weights=(0.25, 1.5, 7)):
    """Self-loops, parallel edges, missing weights and an isolated node."""
    rng = random.Random(seed)
    G = nx.empty_graph(NODES, kind)
    for _ in range(90):
        attributes = {"weight": rng.choice(weights)} if rng.random() < 0.8 else {}
        G.add_edge(*rng.choices(NODES[1:], k=2), **attributes)
    return G


def node_sets(seed):
    """Complementary, disjoint and overlapping pairs, and one with repeated and unknown nodes."""
    nodes = random.Random(seed).sample(NODES, len(NODES))
    yield set(nodes[:8]), set(nodes[8:])
    yield nodes[:9], nodes[12:]
    yield nodes[:12], nodes[7:17]
    yield [*nodes[:6], *nodes[:2], "unknown"], [*nodes[9:], 99]


def partition(seed):
    nodes = random.Random(seed).sample(NODES, len(NODES))
    return [set(nodes[:7]), nodes[7:8], set(), tuple(nodes[8:])]


def assert_agrees(function, G, *args, given=None, **kwargs):
    expected = function(G, *args, **kwargs, backend="networkx")
    answer = function(G if given is None else given, *args, **kwargs, backend="spectralcut")
    assert answer == pytest.approx(expected, rel=1e-12, abs=1e-14)


def assert_all_agree(G, seed, weight, given=None):
    options = {"given": given, "weight": weight}
    for S, T in node_sets(seed):
        assert_agrees(nx.volume, G, S, **options)
        for function in CUT_SCORES:
            assert_agrees(function, G, S, T, **options)
            if not (G.is_directed() and function is nx.cut_size):
                assert_agrees(function, G, S, **options)
    assert_agrees(nx.volume, G, None, **options)
    assert_agrees(nx.community.modularity, G, partition(seed), resolution=0.7, **options)
    assert_agrees(nx.community.partition_quality, G, partition(seed), given=given)


@pytest.mark.parametrize("weight", ["weight", None])
@pytest.mark.parametrize("kind", CLASSES)
def test_scores_agree_with_networkx(kind, weight):
    for seed in range(5):
        assert_all_agree(untidy_graph(kind, seed, weights=(-0.375, 0, 1.5, 7)), seed, weight)


@pytest.mark.parametrize("kind", CLASSES)
def test_scores_of_views(kind):
    G = untidy_graph(kind, 0)
    G.add_edge("hidden", 1)
    assert_all_agree(G.subgraph(NODES), 0, "weight")


@pytest.mark.parametrize("weight", ["weight", None])
def test_scores_of_a_snapshot(weight):
    for seed in range(5):
        G = untidy_graph(nx.Graph, seed)
        assert_all_agree(G, seed, weight, given=SpectralGraph(G, weight=weight))


def test_a_snapshot_refuses_another_weight():
    with pytest.raises(nx.NetworkXError, match="made with weight='weight'"):
        nx.cut_size(SpectralGraph(nx.karate_club_graph()), [0, 1])


@pytest.mark.parametrize("weights", [(10**30 + 1, 3), (Fraction(1, 3), Fraction(2, 7))])
def test_exact_weights_give_exact_sums(weights):
    G = untidy_graph(nx.Graph, 0, weights)
    for function in nx.cut_size, nx.volume:
        answer = function(G, NODES[:9], weight="weight", backend="spectralcut")
        expected = function(G, NODES[:9], weight="weight", backend="networkx")
        assert (answer, type(answer)) == (expected, type(expected))


def test_a_directed_cut_defaults_to_the_other_nodes():
    G = untidy_graph(nx.DiGraph, 0)
    expected = nx.cut_size(G, NODES[:9], NODES[9:], backend="networkx")
    assert nx.cut_size(G, NODES[:9], backend="spectralcut") == expected


def outcome(function, *args, backend):
    try:
        return function(*args, backend=backend)
    except Exception as error:
        return type(error)


@pytest.mark.parametrize(
    ("function", "G", "argument"),
    [
        (nx.conductance, nx.path_graph(3), []),
        (nx.normalized_cut_size, nx.path_graph(3), [0, 1, 2]),
        (nx.volume, nx.grid_2d_graph(2, 2), (0, 1)),
        (nx.community.modularity, nx.path_graph(3), [{0, 1}]),
        (nx.community.modularity, nx.path_graph(3), [{0, 1}, {1, 2}]),
        (nx.community.modularity, nx.path_graph(3), [[0, 1], [1]]),
        (nx.community.modularity, nx.path_graph(3), [{0, 1}, {3}]),
        (nx.community.modularity, nx.path_graph(3), [[0, 1], [[2]]]),
        (nx.community.modularity, nx.path_graph(3), [0, 0, 1]),
        (nx.community.modularity, nx.empty_graph(2), [{0}, {1}]),
        (nx.community.partition_quality, nx.empty_graph(2), [{0}, {1}]),
        (nx.community.partition_quality, nx.path_graph(3), [{0}, {1}]),
    ],
)
def test_degenerate_calls_end_as_in_networkx(function, G, argument):
    expected = outcome(function, G, argument, backend="networkx")
    assert outcome(function, G, argument, backend="spectralcut") == expected


def test_a_weight_that_no_edge_has_is_1_as_in_networkx():
    G = nx.karate_club_graph()
    assert nx.volume(G, G, weight="valeu", backend="spectralcut") == 2 * G.number_of_edges()
