"""Properties of every partition function, and the quality of the cuts."""

import random

import networkx as nx
import numpy as np
import oracles
import pytest
from hypothesis import given
from oracles import (
    CUTTERS,
    EVERY_METHOD,
    EXTREME_WEIGHTS,
    SCHEMES,
    UNREFINED,
    allow_fringe,
    assert_partition,
    each,
    graphs_with_k,
    graphs_with_labels,
    labels_of,
    similarity,
    weighted,
)
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import spectral_clustering

import nx_spectralcut as sc
from nx_spectralcut.partition import faint
from nx_spectralcut.spectrum import eigenpairs

pytestmark = allow_fringe


def geometric(count, seed):
    G = nx.random_geometric_graph(count, np.sqrt(np.log(count) / np.pi / count), seed=seed)
    return nx.Graph(G.subgraph(max(nx.connected_components(G), key=len)))


@each(CUTTERS | UNREFINED)
@given(graphs_with_k())
def test_conventions(method, case):
    G, k = case
    parts = method(G, k)
    assert_partition(G, parts, k)
    S, labels = similarity(G), labels_of(G, parts)
    has_volume = S.any(axis=1)
    count, components = connected_components(S[has_volume][:, has_volume] > 0)
    pairs = len(set(zip(labels[has_volume], components, strict=True)))
    # No component is split if there are enough, and otherwise no part spans two.
    assert pairs == max(count, min(k, has_volume.sum()))
    if k <= has_volume.sum():
        assert not labels[~has_volume].any()


@each(EVERY_METHOD)
@given(graphs_with_k(weights=EXTREME_WEIGHTS))
def test_extreme_weights_give_k_parts(method, case):
    G, k = case
    assert_partition(G, method(G, k), k)


@given(graphs_with_labels() | graphs_with_labels(weights=EXTREME_WEIGHTS))
def test_refinement_never_raises_the_cut(case):
    G, labels = case
    parts = sc.refine_partition(G, labels)
    assert_partition(G, parts, len(set(labels)))
    S = similarity(G)
    assert oracles.mncut(S, labels_of(G, parts)) <= oracles.mncut(S, labels) * (1 + 1e-12) + 1e-300


def test_refinement_repairs_a_random_partition():
    G = oracles.chained_cliques(5, 12)
    labels = np.random.default_rng(0).integers(5, size=60)
    assert oracles.as_sets(sc.refine_partition(G, labels)) == oracles.blocks(5, 12)


@pytest.mark.parametrize("count", range(4, 12))
def test_optimum_of_tiny_graphs(count):
    """Up to 10 nodes the solver is exact; at 11 this holds the heuristic to the same standard."""
    for k in (2, 3):
        partitions = oracles.all_partitions(count, k)
        for seed in range(4):
            G = weighted(
                nx.connected_watts_strogatz_graph(count, 4, 0.5, seed=seed), random.Random.random
            )
            best = oracles.all_mncuts(similarity(G), partitions).min()
            assert sc.mncut(G, sc.multiway_ncut(G, k, effort="thorough")) == pytest.approx(best)


@each(EVERY_METHOD)
def test_block_stochastic_matrix_is_recovered_with_no_gap(method):
    rng = np.random.default_rng(0)
    truth = np.repeat([0, 1, 2], [30, 20, 10])
    crosstalk = np.array([[5, 1, 0.5], [1, 6, 1], [0.5, 1, 9]])
    appeal = rng.uniform(0.5, 2, 60)
    S = crosstalk[truth][:, truth] * np.outer(appeal, appeal)
    labels = method(S, 3)
    assert np.array_equal(labels, truth)
    assert sc.gap(S, labels) == pytest.approx(0, abs=1e-12)


FAMILIES = {
    "star": lambda: nx.star_graph(400),
    "clique": lambda: nx.complete_graph(200),
    "cycle": lambda: nx.cycle_graph(2000),
    "tree": lambda: nx.balanced_tree(3, 6),
    "torus": lambda: nx.grid_2d_graph(24, 24, periodic=True),
    "bipartite": lambda: nx.complete_bipartite_graph(40, 200),
    "expander": lambda: nx.random_regular_graph(4, 600, seed=0),
    "dust": lambda: nx.caveman_graph(2000, 2),
    "twins": lambda: nx.disjoint_union_all([nx.cycle_graph(200)] * 3),
    "edgeless": lambda: nx.empty_graph(300),
    "wide": lambda: weighted(nx.grid_2d_graph(20, 20), lambda draw: 10 ** draw.uniform(-30, 30)),
    "widest": lambda: weighted(
        nx.grid_2d_graph(20, 20), lambda draw: 10 ** draw.uniform(-300, 300)
    ),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_families_of_graphs(family):
    G = FAMILIES[family]()
    snapshot = sc.SpectralGraph(G)
    for k in (2, 7):
        bound = sc.mncut_lower_bound(snapshot, k)
        for name in (*CUTTERS, *SCHEMES, "communities"):
            parts = EVERY_METHOD[name](snapshot, k)
            assert_partition(G, parts, k)
            assert bound <= sc.mncut(snapshot, parts) * (1 + 1e-9)
    assert nx.community.is_partition(G, sc.spectral_communities(snapshot))


@pytest.mark.parametrize("start", range(4))
def test_atlas_at_every_k(start, request):
    """A fixed share of the atlas; the long profile takes all of it."""
    stride = 4 if request.config.is_long_run else 200
    for G in nx.graph_atlas_g()[1 + start :: stride]:
        snapshot = sc.SpectralGraph(G)
        for k in range(1, len(G) + 1):
            for method in EVERY_METHOD.values():
                parts = method(snapshot, k)
                assert_partition(G, parts, k)
                assert sc.mncut_lower_bound(snapshot, k) <= sc.mncut(snapshot, parts) + 1e-12


def test_lower_cuts_than_scikit_learn_on_geometric_graphs():
    ratios = []
    for seed in range(4):
        A = nx.to_scipy_sparse_array(geometric(1500, seed)).astype(float)
        A.indices, A.indptr = A.indices.astype(np.int32), A.indptr.astype(np.int32)
        peer = spectral_clustering(A, n_clusters=5, assign_labels="discretize", random_state=0)
        ours = UNREFINED["offset"](A, 5), sc.spectral_rounding(A, 5), sc.multiway_ncut(A, 5)
        ratios.append([sc.mncut(A, labels) / sc.mncut(A, peer) for labels in ours])
    assert (np.mean(ratios, axis=0) < [0.75, 0.7, 0.7]).all()


def faint_blocks(seed):
    """Four blocks of 2,500. Of a node's twelve edges, five stay in its block by design."""
    rng, truth = np.random.default_rng(seed), np.arange(10_000) // 2500
    sources = rng.integers(10_000, size=60_000)
    inside = 2500 * truth[sources] + rng.integers(2500, size=60_000)
    targets = np.where(np.arange(60_000) % 12 < 5, inside, rng.permutation(sources))
    arcs = coo_array((np.ones(60_000), (sources, targets)), shape=(10_000, 10_000))
    return (arcs + arcs.T).tocsr(), truth


@pytest.mark.parametrize(
    "limits", [{}, {"max_size": 2600}, {"fixed": {0: "a", 1: "b", 9000: "c"}}], ids=str
)
def test_faint_blocks_are_found(limits):
    A, truth = faint_blocks(0)
    parts = sc.multiway_ncut(A, 4, **limits)
    assert sc.mncut(A, parts) < sc.mncut(A, truth)
    assert "fixed" not in limits or len(set(parts[[0, 1, 9000]])) == 3


def test_faint_blocks_without_room_for_eigenvectors(monkeypatch):
    def refuse(*_):
        raise nx.NetworkXError

    monkeypatch.setattr(eigenpairs, "require_more_memory", refuse)
    A, truth = faint_blocks(0)
    assert sc.mncut(A, truth) < sc.mncut(A, sc.multiway_ncut(A, 4)) < 2


def test_clear_structure_needs_no_eigenvectors(monkeypatch):
    monkeypatch.delattr(faint, "lowest_eigenpairs")
    for G in nx.grid_2d_graph(50, 50), nx.planted_partition_graph(4, 200, 0.1, 0.02, seed=0):
        assert len(sc.multiway_ncut(G, 4)) == 4


def test_shi_malik_takes_the_best_sweep_cut():
    G = geometric(120, 3)
    S = similarity(G)
    roots = np.sqrt(S.sum(axis=1))
    fiedler = np.linalg.eigh(np.eye(len(S)) - S / roots / roots[:, None])[1][:, 1] / roots
    sweeps = (fiedler.argsort().argsort() >= np.arange(1, len(S))[:, None]).astype(int)
    parts = sc.multiway_ncut(G, 2, method="shi-malik", refine=False)
    assert sc.mncut(G, parts) == pytest.approx(oracles.all_mncuts(S, sweeps).min())


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("count", [150, 2000])
def test_reweighting_steps(scheme, count):
    G, steps = geometric(count, 1), []
    G.add_node("isolated")
    parts = sc.spectral_rounding(G, 3, scheme=scheme, refine=False, callback=steps.append)
    assert parts == sc.spectral_rounding(G, 3, scheme=scheme, refine=False)
    assert parts == min(steps, key=lambda step: step.mncut).partition
    assert steps[-1].eigenvalues[-1] < steps[0].eigenvalues[-1] / 10
    assert (steps[0].weights != nx.to_scipy_sparse_array(G)).nnz == 0
    for step in steps:
        assert step.mncut == pytest.approx(sc.mncut(G, step.partition))
        assert abs(step.weights - step.weights.T).max() < 1e-12
        if count == 150:
            true = oracles.eigenvalues(step.weights.toarray())[:3]
            assert step.eigenvalues == pytest.approx(true, abs=1e-9)


def test_reweighting_lowers_the_cut_by_itself():
    """Each iterate is rounded afresh, so that no splitting, merging or refinement can help."""
    ratios = []
    for seed in range(6):
        A, steps = nx.to_scipy_sparse_array(geometric(600, seed)), []
        sc.spectral_rounding(A, 5, refine=False, callback=steps.append)
        cuts = [sc.mncut(A, UNREFINED["raw-qr"](step.weights, 5)) for step in steps]
        ratios.append(min(cuts) / cuts[0])
    assert np.mean(ratios) < 0.85


def test_first_step_is_the_offset_formula():
    G, steps = nx.karate_club_graph(), []
    sc.spectral_rounding(G, 2, callback=steps.append)
    S = similarity(G)
    roots = np.sqrt(S.sum(axis=1))
    values, vectors = np.linalg.eigh(np.eye(34) - S / roots / roots[:, None])
    f = vectors[:, 1] / roots
    inverse = (f[:, None] - f) ** 2 / values[1] / (f[:, None] ** 2 + f**2 + 2 / S.sum())
    assert steps[1].weights.toarray() == pytest.approx(S / (1 + inverse**2))


@pytest.mark.filterwarnings("error")
@each(CUTTERS)
def test_fringe_warns_once_at_the_callers_line(method):
    G = nx.complete_graph(100)
    nx.add_path(G, [0, "a", "b", "c"])
    with pytest.warns(sc.FringeCutWarning, match="spectral_communities") as caught:
        method(G, 2)
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("option", ["method", "effort"])
def test_unknown_option_lists_the_choices(option):
    with pytest.raises(nx.NetworkXError, match=f"{option} must be one of '"):
        sc.multiway_ncut(nx.path_graph(4), 2, **{option: "best"})


def test_graph_without_nodes():
    with pytest.raises(nx.NetworkXError, match="no nodes"):
        sc.multiway_ncut(nx.Graph(), 1)
    assert sc.spectral_communities(nx.Graph()) == sc.refine_partition(nx.Graph(), []) == []
    assert sc.mncut(nx.Graph(), []) == sc.gap(nx.Graph(), []) == 0
