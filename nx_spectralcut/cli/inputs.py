"""What a command reads: the graph, and tables of labels for its nodes."""

import errno
import re
import warnings
from collections.abc import Hashable, Mapping, Sequence
from itertools import filterfalse
from pathlib import Path
from typing import Any, Literal, NamedTuple

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.files.contents import Contents
from nx_spectralcut.adapters.files.names import whole_number
from nx_spectralcut.adapters.files.partition_tables import Labels, NodeIndex, read_labels, table_csv
from nx_spectralcut.adapters.files.source import line_error, naming_file
from nx_spectralcut.adapters.files.values import to_number
from nx_spectralcut.adapters.libraries import is_missing
from nx_spectralcut.adapters.partitions import to_named_labels
from nx_spectralcut.adapters.snapshot import SpectralGraph
from nx_spectralcut.graph.record import Array, Floats

_PART_NUMBER = re.compile("0|[1-9][0-9]{0,8}")


class GraphFile(NamedTuple):
    """The graph in FILE, and what else the file says of it."""

    graph: SpectralGraph
    contents: Contents
    encoding: str | None

    def labels(self, parts: Any) -> list[int]:
        """Each node's place in a list of sets, of which some may be empty."""
        labels, names = to_named_labels(parts, self.graph.terms)
        return np.array(names)[labels].tolist()

    def members(self, labels: Sequence[int]) -> list[list[Hashable]]:
        members: list[list[Hashable]] = [[] for _ in range(max(labels) + 1)]
        for node, label in zip(self.graph, labels, strict=True):
            members[label].append(node)
        return members

    def names(self) -> dict[Hashable, str] | None:
        """The file's own name for each node, if that is not its id."""
        names = self.contents.own_names()
        return dict(zip(self.graph, names, strict=True)) if names else None

    def positions(self) -> Array | None:
        """The file's own drawing, if it places every node, and few of them on top of another."""
        axes = [self.contents.node_column(axis) for axis in "xy"]
        if not all(isinstance(value, int | float) for axis in axes for value in axis):
            return None
        points = np.array(axes, float).T
        is_drawing = np.isfinite(points).all() and 2 * len(np.unique(points, axis=0)) > len(points)
        return points if is_drawing else None

    def has(self, name: str) -> bool:
        return name in self.contents.node_attributes.get(0, {})

    def attribute(self, name: str) -> list[Any]:
        """The values of the node attribute that an option names in place of a file."""
        column = self.contents.node_column(name)
        if all(value is None for value in column):
            known = sorted(set().union(*self.contents.node_attributes.values()), key=str)
            others = f", nor a node attribute: those are {known[:20]}" if known else ""
            raise FileNotFoundError(errno.ENOENT, f"No such file{others}", name)
        return column

    def known_labels(self, source: Path) -> Labels:
        """A table's labels, or else a node attribute's. If all are parts' numbers, as integers."""
        if source.exists():
            known, unknown = read_labels(source, self.contents, self.encoding)
        else:
            values = zip(self.graph, self.attribute(str(source)), strict=True)
            texts = {node: whole_number(str(v)) for node, v in values if not is_missing(v)}
            known, unknown = {node: text for node, text in texts.items() if text}, []
        if not known:
            raise nx.NetworkXError(f"{source}: it labels no node of the graph")
        if all(map(_PART_NUMBER.fullmatch, set(known.values()))):
            known = {node: int(label) for node, label in known.items()}
        return Labels(known, unknown)

    def strict_labels(self, source: Path) -> dict[Hashable, Any]:
        """The same for a table that must name no other nodes than the graph's."""
        known, unknown = self.known_labels(source)
        with naming_file(source):
            for line, name in unknown:
                raise line_error(line, f"the graph has no node {name!r}")
        return known

    def partition(self, source: Path) -> dict[Hashable, Any]:
        """The same again, with a label for every node."""
        labels = self.strict_labels(source)
        for node in filterfalse(labels.__contains__, self.graph):
            raise nx.NetworkXError(f"{source}: node {node!r} is missing, or has a blank")
        return labels

    def node_weights(self, source: Path | Literal[False] | None) -> Floats:
        """By default, those that a METIS file gives."""
        if source is None and self.contents.is_numbered and self.has("weight"):
            return np.array(self.attribute("weight"), float)
        if not source:
            return np.ones(len(self.graph))
        given = self.partition(source)
        weights = np.array([to_number(given[node]) for node in self.graph])
        for at in np.flatnonzero(~(np.isfinite(weights) & (weights >= 0))).tolist():
            node = self.contents.nodes[at]
            cause = f"node {node!r} weighs {given[node]!r}, which is no number from 0 up"
            raise nx.NetworkXError(f"{source}: {cause}")
        return weights

    def find(self, names: Sequence[str]) -> list[Hashable]:
        """The nodes with these ids, or these names of the file's own."""
        nodes = list(map(NodeIndex(self.contents).find, names))
        if None in nodes:
            raise nx.NetworkXError(f"the graph has no node {names[nodes.index(None)]!r}")
        return nodes

    def table(self, nodes: Sequence[Hashable], columns: Mapping[str, Sequence[Any]]) -> str:
        """CSV with a row for each of `nodes`, and the file's own names last."""
        own = {"name": [names[node] for node in nodes]} if (names := self.names()) else {}
        return table_csv({"node": list(map(str, nodes)), **columns, **own})

    def truth(self, source: Path) -> dict[Hashable, Any]:
        """Published labels often cover more or fewer nodes than the edges do: use those in both."""
        known, unknown = self.known_labels(source)
        for line, name in unknown[:1]:
            cause = f"the graph has no node {name!r}; such rows left out: {len(unknown):,}"
            warnings.warn(f"{source}: line {line}: {cause}", stacklevel=1)
        if len(known) < len(self.graph):
            node = next(filterfalse(known.__contains__, self.graph))
            cause = f"node {node!r} has no label; comparing {len(known):,} of {len(self.graph):,}"
            warnings.warn(f"{source}: {cause} nodes", stacklevel=1)
        return known
