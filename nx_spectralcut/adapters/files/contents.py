"""What every reader returns, and the rules for weights that they share."""

import math
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import networkx as nx

from nx_spectralcut.adapters.files.source import line_error
from nx_spectralcut.adapters.snapshot import SpectralGraph, snapshot_from_edges
from nx_spectralcut.adapters.terms import Terms
from nx_spectralcut.graph.record import Array, Floats

# The name or number of the column or attribute that holds the weights.
Weight = str | int | None
Attributes = Mapping[int, Mapping[str, Any]]

DEFAULT_WEIGHT = "weight"
WEIGHT_NAMES = ("weight", "weights", "value")
# Numbers that tell edges apart or describe them, and are never their weights.
_NOT_WEIGHTS = {"", "id", "key", "label"}


@dataclass(frozen=True)
class Contents:
    """A file's edges, each once, as positions in `nodes`. Attributes are keyed by position."""

    nodes: Sequence[Hashable]
    sources: Array
    targets: Array
    weights: Floats
    directed: bool = False
    node_attributes: Attributes = field(default_factory=dict)
    edge_attributes: Attributes = field(default_factory=dict)
    graph_attributes: Mapping[str, Any] = field(default_factory=dict)
    has_gexf_structure: bool = False  # Attributes such as "viz" and "spells" are GEXF's own.

    def snapshot(self, weight: Weight) -> SpectralGraph:
        edges = self.sources, self.targets, self.weights
        return snapshot_from_edges(Terms(self.nodes), *edges, self.directed, weight=weight)


def choose_weight(weight: Weight, names: Sequence[str], numeric: Collection[str]) -> str | None:
    """Which of the edges' fields holds the weights. Those in `numeric` hold numbers."""
    if weight is None:
        return None
    for wanted in WEIGHT_NAMES if weight == DEFAULT_WEIGHT else [str(weight)]:
        if wanted in names:
            return wanted
        for name in names:
            if name.casefold() == wanted.casefold():
                return name
    if weight != DEFAULT_WEIGHT:
        raise nx.NetworkXError(f"the edges have no {weight!r}; they have {list(names)}")
    for name in names:
        if name in numeric and name.casefold() not in _NOT_WEIGHTS:
            raise nx.NetworkXError(
                f"nothing is named 'weight', but {name!r} holds numbers; "
                f"pass weight={name!r} to use them, or weight=None"
            )
    return None


def uses_weights(weight: Weight) -> bool:
    """Whether to read the one, unnamed weight of a format that has no other."""
    if weight not in (None, DEFAULT_WEIGHT):
        raise nx.NetworkXError(f"this format has no named weights, so none is called {weight!r}")
    return weight is not None


def is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False


def parse_weight(text: str, line: int) -> float:
    try:
        if 0 <= (weight := float(text)) < math.inf:
            return weight
    except ValueError:
        pass
    raise line_error(
        line,
        f"the weight {text!r} is not a finite, non-negative number written like 1234.5; "
        "correct it, or pass weight=None to ignore the weights",
    )


def parse_node_number(text: str, node_count: int, line: int) -> int:
    """The position of a node in a format that numbers them from 1."""
    try:
        if 1 <= (number := int(text)) <= node_count:
            return number - 1
    except ValueError:
        pass
    raise line_error(line, f"{text!r} is not a node number from 1 to {node_count}")
