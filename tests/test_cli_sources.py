"""The command with layers, features and time."""

import csv
import json

import networkx as nx
import numpy as np
import pytest
from command_line import run as run
from scipy import io, sparse

pd = pytest.importorskip("pandas")

# The edges show three groups, and the features two others.
BY_EDGES, BY_FEATURES = np.arange(60) // 20, np.arange(60) % 2


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    G, rng = nx.planted_partition_graph(3, 20, 0.6, 0.02, seed=0), np.random.default_rng(0)
    G.graph.clear()
    X = np.eye(2)[BY_FEATURES].repeat(2, axis=1) + 0.1 * rng.random((60, 4))
    for node in G:
        G.nodes[node].update(height=X[node, 0], side="LR"[node % 2])
    nx.write_graphml(G, "g.graphml")
    for name, first in ("g.txt", 0), ("from1.txt", 1):
        np.savetxt(name, rng.permutation(G.edges) + first, "%d")
    np.save("x.npy", X)
    pd.DataFrame(X, columns=list("abcd"))[::-1].rename_axis("paper").to_parquet("x.parquet")
    sparse.save_npz("x.npz", sparse.csr_array(X))
    io.mmwrite("x.mtx", sparse.coo_array(X))
    rows = [f"{X[node, 0]};{node};{'LR'[node % 2]}" for node in range(59, 0, -1)]
    (tmp_path / "x.csv").write_text("\n".join(["height;Id;side", "1;99;L", "NA;0;L", *rows]))
    return tmp_path


@pytest.fixture
def facts(run):
    return lambda line: json.loads(run(f"{line} --json").out)


def groups(found, first=0):
    return {frozenset(int(node) - first for node in part) for part in found["communities"]}


def sets(labels):
    return {frozenset(np.flatnonzero(labels == label).tolist()) for label in set(labels)}


def table(path):
    with open(path, encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("graph", "features"),
    [
        ("g.txt", "x.csv"),
        ("g.txt", "x.parquet"),
        ("g.txt", "x.npz"),
        ("from1.txt", "x.npy"),
        ("g.graphml", "x.mtx"),
        ("g.graphml", "height,side"),
    ],
)
def test_each_row_of_features_reaches_its_node(facts, graph, features):
    found = facts(f"partition {graph} -k 2 --features {features} --source-weights 1 20")
    assert groups(found, int(graph == "from1.txt")) == sets(BY_FEATURES)
    assert found["source_weights"] == pytest.approx([1 / 21, 20 / 21], abs=1e-4)


def test_features_that_the_edges_contradict_do_no_harm(facts):
    assert groups(facts("partition g.txt --features x.csv")) == sets(BY_EDGES)


def test_layers_of_different_formats_share_their_nodes(run, facts, folder):
    (folder / "more.net").write_text("*Vertices 62\n*Arcs\n61 62\n62 60\n60 61\n60 59 0.1\n")
    found = facts("partition g.txt more.net --source-weights 50 1 -o out.graphml")
    assert found["nodes"] == 63
    exported = nx.parse_graphml((folder / "out.graphml").read_text().replace("false", "true"))
    assert exported.edges["61", "62"]["layer"] == "more.net"
    assert exported.number_of_edges() == len(np.loadtxt("g.txt")) + 4
    for label, part in enumerate(found["communities"]):
        assert {exported.nodes[node]["community"] for node in part} == {label}
    run("partition g.txt more.net --source-weights 50 1 -o out.csv")
    scored = facts("score g.txt more.net out.csv --source-weights 50 1 --no-bound")
    assert scored["mncut"] == pytest.approx(found["mncut"])


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("partition g.txt from1.txt -o from1.txt", 2, "overwrite the input"),
        ("partition g.txt --features x.csv -o x.csv", 2, "overwrite the input"),
        ("partition g.txt --source-weights 1", 2, "needs several files"),
        ("partition g.txt --features age", 1, "age: No such file"),
        ("partition from1.txt --features x.csv", 1, "x.csv: node '60' has no row"),
        ("partition g.txt --features comma.csv", 1, "comma.csv: node '0' has '1,5' under 'height'"),
        ("partition g.txt --features twice.csv", 1, "twice.csv: node '0' has more than one"),
        ("partition g.txt --features short.npy", 1, "short.npy: nothing says whose"),
        ("partition g.graphml --features short.npy", 1, "short.npy: it has 5 rows for 60"),
        ("partition g.txt --features text.npy", 1, "text.npy: not a valid"),
        ("partition g.txt --features inf.npy", 1, "inf.npy: the row of node"),
        ("track times.csv", 1, "times.csv: the time 'noon' in row 2"),
        ("track g.graphml --time 3", 1, "g.graphml: "),
    ],
)
def test_errors_name_the_file_and_the_cause(run, folder, line, status, message):
    text = (folder / "x.csv").read_text()
    (folder / "comma.csv").write_text(text.replace("NA", "1,5"))
    (folder / "twice.csv").write_text(text.replace(";99;", ";0;"))
    (folder / "text.npy").write_text("1 2\n")
    (folder / "times.csv").write_text("source,target,time\na,b,1\nb,c,noon\n")
    np.save("inf.npy", np.full((60, 2), np.inf))
    np.save("short.npy", np.ones((5, 2)))
    errors = run(line, status).err
    assert message in errors
    assert errors.count("\n") == 1


@pytest.fixture
def hours(folder):
    """Two of three groups merge in the third hour."""
    rows = ["from,to,when"]
    for hour, sizes in enumerate([[30, 20, 20]] * 2 + [[50, 20]] * 2):
        G = nx.random_partition_graph(sizes, 0.6, 0.01, seed=hour)
        nx.write_edgelist(G, f"{hour}.txt", data=False)
        rows += [f"{a},{b},{hour * 3600 + a}" for a, b in G.edges]
    (folder / "log.csv").write_text("\n".join(rows))


@pytest.mark.parametrize(
    ("source", "third"),
    [
        ("log.csv --time when --every 1h", "1970-01-01 02:00:00"),
        ("log.csv --time 3 --every 3600", "7200"),
        ("0.txt 1.txt 2.txt 3.txt", "2.txt"),
    ],
)
def test_track(facts, hours, source, third):
    found = facts(f"track {source} --memory 0.1 -o parts.csv --events events.csv")
    assert (found["memory"], str(found["times"][2])) == (0.1, third)
    rows = table("parts.csv")
    assert len(rows) == 4 * 70
    # Two groups are equally large, so the order of the file's edges numbers them.
    own, *later = (row["community"] for row in rows if row["node"] == "35")
    assert later == [own, "0", "0"]
    merge = {"time": third, "event": "merge", "before": f"0 {own}", "after": "0"}
    assert table("events.csv") == [merge]


def test_track_draws_the_flows(run, hours, folder):
    pytest.importorskip("matplotlib")
    run("track 1.txt 2.txt --plot flows.svg")
    assert "2.txt" in (folder / "flows.svg").read_text(encoding="utf-8")
