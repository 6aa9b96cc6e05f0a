"""`fuse`: sources that tell something help, and those that tell nothing do no harm."""

import pickle
import re
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_array

from nx_spectralcut import compare_partitions, fuse, limit_threads, spectral_communities
from nx_spectralcut.builders import neighbours
from nx_spectralcut.builders.fusion.reduction import reduced

pd = pytest.importorskip("pandas")

SIZE = 400
GROUPS = np.arange(SIZE) % 4


def planted(inside, between, groups=GROUPS, seed=0):
    chances = np.where(groups[:, None] == groups, inside, between)
    upper = np.triu(np.random.default_rng(seed).random(chances.shape) < chances, 1)
    return csr_array(upper + upper.T, dtype=float)


def measurements(strength, columns=20):
    rng = np.random.default_rng(1)
    return strength * rng.normal(size=(4, columns))[GROUPS] + rng.normal(size=(SIZE, columns))


def counts(columns=300):
    return np.random.default_rng(1).poisson(
        0.03 + 0.2 * (np.arange(columns) % 4 == GROUPS[:, None])
    )


def score(G, truth=GROUPS):
    return compare_partitions(
        np.asarray(spectral_communities(G)), truth
    ).adjusted_mutual_information


def are_equal(first, second):
    return np.allclose(*(S.to_scipy_sparse_array().toarray() for S in (first, second)))


FAINT, CLEAR, RANDOM = planted(0.05, 0.011), planted(0.1, 0.005), planted(0.02, 0.02, seed=5)
KINDS = {
    "measurements": measurements(0.8),
    "many measurements": measurements(0.35, 200),
    "units": measurements(0.8) * 10.0 ** np.linspace(-200, 200, 20),
    "gaps": np.where(
        np.random.default_rng(2).random((SIZE, 40)) < 0.3, np.nan, measurements(1, 40)
    ),
    "counts": csr_array(counts()),
    "few counts": csr_array(counts(120)),
    "one number": GROUPS + np.random.default_rng(2).normal(0, 0.1, SIZE),
    "categories": pd.Series(np.array(list("abcd"))[GROUPS]).mask(np.arange(SIZE) % 21 == 0),
    "text": pd.Series([" ".join(f"w{word}" for word in row.nonzero()[0]) for row in counts()]),
    "tags": {node: {f"t{tag}" for tag in row.nonzero()[0]} for node, row in enumerate(counts())},
    "vectors": dict(enumerate(measurements(0.8).tolist())),
    "objects": np.where(np.arange(SIZE) % 21, GROUPS + np.arange(SIZE) / 1e5, None),
    "records": {node: dict(enumerate(row)) for node, row in enumerate(measurements(0.8))},
    "mixed": pd.DataFrame(
        {"id": [f"n{n}" for n in range(SIZE)], "odd": GROUPS % 2 == 1, "constant": 1, "empty": None}
        | {"side": np.where(GROUPS < 2, "left", "right")}
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_features_of_every_kind_help(kind):
    assert score(fuse(FAINT, features=KINDS[kind])) > max(0.85, score(FAINT) + 0.15)


@pytest.mark.parametrize("kind", ["measurements", "counts", "categories", "one number"])
def test_shuffled_features_count_for_nothing(kind):
    order, features = np.random.default_rng(3).permutation(SIZE), KINDS[kind]
    S = fuse(CLEAR, features=(features.to_numpy() if kind == "categories" else features)[order])
    assert S.shares == (1, 0)
    assert S.to_scipy_sparse_array().toarray() == pytest.approx(CLEAR.toarray())


def test_features_count_by_how_much_they_tell():
    fused = [fuse(CLEAR, features=measurements(strength)) for strength in (0.22, 0.35, 1)]
    assert 0 < fused[0].shares[1] < fused[1].shares[1] < fused[2].shares[1] == 0.5
    assert min(map(score, fused)) > score(CLEAR) - 0.03


@pytest.mark.parametrize("edges", [RANDOM, csr_array((SIZE, SIZE))])
def test_features_stand_alone_where_edges_show_nothing(edges):
    S = fuse(edges, features=measurements(1.5))
    assert S.shares == (0, 1)
    assert score(S) > 0.95


def test_faint_edges_give_way_only_to_clear_groups_that_they_cut_across():
    X, topics = measurements(0.7, 100)[:200], np.arange(200) // 40
    assert fuse(planted(0.05, 0.005, GROUPS[:200]), features=X).shares[0] >= 0.5
    X[:, :30] += 0.7 * np.random.default_rng(4).normal(size=(5, 30))[topics]
    assert fuse(planted(0.06, 0.005, topics), features=X).shares == (0, 1)
    assert fuse(planted(0.3, 0.005, topics), features=X).shares[0] >= 0.5


@pytest.mark.parametrize("G", [nx.balanced_tree(3, 5), nx.path_graph(2), nx.karate_club_graph()])
def test_trees_and_small_graphs_are_not_taken_for_noise(G):
    assert fuse(G, features=np.random.default_rng(0).normal(size=(len(G), 30))).shares == (1, 0)


@pytest.mark.parametrize("value", [0, 7, np.nan])
def test_constant_features_change_nothing(value):
    assert fuse(RANDOM, features=np.full((SIZE, 3), value)).shares == (1, 0)


def test_reduction_finds_the_principal_components():
    X = measurements(1, 200)
    left, values, _ = np.linalg.svd((X - X.mean(axis=0)) / X.std(axis=0), full_matrices=False)
    found = reduced([X], SIZE, np.random.default_rng(0))[:, :3]
    expected = left[:, :3] * values[:3] / values[0] * np.sqrt(SIZE)
    np.testing.assert_allclose(np.abs(found), np.abs(expected), atol=0.02)


def test_forms_of_features_agree():
    X, names = counts(), [f"n{node}" for node in range(SIZE)]
    G = nx.relabel_nodes(nx.from_scipy_sparse_array(FAINT), dict(enumerate(names)))
    table, expected = pd.DataFrame(X, names), fuse(FAINT, features=X)
    extra = pd.concat([table[::-1], table[:1].rename(index=str.upper)])
    for form in csr_array(X), X.astype(np.uint8), extra, extra.reset_index(names="node"):
        assert are_equal(fuse(G, features=form), expected)
    nx.set_node_attributes(G, dict(zip(names, X, strict=True)), "words")
    assert are_equal(fuse(G, features="words"), expected)
    assert set().union(*spectral_communities(fuse(G, features=["words"]))) == set(names)
    assert (counts() == X).all()


def test_numbered_categories_are_no_measurements():
    codes = pd.Series(np.array([1, 2, 3, 1000])[GROUPS])
    assert are_equal(*(fuse(FAINT, features=codes.astype(kind)) for kind in ("category", str)))


def test_anndata():
    cells = pytest.importorskip("anndata").AnnData(
        obs=pd.DataFrame(index=map(str, range(SIZE, 0, -1)))
    )
    cells.obsp["connectivities"], cells.obsm["protein"] = FAINT, measurements(0.8)
    assert are_equal(fuse(cells, features="protein"), fuse(FAINT, features=measurements(0.8)))
    assert spectral_communities(fuse(cells, CLEAR)).index.equals(cells.obs_names)
    with pytest.raises(nx.NetworkXError, match=r"no obsm\['rna'\]"):
        fuse(cells, features="rna")


def test_the_recipe_for_cells_runs():
    pytest.importorskip("anndata")
    page = (Path(__file__).parents[1] / "docs" / "recipes.md").read_text(encoding="utf-8")
    names = {}
    exec(re.search(r"```python\n(import anndata.*?)```", page, re.DOTALL)[1], names)
    assert names["cells"].obs.nunique().tolist() == [3, 3]


def test_layers_that_each_tell_half_are_joined_in_any_units():
    halves = planted(0.2, 0.003, GROUPS // 2), 1e-200 * planted(0.2, 0.003, GROUPS % 2, seed=1)
    S = fuse(*halves)
    assert S.shares == (0.5, 0.5)
    assert compare_partitions(spectral_communities(S, 4), GROUPS).adjusted_mutual_information > 0.9


@pytest.mark.parametrize(
    "noise", [RANDOM, planted(0.002, 0.002, seed=6), planted(0.6, 0.6, seed=7)]
)
def test_a_random_layer_counts_for_nothing(noise):
    assert fuse(noise, planted(0.06, 0.008)).shares == (0, 1)


def test_layers_too_faint_alone_are_all_kept():
    layers = [planted(0.016, 0.004, seed=seed) for seed in range(6)]
    assert score(fuse(*layers)) > 0.8 > 0.2 > score(layers[0])


def test_layers_with_other_nodes_and_signs():
    friends, later = nx.ring_of_cliques(2, 4), nx.Graph([("new", 5), ("new", 6), (7, 6)])
    enemies = nx.Graph([(0, 4, {"weight": -2})])
    nx.set_node_attributes(friends, 1.0, "age")
    S = pickle.loads(pickle.dumps(fuse(friends, later, enemies, features="age")))
    assert S.nodes == (*range(8), "new")
    assert S.shares == pytest.approx([0.4, 0.4, 0.2, 0])
    assert S.to_networkx()[0][4]["weight"] < 0
    tables = [nx.to_pandas_edgelist(G) for G in (friends, nx.Graph([(8, 5), (8, 6)]))]
    labels = spectral_communities(fuse(*tables, weights=[5, 1]), 2)
    assert labels[8] == labels[5] != labels[0]


def test_weights_choose_the_story():
    other = np.arange(SIZE) // 100
    edges = planted(0.1, 0.005, other)
    assert score(fuse(edges, CLEAR, weights=[1, 9])) > 0.9
    assert score(fuse(edges, CLEAR, weights=[9, 1]), other) > 0.9
    S = fuse(edges, features=measurements(1.5), weights=[1, 3])
    assert S.shares == pytest.approx((0.25, 0.75))
    assert score(S) > 0.9
    chosen = fuse(FAINT, RANDOM, features=measurements(0.3))
    assert sum(chosen.shares) == pytest.approx(1)
    assert fuse(FAINT, RANDOM, features=measurements(0.3), weights=chosen.shares).shares == (
        pytest.approx(chosen.shares)
    )


def test_weight_names_the_attribute():
    G = nx.Graph([(0, 1, {"calls": 3, "weight": 1}), (1, 2, {"calls": 1, "weight": 1})])
    assert fuse(G, G, weight="calls").to_scipy_sparse_array()[0, 1] == pytest.approx(1.5)


def test_the_approximate_search_serves_at_any_thread_count(monkeypatch):
    monkeypatch.setattr(neighbours, "_LEAST_APPROXIMATED", 0)
    with limit_threads(1):
        expected = fuse(FAINT, features=counts())
    with limit_threads(3):
        assert are_equal(fuse(FAINT, features=counts()), expected)
    assert score(expected) > 0.85


PATH = nx.path_graph("abc")


@pytest.mark.parametrize(
    ("layers", "options", "message"),
    [
        ([], {}, "needs a graph"),
        ([PATH, nx.path_graph(3)], {}, "layer 2 shares no node"),
        ([PATH], {"features": np.ones((2, 4))}, "2 rows for 3 nodes, so node 'c'"),
        ([PATH], {"features": np.ones((4, 2))}, "row 3 has no node"),
        ([PATH], {"features": np.ones((3, 2, 2))}, "shape"),
        ([PATH], {"features": [1j, 2, 3]}, "numbers"),
        ([PATH], {"features": [1, np.inf, 3]}, "node 'b' has an infinite"),
        ([PATH], {"features": csr_array([[1], [0], [-np.inf]])}, "node 'c' has an infinite"),
        ([PATH], {"features": pd.DataFrame({"x": [np.inf, 1, 2]}, list("cba"))}, "'c'.*'x'"),
        ([PATH], {"features": pd.Series([1, 2], list("ac"))}, "no row for the node 'b'"),
        ([PATH], {"features": pd.Series(1, list("abca"))}, "'a' appears more than once"),
        ([PATH], {"features": {"a": [1, 2], "b": [1], "c": [2, 2]}}, "a row for each node"),
        ([PATH], {"features": "age"}, "no node has the attribute 'age'"),
        ([nx.to_pandas_edgelist(PATH)], {"features": np.eye(3)}, "indexed by node"),
        ([PATH, PATH], {"weights": [1]}, "each layer"),
        ([PATH], {"features": np.eye(3), "weights": [1, -1]}, "one for the features"),
        ([PATH], {"weights": [0]}, "not all 0"),
    ],
)
def test_bad_input_is_named(layers, options, message):
    with pytest.raises(nx.NetworkXError, match=message):
        fuse(*layers, **options)
