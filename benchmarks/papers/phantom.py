"""A stand-in for Tolliver and Miller's Tables 3 and 4, whose brain scans are not public."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy import ndimage
from skimage import data

from benchmarks.papers.comparison import (
    DEFAULT,
    PEER,
    UNREFINED,
    caption,
    compare,
    print_comparison,
)
from benchmarks.papers.report import mean_and_deviation
from benchmarks.tables import print_table
from nx_spectralcut import graph_from_image, plot

TISSUE = 0.2  # Its brightness. The ventricle's is 0.
NOISE_LEVELS = 0.05, 0.1, 0.2
SCANS_PER_LEVEL = 20
SCORED = PEER, UNREFINED, DEFAULT
SHAPE = 80, 50
# In the phantom's 400 by 400 pixels.
VENTRICLE_CENTRE, PIXEL_SIZE = (200, 156), 2.5


def scan(noise: float, rng: np.random.Generator) -> tuple[Any, Any]:
    """A turned and shifted window on the larger ventricle, and the ventricle's pixels in it."""
    phantom = data.shepp_logan_phantom()
    # The skull is stripped first, as is usual for brain scans. It would be the lowest cut.
    skull = phantom > 0.9
    phantom = np.where(ndimage.binary_fill_holes(skull) & ~skull, phantom, TISSUE)
    regions = ndimage.label(phantom < 0.15)[0]
    ventricle = regions == regions[VENTRICLE_CENTRE]
    angle = rng.uniform(-0.2, 0.2)
    turn = PIXEL_SIZE * np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    corner = VENTRICLE_CENTRE + rng.uniform(-8, 8, 2) - turn @ SHAPE / 2
    image, truth = (
        ndimage.affine_transform(layer, turn, corner, SHAPE, order=0)
        for layer in (phantom, ventricle)
    )
    return image + rng.normal(0, noise, SHAPE), truth.ravel()


def precision(labels: Any, truth: Any) -> float:
    """The share of true pixels in the segment that holds most of them."""
    return float(truth[labels == np.bincount(labels[truth]).argmax()].mean())


def run() -> Figure:
    rng, trials, rows = np.random.default_rng(0), [], []
    figure = Figure((11, 3.1), layout="constrained")
    axes = iter(figure.subplots(1, 2 * len(NOISE_LEVELS)))
    for noise in NOISE_LEVELS:
        images, truths = zip(*(scan(noise, rng) for _ in range(SCANS_PER_LEVEL)), strict=True)
        found = [compare(graph_from_image(image), 2, "amg") for image in images]
        trials += found
        rows.append([f"Noise {noise}"])
        for name in SCORED:
            shares = list(map(precision, (trial[name].labels for trial in found), truths))
            rows[-1].append(mean_and_deviation(shares))
        for name in PEER, DEFAULT:
            ax = plot.segments(images[0], found[0][name].labels, next(axes))
            ax.set_title(f"{caption(name, found[0][name])}\nnoise {noise}", fontsize=9)
    paper = ["The paper", "0.37 ± 0.12", "0.95 ± 0.04", ""]
    print_table(["Table 3", *SCORED], [paper, *rows])
    print_comparison("Table 4", trials, ["0.598 ± 0.237", "1.856 ± 0.192", "0.611"])
    return figure
