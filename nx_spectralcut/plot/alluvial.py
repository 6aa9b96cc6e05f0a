"""Communities through time."""

from itertools import pairwise
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np

from nx_spectralcut.api.tracking import Tracks
from nx_spectralcut.graph.labels import overlay_cells
from nx_spectralcut.graph.record import Array, Floats
from nx_spectralcut.plot.canvas import INK, MUTED, axes, part_colours
from nx_spectralcut.plot.marks import FONT_SIZE, shortened

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BAR_WIDTH = 0.24
# As shares of the most nodes at one time: all gaps together, the least community that gets a bar
# of its own, and the least that has room for its number.
_GAPS, _THINNEST, _NUMBERED = 0.2, 1 / 200, 1 / 30
_MOST_TICKS = 8
_ALONG = np.linspace(0, 1, 17)
_EASED = (1 - np.cos(np.pi * _ALONG)) / 2


def flows(tracks: Tracks, ax: "Axes | None" = None) -> "Axes":
    """Draw an alluvial diagram: a bar for each community at each time, and ribbons of its nodes.

    A community keeps its colour, and is numbered where it first appears. Those with under 0.5% of
    the nodes share one grey bar at the bottom.

    Parameters
    ----------
    tracks : Tracks
        The result of `track_communities`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import networkx as nx
    >>> from matplotlib.figure import Figure
    >>> from nx_spectralcut import plot
    >>> graphs = [nx.ring_of_cliques(4, 6), nx.ring_of_cliques(2, 12)]
    >>> ax = plot.flows(nx.community.track_communities(graphs), Figure().add_subplot())
    """
    if not isinstance(tracks, Tracks):
        kind = type(tracks).__name__
        raise nx.NetworkXError(f"expected the result of track_communities, not {kind}")
    ax = axes(ax)
    from matplotlib.collections import PolyCollection
    from matplotlib.colors import to_rgb

    most = max(1, *map(len, tracks._labels))
    shown = [np.where(np.bincount(own)[own] >= _THINNEST * most, own, -1) for own in tracks._labels]
    order = _order(tracks, shown)
    colours = np.vstack([part_colours(order[:-1]), to_rgb(MUTED)])
    ranks = np.empty(order.max() + 2, np.intp)
    ranks[order] = np.arange(len(order))
    rows = [ranks[own] for own in shown]
    sizes = np.array([np.bincount(own, minlength=len(order)) for own in rows])
    heights = sizes + (sizes > 0) * _GAPS * most / max(1, *(sizes > 0).sum(axis=1))
    tops = heights.cumsum(axis=1) - heights - heights.sum(axis=1, keepdims=True) / 2

    ribbons: list[Floats] = []
    shades = []
    for time, nodes in enumerate(pairwise(tracks._places)):
        _, here, there = np.intersect1d(*nodes, return_indices=True)
        olds, news, counts = overlay_cells(rows[time][here], rows[time + 1][there])
        lefts = tops[time, olds] + _stacked(olds, news, counts)
        rights = tops[time + 1, news] + _stacked(news, olds, counts)
        along = time + _BAR_WIDTH / 2 + (1 - _BAR_WIDTH) * _ALONG
        ribbons += map(_band, [along] * len(counts), lefts, rights, counts)
        shades += list(colours[olds])
    ax.add_collection(PolyCollection(ribbons, facecolors=shades, alpha=0.45, linewidths=0))
    times, own = sizes.nonzero()
    spans = times[:, None] + _BAR_WIDTH * (_ALONG - 0.5)
    bars = list(map(_band, spans, tops[times, own], tops[times, own], sizes[times, own]))
    ax.add_collection(PolyCollection(bars, facecolors=colours[own], linewidths=0))
    for row, time in enumerate((sizes[:, :-1] > 0).argmax(axis=0)):
        if sizes[time, row] >= _NUMBERED * most:
            middle = tops[time, row] + sizes[time, row] / 2
            style: Any = {"ha": "right", "va": "center", "color": INK, "size": FONT_SIZE}
            ax.text(time - _BAR_WIDTH / 2, middle, f"{order[row]} ", **style)

    ticks = range(0, len(sizes), -(-len(sizes) // _MOST_TICKS))
    names = _time_names([tracks.times[tick] for tick in ticks])
    ax.set_xticks(ticks, names, parse_math=False)
    ax.set(xlim=(-0.5, len(sizes) - 0.5), ylim=np.array([0.52, -0.52]) * (1 + _GAPS) * most)
    ax.set(xlabel="time", yticks=[])
    ax.spines[:].set_visible(False)
    return ax


def _order(tracks: Tracks, shown: list[Array]) -> Array:
    """The communities from top to bottom, and then -1. Those that merge or split lie together."""
    numbers = np.unique(np.concatenate(shown))
    kin = nx.Graph()
    kin.add_nodes_from(numbers[numbers >= 0].tolist())
    for event in tracks._events:
        family = [number for number in event.before + event.after if number in kin]
        kin.add_edges_from((family[0], other) for other in family[1:])
    return np.array([*nx.dfs_preorder_nodes(kin), -1])


def _stacked(bars: Array, others: Array, counts: Array) -> Array:
    """How far down its bar each ribbon lies, in the order of the bars at their other ends."""
    order = np.lexsort((others, bars))
    above = counts[order].cumsum() - counts[order]
    return (above - above[bars[order].searchsorted(bars[order])])[order.argsort()]


def _band(along: Floats, left: float, right: float, height: float) -> Floats:
    upper = np.column_stack([along, left + (right - left) * _EASED])
    return np.vstack([upper, upper[::-1] + np.array([0, height])])


def _time_names(times: list[Any]) -> list[str]:
    """Datetimes without the parts that are always zero, with the hour under the date."""
    names = list(map(str, times))
    if not all(hasattr(time, "hour") for time in times):
        return [shortened(name) for name in names]
    for zeros in ":00", " 00:00":
        if all(name.endswith(zeros) for name in names):
            names = [name.removesuffix(zeros) for name in names]
    return [name.replace(" ", "\n") for name in names]
