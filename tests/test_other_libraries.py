"""pandas, igraph and AnnData as inputs and as answers, each on the real library."""

import io
import pickle
import re
import subprocess
import sys
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import graphs, labels_of, similarity
from scipy import sparse

import nx_spectralcut as sc
from nx_spectralcut.adapters.columns import named_columns
from nx_spectralcut.adapters.inputs import node_attributes
from nx_spectralcut.api.description import describe_partition

EDGES = nx.to_pandas_edgelist(nx.les_miserables_graph())
NOVEL = nx.from_pandas_edgelist(EDGES, edge_attr="weight")


def dense(G, **options):
    return sc.SpectralGraph(G, **options).to_scipy_sparse_array().toarray()


def table(*rows, columns=("source", "target", "weight")):
    return pd.DataFrame(rows, columns=columns[: len(rows[0])])


def cells(G=NOVEL, names=None):
    # It holds pandas to older versions than the other tests may run on.
    anndata = pytest.importorskip("anndata")
    matrix = sparse.csr_matrix(nx.to_scipy_sparse_array(G, dtype=np.float32))
    observations = pd.DataFrame(index=pd.Index(names or list(G), object))
    return anndata.AnnData(obs=observations, obsp={"connectivities": matrix})


def check_series(answer, labels):
    assert answer.to_dict() == dict(zip(NOVEL, labels, strict=True))


def check_clustering(answer, labels):
    assert isinstance(answer, igraph.VertexClustering)
    assert answer.membership == labels.tolist()
    parts = [{node for node, own in zip(NOVEL, labels, strict=True) if own == i} for i in {*labels}]
    assert answer.modularity == pytest.approx(nx.community.modularity(NOVEL, parts))


def check_categories(answer, labels):
    assert answer.cat.categories.tolist() == list(map(str, range(labels.max() + 1)))
    check_series(answer, map(str, labels))


KINDS = {
    "edges": (lambda: EDGES, check_series),
    "adjacency": (lambda: nx.to_pandas_adjacency(NOVEL), check_series),
    "igraph": (lambda: igraph.Graph.from_networkx(NOVEL), check_clustering),
    "anndata": (cells, check_categories),
}


@pytest.mark.parametrize(("make", "check"), KINDS.values(), ids=KINDS)
def test_every_function_answers_as_for_networkx_and_takes_its_answer_back(make, check):
    G = make()
    for function in (
        sc.spectral_communities,
        lambda G: sc.multiway_ncut(G, 4),
        lambda G: sc.spectral_rounding(G, 3),
        lambda G: sc.select_k(G, 5).partition,
        lambda G: sc.refine_partition(G, sc.multiway_ncut(G, 4, method="qr", refine=False)),
    ):
        check(function(G), labels_of(NOVEL, function(NOVEL)))
    answer, parts = sc.multiway_ncut(G, 4), sc.multiway_ncut(NOVEL, 4)
    check(
        sc.multiway_ncut(pickle.loads(pickle.dumps(sc.SpectralGraph(G))), 4),
        labels_of(NOVEL, parts),
    )
    for score in sc.mncut, sc.gap:
        assert score(G, answer) == pytest.approx(score(NOVEL, parts))
    assert sc.certify_partition(G, answer).mncut == pytest.approx(sc.mncut(NOVEL, parts))
    assert sc.mncut_lower_bound(G, 4) == pytest.approx(sc.mncut_lower_bound(NOVEL, 4))
    assert sc.variation_of_information(answer, labels_of(NOVEL, parts)) == 0
    vectors = sc.spectral_embedding(G, 3).vectors
    np.testing.assert_allclose(vectors, sc.spectral_embedding(NOVEL, 3).vectors, atol=1e-6)
    assert describe_partition(G, answer).communities["size"].tolist() == list(map(len, parts))
    np.testing.assert_array_equal(dense(G, weight=None), nx.to_numpy_array(NOVEL, weight=None))


def test_none_is_imported_for_other_inputs():
    code = (
        "import sys, numpy, nx_spectralcut as sc; sc.SpectralGraph(numpy.eye(2));"
        "sys.exit(bool({'pandas', 'igraph', 'anndata'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@given(
    st.lists(st.tuples(st.integers(0, 6), st.integers(0, 9), st.integers(-2, 5)), min_size=1),
    st.sampled_from([int, "Int64", np.uint8, str, "string[pyarrow]", "category", object]),
)
def test_an_edge_table_is_its_multigraph(rows, kind):
    edges = table(*rows).astype({"source": kind, "target": kind})
    G = nx.from_pandas_edgelist(edges, edge_attr="weight", create_using=nx.MultiGraph)
    assert list(sc.SpectralGraph(edges)) == list(G)
    apart = ~np.eye(len(G), dtype=bool)
    np.testing.assert_array_equal(dense(edges)[apart], similarity(G)[apart])


def test_columns_of_any_name_or_case():
    rows = ("a", "b", 2), ("b", "a", 3)
    assert dense(table(*rows, columns=["Source", "Target", "Weight"]))[0, 1] == 5
    numbered = table(*rows, columns=[0, 1, 2])
    assert dense(sc.SpectralGraph.from_edges(numbered, 0, 1, weight=2))[0, 1] == 5
    assert dense(sc.SpectralGraph.from_edges(numbered, 0, 1, None), weight=None)[0, 1] == 2
    assert len(sc.SpectralGraph(table(*rows)[:0])) == 0


def test_nodes_of_mixed_types_stay_apart():
    ids = pd.DataFrame({"source": np.uint64([2**62 + 1]), "target": np.int64([2**62])})
    assert list(sc.SpectralGraph(ids)) == [2**62 + 1, 2**62]
    G = nx.path_graph([(0, 1), "a", 1, (2, 3)])
    assert sc.multiway_ncut(nx.to_pandas_edgelist(G), 2).index.tolist() == list(G)


@pytest.mark.parametrize(
    ("G", "message"),
    [
        (table(("a", "b"), ("b", None)), "an edge of 'b' has no node in the column 'target'"),
        (table(("a", "b", 1), ("b", "c", None)), r"edge \('b', 'c'\) has weight nan"),
        (table((1, 2, 1), (2, 3, None)).convert_dtypes(), r"edge \(2, 3\) has weight nan"),
        (table(("a", "b", pd.Timestamp("2020"))), r"edge \('a', 'b'\) has weight '2020"),
        (table(*[(1, 2, 0)] * 300, (2, 3, 1), columns=["from", "to", "n"]), "weight='n'"),
        (table(("a", "b", "3")), r"edge \('a', 'b'\) has weight '3'"),
        (table((1, "2"), (2, "x")), "the number 2 and the text '2'"),
        (table((0.5, 2.5), (1.5, 3), columns=["x", "y"]), "like points.*graph_from_points"),
        (pd.crosstab(pd.Series([1, 2, 3]), pd.Series([1, 1, 2])), "from_biadjacency"),
        (table((1, 2, 3), columns=["source", "target", "target"]), "more than one column"),
        (pd.DataFrame(np.eye(2), list("ab"), list("bc")), "from_biadjacency"),
        (pd.DataFrame(np.eye(2), list("aa"), list("aa")), "'a' appears more than once"),
        (pd.DataFrame([[0, "x"], [1, 0]]), "the column 1 is of type"),
        (pd.DataFrame([[0, np.nan], [1, 0]], list("ab"), list("ab")), r"\('a', 'b'\) .* nan"),
        (igraph.Graph([(0, 1), (1, 2)], edge_attrs={"weight": [1, None]}), r"\(1, 2\) .* None"),
    ],
)
def test_bad_input_names_the_cause(G, message):
    with pytest.raises(nx.NetworkXError, match=message):
        sc.SpectralGraph(G)


def test_bad_arguments_name_the_cause():
    for arguments, message in [
        ((EDGES, "from", "target"), "no column 'from'; .*'source', 'target', 'weight'"),
        ((EDGES, "source", "source"), "different columns"),
        ((EDGES, "source", "target", EDGES.weight), "must name an edge attribute"),
        ((EDGES.to_numpy(), 0, 1), "not ndarray"),
    ]:
        with pytest.raises(nx.NetworkXError, match=message):
            sc.SpectralGraph.from_edges(*arguments)


def test_an_adjacency_table_is_read_by_its_labels():
    G = nx.karate_club_graph()
    square, expected = nx.to_pandas_adjacency(G), nx.to_numpy_array(G)
    for variant in (
        square.iloc[:, ::-1],
        square.astype(pd.SparseDtype(float, 0)),
        square.astype(pd.SparseDtype(float, 1)),
        square.convert_dtypes(),
        square.astype(object),
        pd.read_csv(io.StringIO(square.to_csv()), index_col=0),
    ):
        np.testing.assert_array_equal(dense(variant), expected)
    flow = nx.to_pandas_adjacency(nx.path_graph(["source", "target"]))
    assert list(sc.SpectralGraph(flow)) == ["source", "target"]


def test_a_snapshot_does_not_follow_its_table():
    square = nx.to_pandas_adjacency(nx.path_graph("abc"))
    snapshot = sc.SpectralGraph(square)
    square.iloc[0, 1] = 9
    sc.multiway_ncut(snapshot, 1).index.name = "renamed"
    assert dense(snapshot).max() == 1
    assert sc.multiway_ncut(snapshot, 1).index.name is None


def test_a_series_is_read_by_its_index():
    answer = sc.multiway_ncut(EDGES, 3)
    for variant in answer.sort_index(), answer.astype("Int64"), answer.astype(str):
        assert sc.mncut(EDGES, variant) == pytest.approx(sc.mncut(NOVEL, answer))
    for bad, message in [
        (answer.drop("Javert"), "'Javert' is missing"),
        (answer.astype("Int64").mask(answer.index == "Javert"), "'Javert' is NaN"),
        (answer.astype("category").mask(answer.index == "Javert"), "'Javert' is NaN"),
        (answer.to_frame(), "one column"),
    ]:
        with pytest.raises(nx.NetworkXError, match=message):
            sc.mncut(EDGES, bad)


def test_users_and_items_with_the_same_ids_stay_apart():
    ratings = table((1, 1, 5), (1, 2, 4), (2, 2, 1), (2, 3, 5), columns=["user", "item", "stars"])
    S = sc.SpectralGraph.from_edges(ratings, "user", "item", weight="stars", bipartite=True)
    labels = sc.multiway_ncut(S, 2)
    assert labels["user"].to_dict() == {1: 0, 2: 1}
    assert labels["item"].to_dict() == {1: 0, 2: 0, 3: 1}
    assert S.sides.tolist() == [False, False, True, True, True]
    assert sc.mncut(S, labels[::-1]) == pytest.approx(1 / 19 + 1 / 11)
    wide = ratings.pivot(index="user", columns="item", values="stars").fillna(0)
    assert sc.multiway_ncut(sc.SpectralGraph.from_biadjacency(wide), 2)["column", 3] == 1
    named = sc.SpectralGraph.from_biadjacency(wide.rename(columns=str))
    assert sc.multiway_ncut(named, 2).to_dict() == {1: 0, 2: 1, "1": 0, "2": 0, "3": 1}


@given(graphs())
def test_an_igraph_graph_is_its_networkx_graph(G):
    np.testing.assert_allclose(dense(igraph.Graph.from_networkx(G)), similarity(G))


def test_igraph_keeps_its_sides_and_notices_new_vertices():
    g = igraph.Graph.Full_Bipartite(2, 3)
    snapshot = sc.SpectralGraph(g)
    assert snapshot.sides.tolist() == g.vs["type"]
    g.add_vertex()
    with pytest.raises(nx.NetworkXError, match="vertices changed"):
        sc.multiway_ncut(snapshot, 2)


def test_a_mistyped_weight_lists_the_names():
    for G in EDGES, igraph.Graph.from_networkx(NOVEL):
        with pytest.raises(nx.NetworkXError, match=r"attribute 'wieght'; .*'weight'\]"):
            sc.multiway_ncut(G, 2, weight="wieght")


def test_anndata_takes_the_answer_and_offers_its_other_matrices():
    data = cells()
    data.obs["community"] = sc.multiway_ncut(data, 3)
    assert sc.mncut(data, data.obs["community"]) == sc.mncut(NOVEL, sc.multiway_ncut(NOVEL, 3))
    view = data[data.obs["community"] == "0"]
    assert sc.multiway_ncut(view, 2).index.equals(view.obs_names)
    data.obsp["other"] = 2 * data.obsp.pop("connectivities")
    np.testing.assert_array_equal(dense(data, weight="other"), 2 * dense(NOVEL))
    with pytest.raises(nx.NetworkXError, match=r"\['other'\]. Run scanpy.pp.neighbors"):
        sc.spectral_communities(data)


@pytest.mark.filterwarnings("ignore:Observation names are not unique")
def test_cells_may_share_a_name():
    data = cells(nx.path_graph(4), list("abab"))
    data.obs["part"] = sc.multiway_ncut(data, 2)
    assert data.obs["part"].tolist() == list("0011")
    assert sc.mncut(data, data.obs["part"]) == pytest.approx(2 / 3)
    for merging in (
        sc.SpectralGraph(data).to_networkx,
        lambda: sc.multiway_ncut(data, 2, fixed={"a": 0}),
    ):
        with pytest.raises(nx.NetworkXError, match="'a' appears more than once"):
            merging()


def test_named_vertices_are_matched_by_name():
    rows = list(NOVEL.edges(data="weight"))
    g, other = (igraph.Graph.TupleList(order, weights=True) for order in (rows, rows[::-1]))
    parts = sc.multiway_ncut(g, 4)
    by_name = dict(zip(g.vs["name"], parts.membership, strict=True))
    theirs = igraph.VertexClustering(other, [by_name[name] for name in other.vs["name"]])
    score = pytest.approx(sc.mncut(NOVEL, by_name))
    for G, own in (other, parts), (other, by_name), (NOVEL, theirs), (EDGES, theirs), (g, parts):
        assert sc.mncut(G, own) == score
    for pair in (parts, theirs), (theirs, by_name), (by_name, theirs), (parts, parts.membership):
        assert sc.compare_partitions(*pair).adjusted_rand == 1
        assert sc.variation_of_information(*pair) == 0
    assert sc.mncut(g.get_adjacency_sparse("weight"), parts) == score
    other.vs["name"] = [name.upper() for name in other.vs["name"]]
    with pytest.raises(nx.NetworkXError, match="unknown node"):
        sc.mncut(other, parts)


# scanpy and its neighbour search warn of their own dependencies' changes.
@pytest.mark.filterwarnings("ignore")
def test_the_recipe_for_single_cells_runs(pytestconfig):
    if not pytestconfig.is_long_run:
        pytest.skip("scanpy compiles its neighbour graph anew in each process, which is slow")
    pytest.importorskip("scanpy")
    page = (Path(__file__).parents[1] / "docs" / "recipes.md").read_text(encoding="utf-8")
    (recipe,) = re.findall(r"```python\n(import scanpy.*?)```", page, re.DOTALL)
    exec(recipe, names := {})
    assert names["cells"].obs["community"].nunique() >= 4


def test_node_attributes_come_in_the_order_of_the_nodes(tmp_path):
    G = nx.path_graph("cab")
    nx.set_node_attributes(G, {"b": 2.0, "c": 1.0}, "age")
    nx.write_graphml(G, tmp_path / "g.graphml")
    for door in G, igraph.Graph.from_networkx(G), sc.read_graph(tmp_path / "g.graphml"):
        assert node_attributes(door, ["age"]) == {"age": [1, None, 2]}
        with pytest.raises(nx.NetworkXError, match=r"'aeg'; .*'age'"):
            node_attributes(door, ["aeg"])
    (tmp_path / "g.graph").write_text("2 1 111 2\n9 8 6 2 7\n9 5 4 1 7\n")
    found = node_attributes(sc.read_graph(tmp_path / "g.graph"), ["weight", "weight_2"])
    assert found == {"weight": [8, 5], "weight_2": [6, 4]}
    data = cells(G)
    data.obs["kind"] = pd.Categorical(["x", None, "y"])
    assert node_attributes(data, ["kind"]) == {"kind": ["x", None, "y"]}


def test_named_columns_of_every_table(tmp_path):
    frame = pd.DataFrame({"id": ["007", None], "count": [1, 2], "size": [0.5, None]})
    frame.to_parquet(tmp_path / "t.parquet")
    (tmp_path / "t.csv").write_text("id,count,size\n007,1,0.5\n,2,\n")
    arrow = pa.table(frame.astype({"id": "category"}))
    for door in frame, frame.convert_dtypes(), arrow, pl.from_arrow(arrow), tmp_path / "t.parquet":
        found = {name: str(column.tolist()) for name, column in named_columns(door).items()}
        assert found == {"id": "['007', None]", "count": "[1, 2]", "size": "[0.5, nan]"}
    found = [column.tolist() for column in named_columns(tmp_path / "t.csv").values()]
    assert found == [["007", None], ["1", "2"], ["0.5", None]]
