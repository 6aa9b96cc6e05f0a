"""Meila and Xu's table of the number of clusters in handwritten digits."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from sklearn.datasets import load_digits

from benchmarks.tables import print_table
from nx_spectralcut import (
    SpectralGraph,
    graph_from_points,
    multiway_ncut,
    plot,
    select_k,
    variation_of_information,
)

PER_DIGIT, KERNEL_WIDTH, SEEDS, K_MAX = 100, 10, 5, 12
MAPPING = "meila-shi"
# Each data set's digits, and the lowest k of each range that is tried.
DATA = {"digit5": ((0, 2, 4, 6, 7), (2, 3)), "digit10": (range(10), (2, 8))}
CLOSEST = "closest to the true classes"
PAPER = {
    CLOSEST: (5, 10),
    "gap": (3, 9),
    "gap/bound": (5, 9.2),
    "gap/k": (3, 9),
    "gap/eigengap": (5, 8),
    "distortion": (5, 8),
    "distortion/k": (5, 8),
    "mean-distortion": (3, 8),
    "mean-distortion/k": (5, 8),
    "mncut": (3, 9),
    "mncut/k": (3, 9),
    "eigengap": (5, 8),
    "separation": ("", ""),
}


def digits_graph(digits: Iterable[int]) -> tuple[SpectralGraph, Any]:
    points, classes = load_digits(return_X_y=True)
    rows = np.concatenate([np.flatnonzero(classes == digit)[:PER_DIGIT] for digit in digits])
    graph = graph_from_points(points[rows], n_neighbors=None, scale=KERNEL_WIDTH)
    return SpectralGraph(graph), classes[rows]


def choices(G: SpectralGraph, truth: Any, k_min: int, seed: int) -> dict[str, int]:
    selection = select_k(G, K_MAX, k_min=k_min, method=MAPPING, seed=seed)

    def distance(k: int) -> float:
        labels = multiway_ncut(G, k, method=MAPPING, refine=False, seed=seed)
        return variation_of_information(labels, truth)

    best = {name: selection.best_k(name) for name in selection.criteria}
    return best | {CLOSEST: min(selection.ks, key=distance)}


def run() -> Figure:
    figure, columns = Figure((11, 4.2), layout="constrained"), []
    for number, (name, (digits, lowest_ks)) in enumerate(DATA.items()):
        G, truth = digits_graph(digits)
        columns.append([f"{name}: paper", *(row[number] for row in PAPER.values())])
        for k_min in lowest_ks:
            runs = [choices(G, truth, k_min, seed) for seed in range(SEEDS)]
            means = [np.mean([chosen[criterion] for chosen in runs]) for criterion in PAPER]
            columns.append([f"k = {k_min}..{K_MAX}", *map("{:g}".format, means)])
        ax = figure.add_subplot(1, len(DATA), number + 1)
        plot.criteria(select_k(G, K_MAX, criterion="gap/bound", method=MAPPING), ax)
        ax.set_title(f"{name}: {ax.get_title()}")
    names = [name if name == CLOSEST else f"`{name}`" for name in PAPER]
    header, *rows = zip(["Mean chosen k", *names], *columns, strict=True)
    print_table(header, rows)
    return figure
