"""The routed bound: never false, never below the spectral one, and near the best cut."""

import itertools
import logging
import pickle

import networkx as nx
import numpy as np
import oracles
import pytest
from hypothesis import given, settings
from oracles import EXTREME_WEIGHTS, graphs_with_k, similarity
from scipy import linalg

import nx_spectralcut as sc
from nx_spectralcut.quality.routing import ascent, market, paths
from nx_spectralcut.quality.routing.paths import Forest, Paths, list_edges
from nx_spectralcut.quality.routing.proof import proved_graph
from nx_spectralcut.runtime import memory


def routed(G, k, **options):
    return sc.mncut_lower_bound(G, k, bound="routed", **options)


def record(G):
    return sc.SpectralGraph(G).similarity


def cuts(S, indicators):
    """Sums of positive terms, so that any weights will do."""
    return np.einsum("...i,ij,...j->...", indicators, S, 1 - indicators)


def optimum(S, k):
    indicators = np.eye(k)[oracles.all_partitions(len(S), k)].transpose(0, 2, 1)
    return (cuts(S, indicators) / (indicators @ S.sum(axis=1))).sum(axis=1).min()


@pytest.fixture
def few_rounds(monkeypatch):
    monkeypatch.setattr(ascent, "_ROUNDS", (4, 4))


@settings(max_examples=settings().max_examples // 4)
@given(graphs_with_k(most=8) | graphs_with_k(most=8, weights=EXTREME_WEIGHTS))
def test_between_the_spectral_bound_and_the_optimum(case):
    G, k = case
    S = similarity(G)
    S = S[S.any(axis=1)][:, S.any(axis=1)]
    best = optimum(S, min(k, len(S))) if len(S) else 0.0
    assert sc.mncut_lower_bound(G, k) <= routed(G, k) <= best + 1e-14


@pytest.mark.parametrize("seed", range(12))
def test_no_set_has_a_higher_cut_in_the_routed_graph(seed):
    rng, k = np.random.default_rng(seed), 3 + seed % 2
    G = nx.disjoint_union(nx.connected_watts_strogatz_graph(7, 2, 0.3, seed=seed), nx.path_graph(3))
    G.add_edges_from([(0, 0), (8, 8), (1, 4)])
    span = [0, 1, 4, 250][seed // 3]
    G = oracles.weighted(G, lambda _: 10 ** rng.uniform(-span, span))
    graph, sets = record(G), np.array(list(itertools.product([0, 1], repeat=len(G))))
    S, shortcuts = graph.matrix().toarray(), ascent.routed_graph(graph, k, rng).matrix().toarray()
    assert (cuts(shortcuts, sets) <= cuts(S, sets)).all()
    assert span > 4 or shortcuts[S == 0].any()
    assert routed(G, k, seed=seed) <= optimum(similarity(G), k) + 1e-14


LARGE = {
    "grid": (lambda: nx.grid_2d_graph(20, 45), 2, 0.7),
    "cube": (lambda: nx.grid_graph([9, 9, 9]), 8, 0.6),
    "tree": (lambda: nx.random_labeled_tree(900, seed=0), 6, 0.6),
    "geometric": (lambda: nx.random_geometric_graph(700, 0.06, seed=1), 9, 0.7),
}


@pytest.mark.parametrize(("make", "k", "least"), LARGE.values(), ids=LARGE)
def test_near_the_cuts_that_are_found_and_never_above(make, k, least):
    snapshot = sc.SpectralGraph(make())
    cut = sc.mncut(snapshot, sc.multiway_ncut(snapshot, k, effort="thorough"))
    assert sc.mncut_lower_bound(snapshot, k) < least * cut < routed(snapshot, k) <= cut


def test_eigenvalue_errors_count_against_the_bound(monkeypatch):
    def remember(*arguments):
        found.append(route(*arguments))
        return found[0]

    G, found, route = nx.grid_2d_graph(18, 20), [], ascent.routed_graph
    monkeypatch.setattr(ascent, "routed_graph", remember)
    bound, S = routed(G, 6), found[0].matrix().toarray()
    volumes = np.diag(similarity(G).sum(axis=1))
    exact = linalg.eigvalsh(np.diag(S.sum(axis=1)) - S, volumes)[:6].sum()
    assert 0.997 * exact < bound < exact


def along_a_path(flow, **changes):
    """One path from end to end of 0 - 1 - 2 - 3, in a tree whose root is node 1."""
    fields = {"nodes": [1, 0, 2, 3], "parents": [0, 0, 0, 2], "edges": [0, 0, 1, 2]}
    fields |= {"sources": [1], "targets": [3]} | changes
    forest = Forest(**{name: np.array(values, np.uint32) for name, values in fields.items()})
    G = nx.path_graph(4)
    G[1][2]["weight"] = 0.5
    return proved_graph(list_edges(record(G)), Paths([forest]), np.array([flow]), 4)


def test_a_full_edge_becomes_a_shortcut():
    expected = np.array([[0, 1, 0, 1], [1, 0, 0, 0], [0, 0, 0, 1], [1, 0, 1, 0]]) / 2
    found = along_a_path(0.5).matrix().toarray()
    assert found == pytest.approx(expected)
    assert (found[expected > 0] < 0.5).all()


@pytest.mark.parametrize(
    ("flow", "changes", "fault"),
    [
        (np.nextafter(0.5, 1), {}, "more than its weight"),
        (np.inf, {}, "more than its weight"),
        (-0.1, {}, "negative"),
        (np.nan, {}, "not a number"),
        (0.1, {"edges": [0, 0, 0, 2]}, "does not follow"),
        (0.1, {"edges": [0, 0, 1, 3]}, "does not follow"),
        (0.1, {"nodes": [1, 0, 3, 2]}, "does not follow"),
        (0.1, {"parents": [0, 0, 2, 2]}, "does not follow"),
        (0.1, {"parents": [0, 0, 3, 2], "edges": [0, 0, 2, 2]}, "does not follow"),
        (0.1, {"targets": [4]}, "does not follow"),
    ],
)
def test_a_false_routing_is_caught(flow, changes, fault):
    with pytest.raises(RuntimeError, match=fault):
        along_a_path(flow, **changes)


@pytest.mark.parametrize("function", [sc.gap, sc.certify_partition])
def test_every_call_checks_its_routing(function, monkeypatch, few_rounds):
    doubled = property(lambda self: 2 * self.flows)
    monkeypatch.setattr(market.Market, "mean_flows", doubled)
    with pytest.raises(RuntimeError, match="more than its weight"):
        function(nx.cycle_graph(40), np.arange(40) // 20, bound="routed")


@pytest.mark.parametrize("stops_per_forest", [2**17, 50])
def test_loads_are_those_of_the_paths_one_by_one(stops_per_forest, monkeypatch, few_rounds):
    monkeypatch.setattr(paths, "_STOPS_PER_FOREST", stops_per_forest)
    monkeypatch.setattr(ascent, "proved_graph", lambda *arguments: arguments)
    graph = record(nx.grid_2d_graph(5, 7))
    edges, found, flows, _ = ascent.routed_graph(graph, 3, np.random.default_rng(0))
    walked = []
    for forest in found.forests:
        for ends in zip(forest.sources, forest.targets, strict=True):
            walked.append([])
            for stop in ends:
                while forest.parents[stop] != stop:
                    walked[-1].append(forest.edges[stop])
                    stop = forest.parents[stop]
    loads = np.bincount(np.concatenate(walked), flows.repeat([len(path) for path in walked]))
    assert (len(found.forests) > 4) == (stops_per_forest == 50)
    assert found.loads(flows, len(edges.tails)) == pytest.approx(loads)
    assert found.sums(loads) == pytest.approx([loads[path].sum() for path in walked])
    assert found.maxima(loads) == pytest.approx([loads[path].max() for path in walked])


def test_the_same_at_any_thread_count(monkeypatch, few_rounds):
    monkeypatch.setattr(paths, "_STOPS_PER_FOREST", 2**12)
    monkeypatch.setattr(ascent, "_WORK_PER_BATCH", 2**18)
    G, bounds = nx.grid_2d_graph(30, 30), []
    for count in 1, 3:
        with sc.limit_threads(count):
            bounds.append(routed(G, 4))
    assert bounds[0] == bounds[1] != routed(G, 4, seed=1)


def test_the_three_functions_share_one_routing(caplog):
    snapshot = sc.SpectralGraph(nx.les_miserables_graph())
    parts, bound = sc.multiway_ncut(snapshot, 4), routed(snapshot, 4)
    with caplog.at_level(logging.DEBUG, ascent.__name__):
        certificate = sc.certify_partition(snapshot, parts, bound="routed")
        assert sc.gap(snapshot, parts, bound="routed") == certificate.gap
        assert routed(pickle.loads(pickle.dumps(snapshot)), 4) == certificate.lower_bound == bound
        assert not caplog.records
        assert routed(snapshot, 5) > bound
        assert caplog.records
    assert certificate.eigengap == sc.certify_partition(snapshot, parts).eigengap


def test_distance_is_proved_where_the_spectrum_alone_fails():
    G = nx.disjoint_union(nx.grid_2d_graph(6, 30), nx.grid_2d_graph(6, 30))
    G.add_edge(179, 180)
    halves = np.arange(360) // 180
    assert sc.certify_partition(G, halves).max_distance is None
    assert sc.certify_partition(G, halves, bound="routed").max_distance < 0.05


def test_silent_unless_asked_for_progress(capsys, few_rounds):
    G = nx.les_miserables_graph()
    with np.errstate(all="raise"):
        quiet = routed(G, 4)
    assert capsys.readouterr() == ("", "")
    assert routed(G, 4, progress=True) == quiet
    assert "routing" in capsys.readouterr().err


def test_refused_when_it_cannot_fit(monkeypatch):
    monkeypatch.setattr(memory, "ALWAYS_FITS", 0)
    monkeypatch.setattr(memory, "memory_limit", lambda: 10**6)
    monkeypatch.setattr("nx_spectralcut.spectrum.eigenpairs.require_more_memory", lambda *_: None)
    with pytest.raises(nx.NetworkXError, match="use bound='spectral'"):
        routed(nx.cycle_graph(100), 2)


@pytest.mark.parametrize("bound", ["flow", None, True])
def test_an_unknown_bound_is_named(bound):
    G, parts = nx.path_graph(2), [{0}, {1}]
    for function, second in (
        (sc.mncut_lower_bound, 2),
        (sc.gap, parts),
        (sc.certify_partition, parts),
    ):
        with pytest.raises(nx.NetworkXError, match="'spectral', 'routed'"):
            function(G, second, bound=bound)
