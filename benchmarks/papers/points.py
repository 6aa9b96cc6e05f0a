"""`graph_from_points` and `SpectralCut`, beside what scikit-learn offers."""

import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn import datasets
from sklearn.cluster import SpectralClustering
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import scale

from benchmarks.tables import print_table
from benchmarks.timing import timed
from nx_spectralcut import SpectralCut, graph_from_points

NEIGHBOUR_SHAPES = (200_000, 2), (20_000, 8), (20_000, 32), (10_000, 128), (5_000, 784)
KERNEL_SHAPES = (4_000, 2), (4_000, 784)


def time_builders() -> None:
    rng, rows = np.random.default_rng(0), []
    graph_from_points(rng.random((100, 20)))  # Compiles.
    for shape in NEIGHBOUR_SHAPES + KERNEL_SHAPES:
        points = rng.normal(size=shape)
        if shape in NEIGHBOUR_SHAPES:
            ours = partial(graph_from_points, points)
            peer = partial(kneighbors_graph, points, 10, mode="distance", n_jobs=-1)
        else:
            ours = partial(graph_from_points, points, n_neighbors=None, scale=shape[1] ** 0.5)
            peer = partial(rbf_kernel, points, gamma=0.5 / shape[1])
        seconds = (f"{timed(call)[0]:.2f}" for call in (ours, peer))
        rows.append([f"`{peer.func.__name__}`", f"{shape[0]:,}", shape[1], *seconds])
    print_table(["Against", "Points", "Dimensions", "Ours, s", "scikit-learn, s"], rows)


def labelled_data() -> Iterator[tuple[str, Any, Any]]:
    yield "iris", *datasets.load_iris(return_X_y=True)
    for name in "wine", "breast_cancer":
        points, classes = getattr(datasets, f"load_{name}")(return_X_y=True)
        yield f"{name}, standardized", scale(points), classes
    yield "digits", *datasets.load_digits(return_X_y=True)
    yield "moons", *datasets.make_moons(20_000, noise=0.08, random_state=100)
    yield "circles", *datasets.make_circles(1_000, noise=0.06, factor=0.5, random_state=100)
    yield "blobs", *datasets.make_blobs(5_000, 10, centers=7, cluster_std=3.5, random_state=100)


def compare_estimators() -> None:
    rows = []
    SpectralCut(3).fit(datasets.load_digits().data)  # Compiles.
    for name, points, classes in labelled_data():
        k = len(set(classes))
        models = SpectralCut(k), SpectralClustering(k, affinity="nearest_neighbors", random_state=0)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Graph is not fully connected")
            runs = [timed(partial(model.fit_predict, points)) for model in models]
        scores = (f"{adjusted_mutual_info_score(classes, labels):.2f}" for _, labels in runs)
        seconds = (f"{duration:.2f}" for duration, _ in runs)
        chosen = SpectralCut("auto").fit(points).n_clusters_
        rows.append([name, f"{len(points):,}", k, chosen, *scores, *seconds])
    scores = "Our AMI", "Their AMI"
    print_table(["Data", "Samples", "Classes", '`"auto"`', *scores, "Our s", "Their s"], rows)
