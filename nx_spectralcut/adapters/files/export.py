"""A file's graph with each node's community and its colour, as GraphML or GEXF for Gephi.

An input in the same format is added to, so it keeps even what no reader here understands.
"""

import colorsys
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from functools import partial
from itertools import count, filterfalse
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import networkx as nx

from nx_spectralcut.adapters.files.contents import Contents, Values
from nx_spectralcut.adapters.files.markup import declarations

Columns = dict[str, list[Any]]

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NOT_IN_TOKEN = re.compile(r"[^-.:\w]|[\xaa-\xbe\U00010000-\U0010ffff]|^$")
# A step of the golden ratio round the colour wheel keeps the first hues farthest apart.
_HUE_STEP = (5**0.5 - 1) / 2


def export(contents: Contents, labels: Sequence[int], format: str) -> str:
    is_own = contents.document is not None and contents.document.tag == format
    root = deepcopy(contents.document) if is_own else None
    root = _skeleton(contents, format) if root is None else root
    nodes = _columns(contents.node_attributes, len(labels))
    edges = _columns(contents.edge_attributes, len(contents.weights))
    names = contents.own_names() or list(map(str, contents.nodes))
    given = zip(nodes.get("label", names), names, strict=True)
    palette = {label: _colour(label) for label in set(labels)}
    added: Columns = {"label": [name if label is None else label for label, name in given]}
    added |= {"community": list(labels)}
    added |= {channel: [palette[label][at] for label in labels] for at, channel in enumerate("rgb")}
    ids = edges.get("id", [None])
    if None in ids or len(set(ids)) < len(ids):
        ids = list(range(len(contents.weights)))
    write = _add_to_graphml if format == "graphml" else partial(_add_to_gexf, is_own=is_own)
    write(root, "node", nodes, added)
    write(root, "edge", edges, {"id": ids, "weight": contents.weights.tolist()})
    if format == "graphml":
        write(root, "graph", _columns({0: contents.graph_attributes}, 1), {})
    indent(root)
    text = tostring(root, "unicode", xml_declaration=False)
    if found := _NOT_IN_XML.search(text):
        raise nx.NetworkXError(f"XML cannot hold the control character {found[0]!r}; write CSV")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _skeleton(contents: Contents, format: str) -> Element:
    root, direction = Element(format), "directed" if contents.directed else "undirected"
    ids = list(map(str, contents.nodes))
    if format == "graphml":
        ids = _tokens(ids)
        nodes = edges = SubElement(root, "graph", edgedefault=direction)
    else:
        graph = SubElement(root, "graph", defaultedgetype=direction)
        nodes, edges = SubElement(graph, "nodes"), SubElement(graph, "edges")
    nodes.extend([Element("node", id=name) for name in ids])
    for source, target in zip(contents.sources.tolist(), contents.targets.tolist(), strict=True):
        SubElement(edges, "edge", source=ids[source], target=ids[target])
    return root


def _add_to_graphml(root: Element, kind: str, columns: Columns, added: Columns) -> None:
    root.set("xmlns", "http://graphml.graphdrawing.org/xmlns")
    keys = declarations(root, kind)
    columns, elements = _merge(columns, added, keys, "attr.name"), list(root.iter(kind))
    if kind == "edge":
        for element, token in zip(elements, _tokens(list(map(str, added["id"]))), strict=False):
            element.set("id", token)
        columns.pop("id", None)
    taken = {key.get("id") for key in root.findall("key")}
    free_ids = filterfalse(taken.__contains__, map("d{}".format, count()))
    for name, column in zip(_tokens(list(columns)), columns.values(), strict=True):
        key = {"id": next(free_ids), "for": kind, "attr.name": name, "attr.type": _type(column)}
        root.insert(len(root.findall("desc") + root.findall("key")), Element("key", key))
        for element, value in zip(elements, column, strict=False):
            if value is not None:
                (datum := Element("data", key=key["id"])).text = _text(value)
                # A node's data come before any graph within it.
                element.insert(len(element) - (element.find("graph") is not None), datum)


def _add_to_gexf(root: Element, kind: str, columns: Columns, added: Columns, is_own: bool) -> None:
    version = root.get("version") if root.get("version") in ("1.1", "1.3") else "1.2"
    space = "http://gexf.net/1.3" if version == "1.3" else f"http://www.gexf.net/{version}draft"
    root.attrib |= {"xmlns": space, "xmlns:viz": f"{space}/viz", "version": str(version)}
    root.attrib.pop("xsi:schemaLocation", None)
    keys = declarations(root, kind)
    kept = set(columns) if is_own else set()
    columns, elements = _merge(columns, added, keys, "title"), list(root.iter(kind))
    for name in sorted({"id", "label", "weight"} & added.keys()):
        for element, value in zip(elements, added[name], strict=False):
            element.set(name, _text(value))
    for node, element in enumerate(elements if kind == "node" else ()):
        for old in [part for part in element if part.tag.endswith(":color")]:
            element.remove(old)
        SubElement(element, "viz:color", {channel: str(added[channel][node]) for channel in "rgb"})
        place = {axis: columns[axis][node] for axis in "xy" if axis in columns and not is_own}
        if len(place) == 2 and {type(value) for value in place.values()} <= {int, float}:
            SubElement(element, "viz:position", x=str(place["x"]), y=str(place["y"]), z="0")
    taken = {key.get("id") for key in root.iter("attribute")}
    free_ids = filterfalse(taken.__contains__, map(str, count()))
    group = Element("attributes", {"class": kind, "mode": "static"})
    for name, column in columns.items():
        if name == "community" or name not in kept | added.keys():
            key = SubElement(group, "attribute", id=next(free_ids), title=name, type=_type(column))
            for element, value in zip(elements, column, strict=False):
                if value is not None:
                    if (values := element.find("attvalues")) is None:
                        element.insert(0, values := Element("attvalues"))
                    SubElement(values, "attvalue", {"for": key.attrib["id"]}, value=_text(value))
    if len(group):
        next(root.iter("graph")).insert(0, group)


def _merge(columns: Columns, added: Columns, keys: list[Element], name_field: str) -> Columns:
    """The columns that `keys` do not declare yet. One whose name is needed is moved aside."""
    columns = dict(columns)
    declared = {key.get(name_field, key.get("id")): key for key in keys}
    for name, column in added.items():
        if (name in columns or name in declared) and columns.get(name) != column:
            free = f"input_{name}"
            while free in columns:
                free = f"input_{free}"
            columns |= {free: columns.pop(name)} if name in columns else {}
            if name in declared:
                declared[free] = declared.pop(name)
                declared[free].set(name_field, free)
    return {name: column for name, column in (columns | added).items() if name not in declared}


def _columns(attributes: Mapping[int, Values], length: int) -> Columns:
    def flattened(values: Values, prefix: str) -> Iterator[tuple[str, Any]]:
        for name, value in values.items():
            if isinstance(value, dict):
                yield from flattened(value, f"{prefix}{name}.")
            elif value is not None:
                yield f"{prefix}{name}", value if isinstance(value, int | float) else _text(value)

    columns: Columns = {}
    for position, values in attributes.items():
        for name, value in flattened(values, ""):
            if name not in columns:
                columns[name] = [None] * length
            columns[name][position] = value
    return columns


def _tokens(names: list[str]) -> list[str]:
    """GraphML allows only letters, digits and ``.-_:`` in ids and in the names of attributes."""
    taken, tokens = set(names), list(names)
    for place, name in enumerate(names):
        if (token := _NOT_IN_TOKEN.sub("_", name)) != name:
            while token in taken:
                token += f".{place}"
            taken.add(token)
            tokens[place] = token
    return tokens


def _type(column: list[Any]) -> str:
    kinds = {type(value) for value in column if value is not None}
    if kinds == {int}:
        return "long" if all(abs(value or 0) < 2**63 for value in column) else "string"
    return "boolean" if kinds == {bool} else "double" if kinds <= {int, float} else "string"


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=str, ensure_ascii=False)


def _colour(label: int) -> list[int]:
    saturation, brightness = 0.75 - label % 3 * 0.15, 0.9 - label % 2 * 0.15
    shade = colorsys.hsv_to_rgb(0.58 + label * _HUE_STEP, saturation, brightness)
    return [round(255 * channel) for channel in shade]
