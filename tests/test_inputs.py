"""Every kind of graph and of partition, and malformed ones."""

import copy
import pickle
import random
from decimal import Decimal
from fractions import Fraction
from functools import partial

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import PARTITIONERS, chained_cliques, each, graphs, labels_of, similarity
from scipy import sparse

import nx_spectralcut as sc
from nx_spectralcut.runtime import memory


@given(graphs())
def test_similarity_matrix_of_any_class_or_view(G):
    views = [G, G.subgraph(list(G)[::2]), nx.restricted_view(G, [], list(G.edges)[:2])]
    if G.is_directed():
        views.append(G.reverse(copy=False))
    for view in views:
        assert sc.SpectralGraph(view).to_scipy_sparse_array().toarray() == pytest.approx(
            similarity(view)
        )


@given(st.integers(1, 8), st.data())
def test_untidy_sparse_rows_are_read_and_left_alone(count, data):
    """Unsorted, repeated, zero, asymmetric and read-only, all at once."""
    entry = st.tuples(st.integers(0, count - 1), st.integers(0, 127))
    rows = data.draw(st.lists(st.lists(entry), min_size=count, max_size=count))
    columns, weights = np.array([entry for row in rows for entry in row], int).reshape(-1, 2).T
    starts = np.cumsum([0, *map(len, rows)])
    A = sparse.csr_array((weights.astype(np.int8), columns, starts), shape=(count, count))
    dense = sparse.csr_array((weights * 1.0, columns, starts), shape=A.shape).toarray()
    for array in A.data, A.indices, A.indptr:
        array.flags.writeable = False
    expected = dense if (dense == dense.T).all() else dense + dense.T
    assert np.array_equal(sc.SpectralGraph(A).to_scipy_sparse_array().toarray(), expected)
    assert np.array_equal(A.indices, columns)


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float32, float])
@pytest.mark.parametrize("kind", ["csr", "csc", "coo", "bsr", "lil", "dok", "dia"])
def test_every_matrix_gives_the_graphs_answer(kind, dtype):
    G = nx.Graph(nx.les_miserables_graph().edges)
    expected = labels_of(G, sc.multiway_ncut(G, 5))
    A = nx.to_scipy_sparse_array(G).astype(dtype)
    for matrix in A.asformat(kind), sparse.csr_matrix(A).asformat(kind), A.toarray().T:
        assert np.array_equal(sc.multiway_ncut(matrix, 5), expected)


def corrupt(kind, field, position, value):
    A = nx.to_scipy_sparse_array(nx.path_graph(4), format=kind)
    getattr(A, field)[position] = value
    return A


@pytest.mark.parametrize(
    ("G", "message"),
    [
        (corrupt("csr", "indices", 1, 4), "out of range"),
        (corrupt("csr", "indices", 1, -1), "out of range"),
        (corrupt("csc", "indptr", 2, 0), "index pointers"),
        (corrupt("csr", "indptr", -1, 99), "index pointers"),
        (corrupt("coo", "row", 0, 7), "malformed"),
        (corrupt("bsr", "indices", 0, 7), "malformed"),
        (corrupt("csr", "data", 2, -1), r"edge \(1, 2\) has weight -1"),
        (np.array([[0, np.nan], [1, 0]]), r"edge \(0, 1\) has weight nan"),
        (np.ones((3, 2)), "must be square"),
        (np.ones((2, 2), complex), "real numbers"),
        (np.array([[0, 1e-320], [1e-320, 1e308]]), "too wide"),
        (nx.DiGraph(chained_cliques(2, 4, 1.7e308)), "scale them down"),
        (sparse.coo_array((2**31, 2**31)), "past the limit"),
        ([[0, 1], [1, 0]], "not list"),
    ],
)
def test_bad_graphs_name_the_cause(G, message):
    with pytest.raises(nx.NetworkXError, match=message):
        sc.multiway_ncut(G, 2)


def test_weights_of_any_numeric_type_and_name():
    G = nx.path_graph(5)
    nx.set_edge_attributes(
        G, dict(zip(G.edges, [Decimal(2), Fraction(1, 2), np.float32(3), True], strict=True)), 7
    )
    assert sc.mncut(G, [0, 0, 1, 1, 1], weight=7) == pytest.approx(0.5 / 4.5 + 0.5 / 8.5)
    assert sc.mncut(nx.to_numpy_array(G, weight=7), [0, 0, 1, 1, 1], weight=None) == pytest.approx(
        1 / 3 + 1 / 5
    )


def test_every_form_of_partition():
    G = nx.path_graph("abcd")
    forms = [
        [{"a"}, set(), {"b", "c", "d"}],
        (iter(part) for part in (["b", "c", "d"], ["a"])),
        {"d": "x", "c": "x", "b": "x", "a": None},
        np.array([-5, 10**9, 10**9, 10**9]),
        np.array([True, False, False, False]),
        ["left", "right", "right", "right"],
    ]
    assert [sc.mncut(G, parts) for parts in forms] == pytest.approx([1.2] * 6)
    for bad, message in ([0, 1], "2 labels for 4"), ([0, 1, np.nan, 1], "NaN"), (3, "not int"):
        with pytest.raises(nx.NetworkXError, match=message):
            sc.mncut(G, bad)


def test_snapshot_is_immutable_and_answers_like_its_graph():
    G = nx.les_miserables_graph()
    A = nx.to_scipy_sparse_array(G).astype(float)
    of_graph, of_matrix = pickle.loads(pickle.dumps((sc.SpectralGraph(G), sc.SpectralGraph(A))))
    live = sc.SpectralGraph(A)
    parts, labels = sc.multiway_ncut(G, 4), sc.multiway_ncut(A, 4)
    assert nx.utils.edges_equal(of_graph.to_networkx().edges(data=True), G.edges(data=True))
    G.clear()
    A.data[:], A.indices[:] = 1, 0
    assert sc.multiway_ncut(of_graph, 4) == parts
    assert np.array_equal(sc.multiway_ncut(of_matrix, 4), labels)
    assert np.array_equal(sc.multiway_ncut(live, 4), labels)
    with pytest.raises(AttributeError, match="immutable"):
        of_graph.nodes = []
    with pytest.raises(nx.NetworkXError, match="made with weight='weight'"):
        sc.mncut(of_graph, parts, weight=None)


def test_snapshot_keeps_its_eigenvalues_but_shares_none(caplog):
    snapshot = sc.SpectralGraph(nx.grid_2d_graph(20, 20))
    bound, embedding = sc.mncut_lower_bound(snapshot, 3), sc.spectral_embedding(snapshot, 3)
    expected = copy.deepcopy(embedding)
    embedding.vectors[:] = embedding.eigenvalues[:] = 0
    with caplog.at_level("DEBUG", "nx_spectralcut"):
        assert sc.mncut_lower_bound(snapshot, 3) == bound
        assert np.array_equal(sc.spectral_embedding(snapshot, 3).vectors, expected.vectors)
    assert not caplog.records


@each(PARTITIONERS)
def test_every_kind_of_seed_leaves_global_state_alone(method):
    G, state = nx.gnm_random_graph(40, 160, seed=0), (random.getstate(), np.random.get_state())  # noqa: NPY002
    for make in int, np.int8, random.Random, np.random.RandomState, np.random.default_rng:
        assert method(G, 4, seed=make(7)) == method(G, 4, seed=make(7))
    assert len(method(G, 4, seed=None)) == len(method(G, 4, seed=-1)) == 4
    np.testing.assert_equal((random.getstate(), np.random.get_state()), state)  # noqa: NPY002
    with pytest.raises(nx.NetworkXError, match="seed must be"):
        method(G, 4, seed="lucky")


def test_request_that_cannot_fit_is_refused_with_an_alternative(monkeypatch):
    monkeypatch.setattr(memory, "memory_limit", lambda: 2e8)
    path = sparse.diags([np.ones(49_999)] * 2, [-1, 1])
    for function in sc.spectral_rounding, sc.mncut_lower_bound, sc.select_k:
        with pytest.raises(nx.NetworkXError, match=r"would need about .* GB .* multiway_ncut"):
            function(path, 1000)
    assert sc.multiway_ncut(path, 1000).max() == 999


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array, sparse.csc_matrix, sparse.coo_array])
@pytest.mark.parametrize("shape", [(2, 5), (5, 2), (3, 3), (1, 1)])
def test_a_biadjacency_matrix_is_its_rows_and_then_its_columns(kind, shape):
    B = np.random.default_rng(0).integers(-1, 3, shape)
    snapshot = sc.SpectralGraph.from_biadjacency(kind(B))
    G = nx.bipartite.from_biadjacency_matrix(sparse.csr_array(B))
    assert np.array_equal(snapshot.to_scipy_sparse_array().toarray(), nx.to_numpy_array(G))
    for each_form in snapshot, sc.SpectralGraph(G), sc.SpectralGraph(snapshot.to_networkx()):
        assert each_form.sides.tolist() == [side for _, side in G.nodes(data="bipartite")]


@pytest.mark.parametrize(
    ("B", "message"),
    [
        (np.ones(3), r"of shape \(3,\)"),
        ([[1]], "not list"),
        (np.array([[1, np.inf]]), r"edge \(0, 2\) has weight inf"),
        (corrupt("csr", "indices", 1, 4), "out of range"),
    ],
)
def test_bad_biadjacency_matrices_name_the_cause(B, message):
    with pytest.raises(nx.NetworkXError, match=message):
        sc.SpectralGraph.from_biadjacency(B)


@pytest.mark.parametrize(
    ("marks", "sides"),
    [
        ([1, 0, 1], [True, False, True]),
        (["user", "item", "user"], [False, True, False]),
        ([0, 1], None),
        ([0, 1, 1], None),
        ([0, 1, 2], None),
        ([[0], [1], [0]], None),
    ],
)
def test_sides_need_every_node_marked_and_every_edge_crossing(marks, sides):
    G = nx.path_graph(3)
    nx.set_node_attributes(G, dict(enumerate(marks)), "bipartite")
    np.testing.assert_equal(sc.SpectralGraph(G).sides, sides)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_a_weight_that_no_edge_has_is_refused(kind):
    G = kind([(0, 1, {"colour": "red"}), (1, 2, {"value": 3})])
    for call in sc.SpectralGraph, sc.spectral_communities, partial(sc.mncut, parts=[0, 0, 1]):
        with pytest.raises(nx.NetworkXError, match=r"'valeu'; the edges have \['colour', 'value'"):
            call(G, weight="valeu")
    assert sc.mncut(G, [0, 0, 1], weight="value") == pytest.approx(3 / 5 + 1)
    assert sc.mncut(G, [0, 0, 1]) == pytest.approx(3 / 5 + 1)
    assert sc.mncut(G, [0, 0, 1], weight=None) == pytest.approx(1 / 3 + 1)
    assert len(sc.SpectralGraph(nx.empty_graph(2, kind), weight="valeu")) == 2


@pytest.mark.parametrize("name", ["cap", 1000, ("cap", 1)])
def test_weights_survive_the_way_back_to_networkx(monkeypatch, name):
    G = nx.Graph([(0, 1, {name: 5}), (1, 2, {name: 2}), (0, 2, {name: 9})])
    S, expected = pickle.loads(pickle.dumps(sc.SpectralGraph(G, weight=name))), 1 + 11 / 21
    assert sc.mncut(S, [0, 0, 1], weight=name) == pytest.approx(expected)
    monkeypatch.setattr(nx.config, "fallback_to_nx", True)
    assert nx.dijkstra_path_length(S, 0, 2, weight=name) == 7
    monkeypatch.setattr(nx.config.backend_priority, "algos", ["networkx"])
    assert sc.mncut(S, [0, 0, 1], weight=name) == sc.mncut(S, [0, 0, 1]) == pytest.approx(expected)
    assert nx.volume(S, [0], weight=name) == 14
