"""The iterative eigensolver against dense LAPACK and known spectra."""

import random

import networkx as nx
import numpy as np
import oracles
import pytest
from oracles import similarity, weighted
from scipy.sparse import diags

import nx_spectralcut as sc
from nx_spectralcut.runtime import memory
from nx_spectralcut.spectrum import eigenpairs, iteration, panels
from nx_spectralcut.spectrum.eigenpairs import lowest_eigenpairs
from nx_spectralcut.spectrum.inverse import sparse_inverse
from nx_spectralcut.spectrum.pencil import Pencil


def whiskers():
    """Many localised eigenvectors with nearly the same eigenvalue, which are easy to miss."""
    G, draw = nx.gnm_random_graph(300, 3000, seed=0), random.Random(0)
    for whisker in range(60):
        nx.add_path(G, [draw.randrange(300), *((whisker, i) for i in range(draw.randint(5, 7)))])
    return G


GRAPHS = {
    "grid": lambda: nx.grid_2d_graph(25, 25),
    "hypercube": lambda: nx.hypercube_graph(9),
    "expander": lambda: nx.random_regular_graph(5, 600, seed=0),
    "hubs": lambda: nx.barabasi_albert_graph(700, 2, seed=0),
    "star": lambda: nx.star_graph(500),
    "clique": lambda: nx.complete_graph(300),
    "bipartite": lambda: nx.complete_bipartite_graph(30, 400),
    "tree": lambda: nx.balanced_tree(2, 8),
    "whiskers": whiskers,
    "heavy-tailed": lambda: weighted(
        nx.grid_2d_graph(25, 25), lambda draw: draw.lognormvariate(0, 5)
    ),
    "nearly apart": lambda: nx.compose(
        oracles.chained_cliques(30, 15, 1e-12),
        nx.Graph((u, v, {"weight": 1}) for u, v in nx.caveman_graph(30, 15).edges),
    ),
    "components": lambda: nx.disjoint_union_all(
        [nx.cycle_graph(300), nx.path_graph(2), nx.cycle_graph(300)]
    ),
}


def crowded(seed):
    """A graph with a crowd of equal, or nearly equal, appendages: more than one panel holds."""
    draw = random.Random(seed)
    core = draw.choice(["grid", "expander", "hubs", "tree"])
    spread, jitter = draw.choice([0, 0, 1, 8]), draw.choice([0, 1e-9, 1e-5, 1e-3])
    G = nx.convert_node_labels_to_integers(GRAPHS[core]())
    for *_, data in G.edges(data=True):
        data["weight"] = draw.lognormvariate(0, spread)
    appendage = draw.choice([nx.complete_graph, nx.path_graph])(draw.randint(3, 8))
    bridge = draw.choice([1, 1e-4, 1e-9])
    for copy in range(draw.choice([7, 9, 12, 20])):
        G.add_edges_from(((copy, u), (copy, v)) for u, v in appendage.edges)
        G.add_edge(0, (copy, 0), weight=bridge * (1 + jitter * draw.random() * (copy % 3 == 0)))
    return G


@pytest.fixture
def without_lanczos(monkeypatch):
    monkeypatch.setattr(eigenpairs, "lanczos", lambda *_: None)


@pytest.mark.parametrize("seed", range(24))
def test_crowded_eigenvalues_are_all_found(seed):
    S = similarity(crowded(seed))
    values = oracles.eigenvalues(S)
    for k in (2, 7, 14, 30):
        expected = pytest.approx(values[:k].sum(), rel=1.1e-6, abs=k * 2e-14)
        assert sc.mncut_lower_bound(S, k, seed=seed) == expected


@pytest.mark.parametrize("seed", range(8))
def test_no_eigenvalue_hides_among_weights_of_all_sizes(seed):
    sizes = 10 ** np.random.default_rng(seed).uniform(-10, 10, 400)
    S = similarity(nx.connected_watts_strogatz_graph(400, 6, 0.3, seed=seed))
    S *= np.outer(sizes, sizes)
    expected = pytest.approx(oracles.eigenvalues(S)[:20].sum(), rel=1.1e-6, abs=1e-12)
    assert sc.mncut_lower_bound(S, 20) == expected


@pytest.mark.parametrize("name", ["grid", "expander", "hubs"])
def test_lanczos_answers_ordinary_graphs_by_itself(name, monkeypatch):
    monkeypatch.delattr(eigenpairs, "iterate")
    S = similarity(GRAPHS[name]())
    assert sc.mncut_lower_bound(S, 12) == pytest.approx(oracles.eigenvalues(S)[:12].sum(), rel=1e-6)


@pytest.mark.parametrize("name", ["grid", "tree", "heavy-tailed"])
def test_elimination_inverts_the_operator(name):
    graph, rng = sc.SpectralGraph(GRAPHS[name]()).similarity, np.random.default_rng(0)
    pencil = Pencil(graph, graph.volumes, 0.01 * graph.volumes)
    given, answer = rng.normal(size=(2, graph.node_count, 8))
    sparse_inverse(pencil).apply(given, answer)
    walked = graph.matrix() @ answer / graph.volumes[:, None]
    assert 1.01 * answer - walked == pytest.approx(given, abs=1e-9)


def test_elimination_declines_a_graph_that_fills_in():
    graph = sc.SpectralGraph(nx.random_regular_graph(4, 5000, seed=0)).similarity
    assert sparse_inverse(Pencil(graph, graph.volumes, 0 * graph.volumes)) is None


def test_nearly_free_vectors_stay_orthogonal_to_the_constant():
    S = similarity(oracles.chained_cliques(4, 5, 1e-18))
    volumes, vectors = S.sum(axis=1), sc.spectral_embedding(S, 4).vectors
    assert vectors.T * volumes / volumes.sum() @ vectors == pytest.approx(np.eye(4), abs=1e-9)


@pytest.mark.parametrize("lanczos", [True, False])
@pytest.mark.parametrize("name", GRAPHS)
def test_bound_and_embedding_match_lapack(name, lanczos, request):
    if not lanczos:
        request.getfixturevalue("without_lanczos")
    S = similarity(GRAPHS[name]())
    values, volumes = oracles.eigenvalues(S), S.sum(axis=1)
    for k in (2, 5, 20):
        expected = values[:k].sum()
        assert sc.mncut_lower_bound(S, k) == pytest.approx(expected, rel=1e-6, abs=k * 2e-14)
        embedding = sc.spectral_embedding(S, k)
        assert embedding.eigenvalues == pytest.approx(values[:k], rel=1e-9, abs=1e-13)
        vectors = embedding.vectors * np.sqrt(volumes / volumes.sum())[:, None]
        assert vectors.T @ vectors == pytest.approx(np.eye(k), abs=1e-9)
        walked = S @ (vectors / np.sqrt(volumes)[:, None]) / np.sqrt(volumes)[:, None]
        assert np.abs(walked - vectors * (1 - embedding.eigenvalues)).max() < 1e-6


@pytest.mark.parametrize("name", ["hubs", "whiskers", "components"])
def test_regularised_embedding(name):
    G = GRAPHS[name]()
    S = similarity(G)
    G.add_node("isolated")
    embedding = sc.spectral_embedding(G, 6, regularization=0.5)
    assert embedding.eigenvalues == pytest.approx(
        oracles.eigenvalues(S, 0.5 * S.sum() / len(S))[:6]
    )
    assert list(embedding.nodes) == list(G)
    assert not embedding.vectors[-1].any()


@pytest.mark.parametrize("build", [nx.path_graph, nx.cycle_graph, nx.ladder_graph])
def test_regularised_chains_need_no_long_iteration(build, monkeypatch):
    """Their eigenvalues differ in the fifth digit, which LOBPCG takes hundreds of steps to see."""
    monkeypatch.delattr(eigenpairs, "iterate")
    S = similarity(build(600))
    expected = oracles.eigenvalues(S, S.sum() / len(S))[:8]
    found = sc.spectral_embedding(S, 8, regularization=1).eigenvalues
    assert found == pytest.approx(expected, rel=1e-11)


def test_vectors_that_fit_only_once_are_refused(monkeypatch):
    pairs = diags([np.arange(99_999) % 2 == 0] * 2, [-1, 1], dtype=float)
    monkeypatch.setattr(memory, "memory_limit", lambda: 2 * 8 * 100_000 * 300)
    with pytest.raises(nx.NetworkXError, match="300 eigenvectors of 100,000 nodes would need"):
        sc.spectral_embedding(pairs, 300)


def test_tiny_eigenvalues_keep_their_relative_accuracy():
    count = 200_000
    expected = 2 * np.sin(np.pi * np.arange(3) / (count - 1) / 2) ** 2
    path = diags([np.ones(count - 1)] * 2, [-1, 1])
    assert sc.mncut_lower_bound(path, 3) == pytest.approx(expected.sum(), rel=1e-6, abs=0)


def test_warm_start_saves_iterations(caplog, without_lanczos):
    graph, rng = sc.SpectralGraph(GRAPHS["grid"]()).similarity, np.random.default_rng(0)
    with caplog.at_level("DEBUG", "nx_spectralcut"):
        cold = lowest_eigenpairs(graph, 6, rng=rng, tolerance=1e-10)
        cold_iterations = len(caplog.records)
        warm = lowest_eigenpairs(graph, 6, rng=rng, guesses=cold.vectors)
    assert len(caplog.records) - cold_iterations <= cold_iterations / 3
    assert warm.values == pytest.approx(cold.values, rel=1e-6)


def test_an_unconverged_solve_is_an_error(monkeypatch, without_lanczos):
    monkeypatch.setattr(iteration, "_MAX_ITERATIONS", 1)
    with pytest.raises(nx.ExceededMaxIterations, match="did not converge"):
        sc.mncut_lower_bound(GRAPHS["expander"](), 3)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_panel_algebra_matches_numpy(dtype):
    rng = np.random.default_rng(0)
    matrix, coefficients = rng.normal(size=(1003, 24)), rng.normal(size=(24, 16))
    block, scales = panels.zero_block(3, 1003, dtype), rng.random(1008).astype(dtype)
    panels.write_columns(block, matrix)
    products = panels.inner_products(block, np.arange(3), np.array([2]), scales)
    assert products == pytest.approx(matrix.T * scales[:1003] @ matrix[:, 16:], abs=1e-3)
    panels.recombine(block, np.arange(3), np.arange(2), coefficients)
    result = np.empty((1003, 16))
    panels.read_columns(block, result)
    assert result == pytest.approx(matrix @ coefficients, abs=1e-4)
