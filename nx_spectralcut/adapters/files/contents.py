"""What every reader is asked and returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from nx_spectralcut.adapters.converted import asymmetry, loop_factor
from nx_spectralcut.adapters.weights import DEFAULT_WEIGHT
from nx_spectralcut.graph.record import Array, Floats

Values = dict[str, Any]


class Options(NamedTuple):
    """The arguments of `read_graph`."""

    format: str | None = None
    weight: str | int | None = DEFAULT_WEIGHT
    columns: Sequence[str | int] | None = None
    header: bool | None = None
    delimiter: str | None = None
    bipartite: bool | None = None
    encoding: str | None = None
    network: int | None = None
    keeps_columns: bool = False  # An edge list's other columns cost time, so only exports ask.
    time: str | int | None = None  # The column or attribute that `Contents.times` is to hold.


@dataclass(frozen=True)
class Contents:
    """A file's edges, each once, as positions in `nodes`. Attributes are keyed by position."""

    nodes: Sequence[Any]
    sources: Array
    targets: Array
    weights: Floats
    directed: bool = False
    node_attributes: Mapping[int, Values] = field(default_factory=dict)
    edge_attributes: Mapping[int, Values] = field(default_factory=dict)
    graph_attributes: Values = field(default_factory=dict)
    sides: Array | None = None
    is_numbered: bool = False  # Other files list values for its nodes by their order alone.
    document: Element | None = None  # The XML whose nodes and edges these are, in order.
    undirected: Array | None = None  # In a directed file, the edges that have no direction.
    is_ordered: bool = True  # As in `Terms`.
    former_ids: Sequence[Any] = ()  # What the tables of earlier versions call the nodes.
    times: Sequence[str] | None = None

    def node_column(self, name: str) -> list[Any]:
        return [self.node_attributes.get(node, {}).get(name) for node in range(len(self.nodes))]

    def own_names(self) -> list[str] | None:
        """What the file calls its nodes, if that is not their ids. Classes are no names."""
        for attribute in ("name", "Name", "label", "Label") if self.node_attributes else ():
            given = ["" if name is None else str(name) for name in self.node_column(attribute)]
            names = [name or str(node) for name, node in zip(given, self.nodes, strict=True)]
            if 2 * len(set(given) - {""}) > len(given) and names != list(map(str, self.nodes)):
                return names
        return None


def two_sided(left: list[str], right: list[str], marked: bool = False) -> list[str]:
    """The names of one side and then the other, with a mark if they need one."""
    if marked or not set(left).isdisjoint(right):
        return [f"L{name}" for name in left] + [f"R{name}" for name in right]
    return left + right


def sides_of(edges: Contents) -> Array:
    """Whether each node is ever a source, and whether it is ever a target."""
    is_end = np.zeros((2, len(edges.nodes)), bool)
    is_end[0, edges.sources] = is_end[1, edges.targets] = True
    return is_end


def split_sides(edges: Contents) -> tuple[list[Any], list[Any], Contents]:
    """The sources, the targets, and the edges between them as two kinds of node."""
    is_end = sides_of(edges)
    left, right = (list(compress(edges.nodes, side)) for side in is_end)
    ranks = is_end.cumsum().reshape(2, -1) - 1
    sources, targets = ranks[0, edges.sources], ranks[1, edges.targets]
    sides = np.repeat([False, True], [len(left), len(right)])
    return left, right, replace(edges, sources=sources, targets=targets, sides=sides)


def even_loops(edges: Contents) -> Contents:
    """A list's loops, doubled if it doubles the other edges by giving them both ways."""
    if not (is_loop := edges.sources == edges.targets).any():
        return edges
    factor = loop_factor([asymmetry(edges.sources, edges.targets, edges.weights)])
    return replace(edges, weights=edges.weights * np.where(is_loop, factor, 1.0))
