"""Tolliver and Miller's Table 2, on photographs that come with scikit-image."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from skimage import data, transform

from benchmarks.papers.comparison import DEFAULT, PEER, caption, compare, print_comparison
from benchmarks.papers.report import print_table
from nx_spectralcut import graph_from_image, plot

# Its photographs of everyday scenes. The rest are textures, scans, drawings and scientific images.
NAMES = "astronaut", "camera", "chelsea", "clock", "coffee", "coins", "rocket", "stereo_motorcycle"
PIXELS, KS = 128**2, (4, 5)
# The builder's default, and half of it. The paper does not give its own.
SCALES = 0.1, 0.05
# The motorcycle is left out of the plot, as its licence is not stated.
SHOWN = "astronaut", "camera", "chelsea", "coffee", "coins"


def photograph(name: str) -> Any:
    image = getattr(data, name)()
    image = np.atleast_3d(image[0] if isinstance(image, tuple) else image)
    factor = np.sqrt(PIXELS / image[..., 0].size)
    return transform.rescale(image, factor, anti_aliasing=True, channel_axis=2)


def run() -> Figure:
    images, trials = {name: photograph(name) for name in NAMES}, {}
    for scale in SCALES:
        graphs = {name: graph_from_image(image, scale=scale) for name, image in images.items()}
        trials[scale] = {(name, k): compare(graphs[name], k) for name in NAMES for k in KS}
        paper = "0.536 ± 0.201", "1.23 ± 0.160", "1.62"
        print_comparison(f"Table 2, `scale={scale}`", list(trials[scale].values()), paper)
    cuts = {scale: [t[PEER].cut / k for (_, k), t in trials[scale].items()] for scale in SCALES}
    print_table(
        ["Yu-Shi's MNCut / k", "Least", "Median", "Most"],
        [["The paper's Figure 3", "0.0019", "0.0094", "0.0151"]]
        + [
            [f"`scale={s}`", *map("{:.4f}".format, np.quantile(cuts[s], [0, 0.5, 1]))] for s in cuts
        ],
    )

    figure = Figure((11, 6.3), layout="constrained")
    rows = [(SCALES[0], PEER), (SCALES[0], DEFAULT), (SCALES[1], DEFAULT)]
    for axes, (scale, method) in zip(figure.subplots(len(rows), len(SHOWN)), rows, strict=True):
        for ax, name in zip(axes, SHOWN, strict=True):
            answer = trials[scale][name, KS[-1]][method]
            plot.segments(images[name], answer.labels, ax)
            ax.set_title(f"{caption(method, answer)}\nscale={scale}", fontsize=9)
    return figure
