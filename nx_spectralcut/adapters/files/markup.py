"""GraphML and GEXF. The document is kept, so that an export can add to it and lose nothing."""

from contextlib import suppress
from dataclasses import replace
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.files.attributed import MEMORY_PER_BYTE, from_records
from nx_spectralcut.adapters.files.contents import Contents, Options, Values
from nx_spectralcut.adapters.files.source import check_memory, library_errors

_ARCS = ("directed", "mutual", "true", "1")
_WHOLE_TYPES = ("int", "integer", "long", "short", "byte", "biginteger")


def read_markup(format: str, data: bytes, options: Options) -> Contents:
    root = _parse(data, format, options)
    if len(graphs := root.findall("graph")) != 1 or root.find(".//hyperedge") is not None:
        raise nx.NetworkXError("only one graph in a file, with no hyperedges, is supported")
    graph, read = graphs[0], _graphml_values if format == "graphml" else _gexf_values
    with library_errors(format):
        ids, links = [node.attrib["id"] for node in root.iter("node")], list(root.iter("edge"))
        nodes = dict(zip(ids, read(root, "node"), strict=True))
        described = zip(links, read(root, "edge"), strict=True)
        edges = [(link.attrib["source"], link.attrib["target"], row) for link, row in described]
        own = read(root, "graph")[0] if format == "graphml" else {}
    default = graph.get("edgedefault", graph.get("defaultedgetype"))
    kinds = [link.get("directed", link.get("type", default)) for link in links]
    mutual = [edge for edge, kind in zip(edges, kinds, strict=True) if kind == "mutual"]
    edges += [(target, source, values) for source, target, values in mutual]
    are_arcs = np.isin(np.array(kinds + ["mutual"] * len(mutual), str), _ARCS)
    found = from_records(nodes, edges, options, bool(are_arcs.any()))
    found = replace(found, undirected=~are_arcs if found.directed else None)
    return replace(found, graph_attributes=own, document=root if found.nodes == ids else None)


def declarations(root: Element, kind: str) -> list[Element]:
    """The elements that declare the attributes of a node, an edge or the graph."""
    keys = [key for key in root.findall("key") if key.get("for", "all") in (kind, "all")]
    return keys + root.findall(f"graph/attributes[@class='{kind}']/attribute")


def _graphml_values(root: Element, kind: str) -> list[Values]:
    declared, _ = _declare(root.findall("key"), "attr.name", "attr.type")
    _, defaults = _declare(declarations(root, kind), "attr.name", "attr.type")
    rows = []
    for element in root.iter(kind):
        values = defaults | ({"id": element.get("id")} if kind == "edge" else {})
        for datum in element.findall("data"):
            if len(datum):
                values = _drawing(datum) | values
            elif datum.text:
                name, its_type = declared[datum.get("key")]
                values[name] = _typed(datum.text, its_type)
        rows.append(values)
    return rows


def _gexf_values(root: Element, kind: str) -> list[Values]:
    declared, defaults = _declare(declarations(root, kind), "title", "type")
    structure = ("id",) if kind == "node" else ("source", "target", "type")
    rows = []
    for element in root.iter(kind):
        values = _drawing(element) | defaults
        for name, text in element.items():
            if name not in structure:
                values[name] = _typed(text, "double") if name == "weight" else text
        values["spells"] = [spell.attrib for spell in element.findall("spells/spell")] or None
        histories: dict[str, list[Values]] = {}
        for datum in element.findall("attvalues/attvalue"):
            period: Values = dict(datum.attrib)
            name, its_type = declared[period.pop("for", None) or period.pop("id")]
            period["value"] = _typed(period["value"], its_type)
            histories.setdefault(name, []).append(period)
        for name, history in histories.items():
            if kind == "edge" and name.casefold() == "weight":
                # A weight for each period adds up, as the rows of a list with times do.
                values["weight"] = sum(float(period["value"]) for period in history)
            else:
                values[name] = history if len(history) > 1 else history[0]["value"]
        rows.append(values)
    return rows


def _parse(data: bytes, root_name: str, options: Options) -> Element:
    """The tree with its prefixes as written, since programs disagree on the namespaces."""

    def refuse(*_: object) -> None:
        raise nx.NetworkXError("it defines XML entities, which can expand without limit")

    check_memory(len(data), MEMORY_PER_BYTE)
    builder, parser = TreeBuilder(), expat.ParserCreate("utf-8" if options.encoding else None)
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse
    with library_errors("XML"):
        parser.Parse(data.lstrip(), True)
    root = builder.close()
    prefix, _, found = root.tag.rpartition(":")
    if found != root_name:
        raise nx.NetworkXError(f"expected a <{root_name}> document, found <{found}>")
    for element in root.iter() if prefix else ():
        element.tag = element.tag.removeprefix(f"{prefix}:")
    return root


def _declare(keys: list[Element], name_field: str, type_field: str) -> tuple[Any, Values]:
    """Each attribute's name and type by its id, and the defaults by name."""
    declared = {
        key.get("id"): (key.get(name_field, key.get("id", "")), key.get(type_field, ""))
        for key in keys
    }
    texts = ((*declared[key.get("id")], key.findtext("default")) for key in keys)
    return declared, {name: _typed(text, its_type) for name, its_type, text in texts if text}


def _typed(text: str, its_type: str) -> Any:
    with suppress(ValueError):
        if its_type in ("float", "double", "bigdecimal"):
            return float.fromhex(text) if "0x" in text else float(text)  # As graph-tool writes.
        if its_type in _WHOLE_TYPES:
            return int(text)
    return text.strip().lower() in ("true", "1") if its_type == "boolean" else text


def _drawing(element: Element) -> Values:
    """GEXF's and yEd's drawing of a node or an edge, under the names that Gephi reads."""
    values: Values = {}
    for part in element.iter() if element.tag == "data" else element:
        prefix, _, name = part.tag.lower().rpartition(":")
        if name in ("position", "geometry", "color"):
            for key, text in part.items():
                values[key] = _typed(text, "int" if key in ("r", "g", "b") else "double")
        elif name in ("nodelabel", "edgelabel") and (part.text or "").strip():
            values.setdefault("label", part.text)
        elif prefix and (shown := part.get("value") or part.get("color") or part.get("type")):
            values[name] = _typed(shown, "double")
    return values
