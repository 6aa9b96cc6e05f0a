"""Every format other than edge lists, and the limits on what a small file can ask for."""

import gzip
import io
import pickle
import zipfile

import networkx as nx
import numpy as np
import pytest
from scipy import io as scipy_io
from scipy import sparse

from nx_spectralcut import read_graph
from nx_spectralcut.adapters.files import source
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
    "directed.mtx": (BANNER + "2 2 2\n1 2 2\n2 1 3\n", [(1, 2, 5)]),
}


@pytest.mark.parametrize("name", CASES)
def test_files_as_their_programs_save_them(read, name):
    text, expected = CASES[name]
    assert edges(read(name, text)) == expected
    assert edges(read(name, "\ufeff" + text)) == expected


def test_the_pattern_of_a_signed_matrix(read):
    assert edges(read("g.mtx", BANNER + "2 2 1\n1 2 -4\n", weight=None)) == [(1, 2, 1)]


FAULTS = {
    "open.gml": ("graph [ node [ id 1 ]", "expected ']'"),
    "deep.gml": ("graph [ " + "a [ " * 5000, "not a valid GML"),
    "text.gml": (TWO_NODES + 'edge [ source 1 target 2 weight "x" ] ]', r"\('a', 'b'\).*'x'"),
    "unnamed.gml": (TWO_NODES + "edge [ source 1 target 2 calls 3 ] ]", "weight='calls'"),
    "cut.graphml": ("<graphml>\n<graph>", "line 2"),
    "nested.graphml": (graphml('<node id="a"><graph><node id="b"/></graph></node>'), "nested"),
    "ids.graphml": (graphml('<edge id="0" source="a" target="b"/>' * 2), "repeats"),
    "loose-end.graphml": (graphml('<edge source="a"/>'), "no target"),
    "other.gexf": (graphml(""), "found <graphml>"),
    "range.net": ("*Vertices 2\n*Edges\n1 3\n", "line 3: '3'"),
    "comma.net": ("*Vertices 2\n*Edges\n1 2 0,5\n", "line 3.*'0,5'"),
    "short.net": ("*Vertices 2\n*Matrix\n0 1\n", "last 1 rows"),
    "list.net": ("1 2\n", "Vertices"),
    "one-way.graph": ("3 1\n2\n3\n\n", "line 2: node 1 lists node 2"),
    "count.graph": ("2 5\n2\n1\n", "declares 5 edges"),
    "zero-based.graph": ("2 1\n1\n0\n", "line 3: '0'"),
    "comma.mtx": (BANNER + "2 2 1\n1 2 2,5\n", "line 3.*2,5"),
    "not_finite.mtx": (BANNER + "2 2 1\n1 2 nan\n", r"\(1, 2\) has weight nan"),
    "wide.mtx": (BANNER + "2 3 1\n1 2 1\n", "square"),
    "range.mtx": (BANNER + "2 2 1\n1 3 1\n", "not a valid Matrix Market"),
    "dense.npz": (saved(np.savez, np.eye(2)), "save_npz"),
    "index.npz": (
        saved(np.savez, format="csr", shape=(2, 2), data=[1.0], indices=[9], indptr=[0, 1, 1]),
        "out of range",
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
