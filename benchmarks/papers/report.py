"""Tables and plots, in the form that the docs hold."""

import io
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from PIL import Image


def print_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in [header, *rows]]
    lines.insert(1, "|---|" + "--:|" * (len(header) - 1))
    print("\n".join(lines) + "\n", flush=True)


def mean_and_deviation(values: ArrayLike) -> str:
    return f"{np.mean(values):.3f} ± {np.std(values):.3f}"


def save(figure: Figure, path: Path) -> None:
    """Write a PNG with a palette, which is about a third of the size."""
    figure.savefig(stream := io.BytesIO(), dpi=100)
    Image.open(stream).convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE).save(
        path, optimize=True
    )
