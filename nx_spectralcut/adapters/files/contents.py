"""What every reader is asked and returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from nx_spectralcut.adapters.files.values import DEFAULT_WEIGHT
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


def two_sided(left: list[str], right: list[str], *edges: Array, marked: bool) -> Contents:
    """Edges from positions in `left` to positions in `right`, whose names may need a mark."""
    names = left + right
    if marked or not set(left).isdisjoint(right):
        names = [f"L{name}" for name in left] + [f"R{name}" for name in right]
    sources, targets, weights = edges
    sides = np.arange(len(names)) >= len(left)
    return Contents(names, sources, targets + len(left), weights, sides=sides)
