"""The same edges give the same graph, or the same error, however they come in."""

import warnings
from contextlib import nullcontext, suppress

import dask.dataframe as dd
import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

import nx_spectralcut as sc
from nx_spectralcut.adapters.dask_tables import EdgeTable, read_folder
from nx_spectralcut.adapters.files.contents import Options
from nx_spectralcut.adapters.files.reading import read_file
from nx_spectralcut.sharded.engine import results

EDGES = nx.to_pandas_edgelist(nx.les_miserables_graph())


def saved(frame, path):
    """As a file of the path's kind, or as a folder of two Parquet files."""
    if path.suffix == ".csv":
        frame.to_csv(path, index=False)
    elif path.suffix:
        frame.to_parquet(path)
    else:
        path.mkdir(exist_ok=True)
        frame[:1].to_parquet(path / "0.parquet")
        frame[1:].to_parquet(path / "1.parquet")
    return path


def shares(G, weight="weight"):
    """Each pair of names, with its share of the heaviest weight."""
    if isinstance(G, dd.DataFrame):
        table = EdgeTable(G, weight)
        nodes, matrix = table.nodes, np.zeros((len(table),) * 2)
        for rows, columns, weights in results(table._entries()):
            np.add.at(matrix, (rows, columns), weights)
    else:
        S = G if isinstance(G, sc.SpectralGraph) else sc.SpectralGraph(G, weight=weight)
        nodes, matrix = S.terms.by_name.nodes, S.to_scipy_sparse_array().toarray()
    pairs = zip(*matrix.nonzero(), strict=True)
    return {(str(nodes[u]), str(nodes[v])): matrix[u, v] / matrix.max() for u, v in pairs}


TABLES = {
    "pandas": lambda frame, *_: frame,
    "nullable": lambda frame, *_: frame.convert_dtypes(dtype_backend="pyarrow"),
    "arrow": lambda frame, *_: pa.table(frame),
    "batch": lambda frame, *_: pa.RecordBatch.from_pandas(frame),
    "polars": lambda frame, *_: pl.from_pandas(frame),
    "dask": lambda frame, *_: dd.from_pandas(frame, 2),
    "csv": lambda frame, at, weight: sc.read_graph(saved(frame, at / "t.csv"), weight=weight),
    "parquet": lambda frame, at, weight: sc.read_graph(saved(frame, at / "t.pq"), weight=weight),
    "folder": lambda frame, at, weight: sc.read_graph(saved(frame, at / "t"), weight=weight),
}


def graphs(frame):
    rows, name = list(frame.itertuples(index=False, name=None)), frame.columns[2]
    yield nx.MultiGraph([(source, target, {name: value}) for source, target, value in rows])
    yield igraph.Graph.TupleList(rows, edge_attrs=[name])
    with suppress(ModuleNotFoundError):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Of the drawing libraries that it lacks.
            import graph_tool
        g = graph_tool.Graph(directed=False)
        g.ep[name] = g.new_ep("double")
        named = [(str(source), str(target), value) for source, target, value in rows]
        g.vp["name"] = g.add_edge_list(named, hashed=True, eprops=[g.ep[name]])
        yield g


@settings(max_examples=10, suppress_health_check=list(HealthCheck))
@given(
    rows=st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5), st.integers(1, 9)), min_size=2),
    node=st.sampled_from([int, "n{}".format, lambda number: 14155550100 + number]),
    ends=st.sampled_from([("source", "target"), ("From", "To"), ("node1", "node2")]),
    name=st.sampled_from(["weight", "Weight", "value", "count", "corr"]),
    is_named=st.booleans(),
)
@example(rows=[(0, 1, 2), (1, 1, 3)], node=int, ends=("u", "v"), name="value", is_named=False)
@example(rows=[(0, 1, 2), (1, 2, 3)], node=int, ends=("src", "dst"), name="count", is_named=False)
def test_every_door(tmp_path, rows, node, ends, name, is_named):
    rows = [(node(min(u, v)), node(max(u, v)), weight) for u, v, weight in rows]
    frame, weight = pd.DataFrame(rows, columns=[*ends, name]), name if is_named else "weight"
    is_doubtful = not is_named and name in ("count", "corr")
    question = f"nothing is named 'weight'; pass weight='{name}' if"
    sums = {}
    for source, target, value in rows:
        for pair in {(str(source), str(target)), (str(target), str(source))}:
            sums[pair] = sums.get(pair, 0) + value
    expected = pytest.approx({pair: value / max(sums.values()) for pair, value in sums.items()})
    doors = [
        *(
            lambda make=make: shares(make(frame, tmp_path, weight), weight)
            for make in TABLES.values()
        ),
        lambda: shares(read_folder(saved(frame, tmp_path / "t"), None, weight)),
    ]
    for door in doors:
        with pytest.raises(nx.NetworkXError, match=question) if is_doubtful else nullcontext():
            assert door() == expected
    for G in graphs(frame):
        if is_doubtful:
            with pytest.warns(UserWarning, match=question):
                assert shares(G) == shares(G, None)
        else:
            assert shares(G, weight) == expected


@pytest.mark.parametrize("door", ["pandas", "polars", "dask", "csv", "folder"])
@pytest.mark.parametrize("loops", [1, 2])
def test_a_list_in_both_directions_is_the_list_in_one(tmp_path, door, loops):
    once = pd.DataFrame({"source": list("abca"), "target": list("bcaa"), "weight": [1, 2, 3, 4]})
    back = once.rename(columns={"source": "target", "target": "source"})[: 2 + loops]
    both = pd.concat([once, back], ignore_index=True)
    assert shares(TABLES[door](both, tmp_path, "weight")) == pytest.approx(shares(once))


@pytest.mark.parametrize("door", TABLES)
def test_ids(tmp_path, door):
    def read(sources, targets):
        frame = pd.DataFrame({"source": sources, "target": targets})
        return {source for source, _ in shares(TABLES[door](frame, tmp_path, "weight"))}

    floats = [14155550101.0, 14155550102.0], [14155550102, 3]
    if door == "csv":
        with pytest.raises(nx.NetworkXError, match="look like one node"):
            read(*floats)
        return
    assert read(*floats) == {"14155550101", "14155550102", "3"}
    assert read(["a\0x", "a\0y"], ["b", "b"]) == {"a\0x", "a\0y", "b"}
    assert read(pd.Categorical(["a", "b"], list("xab")), ["b", "c"]) == set("abc")
    for sources, message in [
        ([1.0, np.nan], "no node|two nodes"),
        ([2.0**53, 1.0], "lost digits"),
        (np.float32([2**24, 1]), "lost digits"),
        ([[1], [2]], "one number or name|one type"),
    ]:
        is_converted = door == "nullable" and message == "lost digits"  # To integers, by pandas.
        with nullcontext() if is_converted else pytest.raises(nx.NetworkXError, match=message):
            read(sources, [2, 3])


def test_integers_that_share_no_type():
    table = pl.DataFrame({"source": np.uint64([2**63 + 1]), "target": np.int64([-1])})
    assert sc.multiway_ncut(table, 1)["node"].to_list() == [str(2**63 + 1), "-1"]


def test_a_number_and_its_text_in_one_column():
    with pytest.raises(nx.NetworkXError, match="the number 1 and the text '1'"):
        sc.SpectralGraph(pd.DataFrame({"source": [1, "1"], "target": ["a", "b"]}))


def test_a_filtered_dictionary_leaves_no_nodes_behind():
    table = pa.table(
        {end: pa.array(EDGES[end]).dictionary_encode() for end in ("source", "target")}
    )
    for door in table[-2:], table[-2:].to_pandas(types_mapper=pd.ArrowDtype):
        assert set(sc.SpectralGraph(door)) == {*EDGES["source"][-2:], *EDGES["target"][-2:]}


@pytest.mark.parametrize("make", [pa.table, pl.from_pandas])
def test_the_answer_is_of_the_tables_kind_and_is_taken_back(make):
    table, expected = make(EDGES), sc.multiway_ncut(EDGES, 3)
    answer = sc.multiway_ncut(table, 3)
    assert type(answer) is type(table)
    assert answer.to_pandas().set_index("node")["community"].to_dict() == expected.to_dict()
    for G, parts in (table, answer), (EDGES, answer), (table, answer.to_pandas()[::-1]):
        assert sc.mncut(G, parts) == sc.mncut(EDGES, expected)
    assert sc.mncut(dd.from_pandas(EDGES, 2), answer) == pytest.approx(sc.mncut(EDGES, expected))
    ratings = make(pd.DataFrame({"user": [1, 1, 2, 2], "item": [1, 2, 2, 3]}, dtype="int32"))
    with pytest.raises(nx.NetworkXError, match="bipartite=True"):
        sc.SpectralGraph.from_edges(ratings, "user", "item")
    S = sc.SpectralGraph.from_edges(ratings, "user", "item", bipartite=True)
    answer = sc.multiway_ncut(S, 2)
    assert answer.to_pandas()["side"].tolist() == ["user"] * 2 + ["item"] * 3
    assert answer.to_pandas()["node"].dtype == "int32"
    assert sc.mncut(S, answer) == pytest.approx(1 / 3 + 1 / 5)


@pytest.mark.parametrize("door", ["pandas", "polars", "csv"])
def test_labels_need_their_nodes(tmp_path, door):
    G = TABLES[door](pd.DataFrame({"source": [2, 0], "target": [0, 1]}), tmp_path, "weight")
    for call in sc.mncut, lambda G, labels: sc.spectral_communities(G, initial=labels):
        with pytest.raises(nx.NetworkXError, match="Series indexed by node"):
            call(G, np.array([0, 0, 1]))


@pytest.mark.parametrize("read", [sc.read_graph, lambda path: read_folder(path, None, "weight")])
def test_a_folder_is_listed_as_pyarrow_lists_it(tmp_path, read):
    names = ["0.parquet", "1.PARQUET", "000002_0", "more/3.parq"]
    for name in *names, "_temporary/0.parquet", ".ipynb_checkpoints/0.parquet":
        rows = EDGES[names.index(name) :: 4] if name in names else EDGES[:9].assign(source="stray")
        (tmp_path / name).parent.mkdir(exist_ok=True)
        rows.astype({"weight": float if name == "000002_0" else int}).to_parquet(tmp_path / name)
    (tmp_path / "_SUCCESS").touch()
    assert shares(read(tmp_path)) == pytest.approx(shares(EDGES))
    EDGES[["source", "target"]].to_parquet(tmp_path / "0.parquet")
    with pytest.raises(nx.NetworkXError, match=r"0\.parquet lacks the column 'weight'"):
        read(tmp_path)
    (tmp_path / "000002_0").write_bytes((tmp_path / "000002_0").read_bytes()[:-20])
    with pytest.raises(nx.NetworkXError, match="000002_0: not a valid Parquet") as caught:
        read(tmp_path)
    assert "\n" not in str(caught.value)
    pq.write_to_dataset(pa.table(EDGES), tmp_path / "_by_weight", ["weight"])
    assert shares(read(tmp_path / "_by_weight")) == pytest.approx(shares(EDGES))


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("20 a b\n40 b c\n", 1),
        ("from,day,to\na,20,b\nb,40,c\n", "Day"),
        ("a b {'day': 20}\nb c {'day': 40}\n", "day"),
    ],
)
def test_a_column_of_times_is_set_aside(tmp_path, text, time):
    (tmp_path / "edges").write_text(text)
    G, contents = read_file(tmp_path / "edges", Options(time=time))
    assert (list(G), contents.weights.tolist(), contents.times) == (
        list("abc"),
        [1, 1],
        ["20", "40"],
    )
