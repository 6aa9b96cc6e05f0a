"""Every format other than edge lists, and the limits on what a small file can ask for."""

import gzip
import io
import json
import pickle
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import io as scipy_io
from scipy import sparse

from nx_spectralcut import read_graph
from nx_spectralcut.adapters.files import source
from nx_spectralcut.adapters.files.contents import Options
from nx_spectralcut.adapters.files.partition_tables import read_labels
from nx_spectralcut.adapters.files.reading import read_file
from nx_spectralcut.runtime import memory

BANNER = "%%MatrixMarket matrix coordinate real general\n"
TWO_NODES = 'graph [ node [ id 1 label "a" ] node [ id 2 label "b" ] '


@pytest.fixture
def read(tmp_path):
    def graph(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_graph(path, **options)

    return graph


def edges(G):
    return list(G.to_networkx().edges(data="weight"))


def graphml(body, keys=""):
    return f'<graphml>{keys}<graph edgedefault="undirected">{body}</graph></graphml>'


def gexf(body, attributes=""):
    graph = f'<graph defaultedgetype="directed">{attributes}<edges>{body}</edges></graph>'
    return f'<gexf xmlns="http://gexf.net/1.3" version="1.3">{graph}</gexf>'


def saved(save, *arguments, **keywords):
    stream = io.BytesIO()
    save(stream, *arguments, **keywords)
    return stream.getvalue()


@pytest.mark.parametrize("suffix", ["gml", "graphml", "gexf", "net", "edges"])
def test_what_networkx_writes(tmp_path, suffix):
    G = nx.les_miserables_graph()
    write = getattr(nx, "write_" + {"net": "pajek", "edges": "edgelist"}.get(suffix, suffix))
    for name in f"g.{suffix}", f"g.{suffix}.gz", "g.txt":
        write(G, tmp_path / name)
        assert nx.utils.graphs_equal(read_graph(tmp_path / name).to_networkx(), G)
    assert {weight for *_, weight in edges(read_graph(tmp_path / name, weight=None))} == {1}


@pytest.mark.parametrize("layout", ["coo", "csr", "csc", "bsr", "dia", "dense"])
def test_what_scipy_writes(read, layout):
    matrix = nx.to_scipy_sparse_array(nx.karate_club_graph())
    if layout == "dense":
        G = read("g.mtx", saved(scipy_io.mmwrite, matrix.toarray()))
    elif layout == "coo":
        G = read("g.mtx", saved(scipy_io.mmwrite, matrix))
    else:
        G = read("g.npz", saved(sparse.save_npz, matrix.asformat(layout)))
    assert G.nodes == (range(1, 35) if layout in ("dense", "coo") else range(34))
    assert np.array_equal(G.to_scipy_sparse_array().toarray(), matrix.toarray())


CASES = {
    "repeated.gml": (
        TWO_NODES + "edge [ source 1 target 2 value 2 ] edge [ source 2 target 1 value 3 ] ]",
        [("a", "b", 5)],
    ),
    "exponent.gml": (TWO_NODES + "edge [ source 1 target 2 weight 2e-05 ] ]", [("a", "b", 2e-5)]),
    "same-labels.gml": (
        TWO_NODES.replace('"a"', '"é"').replace('"b"', '"é"') + "edge [ source 1 target 2 ] ]",
        [(1, 2, 1)],
    ),
    "default-and-hexadecimal.graphml": (
        graphml(
            '<edge source="a" target="b"/><edge source="b" target="c" directed="true">'
            '<data key="w">0x1.8p+1</data></edge>',
            '<key id="w" for="edge" attr.name="Weight" attr.type="float">'
            "<default>4</default></key>",
        ),
        [("a", "b", 4), ("b", "c", 3)],
    ),
    "gephi.gexf": (
        '<gexf xmlns="http://www.gexf.net/1.3"><graph defaultedgetype="directed"><edges>'
        '<edge source="a" target="b" weight="2" type="undirected"/></edges></graph></gexf>',
        [("a", "b", 2)],
    ),
    "same-labels.net": ('*Vertices 3\n1 "x"\n2 "x"\n3 "y"\n*Edges\n1 2\n', [(1, 2, 1)]),
    "sections.net": (
        '% note\r\n*Network n\r\n*vertices 3\r\n1 "a b" 0.1 0.2\r\n\r\n2 O\'Neil\r\n3 "c"\r\n'
        "*Arcs\r\n1 2 2 c Red\r\n*Edges\r\n2 1 3\r\n*Edgeslist\r\n3 1 2\r\n",
        [("a b", "O'Neil", 5), ("a b", "c", 1), ("O'Neil", "c", 1)],
    ),
    "two-mode.net": ("*Vertices 3 1\n*Matrix\n0.5 2\n", [(1, 2, 0.5), (1, 3, 2)]),
    "isolated.graph": ("% note\n3 1\n3\n\n1\n\n", [(1, 3, 1)]),
    "blank-rows.graph": ("2 1 1\n\n2 7\n\n1 7\n", [(1, 2, 7)]),
    "node-weights.graph": ("2 1 111 2\n9 8 8 2 7\n9 8 8 1 7\n", [(1, 2, 7)]),
    "loose.mtx": (
        "%matrixmarket MATRIX coordinate integer Symmetric \r\n%\r\n\r\n2 2 1\r\n2 1 2.5 ",
        [(1, 2, 2.5)],
    ),
    "default-for-all.graphml": (
        graphml(
            '<edge source="a" target="b"/>',
            '<key id="w" for="all" attr.name="weight" attr.type="int"><default>5</default></key>',
        ),
        [("a", "b", 5)],
    ),
    "nested.graphml": (
        graphml('<node id="g"><graph><node id="a"/><edge source="a" target="b"/></graph></node>'),
        [("a", "b", 1)],
    ),
    "cytoscape.graphml": (
        graphml(
            '<edge source="a" target="b"><data key="SUID">78</data></edge>',
            '<key id="SUID" for="edge" attr.name="SUID" attr.type="long"/>',
        ),
        [("a", "b", 1)],
    ),
    "cytoscape.gml": (TWO_NODES + "edge [ root_index -1 source 1 target 2 ] ]", [("a", "b", 1)]),
    "gephi.gml": (
        "graph [ Creator Gephi node [ id n-1 ] node [ id 2b ] edge [ source n-1 target 2b ] ]",
        [("n-1", "2b", 1)],
    ),
    "mutual.gexf": (
        gexf('<edge source="a" target="b" type="mutual"/><edge source="b" target="c"/>'),
        [("a", "b", 2), ("b", "c", 1)],
    ),
    "periods.gexf": (
        gexf(
            '<edge source="a" target="b" weight="1"><attvalues>'
            '<attvalue for="w" value="2" end="1"/><attvalue for="w" value="9" start="1"/>'
            "</attvalues></edge>",
            '<attributes class="edge"><attribute id="w" title="Weight" type="float"/></attributes>',
        ),
        [("a", "b", 11)],
    ),
    "times-and-colours.gexf": (
        gexf(
            '<edge source="a" target="b" start="2020-01-01T00:00:00"><viz:color hex="#FF7700"/>'
            '<spells><spell start="1.0"/></spells><viz:thickness value="4"/></edge>'
        ),
        [("a", "b", 1)],
    ),
    "project.paj": (
        "*Partition p\n*Vertices 2\n1\n1\n*Network n\n*Vertices 2\n*Edges\n1 2 -2 [1-5]\n"
        "*Vector v\n*Vertices 2\n0.5\n1\n",
        [(1, 2, -2)],
    ),
    "relations.net": ('*Vertices 2\n*Arcs :1 "likes"\n1 2\n*Arcs\n2: 1 2 3\n', [(1, 2, 4)]),
    "chaco.graph": ("# note\n2 1\n2\n1\n", [(1, 2, 1)]),
    "weights.mgraph": ("2 1 010 2\n1 1 2\n1 1 1\n", [(1, 2, 1)]),
    "edges.col": ("c note\np edge 3 2\nn 1 5\ne 1 2\ne 2 3\n", [(1, 2, 1), (2, 3, 1)]),
    "dimacs.txt": ("c note\np sp 2 2\na 1 2 3\na 2 1 4\n", [(1, 2, 2)]),
    "both-ways.col": ("p edge 2 3\ne 1 2\ne 2 1\ne 1 1\n", [(1, 1, 2), (1, 2, 2)]),
    "repeated.sif": ("a pp b\na pp b c\na pd c\n", [("a", "b", 1), ("a", "c", 2)]),
    "positions.json": (
        '{"nodes": [{"id": "a"}, {"id": "b"}], "links": [{"source": 1, "target": 0}]}',
        [("a", "b", 1)],
    ),
    "graphology.json": (
        '{"nodes": [{"key": "a"}, {"key": "b"}],'
        ' "edges": [{"source": "a", "target": "b", "attributes": {"weight": 3}}]}',
        [("a", "b", 3)],
    ),
    "data.json": (
        '{"nodes": [{"data": {"id": "a"}}, {"id": "b"}],'
        ' "edges": [{"source": "a", "target": "b", "data": {"weight": 3}}]}',
        [("a", "b", 3)],
    ),
    "spaces.sif": ("1 pp 2 3\n4\n", [("1", "2", 1), ("1", "3", 1)]),
    "tabs.sif": ("a b\tbinds to\tc\t\n", [("a b", "c", 1)]),
    "d3.json": (
        '{"nodes": [{"name": "a"}, {"name": "b"}],'
        ' "links": [{"source": 0, "target": 1, "value": 3}]}',
        [(0, 1, 3)],
    ),
    "unsigned.mtx": (BANNER.replace("real", "unsigned-integer") + "2 2 1\n2 1 3\n", [(1, 2, 3)]),
    "rectangular.mtx": (BANNER + "1 2 2\n1 1 4\n1 2 5\n", [("L1", "R1", 4), ("L1", "R2", 5)]),
    "signed.mtx": (BANNER + "2 2 1\n1 2 -4\n", [(1, 2, -4)]),
    "directed.mtx": (BANNER + "2 2 2\n1 2 2\n2 1 3\n", [(1, 2, 5)]),
}


@pytest.mark.parametrize("name", CASES)
def test_files_as_their_programs_save_them(read, name):
    text, expected = CASES[name]
    assert edges(read(name, text)) == expected
    for line_end in "\r\n", "\r":
        windows = "\ufeff" + text.replace("\r\n", "\n").replace("\n", line_end)
        assert edges(read(name, windows)) == expected
    assert edges(read(name, text.encode("utf-16"), encoding="utf-16")) == expected


def test_node_link_json(read):
    G = nx.grid_2d_graph(2, 3)
    for edges_key in "edges", "links":
        text = json.dumps(nx.node_link_data(G, edges=edges_key))
        assert nx.utils.edges_equal(read("g.json", text).to_networkx().edges, G.edges)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("multigraph", [False, True])
def test_repeated_links_are_read_as_networkx_reads_them(read, directed, multigraph):
    rows = [(0, 1, 0, 1), (1, 0, 0, 2), (0, 1, 1, 4), (0, 1, 1, 8)]
    links = [dict(zip(("source", "target", "key", "weight"), row, strict=True)) for row in rows]
    data = {
        "directed": directed,
        "multigraph": multigraph,
        "nodes": [{"id": 0}, {"id": 1}],
        "edges": links,
    }
    expected = nx.node_link_graph(data, edges="edges").size("weight")
    assert edges(read("g.json", json.dumps(data))) == [(0, 1, expected)]


@pytest.mark.parametrize("suffix", ["gml", "graphml", "gexf"])
def test_the_attribute_bipartite_gives_the_sides(tmp_path, suffix):
    G = nx.davis_southern_women_graph()
    G.graph.clear()
    getattr(nx, f"write_{suffix}")(G, tmp_path / "g")
    assert read_graph(tmp_path / "g").sides.tolist() == [side for _, side in G.nodes("bipartite")]


def test_edges_among_arcs_are_marked_for_exports(tmp_path):
    texts = {
        "g.net": "*Vertices 3\n*Arcs\n1 2\n*Edges\n2 3\n",
        "g.gexf": gexf(
            '<edge source="1" target="2"/><edge source="2" target="3" type="undirected"/>'
        ),
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
        assert read_file(tmp_path / name, Options())[1].undirected.tolist() == [False, True]


@pytest.mark.parametrize(
    ("ids", "labels"), [("xy", "ab"), ([1, 0], "ba"), (["1", "0"], "ba")], ids=str
)
def test_a_table_goes_by_position_only_if_it_cannot_mean_ids(tmp_path, ids, labels):
    data = {"nodes": [{"id": node} for node in ids], "links": [{"source": 0, "target": 1}]}
    (tmp_path / "g.json").write_text(json.dumps(data))
    (tmp_path / "parts.csv").write_text("node,community\n0,a\n1,b\n")
    found = read_labels(tmp_path / "parts.csv", read_file(tmp_path / "g.json", Options())[1])
    assert found.known == dict(zip(ids, labels, strict=True))


def test_lengths_are_weights_only_by_name(read):
    assert edges(read("g.gr", "p sp 2 1\na 1 2 3\n", weight="length")) == [(1, 2, 3)]


@pytest.mark.parametrize("size", [(3, 2), (30, 3), (6, 5), (12, 12), (300, 20), (8, 40)])
@pytest.mark.parametrize("names", [("u{}", "i{}"), ("{}", "i{}"), ("u{}", "{}"), ("{}", "{}")])
@pytest.mark.parametrize("density", [0.4, 5])
def test_a_cross_table_is_read_or_its_advice_is_right(read, size, names, density):
    rng = np.random.default_rng(0)
    count = max(int(density * size[0] * size[1]), *size)
    ids = [rng.permutation(np.arange(count) % length) for length in size]
    users, items = (pd.Series(own).map(name.format) for own, name in zip(ids, names, strict=True))
    if names[0] == "{}":
        users = users.astype(int)
    table = pd.crosstab(users.rename("user"), items.rename("item"))
    options = {"bipartite": True} if size[0] == size[1] or names[0] == names[1] else {}
    try:
        G = read("g.csv", table.to_csv(), **options)
    except nx.NetworkXError as error:
        assert "format='matrix'" in str(error) and (density > 1 or size[1] < 4)  # noqa: PT017, PT018
        G = read("g.csv", table.to_csv(), format="matrix", **options)
    assert np.array_equal(G.to_scipy_sparse_array().toarray()[: size[0], size[0] :], table)


def test_the_blanks_and_totals_of_a_pivot_table(read):
    expected = [("ann", "tea", 1), ("ann", "oil", 2), ("bob", "jam", 3)]
    assert edges(read("g.csv", "user,tea,jam,oil\nann,1,,2\nbob,,3,\n")) == expected
    text = "user,tea,jam,oil,All\nann,1,0,2,3\nbob,0,3,0,3\nAll,1,3,2,6\n"
    assert edges(read("g.csv", text, format="matrix")) == expected


def test_a_cross_table_of_one_kind_of_node(read):
    text = "caller,b,c,d\na,1,0,0\nb,0,2,0\nc,0,0,3\n"
    with pytest.raises(nx.NetworkXError, match="bipartite=False"):
        read("g.csv", text)
    assert edges(read("g.csv", text, bipartite=False)) == [
        ("a", "b", 1),
        ("b", "c", 2),
        ("c", "d", 3),
    ]


def test_a_project_with_several_networks(read):
    text = "*Network a\n*Vertices 1\n*Network b\n*Vertices 3 1\n*Edges\n1 3\n"
    G = read("g.paj", text, network=2)
    assert (edges(G), G.sides.tolist()) == ([(1, 3, 1)], [False, True, True])
    assert len(read("g.paj", text, network=1)) == 1


@pytest.mark.parametrize("size", [4, 8, 250])
@pytest.mark.parametrize("form", ["bare", "header", "both", "no corner", "numbers", "blanks"])
def test_an_adjacency_matrix_as_text(read, size, form):
    matrix = nx.to_numpy_array(nx.wheel_graph(size), dtype=int) * 3
    names = [str(node) if form == "numbers" else f"n{node}" for node in range(size)]
    rows = [",".join(map(str, row)) for row in matrix]
    if form in ("both", "no corner", "numbers", "blanks"):
        rows = [f"{name},{row}" for name, row in zip(names, rows, strict=True)]
    if form == "blanks":
        rows = [row.replace(",0", ",") for row in rows]
    if form != "bare":
        rows.insert(0, "," * (form not in ("header", "no corner")) + ",".join(names))
    G = read("g.csv", "\n".join(rows))
    assert list(G) == (list(range(1, size + 1)) if form == "bare" else names)
    assert np.array_equal(G.to_scipy_sparse_array().toarray(), matrix)


def test_matrices_that_need_an_argument(read):
    arcs = "0 1 0 0\n0 0 2 0\n0 0 0 3\n0 0 0 0\n"
    with pytest.raises(nx.NetworkXError, match="format='matrix'"):
        read("g.txt", arcs)
    assert edges(read("g.txt", arcs, format="matrix")) == [(1, 2, 1), (2, 3, 2), (3, 4, 3)]
    assert len(read("g.txt", arcs, format="matrix", bipartite=True)) == 8
    G = read("g.csv", ",tea,jam,oil\nann,1,0,2\nbob,0,3,0\n", format="matrix")
    assert edges(G) == [("ann", "tea", 1), ("ann", "oil", 2), ("bob", "jam", 3)]
    assert edges(read("g.csv", ",b,a\na,5,0\nb,0,5\n")) == [("a", "b", 5)]


def test_the_pattern_of_a_signed_matrix(read):
    assert edges(read("g.mtx", BANNER + "2 2 1\n1 2 -4\n", weight=None)) == [(1, 2, 1)]


FAULTS = {
    "open.gml": ("graph [ node [ id 1 ]", "expected ']'"),
    "deep.gml": ("graph [ " + "a [ " * 5000, "not a valid GML"),
    "text.gml": (TWO_NODES + 'edge [ source 1 target 2 weight "x" ] ]', r"\('a', 'b'\).*'x'"),
    "unnamed.gml": (TWO_NODES + "edge [ source 1 target 2 calls 3 ] ]", "weight='calls'"),
    "cut.graphml": ("<graphml>\n<graph>", "line 2"),
    "hyper.graphml": (graphml('<hyperedge><endpoint node="a"/></hyperedge>'), "hyperedges"),
    "two.graphml": (graphml("</graph><graph>"), "one graph"),
    "loose-end.graphml": (graphml('<edge source="a"/>'), "'target' is missing"),
    "two.paj": ("*Network a\n*Vertices 1\n*Network b\n*Vertices 2\n", "network=2 for 'b'"),
    "short.col": ("p edge 3 3\ne 1 2\n", "declares 3 edges"),
    "range.gr": ("p sp 2 1\na 1 3 1\n", "line 2: '3'"),
    "half.sif": ("a pp b\na pp\n", "line 2"),
    "other.json": ('{"elements": []}', "node-link JSON.*'nodes'"),
    "stray.json": ('{"nodes": [{"id": "a"}], "links": [{"source": "a", "target": "b"}]}', "refer"),
    "renamed.csv": (",X1,X2,X3,X4\n1,0,1,0,0\n2,1,0,0,0\n3,0,0,0,1\n4,0,0,1,0\n", "not both a row"),
    "gap.csv": ("0,1,1,1,1\n" + "1,0,0,0,0\n" * 3 + "1,0,NA,0,0\n", "line 5: 'NA'"),
    "g.lgl": ("# a\nb 1\n", "not supported"),
    "g.xlsx": (b"PK\3\4", "not supported.*spreadsheet"),
    "g.gt": (b"\xe2\x9b\xbe gt", "not supported.*graph-tool"),
    "g.mat": (b"MATLAB 5.0\0", "not supported.*MATLAB"),
    "g.png": (b"\x89PNG", "not supported.*image"),
    "latin.net": (b'*Vertices 1\n1 "caf\xe9"\n', "line 2.*encoding='cp1252'"),
    "other.gexf": (graphml(""), "found <graphml>"),
    "range.net": ("*Vertices 2\n*Edges\n1 3\n", "line 3: '3'"),
    "comma.net": ("*Vertices 2\n*Edges\n1 2 0,5\n", "line 3.*'0,5'"),
    "short.net": ("*Vertices 2\n*Matrix\n0 1\n", "2 rows of 2"),
    "list.net": ("1 2\n", "Vertices"),
    "one-way.graph": ("3 1\n2\n3\n\n", "line 2: node 1 lists node 2"),
    "count.graph": ("2 5\n2\n1\n", "declares 5 edges"),
    "zero-based.graph": ("2 1\n1\n0\n", "line 3: '0'"),
    "comma.mtx": (BANNER + "2 2 1\n1 2 2,5\n", "line 3.*2,5"),
    "not_finite.mtx": (BANNER + "2 2 1\n1 2 1e999\n", r"\(1, 2\) has weight inf"),
    "wide.mtx": (BANNER.replace("general", "symmetric") + "2 3 1\n1 2 1\n", "square"),
    "range.mtx": (BANNER + "2 2 1\n1 3 1\n", "not a valid Matrix Market"),
    "dense.npz": (saved(np.savez, np.eye(2)), "save_npz"),
    "index.npz": (
        saved(np.savez, format="csr", shape=(2, 2), data=[1.0], indices=[9], indptr=[0, 1, 1]),
        "ind",
    ),
    # Small files that declare, or expand into, far more than they hold.
    "huge.net": ("*Vertices 2000000000\n", "limit is 10,000,000 nodes"),
    "huge.graph": ("2000000000 0\n", "declares 2,000,000,000 nodes"),
    "huge.mtx": (BANNER + "2000000000 2000000000 0\n", "limit is"),
    "entries.mtx": (BANNER + "9 9 2000000000\n", "declares 2,000,000,000 entries"),
    "array.mtx": ("%%MatrixMarket matrix array real general\n900000 900000\n1\n", "declares"),
    "huge.npz": (saved(sparse.save_npz, sparse.coo_array((2 * 10**9,) * 2)), "limit is"),
    "entities.graphml": ('<!DOCTYPE g [<!ENTITY a "aa">]>' + graphml("&a;"), "entities"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_faults_are_named(read, name):
    content, message = FAULTS[name]
    with pytest.raises(nx.NetworkXError, match=f"{name}: .*{message}"):
        read(name, content)


def test_expansion_is_limited(read):
    megabyte = b"1 2\n" * 250_000
    with pytest.raises(nx.NetworkXError, match="expands"):
        read("g.txt.gz", gzip.compress(megabyte) * 20)
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("format.npy", bytes(source.FREE_EXPANSION + 1))
    with pytest.raises(nx.NetworkXError, match="expands"):
        read("g.npz", stream.getvalue())


def test_declared_nodes_must_fit_in_memory(read, monkeypatch):
    assert len(read("g.net", "*Vertices 1000000\n*Edges\n1 2\n")) == 1_000_000
    monkeypatch.setattr(memory, "memory_limit", lambda: 5e8)
    with pytest.raises(nx.NetworkXError, match="GB of memory"):
        read("g.net", "*Vertices 9000000\n")


def test_nothing_is_unpickled(read, tmp_path):
    class LeavesMark:
        def __reduce__(self):
            return (tmp_path / "mark").touch, ()

    archive = saved(np.savez, format=np.array([LeavesMark()]))
    for name, content in ("g.npz", archive), ("g.gpickle", pickle.dumps(LeavesMark())):
        with pytest.raises(nx.NetworkXError):
            read(name, content)
    assert not (tmp_path / "mark").exists()
