"""The command, called in-process wherever that shows the behaviour."""

import csv
import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock

import networkx as nx
import pytest
from command_line import run as run

import nx_spectralcut
from nx_spectralcut.cli import commands
from nx_spectralcut.cli.conflicts import CUT_METHODS

CLIQUES = [["=1+1", "007", "NA", "Zoë", "a,b"], ["v", "w", "x", "y"]]
# One edge joins the cliques, whose volumes are 21 and 13.
MNCUT = 1 / 21 + 1 / 13
TABLE = 'node,community\n\'=1+1,0\n007,0\nNA,0\nZoë,0\n"a,b",0\nv,1\nw,1\nx,1\ny,1\n'
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and signals")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    G = nx.union(*map(nx.complete_graph, CLIQUES))
    with (tmp_path / "g.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("source", "target"), *G.edges, ("a,b", "v")])
    (tmp_path / "parts.csv").write_text(TABLE, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def in_child(code, **keywords):
    """Run `code` in a new interpreter that has imported `main`."""
    program = f"import sys; from nx_spectralcut.cli import main\n{code}"
    root = os.path.dirname(nx_spectralcut.__path__[0])
    environment = os.environ | {"PYTHONPATH": root, "LC_ALL": "C", "PYTHONUTF8": "0"}
    keywords = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | keywords
    return subprocess.run([sys.executable, "-c", program], env=environment, **keywords)


def test_partition_prints_a_table_and_a_summary(run):
    output, summary = run("partition g.csv -k 2")
    assert output == TABLE
    facts = dict(line.split(None, 1) for line in summary.splitlines())
    assert (facts["nodes"], facts["edges"], facts["sizes"]) == ("9", "17", "5 4")
    assert float(facts["mncut"]) == pytest.approx(MNCUT, rel=1e-5)


def test_partition_chooses_k(run):
    nx.write_gml(nx.ring_of_cliques(4, 8), "ring.gml")
    assert json.loads(run("partition ring.gml --json")[0])["sizes"] == [8] * 4


@pytest.mark.parametrize("method", [*CUT_METHODS, "spectral-rounding"])
def test_every_method(run, method):
    assert run(f"partition g.csv -k 2 --method {method} --threads 1 -q") == (TABLE, "")


def test_constraints_reach_the_method(run, folder):
    (folder / "fixed.csv").write_text("x,left\ny,right\n")
    output, _ = run("partition g.csv -k 2 --method multilevel --fixed fixed.csv --json")
    assert not any({"x", "y"} <= set(part) for part in json.loads(output)["communities"])
    output, _ = run("partition g.csv -k 3 --max-size 3 --json")
    assert json.loads(output)["sizes"] == [3, 3, 3]


def test_json_holds_names_as_typed(run):
    result = json.loads(run("partition g.csv -k 2 --json")[0])
    assert result["communities"] == CLIQUES
    assert result["mncut"] == pytest.approx(MNCUT)


def test_output_files(run, folder):
    assert run("partition g.csv -k 2 -o out.csv")[0] == ""
    assert (folder / "out.csv").read_text(encoding="utf-8") == TABLE
    expected = {node: label for label, clique in enumerate(CLIQUES) for node in clique}
    for suffix in "graphml", "gexf":
        run(f"partition g.csv -k 2 -o out.{suffix}")
        G = getattr(nx, f"read_{suffix}")(f"out.{suffix}")
        G = nx.relabel_nodes(G, dict(G.nodes(data="label")))
        assert (dict(G.nodes(data="community")), G.number_of_edges()) == (expected, 17)


@pytest.mark.parametrize("version", ["parts", "named"])
@pytest.mark.parametrize("suffix", ["graphml", "gexf"])
def test_the_exports_of_the_last_release_open_with_their_tables(run, folder, version, suffix):
    """Never write those files again. They are of stored/edges.csv and of named.json."""
    shutil.copytree(Path(__file__).parent / "stored" / "40a14ea", "old")
    expected = 0.5 / 40.5 + 0.5 / 24.5 if version == "parts" else 2 / 7
    facts = json.loads(run(f"score old/{version}.{suffix} old/{version}.csv --json --no-bound")[0])
    assert facts["mncut"] == pytest.approx(expected)


def test_an_earlier_export_opens_with_its_table_sorted(run, folder):
    shutil.copytree(Path(__file__).parent / "stored" / "40a14ea", "old")
    header, *rows = (folder / "old/parts.csv").read_bytes().splitlines(keepends=True)
    (folder / "sorted.csv").write_bytes(b"".join([header, *sorted(rows, reverse=True)]))
    assert "5 4" in run("score old/parts.graphml sorted.csv --no-bound")[0]


def test_an_earlier_table_of_positions_opens_on_json_with_ids(run, folder):
    links = [{"source": node, "target": node + 1} for node in range(3)]
    nodes = [{"id": node} for node in (1, 2, 3, 4)]
    (folder / "g.json").write_text(json.dumps({"nodes": nodes, "links": links}))
    (folder / "old.csv").write_text("node,community\n0,0\n1,0\n2,1\n3,1\n")
    facts = json.loads(run("score g.json old.csv --json --no-bound")[0])
    assert facts["mncut"] == pytest.approx(2 / 3)


def test_reading_options(run, folder):
    (folder / "odd.graph").write_text("n:p:q:w\n1:a:b:1\n2:b:c:9\n3:c:d:1\n4:d:a:9\n")
    options = "--format edgelist --delimiter : --header --columns p 3 --weight w"
    output, _ = run(f"partition odd.graph -k 2 --json {options}")
    assert json.loads(output)["communities"] == [["a", "d"], ["b", "c"]]


def test_sides_and_encoding(run, folder):
    (folder / "r.csv").write_text("user,item\n1,1\n1,\xe9\n2,2\n", encoding="cp1252")
    output, _ = run("partition r.csv -k 2 --method multilevel --json --bipartite --encoding cp1252")
    assert json.loads(output)["communities"] == [["L1", "R1", "R\xe9"], ["L2", "R2"]]


def test_modularity_is_networkx_s(run, folder):
    G = nx.les_miserables_graph()
    G.add_edge("Valjean", "Valjean", weight=40)
    nx.write_gml(G, "g.gml")
    result = json.loads(run("partition g.gml -k 4 --method multilevel --json")[0])
    assert result["modularity"] == pytest.approx(nx.community.modularity(G, result["communities"]))


def test_a_signed_network_has_a_modularity_and_no_cut(run, folder):
    (folder / "signed.txt").write_text("a b 1\nc d 1\nb c -2\n")
    (folder / "sides.txt").write_text("a 0\nb 0\nc 1\nd 1\n")
    result = json.loads(run("score signed.txt sides.txt --json")[0])
    # Each sign has half of the weight, and modularities of 1/2 and -1/2.
    assert (result["modularity"], result["mncut"]) == (pytest.approx(0.5), None)
    assert "--method communities" in run("partition signed.txt -k 2 --method qr", status=1)[1]


def test_a_file_s_own_names(run, folder):
    G = nx.barbell_graph(3, 0)
    nx.set_node_attributes(G, dict(enumerate(["=a", *"bcdef"])), "name")
    nx.write_graphml(G, "g.graphml")
    run("partition g.graphml -k 2 -o out.csv")
    assert (folder / "out.csv").read_text().startswith("node,community,name\n0,0,'=a\n1,0,b\n")
    assert json.loads(run("partition g.graphml -k 2 --json")[0])["names"]["5"] == "f"
    (folder / "truth.csv").write_text("=a,x\nb,x\nc,x\nd,y\ne,y\nf,y\n")
    result = json.loads(run("score g.graphml out.csv --truth truth.csv --json")[0])
    assert (result["compared_nodes"], result["variation_of_information"]) == (6, 0)


def test_the_tables_that_describe_a_partition(run, folder):
    pytest.importorskip("pandas")

    def table(name):
        return list(csv.DictReader((folder / name).read_text(encoding="utf-8").splitlines()))

    run("partition g.csv -k 2 --community-table c.csv --node-table n.csv")
    assert [(row["community"], row["size"]) for row in table("c.csv")] == [("0", "5"), ("1", "4")]
    assert float(table("c.csv")[1]["conductance"]) == pytest.approx(1 / 13)
    assert {row["node"]: float(row["confidence"]) for row in table("n.csv")}["v"] > 0.9
    assert json.loads(run("score g.csv n.csv --json")[0])["mncut"] == pytest.approx(MNCUT)
    (folder / "g.gexf").write_text(
        '<gexf><graph><node id="1" label="=a"/><node id="2" label="b"/>'
        '<edge source="1" target="2"/></graph></gexf>'
    )
    (folder / "one.csv").write_text("1,all\n2,all\n")
    run("score g.gexf one.csv --no-bound --community-table c.csv")
    assert [table("c.csv")[0][name] for name in ("community", "leading_members")] == [
        "all",
        "'=a / b",
    ]


def test_score_reads_back_what_partition_wrote(run):
    result = json.loads(run("score g.csv parts.csv --truth parts.csv --json")[0])
    assert result["mncut"] == pytest.approx(MNCUT)
    assert result["gap"] == pytest.approx(MNCUT - result["lower_bound"])
    assert (result["compared_nodes"], result["variation_of_information"]) == (9, 0)
    assert "lower_bound" not in run("score g.csv parts.csv --no-bound")[0]


def test_truth_for_other_nodes_is_compared_where_it_can_be(run, folder):
    (folder / "truth.txt").write_text("007 a\nNA b\nv a\nw b\nstranger a\n")
    output, errors = run("score g.csv parts.csv --truth truth.txt --json")
    assert json.loads(output)["variation_of_information"] == pytest.approx(2)
    assert "line 5: the graph has no node 'stranger'" in errors
    assert "comparing 4 of 9 nodes" in errors


def test_select_k(run, folder):
    nx.write_gml(nx.ring_of_cliques(4, 8), "ring.gml")
    expected = nx_spectralcut.select_k(nx_spectralcut.read_graph("ring.gml"), 6)
    assert run("select-k ring.gml --k-max 6")[0] == f"{expected}\n"
    result = json.loads(run("select-k ring.gml --k-min 3 --json -o out.csv")[0])
    assert result["ks"] == list(range(3, 13))
    assert {len(values) for values in result["criteria"].values()} == {10}
    assert json.loads(run("score ring.gml out.csv --json")[0])["k"] == result["k"]
    (folder / "sparse.net").write_text("*Vertices 20\n*Edgeslist\n2 1 3\n4 3 5\n")
    assert json.loads(run("select-k sparse.net --json")[0])["ks"][-1] == 4


def test_plots(run, folder):
    pytest.importorskip("matplotlib")
    run("partition g.csv -k 2 --plot parts.PNG")
    run("select-k g.csv --k-max 4 --plot criteria.svg")
    assert (folder / "parts.PNG").read_bytes().startswith(b"\x89PNG")
    assert b"<svg" in (folder / "criteria.svg").read_bytes()


def test_a_picture_has_the_file_s_names_and_positions(run, folder, monkeypatch):
    pytest.importorskip("matplotlib")
    G = nx.barbell_graph(3, 0)
    for node, values in G.nodes.items():
        values.update(name=f"Person{node}", x=float(node), y=node % 2)
    nx.write_graphml(G, "g.graphml")
    draw = mock.Mock(wraps=nx_spectralcut.plot.communities)
    monkeypatch.setattr(nx_spectralcut.plot, "communities", draw)
    run("partition g.graphml -k 2 --plot parts.svg")
    assert "Person2" in (folder / "parts.svg").read_text(encoding="utf-8")
    assert draw.call_args.kwargs["pos"].tolist() == [[node, node % 2] for node in G]


def test_a_missing_extra_gives_the_install_command(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "nx-spectralcut[plot]" in run("partition g.csv --plot parts.png", status=1)[1]


def test_a_progress_bar_shows_only_on_a_terminal(run, monkeypatch):
    pytest.importorskip("tqdm")
    assert "steps" not in run("partition g.csv -k 2")[1]
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    run("partition g.csv -k 2")
    assert "steps" in terminal.getvalue()


def test_a_fringe_cut_is_one_line_of_warning(run):
    nx.write_gml(nx.disjoint_union(nx.complete_graph(50), nx.path_graph(2)), "fringe.gml")
    _, errors = run("partition fringe.gml -k 2 --method multilevel -q")
    assert errors.startswith("spectralcut: warning: ")
    assert errors.count("\n") == 1
    assert "--method communities" in errors


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("", 2, "COMMAND"),
        ("partition g.csv -k two", 2, "'two'"),
        ("partition g.csv --method qr", 2, "needs -k"),
        ("partition g.csv -k 2 --method qr --resolution 2", 2, "not both"),
        ("partition g.csv -k 2 --method qr --initial parts.csv", 2, "--initial does not apply"),
        ("partition g.csv -k 2 --method communities --imbalance 1", 2, "--imbalance does not"),
        ("partition g.csv -k 2 --node-weight words.csv", 1, "words.csv: node '=1+1' weighs 'x'"),
        ("partition two.graph -k 2 --imbalance 0.1", 1, "two.graph: its nodes have several"),
        ("score g.csv parts.csv --shares 1 2 3", 1, "2 positive numbers"),
        ("report g.csv -o r.html --attributes years.csv", 1, "years.csv: expected a header"),
        ("local g.csv nobody", 1, "no node 'nobody'"),
        ("compare parts.csv g.csv", 1, "g.csv: give it a header"),
        ("hierarchy g.csv -o g.csv", 2, "would overwrite the input"),
        ("partition g.csv -o ./g.csv", 2, "overwrite the input"),
        ("partition g.csv -k 2 --fixed parts.csv -o parts.csv", 2, "overwrite the input"),
        ("score g.csv parts.csv --node-table parts.csv", 2, "overwrite the input"),
        ("partition g.csv -o a.csv --node-table a.csv", 2, "another result"),
        ("partition g.csv -o a.csv --node-table A.csv", 2, "another result"),
        ("partition g.csv -o .", 2, "is a folder"),
        ("partition . -o parts", 2, "inside the input"),
        ("partition . -o new.csv", 2, "inside the input"),
        ("partition surrogate.json", 1, "surrogate.json: 'utf-8' codec can't encode"),
        ("partition g.csv -o out.xlsx", 2, ".graphml"),
        ("partition g.csv -o nowhere/out.csv", 2, "no folder"),
        ("partition missing.csv", 1, "missing.csv: No such file"),
        ("partition g.csv -k 10", 1, "g.csv: k must"),
        ("partition g.csv --threads 0", 1, "thread count"),
        ("partition years.csv", 1, "pass --weight 'year' if that measures"),
        ("partition times.txt", 1, "pass --columns 2 3, which"),
        ("partition ratings.csv", 1, "pass --bipartite if"),
        ("partition empty.net", 1, "no nodes"),
        ("score g.csv years.csv", 1, "years.csv: found no row"),
        ("score g.csv short.csv", 1, "short.csv: node 'y' is missing"),
        ("score g.csv long.csv", 1, "long.csv: line 11: the graph has no node 'z'"),
        ("select-k g.csv --criterion luck", 1, "luck"),
    ],
)
def test_errors_are_one_line(run, folder, line, status, message):
    (folder / "years.csv").write_text("source,target,year\na,b,1999\n")
    (folder / "times.txt").write_text("".join(f"{n}00 {n} {n % 6 + 1}\n" for n in range(1, 7)))
    (folder / "ratings.csv").write_text("user,item\n1,2\n2,2\n")
    (folder / "surrogate.json").write_text(r'{"nodes": [{"id": "\ud800"}], "links": []}')
    (folder / "two.graph").write_text("2 1 010 2\n1 1 2\n1 1 1\n")
    (folder / "words.csv").write_text(TABLE.replace(",0", ",x").replace(",1", ",y"), "utf-8")
    (folder / "empty.net").write_text("*Vertices 0\n")
    (folder / "short.csv").write_text(TABLE.removesuffix("y,1\n"), encoding="utf-8")
    (folder / "long.csv").write_text(TABLE + "z,1\n", encoding="utf-8")
    output, errors = run(line, status)
    assert (output, errors.count("\n")) == ("", 1)
    assert errors.startswith("spectralcut: error: ")
    assert message in errors


@posix_only
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_link_to_the_input_is_the_input(run, link):
    link("g.csv", "link.csv")
    assert "overwrite the input" in run("partition g.csv -o link.csv", status=2)[1]


def test_ctrl_c_while_saving_leaves_the_old_file(run, folder, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", interrupt)
    assert run("partition g.csv -k 3 -o parts.csv", status=130) == (
        "",
        "spectralcut: interrupted\n",
    )
    assert (folder / "parts.csv").read_text(encoding="utf-8") == TABLE
    assert sorted(os.listdir()) == ["g.csv", "parts.csv"]


@posix_only
def test_sigterm_while_saving_leaves_the_old_file_and_no_draft(folder):
    child = in_child(
        "import os, signal\n"
        "os.fsync = lambda _: signal.raise_signal(signal.SIGTERM)\n"
        "sys.exit(main('partition g.csv -k 3 --method multilevel -o parts.csv'.split()))"
    )
    assert (child.returncode, (folder / "parts.csv").read_text(encoding="utf-8")) == (143, TABLE)
    assert sorted(os.listdir()) == ["g.csv", "parts.csv"]


@posix_only
def test_a_write_that_the_system_refuses_leaves_the_old_file(folder):
    child = in_child(
        "import resource\n"
        "main('partition g.csv -k 2 -q'.split())\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))\n"
        "sys.exit(main('partition g.csv -k 2 -o parts.csv'.split()))"
    )
    assert child.stdout.decode() == TABLE  # UTF-8, though the locale is not.
    assert child.stderr == b"spectralcut: error: parts.csv: File too large\n"
    assert (child.returncode, (folder / "parts.csv").read_text(encoding="utf-8")) == (1, TABLE)
    assert sorted(os.listdir()) == ["g.csv", "parts.csv"]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_standard_output_on_a_full_disk():
    with open("/dev/full", "wb") as full:
        child = in_child("sys.exit(main('score g.csv parts.csv --no-bound'.split()))", stdout=full)
    assert child.returncode == 1
    assert child.stderr == b"spectralcut: error: standard output: No space left on device\n"


@posix_only
def test_saving_to_standard_output_keeps_what_the_shell_appends_to(folder):
    (folder / "log").write_text("earlier\n")
    with (folder / "log").open("ab") as log:
        in_child("main('partition g.csv -k 2 -o /dev/stdout'.split())", stdout=log)
    assert (folder / "log").read_text(encoding="utf-8") == "earlier\n" + TABLE


@posix_only
def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    child = in_child("sys.exit(main('score g.csv parts.csv --no-bound'.split()))", stdout=writer)
    os.close(writer)
    assert (child.returncode, child.stderr) == (141, b"")


def test_help_imports_nothing_heavy():
    child = in_child(
        "try: main(['partition', '--help'])\n"
        "finally: assert not {'networkx', 'numpy', 'scipy', 'numba'} & set(sys.modules)"
    )
    assert (child.returncode, child.stderr) == (0, b"")
    assert b"--method" in child.stdout


@pytest.mark.parametrize("options", ["--effort fast", "--resolution 0.8", "--initial earlier.csv"])
def test_options_for_communities(run, folder, options):
    (folder / "earlier.csv").write_text("node,community\nNA,a\nv,b\nw,b\ngone,c\n")
    assert run(f"partition g.csv {options}")[0] == TABLE


def test_a_high_resolution_leaves_single_nodes(run):
    assert json.loads(run("partition g.csv --resolution 50 --json")[0])["k"] == 9


def test_hierarchy_has_a_column_for_each_level(run, folder):
    nx.write_edgelist(nx.ring_of_cliques(8, 4), folder / "ring.txt", data=False)
    output, summary = run("hierarchy ring.txt --plot levels.png")
    header, *rows = csv.reader(io.StringIO(output))
    found = json.loads(run("hierarchy ring.txt --json -o levels.csv")[0])
    assert header == ["node", *(f"level_{i}" for i in range(len(found["levels"])))]
    assert [len(set(column)) for column in zip(*rows, strict=True)][1:] == list(
        map(len, found["levels"])
    )
    assert len(found["levels"][found["chosen"]]) == 8
    assert summary.count("\n") == len(header)
    assert (folder / "levels.csv").read_text() == output
    assert (folder / "levels.png").read_bytes().startswith(b"\x89PNG")


def test_local(run):
    assert run("local g.csv w")[0].split() == ["node", *CLIQUES[1]]
    assert json.loads(run("local g.csv 007 --json")[0]) == {"size": 5, "nodes": CLIQUES[0]}


def test_compare(run, folder):
    (folder / "later.csv").write_text("id;class\nv;red\nw;red\nNA;blue\n007;blue\nnew;red\n")
    found = json.loads(run("compare parts.csv later.csv --json")[0])
    assert (found["shared"], found["adjusted_rand"]) == (4, 1)
    assert found["matching"] == {"red": "1", "blue": "0"}
    assert "red:1 blue:0" in run("compare parts.csv later.csv")[0]


@pytest.mark.parametrize("command", ["partition g.csv", "score g.csv parts.csv"])
def test_memberships(run, folder, command):
    run(f"{command} --memberships chances.csv")
    with (folder / "chances.csv").open(encoding="utf-8") as file:
        likely = [row[:2] for row in list(csv.reader(file))[1:] if float(row[2]) > 0.5]
    assert likely == list(csv.reader(io.StringIO(TABLE)))[1:]


def test_score_routes_where_that_is_quick_and_otherwise_says_how(run, folder, monkeypatch):
    def score(flag=""):
        output, errors = run(f"score path.txt halves.csv --json {flag}")
        return json.loads(output)["lower_bound"], errors

    nx.write_edgelist(nx.path_graph(60), folder / "path.txt", data=False)
    run("partition path.txt -k 2 --method multilevel -o halves.csv")
    plain, routed = score("--bound spectral"), score()
    assert 3 * plain[0] < routed[0] <= 2 / 59
    assert plain[1] == routed[1] == ""
    monkeypatch.setattr(commands, "_QUICK_ROUTING", 0)
    assert score("--bound routed") == routed
    assert score()[0] == plain[0]
    assert "--bound routed" in score()[1]


def test_a_node_attribute_serves_as_labels(run):
    G = nx.karate_club_graph()
    nx.set_node_attributes(G, {node: node % 2 for node in range(10)}, "odd")
    nx.write_graphml(G, "g.graphml")
    result = json.loads(run("score g.graphml club --truth club --json --no-bound")[0])
    assert (result["sizes"], result["adjusted_rand"]) == ([17, 17], 1)
    assert "compared_nodes 10" in " ".join(run("score g.graphml club --truth odd")[0].split())
    assert "['club', 'odd']" in run("score g.graphml club --truth clubs", status=1)[1]
    assert "odd: node '10' is missing" in run("score g.graphml odd", status=1)[1]


@pytest.mark.parametrize(
    ("options", "labels", "imbalance"),
    [
        ("-k 2 --imbalance 0", "100000", 0),
        ("-k 2 --no-node-weight", "000111", 0),
        ("-k 2 --node-weight last.csv", "000001", 0),
        ("--shares 3 7", "111000", 0),
        ("--shares 0.09 0.91 --imbalance 0.2", "111110", 0.1 / 0.09 - 1),
    ],
)
def test_balanced_parts_of_a_metis_file(run, folder, options, labels, imbalance):
    (folder / "path.graph").write_text("6 5 010\n5 2\n1 1 3\n1 2 4\n1 3 5\n1 4 6\n1 5\n")
    (folder / "last.csv").write_text("node,cost\n1,1\n2,1\n3,1\n4,1\n5,1\n6,5\n")
    found = json.loads(run(f"partition path.graph {options} -o parts.csv --json")[0])
    assert "".join(row[-1] for row in (folder / "parts.csv").read_text().split()[1:]) == labels
    flags = options.removeprefix("-k 2").split("--imbalance")[0]
    scored = json.loads(run(f"score path.graph parts.csv {flags} --no-bound --json")[0])
    assert found["edge_cut"] == scored["edge_cut"] == 1
    assert found["imbalance"] == scored["imbalance"] == pytest.approx(imbalance)


def test_report(run, folder):
    pytest.importorskip("jinja2")
    G = nx.karate_club_graph()
    nx.write_graphml(G, "g.graphml")
    run("report g.graphml -o r.html")
    page = (folder / "r.html").read_text(encoding="utf-8")
    assert "Mr. Hi" in page
    assert "spectralcut report g.graphml -o r.html" in page
    rows = "".join(f"{club == 'Officer'};{node}\n" for node, club in G.nodes(data="club"))
    (folder / "people.csv").write_text("left the club;Id\n" + rows)
    run("report g.graphml -o r.html --parts club --attributes people.csv --title Quarrel")
    page = (folder / "r.html").read_text(encoding="utf-8")
    assert all(text in page for text in ("left the club", "Quarrel</h1>", "Officer"))


def test_an_earlier_answer_keeps_its_numbers(run, folder):
    earlier = TABLE.replace(",0", ",7").replace(",1\n", ",2\n")
    (folder / "earlier.csv").write_text(earlier, encoding="utf-8")
    assert run("partition g.csv --initial earlier.csv --node-table n.csv")[0] == earlier
    assert "\nv,2," in (folder / "n.csv").read_text(encoding="utf-8")
    found = json.loads(run("hierarchy g.csv --initial earlier.csv --json")[0])
    assert found["levels"][found["chosen"]][7] == CLIQUES[0]


def test_the_finest_level_keeps_the_limit(run):
    for flag in "", "--max-size 3":
        finest = json.loads(run(f"hierarchy g.csv --json {flag}")[0])["levels"][-1]
        assert (max(map(len, finest)) <= 3) == bool(flag)
