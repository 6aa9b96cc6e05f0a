"""Damaged files give a graph or a NetworkXError, and PyArrow splits rows as csv does.

FUZZ_EXAMPLES sets the length of the run.
"""

import os
from contextlib import suppress
from unittest import mock

import networkx as nx
import pytest

from nx_spectralcut import read_graph
from nx_spectralcut.adapters.files import fields
from nx_spectralcut.adapters.files.contents import Contents, Options
from nx_spectralcut.adapters.files.layout import find_layout
from nx_spectralcut.adapters.files.partition_tables import partition_csv, read_labels
from nx_spectralcut.adapters.files.tables import Table

hypothesis = pytest.importorskip("hypothesis")
st = hypothesis.strategies
seeded = hypothesis.settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", 60)),
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)

SAMPLES = {
    "header.csv": "Source,Target,Type,Weight\na,b,x,2\nb,c,y,3\n",
    "snap.txt": "# FromNodeId\tToNodeId\n1\t2\n2\t3\n",
    "konect.txt": "% bip weighted\n1 2 3 4\n2 2 1 5\n",
    "dictionaries.txt": "a b {'weight': 2}\nb c {}\n",
    "g.net": '*Vertices 2\n1 "a" 0 1\n2 "b"\n*Arcs\n1 2 3 c Red\n*Edgeslist\n1 2\n'
    "*Matrix\n0 1\n1 0",
    "g.paj": "*Network n\n*Vertices 2\n*Arcs :1\n1: 1 2\n*Partition p\n*Vertices 2\n1\n2\n",
    "g.sif": "a pp b c\nd\n",
    "g.gr": "c note\np sp 2 1\na 1 2 3\n",
    "g.json": '{"nodes": [{"id": 1}, {"id": 2}],'
    ' "links": [{"source": 1, "target": 2, "value": 1}]}',
    "matrix.csv": ",a,b,c\na,0,1,2\nb,1,0,0\nc,2,0,0\n",
    "g.graph": "3 2 11\n1 2 5\n1 1 5 3 2\n1 2 2\n",
    "g.mtx": "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 1.5\n3 2 2\n",
    "array.mtx": "%%MatrixMarket matrix array real symmetric\n2 2\n0\n1\n0\n",
    "g.gml": 'graph [ node [ id 1 label "a" ] node [ id 2 ] edge [ source 1 target 2 value 2 ] ]',
    "g.graphml": '<graphml><key id="w" attr.name="weight" attr.type="int"/><graph><node id="a"/>'
    '<edge source="a" target="b"><data key="w">2</data></edge></graph></graphml>',
    "g.gexf": '<gexf><graph><nodes><node id="a"/></nodes><edges>'
    '<edge source="a" target="b" weight="2"/></edges></graph></gexf>',
}
PIECES = st.sampled_from(
    [*'\n\r\t ,;|"#%*-.019e[]{}\0\x0c\xa0²٣', "", "nan", "1e999", "9" * 30, "*Edges", "weight"]
)
EDITS = st.lists(st.tuples(st.integers(0, 999), st.integers(0, 5), PIECES), max_size=4)


def damaged(text, edits):
    for position, length, piece in edits:
        position %= len(text) + 1
        text = text[:position] + piece + text[position + length :]
    return text.encode()


@pytest.mark.filterwarnings("ignore:.*read as two nodes")
@pytest.mark.parametrize("name", SAMPLES)
@seeded
@hypothesis.given(edits=EDITS, weight=st.sampled_from(["weight", None]))
def test_a_damaged_graph_file(tmp_path, name, edits, weight):
    (tmp_path / name).write_bytes(damaged(SAMPLES[name], edits))
    try:
        G = read_graph(tmp_path / name, weight=weight)
    except nx.NetworkXError:
        assert edits
    else:
        matrix = G.to_scipy_sparse_array()
        assert len(set(G)) == len(G)
        assert (matrix != matrix.T).nnz == 0
        assert (matrix.data != 0).all()


@pytest.mark.filterwarnings("ignore:.*read as two parts")
@seeded
@hypothesis.given(
    text=st.sampled_from(["node,community\n1,0\n2,1\n", "1 a\n2 b", "0\n1"]), edits=EDITS
)
def test_a_damaged_partition_file(tmp_path, text, edits):
    (tmp_path / "parts").write_bytes(damaged(text, edits))
    with suppress(nx.NetworkXError):
        assert set(
            read_labels(
                tmp_path / "parts", Contents(range(1, 3), [], [], [], is_numbered=True)
            ).known
        ) <= {1, 2}


@seeded
@hypothesis.given(st.lists(st.text("=+-@'\" ,;|#%\t\r\n1aé", max_size=4), min_size=1, unique=True))
def test_any_names_come_back_from_a_partition_file(tmp_path, names):
    contents = Contents(names, [], [], [])
    (tmp_path / "parts").write_bytes(partition_csv(contents, range(len(names))).encode())
    known, unknown = read_labels(tmp_path / "parts", contents)
    assert (known, unknown) == ({name: str(label) for label, name in enumerate(names)}, [])


REGULAR = [
    "# a comment\r\n1\t2\r\n2\t3\r\n10\t0\r\n",
    "1 2 0.5 \n2 3 1e3 \n3 1 2 \n",
    "007 7\n7 0x7\n-0 0\n",
    "9000000 1\n1 2\n",
    'Título\nweight;target;note;source\n1;"Lee; A";x;NA\n2;NA;"y";Zoë\n',
]


def both_ways(data):
    pytest.importorskip("pyarrow")
    table = Table(data)
    layout = find_layout(table, Options())

    def split(threshold):
        with mock.patch.object(fields, "ARROW_BYTES", threshold):
            edges = fields.split_fields(table, layout)
        return (
            edges.nodes,
            edges.sources.tolist(),
            edges.targets.tolist(),
            str(edges.weights.tolist()),
        )

    try:
        with mock.patch.object(table, "rows", side_effect=NotImplementedError):
            quick = split(0)
    except NotImplementedError:
        quick = None
    return quick, lambda: split(len(data) + 1)


@pytest.mark.parametrize("text", REGULAR)
def test_regular_rows_are_read_in_bulk(text):
    quick, by_row = both_ways(text.encode())
    assert quick == by_row()


@pytest.mark.parametrize("text", REGULAR)
@seeded
@hypothesis.given(edits=EDITS)
def test_bulk_reading_agrees_or_declines(text, edits):
    try:
        quick, by_row = both_ways(damaged(text, edits))
    except nx.NetworkXError:
        return
    assert quick is None or quick == by_row()


@pytest.mark.parametrize("node", ["{}", "user{}"])
def test_a_list_of_many_blocks(tmp_path, node):
    rows = [(node.format(row % 997), node.format(row // 31)) for row in range(150_000)]
    data = "".join(f"{source}\t{target}\n" for source, target in rows).encode()
    assert len(data) > fields.ARROW_BYTES
    quick, by_row = both_ways(data)
    assert quick == by_row()
    (tmp_path / "edges").write_bytes(data + b"1\t2\t3\n")
    with pytest.raises(nx.NetworkXError, match="line 150001"):
        read_graph(tmp_path / "edges")
