"""The graph, laid out by community."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from nx_spectralcut.adapters.partitions import to_labels
from nx_spectralcut.adapters.snapshot import SpectralGraph, as_snapshot
from nx_spectralcut.coarsening.contraction import contract
from nx_spectralcut.graph.record import Array, Floats, as_indices
from nx_spectralcut.plot.canvas import INK, MUTED, axes, part_colours
from nx_spectralcut.plot.layout import place_discs, seat_nodes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Past these counts, more marks only hide one another.
_MOST_NODES = 1500
_MOST_PARTS = 200
_MOST_EDGES = 2500
_LINKS_PER_PART = 3
_MOST_NAMES = 40
_LONGEST_NAME = 24
_FONT_SIZE = 8.0


def communities(G: Any, parts: Any, ax: "Axes | None" = None, *, weight: Any = "weight") -> "Axes":
    """Draw `G` with each part in a disc of its own, whose area shows its number of nodes.

    Up to 1,500 nodes are drawn one by one, sized by degree, and the best connected are named.
    A larger graph is drawn as its 200 largest parts, with their sizes and the heaviest links
    between them.

    Parameters
    ----------
    G, parts, weight
        As in `mncut`.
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
    >>> G = nx.karate_club_graph()
    >>> ax = plot.communities(G, nx.community.multiway_ncut(G, 2), Figure().add_subplot())
    """
    snapshot = as_snapshot(G, weight)
    labels = to_labels(parts, snapshot.terms)
    ax = axes(ax)
    ax.set_axis_off()
    if not len(labels):
        return ax
    sizes, by_node = np.bincount(labels), len(labels) <= _MOST_NODES
    shown = np.argsort(-sizes, kind="stable")[: None if by_node else _MOST_PARTS]
    # The parts that are not shown become one, which is dropped.
    ranks = np.full(len(sizes), len(shown))
    ranks[shown] = np.arange(len(shown))
    labels = as_indices(ranks).take(labels)
    links = contract(snapshot.similarity, labels, len(shown) + 1).matrix().toarray()[:-1, :-1]
    radii, colours = np.sqrt(sizes[shown]), part_colours(shown)
    extent = float(np.linalg.norm(radii))
    if by_node:
        radii += 0.7  # Room for the outermost nodes.
        centres = place_discs(radii + 0.04 * extent, links)
        _frame(ax, centres, radii)
        _discs(ax, centres, radii, facecolors=colours, alpha=0.12, zorder=0)
        _draw_nodes(ax, snapshot, labels, centres, colours)
        return ax
    radii = np.maximum(radii, extent / 80)  # No part is too small to see.
    centres = place_discs(1.15 * radii + 0.3 * extent / np.sqrt(len(shown)), links)
    _frame(ax, centres, radii)
    _draw_parts(ax, centres, radii, links, colours)
    _write(ax, centres[:_MOST_NAMES], (f"{size:,}" for size in sizes[shown[:_MOST_NAMES]]))
    which = f"the {len(shown)} largest of " if len(shown) < len(sizes) else ""
    ax.set_title(f"Nodes in {which or 'each of '}{len(sizes):,} parts", fontsize="medium")
    return ax


def _draw_nodes(
    ax: "Axes", snapshot: SpectralGraph, labels: Array, centres: Array, colours: Floats
) -> None:
    graph = snapshot.similarity
    points = seat_nodes(graph, labels, centres)
    sources, targets = graph.rows(), graph.neighbours
    # Shuffled, so that edges of equal weight are thinned evenly.
    edges = np.random.default_rng(0).permutation(np.flatnonzero(sources < targets))
    edges = edges[np.argsort(graph.weights[edges], kind="stable")[-_MOST_EDGES:]]
    sources, targets = sources[edges], targets[edges]
    is_inner = (labels[sources] == labels[targets])[:, None]
    weights = graph.weights[edges]
    widths = np.sqrt(weights / np.median(weights)) if len(edges) else weights
    _arcs(
        ax,
        points[sources],
        points[targets],
        edgecolors=np.where(is_inner, colours[labels[sources]], 0.55),
        linewidths=np.clip(widths, 0.4, 4) * np.interp(len(edges), [200, _MOST_EDGES], [0.9, 0.3]),
        alpha=np.interp(len(edges), [200, _MOST_EDGES], [0.55, 0.25]),
    )
    radii = 0.25 + 0.45 * np.sqrt(graph.degrees / (graph.degrees.max() or 1.0))
    rim = min(0.5, 50 / len(points))
    _discs(ax, points, radii, facecolors=colours[labels], edgecolors="white", linewidths=rim)
    hubs, nodes = np.argsort(-graph.degrees, kind="stable")[:_MOST_NAMES], snapshot.nodes
    _write(ax, points[hubs] + 1j * radii[hubs], (str(nodes[hub]) for hub in hubs), "bottom")


def _draw_parts(ax: "Axes", centres: Array, radii: Floats, links: Floats, colours: Floats) -> None:
    sources, targets = np.nonzero(np.triu(links))
    weights = links[sources, targets]
    kept = np.argsort(weights)[-_LINKS_PER_PART * len(centres) :]
    widths = 0.3 + 7 * weights[kept] / weights.max(initial=0.0)
    ends = centres[sources[kept]], centres[targets[kept]]
    _arcs(ax, *ends, edgecolors=MUTED, linewidths=widths, alpha=0.6)
    _discs(ax, centres, radii, facecolors=0.25 + 0.75 * colours, edgecolors="white")


def _frame(ax: "Axes", centres: Array, radii: Floats) -> None:
    reach = radii + 0.03 * np.linalg.norm(radii)
    ax.set_xlim((centres.real - reach).min(), (centres.real + reach).max())
    ax.set_ylim((centres.imag - reach).min(), (centres.imag + reach).max())
    ax.set_aspect("equal")


def _pairs(points: Array) -> Floats:
    return np.stack([points.real, points.imag], axis=-1)


def _discs(ax: "Axes", centres: Array, radii: Floats, zorder: int = 2, **style: Any) -> None:
    from matplotlib.collections import EllipseCollection

    style |= {"offsets": _pairs(centres), "offset_transform": ax.transData, "zorder": zorder}
    ax.add_collection(EllipseCollection(2 * radii, 2 * radii, 0, units="xy", **style), False)


def _arcs(ax: "Axes", starts: Array, ends: Array, **style: Any) -> None:
    """Slightly bent, so that a line does not seem to end at each node that it passes."""
    from matplotlib.collections import LineCollection

    along = np.linspace(0, 1, 12)
    curves = starts[:, None] + (ends - starts)[:, None] * (along + 0.3j * along * (1 - along))
    ax.add_collection(LineCollection(list(_pairs(curves)), zorder=1, **style), False)


def _write(ax: "Axes", points: Array, texts: Iterable[str], align: str = "center") -> None:
    """Write each text at its point, unless it would cover an earlier one."""
    from matplotlib.patheffects import withStroke
    from matplotlib.transforms import Bbox

    ax.apply_aspect()
    halo, taken = [withStroke(linewidth=2, foreground="white", alpha=0.85)], list[Bbox]()
    for (x, y), text in zip(_pairs(points), texts, strict=True):
        name = "".join(letter if letter.isprintable() else " " for letter in text)
        label = ax.text(
            x,
            y,
            name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…",
            color=INK,
            fontsize=_FONT_SIZE,
            horizontalalignment="center",
            verticalalignment=align,
            path_effects=halo,
            parse_math=False,
            usetex=False,
        )
        if (box := label.get_window_extent()).count_overlaps(taken):
            label.remove()
        else:
            taken.append(box)
