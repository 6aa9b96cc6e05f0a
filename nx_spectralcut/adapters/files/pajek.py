"""Pajek networks and projects. NetworkX's reader merges nodes that share a label."""

import re
from array import array
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.files.contents import Contents, Options, Values
from nx_spectralcut.adapters.files.source import check_declared_nodes, line_error, lines
from nx_spectralcut.adapters.files.values import (
    is_number,
    parse_nodes,
    parse_weight,
    to_number,
    uses_weights,
)

# A quoted field, a period such as [1-5], which is dropped, or a plain field.
_FIELD = re.compile(r'"([^"]*)"|\[[-\d,* ]+\]|(\S+)')
_COUNTS = re.compile(r"([0-9]{1,18})(?: ([0-9]{1,18}))?$")
_LINKS = ("*edges", "*edgeslist", "*arcs", "*arcslist", "*matrix")
_NODE_VALUES = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")
_SHAPES = {"ellipse", "box", "diamond", "triangle", "cross", "empty", "house", "man", "woman"}


class _Section(NamedTuple):
    line: int
    name: str
    title: str
    texts: list[str]

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        for line, text in enumerate(self.texts, self.line + 1):
            fields = text.split()
            if '"' in text or "[" in text:
                fields = [
                    found[found.lastindex] for found in _FIELD.finditer(text) if found.lastindex
                ]
            if fields and text.lstrip()[0] not in "%#":
                yield line, fields


def read_pajek(data: bytes, options: Options) -> Contents:
    (vertices, *sections), columns = _choose_network(data, options.network)
    if not (counts := _COUNTS.match(vertices.title)) or int(counts[2] or 0) > int(counts[1]):
        raise line_error(vertices.line, "*Vertices takes the number of nodes, then of a first mode")
    node_count, first_mode = int(counts[1]), int(counts[2] or 0)
    check_declared_nodes(node_count, len(data))
    described = _vertices(vertices, node_count)
    nodes: Any = range(1, node_count + 1)
    if len({values["label"] for values in described.values()}) == node_count:
        nodes = [described[node]["label"] for node in range(node_count)]
    for title, cells in columns.items():
        for node, cell in enumerate(cells if len(cells) == node_count else ()):
            described.setdefault(node, {})[title] = (
                int(cell) if cell.isdecimal() else to_number(cell)
            )
    ends, weights, attributes, undirected = array("i"), array("d"), {}, []
    is_weighted = uses_weights(options.weight)
    for section in sections:
        for line, pair, text, values in _links(section, node_count, first_mode):
            undirected.append(section.name.startswith("*edges"))
            if values:
                attributes[len(weights)] = values
            ends.extend(pair)
            weights.append(parse_weight(text, line) if text and is_weighted else 1.0)
    sources, targets = np.asarray(ends[::2]), np.asarray(ends[1::2])
    is_two_mode = first_mode and ((sources < first_mode) != (targets < first_mode)).all()
    sides = np.arange(node_count) >= first_mode if is_two_mode else None
    edges = sources, targets, np.asarray(weights), not all(undirected)
    found = Contents(nodes, *edges, described, attributes, sides=sides, is_numbered=True)
    return replace(found, undirected=np.array(undirected) if found.directed else None)


def _choose_network(data: bytes, number: int | None) -> tuple[list[_Section], dict[str, list[str]]]:
    """A network's sections, and the project's partitions and vectors."""
    sections = [_Section(0, "*network", "", [])]
    for line, text in enumerate(lines(data), 1):
        if text.lstrip().startswith("*"):
            name, *title = text.split()
            sections.append(_Section(line, name.lower(), " ".join(title), []))
        else:
            sections[-1].texts.append(text)
    networks: list[list[_Section]] = []
    titles, columns = [], {}
    for above, section in pairwise(sections):
        if section.name == "*vertices" and above.name in _NODE_VALUES:
            columns[above.title or above.name[1:]] = [fields[0] for _, fields in section.rows()]
        elif section.name == "*vertices":
            networks.append([section])
            titles.append(f"network={len(networks)} for {above.title or 'no name'!r}")
        elif section.name in _LINKS and networks:
            networks[-1].append(section)
        elif section.name not in ("*network", "*description", *_NODE_VALUES):
            raise line_error(section.line, f"unexpected {section.name}, or no *Vertices above it")
    if not networks:
        raise nx.NetworkXError("a Pajek network needs a *Vertices line")
    if number not in range(1, len(networks) + 1) and (number is not None or len(networks) > 1):
        raise nx.NetworkXError(f"choose one of its networks: pass {', or '.join(titles)}")
    return networks[(number or 1) - 1], columns


def _vertices(section: _Section, node_count: int) -> dict[int, Values]:
    described: dict[int, Values] = {}
    for line, fields in section.rows():
        if (node := parse_nodes(fields[:1], node_count, line)[0]) in described:
            raise line_error(line, f"node {fields[0]} is listed twice; is an *Edges line missing?")
        label, *rest = fields[1:] or fields
        values: Values = {"label": label}
        for axis in "xyz":
            if rest and is_number(rest[0]):
                values[axis] = float(rest.pop(0))
        if rest and rest[0].lower() in _SHAPES:
            values["shape"] = rest.pop(0)
        described[node] = dict(zip(rest[::2], rest[1::2], strict=False)) | values
    return described


def _links(
    section: _Section, node_count: int, first_mode: int
) -> Iterator[tuple[int, list[int], str, Values]]:
    """Each link's line, ends, weight as text, and attributes."""
    shared = {"relation": section.title.lstrip(": ")} if section.title.startswith(":") else {}
    if section.name == "*matrix":
        # A two-mode network's matrix has the first mode as rows and the second as columns.
        height, width = first_mode or node_count, node_count - first_mode
        cells = [(line, text) for line, fields in section.rows() for text in fields]
        if len(cells) != height * width:
            raise line_error(section.line, f"the matrix must have {height} rows of {width} numbers")
        for place, (line, text) in enumerate(cells):
            if to_number(text):
                yield line, [place // width, first_mode + place % width], text, shared
        return
    is_list = section.name.endswith("list")
    for line, fields in section.rows():
        values = {"relation": fields.pop(0)[:-1]} if fields[0][-1:] == ":" else shared
        if is_list and fields:
            source, *targets = parse_nodes(fields, node_count, line)
            yield from ((line, [source, target], "", values) for target in targets)
            continue
        # The weight is optional, and options such as "c Blue" may follow either way.
        rest = fields[2:]
        text = rest.pop(0) if len(rest) == 1 or (rest and not rest[0].isalpha()) else ""
        if len(fields) < 2 or (rest and is_number(rest[0])):
            raise line_error(line, f"an edge has two nodes and one weight, but found {fields[:6]}")
        values = values | dict(zip(rest[::2], rest[1::2], strict=False)) if rest else values
        yield line, parse_nodes(fields[:2], node_count, line), text, values
