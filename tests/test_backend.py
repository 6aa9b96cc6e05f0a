"""Dispatch: the ``backend=`` keyword, backend priority, and results that are never stale."""

import inspect
import logging
import pickle
import re

import networkx as nx
import pytest

import nx_spectralcut
from nx_spectralcut import SpectralGraph, backend
from nx_spectralcut.plugin import ACCELERATED_FUNCTIONS

HALVES = [{0, 1, 2}, {3, 4, 5}]


@pytest.fixture
def priority(monkeypatch):
    monkeypatch.setattr(nx.config.backend_priority, "algos", ["spectralcut"])


@pytest.fixture(params=["plain", "keyword", "priority"])
def route(request):
    """The keyword arguments for each way to reach a function."""
    if request.param == "priority":
        request.getfixturevalue("priority")
    return {"backend": "spectralcut"} if request.param == "keyword" else {}


@pytest.fixture
def ran_here(caplog):
    """Whether NetworkX has logged that it sent a function to this backend."""
    caplog.set_level(logging.DEBUG, logger="networkx")
    return lambda name: re.search(f"Using backend 'spectralcut' for call to .{name}'", caplog.text)


@pytest.mark.parametrize("form", [nx.Graph, SpectralGraph, nx.to_scipy_sparse_array])
def test_every_route_and_input_reaches_the_new_functions(route, form):
    G = form(nx.barbell_graph(3, 0))
    parts = nx.community.multiway_ncut(G, k=2, **route)
    assert nx.community.mncut(G=G, parts=parts, **route) == pytest.approx(2 / 7)
    assert nx.community.variation_of_information(parts, HALVES, **route) == pytest.approx(0)


@pytest.mark.parametrize("through_view", [False, True])
def test_an_edited_weight_is_seen_without_a_warning(route, through_view):
    G = nx.barbell_graph(3, 0)
    given = G.subgraph(G) if through_view else G
    for bridge in 1, 5, 0.5:
        G[2][3]["weight"] = bridge
        cut = nx.community.mncut(given, HALVES, **route)
        assert cut == pytest.approx(2 * bridge / (6 + bridge))
        conductance = nx.conductance(given, HALVES[0], weight="weight", **route)
        assert conductance == pytest.approx(bridge / (6 + bridge))
        expected = nx.algebraic_connectivity(G, seed=0, backend="networkx")
        assert nx.algebraic_connectivity(given, seed=0, **route) == pytest.approx(expected)


def test_a_call_leaves_nothing_in_the_graphs_cache():
    G = nx.barbell_graph(3, 0)
    nx.cut_size(G, HALVES[0], backend="spectralcut")
    assert "spectralcut" not in G.__networkx_cache__.get("backends", {})
    G.__networkx_cache__ = None
    assert nx.cut_size(G, HALVES[0], backend="spectralcut") == 1


@pytest.mark.usefixtures("priority")
def test_priority_takes_large_calls_and_declines_small_ones(ran_here):
    G = nx.path_graph(2000)
    assert nx.cut_size(G, {3, 4}) == 2
    assert nx.volume(G, S={3, 4}) == 4
    assert not ran_here("cut_size")
    assert not ran_here("volume")
    assert nx.cut_size(G, range(1000)) == 1
    assert nx.volume(G, S=range(1000)) == 1999
    assert ran_here("cut_size")
    assert ran_here("volume")


def test_an_algorithm_that_calls_modularity_keeps_its_answer(request, ran_here):
    G = nx.barbell_graph(4, 2)
    expected = nx.community.naive_greedy_modularity_communities(G)
    request.getfixturevalue("priority")
    assert nx.community.naive_greedy_modularity_communities(G) == expected
    assert ran_here("modularity")


@pytest.mark.usefixtures("priority")
@pytest.mark.parametrize("name", ["louvain_communities", "leiden_communities"])
def test_priority_alone_moves_community_detection_here(name, ran_here):
    if not hasattr(nx.community, name):
        pytest.skip("this NetworkX has no Leiden")
    parts = getattr(nx.community, name)(nx.ring_of_cliques(3, 5), resolution=0.5)
    assert sorted(map(len, parts)) == [5] * 3
    assert ran_here(name)


def test_other_functions_take_a_snapshot_when_fallback_is_on(monkeypatch):
    snapshot = SpectralGraph(nx.path_graph("abc"))
    with pytest.raises(NotImplementedError):
        nx.diameter(snapshot)
    monkeypatch.setattr(nx.config, "fallback_to_nx", True)
    assert nx.diameter(snapshot) == 2


def test_networkx_functions_take_no_matrix():
    with pytest.raises(NotImplementedError, match="given arguments"):
        nx.cut_size(nx.to_numpy_array(nx.path_graph(3)), [0], backend="spectralcut")


@pytest.mark.parametrize("name", ACCELERATED_FUNCTIONS)
def test_accelerated_functions_keep_their_signatures(name):
    def defaults(function):
        parameters = inspect.signature(function).parameters.values()
        return [(p.name, p.default) for p in parameters if not p.name.startswith("backend")]

    if name.startswith("leiden") and not hasattr(nx.community, name):
        pytest.skip("this NetworkX has no Leiden")
    own = getattr(nx, name, None) or getattr(nx.community, name)
    assert defaults(getattr(backend, name)) == defaults(own)


@pytest.mark.parametrize("name", nx_spectralcut.COMMUNITY_FUNCTIONS)
def test_new_functions_pickle_and_keep_their_documentation(name):
    function = getattr(nx.community, name)
    assert pickle.loads(pickle.dumps(function)) is function
    assert function.__name__ == name
    assert ">>>" in function.__doc__
    assert "backend" in inspect.signature(function).parameters
