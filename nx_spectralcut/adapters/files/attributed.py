"""GML, GraphML and GEXF, through NetworkX's readers, after mending what those reject or misread."""

import io
import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.files.contents import Contents, Weight, choose_weight
from nx_spectralcut.adapters.files.source import check_memory, check_text, library_errors, lines
from nx_spectralcut.adapters.terms import Terms
from nx_spectralcut.graph.validation import InvalidWeight

# An XML tree and a NetworkX graph, for each byte of the file.
_MEMORY_PER_BYTE = 20

_GML_OPENING = re.compile(r'"[^"]*"|#.*|(\bgraph\s*\[)')
_GML_BARE_EXPONENT = re.compile(r'"[^"]*"|#.*|(?<=\s)([-+]?\d+)([eE][-+]?\d+)\b')

_GRAPHML = "{http://graphml.graphdrawing.org/xmlns}"
_GRAPHML_TYPES = {"boolean", "int", "integer", "long", "float", "double", "string"}
_GEXF = "{http://www.gexf.net/1.2draft}"
_GEXF_VIZ = "{http://www.gexf.net/1.2draft/viz}"
_GEXF_TYPES = _GRAPHML_TYPES | {"liststring", "anyURI"}


def read_gml(data: bytes, weight: Weight) -> Contents:
    check_text(data)
    check_memory(len(data), _MEMORY_PER_BYTE)
    text = "\n".join(line.rstrip() for line in lines(data))
    # NetworkX refuses repeated edges unless told of them, and reads 1e-05 as 1.
    text = _GML_OPENING.sub(lambda found: found[0] + (" multigraph 1 " if found[1] else ""), text)
    text = _GML_BARE_EXPONENT.sub(
        lambda found: f"{found[1]}.0{found[2]}" if found[1] else found[0], text
    )
    with library_errors("GML"):
        G = nx.parse_gml(text.split("\n"), label=None)
    labels = [label for _, label in G.nodes(data="label") if isinstance(label, str | int)]
    are_names = len(set(map(str, labels))) == len(G)
    return from_networkx(G, weight, labels if are_names else None)


def read_graphml(data: bytes, weight: Weight) -> Contents:
    root = _parse_xml(data, "graphml")
    for element in root.iter():
        if not element.tag.startswith("{"):
            element.tag = _GRAPHML + element.tag
        if element.tag == f"{_GRAPHML}port":  # It only places an edge, and NetworkX warns of it.
            element.tag = "ignored"
    real_keys = set()
    for key in root.iter(f"{_GRAPHML}key"):
        key.attrib.setdefault("attr.name", key.get("id", ""))
        if key.get("attr.type") not in _GRAPHML_TYPES:
            key.set("attr.type", "string")
        if key.get("attr.type") in ("float", "double"):
            real_keys.add(key.get("id"))
    with library_errors("GraphML"):
        for value in root.iter(f"{_GRAPHML}data"):
            # graph-tool writes real numbers in hexadecimal.
            if value.get("key") in real_keys and value.text and "0x" in value.text:
                value.text = repr(float.fromhex(value.text))
        _unify_direction(root, _GRAPHML, "edgedefault", "directed")
        G = nx.parse_graphml(ElementTree.tostring(root), force_multigraph=True)
    _check_complete(G, root, _GRAPHML)
    return from_networkx(G, weight)


def read_gexf(data: bytes, weight: Weight) -> Contents:
    root = _parse_xml(data, "gexf")
    # Gephi has written many namespaces for the same elements, and NetworkX knows few of them.
    for element in root.iter():
        namespace, _, name = element.tag.rpartition("}")
        element.tag = (_GEXF_VIZ if namespace.endswith("viz") else _GEXF) + name
    for attribute in root.iter(f"{_GEXF}attribute"):
        attribute.attrib.setdefault("title", attribute.get("id", ""))
        if attribute.get("type") not in _GEXF_TYPES:
            attribute.set("type", "string")
    _unify_direction(root, _GEXF, "defaultedgetype", "type")
    with library_errors("GEXF"):
        G = nx.read_gexf(io.BytesIO(ElementTree.tostring(root)))
    _check_complete(G, root, _GEXF)
    return replace(from_networkx(G, weight), has_gexf_structure=True)


def from_networkx(G: Any, weight: Weight, names: Sequence[Hashable] | None = None) -> Contents:
    """The contents of a graph that NetworkX has read, with its nodes renamed to any `names`."""
    node_default, edge_default = (_pop_defaults(G, kind) for kind in ("node", "edge"))
    edges = list(G.edges(data=True))
    attributes = [edge_default | values for _, _, values in edges]
    fields = {name: None for values in attributes for name in values if isinstance(name, str)}
    numeric = {
        name for values in attributes for name in values if type(values[name]) in (int, float)
    }
    chosen = choose_weight(weight, list(fields), numeric)
    terms = Terms(list(G))
    nodes = names or terms.nodes
    sources, targets = (terms.locate((edge[end] for edge in edges), len(edges)) for end in (0, 1))
    weights = np.ones(len(edges))
    for edge, values in enumerate(attributes if chosen is not None else ()):
        try:
            weights[edge] = float(values.get(chosen, 1.0))
        except (TypeError, ValueError, OverflowError):
            raise InvalidWeight(
                nodes[sources[edge]], nodes[targets[edge]], values[chosen]
            ) from None
    return Contents(
        nodes,
        sources,
        targets,
        weights,
        G.is_directed(),
        dict(enumerate(node_default | values for values in G.nodes.values())),
        dict(enumerate(attributes)),
        G.graph,
    )


def _pop_defaults(G: Any, kind: str) -> dict[str, Any]:
    defaults = G.graph.pop(f"{kind}_default", None)
    return defaults if isinstance(defaults, dict) else {}


def _parse_xml(data: bytes, root_name: str) -> ElementTree.Element:
    check_memory(len(data), _MEMORY_PER_BYTE)
    if b"<!ENTITY" in data:
        raise nx.NetworkXError("it defines XML entities, which can expand without limit")
    with library_errors("XML"):
        root = ElementTree.fromstring(data.lstrip())
    if (found := root.tag.rpartition("}")[2]) != root_name:
        raise nx.NetworkXError(f"expected a <{root_name}> document, found <{found}>")
    return root


def _unify_direction(root: ElementTree.Element, namespace: str, default: str, own: str) -> None:
    """Make a graph directed if any edge is. NetworkX refuses an edge that differs from the rest."""
    for graph in root.findall(f"{namespace}graph"):
        edges = graph.iter(f"{namespace}edge")
        kinds = {edge.attrib.pop(own, graph.get(default)) for edge in edges}
        graph.set(default, "directed" if kinds & {"directed", "true"} else "undirected")


def _check_complete(G: Any, root: ElementTree.Element, namespace: str) -> None:
    """NetworkX passes over some nodes and edges in silence, and names others "None"."""

    def elements(name: str) -> Iterator[ElementTree.Element]:
        return root.iter(namespace + name)

    for name, required in ("node", "id"), ("edge", "source"), ("edge", "target"):
        for number, element in enumerate(elements(name), 1):
            if required not in element.attrib:
                raise nx.NetworkXError(f"<{name}> number {number} has no {required}")
    missing_nodes = any(node.get("id") not in G for node in elements("node"))
    if missing_nodes or G.number_of_edges() < sum(1 for _ in elements("edge")):
        raise nx.NetworkXError(
            "it has several or nested graphs, or repeats an edge's id, so part of it would be "
            "lost; save it as one flat graph"
        )
