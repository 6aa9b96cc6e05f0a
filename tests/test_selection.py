import pickle

import networkx as nx
import numpy as np
import oracles
import pytest
from hypothesis import assume, given
from oracles import EXTREME_WEIGHTS, as_sets, assert_partition, blocks, graphs, similarity

import nx_spectralcut as sc
from nx_spectralcut.partition.separation import overlap

METHODS = ["meila-shi", "ng-jordan-weiss", "yu-shi", "qr"]


@pytest.fixture(scope="module")
def planted():
    return nx.planted_partition_graph(5, 50, 0.4, 0.03, seed=0)


@pytest.mark.parametrize("method", METHODS)
def test_finds_the_planted_blocks(planted, method):
    selection = sc.select_k(planted, 9, method=method)
    assert (selection.k, selection.best_k("eigengap"), selection.best_k("mncut")) == (5, 5, 2)
    assert as_sets(selection.partition) == blocks(5, 50)


@pytest.mark.parametrize("method", METHODS[:2])
def test_all_eleven_criteria_are_the_papers(planted, method):
    selection = sc.select_k(planted, 6, k_min=4, method=method)
    S, labels = similarity(planted), oracles.labels_of(planted, selection.partition)
    roots = np.sqrt(S.sum(axis=1))
    values, vectors = np.linalg.eigh(np.eye(250) - S / roots / roots[:, None])
    points = vectors[:, :5] / roots[:, None]
    points /= np.linalg.norm(points, axis=int(method == "ng-jordan-weiss"), keepdims=True)
    spreads = np.array([points[labels == part].var(axis=0).sum() for part in range(5)])
    cut, bound, eigengap = oracles.mncut(S, labels), values[:5].sum(), values[5] - values[4]
    expected = {
        "gap": cut - bound,
        "distortion": spreads.sum() * 50,
        "mean-distortion": spreads.sum(),
        "mncut": cut,
    }
    expected |= {f"{name}/k": value / 5 for name, value in expected.items()}
    expected |= {
        "gap/bound": cut / bound - 1,
        "gap/eigengap": (cut - bound) / eigengap,
        "eigengap": eigengap,
    }
    found = {name: column[1] for name, column in selection.criteria.items()}
    del found["separation"]
    assert found == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("criterion", ["separation", "gap/bound"])
def test_components_are_chosen_where_the_bound_is_zero(criterion):
    G = nx.caveman_graph(4, 6)
    G.add_node("isolated")
    selection = sc.select_k(G, 8, criterion=criterion)
    assert selection.k == 4
    assert_partition(G, selection.partition, 4)


@pytest.mark.parametrize("k", [2, 5, 9])
@pytest.mark.parametrize("between", [0, 0.01, 0.9])
@pytest.mark.parametrize("loops", [0, 1])
def test_equal_blocks(k, between, loops):
    S = np.kron(between + (1 - between) * np.eye(k), np.ones((20, 20)))
    np.fill_diagonal(S, loops)
    assert sc.select_k(S, 12).k == sc.select_k(S, 12, k_min=2).k == k


@pytest.mark.parametrize("options", [{}, {"n_neighbors": None, "scale": 2}])
@pytest.mark.parametrize("seed", range(5))
def test_gaussian_clusters(options, seed):
    points = 6 * np.eye(5).repeat(60, axis=0) + np.random.default_rng(seed).normal(size=(300, 5))
    assert sc.select_k(sc.graph_from_points(points, **options), 12).k == 5


def test_unequal_blocks_with_heavy_crosstalk():
    means = 0.03 + np.diag([0.2, 0.1, 0.07, 0.09, 0.12])
    S = sc.block_stochastic_matrix([10, 20, 30, 20, 20], means, spread=4, noise=2)
    assert sc.select_k(S, 12).k == 5


def test_a_small_component_does_not_hide_the_clusters(planted):
    assert sc.select_k(nx.disjoint_union(planted, nx.path_graph(2)), 12).k == 6


@pytest.mark.parametrize(
    "G",
    [
        nx.path_graph(200),
        nx.cycle_graph(40),
        nx.grid_2d_graph(10, 30),
        nx.complete_graph(30),
        nx.star_graph(30),
        nx.gnp_random_graph(150, 0.1, seed=0),
    ],
)
def test_no_clusters(G):
    selection = sc.select_k(G, 12)
    assert selection.partition == [set(G)]
    assert (selection.criteria["separation"][1:] < 0).all()


def test_the_papers_criteria_pass_over_one_part(planted):
    selection = sc.select_k(planted, 9, k_min=1, criterion="gap/bound")
    assert (selection.k, selection.best_k("mncut")) == (5, 2)
    assert sc.select_k(planted, 9, criterion="gap/bound").ks[0] == 2
    assert sc.select_k(planted, 1).best_k("gap") == 1


def test_overlap_of_even_slices_of_a_line():
    # Half of a slice lies ahead of its centre, evenly up to half of the way to the next.
    points, labels = np.arange(300_000.0)[:, None], np.repeat(range(3), 100_000)
    assert overlap(points, labels, 3) == pytest.approx(0.5 * 0.5**2 / 3, rel=0.01)
    assert overlap(labels[:, None] * 1.0, labels, 3) == 0


@given(graphs() | graphs(weights=EXTREME_WEIGHTS))
def test_defined_on_any_graph(G):
    most = int(similarity(G).any(axis=1).sum())
    assume(most)
    selection = sc.select_k(G, most, k_min=1)
    assert_partition(G, selection.partition, selection.k)
    assert not np.isnan(list(selection.criteria.values())).any()


def test_own_criterion(planted):
    selection = sc.select_k(planted, 7, criterion=lambda cut, gap: gap - cut)
    assert selection.k == 7
    assert selection.criteria["custom"] == pytest.approx(-selection.lower_bounds)
    with pytest.raises(nx.NetworkXError, match="NaN at k=2"):
        sc.select_k(planted, 7, criterion=lambda cut, gap: float("nan"))


def test_record_as_text_html_and_frame(planted):
    selection = pickle.loads(pickle.dumps(sc.select_k(planted, 6)))
    title, header, *rows = str(selection).splitlines()
    assert title == "k = 5, by separation"
    assert header.split() == ["k", *selection.criteria]
    assert ["*" in row for row in rows] == [False, False, False, False, True, False]
    assert selection._repr_html_().count("<tr>") == 7
    assert selection.to_dataframe()["separation"].idxmax() == 5


def test_bad_range(planted):
    with pytest.raises(nx.NetworkXError, match="k_max must be an integer from 4 to 250"):
        sc.select_k(planted, 3, k_min=4)
