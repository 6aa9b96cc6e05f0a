"""Pajek networks. NetworkX's reader merges nodes that share a label, and drops later sections."""

import re
from array import array
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.files.contents import (
    Contents,
    Weight,
    is_number,
    parse_node_number,
    parse_weight,
    uses_weights,
)
from nx_spectralcut.adapters.files.source import check_declared_nodes, check_text, line_error, lines

_FIELD = re.compile(r'"([^"]*)"|(\S+)')
_COUNT = re.compile(r"[0-9]{1,18}$")
_DIRECTED_SECTIONS = {"*arcs", "*arcslist", "*matrix"}
_SHAPES = {"ellipse", "box", "diamond", "triangle", "cross", "empty", "house", "man", "woman"}


def read_pajek(data: bytes, weight: Weight) -> Contents:
    check_text(data)
    network = _Network(len(data), uses_weights(weight))
    for line, text in enumerate(lines(data), 1):
        fields = [a or b for a, b in _FIELD.findall(text)] if '"' in text else text.split()
        if not fields or fields[0].startswith(("%", "#")):
            continue
        if fields[0].startswith("*"):
            network.open_section(fields, line)
        else:
            network.read_row(fields, line)
    return network.contents()


class _Network:
    """A network under construction, and the section of its file that is being read."""

    def __init__(self, file_size: int, is_weighted: bool) -> None:
        self.file_size, self.is_weighted = file_size, is_weighted
        self.node_count = -1
        # A two-mode network's matrix has the first mode as rows and the second as columns.
        self.first_mode = 0
        self.matrix_rows_left = 0
        self.directed = self.is_section_directed = False
        self.sources, self.targets, self.weights = array("i"), array("i"), array("d")
        self.node_attributes: dict[int, dict[str, Any]] = {}
        self.edge_attributes: dict[int, dict[str, Any]] = {}
        self.read_row: Callable[[list[str], int], None] = self._ignore

    def open_section(self, fields: list[str], line: int) -> None:
        name = fields[0].lower()
        readers = {
            "*edges": self._edge,
            "*arcs": self._edge,
            "*edgeslist": self._neighbours,
            "*arcslist": self._neighbours,
            "*matrix": self._matrix_row,
        }
        self._check_matrix_ended()
        if name == "*vertices" and self.node_count < 0:
            self._declare_nodes(fields[1:], line)
        elif name in readers and self.node_count >= 0:
            self.read_row = readers[name]
            self.is_section_directed = name in _DIRECTED_SECTIONS
            self.matrix_rows_left = (self.first_mode or self.node_count) * (name == "*matrix")
        elif name != "*network" or self.node_count >= 0:
            raise line_error(
                line,
                f"unexpected {fields[0]}; expected one *Vertices section, and then *Edges, *Arcs, "
                "*Edgeslist, *Arcslist or *Matrix",
            )

    def contents(self) -> Contents:
        if self.node_count < 0:
            raise nx.NetworkXError("a Pajek file needs a *Vertices line")
        self._check_matrix_ended()
        nodes: Sequence[Hashable] = range(1, self.node_count + 1)
        labels = {values["label"] for values in self.node_attributes.values()}
        if len(labels) == self.node_count:
            nodes = [self.node_attributes[node]["label"] for node in range(self.node_count)]
        sources, targets, weights = map(np.asarray, (self.sources, self.targets, self.weights))
        attributes = self.node_attributes, self.edge_attributes
        return Contents(nodes, sources, targets, weights, self.directed, *attributes)

    def _declare_nodes(self, counts: list[str], line: int) -> None:
        if len(counts) not in (1, 2) or not all(map(_COUNT.match, counts)):
            raise line_error(line, "*Vertices must be followed by the number of nodes")
        self.node_count, self.first_mode, *_ = *map(int, counts), 0
        if self.first_mode > self.node_count:
            raise line_error(line, "the first mode has more nodes than the network")
        check_declared_nodes(self.node_count, self.file_size)
        self.read_row = self._vertex

    def _ignore(self, fields: list[str], line: int) -> None:
        """A title above the first section."""

    def _vertex(self, fields: list[str], line: int) -> None:
        node = parse_node_number(fields[0], self.node_count, line)
        if node in self.node_attributes:
            raise line_error(line, f"node {fields[0]} is listed twice; is an *Edges line missing?")
        label, *rest = fields[1:] or fields
        values: dict[str, Any] = {"label": label}
        for axis in "xyz":
            if rest and is_number(rest[0]):
                values[axis] = float(rest.pop(0))
        if rest and rest[0].lower() in _SHAPES:
            values["shape"] = rest.pop(0)
        self.node_attributes[node] = _pairs(rest) | values

    def _edge(self, fields: list[str], line: int) -> None:
        if len(fields) < 2:
            raise line_error(line, f"an edge needs two nodes, but found {fields}")
        source, target = (parse_node_number(end, self.node_count, line) for end in fields[:2])
        rest = fields[2:]
        # The weight is optional, and options such as "c Blue" may follow either way.
        has_weight = len(rest) == 1 or (rest and not rest[0].isalpha())
        weight = self._weight(rest.pop(0), line) if has_weight else 1.0
        if rest and is_number(rest[0]):
            raise line_error(line, f"an edge has one weight, but found {fields[:6]}")
        if rest:
            self.edge_attributes[len(self.weights)] = _pairs(rest)
        self._add(source, target, weight)

    def _neighbours(self, fields: list[str], line: int) -> None:
        source, *targets = (parse_node_number(end, self.node_count, line) for end in fields)
        for target in targets:
            self._add(source, target, 1.0)

    def _matrix_row(self, fields: list[str], line: int) -> None:
        rows, columns = self.first_mode or self.node_count, self.node_count - self.first_mode
        if len(fields) != columns or not self.matrix_rows_left:
            raise line_error(line, f"the matrix must have {rows} rows of {columns} numbers")
        for target, text in enumerate(fields, self.first_mode):
            if not is_number(text) or float(text):
                self._add(rows - self.matrix_rows_left, target, self._weight(text, line))
        self.matrix_rows_left -= 1

    def _check_matrix_ended(self) -> None:
        if self.matrix_rows_left:
            raise nx.NetworkXError(f"the matrix lacks its last {self.matrix_rows_left} rows")

    def _weight(self, text: str, line: int) -> float:
        return parse_weight(text, line) if self.is_weighted else 1.0

    def _add(self, source: int, target: int, weight: float) -> None:
        # Pajek saves an empty *Arcs section in undirected networks, so only an arc counts.
        self.directed |= self.is_section_directed
        self.sources.append(source)
        self.targets.append(target)
        self.weights.append(weight)


def _pairs(fields: list[str]) -> dict[str, Any]:
    return dict(zip(fields[::2], fields[1::2], strict=False))
