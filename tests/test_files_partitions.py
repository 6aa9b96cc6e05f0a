"""Partitions in files: tables of labels, graphs for Gephi, and atomic writing."""

import csv
import errno
import io
import os

import networkx as nx
import pytest

from nx_spectralcut.adapters.files.atomic import atomic_writer
from nx_spectralcut.adapters.files.export import write_gexf, write_graphml
from nx_spectralcut.adapters.files.partition_tables import partition_csv, read_labels
from nx_spectralcut.adapters.files.reading import read_file

NODES = ["Zo\xeb", "007", "7"]


@pytest.fixture
def labels(tmp_path):
    def read(text, nodes=NODES):
        (tmp_path / "parts").write_bytes(text.encode())
        return read_labels(tmp_path / "parts", nodes)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "node,community\nZo\xeb,0\n007,0\n7,1\n",
        "\ufeffResults\r\n\r\nCOMMUNITY;Node\r\n0;Zo\xeb\r\n;\r\n0; 007 \r\n1;7",
        "# known\nZoe\u0308 0\n007\t0.0\n7 1e0\n",
        "member,club\nZo\xeb,0\n007,0\n7,1\n",
        "Id,Label,modularity_class\nZo\xeb,Z,0\n007,Bond,0\n7,Seven,1\n",
    ],
)
def test_saved_forms_give_the_same_labels(labels, text):
    assert labels(text) == ({"Zo\xeb": "0", "007": "0", "7": "1"}, [])


def test_unknown_nodes_and_blank_labels(labels):
    assert labels("8,a\n007,b\n7,\n") == ({"007": "b"}, [(1, "8")])


def test_one_label_a_line_for_numbered_nodes(labels):
    assert labels("0\n1\n0\n", range(1, 4)).known == {1: "0", 2: "1", 3: "0"}
    with pytest.raises(nx.NetworkXError, match="one column of 2 for 3 nodes"):
        labels("0\n1\n", range(1, 4))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("7,a\n007,b\n7,c\n", "line 3: node '7' is in both"),
        ("Zo\xeb,0\n007,n/a\n7,1\n", "line 2: the label 'n/a'"),
        ("7,a\n007,b,c\n", "line 2: expected 2"),
        ("0\n0\n1\n", "line 1: expected a node and its label"),
        ("x,0\ny,1\n", "no row of a node"),
    ],
)
def test_faults_are_named(labels, text, message):
    with pytest.raises(nx.NetworkXError, match=message):
        labels(text)


def test_formulas_stay_text_and_come_back(labels):
    names = ["=1+1", "'=1+1", "+a", "-a", "@a", "\t=a", " =a", "a;=b", "a\n# b", "-5"]
    text = partition_csv(names, range(len(names)))
    for delimiter in ",;":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=delimiter) for cell in row]
        risky = [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]
        assert all(cell.startswith("-5") for cell in risky)
    assert labels(text, names).known == {name: str(label) for label, name in enumerate(names)}


def exported(tmp_path, name, text, suffix):
    (tmp_path / name).write_text(text, encoding="utf-8")
    G, contents = read_file(tmp_path / name, None, "weight")
    path = tmp_path / f"out.{suffix}"
    with path.open("wb") as stream:
        {"graphml": write_graphml, "gexf": write_gexf}[suffix](contents, range(len(G)), stream)
    again, _ = read_file(path, None, "weight")
    assert (again.to_scipy_sparse_array() != G.to_scipy_sparse_array()).nnz == 0
    return getattr(nx, f"read_{suffix}")(path)


@pytest.mark.parametrize("suffix", ["graphml", "gexf"])
def test_a_gml_graph_keeps_its_attributes(tmp_path, suffix):
    text = """graph [ directed 1
        node [ id 1 label "<é>" community "old" size 1 tag "x" tag "y" graphics [ x 1.0 y 2.0 ] ]
        node [ id 2 label "b" size 2.5 start "May" ]
        edge [ source 2 target 1 value 3 type "calls" ] edge [ source 2 target 1 value 4 ] ]"""
    G = exported(tmp_path, "g.gml", text, suffix)
    first = {"label": "<é>", "community": 0, "input_community": "old", "size": 1.0, "x": 1.0}
    assert first.items() <= G.nodes["<é>"].items()
    assert G.nodes["<é>"]["tag"] == '["x", "y"]'
    assert "May" in G.nodes["b"].values()
    assert list(G.edges(data="weight")) == [("b", "<é>", 3), ("b", "<é>", 4)]
    assert "calls" in next(iter(G.edges.values())).values()


@pytest.mark.parametrize("suffix", ["graphml", "gexf"])
def test_a_gexf_graph_keeps_its_labels_and_drawing(tmp_path, suffix):
    text = """<gexf xmlns:viz="http://www.gexf.net/1.3/viz"><graph>
        <nodes><node id="0" label="Ann"><viz:position x="1" y="2"/></node><node id="1"/></nodes>
        <edges><edge id="e" source="0" target="1" label="knows"/></edges></graph></gexf>"""
    G = exported(tmp_path, "g.gexf", text, suffix)
    assert dict(G.nodes(data="label")) == {"0": "Ann", "1": "1"}
    assert (G.nodes["0"]["viz"]["position"] if suffix == "gexf" else G.nodes["0"])["y"] == 2
    assert G.edges["0", "1"] == {"id": "e", "label": "knows", "weight": 1}


@pytest.mark.parametrize("suffix", ["graphml", "gexf"])
def test_a_pajek_graph_keeps_labels_that_repeat(tmp_path, suffix):
    text = '*Vertices 2\n1 "x" 0.1 0.2 box ic Red\n2 "x"\n*Edges\n1 2 2 c Blue\n1 1\n'
    G = exported(tmp_path, "g.net", text, suffix)
    assert dict(G.nodes(data="label")) == {"1": "x", "2": "x"}
    assert {"shape": "box", "ic": "Red", "x": 0.1}.items() <= G.nodes["1"].items()
    assert G.edges["1", "2"]["c"] == "Blue"


def test_a_name_that_xml_cannot_hold(tmp_path):
    with pytest.raises(nx.NetworkXError, match="control character"):
        exported(tmp_path, "g.csv", "a\x1b,b\n", "gexf")


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
def test_a_failed_write_leaves_the_old_file(tmp_path, failure):
    def write():
        with atomic_writer(path) as stream:
            stream.write(b"new")
            raise failure

    (path := tmp_path / "parts.csv").write_text("old")
    with pytest.raises(type(failure)):
        write()
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]


@pytest.mark.skipif(os.name != "posix", reason="needs links and permission bits")
def test_a_write_keeps_links_and_permissions(tmp_path):
    (target := tmp_path / "target").touch(0o600)
    (link := tmp_path / "link").symlink_to(target)
    with atomic_writer(link) as stream:
        stream.write(b"new")
    assert link.is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)
