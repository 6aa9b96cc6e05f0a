"""The graph builders, against their formulas written out plainly."""

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from nx_spectralcut import (
    block_stochastic_matrix,
    graph_from_image,
    graph_from_points,
    limit_threads,
    mncut,
    multiway_ncut,
    variation_of_information,
)
from nx_spectralcut.builders import cells, neighbours, screening
from nx_spectralcut.runtime import memory


def distances_to_others(points):
    return cdist(points, points) + np.diag(np.full(len(points), np.inf))


@pytest.mark.parametrize("dimensions", [1, 2, 9, 40])
@pytest.mark.parametrize("n_neighbors", [10, None, 1000])
@pytest.mark.parametrize("scale", [None, 1.5])
def test_weights_follow_the_formula(dimensions, n_neighbors, scale):
    points = np.random.default_rng(0).normal(size=(150, dimensions)) + 1000
    distances = distances_to_others(points)
    if scale is None:
        own = np.sort(distances)[:, 103 if n_neighbors == 1000 else 6]
        expected = np.maximum(np.exp(-(distances**2) / np.outer(own, own)), 1e-8)
    else:
        expected = np.exp(-(distances**2) / (2 * scale**2))
    is_near = distances.argsort().argsort() < min(n_neighbors or 149, 149)
    graph = graph_from_points(points, n_neighbors=n_neighbors, scale=scale)
    np.testing.assert_allclose(graph.toarray(), expected * (is_near | is_near.T), rtol=1e-8)
    assert (graph != graph.T).nnz == 0


@pytest.mark.parametrize("tree_budget", [0, np.inf])
@pytest.mark.parametrize("kind", ["far apart", "copies", "outlier"])
def test_neighbours_are_exact_where_single_precision_is_not(tree_budget, kind, monkeypatch):
    monkeypatch.setattr(neighbours, "_TREE_BUDGET", tree_budget)
    rng = np.random.default_rng(0)
    points = {
        "far apart": rng.random((700, 7)) * 1e-6 + rng.integers(2, size=(700, 1)) / 2,
        "copies": rng.integers(2, size=(700, 6)) / 2,
        "outlier": np.vstack([rng.random((699, 5)) * 1e-30, np.ones(5)]),
    }[kind]
    squares, rows = neighbours.nearest_neighbours(points, 8)
    distances = distances_to_others(points)
    np.testing.assert_allclose(np.sqrt(squares), np.sort(distances)[:, :8])
    np.testing.assert_allclose(np.sqrt(squares), np.take_along_axis(distances, rows, 1))
    assert np.diff(np.sort(rows)).all()


@pytest.mark.parametrize("n_neighbors", [3, 10, None])
def test_kernel_underflow(n_neighbors):
    run = np.arange(0, 300, 30)
    points = np.concatenate([run, run + 2000])
    graph = graph_from_points(points, n_neighbors=n_neighbors)
    assert connected_components(graph[:10, :10])[0] == connected_components(graph[10:, 10:])[0] == 1
    assert multiway_ncut(graph, 2).tolist() == [0] * 10 + [1] * 10
    with pytest.raises(nx.NetworkXError, match="20 of the 20 points underflows"):
        graph_from_points(points, n_neighbors=n_neighbors, scale=0.5)


def test_an_outlier_joins_the_nearer_cluster():
    points = np.concatenate([np.arange(30), 100 + np.arange(20), [1e9]])
    assert multiway_ncut(graph_from_points(points), 2).tolist() == [0] * 30 + [1] * 21


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_units_change_nothing(unit):
    points = np.random.default_rng(0).random((40, 5))
    for build in graph_from_points, graph_from_image:
        np.testing.assert_allclose(build(points * unit).toarray(), build(points).toarray(), 1e-6)


@pytest.mark.parametrize("n_neighbors", [10, None])
def test_copies_of_a_point_stay_together(n_neighbors):
    graph = graph_from_points(np.repeat([[0.1, 7], [3, 0.3]], 20, axis=0), n_neighbors=n_neighbors)
    assert (graph.toarray()[0, 1:20] == 1).all()
    assert not graph.diagonal().any()
    assert multiway_ncut(graph, 2).tolist() == [0] * 20 + [1] * 20
    assert (graph_from_points(np.ones((5, 6)), n_neighbors=n_neighbors).data == 1).all()


@pytest.mark.parametrize("jitter", [0, 1e-6])
def test_rounded_data_does_not_fall_apart(jitter):
    truth = np.repeat(range(3), 500)
    points = 8 * np.eye(3)[truth, :2] + np.random.default_rng(0).normal(size=(1500, 2)).round()
    points += np.random.default_rng(1).normal(0, jitter, points.shape)
    assert variation_of_information(multiway_ncut(graph_from_points(points), 3), truth) < 0.05


@pytest.mark.parametrize("kind", ["one entry", "first row", "huge", "two groups", "missing values"])
def test_far_points_do_not_blunt_the_screening(kind, monkeypatch):
    points, passed = np.random.default_rng(0).normal(size=(500, 40)), []
    where, shift = {
        "one entry": (np.s_[77, 3], 1e9),
        "first row": (np.s_[0], 1e9),
        "huge": (np.s_[77, 3], 1e300),
        "two groups": (np.s_[:250], 1e9),
        "missing values": (np.s_[5::10, 0], -9999),
    }[kind]
    points[where] += shift
    admit = screening._admit

    def counting(search, tile, askers, norms, start, unit):
        admit(search, tile, askers, norms, start, unit)
        if len(tile.T) == len(points):
            limits = search.squares[askers, -1] / unit**2 - norms
            passed.extend((tile <= limits[:, None]).sum(axis=1))

    monkeypatch.setattr(screening, "_admit", counting)
    monkeypatch.setattr(neighbours, "_TREE_BUDGET", 0)
    graph = graph_from_points(points)
    assert 10 <= np.mean(passed) < 20
    assert 0.3 < np.median(graph.data) < 0.5


@pytest.mark.parametrize("metric", ["cosine", "correlation"])
@pytest.mark.parametrize("n_neighbors", [10, None])
def test_metrics_follow_the_formula(metric, n_neighbors):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(60, 30))
    squares = 2 * cdist(points, points, metric) + np.diag(np.full(60, np.inf))
    is_near = squares.argsort().argsort() < (n_neighbors or 59)
    points *= 10.0 ** rng.integers(-200, 200, (60, 1))
    graph = graph_from_points(points, n_neighbors=n_neighbors, scale=0.8, metric=metric)
    np.testing.assert_allclose(graph.toarray(), np.exp(-squares / 1.28) * (is_near | is_near.T))


@pytest.mark.parametrize(("metric", "flat"), [("cosine", 0), ("correlation", 0.1)])
def test_a_row_without_direction_is_at_right_angles_to_the_others(metric, flat):
    points = np.vstack([np.full(7, flat), np.random.default_rng(0).normal(size=(20, 7))])
    graph = graph_from_points(points, n_neighbors=None, scale=1, metric=metric)
    np.testing.assert_allclose(graph.toarray()[0, 1:], np.exp(-1))


def test_approximate_neighbours(monkeypatch):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(2000, 8)) @ rng.normal(size=(8, 30))
    points[7, 0] = 1e9
    exact = graph_from_points(points)
    assert (graph_from_points(points, approximate=True) != exact).nnz == 0
    monkeypatch.setattr(neighbours, "_LEAST_APPROXIMATED", 0)
    monkeypatch.setattr(cells, "_BLOCK_ROWS", 700)
    with limit_threads(1):
        graph = graph_from_points(points, approximate=True)
    assert 0.92 < graph.multiply(exact).nnz / exact.nnz < 1
    with limit_threads(3):
        assert (graph_from_points(points, approximate=True) != graph).nnz == 0
    assert (graph_from_points(points, approximate=True, seed=1) != graph).nnz
    # With one cell each, many lists must be completed by the exact search.
    squares, rows = neighbours.nearest_neighbours(points, 20, rng, recall=0)
    np.testing.assert_allclose(squares, np.square(points[rows] - points[:, None]).sum(axis=2))
    assert np.diff(np.sort(np.column_stack([rows, range(2000)]))).all()


@pytest.mark.parametrize("n_neighbors", [5, 10, 30])
@pytest.mark.parametrize("dimensions", [2, 20])
def test_near_copies_are_joined_as_exact_ones_are(n_neighbors, dimensions):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(200, dimensions))
    copied = np.vstack([points, points[:3].repeat([12, 40, 9], axis=0)])
    jittered = copied + 1e-9 * rng.normal(size=copied.shape)
    graphs = (graph_from_points(X, n_neighbors=n_neighbors).toarray() for X in (copied, jittered))
    np.testing.assert_allclose(*graphs, atol=1e-6)


def test_a_point_beside_a_clump_does_not_hide_it():
    rng = np.random.default_rng(0)
    points = np.vstack([[0, 0], [0.04, 0], rng.normal(size=(200, 2)), rng.normal(0, 1e-6, (99, 2))])
    assert (graph_from_points(points).toarray()[0, -99:] == 1).all()


@pytest.mark.parametrize("seed", range(3))
def test_dense_clusters_are_no_copies(seed):
    truth = np.repeat(range(3), [300, 60, 60])
    centres, spreads = np.array([[0], [8], [8.1]]), np.array([[1], [0.01], [0.01]])
    points = np.random.default_rng(seed).normal(centres[truth], spreads[truth], (420, 2))
    assert variation_of_information(multiway_ncut(graph_from_points(points), 3), truth) == 0


def test_points_that_the_scale_tells_apart_are_no_copies():
    points = np.concatenate([1 + np.arange(40) / 2, np.arange(12) * 0.004])
    assert graph_from_points(points, scale=0.03)[40, 45] == pytest.approx(np.exp(-2 / 9))


def test_faint_lines_of_a_flat_drawing_separate_little():
    image = np.zeros((10, 200))
    image[:, 50:], image[:, 150:] = 0.001, 1
    graph = graph_from_image(image)
    assert graph[49, 50] > 0.9 > 0.01 > graph[149, 150]
    assert graph_from_image(image + 1e-9 * np.arange(200))[49, 50] > 0.9


def test_forms_of_points():
    points = np.random.default_rng(0).random((30, 4))
    kept, expected = points.copy(), graph_from_points(points)
    for form in csr_array, np.asfortranarray, np.ndarray.tolist:
        assert (graph_from_points(form(points)) != expected).nnz == 0
    assert (points == kept).all()
    assert graph_from_points([[1, 2]]).shape == (1, 1)


def test_threads_change_nothing():
    values = np.random.default_rng(0).integers(3, size=(600, 12))
    for build in graph_from_points, graph_from_image:
        with limit_threads(1):
            expected = build(values)
        with limit_threads(3):
            assert (build(values) != expected).nnz == 0


@pytest.mark.parametrize("shape", [(9, 14), (1, 12), (12, 1), (2, 3, 3)])
def test_a_flat_image_joins_all_pixels_within_the_radius(shape):
    distances = distances_to_others(np.argwhere(np.ones(shape[:2])))
    graph = graph_from_image(np.full(shape, 7, np.uint8), radius=4.5, share=1)
    np.testing.assert_allclose(graph.toarray(), distances <= 4.5)
    assert (graph_from_image(np.zeros(shape), share=0).toarray() == (distances == 1)).all()


def test_the_share_of_pairs_is_sampled():
    distances = distances_to_others(np.argwhere(np.ones((25, 25))))
    graph = graph_from_image(np.zeros((25, 25)))
    assert graph.toarray()[(distances > 1) & (distances <= 10)].mean() == pytest.approx(0.15, 0.03)
    assert (graph != graph_from_image(np.zeros((25, 25)), seed=1)).nnz


@pytest.mark.parametrize("turn", [np.array, np.transpose])
def test_only_edges_across_a_contour_are_weak(turn):
    image = turn(np.tile((np.arange(21) >= 8) & (np.arange(21) < 16), (12, 1)))
    band = turn(np.tile(np.digitize(np.arange(21), [8, 16]), (12, 1))).ravel()
    edges = graph_from_image(image, share=1, blur=1).tocoo()
    crosses = band[edges.row] != band[edges.col]  # Even between pixels of the same grey.
    np.testing.assert_allclose(edges.data[crosses], 1e-3, rtol=1e-6)
    assert edges.data[~crosses].min() > 0.9


def test_scale_and_blur_weaken_contours():
    noise = np.random.default_rng(0).normal(size=(20, 20))
    narrow, usual = (graph_from_image(noise, scale=scale).data for scale in (0.5, 1))
    np.testing.assert_allclose(narrow, np.maximum(usual**4, 1e-3), rtol=1e-5)
    assert np.mean(graph_from_image(noise, blur=4).data == 1) > 2 * np.mean(usual == 1)


def test_regions_of_equal_brightness_are_told_apart_by_colour():
    rows, columns = np.mgrid[:48, :64]
    truth = np.where(np.hypot(rows - 24, columns - 16) < 11, 2, columns + rows / 2 > 52)
    image = np.eye(3)[truth] + np.random.default_rng(0).normal(0, 0.1, (48, 64, 3))
    assert variation_of_information(multiway_ncut(graph_from_image(image), 3), truth.ravel()) < 0.1


def test_blocks_are_perfect():
    sizes, means = [3, 9, 5], np.array([[4, 1, 2], [1, 3, 2], [2, 2, 5]])
    S = block_stochastic_matrix(sizes, means, spread=6)
    labels, volumes = np.repeat(range(3), sizes), S.sum(axis=1)
    members = np.eye(3)[labels]
    np.testing.assert_allclose(members.T @ S @ members / np.outer(sizes, sizes), means)
    steps = S @ members / volumes[:, None]
    np.testing.assert_allclose(steps, steps[[0, 3, 12]][labels])
    assert volumes[3:12].max() / volumes[3:12].min() == pytest.approx(6)
    leading = np.linalg.eigvalsh(S / np.sqrt(np.outer(volumes, volumes)))[-3:]
    assert mncut(S, labels) == pytest.approx(3 - leading.sum())


def test_noise_is_symmetric_and_uniform():
    noisy, clean = (block_stochastic_matrix([60, 40], np.eye(2), spread=3, noise=e) for e in (4, 0))
    assert (noisy == noisy.T).all()
    assert (clean != block_stochastic_matrix([60, 40], np.eye(2), spread=3, seed=1)).any()
    quantiles = np.linspace(0, 1, 5)
    np.testing.assert_allclose(np.quantile(noisy - clean, quantiles), 0.04 * quantiles, atol=1e-3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: graph_from_points([[0, 1], [np.nan, 2]]), r"points\[1, 0\] is nan"),
        (lambda: graph_from_points([["a"], ["b"]]), "real numbers"),
        (lambda: graph_from_points([1j, 2]), "real numbers"),
        (lambda: graph_from_points([[1], [2, 3]]), "real numbers"),
        (lambda: graph_from_points([]), "shape"),
        (lambda: graph_from_points([1, 2], n_neighbors=0), "n_neighbors"),
        (lambda: graph_from_points([1, 2], metric="city"), "metric must be one of"),
        (lambda: graph_from_points([1, 2], scale=0), "scale"),
        (lambda: graph_from_points(range(5000), n_neighbors=None), "give n_neighbors"),
        (lambda: graph_from_points(range(5000), n_neighbors=4000), "lower n_neighbors"),
        (lambda: graph_from_points(csr_array((5000, 5000))), "reduce their dimension"),
        (lambda: graph_from_image([1, 2]), "shape"),
        (lambda: graph_from_image([[1, np.inf]]), r"image\[0, 1\] is inf"),
        (lambda: graph_from_image(np.eye(3), share=15), "share"),
        (lambda: graph_from_image(np.eye(3), radius=0), "radius"),
        (lambda: graph_from_image(np.eye(600)), "shrink the image"),
        (lambda: block_stochastic_matrix([], []), "sizes"),
        (lambda: block_stochastic_matrix([2, 0], np.eye(2)), "size"),
        (lambda: block_stochastic_matrix([2, 2], np.eye(3)), "shape"),
        (lambda: block_stochastic_matrix([2, 2], np.tri(2)), "symmetric"),
        (lambda: block_stochastic_matrix([2, 2], [[1, 2], [2, 1]]), "positive definite"),
        (lambda: block_stochastic_matrix([2, 2], np.eye(2), noise=-1), "noise"),
        (lambda: block_stochastic_matrix([5000], [[1]]), "GB of memory"),
    ],
)
def test_bad_input_is_named(call, message, monkeypatch):
    monkeypatch.setattr(memory, "memory_limit", lambda: 2e8)
    with pytest.raises(nx.NetworkXError, match=message):
        call()
