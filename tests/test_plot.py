"""What the plots draw, read back from matplotlib's artists."""

import io
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.sparse import diags
from scipy.spatial.distance import pdist

import nx_spectralcut as spectralcut
from nx_spectralcut import plot


@pytest.fixture
def ax():
    """Axes that must render, with no warning, once the test has drawn on them."""
    figure = Figure(layout="constrained")
    yield figure.add_subplot()
    figure.savefig(io.BytesIO(), format="raw", dpi=40)


def path(count):
    return diags([1.0, 1.0], [-1, 1], shape=(count, count), format="csr")


@pytest.mark.parametrize("size", [1, 6, 150])
def test_each_node_has_its_own_place_in_its_parts_disc(ax, size):
    G = nx.planted_partition_graph(4, size, 0.5, 0.01, seed=0)
    assert plot.communities(G, G.graph["partition"], ax) is ax
    discs, _, nodes = ax.collections
    points, labels = np.asarray(nodes.get_offsets()), np.repeat(range(4), size)
    distances = np.linalg.norm(points[:, None] - np.asarray(discs.get_offsets()), axis=2)
    assert (distances.argmin(axis=1) == labels).all()
    assert pdist(points).min() > 1.4  # The largest node's diameter.
    assert (nodes.get_facecolor()[:, :3] == discs.get_facecolor()[labels, :3]).all()
    assert len(np.unique(nodes.get_facecolor(), axis=0)) == 4


def test_edges_join_their_own_nodes(ax):
    G = nx.karate_club_graph()
    plot.communities(G, dict(G.nodes(data="club")), ax)
    _, edges, nodes = ax.collections
    points = np.asarray(nodes.get_offsets())
    drawn = [
        sorted(np.linalg.norm(points - end, axis=1).argmin() for end in curve[[0, -1]])
        for curve in edges.get_segments()
    ]
    assert sorted(drawn) == sorted(map(sorted, G.edges))


def test_names_stay_text(ax):
    names = [r"$\frac{$", "a\nb", "x" * 99]
    plot.communities(nx.path_graph(names), [{name} for name in names], ax)
    assert {text.get_text() for text in ax.texts} == {r"$\frac{$", "a b", "x" * 23 + "…"}
    assert not any(text.get_parse_math() for text in ax.texts)


def test_a_large_graph_is_drawn_as_its_parts(ax):
    plot.communities(path(10_000), np.repeat([0, 1, 2], [1000, 6000, 3000]), ax)
    links, discs = ax.collections
    assert [text.get_text() for text in ax.texts] == ["6,000", "3,000", "1,000"]
    assert (len(links.get_segments()), len(discs.get_offsets())) == (2, 3)


def test_parts_that_are_left_out_are_counted(ax):
    plot.communities(path(2000), np.arange(2000), ax)
    assert ax.get_title() == "Nodes in the 200 largest of 2,000 parts"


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
