"""What earlier versions wrote for stored/edges.csv still opens. Never write those files again."""

import json
import pickle
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import nx_spectralcut as sc
from nx_spectralcut.cli import main

STORED = Path(__file__).parent / "stored"
PARTS = [{"=1+1", "007", "NA", "Zoë", "a,b"}, set("vwxy")]
MNCUT = 0.5 / 40.5 + 0.5 / 24.5


@pytest.mark.parametrize("graph", ["edges.csv", "parts.graphml", "parts.gexf"])
def test_the_table_scores_on_the_input_and_on_each_export(graph, capsys):
    assert main(["score", str(STORED / graph), str(STORED / "parts.csv"), "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["sizes"], facts["edges"], facts["mncut"]) == ([5, 4], 17, pytest.approx(MNCUT))


@pytest.mark.parametrize("export", ["parts.graphml", "parts.gexf"])
def test_an_export_keeps_its_communities_through_another(export, tmp_path):
    again = tmp_path / "again.graphml"
    assert main(["partition", str(STORED / export), "-k", "1", "-q", "-o", str(again)]) == 0
    nodes = nx.read_graphml(again).nodes(data=True)
    earlier = {data.get("label", node): data["input_community"] for node, data in nodes}
    assert earlier == {node: label for label, part in enumerate(PARTS) for node in part}


@pytest.mark.skipif(np.__version__ < "2", reason="NumPy 2 pickled its arrays")
def test_a_pickled_snapshot():
    snapshot = pickle.loads((STORED / "snapshot.pickle").read_bytes())
    assert sc.spectral_communities(snapshot) == sc.multiway_ncut(snapshot, 2) == PARTS
    assert 0 < sc.mncut_lower_bound(snapshot, 2) < sc.mncut(snapshot, PARTS) == pytest.approx(MNCUT)


@pytest.mark.skipif(np.__version__ < "2", reason="NumPy 2 pickled its arrays")
@pytest.mark.parametrize(
    ("kind", "library", "answer"),
    [
        ("networkx", "networkx", "list"),
        ("matrix", "scipy", "ndarray"),
        ("pandas", "pandas", "Series"),
        ("anndata", "pandas", "Series"),
        ("igraph", "igraph", "VertexClustering"),
        ("graph_tool", "graph_tool", "VertexPropertyMap"),
    ],
)
def test_a_snapshot_of_each_kind_with_its_eigenvectors(kind, library, answer):
    pytest.importorskip(library)
    snapshot = pickle.loads((STORED / "40a14ea" / f"{kind}.pickle").read_bytes())
    parts = sc.multiway_ncut(snapshot, 2)
    assert (type(parts).__name__, snapshot.shares, len(snapshot)) == (answer, None, 9)
    assert 0 < sc.mncut_lower_bound(snapshot, 2) < sc.mncut(snapshot, parts) == pytest.approx(MNCUT)
