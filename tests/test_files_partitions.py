"""Partitions in files: tables of labels, graphs for Gephi, and atomic writing."""

import csv
import errno
import io
import os
import tracemalloc
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nx_spectralcut.adapters.files.atomic import atomic_folder, atomic_writer
from nx_spectralcut.adapters.files.contents import Contents, Options
from nx_spectralcut.adapters.files.export import export
from nx_spectralcut.adapters.files.partition_tables import partition_csv, read_labels
from nx_spectralcut.adapters.files.reading import read_file

NODES = ["Zo\xeb", "007", "7"]


@pytest.fixture
def labels(tmp_path):
    def read(text, nodes=NODES):
        (tmp_path / "parts").write_bytes(text.encode())
        return read_labels(
            tmp_path / "parts", Contents(nodes, [], [], [], is_numbered=isinstance(nodes, range))
        )

    return read


@pytest.mark.parametrize(
    "text",
    [
        "node,community\nZo\xeb,0\n007,0\n7,1\n",
        "\ufeffResults\r\n\r\nCOMMUNITY;Node\r\n0;Zo\xeb\r\n;\r\n0; 007 \r\n1;7",
        "# known\nZoe\u0308 0\n007\t0.0\n7 1e0\n",
        "member,club\nZo\xeb,0\n007,0\n7,1\n",
        "Id,Label,Department\nZo\xeb,Z,0\n007,Bond,0\n7,Seven,1\n",
        "Id,Label,modularity_class\nZo\xeb,Z,0\n007,Bond,0\n7,Seven,1\n",
    ],
)
def test_saved_forms_give_the_same_labels(labels, text):
    assert labels(text) == ({"Zo\xeb": "0", "007": "0", "7": "1"}, [])


def test_unknown_nodes_and_blank_labels(labels):
    assert labels("8,a\n007,b\n7,\n") == ({"007": "b"}, [(1, "8")])


def test_labels_that_differ_in_case_stay_apart_with_a_warning(labels):
    with pytest.warns(UserWarning, match="'Red' and 'red'.*two parts"):
        assert labels("7,Red\n007,red\n").known == {"7": "Red", "007": "red"}


def test_a_pajek_partition(tmp_path):
    (tmp_path / "g.net").write_text('*Vertices 2\n1 "b"\n2 "a"\n')
    (tmp_path / "g.clu").write_bytes(b"*Vertices 2\r\n  1\r\n  2\r\n")
    _, contents = read_file(tmp_path / "g.net", Options())
    assert read_labels(tmp_path / "g.clu", contents).known == {"b": "1", "a": "2"}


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
        ("Id,Label,Team,City\n7,a,x,p\n007,b,x,p\n", "which of .* holds the labels"),
        ("x,0\ny,1\n", "no row of a node"),
    ],
)
def test_faults_are_named(labels, text, message):
    with pytest.raises(nx.NetworkXError, match=message):
        labels(text)


def test_formulas_stay_text_and_come_back(labels):
    names = ["=1+1", "'=1+1", "+a", "-a", "@a", "\t=a", " =a", "a;=b", "a\n# b", "-5"]
    text = partition_csv(Contents(names, [], [], []), range(len(names)))
    for delimiter in ",;":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=delimiter) for cell in row]
        risky = [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]
        assert all(cell.startswith("-5") for cell in risky)
    assert labels(text, names).known == {name: str(label) for label, name in enumerate(names)}


def exported(tmp_path, name, text, suffix, **options):
    (tmp_path / name).write_text(text, encoding="utf-8")
    G, contents = read_file(tmp_path / name, Options(keeps_columns=True, **options))
    path = tmp_path / f"out.{suffix}"
    path.write_text(export(contents, range(len(G)), suffix), encoding="utf-8")
    again, _ = read_file(path, Options())
    assert list(again) == list(map(str, G))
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
    node = "<é>"
    assert first.items() <= G.nodes[node].items()
    assert G.nodes[node]["tag"] == '["x", "y"]'
    assert "May" in G.nodes["b"].values()
    assert list(G.edges(data="weight")) == [("b", node, 3), ("b", node, 4)]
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


@pytest.mark.parametrize("suffix", ["graphml", "gexf"])
def test_an_edge_list_keeps_its_columns_and_each_community_gets_a_colour(tmp_path, suffix):
    rows = "".join(f"n{node},n{node + 1},kin\n" for node in range(40))
    G = exported(tmp_path, "g.csv", "from,to,bond\n" + rows, suffix)
    assert {bond for *_, bond in G.edges(data="bond")} == {"kin"}
    drawn = [values["viz"]["color"] if suffix == "gexf" else values for values in G.nodes.values()]
    assert len({(colour["r"], colour["g"], colour["b"]) for colour in drawn}) == 41


@given(st.lists(st.text("a1 _.=+'\"#,;<&\t\n\r\xa0\xe9", max_size=3), min_size=2, unique=True))
def test_an_export_goes_with_its_table_whatever_the_names(tmp_path_factory, names):
    folder, ends = tmp_path_factory.getbasetemp(), np.arange(len(names))
    contents = Contents(names, ends[:-1], ends[1:], np.ones(len(names) - 1))
    (folder / "parts.csv").write_bytes(partition_csv(contents, ends.tolist()).encode())
    for format in "graphml", "gexf":
        (folder / "out").write_bytes(export(contents, ends.tolist(), format).encode())
        again = read_file(folder / "out", Options(format))[1]
        assert again.nodes == names
        known = read_labels(folder / "parts.csv", again).known
        assert known == {name: str(label) for label, name in enumerate(names)}


@pytest.mark.parametrize("suffix", ["graphml", "gexf"])
@pytest.mark.parametrize("weight", ["count", None])
@pytest.mark.parametrize("unused", ["weight", "Weight", "WEIGHT", "value"])
def test_the_weights_that_were_used_are_the_ones_read_back(tmp_path, suffix, weight, unused):
    text = f"from,to,count,{unused},met at\na,b,2,7,x\nb,c,3,9,y\n"
    edge = exported(tmp_path, "g.csv", text, suffix, weight=weight).edges["a", "b"]
    assert (edge["weight"], edge["met at"]) == (2 if weight else 1, "x")
    assert "7" in edge.values()


@pytest.mark.parametrize("formats", [("graphml", "gexf"), ("gexf", "graphml")])
def test_edges_among_arcs_stay_undirected_and_sides_stay_sides(tmp_path, formats):
    (path := tmp_path / "g.net").write_text("*Vertices 4 2\n*Arcs\n1 3 2\n*Edges\n2 3 5\n2 4\n")
    G, contents = read_file(path, Options())
    for format in formats:
        (path := tmp_path / f"out.{format}").write_text(export(contents, [0] * 4, format))
        again, contents = read_file(path, Options())
        assert contents.undirected.tolist() == [False, True, True]
        assert again.sides.tolist() == [False, False, True, True]
        assert (again.to_scipy_sparse_array() != G.to_scipy_sparse_array()).nnz == 0


def test_a_gexf_file_s_own_weights_give_way_too(tmp_path):
    text = """<gexf><graph><attributes class="edge"><attribute id="0" title="Weight" type="float"/>
        </attributes><nodes><node id="a"/><node id="b"/></nodes><edges><edge source="a" target="b">
        <attvalues><attvalue for="0" value="7"/></attvalues></edge></edges></graph></gexf>"""
    edge = exported(tmp_path, "g.gexf", text, "gexf", weight=None).edges["a", "b"]
    assert (edge["weight"], edge["input_Weight"]) == (1, 7)


@pytest.mark.parametrize("format", ["graphml", "gexf"])
def test_an_attribute_for_each_node_costs_memory_in_proportion(format):
    def peak(count):
        attributes = {node: {f"own{node}": 1} for node in range(count)}
        none = np.zeros(0, int)
        tracemalloc.start()
        export(Contents(range(count), none, none, none, False, attributes), [0] * count, format)
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    assert peak(1200) < 5 * peak(300)


def test_a_gexf_export_adds_to_the_document(tmp_path):
    text = """<gexf xmlns="http://www.gexf.net/1.3" xmlns:viz="http://www.gexf.net/1.3/viz"
        version="1.3"><graph mode="dynamic" timeformat="date"><attributes class="node">
        <attribute id="0" title="community" type="string"/></attributes><nodes>
        <node id="a"><attvalues><attvalue for="0" value="old"/></attvalues>
        <viz:shape value="square"/>
        <spells><spell start="2020-01-01"/></spells><viz:color r="9" g="8" b="7"/></node>
        <node id="b"/></nodes>
        <edges><edge source="a" target="b" kind="friend"><viz:color r="1" g="2" b="3"/>
        <viz:thickness value="4"/></edge></edges></graph></gexf>"""
    (tmp_path / "g.gexf").write_text(text)
    saved = export(read_file(tmp_path / "g.gexf", Options())[1], [0, 1], "gexf")
    root = ElementTree.fromstring(saved)
    node, edge = root.find(".//{*}node"), root.find(".//{*}edge")
    assert root.tag == "{http://gexf.net/1.3}gexf"
    assert node.find(".//{*}spell").attrib == {"start": "2020-01-01"}
    assert node.find("{http://gexf.net/1.3/viz}shape").get("value") == "square"
    assert len(node.findall("{*}color")) == len(node.findall("{*}attvalues")) == 1
    assert [edge.get("kind"), edge[0].get("g"), edge[1].get("value")] == ["friend", "2", "4"]
    (tmp_path / "g.gexf").write_text(saved)
    values = read_file(tmp_path / "g.gexf", Options())[1].node_attributes[0]
    assert {"community": 0, "input_community": "old", "input_r": 9}.items() <= values.items()


@pytest.mark.parametrize("suffix", ["graphml", "gexf"])
def test_a_yed_drawing_is_kept_and_an_empty_default_is_no_value(tmp_path, suffix):
    text = """<graphml xmlns:y="http://www.yworks.com/xml/graphml">
        <key id="d0" for="node" attr.name="note" attr.type="string"><default/></key>
        <key id="d1" for="node" yfiles.type="nodegraphics"/><graph><node id="n0"><data key="d1">
        <y:ShapeNode><y:Geometry x="1.0" y="2.0"/><y:Fill color="#FFCC00"/>
        <y:NodeLabel>alpha</y:NodeLabel></y:ShapeNode></data></node></graph></graphml>"""
    values = exported(tmp_path, "g.graphml", text, suffix).nodes["n0"]
    assert {"x": 1.0, "y": 2.0, "fill": "#FFCC00", "label": "alpha"}.items() <= values.items()
    assert "note" not in values
    assert ("<y:Fill" in (tmp_path / f"out.{suffix}").read_text()) == (suffix == "graphml")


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


@pytest.mark.skipif(os.name != "posix", reason="needs permission bits")
@pytest.mark.parametrize("name", [".", "../parts"])
def test_an_empty_folder_is_filled_and_stays_itself(tmp_path, monkeypatch, name):
    (folder := tmp_path / "parts").mkdir(0o700)
    monkeypatch.chdir(folder)
    before = folder.stat()
    with atomic_folder(Path(name)) as draft:
        (draft / "0.parquet").touch()
    assert os.listdir() == ["0.parquet"]
    assert (folder.stat().st_ino, folder.stat().st_mode) == (before.st_ino, before.st_mode)


def test_a_file_that_appears_in_the_folder_meanwhile_is_kept(tmp_path):
    def write():
        with atomic_folder(tmp_path) as draft:
            for name in "abcde":
                (draft / name).write_text("new")
            (tmp_path / "c").write_text("theirs")

    with pytest.raises(FileExistsError):
        write()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["theirs"]
