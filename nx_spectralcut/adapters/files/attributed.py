"""Formats whose nodes and edges carry attributes: GML, node-link JSON, SIF and NetworkX's lists."""

import json
import re
from ast import literal_eval
from dataclasses import replace
from itertools import chain
from operator import itemgetter
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.files.contents import Contents, Options, Values, even_loops
from nx_spectralcut.adapters.files.source import check_memory, library_errors, line_error, lines
from nx_spectralcut.adapters.terms import Terms
from nx_spectralcut.adapters.weights import is_measure, named_weight, weight_question
from nx_spectralcut.graph.validation import InvalidWeight

Edge = tuple[Any, Any, Values]

# A parsed document and its dictionaries, for each byte of the file.
MEMORY_PER_BYTE = 20
WITH_DICTIONARIES = re.compile(
    rb"(?:\s*[#%][^\r\n]*[\r\n])*\s*(?![#%]+\s)\S+[ \t]+\S+[ \t]+\{[^\r\n]*\}[ \t]*(?:[\r\n]|$)"
)
_DRAWING = {"r", "g", "b", "a", "thickness"}
_NO_EDGE = re.compile(r"\s*(?:$|[#%]+\s|[#%]+\d|[#%][^{]*$)")
_NUMPY_SCALAR = re.compile(r"\bnp\.(?:\w+\(([^()]*)\)|(True|False)_)")
# NetworkX refuses repeated edges unless told of them, reads 1e-05 as 1, and needs the quotes
# that Gephi leaves out. Strings and comments come first in the pattern, to be passed over.
_GML_FAULTS = re.compile(
    r'"[^"]*"|#.*|(?P<opening>\bgraph\s*\[)|(?<=\s)(?P<whole>[-+]?\d+)(?P<power>[eE][-+]?\d+)(?=\s)'
    r'|\b(?P<key>id|source|target|label|Creator)[ \t]+(?![-+.\d]+[\s\]])(?P<bare>[^\s"\[\]]+)'
)


def from_records(
    nodes: dict[Any, Values], edges: list[Edge], options: Options, directed: bool = False
) -> Contents:
    """The contents of nodes and edges with attributes. An edge may bring in a node."""
    nodes = nodes | {end: {} for edge in edges for end in edge[:2] if end not in nodes}
    attributes = [values for _, _, values in edges]
    fields = list({name: None for values in attributes for name in values})
    chosen = named_weight(options.weight, list(map(str, fields)))
    if chosen is None and options.weight is not None:
        numeric = {name for row in attributes for name in row if is_measure(row[name])}
        if question := weight_question(sorted(map(str, numeric - _DRAWING - {options.time}))):
            raise nx.NetworkXError(question)
    terms = Terms(list(nodes))
    sources, targets = (terms.locate(map(itemgetter(end), edges), len(edges)) for end in (0, 1))
    weights = np.ones(len(edges))
    for edge, values in enumerate(attributes if chosen else ()):
        try:
            weights[edge] = float(values.get(chosen or "", 1.0))
        except (TypeError, ValueError, OverflowError):
            raise InvalidWeight(*edges[edge][:2], values[chosen or ""]) from None
    by_position = dict(enumerate(nodes.values())), dict(enumerate(attributes))
    times = None
    if options.time in fields:
        times = [str(values.get(str(options.time), "")) for values in attributes]
    return Contents(terms.nodes, sources, targets, weights, directed, *by_position, times=times)


def read_gml(data: bytes, options: Options) -> Contents:
    def mended(found: re.Match[str]) -> str:
        if found["key"]:
            return f'{found["key"]} "{found["bare"]}"'
        if found["whole"]:
            return f"{found['whole']}.0{found['power']}"
        return found[0] + " multigraph 1 " * bool(found["opening"])

    check_memory(len(data), MEMORY_PER_BYTE)
    text = _GML_FAULTS.sub(mended, "\n".join(line.rstrip() for line in lines(data)))
    with library_errors("GML"):
        G = nx.parse_gml(text.split("\n"), label=None)
    labels = {node: label for node, label in G.nodes(data="label") if isinstance(label, str | int)}
    names = labels if len(set(map(str, labels.values()))) == len(G) else {node: node for node in G}
    nodes = {names[node]: values for node, values in G.nodes.items()}
    for values in nodes.values():
        if isinstance(drawing := values.get("graphics"), dict):
            for axis in sorted({*"xyz"} & {*drawing} - {*values}):
                values[axis] = drawing.pop(axis)
    edges = [(names[source], names[target], values) for source, target, values in G.edges.data()]
    return replace(from_records(nodes, edges, options, G.is_directed()), graph_attributes=G.graph)


def read_node_link(data: bytes, options: Options) -> Contents:
    """JSON as NetworkX, D3 and graphology write it. Links may give positions in the nodes."""

    def name(value: Any) -> Any:
        return tuple(map(name, value)) if isinstance(value, list) else value

    def flat(record: Values) -> Values:
        inner = next((key for key in ("data", "attributes") if type(record.get(key)) is dict), None)
        return {**record.pop(inner), **record} if inner else record

    check_memory(len(data), MEMORY_PER_BYTE)
    with library_errors("node-link JSON"):
        graph = json.loads(data)
        listed = list(map(flat, graph["nodes"]))
        links = list(map(flat, graph["links" if "links" in graph else "edges"]))
        pairs = [(name(link.pop("source")), name(link.pop("target"))) for link in links]
        places: list[Any] = list(range(len(listed)))
        namings = [[name(node.get(key)) for node in listed] for key in ("id", "key", "name")]
        namings = [ids for ids in namings if None not in ids and len(set(ids)) == len(ids)]
        for ids in *namings, places:
            if set(chain(*pairs)) <= set(ids):
                break
        else:
            raise nx.NetworkXError("the links do not all refer to a unique id, name or position")
        former = []
        if ids is places and listed and namings and "id" in listed[0]:
            ids = namings[0]
            former = [] if set(map(str, ids)) == set(map(str, places)) else places
            pairs = [(ids[source], ids[target]) for source, target in pairs]
        directed = bool(graph.get("directed"))
        edges: dict[Any, Edge] = {}
        for pair, link in zip(pairs, links, strict=True):
            # As in NetworkX, a link with an earlier one's ends and key updates that one.
            key = 0 if graph.get("multigraph") is False else name(link.get("key", object()))
            same = pair if directed else frozenset(pair), key
            edges.setdefault(same, (*pair, {}))[2].update(link)
        nodes = {node: {**values, "id": None} for node, values in zip(ids, listed, strict=True)}
        found = from_records(nodes, list(edges.values()), options, directed)
        own = dict(graph.get("graph") or {})
        return replace(found, graph_attributes=own, former_ids=former)


def read_sif(data: bytes, options: Options) -> Contents:
    """Cytoscape's rows of a node, a kind of interaction and any number of other nodes."""
    delimiter = "\t" if b"\t" in data else None  # Only then may names hold spaces.
    nodes: dict[str, Values] = {}
    rows: dict[tuple[str, ...], None] = {}  # The format ignores repeats.
    for line, text in enumerate(lines(data), 1):
        fields = list(filter(None, map(str.strip, text.split(delimiter))))
        if len(fields) == 2:
            raise line_error(
                line, f"expected a node, an interaction and a node, but found {fields}"
            )
        nodes.update((name, {}) for name in fields[:1] + fields[2:])
        rows |= {(*fields[:2], target): None for target in fields[2:]}
    edges = [(source, target, {"interaction": kind}) for source, kind, target in rows]
    return even_loops(from_records(nodes, edges, options))


def read_dictionaries(data: bytes, options: Options) -> Contents:
    """What ``nx.write_edgelist`` saves by default: ``a b {'weight': 2}``."""
    edges = []
    for line, text in enumerate(lines(data), 1):
        if not _NO_EDGE.match(text):
            try:
                source, target, values = text.split(None, 2)
                edges.append((source, target, {**literal_eval(_NUMPY_SCALAR.sub(r"\1\2", values))}))
            except (ValueError, SyntaxError, TypeError, RecursionError):
                raise line_error(line, "expected two nodes and a dictionary, as above") from None
    return replace(from_records({}, edges, options), is_ordered=False)
