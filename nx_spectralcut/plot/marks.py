"""The discs, arcs and words of which a network's picture is made. Points are complex numbers."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from nx_spectralcut.graph.record import Array, Floats
from nx_spectralcut.plot.canvas import INK

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.text import Text

FONT_SIZE = 8.0
LETTER_INCHES = 0.065
LONGEST_NAME = 24
# Names are the user's text, never formulas.
_PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}


def room(ax: "Axes") -> tuple[float, float]:
    """The width and height of `ax` in inches, once its figure has made room for the legend."""
    figure: Any = ax.figure.figure  # The whole figure, if the axes are on a subfigure.
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    box = ax.get_position(original=True).transformed(ax.figure.transSubfigure)
    return box.width / figure.dpi, box.height / figure.dpi


def frame(ax: "Axes", centres: Array, radii: Floats) -> float:
    """Show all the discs, and return the inches that a unit of length then takes."""
    corners = pairs(centres) - radii[:, None], pairs(centres) + radii[:, None]
    low, high = corners[0].min(axis=0), corners[1].max(axis=0)
    # The view fills the axes, so that the figure's layout does not depend on it.
    inches = np.array(room(ax))
    scale = (inches / (high - low)).min() / 1.05
    ax.set_xlim((low[0] + high[0] + np.array([-1, 1]) * inches[0] / scale) / 2)
    ax.set_ylim((low[1] + high[1] + np.array([-1, 1]) * inches[1] / scale) / 2)
    ax.set_aspect("equal")
    return float(scale)


def pairs(points: Array) -> Floats:
    return np.stack([points.real, points.imag], axis=-1)


def discs(ax: "Axes", centres: Array, radii: Floats, zorder: int = 2, **style: Any) -> None:
    from matplotlib.collections import EllipseCollection

    style |= {"offsets": pairs(centres), "offset_transform": ax.transData, "zorder": zorder}
    ax.add_collection(EllipseCollection(2 * radii, 2 * radii, 0, units="xy", **style), False)


def arcs(ax: "Axes", starts: Array, ends: Array, *, bent: bool = True, **style: Any) -> None:
    """Slightly bent, so that a line does not seem to end at each node that it passes."""
    from matplotlib.collections import LineCollection

    along = np.linspace(0, 1, 12 if bent else 2)
    curves = starts[:, None] + (ends - starts)[:, None] * (along + 0.3j * along * (1 - along))
    ax.add_collection(LineCollection(list(pairs(curves)), zorder=1, **style), False)


def shortened(name: object, longest: int = LONGEST_NAME) -> str:
    """`name` as one short line."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(name))
    return text if len(text) <= longest else text[: longest - 1] + "…"


def write(ax: "Axes", point: complex, text: str, **style: Any) -> "Text":
    from matplotlib.patheffects import withStroke

    halo = [withStroke(linewidth=2.4, foreground="white", alpha=0.9)]
    usual: dict[str, Any] = {"color": INK, "fontsize": FONT_SIZE, "ha": "center", "va": "center"}
    label = ax.text(point.real, point.imag, text, path_effects=halo, **usual | _PLAIN | style)
    label.set_in_layout(False)
    return label


def write_apart(ax: "Axes", names: Iterable[tuple[complex, float, str, str]]) -> None:
    """Write each name above its disc, or else below it, unless it would cover an earlier one.

    Each comes as its disc's centre and radius, its text, and the weight of its font.
    """
    ax.apply_aspect()
    taken: list[Any] = []
    for centre, radius, name, boldness in names:
        for offset, align in (1j * radius, "bottom"), (-1j * radius, "top"):
            label = write(ax, centre + offset, name, va=align, fontweight=boldness)
            box = label.get_window_extent().padded(1)
            # A name near the rim moves in, or the figure's edge would cut it.
            shift = max(ax.bbox.x0 - box.x0, 0) + min(ax.bbox.x1 - box.x1, 0)
            if not (box := box.translated(shift, 0)).count_overlaps(taken):
                label.set_x(centre.real + shift * ax.viewLim.width / ax.bbox.width)
                taken.append(box)
                break
            label.remove()


def add_legend(ax: "Axes", entries: list[tuple[str, dict[str, Any]]], title: str) -> None:
    """A legend to the right of `ax`, from each entry's text and the style of its line."""
    from matplotlib.lines import Line2D

    legend = ax.legend(
        [Line2D([], [], **style) for _, style in entries],
        [""] * len(entries),  # matplotlib would drop a text that starts with an underscore.
        title=title,
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        alignment="left",
        frameon=False,
        fontsize=FONT_SIZE,
        title_fontsize=FONT_SIZE,
        handletextpad=0.3,
    )
    for label, (text, _) in zip(legend.get_texts(), entries, strict=True):
        label.set(text=text, **_PLAIN)
