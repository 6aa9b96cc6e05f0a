"""A file's graph with each node's community and its colour, as GraphML or GEXF for Gephi.

An input in the same format is added to, so it keeps even what no reader here understands.
"""

import colorsys
import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from functools import partial
from itertools import compress, count, filterfalse
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import networkx as nx

from nx_spectralcut.adapters.files.contents import Contents, Values
from nx_spectralcut.adapters.files.markup import declarations

Column = dict[int, Any]  # By position, as each node may have attributes of its own.
Columns = dict[str, Column]

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# A step of the golden ratio round the colour wheel keeps the first hues farthest apart.
_HUE_STEP = (5**0.5 - 1) / 2


def export(contents: Contents, labels: Sequence[int], format: str) -> str:
    is_own = contents.document is not None and contents.document.tag == format
    root = deepcopy(contents.document) if is_own else None
    root = _skeleton(contents, format) if root is None else root
    nodes, edges = _columns(contents.node_attributes), _columns(contents.edge_attributes)
    if contents.sides is not None:
        nodes.setdefault("bipartite", dict(enumerate(contents.sides.astype(int).tolist())))
    names = contents.own_names() or map(str, contents.nodes)
    added = {"label": dict(enumerate(names)) | nodes.get("label", {})}
    added["community"] = dict(enumerate(labels))
    palette = {label: _colour(label) for label in set(labels)}
    for at, channel in enumerate("rgb"):
        added[channel] = {node: palette[label][at] for node, label in enumerate(labels)}
    weights, ids = dict(enumerate(contents.weights.tolist())), edges.get("id", {})
    if len(set(map(str, ids.values()))) < len(weights):
        ids = {edge: edge for edge in weights}
    write = _add_to_graphml if format == "graphml" else partial(_add_to_gexf, is_own=is_own)
    write(root, "node", nodes, added)
    write(root, "edge", edges, {"id": ids, "weight": weights})
    if format == "graphml":
        write(root, "graph", _columns({0: contents.graph_attributes}), {})
    indent(root)
    # A reader would take a bare carriage return for a line feed.
    text = tostring(root, "unicode", xml_declaration=False).replace("\r", "&#13;")
    if found := _NOT_IN_XML.search(text):
        raise nx.NetworkXError(f"XML cannot hold the control character {found[0]!r}; write CSV")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _skeleton(contents: Contents, format: str) -> Element:
    root, direction = Element(format), "directed" if contents.directed else "undirected"
    if format == "graphml":
        nodes = edges = SubElement(root, "graph", edgedefault=direction)
    else:
        graph = SubElement(root, "graph", defaultedgetype=direction)
        nodes, edges = SubElement(graph, "nodes"), SubElement(graph, "edges")
    ids = list(map(str, contents.nodes))
    nodes.extend([Element("node", id=name) for name in ids])
    ends = zip(contents.sources.tolist(), contents.targets.tolist(), strict=True)
    links = [SubElement(edges, "edge", source=ids[one], target=ids[other]) for one, other in ends]
    mark = {"directed": "false"} if format == "graphml" else {"type": "undirected"}
    for link in compress(links, () if contents.undirected is None else contents.undirected):
        link.attrib |= mark
    return root


def _add_to_graphml(root: Element, kind: str, columns: Columns, added: Columns) -> None:
    root.set("xmlns", "http://graphml.graphdrawing.org/xmlns")
    columns = _merge(columns, added, declarations(root, kind), "attr.name")
    if kind == "edge":
        columns.pop("id", None)
        for edge, element in enumerate(root.iter(kind)):
            element.set("id", str(added["id"][edge]))
    keys, data = [], defaultdict(list)
    for (name, column), key in zip(columns.items(), _free_ids(root, "key", "d"), strict=False):
        described = {"id": key, "for": kind, "attr.name": name, "attr.type": _type(column)}
        keys.append(Element("key", described))
        for position, value in column.items():
            data[position].append(Element("data", key=key))
            data[position][-1].text = _text(value)
    after_keys = len(root.findall("desc") + root.findall("key"))
    root[after_keys:after_keys] = keys
    for position, element in enumerate(list(root.iter(kind))):
        # A node's data come before any graph within it.
        end = len(element) - (element.find("graph") is not None)
        element[end:end] = data.pop(position, [])


def _add_to_gexf(root: Element, kind: str, columns: Columns, added: Columns, is_own: bool) -> None:
    version = root.get("version") if root.get("version") in ("1.1", "1.3") else "1.2"
    space = "http://gexf.net/1.3" if version == "1.3" else f"http://www.gexf.net/{version}draft"
    root.attrib |= {"xmlns": space, "xmlns:viz": f"{space}/viz", "version": str(version)}
    root.attrib.pop("xsi:schemaLocation", None)
    # GEXF has places of its own for all that is added, except the community.
    placed = {*added, *(columns if is_own else ())} - {"community"}
    columns = _merge(columns, added, declarations(root, kind), "title")
    listed = {name: column for name, column in columns.items() if name not in placed}
    group, data = Element("attributes", {"class": kind, "mode": "static"}), defaultdict(list)
    for (name, column), key in zip(listed.items(), _free_ids(root, "attribute"), strict=False):
        SubElement(group, "attribute", id=key, title=name, type=_type(column))
        for position, value in column.items():
            data[position].append(Element("attvalue", {"for": key}, value=_text(value)))
    if len(group):
        next(root.iter("graph")).insert(0, group)
    native = sorted({"id", "label", "weight"} & added.keys())
    for position, element in enumerate(list(root.iter(kind))):
        element.attrib |= {name: _text(added[name][position]) for name in native}
        if position in data:
            if (values := element.find("attvalues")) is None:
                element.insert(0, values := Element("attvalues"))
            values.extend(data[position])
        if kind == "node":
            element[:] = [part for part in element if not part.tag.endswith(":color")]
            SubElement(element, "viz:color", {name: str(added[name][position]) for name in "rgb"})
            x, y = (listed.get(axis, {}).get(position) for axis in "xy")
            if {type(x), type(y)} <= {int, float}:
                SubElement(element, "viz:position", x=str(x), y=str(y), z="0")


def _merge(columns: Columns, added: Columns, keys: list[Element], name_field: str) -> Columns:
    """The columns that `keys` do not declare yet. One whose name is needed is moved aside."""
    columns = dict(columns)
    declared = {key.get(name_field, key.get("id", "")): key for key in keys}
    for name in [*(columns | declared)]:
        needed = "weight" if name.casefold() == "weight" else name  # As readers look for it.
        if needed in added and columns.get(name) != added[needed]:
            free = f"input_{name}"
            while free in columns or free in declared:
                free = f"input_{free}"
            if name in columns:
                columns[free] = columns.pop(name)
            if name in declared:
                declared[free] = declared.pop(name)
                declared[free].set(name_field, free)
    return {name: column for name, column in (columns | added).items() if name not in declared}


def _columns(attributes: Mapping[int, Values]) -> Columns:
    def flattened(values: Values, prefix: str) -> Iterator[tuple[str, Any]]:
        for name, value in values.items():
            if isinstance(value, dict):
                yield from flattened(value, f"{prefix}{name}.")
            elif value is not None:
                yield f"{prefix}{name}", value if isinstance(value, int | float) else _text(value)

    columns: Columns = {}
    for position, values in attributes.items():
        for name, value in flattened(values, ""):
            columns.setdefault(name, {})[position] = value
    return columns


def _free_ids(root: Element, tag: str, prefix: str = "") -> Iterator[str]:
    taken = {key.get("id") for key in root.iter(tag)}
    return filterfalse(taken.__contains__, (f"{prefix}{number}" for number in count()))


def _type(column: Column) -> str:
    kinds = set(map(type, column.values()))
    if kinds == {int}:
        return "long" if all(abs(value) < 2**63 for value in column.values()) else "string"
    return "boolean" if kinds == {bool} else "double" if kinds <= {int, float} else "string"


def _text(value: object) -> str:
    if (
        isinstance(value, str)
        or type(value) is int
        or (type(value) is float and math.isfinite(value))
    ):
        return str(value)
    return json.dumps(value, default=str, ensure_ascii=False)


def _colour(label: int) -> list[int]:
    saturation, brightness = 0.75 - label % 3 * 0.15, 0.9 - label % 2 * 0.15
    shade = colorsys.hsv_to_rgb(0.58 + label * _HUE_STEP, saturation, brightness)
    return [round(255 * channel) for channel in shade]
