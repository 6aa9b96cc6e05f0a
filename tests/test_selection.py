import pickle

import networkx as nx
import numpy as np
import oracles
import pytest
from hypothesis import assume, given
from oracles import EXTREME_WEIGHTS, as_sets, assert_partition, blocks, graphs, similarity

import nx_spectralcut as sc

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
    assert found == pytest.approx(expected, rel=1e-3)


def test_components_are_chosen_where_the_bound_is_zero():
    G = nx.caveman_graph(4, 6)
    G.add_node("isolated")
    selection = sc.select_k(G, 8)
    assert selection.k == 4
    assert_partition(G, selection.partition, 4)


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
    assert title == "k = 5, by gap/bound"
    assert header.split() == ["k", *selection.criteria]
    assert ["*" in row for row in rows] == [False, False, False, True, False]
    assert selection._repr_html_().count("<tr>") == 6
    assert selection.to_dataframe()["gap/bound"].idxmin() == 5


def test_bad_range(planted):
    with pytest.raises(nx.NetworkXError, match="k_max must be an integer from 4 to 250"):
        sc.select_k(planted, 3, k_min=4)
