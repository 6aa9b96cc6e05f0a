"""Tables and plots, in the form that the docs hold."""

import io
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from PIL import Image


def mean_and_deviation(values: ArrayLike) -> str:
    return f"{np.mean(values):.3f} ± {np.std(values):.3f}"


def save(figure: Figure, path: Path) -> None:
    """Write a PNG with a palette, which is about a third of the size."""
    figure.savefig(stream := io.BytesIO(), dpi=100)
    Image.open(stream).convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE).save(
        path, optimize=True
    )
