"""A file's graph with each node's community, as GraphML or GEXF for Gephi."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, BinaryIO

import networkx as nx

from nx_spectralcut.adapters.files.contents import Contents

Values = dict[str, Any]

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Where GEXF and GML keep a drawing, and the plain attributes that Gephi takes it from.
_DRAWING = {
    "viz.size": "size",
    **{f"viz.color.{channel}": channel for channel in "rgb"},
    **{f"{group}.{axis}": axis for group in ("viz.position", "graphics") for axis in "xyz"},
}
# NetworkX writes attributes with these names as GEXF's own structure.
_GEXF_STRUCTURE = {"start", "end", "pid", "parents", "spells", "slices", "viz"}
_LONG = range(-(2**63), 2**63)


def write_graphml(contents: Contents, labels: Sequence[int], stream: BinaryIO) -> None:
    G, nodes, edges = _labelled_graph(contents, labels)
    for group in nodes, edges, [G.graph]:
        _make_plain(group, kept=())
    nx.write_graphml_xml(G, stream, edge_id_from_attribute="id")


def write_gexf(contents: Contents, labels: Sequence[int], stream: BinaryIO) -> None:
    G, nodes, edges = _labelled_graph(contents, labels)
    for group, reserved in (nodes, {"id"}), (edges, {"type", "key"}):
        if contents.has_gexf_structure:
            timelines = {name for values in group for name in values if type(values[name]) is list}
            _make_plain(group, kept=_GEXF_STRUCTURE | timelines)
        else:
            _make_plain(group, kept=())
            reserved |= _GEXF_STRUCTURE
        for name in reserved:
            _move_aside(group, name)
    if not contents.has_gexf_structure:
        G.graph = {"name": _text(G.name)}
        for values in nodes:
            if {type(values.get(axis)) for axis in "xy"} <= {int, float}:
                values["viz"] = {"position": {axis: values.get(axis, 0.0) for axis in "xyz"}}
    nx.write_gexf(G, stream)


def _labelled_graph(
    contents: Contents, labels: Sequence[int]
) -> tuple[Any, list[Values], list[Values]]:
    """The graph, and the attribute dictionaries of its nodes and of its edges."""
    G: Any = nx.MultiDiGraph() if contents.directed else nx.MultiGraph()
    G.graph.update(contents.graph_attributes)
    names = list(map(_text, contents.nodes))
    G.add_nodes_from(
        (name, contents.node_attributes.get(node, {})) for node, name in enumerate(names)
    )
    ends = zip(contents.sources.tolist(), contents.targets.tolist(), strict=True)
    edges = [dict(contents.edge_attributes.get(edge, {})) for edge in range(len(contents.weights))]
    _add_column(edges, "weight", contents.weights.tolist())
    G.add_edges_from(
        (names[source], names[target], None, values)
        for (source, target), values in zip(ends, edges, strict=True)
    )
    # A multigraph's edge keys would be written as one more attribute.
    if G.number_of_edges() == (simple := (nx.DiGraph if contents.directed else nx.Graph)(G)).size():
        G = simple
    nodes, edges = list(G.nodes.values()), [values for _, _, values in G.edges(data=True)]
    _add_column(nodes, "community", labels)
    # Both formats need an id for each edge that no other has.
    if len({str(values["id"]) for values in edges if "id" in values}) < len(edges):
        _add_column(edges, "id", list(map(str, range(len(edges)))))
    for name, values in zip(names, nodes, strict=True):
        if values.get("label") is None:
            values["label"] = name
    return G, nodes, edges


def _add_column(group: list[Values], name: str, column: Sequence[Any]) -> None:
    if any(values.get(name, new) != new for values, new in zip(group, column, strict=True)):
        _move_aside(group, name)
    for values, new in zip(group, column, strict=True):
        values[name] = new


def _move_aside(group: list[Values], name: str) -> None:
    """Keep the input's attribute `name` under a name that is free."""
    free = f"input_{name}"
    while any(free in values for values in group):
        free = f"input_{free}"
    for values in group:
        if name in values:
            values[free] = values.pop(name)


def _make_plain(group: list[Values], kept: Collection[str]) -> None:
    """Give each attribute, except those `kept`, one scalar type throughout the group."""
    kinds = defaultdict(set)
    for values in group:
        flat = dict(_flattened(values, kept))
        for name in _DRAWING.keys() & flat.keys():
            if _DRAWING[name] not in flat:
                flat[_DRAWING[name]] = flat.pop(name)
        values.clear()
        values.update(flat)
        for name in flat.keys() - kept:
            is_too_long = type(flat[name]) is int and flat[name] not in _LONG
            kinds[name].add(str if is_too_long else type(flat[name]))
    for values in group:
        for name in values.keys() - kept:
            if kinds[name] == {int, float}:
                values[name] = float(values[name])
            elif kinds[name] not in ({int}, {float}, {bool}):
                values[name] = _text(values[name])


def _flattened(
    values: Mapping[str, Any], kept: Collection[str], prefix: str = ""
) -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if isinstance(value, dict) and name not in kept:
            yield from _flattened(value, (), f"{prefix}{name}.")
        elif value is not None:
            yield _text(f"{prefix}{name}"), value


def _text(value: object) -> str:
    text = json.dumps(value, default=str) if isinstance(value, list) else str(value)
    if _NOT_IN_XML.search(text):
        raise nx.NetworkXError(f"{text!r} has a control character that XML cannot hold; write CSV")
    return text
