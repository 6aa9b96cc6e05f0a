"""The graph, laid out by community."""

from collections.abc import Hashable, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from nx_spectralcut.adapters.partitions import to_named_labels
from nx_spectralcut.adapters.snapshot import SpectralGraph, as_snapshot, without_negative_edges
from nx_spectralcut.coarsening.contraction import contract
from nx_spectralcut.graph.record import Array, Floats, Graph, Indices
from nx_spectralcut.plot import marks
from nx_spectralcut.plot.canvas import INK, MUTED, are_strays, axes, usual_colours
from nx_spectralcut.plot.layout import arrange_parts, place_discs, seat_nodes
from nx_spectralcut.plot.meshes import mesh_points
from nx_spectralcut.plot.options import Namer, read_colours, read_labels, read_names, read_points
from nx_spectralcut.quality.cohesion import leading_members, within_parts

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Past these counts, more marks only hide one another.
_MOST_NODES = 25_000
_MOST_EDGES, _MOST_MESH_EDGES = 10_000, 100_000
_MOST_PLACED = 400
_MOST_IN_LEGEND = 18
_LINKS_PER_BUBBLE = 3
_NAMES_PER_SQUARE_INCH = 0.8
_FEWEST_NAMES = 12
_CROWD = 300
_HUB_INCHES, _LEADER_INCHES = 0.05, 0.03
_BUBBLES_PER_SQUARE_INCH = 0.7
_LEAST_BUBBLE = 0.002
_CAPTION_INCHES = 0.3
_CAPTION_LETTERS = 14
_NEGATIVE: dict[str, Any] = {"color": INK, "linestyle": (0, (3, 3))}


class _Scene(NamedTuple):
    """A partitioned graph. The fields after `labels` have an entry for each part."""

    graph: Graph  # Without negative edges.
    name_of: Namer
    labels: Indices
    between: Graph
    ids: Sequence[Hashable]
    names: dict[int, object]  # Of some parts.
    sizes: Array
    leaders: list[int]
    is_stray: Array
    colours: Floats

    def largest(self) -> Array:
        return np.argsort(-self.sizes, kind="stable")

    def links(self, parts: Array) -> Floats:
        return self.between.matrix()[parts][:, parts].toarray()

    def largest_joined(self) -> Array:
        """The parts that are no strays, largest first."""
        largest = self.largest()
        return largest[~self.is_stray[largest]]

    def kind_of_name(self) -> str:
        return "name" if self.names else "leading member"

    def caption(self, part: int, letters: int = marks.LONGEST_NAME) -> str:
        words = self.ids[part], self.names.get(part, self.name_of(self.leaders[part]))
        return ": ".join(marks.shortened(word, letters) for word in words if word is not None)


class _Places(NamedTuple):
    points: Array
    units: Floats  # The radius that each node has to itself.
    scale: float  # The inches that a unit of length takes.


def communities(
    G: Any,
    parts: Any,
    ax: "Axes | None" = None,
    *,
    pos: Any = None,
    labels: Any = None,
    names: Any = None,
    colors: Any = None,
    legend: bool = False,
    weight: Any = "weight",
) -> "Axes":
    """Draw `G` with each part in a disc of its own, or at the positions that you give.

    Nodes are sized by degree. Each part's leading member is named in bold, and then the best
    connected nodes, as far as there is room. Small parts that no edge joins to the rest are grey,
    and stand in rows at the foot. Negative edges are dashed.

    Without `pos`, a mesh or a road map is drawn in its own shape, which its edges imply. Any other
    graph of over 25,000 nodes is drawn as bubbles for its largest parts. Each carries its label,
    its leading member and its size, as `describe_partition` gives them.

    Parameters
    ----------
    G, parts, weight
        As in `describe_partition`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is a new figure.
    pos : dict, array or DataFrame, optional
        Two coordinates for each node, as from a layout of NetworkX, graph-tool or igraph.
    labels : dict, list or False, optional
        The names to write in place of the nodes themselves. A node that a dict lacks is not
        named, a list is in the graph's order of nodes, and False names none.
    names : dict, optional
        Names for parts, by their labels, such as ``describe_partition(...).names``. They replace
        the leading members in the legend and on the bubbles.
    colors : list or dict, optional
        matplotlib colours: one for each part in turn, or by the parts' labels. A part that a dict
        lacks is grey.
    legend : bool
        Whether to list the largest parts beside the picture, with their leading members and sizes.

    Returns
    -------
    matplotlib.axes.Axes

    See Also
    --------
    nx_spectralcut.describe_partition : The same communities as a table.

    Notes
    -----
    At most 10,000 edges are drawn, or 100,000 of a mesh: the heaviest, and a sample among equals.

    Examples
    --------
    >>> import networkx as nx
    >>> from matplotlib.figure import Figure
    >>> from nx_spectralcut import plot
    >>> G = nx.karate_club_graph()
    >>> clubs, names = dict(G.nodes(data="club")), {0: "instructor", 33: "president"}
    >>> ax = Figure(layout="constrained").add_subplot()
    >>> ax = plot.communities(G, clubs, ax, pos=nx.shell_layout(G), labels=names, legend=True)
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['Mr. Hi: instructor (17)', 'Officer: president (17)']
    """
    snapshot = as_snapshot(G, weight)
    membership, ids = to_named_labels(parts, snapshot.terms)
    ax = axes(ax)
    ax.set_axis_off()
    if not len(snapshot):
        return ax
    scene = _set_scene(snapshot, membership, ids, labels, names, colors)
    mesh = mesh_points(scene.graph) if pos is None else None
    points = mesh if pos is None else read_points(pos, snapshot.terms.nodes)
    by_node = points is not None or len(snapshot) <= _MOST_NODES
    if legend:
        _add_legend(ax, scene, has_negative_edges=by_node and bool(snapshot.matrix.negative))
    if not by_node:
        _draw_bubbles(ax, scene)
        return ax
    places = _lay_out(ax, scene) if points is None else _fit(ax, points)
    _draw_edges(ax, scene, snapshot.signed, places, is_mesh=mesh is not None)
    _name_nodes(ax, scene, places.points, _draw_nodes(ax, scene, places))
    return ax


def _set_scene(
    snapshot: SpectralGraph,
    labels: Indices,
    ids: Sequence[Hashable],
    node_names: Any,
    names: Any,
    colors: Any,
) -> _Scene:
    graph, sizes = without_negative_edges(snapshot).similarity, np.bincount(labels)
    between = contract(graph, labels, len(ids))
    is_stray = are_strays(np.diff(between.starts) == 0, sizes)
    colours = usual_colours(is_stray) if colors is None else read_colours(colors, ids)
    leaders = [first for (first,) in leading_members(graph, within_parts(graph, labels), labels, 1)]
    name_of, names = read_labels(node_names, snapshot.terms.nodes), read_names(names, ids)
    return _Scene(graph, name_of, labels, between, ids, names, sizes, leaders, is_stray, colours)


def _lay_out(ax: "Axes", scene: _Scene) -> _Places:
    """Give each part a disc, and draw it."""
    placed, aspect = scene.largest_joined()[:_MOST_PLACED], np.divide(*marks.room(ax))
    centres, radii, units = arrange_parts(scene.sizes, placed, scene.links(placed), aspect)
    scale, shown = marks.frame(ax, centres, radii), ~scene.is_stray
    colours = scene.colours[shown]
    marks.discs(ax, centres[shown], radii[shown], facecolors=colours, alpha=0.12, zorder=0)
    return _Places(
        seat_nodes(scene.graph, scene.labels, centres, units), units[scene.labels], scale
    )


def _fit(ax: "Axes", points: Array) -> _Places:
    extent = max(np.ptp(points.real), np.ptp(points.imag)) or 1.0
    units = np.full(len(points), 0.3 * extent / np.sqrt(len(points) + 25))
    return _Places(points, units, marks.frame(ax, points, units))


def _draw_edges(
    ax: "Axes", scene: _Scene, signed: Graph, places: _Places, *, is_mesh: bool
) -> None:
    sources, targets = signed.rows(), signed.neighbours
    # Shuffled, so that edges of equal weight are thinned evenly.
    edges = np.random.default_rng(0).permutation(np.flatnonzero(sources < targets))
    most = _MOST_MESH_EDGES if is_mesh else _MOST_EDGES
    edges = edges[np.argsort(np.abs(signed.weights[edges]), kind="stable")[-most:]]
    sources, targets, weights = sources[edges], targets[edges], signed.weights[edges]
    starts, ends, owners = places.points[sources], places.points[targets], scene.labels[sources]
    widths = np.sqrt(np.abs(weights) / np.median(np.abs(weights))) if len(edges) else weights
    usual_width = np.interp(places.units.max() * places.scale, [0.02, 0.2], [0.3, 0.9])
    widths = usual_width * np.clip(widths, 0.4, 3)
    inks = widths * np.abs(ends - starts) * places.scale
    is_inner = (weights > 0) & (owners == scene.labels[targets])
    for kind, style, boldness in (
        (weights < 0, _NEGATIVE, 3),
        ((weights > 0) & ~is_inner, {"color": "0.45"}, 3),
        (is_inner, {"colors": scene.colours[owners[is_inner]]}, 8),
    ):
        if kind.any():
            # The more ink the edges of a kind would take, the fainter each is.
            alpha = np.clip(boldness / np.sqrt(inks[kind].sum() or 1.0), 0.04, 0.6)
            ink = style | {"linewidths": widths[kind], "alpha": 1.0 if is_mesh else alpha}
            marks.arcs(ax, starts[kind], ends[kind], bent=not is_mesh, **ink)


def _draw_nodes(ax: "Axes", scene: _Scene, places: _Places) -> Floats:
    """Draw the nodes, with the largest on top, and return their radii."""
    degrees, (points, units, scale) = scene.graph.degrees, places
    # The smaller the dots, the more of their room they need in order to show.
    least = np.interp(units * scale, [0.02, 0.15], [0.5, 0.25])
    radii = units * (least + (0.7 - least) * np.sqrt(degrees / (degrees.max() or 1.0)))
    # In a crowd, a hub may outgrow its room.
    prominence = 0.25 * units * np.sqrt(degrees / (degrees.mean() or 1.0))
    radii = np.maximum(radii, np.minimum(prominence, _HUB_INCHES / scale))
    leaders = np.array(scene.leaders)[~scene.is_stray]
    radii[leaders] = np.maximum(
        radii[leaders], np.minimum(_LEADER_INCHES / scale, 2 * units[leaders])
    )
    order = np.argsort(radii, kind="stable")
    marks.discs(
        ax,
        points[order],
        radii[order],
        facecolors=scene.colours[scene.labels[order]],
        edgecolors="white",
        linewidths=np.interp(radii[order] * scale, [0.015, 0.04], [0.0, 0.5]),
        rasterized=len(points) > _MOST_NODES,
    )
    return radii


def _name_nodes(ax: "Axes", scene: _Scene, points: Array, radii: Floats) -> None:
    """Name the parts' leaders and then the hubs: fewer in a crowd, where names hide nodes."""
    most = max(round(_NAMES_PER_SQUARE_INCH * np.prod(marks.room(ax))), _FEWEST_NAMES)
    leaders = [scene.leaders[part] for part in scene.largest_joined()]
    if len(points) > _CROWD:
        most = min(most, len(leaders) + most // 5)
    hubs = np.lexsort((-scene.graph.degrees, scene.is_stray[scene.labels]))
    names = (
        (
            points[node],
            radii[node],
            marks.shortened(name),
            "bold" if rank < len(leaders) else "normal",
        )
        for rank, node in enumerate(dict.fromkeys([*leaders, *hubs.tolist()]))
        if (name := scene.name_of(node)) is not None
    )
    marks.write_apart(ax, islice(names, most))


def _draw_bubbles(ax: "Axes", scene: _Scene) -> None:
    """The largest parts, as many as have room for a caption. Lengths are in inches."""
    title = ax.set_title("Two lines,\nwritten last", fontsize="medium")
    width, height = marks.room(ax)
    shown = scene.largest()[: max(round(_BUBBLES_PER_SQUARE_INCH * width * height), _FEWEST_NAMES)]
    shown = shown[scene.sizes[shown] >= _LEAST_BUBBLE * scene.sizes.max()]
    sizes, links = scene.sizes[shown], scene.links(shown)
    captions = [scene.caption(part, _CAPTION_LETTERS) for part in shown]
    # Half the diagonal of a caption's two lines.
    letters = np.maximum(list(map(len, captions)), 11)
    needs = np.hypot(marks.LETTER_INCHES * letters, _CAPTION_INCHES) / 2
    radii = np.sqrt(sizes / sizes.sum() * width * height / 11)
    # A bubble too small for its caption rises, and has it underneath.
    rises = np.where(radii < 0.85 * needs, _CAPTION_INCHES / 2, 0.0)
    reach = np.maximum(radii + rises, needs) + 0.05 + 0.1 * radii
    middles = place_discs(reach, links, width / height)
    centres, scale = middles + 1j * rises, marks.frame(ax, middles, reach)
    sources, targets = np.nonzero(np.triu(links))
    weights = links[sources, targets]
    kept = np.argsort(weights)[-_LINKS_PER_BUBBLE * len(shown) :]
    widths = 0.3 + 7 * weights[kept] / weights.max(initial=0.0)
    ends = centres[sources[kept]], centres[targets[kept]]
    marks.arcs(ax, *ends, colors=MUTED, linewidths=widths, alpha=0.5)
    marks.discs(ax, centres, radii, facecolors=0.3 + 0.7 * scene.colours[shown], edgecolors="white")
    points = middles - 1j * radii * (rises > 0)
    for point, caption, size in zip(points, captions, sizes, strict=True):
        text = f"{caption}\n{size:,} nodes"
        marks.write(ax, point, text, fontsize=marks.FONT_SIZE * min(scale, 1.0))
    which = f"{len(scene.sizes):,} parts"
    if len(shown) < len(scene.sizes):
        which = (
            f"The {len(shown)} largest of {which} ({sizes.sum() / scene.sizes.sum():.0%} of nodes)"
        )
    title.set_text(f"{which},\nby label and {scene.kind_of_name()}")


def _add_legend(ax: "Axes", scene: _Scene, *, has_negative_edges: bool) -> None:
    listed, dot = scene.largest_joined()[:_MOST_IN_LEGEND], {"marker": "o", "linestyle": ""}
    entries: list[tuple[str, dict[str, Any]]] = [
        (f"{scene.caption(part)} ({scene.sizes[part]:,})", dot | {"color": scene.colours[part]})
        for part in listed
    ]
    if others := len(scene.sizes) - len(listed):
        nodes = scene.sizes.sum() - scene.sizes[listed].sum()
        entries.append((f"{others:,} more ({nodes:,})", {"linestyle": ""}))
    if has_negative_edges:
        entries.append(("negative edge", _NEGATIVE | {"linewidth": 1}))
    has_names = scene.names or any(
        scene.name_of(scene.leaders[part]) is not None for part in listed
    )
    marks.add_legend(
        ax, entries, f"Part: {scene.kind_of_name()} (nodes)" if has_names else "Part (nodes)"
    )
