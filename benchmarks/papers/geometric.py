"""Tolliver and Miller's Table 1: random geometric graphs."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform

from benchmarks.papers.comparison import DEFAULT, METHODS, PEER, caption, compare, print_comparison
from benchmarks.stages import STAGES, reweighting_alone
from nx_spectralcut import plot, spectral_rounding

GRAPHS, NODES, K = 200, 1000, 5
OTHER_SCHEMES = "fractional-average", "inverse-fractional", "factored"


def geometric_graph(seed: int) -> tuple[Any, Any]:
    """The largest component and its points. Away from the border, the mean degree is ln n."""
    points = np.random.default_rng(seed).random((NODES, 2))
    graph = csr_array(squareform(np.pi * pdist(points) ** 2 < np.log(NODES) / NODES), dtype=float)
    components = connected_components(graph)[1]
    kept = np.flatnonzero(components == np.bincount(components).argmax())
    return graph[kept][:, kept], points[kept]


def run() -> Figure:
    methods = STAGES | METHODS
    for scheme in OTHER_SCHEMES:
        methods[f'The reweighting alone, `"{scheme}"`'] = partial(reweighting_alone, scheme=scheme)
    trials = [compare(geometric_graph(seed)[0], K, "arpack", methods) for seed in range(GRAPHS)]
    print_comparison("Table 1", trials, ["0.690 ± 0.113", "0.910 ± 0.219", "1.935"])

    graph, points = geometric_graph(0)
    figure = Figure((11, 3.5), layout="constrained")
    *maps, curves = figure.subplots(1, 3)
    for ax, name in zip(maps, (PEER, DEFAULT), strict=True):
        edges = points[np.transpose(graph.nonzero())]
        ax.add_collection(LineCollection(edges, colors="0.7", linewidths=0.5, zorder=0))
        ax.scatter(*points.T, c=trials[0][name].labels, s=7, cmap="tab10", vmax=10)
        ax.set(title=caption(name, trials[0][name]), aspect="equal")
        ax.set_axis_off()
    steps: list[Any] = []
    spectral_rounding(graph, K, callback=steps.append)
    plot.reweighting(steps, curves)
    return figure
