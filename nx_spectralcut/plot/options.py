"""The positions, names and colours that a user gives to a plot."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.graph.record import Array, Floats
from nx_spectralcut.plot.canvas import MUTED, part_colours

# From a node's position to its name, or to None if it has none.
Namer = Callable[[int], object]


def read_points(pos: Any, nodes: Sequence[Hashable]) -> Array:
    """Each node's position, as a complex number."""
    if hasattr(pos, "iloc"):
        pos = dict(zip(pos.index, pos.to_numpy(), strict=True))
    try:
        points = np.array([pos[node] for node in nodes] if _is_keyed(pos) else pos, float)
    except KeyError as error:
        raise nx.NetworkXError(f"pos has no position for node {error.args[0]!r}") from None
    except (TypeError, ValueError) as error:
        raise nx.NetworkXError(f"pos must give each node two numbers: {error}") from None
    if points.shape != (len(nodes), 2):
        raise nx.NetworkXError(
            f"pos must give {len(nodes):,} nodes two numbers each, not be of shape {points.shape}"
        )
    if not (is_finite := np.isfinite(points).all(axis=1)).all():
        raise nx.NetworkXError(f"the position of node {nodes[is_finite.argmin()]!r} is not finite")
    return points @ np.array([1, 1j])


def read_labels(labels: Any, nodes: Sequence[Hashable]) -> Namer:
    if labels is None or labels is True:
        return nodes.__getitem__
    if labels is False:
        return lambda _: None
    if isinstance(labels, Mapping) or hasattr(labels, "iloc"):
        return lambda position: labels.get(nodes[position])
    if _is_keyed(labels):
        return lambda position: labels[nodes[position]]
    if isinstance(labels, str) or not hasattr(labels, "__len__") or len(labels) != len(nodes):
        raise nx.NetworkXError(
            f"labels must be a dict of nodes' names, a list of all {len(nodes):,}, or False"
        )
    return list(labels).__getitem__


def read_colours(colors: Any, parts: Sequence[Hashable]) -> Floats:
    """An RGB row for each of the parts, which have these labels."""
    from matplotlib.colors import to_rgba_array

    if colors is None:
        return part_colours(np.arange(len(parts)))
    if isinstance(colors, Mapping):
        given = _by_position("colors", colors, parts)
        colors = [given.get(position, MUTED) for position in range(len(parts))]
    try:
        return to_rgba_array(colors)[:, :3].take(np.arange(len(parts)), axis=0, mode="wrap")
    except (TypeError, ValueError, IndexError) as error:
        raise nx.NetworkXError(f"colors must be a list or a dict of colours: {error}") from None


def read_names(names: Any, parts: Sequence[Hashable]) -> dict[int, object]:
    """The names that some of the `parts` were given, by their positions."""
    if names is None:
        return {}
    if not hasattr(names, "items"):
        raise nx.NetworkXError("names must be a dict from parts' labels, as Description.names is")
    return _by_position("names", names, parts)


def _by_position(title: str, values: Any, parts: Sequence[Hashable]) -> dict[int, Any]:
    positions = {part: position for position, part in enumerate(parts)}
    try:
        return {positions[part]: value for part, value in values.items()}
    except KeyError as error:
        raise nx.NetworkXError(
            f"{title} has {error.args[0]!r}, which labels no part; one label is {parts[0]!r}"
        ) from None


def _is_keyed(values: Any) -> bool:
    return isinstance(values, Mapping) or hasattr(values, "get_graph")  # Or a property map.
