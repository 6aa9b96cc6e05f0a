"""NetworkX's Fiedler vector functions on the backend, against dense algebra and NetworkX."""

import networkx as nx
import numpy as np
import pytest

from nx_spectralcut import SpectralGraph

BACKEND = {"backend": "spectralcut", "seed": 0}
FUNCTIONS = [
    nx.algebraic_connectivity,
    nx.fiedler_vector,
    nx.spectral_bisection,
    nx.spectral_ordering,
]


def weighted(G, scale=1.0):
    weights = scale * np.random.default_rng(0).uniform(0.2, 5, G.number_of_edges())
    nx.set_edge_attributes(G, dict(zip(G.edges, weights.tolist(), strict=True)), "weight")
    return G


def dense_pair(G, normalized):
    laplacian = nx.normalized_laplacian_matrix if normalized else nx.laplacian_matrix
    values, vectors = np.linalg.eigh(laplacian(G).toarray())
    return values[1], vectors[:, 1] * -np.sign(vectors[0, 1])


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize(
    "G",
    [
        nx.les_miserables_graph(),
        weighted(nx.grid_2d_graph(25, 40)),
        weighted(nx.barabasi_albert_graph(1000, 3, seed=0), scale=1e-9),
        nx.path_graph(1000),
        nx.barbell_graph(85, 0),
    ],
    ids=["small", "mesh", "hubs", "path", "cliques"],
)
def test_value_and_vector_agree_with_dense_algebra(G, normalized):
    value, vector = dense_pair(G, normalized)
    options = {"normalized": normalized, **BACKEND}
    assert nx.algebraic_connectivity(G, **options) == pytest.approx(value, rel=1e-7, abs=0)
    assert np.linalg.norm(nx.fiedler_vector(G, **options) - vector) < 1e-5


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("kind", [nx.Graph, nx.MultiGraph])
def test_negative_weights_loops_and_parallel_edges_count_as_in_networkx(kind, normalized):
    G = kind(nx.karate_club_graph())
    G.add_weighted_edges_from([(0, 0, 1e6), (5, 5, -2), (0, 1, -3), (3, 30, -2), (4, 20, 0)])
    for function in FUNCTIONS[:3]:
        expected = function(G, normalized=normalized, tol=1e-12, seed=0, backend="networkx")
        answer = function(G, normalized=normalized, **BACKEND)
        if function is not nx.spectral_bisection:
            expected = pytest.approx(expected, abs=1e-7)
        assert answer == expected


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiDiGraph])
def test_ordering_takes_one_component_after_another(kind):
    parts = [nx.gnp_random_graph(30, 0.3, seed=1), nx.path_graph(2), nx.wheel_graph(9)]
    G = weighted(kind(nx.disjoint_union_all([*parts, nx.empty_graph(1)])))
    answer = nx.spectral_ordering(G, **BACKEND)
    expected = nx.spectral_ordering(G, tol=1e-12, seed=0, backend="networkx")
    assert len(answer) == len(G)
    for part in slice(0, 30), slice(30, 32), slice(32, 41), slice(41, 42):
        assert answer[part] in (expected[part], expected[part][::-1])


def test_bisection_returns_the_graphs_own_nodes():
    left, right = nx.spectral_bisection(nx.grid_2d_graph(6, 3), **BACKEND)
    assert left == {(row, column) for row in range(3) for column in range(3)}
    assert right == {(row + 3, column) for row, column in left}


def test_a_seed_picks_the_same_vector_for_a_repeated_eigenvalue():
    G = nx.cycle_graph(300)
    left, _ = nx.spectral_bisection(G, **BACKEND)
    assert left == set(np.flatnonzero(nx.fiedler_vector(G, **BACKEND) < 0).tolist())


def test_a_graph_on_which_the_default_method_stalls():
    G = nx.random_regular_graph(5, 100, seed=1)
    left, _ = nx.spectral_bisection(G, **BACKEND)
    _, vector = dense_pair(G, normalized=False)
    assert left == {node for node, entry in zip(G, vector, strict=True) if entry < 0}


@pytest.mark.parametrize("function", FUNCTIONS)
def test_a_snapshot_answers_as_its_graph(function):
    G = nx.les_miserables_graph()
    G.add_edge("Napoleon", "Napoleon", weight=500)
    np.testing.assert_equal(function(SpectralGraph(G), seed=0), function(G, **BACKEND))


@pytest.mark.parametrize(
    ("function", "G", "options"),
    [
        (nx.algebraic_connectivity, nx.empty_graph(1), {}),
        (nx.algebraic_connectivity, nx.path_graph(4), {"method": "guess"}),
        (nx.fiedler_vector, nx.empty_graph(3), {}),
        (nx.spectral_bisection, nx.path_graph(4, nx.DiGraph), {}),
        (nx.spectral_bisection, nx.Graph([(0, 1), (1, 2, {"weight": 0})]), {}),
        (nx.spectral_ordering, nx.Graph(), {}),
    ],
)
def test_errors_are_those_of_networkx(function, G, options):
    with pytest.raises(nx.NetworkXException) as expected:
        function(G, **options, backend="networkx")
    with pytest.raises(expected.type) as raised:
        function(G, **options, **BACKEND)
    assert str(raised.value) == str(expected.value)


def test_a_weight_that_is_no_number_is_named():
    G = nx.Graph([("a", "b"), ("b", "c", {"weight": float("nan")})])
    with pytest.raises(nx.NetworkXError, match=r"edge \('b', 'c'\) has weight nan"):
        nx.fiedler_vector(G, **BACKEND)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_a_signed_snapshot_counts_absolute_weights(function):
    G = nx.les_miserables_graph()
    signed = G.copy()
    for _, _, attributes in list(signed.edges(data=True))[::3]:
        attributes["weight"] *= -1
    np.testing.assert_equal(function(SpectralGraph(signed), seed=0), function(G, **BACKEND))


def test_a_weight_that_no_edge_has_is_1_as_in_networkx():
    G = nx.karate_club_graph()
    expected = nx.algebraic_connectivity(G, weight="valeu", seed=0, backend="networkx")
    assert nx.algebraic_connectivity(G, weight="valeu", **BACKEND) == pytest.approx(expected)
