"""What a command reads: the graph, and tables of labels for its nodes."""

import warnings
from argparse import Namespace
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.files.contents import Contents, Options
from nx_spectralcut.adapters.files.partition_tables import NodeIndex, read_labels, table_csv
from nx_spectralcut.adapters.files.reading import read_file
from nx_spectralcut.adapters.files.source import line_error, naming_file
from nx_spectralcut.adapters.partitions import to_labels
from nx_spectralcut.adapters.snapshot import SpectralGraph
from nx_spectralcut.cli.conflicts import GRAPH_SUFFIXES
from nx_spectralcut.graph.record import Array


class GraphFile(NamedTuple):
    """The graph in FILE, and what else the file says of it."""

    graph: SpectralGraph
    contents: Contents
    encoding: str | None

    def labels(self, parts: Any) -> list[int]:
        return to_labels(parts, self.graph.terms).tolist()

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

    def read_labels(self, path: Path) -> dict[Hashable, str]:
        """A table that names nodes of the graph, and no others."""
        known, unknown = read_labels(path, self.contents, self.encoding)
        with naming_file(path):
            for line, name in unknown:
                raise line_error(line, f"the graph has no node {name!r}")
        return known

    def read_known_labels(self, path: Path) -> dict[Hashable, str]:
        """A table's labels for the graph's nodes, whatever others it has."""
        return read_labels(path, self.contents, self.encoding).known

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

    def read_truth(self, path: Path) -> dict[Hashable, str]:
        """Published labels often cover more or fewer nodes than the edges do: use those in both."""
        truth, unknown = read_labels(path, self.contents, self.encoding)
        if not truth:
            raise nx.NetworkXError(f"{path}: it labels no node of the graph")
        for line, name in unknown[:1]:
            warnings.warn(
                f"{path}: line {line}: the graph has no node {name!r}; "
                f"rows left out for this reason: {len(unknown):,}",
                stacklevel=1,
            )
        if len(truth) < len(self.graph):
            warnings.warn(
                f"{path}: node {next(node for node in self.graph if node not in truth)!r} has no "
                f"label; comparing {len(truth):,} of {len(self.graph):,} nodes",
                stacklevel=1,
            )
        return truth


def read_input(options: Namespace) -> GraphFile:
    given = {name: value for name, value in vars(options).items() if name in Options._fields}
    output = getattr(options, "output", None)
    is_exported = output is not None and output.suffix.lower() in GRAPH_SUFFIXES
    G, contents = read_file(options.file, Options(**given, keeps_columns=is_exported))
    if not len(G):
        raise nx.NetworkXError(f"{options.file}: the graph has no nodes")
    if not isinstance(contents.nodes, range) and len(set(map(str, G))) < len(G):
        name = Counter(map(str, G)).most_common(1)[0][0]
        raise nx.NetworkXError(f"{options.file}: two nodes would both be written as {name!r}")
    return GraphFile(G, contents, options.encoding)
