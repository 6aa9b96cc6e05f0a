"""What the plots draw, read back from matplotlib's artists."""

import io
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import sparse
from scipy.spatial.distance import cdist, pdist

import nx_spectralcut as spectralcut
from nx_spectralcut import plot
from nx_spectralcut.api.description import describe_partition
from nx_spectralcut.plot.meshes import mesh_points


@pytest.fixture
def ax():
    """Axes that must render, with no warning, once the test has drawn on them."""
    figure = Figure(layout="constrained")
    yield figure.add_subplot()
    figure.savefig(io.BytesIO(), format="raw", dpi=40)


def path(count):
    return sparse.diags([1.0, 1.0], [-1, 1], shape=(count, count), format="csr")


def texts(artist):
    return [text.get_text() for text in artist.texts]


@pytest.mark.parametrize("size", [1, 6, 150])
def test_each_node_has_its_own_place_in_its_parts_disc(ax, size):
    G = nx.planted_partition_graph(4, size, 0.5, 0.01, seed=0)
    assert plot.communities(G, G.graph["partition"], ax) is ax
    discs, *_, nodes = ax.collections
    points = np.asarray(nodes.get_offsets())
    labels = cdist(points, discs.get_offsets()).argmin(axis=1)
    assert np.bincount(labels).tolist() == [size] * 4
    assert pdist(points).min() > 1.4  # The largest node's diameter.
    assert (nodes.get_facecolor()[:, :3] == discs.get_facecolor()[labels, :3]).all()
    assert len(np.unique(nodes.get_facecolor(), axis=0)) == 4


def test_edges_join_their_own_nodes_and_negative_ones_are_dashed(ax):
    G = nx.karate_club_graph()
    G[0][31]["weight"] = G[0][1]["weight"] = -2
    pos = nx.circular_layout(G)
    plot.communities(G, dict(G.nodes(data="club")), ax, pos=pos, legend=True)
    negative, across, inside = (
        {tuple(cdist(curve[[0, -1]], list(pos.values())).argmin(axis=1)) for curve in curves}
        for curves in (kind.get_segments() for kind in ax.collections[:3])
    )
    assert negative == {(0, 1), (0, 31)}
    assert negative | across | inside == set(G.edges)
    assert all(G.nodes[u]["club"] == G.nodes[v]["club"] for u, v in inside)
    assert [kind.get_linestyle()[0][1] is None for kind in ax.collections[:3]] == [0, 1, 1]
    assert texts(ax.get_legend())[-1] == "negative edge"


def test_stray_parts_stand_apart_in_grey_below_the_rest(ax):
    strays = [nx.path_graph(size) for size in [1, 2, 5] * 60]
    G = nx.disjoint_union_all([nx.barbell_graph(40, 0), nx.path_graph(40), *strays])
    parts = [range(40), range(40, 80), *list(nx.connected_components(G))[1:]]
    plot.communities(G, parts, ax, legend=True)
    nodes = ax.collections[-1]
    points, is_grey = np.asarray(nodes.get_offsets()), np.ptp(nodes.get_facecolor()[:, :3], 1) < 0.1
    assert is_grey.sum() == 480
    assert points[is_grey, 1].max() < points[~is_grey, 1].min()
    assert pdist(points).min() > 0.7
    assert texts(ax.get_legend()) == ["0: 39 (40)", "1: 40 (40)", "2: 81 (40)", "180 more (480)"]


@pytest.mark.parametrize(
    "form", [dict, lambda pos: list(pos.values()), lambda pos: pd.DataFrame(pos).T[::-1]]
)
def test_positions_in_every_form(ax, form):
    pos = {"a": (0, 0), "b": (5, 1), "c": (9, -3)}
    plot.communities(nx.path_graph("abc"), [0, 0, 1], ax, pos=form(pos))
    assert set(map(tuple, ax.collections[-1].get_offsets())) == set(pos.values())
    assert {text.get_text(): text.get_position()[1] for text in ax.texts} == pytest.approx(
        {node: y for node, (_, y) in pos.items()}, abs=0.5
    )


@pytest.mark.parametrize(
    ("labels", "names", "entries"),
    [
        ({"c": "_$x$"}, {"_$x$"}, ["_p (2)", "q: _$x$ (1)"]),
        (pd.Series({"c": "z", "b": "y"}), {"y", "z"}, ["_p: y (2)", "q: z (1)"]),
        (["x", "y", "z"], {"x", "y", "z"}, ["_p: y (2)", "q: z (1)"]),
        (False, set(), ["_p (2)", "q (1)"]),
    ],
)
def test_labels_name_the_nodes_and_the_legend(ax, labels, names, entries):
    plot.communities(nx.path_graph("abc"), ["_p", "_p", "q"], ax, labels=labels, legend=True)
    assert set(texts(ax)) == names
    assert texts(ax.get_legend()) == entries
    assert not any(text.get_parse_math() for text in ax.get_legend().texts)


def test_no_name_covers_another_or_leaves_the_figure(ax):
    G = nx.les_miserables_graph()
    plot.communities(G, nx.community.louvain_communities(G, seed=0), ax, legend=True)
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts]
    assert len(boxes) >= 10
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
    assert all(0 <= box.x0 < box.x1 <= ax.get_legend().get_window_extent().x0 for box in boxes)


@pytest.mark.parametrize("colors", [["red", "blue"], {"q": "blue", "p": "red"}])
def test_colours_by_turn_or_by_label(ax, colors):
    G, parts = nx.path_graph(3), ["p", "q", "q"]
    plot.communities(G, parts, ax, colors=colors)
    plot.embedding(spectralcut.spectral_embedding(G, 3), parts, ax, colors=colors)
    for nodes in ax.collections[-2:]:
        assert sorted(nodes.get_facecolor()[:, :3].tolist()) == [[0, 0, 1], [0, 0, 1], [1, 0, 0]]
    assert plot.adjacency(G, parts, ax, colors=colors).patches[0].get_edgecolor() == (0, 0, 1, 1)


def test_names_stay_text(ax):
    names = [r"$\frac{$", "a\nb", "x" * 99]
    plot.communities(nx.path_graph(names), [{name} for name in names], ax)
    assert {text.get_text() for text in ax.texts} == {r"$\frac{$", "a b", "x" * 23 + "…"}
    assert not any(text.get_parse_math() for text in ax.texts)


def test_25000_nodes_are_drawn_one_by_one(ax):
    plot.communities(path(25_000), np.arange(25_000) // 50, ax)
    assert len(np.unique(ax.collections[-1].get_offsets(), axis=0)) == 25_000


def test_a_larger_graph_is_drawn_as_the_parts_of_its_table(ax):
    G, parts = path(25_001), np.repeat([7, 3, 5], [1000, 20_000, 4001])
    plot.communities(G, parts, ax)
    table = describe_partition(G, parts).communities
    assert texts(ax) == [
        f"{label}: {row.leading_members[0]}\n{row['size']:,} nodes"
        for label, row in table.iterrows()
    ]
    links, discs = ax.collections
    assert (len(links.get_segments()), len(discs.get_offsets())) == (2, 3)


def test_given_positions_are_drawn_at_any_size(ax):
    pos = np.random.default_rng(0).random((25_001, 2))
    plot.communities(sparse.eye(25_001), pos[:, 0] > 0.5, ax, pos=pos)
    assert len(ax.collections[-1].get_offsets()) == 25_001


def test_parts_that_are_left_out_are_counted(ax):
    plot.communities(path(30_000), np.arange(30_000) // 300, ax)
    shown = len(ax.texts)
    assert shown == len(ax.collections[-1].get_offsets()) > 10
    assert ax.get_title().startswith(f"The {shown} largest of 100 parts ({shown}% of nodes)")


@pytest.mark.parametrize("inches", [(12, 1), (1, 12)])
def test_discs_stay_apart_on_axes_of_any_shape(inches):
    ax = Figure(inches).subfigures(1, 1).add_subplot()
    plot.communities(nx.ring_of_cliques(30, 4), np.arange(120) // 4, ax)
    assert pdist(ax.collections[0].get_offsets()).min() > 4


def test_a_graph_of_nothing_but_strays(ax):
    plot.communities(nx.empty_graph(300), np.arange(300), ax, legend=True)
    assert pdist(ax.collections[-1].get_offsets()).min() > 1.4
    assert texts(ax.get_legend()) == ["300 more (300)"]


@pytest.mark.parametrize("count", [0, 1, 5, 2000])
def test_graphs_without_edges(ax, count):
    G = nx.empty_graph(count)
    plot.communities(G, [set(G)], ax)
    assert bool(ax.collections) == bool(count)
    with pytest.raises(nx.NetworkXError, match="no edges"):
        plot.adjacency(G, [set(G)], ax)


def test_adjacency_is_the_reordered_matrix(ax):
    G = nx.les_miserables_graph()
    parts = nx.community.louvain_communities(G, seed=0)
    order = [
        node
        for part in parts
        for node in sorted(filter(part.__contains__, G), key=lambda v: -G.degree(v, "weight"))
    ]
    drawn = plot.adjacency(G, parts, ax).images[0].get_array()
    expected = nx.to_numpy_array(G, order)
    np.testing.assert_allclose(drawn.sum(axis=1), expected.sum(axis=1))
    for outline, part in zip(sorted(ax.patches, key=lambda p: p.get_x()), parts, strict=True):
        block = slice(outline.get_x(), outline.get_x() + outline.get_width())
        assert drawn[block, block].sum() == 2 * G.subgraph(part).size("weight")


def test_negative_weights_are_red_in_the_matrix(ax):
    grey, red = plot.adjacency(np.array([[1, -2], [-2, 0]]), [0, 1], ax).images
    assert (grey.to_rgba(grey.get_array())[..., 3] > 0).tolist() == [[1, 0], [0, 0]]
    assert (red.to_rgba(red.get_array())[..., 3] > 0).tolist() == [[0, 1], [1, 0]]


def test_a_large_adjacency_matrix_is_averaged(ax):
    drawn = plot.adjacency(path(3000), np.arange(3000) % 2, ax).images[0].get_array()
    assert drawn[:150, :150].sum() == 0
    assert drawn.mean() == pytest.approx(2 * 2999 / 3000**2)


@pytest.mark.parametrize("G", [nx.les_miserables_graph(), nx.caveman_graph(3, 5)])
def test_criteria_mark_each_choice(ax, G):
    selection = spectralcut.select_k(G, 7, criterion=lambda cut, gap: gap - cut)
    plot.criteria(selection, ax)
    names = [label.get_text() for label in ax.get_yticklabels()]
    assert names == list(selection.criteria)
    marked = [line.get_xdata()[0] for line in ax.lines if line.get_marker() == "o"]
    assert marked == list(map(selection.best_k, names))


def test_criteria_show_each_rows_scale(ax):
    selection = spectralcut.select_k(nx.les_miserables_graph(), 7)
    ticks = plot.criteria(selection, ax).get_yticklabels(minor=True)
    for row, values in enumerate(selection.criteria.values()):
        ends = sorted(ticks[2 * row : 2 * row + 2], key=lambda tick: tick.get_position()[1])
        assert [round(tick.get_position()[1]) for tick in ends] == [-row, -row]
        shown = [float(tick.get_text()) for tick in ends]
        assert shown == pytest.approx([values.min(), values.max()], rel=0.01)


def test_spectrum_shows_the_eigenvalues(ax):
    G = nx.ring_of_cliques(5, 6)
    values, widest = plot.spectrum(spectralcut.spectral_embedding(G, 9), ax).lines
    expected = nx.normalized_laplacian_spectrum(G)[:9]
    np.testing.assert_allclose(values.get_ydata(), expected, atol=1e-8)
    assert list(widest.get_xdata()) == [5, 6]


def test_a_sampled_embedding_keeps_small_parts(ax):
    vectors = np.random.default_rng(0).random((100_000, 3))
    vectors[:10] += 5
    embedding = spectralcut.Embedding(np.zeros(3), vectors, range(len(vectors)))
    points = plot.embedding(embedding, vectors[:, 0] > 2, ax).collections[0].get_offsets()
    assert len(points) < 21_000
    assert sorted(points[points[:, 0] > 2].tolist()) == sorted(vectors[:10, 1:].tolist())


def test_reweighting_shows_eigenvalues_and_cuts(ax):
    steps = []
    spectralcut.spectral_rounding(nx.les_miserables_graph(), 4, callback=steps.append)
    plot.reweighting(steps, ax)
    assert list(ax.lines[-1].get_ydata()) == [step.eigenvalues[-1] for step in steps]
    assert list(ax.figure.axes[1].lines[0].get_ydata()) == [step.mncut for step in steps]


@pytest.mark.parametrize("shape", [(6, 8), (6, 8, 3)])
def test_segments_are_tinted_and_outlined(ax, shape):
    labels = np.tile(np.arange(8) >= 5, 6)
    picture = plot.segments(np.zeros(shape, np.uint8), labels, ax).images[0].get_array()
    assert np.flatnonzero((picture == 1).all(axis=(0, 2))).tolist() == [5]
    assert (picture[0, 0] != picture[0, 7]).any()


def test_bad_input_is_named(ax):
    G = nx.path_graph(4)
    for draw, arguments, message in [
        (plot.communities, (G, [{0, 1, 2}]), "node 3 is missing"),
        (plot.criteria, (G,), "result of select_k"),
        (plot.spectrum, (G,), "result of spectral_embedding"),
        (plot.embedding, (spectralcut.spectral_embedding(G, 2),), "there are 2 vectors"),
        (plot.reweighting, ([],), "no steps"),
        (plot.segments, (np.eye(3), [0, 1]), "2 labels for 9"),
    ]:
        with pytest.raises(nx.NetworkXError, match=message):
            draw(*arguments, ax=ax)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pos": {0: (0, 0)}}, "no position for node 1"),
        ({"pos": np.zeros((2, 3))}, r"not be of shape \(2, 3\)"),
        ({"pos": [(0, 0), (np.nan, 1)]}, "node 1 is not finite"),
        ({"pos": "spring"}, "two numbers"),
        ({"labels": ["a"]}, "a list of all 2"),
        ({"colors": ["red", "nocolour"]}, "nocolour"),
        ({"names": {5: "x"}}, "names has 5, which labels no part"),
        ({"names": ["x"]}, "must be a dict"),
        ({"colors": {"0": "red"}}, "'0', which labels no part"),
    ],
)
def test_bad_options_are_named(ax, options, message):
    with pytest.raises(nx.NetworkXError, match=message):
        plot.communities(nx.path_graph(2), [0, 1], ax, **options)


def test_missing_matplotlib_names_the_extra():
    code = (
        "import sys; sys.modules['matplotlib'] = None; import networkx as nx;"
        "from nx_spectralcut import plot; plot.communities(nx.path_graph(2), [{0, 1}])"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install 'nx-spectralcut[plot]'" in run.stderr


def test_a_new_figure_by_default():
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    ax = plot.communities(nx.path_graph(2), [{0, 1}])
    assert ax.figure is pyplot.gcf()
    pyplot.close(ax.figure)


def test_names_of_parts_replace_their_leading_members(ax):
    plot.communities(nx.path_graph("abc"), ["p", "p", "q"], ax, names={"q": "$x"}, legend=True)
    assert texts(ax.get_legend()) == ["p: b (2)", "q: $x (1)"]


def test_names_stand_on_the_chosen_levels_bars(ax):
    G = nx.disjoint_union(nx.complete_graph(10), nx.complete_graph(30))
    found = spectralcut.community_hierarchy(G)
    plot.hierarchy(found, ax, names={1: "y" * 99, "0": "large"})
    assert [text.get_position() for text in ax.texts] == [(15, found.chosen), (35, found.chosen)]
    assert texts(ax)[0] == "large"
    assert 4 < len(texts(ax)[1]) < 25


@pytest.mark.parametrize("strays", [0, 3])
def test_a_mesh_is_drawn_in_its_own_shape(ax, strays):
    G = nx.grid_2d_graph(24, 10)
    G.add_nodes_from(range(strays))
    plot.communities(G, np.arange(len(G)) // 60, ax)
    *edges, nodes = ax.collections
    lines = np.concatenate([kind.get_segments() for kind in edges])
    lengths = np.linalg.norm(lines[:, 0] - lines[:, 1], axis=1)
    width, height = np.ptp(lines.reshape(-1, 2), axis=0)
    assert lines.shape == (G.number_of_edges(), 2, 2)
    assert lengths.max() < width / 8
    assert 1.5 < width / height < 4
    assert pdist(nodes.get_offsets()).min() > width / 200


@pytest.mark.parametrize("G", [nx.ring_of_cliques(30, 8), nx.random_regular_graph(4, 2000, seed=0)])
def test_even_degrees_alone_make_no_mesh(G):
    assert mesh_points(spectralcut.SpectralGraph(G).signed) is None


def test_weight_and_columns_are_used(ax):
    G = nx.Graph([(0, 1, {"w": 9}), (1, 2, {"w": 1}), (2, 3, {"w": 1}), (2, 4, {"w": 1})])
    assert texts(plot.communities(G, [0] * 5, ax, legend=True, weight="w").get_legend()) == [
        "0: 1 (5)"
    ]
    assert plot.adjacency(G, [0] * 5, ax, weight="w").images[0].get_array().max() == 9
    embedding = spectralcut.spectral_embedding(G, 4, weight="w")
    points = plot.embedding(embedding, None, ax, columns=(3, 1)).collections[-1].get_offsets()
    assert sorted(points.tolist()) == sorted(embedding.vectors[:, [3, 1]].tolist())
