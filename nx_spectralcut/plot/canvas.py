"""The axes and colours that every plot shares."""

from typing import TYPE_CHECKING

import numpy as np

from nx_spectralcut.graph.record import Array, Floats
from nx_spectralcut.runtime.extras import import_extra

if TYPE_CHECKING:
    from matplotlib.axes import Axes

INK, MUTED, ACCENT = "#22262b", "#8b929a", "#d1492e"
_STRAY_SHARE = 0.01


def axes(ax: "Axes | None") -> "Axes":
    """`ax`, or the axes of a new figure."""
    if ax is not None:
        return ax
    return import_extra("matplotlib.pyplot", "plot").subplots(layout="constrained")[1]


def part_colours(labels: Array) -> Floats:
    """An RGB row for each label. Part i has the same colour in every plot; they repeat after 36."""
    from matplotlib import colormaps

    # Strong shades come first. The pair of greys is left out, for the edges between parts.
    pairs = np.delete(colormaps["tab20"](np.arange(20))[:, :3].reshape(10, 2, 3), 7, axis=0)
    strong, pale = pairs[:, 0], pairs[:, 1]
    return np.concatenate([strong, pale, 0.6 * strong, 0.8 * pale]).take(
        labels, axis=0, mode="wrap"
    )


def are_strays(is_apart: Array, sizes: Array) -> Array:
    """Whether each part has both no edge to another and too few nodes to deserve a colour."""
    return is_apart & (sizes < _STRAY_SHARE * sizes.sum())


def usual_colours(is_stray: Array) -> Floats:
    """An RGB row for each part: its own, or grey."""
    from matplotlib.colors import to_rgb

    return np.where(is_stray[:, None], to_rgb(MUTED), part_colours(np.arange(len(is_stray))))


def count_along_x(ax: "Axes", label: str) -> None:
    """Make the x axis one of whole numbers."""
    from matplotlib.ticker import MaxNLocator

    ax.xaxis.set_major_locator(MaxNLocator(12, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    ax.set_xlabel(label)
    ax.spines[["top", "right"]].set_visible(False)
