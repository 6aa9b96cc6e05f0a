"""Tolliver and Miller's Table 2, on photographs that come with scikit-image."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from skimage import data, transform

from benchmarks.papers.comparison import CONTROL, DEFAULT, PEER, caption, compare, print_comparison
from benchmarks.papers.report import mean_and_deviation
from benchmarks.tables import print_table
from nx_spectralcut import graph_from_image, plot

# Its photographs of everyday scenes. The rest are textures, scans, drawings and scientific images.
NAMES = "astronaut", "camera", "chelsea", "clock", "coffee", "coins", "rocket", "stereo_motorcycle"
KS = 4, 5
# Each is shrunk to the area of a square of this side. The paper does not give its own sizes.
SIDES = 128, 256
SHOWN = "astronaut", "camera", "chelsea", "coffee", "coins"


def photograph(name: str, side: int) -> Any:
    image = getattr(data, name)()
    image = np.atleast_3d(image[0] if isinstance(image, tuple) else image)
    factor = side / np.sqrt(image[..., 0].size)
    return transform.rescale(image, factor, anti_aliasing=True, channel_axis=2)


def run() -> Figure:
    cuts = [["The paper's Figure 3", "0.0019", "0.0094", "0.0151", ""]]
    for side in SIDES:
        images, trials = {name: photograph(name, side) for name in NAMES}, {}
        for name, image in images.items():
            graph = graph_from_image(image)
            trials |= {(name, k): compare(graph, k, "amg") for k in KS}
        paper = "0.536 ± 0.201", "1.23 ± 0.160", "1.62"
        print_comparison(f"Table 2, {side}² pixels", list(trials.values()), paper)
        quantiles = np.quantile([t[PEER].cut / k for (_, k), t in trials.items()], [0, 0.5, 1])
        ratios = [t[DEFAULT].cut / min(t[PEER].cut, t[CONTROL].cut) for t in trials.values()]
        cuts.append(
            [f"{side}² pixels", *map("{:.4f}".format, quantiles), mean_and_deviation(ratios)]
        )
    strictest = f"{DEFAULT} over the lower Yu-Shi"
    print_table(["Size", "Yu-Shi's nc: least", "Median", "Most", strictest], cuts)

    figure = Figure((11, 4.2), layout="constrained")
    for axes, method in zip(figure.subplots(2, len(SHOWN)), (PEER, DEFAULT), strict=True):
        for ax, name in zip(axes, SHOWN, strict=True):
            answer = trials[name, KS[-1]][method]
            plot.segments(images[name], answer.labels, ax)
            ax.set_title(caption(method, answer), fontsize=9)
    return figure
