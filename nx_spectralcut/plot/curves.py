"""Values against k, and against the steps of the reweighting."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import networkx as nx
import numpy as np

from nx_spectralcut.api.selection import Selection
from nx_spectralcut.api.steps import ReweightingStep
from nx_spectralcut.graph.record import Floats
from nx_spectralcut.plot.canvas import ACCENT, INK, MUTED, axes, count_along_x

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ROW_HEIGHT = 0.6
# Eigenvalues below this are rounding error, and would stretch a logarithmic axis.
_ZERO = 1e-16


def criteria(selection: Selection, ax: "Axes | None" = None) -> "Axes":
    """Draw each criterion against k in a row of its own, with a dot at the k that it chooses.

    Each row has its own scale, whose ends are marked on the right. It is logarithmic unless a
    value is zero or negative. The criterion that made the selection is in colour.

    Parameters
    ----------
    selection : Selection
        The result of `select_k`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    See Also
    --------
    nx_spectralcut.select_k : Computes the criteria.

    Examples
    --------
    >>> import networkx as nx
    >>> from matplotlib.figure import Figure
    >>> from nx_spectralcut import plot
    >>> selection = nx.community.select_k(nx.ring_of_cliques(4, 8), 7, criterion="gap/eigengap")
    >>> plot.criteria(selection, Figure().add_subplot()).get_title()
    'k = 4, by gap/eigengap'
    """
    if not isinstance(selection, Selection):
        raise nx.NetworkXError(f"expected the result of select_k, not {type(selection).__name__}")
    ax, ks, ticks = axes(ax), selection.ks, dict[float, str]()
    for row, (name, values) in enumerate(selection.criteria.items()):
        heights = _ROW_HEIGHT * (_rescaled(values) - 0.5) - row
        ticks |= _ends_of_scale(values, heights)
        best, is_used = selection.best_k(name), name == selection.criterion
        ax.axhspan(-row - 0.5, -row + 0.5, color=MUTED, alpha=0.1 * (row % 2), linewidth=0)
        ax.plot(ks, heights, color=ACCENT if is_used else MUTED, linewidth=1.2 + is_used)
        ax.plot(best, heights[ks.index(best)], "o", color=ACCENT if is_used else INK, markersize=5)
    ax.axvline(selection.k, color=ACCENT, linewidth=0.8, linestyle=":")
    ax.set_yticks(-np.arange(len(selection.criteria)), list(selection.criteria))
    ax.set_ylim(0.5 - len(selection.criteria), 0.5)
    ax.tick_params(axis="y", length=0)
    ax.set_yticks(list(ticks), list(ticks.values()), minor=True)
    ax.tick_params("y", which="minor", left=False, labelleft=False, right=True, labelright=True)
    ax.tick_params("y", which="minor", labelsize="x-small", color=MUTED)
    ax.grid(axis="y", which="minor", color=MUTED, alpha=0.25, linewidth=0.4)
    ax.set_ylabel("value, on a log scale unless it reaches 0", fontsize="small")
    ax.yaxis.set_label_position("right")
    ax.set_title(selection._title())
    count_along_x(ax, "k")
    return ax


def _ends_of_scale(values: Floats, heights: Floats) -> dict[float, str]:
    """The heights of the least and the greatest value that is drawn, and those values."""
    drawn = sorted(np.flatnonzero(np.isfinite(heights)), key=heights.__getitem__)
    return {heights[end]: f"{values[end]:.3g}" for end in drawn[:1] + drawn[-1:]}


def _rescaled(values: Floats) -> Floats:
    """From 0 to 1. Infinite values stay so, and leave a break in the curve."""
    heights = np.log(values) if (values > 0).all() else values
    finite = heights[np.isfinite(heights)]
    if not len(finite):
        return heights
    return (heights - finite.min()) / (np.ptp(finite) or 1.0)


def reweighting(steps: Sequence[ReweightingStep], ax: "Axes | None" = None) -> "Axes":
    """Draw the eigenvalues as `spectral_rounding` drives them to zero, and the cut at each step.

    Parameters
    ----------
    steps : sequence of ReweightingStep
        What the `callback` of `spectral_rounding` received.
    ax : matplotlib.axes.Axes, optional
        Where to draw the eigenvalues. The cut gets a second scale, on the right.

    Returns
    -------
    matplotlib.axes.Axes

    See Also
    --------
    nx_spectralcut.spectral_rounding : Its `callback` receives the steps.

    Examples
    --------
    >>> import networkx as nx
    >>> from matplotlib.figure import Figure
    >>> from nx_spectralcut import plot
    >>> steps = []
    >>> parts = nx.community.spectral_rounding(nx.karate_club_graph(), 3, callback=steps.append)
    >>> ax = plot.reweighting(steps, Figure().add_subplot())
    """
    if not steps:
        raise nx.NetworkXError(
            "there are no steps to draw: spectral_rounding takes none when k is trivial "
            "or the graph already has k components"
        )
    ax = axes(ax)
    # The first eigenvalue is always zero.
    values = np.array([step.eigenvalues[1:] for step in steps])
    ax.semilogy(np.where(values > _ZERO, values, np.nan), ".-", color=MUTED, linewidth=1)
    ax.set_ylabel(f"eigenvalues up to number {values.shape[1] + 1}, reweighted")
    count_along_x(ax, "step")
    right = ax.twinx()
    right.plot([step.mncut for step in steps], "o-", color=ACCENT, linewidth=2)
    right.set_ylabel("MNCut, original weights", color=ACCENT)
    right.tick_params(axis="y", labelcolor=ACCENT)
    right.spines["top"].set_visible(False)
    return ax
