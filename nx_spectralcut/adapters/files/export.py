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
    G = _labelled_graph(contents, labels)
    for group in list(G.nodes.values()), list(G.edges.values()), [G.graph]:
        _make_plain(group, kept=())
    nx.write_graphml_xml(G, stream)


def write_gexf(contents: Contents, labels: Sequence[int], stream: BinaryIO) -> None:
    G = _labelled_graph(contents, labels)
    nodes, edges = list(G.nodes.values()), list(G.edges.values())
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
    for (_, _, key), values in G.edges.items():
        values["id"] = key
    # A multigraph's keys would be written a second time, as an attribute.
    simple = nx.DiGraph(G) if contents.directed else nx.Graph(G)
    nx.write_gexf(simple if simple.number_of_edges() == len(edges) else G, stream)


def _labelled_graph(contents: Contents, labels: Sequence[int]) -> Any:
    """A multigraph whose edges are keyed by ids that no two share, as both formats need."""
    names = list(map(_text, contents.nodes))
    nodes = [dict(contents.node_attributes.get(node, {})) for node in range(len(names))]
    _add_column(nodes, "community", labels)
    for name, values in zip(names, nodes, strict=True):
        if values.get("label") is None:
            values["label"] = name
    edges = [dict(contents.edge_attributes.get(edge, {})) for edge in range(len(contents.weights))]
    _add_column(edges, "weight", contents.weights.tolist())
    if len({str(values["id"]) for values in edges if "id" in values}) < len(edges):
        _add_column(edges, "id", range(len(edges)))
    ids = [_text(values.pop("id")) for values in edges]
    ends = (map(names.__getitem__, end.tolist()) for end in (contents.sources, contents.targets))
    G = nx.MultiDiGraph() if contents.directed else nx.MultiGraph()
    G.graph.update(contents.graph_attributes)
    G.add_nodes_from(zip(names, nodes, strict=True))
    G.add_edges_from(zip(*ends, ids, edges, strict=True))
    return G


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
