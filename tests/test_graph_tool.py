"""Real graph-tool graphs, against the same graphs walked edge by edge into NetworkX."""

import gc
import pickle
import re
import warnings
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from matplotlib.figure import Figure
from networkx.algorithms.community.quality import NotAPartition

import nx_spectralcut
from nx_spectralcut import SpectralGraph, plot
from nx_spectralcut.adapters.inputs import node_attributes
from nx_spectralcut.api.description import describe_partition

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # graph-tool warns of each drawing library that it lacks.
    gt = pytest.importorskip("graph_tool.all")

# graph_draw does not close the file that it writes.
draws = pytest.mark.filterwarnings("ignore:unclosed file:ResourceWarning")

SIZE = 45
SHOWN = np.arange(SIZE) % 7 != 2


def untidy_graph(directed=False):
    """Three weighted blocks with parallel edges, loops, and removed and reused edge indices."""
    rng = np.random.default_rng(0)
    blocks = np.repeat([0, 15, 30], 120)[:, None]
    edges = np.vstack([rng.integers(15, size=(360, 2)) + blocks, rng.integers(SIZE, size=(15, 2))])
    g = gt.Graph(edges, directed=directed)
    for edge in list(g.edges())[::9]:
        g.remove_edge(edge)
    g.add_edge_list([(0, 44), (20, 20)])
    g.ep.weight = g.new_ep("double", vals=rng.uniform(0.5, 3, g.edge_index_range))
    return g


def filtered_in_place():
    g = untidy_graph()
    g.set_vertex_filter(g.new_vp("bool", vals=SHOWN))
    return g


def light_edges_hidden():
    g = untidy_graph()
    return gt.GraphView(g, efilt=g.ep.weight.a > 1)


def vertex_removed():
    g = untidy_graph()
    g.remove_vertex(3, fast=True)
    return g


GRAPHS = {
    "undirected": untidy_graph,
    "directed": lambda: untidy_graph(directed=True),
    "reversed": lambda: gt.GraphView(untidy_graph(directed=True), reversed=True),
    "viewed as undirected": lambda: gt.GraphView(untidy_graph(directed=True), directed=False),
    "vertex filter": lambda: gt.GraphView(untidy_graph(), vfilt=SHOWN),
    "edge filter": light_edges_hidden,
    "view of a view": lambda: gt.GraphView(light_edges_hidden(), vfilt=SHOWN),
    "filtered in place": filtered_in_place,
    "vertex removed": vertex_removed,
}


@pytest.fixture(params=GRAPHS)
def g(request):
    return GRAPHS[request.param]()


def walked(g, weight=None):
    G = nx.empty_graph(
        map(int, g.vertices()), nx.MultiDiGraph if g.is_directed() else nx.MultiGraph
    )
    weight = g.ep.weight if weight is None else weight
    G.add_weighted_edges_from((int(e.source()), int(e.target()), weight[e]) for e in g.edges())
    return G


def as_sets(g, parts):
    labels = range(parts.fa.max() + 1)
    return [{int(v) for v in g.vertices() if parts[v] == label} for label in labels]


def similarity(G, weight="weight"):
    matrix = nx.to_numpy_array(G, weight=weight)
    return matrix + matrix.T if G.is_directed() else matrix


@pytest.mark.parametrize("weight", ["weight", None])
def test_the_matrix_is_that_of_the_visible_edges(g, weight):
    snapshot, G = SpectralGraph(g, weight=weight), walked(g)
    assert list(snapshot) == list(G)
    np.testing.assert_allclose(snapshot.to_scipy_sparse_array().toarray(), similarity(G, weight))


def test_a_partition_is_a_property_map_that_scores_as_in_networkx(g):
    parts, G = nx.community.multiway_ncut(g, 3), walked(g)
    assert isinstance(parts, gt.VertexPropertyMap)
    assert parts.get_graph() is g
    sets = as_sets(g, parts)
    assert sorted(map(sorted, sets)) == sorted(map(sorted, nx.community.multiway_ncut(G, 3)))
    expected = pytest.approx(nx.community.mncut(G, sets))
    vertex_sets = [set(map(g.vertex, part)) for part in sets]
    for form in parts, parts.a, parts.fa, parts.copy("string"), sets, vertex_sets:
        assert nx.community.mncut(g, form) == expected
    assert nx.community.variation_of_information(parts, sets) == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("backend", [None, "spectralcut"])
def test_every_function_takes_a_view(backend):
    g = gt.GraphView(untidy_graph(), vfilt=SHOWN)
    G, community, options = walked(g), nx.community, {"backend": backend}
    blocks = g.new_vp("int", vals=g.get_vertices() // 15)
    expected = sorted(map(sorted, as_sets(g, blocks)))
    for parts in (
        community.spectral_rounding(g, 3, **options),
        community.spectral_communities(g, 3, **options),
        community.refine_partition(g, blocks, **options),
        community.select_k(g, 8, **options).partition,
    ):
        assert sorted(map(sorted, as_sets(g, parts))) == expected
        assert (parts.a[~SHOWN] == -1).all()
    bound = pytest.approx(community.mncut_lower_bound(G, 3))
    assert community.mncut_lower_bound(g, 3, **options) == bound
    assert community.certify_partition(g, blocks, **options).lower_bound == bound
    assert community.gap(g, blocks, **options) == pytest.approx(community.gap(G, expected))
    assert list(community.spectral_embedding(g, 3, **options).nodes) == list(G)


@draws
def test_graph_tool_models_and_draws_the_answer(tmp_path):
    g = gt.GraphView(untidy_graph(), vfilt=SHOWN)
    parts = nx.community.spectral_communities(g, 3)
    state = gt.BlockState(g, b=parts)
    assert state.get_nonempty_B() == 3
    assert state.entropy() < gt.BlockState(g).entropy()
    assert nx.community.mncut(g, state.get_blocks()) == nx.community.mncut(g, parts)
    gt.graph_draw(g, vertex_fill_color=parts, output=str(tmp_path / "parts.png"))
    assert (tmp_path / "parts.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("value_type", ["bool", "int16_t", "int64_t", "long double"])
def test_weights_of_any_numeric_type_by_map_or_by_name(value_type):
    g = untidy_graph()
    g.ep.count = count = g.ep.weight.copy(value_type)
    view = gt.GraphView(g, vfilt=SHOWN)
    for weight in count, "count":
        matrix = SpectralGraph(view, weight=weight).to_scipy_sparse_array()
        np.testing.assert_allclose(matrix.toarray(), similarity(walked(view, count)))


def test_a_graph_without_a_weight_property_is_unweighted():
    g = gt.Graph([(0, 1), (1, 2), (2, 3)], directed=False)
    assert nx.community.mncut(g, [0, 0, 1, 1]) == pytest.approx(2 / 3)
    assert sorted(nx.community.multiway_ncut(gt.Graph(3), 3)) == [0, 1, 2]


def test_bad_weights_are_explained():
    g, other = untidy_graph(), untidy_graph()
    for weight, message in [
        ("wieght", r"attribute 'wieght'; the edges have \['weight'\]"),
        (g.new_vp("double"), "must be an edge property map"),
        (len, "must be an edge property map"),
        (g.new_ep("string"), "of type 'string'"),
        (other.ep.weight, "belongs to another graph"),
    ]:
        with pytest.raises(nx.NetworkXError, match=message):
            SpectralGraph(g, weight=weight)
    g.ep.weight[g.edge(20, 20)] = -1
    with pytest.raises(nx.NetworkXError, match=r"edge \(20, 20\) has weight -1"):
        nx.community.multiway_ncut(gt.GraphView(g, vfilt=SHOWN), 2)


def test_labels_of_a_graph_serve_its_views_but_not_the_reverse():
    g = untidy_graph()
    view = gt.GraphView(g, vfilt=SHOWN)
    two_blocks = gt.GraphView(view, vfilt=view.get_vertices() >= 15)
    expected = nx.community.mncut(two_blocks, two_blocks.get_vertices() // 15)
    for owner in g, view:
        blocks = owner.new_vp("int", vals=owner.get_vertices() // 15)
        assert nx.community.mncut(two_blocks, blocks) == expected
    with pytest.raises(NotAPartition, match="node 2 is missing"):
        nx.community.mncut(g, blocks)


def test_bad_partitions_are_explained():
    g = gt.GraphView(gt.Graph([(0, 1), (1, 2), (2, 3)]), vfilt=np.arange(4) != 1)
    for parts, message in [
        ([{0, 1}, {2, 3}], "unknown node 1"),
        ([{0, -1}, {2}], "unknown node -1"),
        ([{0, 2**70}, {2}], "unknown node 1180"),
        ([{0, "2"}, {3}], "no node"),
        ([[0, 2], [2, 3]], "node 2 appears more than once"),
        ([{0}, {2}], "node 3 is missing"),
        (g.new_ep("int"), "vertices"),
    ]:
        with pytest.raises(NotAPartition, match=message):
            nx.community.mncut(g, parts)


def test_the_answer_for_an_inline_view_keeps_its_filter():
    parts = nx.community.multiway_ncut(gt.GraphView(untidy_graph(), vfilt=SHOWN), 3)
    gc.collect()
    assert len(parts.fa) == SHOWN.sum()


def test_a_snapshot_pickles_and_outlasts_edits():
    g = untidy_graph()
    snapshot = SpectralGraph(gt.GraphView(g, vfilt=SHOWN), weight=g.ep.weight)
    expected = nx_spectralcut.multiway_ncut(snapshot, 3).a.tolist()
    restored = pickle.loads(pickle.dumps(snapshot))
    assert nx_spectralcut.multiway_ncut(restored, 3).a.tolist() == expected

    snapshot = SpectralGraph(g)
    expected = nx_spectralcut.multiway_ncut(snapshot, 3).a.tolist()
    g.add_vertex()
    assert nx_spectralcut.multiway_ncut(snapshot, 3).a.tolist() == [*expected, -1]
    g.remove_vertex([0, 1])
    with pytest.raises(nx.NetworkXError, match="vertices were removed"):
        nx_spectralcut.multiway_ncut(snapshot, 3)


def test_networkx_functions_take_a_snapshot_of_a_view():
    g = gt.GraphView(untidy_graph(), vfilt=SHOWN)
    snapshot, G = SpectralGraph(g), walked(g)
    for function, args in (nx.conductance, [range(15)]), (nx.algebraic_connectivity, []):
        expected = function(G, *args, weight="weight")
        assert function(snapshot, *args, weight="weight") == pytest.approx(expected)


def test_a_view_is_described_and_drawn_in_its_own_terms():
    g = gt.lattice([6])
    view = gt.GraphView(g, vfilt=g.get_vertices() > 1)
    parts = g.new_vp("int", vals=[1, 1, 5, 5, 9, 9])
    assert describe_partition(view, parts).nodes.community.to_dict() == {2: 5, 3: 5, 4: 9, 5: 9}
    pos = g.new_vp("vector<double>", vals=[(vertex, 0) for vertex in range(6)])
    names = g.new_vp("string", vals="abcdef")
    ax = plot.communities(view, parts, Figure().add_subplot(), pos=pos, labels=names)
    written = {text.get_text(): round(text.get_position()[0]) for text in ax.texts}
    assert written == {"c": 2, "d": 3, "e": 4, "f": 5}


@draws
def test_the_manuals_examples_run(tmp_path, monkeypatch):
    page = (Path(__file__).parents[1] / "docs" / "graph-tool.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert (tmp_path / "parts.png").exists()
    assert names["cuts"][2] == pytest.approx(2 * 10 / names["g"].num_edges())


def test_attributes_sides_and_names():
    rows = list(nx.davis_southern_women_graph().edges)
    g, other = (gt.Graph(order, hashed=True, directed=False) for order in (rows, rows[::-1]))
    women = {woman for woman, _ in rows}
    for own in g, other:
        own.vp["name"] = own.vp["ids"]
    g.vp["bipartite"] = g.new_vp("int", vals=[name not in women for name in g.vp["name"]])
    assert SpectralGraph(g).sides.tolist() == g.vp["bipartite"].a.tolist()
    view = gt.GraphView(g, vfilt=g.get_vertices() % 2 == 0)
    assert node_attributes(view, ["name"]) == {"name": list(g.vp["name"])[::2]}
    parts = nx_spectralcut.multiway_ncut(g, 3)
    assert nx_spectralcut.mncut(other, parts) == pytest.approx(nx_spectralcut.mncut(g, parts))
    by_name = dict(zip(g.vp["name"], parts.a.tolist(), strict=True))
    theirs = other.new_vp("int", vals=[by_name[name] for name in other.vp["name"]])
    assert nx_spectralcut.compare_partitions(parts, theirs).adjusted_rand == 1
